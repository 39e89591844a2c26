"""Explaining a step that did not go through."""

from certify.errors import Failure
from certify.kernel.definitions import unfold
from certify.kernel.normal import is_numeric
from certify.kernel.terms import Term, Var, subterms
from certify.provers.auto.shapes import formulas_in
from certify.provers.claims import counterexample
from certify.provers.claims.definedness import conditions
from certify.provers.claims.evaluation import leaves
from certify.provers.elaborate.state import State
from certify.provers.expressions import replace

_REFUTING_WORK = 5_000
_CONDITIONS = 8  # tried for a point at which a term is undefined
_WIDTH = 700  # of a formula that the provers made


def _is_scalar(goal: Term) -> bool:
    return all(isinstance(leaf, Var) for leaf in leaves(goal))


def _written_out(term: Term) -> Term:
    """The term with the formulas in numbers alone put in for their names."""
    formulas = formulas_in(term)
    while calls := [t for t in subterms(term) if t.symbol in formulas and is_numeric(t) and not t.loose]:
        term = replace(term, {call: unfold(call).conclusion.args[1] for call in calls})
    return term


def is_about_numbers(goal: Term) -> bool:
    return _is_scalar(_written_out(goal))


def refute(goal: Term, state: State) -> counterexample.Counterexample | None:
    """Values at which a step about numbers alone fails."""
    goal = _written_out(goal)
    if not _is_scalar(goal):
        return None
    workshop, facts = state.context.workshop, [_written_out(fact.conclusion) for fact in state.facts]
    return workshop.attempt(_REFUTING_WORK, lambda: counterexample.find(goal, facts, workshop.search))


def _point(found: counterexample.Counterexample) -> str:
    return ", ".join(f"{name} = {value}" for name, value in found.values.items())


def _undefined(goal: Term, state: State) -> list[str]:
    """A line on the first term that the facts leave without a value, in a step about numbers alone."""
    for needed, culprit in conditions(goal)[:_CONDITIONS] if _is_scalar(goal) else ():
        if (found := refute(needed, state)) and not found.caveat:
            where = f" at {_point(found)}" if found.values else ""
            return [f"  {state.show(culprit)} has no known value{where}; it needs {state.show(needed)}"]
    return []


def explain(file: str, line: int, goal: Term, state: State, found: counterexample.Counterexample | None) -> Failure:
    if found and not found.caveat:
        return Failure(file, line, "this step is false", state.show(goal), facts_in_scope(state), found.values)
    lines = ["this step was not proved"]
    for name, (remark, term) in state.context.workshop.notes.items():
        subject = "" if name in ("stuck", "side") else f"{name}: "
        if term is not goal:
            shown = "" if term is None else state.show(term)
            lines.append(f"  {subject}{remark} {shown[:_WIDTH]}{' ...' if len(shown) > _WIDTH else ''}".rstrip())
    lines += [f"  it seems to fail at {_point(found)}; {found.caveat}"] if found else _undefined(goal, state)
    return Failure(file, line, "\n".join(lines), state.show(goal), facts_in_scope(state))


def facts_in_scope(state: State) -> list[str]:
    labels = {fact: f"{name}: " for name, fact in state.named.items()}
    return [labels.get(fact, "") + state.show(fact.conclusion) for fact in state.facts]
