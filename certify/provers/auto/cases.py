"""Case splits that the ground solver cannot make, because each case needs the provers for quantifiers again."""

from collections.abc import Iterator

from certify.kernel import symbols as s
from certify.kernel.logic import assume, discharge, propagate, rewrite
from certify.kernel.terms import Term, number, subterms
from certify.kernel.theorem import Theorem
from certify.kernel.types import INT
from certify.provers.auto.context import Context
from certify.provers.auto.operators import operators_in
from certify.provers.auto.pointwise import Prove
from certify.provers.auto.shapes import integer_bounds
from certify.provers.auto.simplify import settle
from certify.provers.expressions import ONE_TERM, ZERO_TERM, oriented
from certify.provers.ground import solve
from certify.provers.search import Effort

_SMALL_RANGE = 16  # an integer with at most this many values is tried at each


def by_cases_of(goal: Term, context: Context, prove: Prove) -> Theorem | None:
    """Prove the goal at each value of an integer that has few, or of an abs, min or max around a sum."""
    term, values = next(_few_values(goal, context), (None, []))
    if term is None:
        return None
    cases = []
    for value in values:
        equation = s.EQ(term, value)
        substitution = rewrite(goal, [assume(equation)])
        proof = prove(substitution.conclusion.args[1], settle(context.assuming(equation)))
        if proof is None:
            return None
        cases.append(discharge(propagate(goal, [proof, substitution]), [equation]))
    return solve(goal, [*context.facts, *cases], context.search, Effort.LINEAR)


def by_events(goal: Term, context: Context, prove: Prove) -> Theorem | None:
    """Compare two indicators by showing that one event implies the other.

    In haste an inequality is left to the ground solver, whose proof of it is shorter.
    """
    sides = oriented(goal).args if goal.symbol is s.EQ or (goal.symbol in (s.LE, s.GE) and not context.hasty) else ()
    events = [side.args[0] for side in sides if side.symbol is s.IF and side.args[1:] == (ONE_TERM, ZERO_TERM)]
    there = prove(s.IMPLIES(*events), context) if len(events) == 2 else None
    back = prove(s.IMPLIES(*reversed(events)), context) if there and goal.symbol is s.EQ else there
    return solve(goal, [there, back], context.search, Effort.LINEAR) if there and back else None


def _few_values(goal: Term, context: Context) -> Iterator[tuple[Term, list[Term]]]:
    for variable in reversed(context.variables):
        if variable.type is INT and variable in goal.free and (values := _range(variable, context)):
            yield variable, [number(value, INT) for value in values]
    for term in subterms(goal):
        if term.symbol in (s.ABS, s.MIN, s.MAX) and term.args and not term.loose and any(operators_in(term, context)):
            yield term, [term.args[0], s.NEG(term.args[0]) if term.symbol is s.ABS else term.args[-1]]


def _range(variable: Term, context: Context) -> range | None:
    """The values that the facts' constant bounds leave to an integer, if they are few."""
    lows, highs = integer_bounds(variable, [fact.conclusion for fact in context.facts])
    return range(max(lows), min(highs) + 1) if lows and highs and min(highs) - max(lows) < _SMALL_RANGE else None
