"""Signs that can be read off: from a fact, from factors, or from the coefficients of an expansion at bounds."""

from collections.abc import Iterator
from functools import partial
from math import prod

from certify.kernel import symbols as s
from certify.kernel.logic import assume, propagate
from certify.kernel.terms import Term, number
from certify.kernel.theorem import Theorem
from certify.provers import ground
from certify.provers.analytic import polynomials as poly
from certify.provers.analytic.agenda import EASY, Move, StuckError, required
from certify.provers.analytic.cases import split
from certify.provers.analytic.domain import Bound, Domain, Part
from certify.provers.analytic.facts import Fact
from certify.provers.analytic.shapes import difficulty, is_function, is_polynomial, weight
from certify.provers.expressions import ONE_TERM, ZERO_TERM, power, sum_of, value_of
from certify.provers.ground.expansions import expand
from certify.provers.search import Effort

_LARGEST_DEGREE = 24
_ALGEBRA_WORK = 4000


def at_once(domain: Domain, goal: Fact) -> Theorem | None:
    """The goal, if it is a fact, a weaker form of one, or the sign of an exponential or a root."""
    term = goal.term
    if goal in domain.facts:
        return assume(goal.proposition)
    if term.symbol is s.EXP:
        positive = domain.search.use("analysis.exp-positive", *term.args)
        return positive if goal.strict else domain.derive(goal, [Part((positive,))])
    if term.symbol is s.SQRT and not goal.strict:
        return propagate(
            goal.proposition, (domain.search.use("foundations.sqrt", *term.args, domain.prove(term.args[0])),)
        )
    for fact in domain.facts:
        if fact.term.free == term.free and (multiple := poly.ratio(term, fact.term, constants=False)) and multiple > 0:
            slack = value_of(s.SUB(term, s.MUL(number(multiple), fact.term))) or 0
            if slack > 0 or (slack == 0 and fact.strict >= goal.strict):
                return domain.derive(goal, [Part((assume(fact.proposition),), multiple)])
    return None


