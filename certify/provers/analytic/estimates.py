"""Subtract a multiple of a known inequality so that a function cancels.

The inequality is a tangent, Taylor or Padé bound at the goal's own atoms, a fact, or monotonicity up to a bound.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import permutations
from typing import NamedTuple

from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.logic import assume
from certify.kernel.terms import Term, Var, number, substitute
from certify.kernel.theorem import Theorem
from certify.provers.analytic import polynomials as poly
from certify.provers.analytic.agenda import Move
from certify.provers.analytic.domain import Domain, Part
from certify.provers.analytic.facts import Fact
from certify.provers.analytic.shapes import (
    Logarithm,
    difficulty,
    exponent_of,
    is_exponential,
    is_function,
    logarithms,
    shared_logarithms,
)
from certify.provers.expressions import sum_of

_GROUPS = 5


def _polynomial(x: Term, *coefficients: int | fmpq) -> Term:
    return sum_of(poly.product(((x, k),), c) for k, c in enumerate(coefficients) if c)


class _Bound(NamedTuple):
    """The lemma says that the function is at least (`side` 1) or at most (-1) a quotient of polynomials.

    It assumes one linear condition on the argument, which is strict if the quotient has a pole there.
    """

    lemma: str
    side: int
    above: tuple[int | fmpq, ...]
    below: tuple[int, ...] = (1,)
    condition: tuple[int, ...] = ()
    strict: bool = False


_LOG_BOUNDS = (
    _Bound("analysis.log-tangent", -1, (-1, 1), (1,), (0, 1), True),
    _Bound("analysis.log-pade-lower", 1, (-2, 2), (1, 1), (-1, 1)),
    _Bound("analysis.log-trapezoid", -1, (-1, 0, 1), (0, 2), (-1, 1)),
    _Bound("analysis.log-pade-upper", -1, (-5, 4, 1), (2, 4), (0, 1), True),
)
_EXP_BOUNDS = (
    _Bound("foundations.exp-tangent", 1, (1, 1)),
    _Bound("analysis.exp-second-order-lower", 1, (2, 2, 1), (2,), (0, 1)),
    _Bound("analysis.exp-second-order-upper", -1, (2, 2, 1), (2,), (0, -1)),
    _Bound("analysis.exp-quadratic", -1, (1, 1, 1), (1,), (1, -1)),
    _Bound("analysis.exp-third-order", 1, (6, 6, 3, 1), (6,)),
    _Bound("analysis.exp-pade", 1, (2, 1), (2, -1), (0, -1)),
)


class Estimate(NamedTuple):
    """`multiple*gap`, to be taken from the goal. `proof` shows `gap >= 0`."""

    multiple: Term
    gap: Term
    proof: Callable[[], Theorem]


def _instance(domain: Domain, bound: _Bound, value: Term, coefficient: Term) -> Estimate | None:
    """The bound on `value`, an exp or a log, if it applies and points the way that this coefficient needs."""
    x, multiple = value.args[0], s.MUL(number(bound.side), coefficient)
    conditions = [_polynomial(x, *bound.condition)] if bound.condition else []
    if not domain.samples.holds(multiple) or not all(domain.samples.holds(c, bound.strict) for c in conditions):
        return None
    gap = s.SUB(*(value, s.DIV(_polynomial(x, *bound.above), _polynomial(x, *bound.below)))[:: bound.side])

    def proof() -> Theorem:
        known = domain.search.use(bound.lemma, x, *[domain.prove(c, bound.strict) for c in conditions])
        return domain.derive(Fact(poly.tidy(gap), False), [Part([known])])

    return Estimate(multiple, gap, proof)


def subtracting(
    domain: Domain, goal: Fact, estimates: Sequence[Estimate], name: str, cost: float = 0
) -> Iterator[Move]:
    rest = s.SUB(goal.term, sum_of(s.MUL(estimate.multiple, estimate.gap) for estimate in estimates))
    if estimates and domain.samples.holds(rest, goal.strict):

        def run() -> Theorem:
            remainder = Part([domain.prove(rest, goal.strict)])
            return domain.derive(goal, [remainder, *[domain.multiple(e.multiple, e.proof()) for e in estimates]])

        cost += difficulty(domain, rest, *[e.multiple for e in estimates]) + 1
        yield Move(cost, name, run, domain.normalizer.factored(rest).powers)


def _each_and_all(domain: Domain, goal: Fact, options: list[list[Estimate | None]], bound: _Bound) -> Iterator[Move]:
    """One list of options for each function: bound one function, or all at once."""
    usable = [found for row in options if (found := [estimate for estimate in row if estimate])]
    choices = [[estimate] for row in usable for estimate in row] + ([[row[0] for row in usable]] if usable[1:] else [])
    for choice in choices:
        yield from subtracting(domain, goal, choice, "tangent, Taylor and Padé bounds", 0.3 * len(bound.above))


def _tangents_at_neighbours(domain: Domain, goal: Fact) -> Iterator[Move]:
    """Bound one logarithm by the tangent, or a chord's slope, at the argument of another."""
    logs = [atom for atom in poly.atoms(goal.term) if atom.symbol is s.LOG and atom.free]
    for atom, other in permutations(logs, 2) if len(logs) <= 3 else ():
        parts = poly.coefficients(goal.term, atom)
        for sign in (1, -1) if len(parts) == 2 else ():
            value = s.LOG(s.DIV(*(atom.args[0], other.args[0])[::sign]))
            if estimate := _instance(domain, _LOG_BOUNDS[0], value, s.MUL(number(sign), parts[1])):
                yield from subtracting(domain, goal, [estimate], "a tangent at another logarithm", 2)


