"""Explaining a step that did not go through."""

from certify.errors import Failure
from certify.kernel.terms import Term
from certify.provers.claims import counterexample
from certify.provers.elaborate.state import State
from certify.syntax import text

_REFUTING_WORK = 5_000
_WIDTH = 700  # of a formula that the provers made


def explain(file: str, line: int, goal: Term, state: State) -> Failure:
    workshop = state.context.workshop
    lines = ["this step was not proved"]
    for name, (remark, term) in workshop.notes.items():
        subject = "" if name in ("stuck", "side") else f"{name}: "
        if term is not goal:
            shown = "" if term is None else text.show(term)
            lines.append(f"  {subject}{remark} {shown[:_WIDTH]}{' ...' if len(shown) > _WIDTH else ''}".rstrip())
    facts = [fact.conclusion for fact in state.facts]
    found = workshop.attempt(_REFUTING_WORK, lambda: counterexample.find(goal, facts, workshop.search))
    if found and found.caveat:  # such values show only that the step needs more than the scalar facts in scope
        found = None
    if found:
        lines = ["this step is false"]
    return Failure(file, line, "\n".join(lines), text.show(goal), facts_in_scope(state), found and found.values)


def facts_in_scope(state: State) -> list[str]:
    labels = {fact: f"{name}: " for name, fact in state.named.items()}
    return [labels.get(fact, "") + text.show(fact.conclusion) for fact in state.facts]