def by_factors(domain: Domain, goal: Fact) -> Theorem:
    """The sign of a product or a quotient. Where a factor changes sign, split there."""
    coefficient, powers = domain.normalizer.factored(goal.term)
    if not coefficient:
        return domain.derive(goal, [])
    squares, needed = [], []
    for base, exponent in powers:
        if exponent > 1 and not goal.strict:
            squares.append(power(base, exponent // 2))
            exponent %= 2
        if exponent:
            needed.append((base, exponent))
    signs = [domain.sign(base, strict=False) for base, _ in needed]
    for index, (base, exponent) in enumerate(needed):
        if exponent == 1 and domain.samples.vanishes(base):  # it has whichever sign makes the product's right
            signs[index] = 1
            signs[index] = (
                1 if coefficient * prod(sign ** abs(e) for sign, (_, e) in zip(signs, needed, strict=True)) > 0 else -1
            )
    if changing := [base for (base, _), sign in zip(needed, signs, strict=True) if not sign]:
        return split(domain, goal, min(changing, key=weight))
    above: list[Theorem] = []
    below: list[Theorem] = []
    for (base, exponent), sign in sorted(zip(needed, signs, strict=True), key=lambda row: -weight(row[0][0])):
        oriented = base if sign > 0 else poly.negated(base)
        domain.prover.cofactors.setdefault(oriented, poly.product(tuple((b, -e) for b, e in powers if b is not base)))
        proof = domain.prove(oriented, goal.strict or exponent < 0)
        (above if exponent > 0 else below).extend([proof] * abs(exponent))
        coefficient = -coefficient if sign < 0 and exponent % 2 else coefficient
    if coefficient < 0:
        raise StuckError
    return domain.derive(goal, [Part(above, coefficient, squares)], below)


def by_algebra(domain: Domain, goal: Fact, effort: Effort) -> Theorem:
    """Leave the goal to the provers for polynomials."""
    facts = [assume(f.proposition) for f in domain.facts if effort is Effort.LINEAR or is_polynomial(f.term)]
    proof = domain.search.attempt(_ALGEBRA_WORK, lambda share: ground.solve(goal.proposition, facts, share, effort))
    return required(proof)


def algebra(domain: Domain, goal: Fact) -> Iterator[Move]:
    if is_polynomial(goal.term) and len({*domain.variables, *goal.term.free}) != 1:
        yield Move(
            max(weight(goal.term), EASY) + 1, "polynomial arithmetic", partial(by_algebra, domain, goal, Effort.FULL)
        )


def summands(domain: Domain, goal: Fact) -> Iterator[Move]:
    """A sum in which no monomial is negative, or else no function with its coefficient."""
    by_function = [s.MUL(c, poly.product(powers)) for powers, c in poly.collect(goal.term, is_function).items()]
    for terms in ([poly.product(*pair) for pair in poly.monomials(goal.term).items()], by_function):
        if len(terms) > 1 and all(map(domain.samples.holds, terms)):
            strict = min([t for t in terms if goal.strict and domain.sign(t) > 0], key=weight, default=None)
            if strict or not goal.strict:
                cost = 0.5 * difficulty(domain, *terms)
                yield Move(cost, "the sign of each summand", partial(_by_summands, domain, goal, terms, strict))
                return


def _by_summands(domain: Domain, goal: Fact, terms: list[Term], strict: Term | None) -> Theorem:
    parts = [Part([], value) if (value := value_of(t)) else Part([domain.prove(t, t is strict)]) for t in terms]
    return domain.derive(goal, parts)


def _expansion(parts: tuple[Term, ...], near: Bound, far: Bound | None) -> tuple[Term, list[Term]]:
    """`(w, c)` such that `w^n*sum(parts[k]*x^k) == sum(c[j]*near^j*far^(n - j))`, where `far` may be 1."""
    lower = poly.coefficients(near.fact.term, near.variable)
    upper = poly.coefficients(far.fact.term, far.variable) if far else (ONE_TERM, ZERO_TERM)
    ring = poly.Ring(*parts, *lower, *upper)
    # With F = a*x + b and H = c*x + d: x = (d*F - b*H)/(a*H - c*F), whose denominator is a*d - b*c.
    b, a, d, c = (ring.element(term) * near.side for term in (*lower, *upper))
    series = expand([ring.element(part) for part in parts], (-b, d), (a, -c))
    return ring.term((a * d - b * c) * near.side), [ring.term(element) for element in series]


def expansions(domain: Domain, goal: Fact) -> Iterator[Move]:
    """Expand in powers of the distances from a variable to its bounds, if no coefficient is then negative."""
    for variable in poly.variables_of(goal.term):
        parts = poly.coefficients(goal.term, variable)
        if not 1 < len(parts) <= _LARGEST_DEGREE:
            continue
        bounds = domain.bounds(variable)
        pairs = [(low, high) for low in bounds if low.side > 0 for high in bounds if high.side < 0]
        for near, far in [*[(bound, None) for bound in bounds], *pairs]:
            if not domain.samples.holds(sum_of(s.MUL(p, power(near.value, k)) for k, p in enumerate(parts))):
                continue
            domain.search.spend(len(parts) * len(poly.monomials(goal.term)) // 2)
            width, terms = _expansion(parts, near, far)
            if domain.sign(width) > 0 and all(domain.samples.holds(term) for term in terms):
                move = partial(_by_expansion, domain, goal, near, far, width, terms)
                cost = difficulty(domain, *terms)
                yield Move(min(cost, EASY) if is_polynomial(goal.term) else cost, "expansion at bounds", move)
                break


def _by_expansion(
    domain: Domain, goal: Fact, near: Bound, far: Bound | None, width: Term, terms: list[Term]
) -> Theorem:
    degree = len(terms) - 1
    rows = [
        (term, [near.fact] * k + ([far.fact] * (degree - k) if far else []))
        for k, term in enumerate(terms)
        if not poly.is_zero(term)
    ]
    strict = None
    if goal.strict:
        strict = next((t for t, facts in rows if all(f.strict for f in facts) and domain.sign(t) > 0), None)
        if strict is None:
            middle = s.DIV(s.ADD(near.value, far.value), number(2)) if far else s.ADD(near.value, number(near.side))
            return split(domain, goal, s.SUB(near.variable, middle))
    value = value_of(width)
    parts = []
    for term, facts in rows:
        factors, constant = [assume(fact.proposition) for fact in facts], value_of(term)
        part = Part(factors, constant) if constant else Part([domain.prove(term, term is strict), *factors])
        parts.append(part._replace(weight=part.weight / value**degree) if value else part)
    return domain.derive(goal, parts, [] if value else [domain.prove(width, True)] * degree)