def _on_logarithm(domain: Domain, bound: _Bound, log: Logarithm, index: int) -> list[Estimate | None]:
    """The bound at the argument and at its inverse or, if `index` is 2, at their square roots."""
    options = []
    for sign in (1, -1):
        x = poly.product(tuple((base, sign * count) for base, count in log.powers))
        value, multiple = s.LOG(x if index == 1 else s.SQRT(x)), s.MUL(number(sign * index), log.coefficient)
        options.append(_instance(domain, bound, value, multiple))
    return options


def series(domain: Domain, goal: Fact) -> Iterator[Move]:
    groups = logarithms(goal.term)[:_GROUPS]
    for bound in _LOG_BOUNDS if groups else ():
        for index in (1, 2):
            yield from _each_and_all(domain, goal, [_on_logarithm(domain, bound, log, index) for log in groups], bound)
    for shares in shared_logarithms(goal.term):
        tangents = [
            estimate for log in shares for estimate in _on_logarithm(domain, _LOG_BOUNDS[0], log, 1) if estimate
        ]
        yield from subtracting(domain, goal, tangents, "tangents at quotients of the logarithms' arguments")
    yield from _tangents_at_neighbours(domain, goal)
    sums = poly.collect(goal.term, is_exponential)
    for bound in _EXP_BOUNDS if 1 < len(sums) <= _GROUPS else ():
        for unit in sums:
            options = [
                [_instance(domain, bound, s.EXP(x), s.MUL(coefficient, poly.product(unit)))]
                for powers, coefficient in sums.items()
                if powers != unit and (x := poly.tidy(s.SUB(exponent_of(powers), exponent_of(unit))))
            ]
            yield from _each_and_all(domain, goal, options, bound)


def facts(domain: Domain, goal: Fact) -> Iterator[Move]:
    for fact in domain.facts:
        gap, seen = fact.term, set()
        for atom in [atom for atom in poly.atoms(gap) if atom.free and not poly.linear(gap, atom)]:
            theirs, ours = poly.coefficients(gap, atom), poly.coefficients(goal.term, atom)
            if len(theirs) == 2 and len(ours) >= 2 and domain.sign(theirs[1]):
                multiple = poly.factored(s.DIV(s.MUL(ours[-1], poly.product(((atom, len(ours) - 2),))), theirs[1])).term
                if multiple not in seen and domain.samples.holds(multiple):
                    seen.add(multiple)
                    estimate = Estimate(multiple, gap, partial(assume, fact.proposition))
                    yield from subtracting(domain, goal, [estimate], "subtracting an assumption")


def _at_bounds(domain: Domain, part: Term, coefficient: Term, variable: Var) -> Iterator[Estimate]:
    sign = domain.samples.sign(coefficient, strict=False)
    for bound in domain.bounds(variable) if sign else ():
        gap = s.MUL(number(sign), s.SUB(part, substitute(part, {bound.variable: bound.value})))
        if domain.samples.holds(gap):
            yield Estimate(s.MUL(number(sign), coefficient), gap, partial(domain.prove, gap))


def _extremes_of(domain: Domain, goal: Fact, variable: Var) -> Iterator[Move]:
    sums = poly.collect(
        goal.term, lambda atom: variable in atom.free and is_function(atom) and atom.symbol is not s.LOG
    )
    parts = [(poly.product(powers), coefficient) for powers, coefficient in sums.items() if powers]
    parts += [(s.LOG(group.argument), group.coefficient) for group in logarithms(goal.term)]
    for part, coefficient in parts[:_GROUPS]:
        for estimate in _at_bounds(domain, part, coefficient, variable) if variable in part.free else ():
            yield from subtracting(domain, goal, [estimate], "a variable's bound in one summand", 3)
    summands = poly.collect(goal.term, lambda atom: variable in atom.free)
    for unit in summands if 2 < len(summands) <= _GROUPS else ():
        scale = poly.product(unit)
        options = [
            next(_at_bounds(domain, s.DIV(poly.product(powers), scale), s.MUL(coefficient, scale), variable), None)
            for powers, coefficient in summands.items()
            if powers != unit
        ]
        if all(options) and domain.sign(scale):
            yield from subtracting(domain, goal, list(filter(None, options)), "each summand at its worst bound", 4)


def extremes(domain: Domain, goal: Fact) -> Iterator[Move]:
    """Put a bound for a variable in one function only, or in each summand the bound that is worst for it."""
    for variable in poly.variables_of(goal.term):
        yield from _extremes_of(domain, goal, variable)
