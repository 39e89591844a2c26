"""Follow the sign of a derivative to a bound of one variable, with the other variables as parameters.

The term is first divided by the coefficient of one of its functions, so that differentiating removes that function.
"""

from collections.abc import Iterable, Iterator
from functools import cache, partial

from certify.kernel import symbols as s
from certify.kernel.calculus import derivative, increasing
from certify.kernel.logic import apply, discharge, generalize
from certify.kernel.terms import Term, Var, substitute
from certify.kernel.theorem import Theorem
from certify.kernel.types import REAL
from certify.provers.analytic import polynomials as poly
from certify.provers.analytic.agenda import EASY, Move
from certify.provers.analytic.bisection import cut_near_end
from certify.provers.analytic.cases import landmarks, split, split_move, zeros
from certify.provers.analytic.domain import AUXILIARY, Bound, Domain, Extension, Part
from certify.provers.analytic.facts import Fact, release
from certify.provers.analytic.shapes import difficulty, functions, is_function, weight
from certify.provers.derived import fresh
from certify.provers.expressions import ONE_TERM, power

_DIVISORS = 8


@cache
def _divisors(term: Term, variable: Var, cofactor: Term) -> tuple[Term, ...]:
    """1; what the term was divided by before; the coefficients of functions and of the variable; its powers."""

    def moving(powers: Iterable[tuple[Term, int]]) -> Term:
        return poly.product(tuple(pair for pair in powers if variable in pair[0].free))

    found = [ONE_TERM, moving(poly.factored(cofactor).powers)]
    for chosen in (lambda atom: is_function(atom) and variable in atom.free, is_function):
        groups = poly.collect(term, chosen)
        for powers, coefficient in groups.items() if len(groups) > 1 else ():
            found.append(moving([*poly.factored(coefficient).powers, *[p for p in powers if p[0].symbol is not s.LOG]]))
            if len(groups) == 2 and len(powers) == 1 and powers[0][0].symbol is s.LOG:
                found.append(moving(powers))
    parts = poly.coefficients(term, variable)
    found += [moving(poly.factored(parts[-1]).powers)] if len(parts) > 1 else []
    found += [power(variable, k) for k in range(1, len(parts)) if not poly.is_zero(parts[k])][-2:]
    return tuple(dict.fromkeys(found))[:_DIVISORS]


def _quotient(term: Term, divisor: Term) -> Term:
    return term if divisor is ONE_TERM else s.DIV(term, divisor)


def _variants(domain: Domain, goal: Fact) -> Iterator[tuple[Var, Term, Term]]:
    """Each variable and positive divisor, with the slope of the quotient."""
    for variable in poly.variables_of(goal.term):
        for divisor in _divisors(goal.term, variable, domain.prover.cofactors.get(goal.term, ONE_TERM)):
            if sign := domain.sign(divisor):
                positive = divisor if sign > 0 else s.NEG(divisor)
                yield variable, positive, derivative(_quotient(goal.term, positive), variable).slope


def monotone(domain: Domain, goal: Fact) -> Iterator[Move]:
    for variable, divisor, slope in _variants(domain, goal):
        if direction := domain.sign(slope, strict=False):
            yield from _moves(domain, goal, variable, divisor, slope if direction > 0 else s.NEG(slope), direction)


def turning_points(domain: Domain, goal: Fact) -> Iterator[Move]:
    for variable, divisor, slope in _variants(domain, goal):
        if not domain.sign(slope, strict=False):
            yield from _turning(domain, goal, variable, _quotient(goal.term, divisor), slope)


def _moves(domain: Domain, goal: Fact, variable: Var, divisor: Term, slope: Term, direction: int) -> Iterator[Move]:
    function, samples = _quotient(goal.term, divisor), domain.samples
    for bound in domain.bounds(variable):
        end = substitute(function, {variable: bound.value})
        if bound.side != direction or not samples.holds(end):
            continue
        if not samples.holds(substitute(divisor, {variable: bound.value}), True):
            continue
        strict = goal.strict and bound.fact.strict and samples.holds(slope, True)  # whether the slope is to be
        if goal.strict and samples.holds(end, True):
            strict = strict and difficulty(domain, slope) < difficulty(domain, end)
        elif goal.strict and not strict:
            continue
        if stretch := _stretch(domain, bound, Fact(slope, strict)):
            costs = difficulty(stretch.domain, slope), difficulty(domain, end)
            move = partial(_by_monotonicity, domain, goal, divisor, bound, stretch, strict)
            cost = max(costs) + 0.2 * min(costs) + 2
            if len(goal.term.free) > 1:
                cost *= 0.8  # it loses nothing, and the end has a variable less
            if costs[0] <= EASY and not any(variable in atom.free for atom in functions(goal.term)):
                cost = min(cost, 0.6 * weight(goal.term))  # a polynomial in the variable
            yield Move(cost, "the sign of a derivative", move)


