"""Explaining a step that did not go through."""

from certify.errors import Failure
from certify.kernel.terms import Term
from certify.provers.elaborate.state import State
from certify.syntax import text

_WIDTH = 700  # of a formula that the provers made


def explain(file: str, line: int, goal: Term, state: State) -> Failure:
    workshop = state.context.workshop
    lines = ["this step was not proved"]
    for name, (remark, term) in workshop.notes.items():
        subject = "" if name in ("stuck", "side") else f"{name}: "
        if term is not goal:
            shown = "" if term is None else text.show(term)
            lines.append(f"  {subject}{remark} {shown[:_WIDTH]}{' ...' if len(shown) > _WIDTH else ''}".rstrip())
    return Failure(file, line, "\n".join(lines), text.show(goal), facts_in_scope(state))


def facts_in_scope(state: State) -> list[str]:
    labels = {fact: f"{name}: " for name, fact in state.named.items()}
    return [labels.get(fact, "") + text.show(fact.conclusion) for fact in state.facts]
