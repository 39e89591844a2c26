"""Explaining a step that did not go through."""

from certify.errors import Failure
from certify.kernel.terms import Term, Var
from certify.provers.claims import counterexample
from certify.provers.claims.evaluation import leaves
from certify.provers.elaborate.state import State
from certify.syntax import text

_REFUTING_WORK = 5_000
_WIDTH = 700  # of a formula that the provers made


def refute(goal: Term, state: State) -> counterexample.Counterexample | None:
    """Values at which a step about numbers alone fails."""
    if not all(isinstance(leaf, Var) for leaf in leaves(goal)):
        return None
    workshop, facts = state.context.workshop, [fact.conclusion for fact in state.facts]
    return workshop.attempt(_REFUTING_WORK, lambda: counterexample.find(goal, facts, workshop.search))


def explain(file: str, line: int, goal: Term, state: State, found: counterexample.Counterexample | None) -> Failure:
    if found and not found.caveat:
        return Failure(file, line, "this step is false", text.show(goal), facts_in_scope(state), found.values)
    lines = ["this step was not proved"]
    for name, (remark, term) in state.context.workshop.notes.items():
        subject = "" if name in ("stuck", "side") else f"{name}: "
        if term is not goal:
            shown = "" if term is None else text.show(term)
            lines.append(f"  {subject}{remark} {shown[:_WIDTH]}{' ...' if len(shown) > _WIDTH else ''}".rstrip())
    if found:
        point = ", ".join(f"{name} = {value}" for name, value in found.values.items())
        lines.append(f"  it seems to fail at {point}; {found.caveat}")
    return Failure(file, line, "\n".join(lines), text.show(goal), facts_in_scope(state))


def facts_in_scope(state: State) -> list[str]:
    labels = {fact: f"{name}: " for name, fact in state.named.items()}
    return [labels.get(fact, "") + text.show(fact.conclusion) for fact in state.facts]