def _stretch(domain: Domain, bound: Bound, rising: Fact) -> Extension | None:
    """A domain that holds every point between the bound and the domain's points, if the slope keeps its sign there."""
    rest, reasons = domain.without(bound.variable)
    beyond = [other.fact for other in domain.bounds(bound.variable) if other.side != bound.side]
    curved = [f for f in domain.facts if bound.variable in f.term.free and not poly.linear(f.term, bound.variable)]
    for kept in (beyond, [*beyond, *curved]):
        stretch = domain.prover.domain([*rest.facts, Fact(bound.fact.term, True), *kept])
        if stretch.samples.holds(*rising):
            return Extension(stretch, reasons)
    return None


def _turning(domain: Domain, goal: Fact, variable: Var, function: Term, slope: Term) -> Iterator[Move]:
    """Split where the slope changes sign, or, in one variable, so as to set apart an end where it does not."""
    samples = domain.samples
    if len(domain.variables) <= 1 and len(goal.term.free) == 1:
        for cut in cut_near_end(domain, goal, function, slope):
            yield from split_move(domain, goal, cut, difficulty(domain, slope) + 4, "a split near an end")
    powers = domain.normalizer.factored(slope).powers
    changing = [base for base, exponent in powers if exponent % 2 and not samples.sign(base, strict=False)]
    cost = difficulty(domain, slope) + 6
    for base in changing:
        if variable not in base.free:
            yield from split_move(domain, goal, base, cost + 0.3 * weight(goal.term), "a split on a slope's sign")
            continue
        solved = domain.prover.consequences(domain, Fact(base, False))
        root = poly.root_of(base, variable) or (poly.root_of(solved[-1][0].term, variable) if solved else None)
        for value in [root] if root else zeros(domain, base, variable, landmarks(goal.term, variable)):
            extreme = substitute(function, {variable: value})
            total = (
                max(cost, difficulty(domain, extreme) + 6) if samples.holds(extreme) else cost + weight(goal.term) / 2
            )
            total = min(total, 0.7 * weight(goal.term)) if samples.vanishes(extreme) else total
            yield from split_move(domain, goal, s.SUB(variable, value), total, "a split at a turning point")
    ends = {bound.side: substitute(function, {variable: bound.value}) for bound in domain.bounds(variable)}
    if (
        len(ends) == 2
        and all(map(samples.holds, ends.values()))
        and len(changing) == 1
        and variable in changing[0].free
    ):
        bend = derivative(changing[0], variable).slope
        if samples.holds(s.NEG(s.MUL(bend, s.DIV(slope, changing[0])))):
            move = partial(split, domain, goal, changing[0])
            yield Move(difficulty(domain, bend, *ends.values()) + 12, "concavity", move)


def _by_monotonicity(
    domain: Domain, goal: Fact, divisor: Term, bound: Bound, stretch: Extension, strict: bool
) -> Theorem:
    variable, function = bound.variable, _quotient(goal.term, divisor)
    at_end = domain.prove(substitute(function, {variable: bound.value}), goal.strict and not strict)
    rising = function if bound.side > 0 else s.NEG(function)
    slope = stretch.domain.prove(derivative(rising, variable).slope, strict)
    point = fresh(f"{AUXILIARY}t", REAL, goal.term, *domain.hypotheses)
    low, high = (bound.value, variable)[:: bound.side]
    rising = substitute(rising, {variable: point})
    _, continuous, smooth = derivative(rising, point)

    def throughout(condition: Term | None, open: bool) -> Theorem:
        ends = Fact(poly.tidy(s.SUB(point, low)), open), Fact(poly.tidy(s.SUB(high, point)), open)
        inside = domain.assuming(*ends)
        proof = (
            inside.domain.prove_condition(condition)
            if condition
            else inside.domain.adopt(slope, {variable: point}, stretch.reasons)
        )
        return generalize(
            discharge(release(proof, [*stretch.reasons, *inside.reasons]), [end.proposition for end in ends]), (point,)
        )

    conditions = [throughout(c, False) for c in continuous] + [throughout(c, True) for c in (*smooth, None)]
    change = apply(
        increasing(rising, point, low, high, strict), (), (*conditions, domain.prove(s.SUB(high, low), strict))
    )
    scale = [] if divisor is ONE_TERM else [domain.prove(divisor, True)]
    return domain.derive(goal, [Part([*scale, change]), Part([*scale, at_end])])
