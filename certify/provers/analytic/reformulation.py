"""Apply an increasing function to both sides: a logarithm, an exponential, a power or a root."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.terms import Term, number
from certify.kernel.theorem import Theorem
from certify.provers.analytic import polynomials as poly
from certify.provers.analytic.agenda import Move, StuckError
from certify.provers.analytic.cases import split_move
from certify.provers.analytic.domain import Domain, Part
from certify.provers.analytic.facts import Fact
from certify.provers.analytic.shapes import difficulty, is_exponential, logarithms, weight
from certify.provers.expressions import ONE_TERM, power, sum_of


class Reformulation(NamedTuple):
    """`glue` turns a proof that `term` is positive, or not negative, into the same for the goal."""

    term: Term
    glue: Callable[[Theorem], Theorem]


def _sides(domain: Domain, term: Term, part: Term) -> tuple[Term, Term] | None:
    """`term` as `high - low`, one of which is the part or its negative, if neither is ever negative."""
    rest = poly.tidy(s.SUB(term, part))
    for high, low in ((part, poly.negated(rest)), (rest, poly.negated(part))):
        if domain.samples.holds(high) and domain.samples.holds(low):
            return high, low
    return None


def _exponential_parts(term: Term) -> list[Term]:
    groups = poly.collect(term, is_exponential)
    parts = [s.MUL(coefficient, poly.product(powers)) for powers, coefficient in groups.items() if powers]
    parts += [s.SUB(term, poly.coefficients(term, atom)[0]) for atom in filter(is_exponential, poly.atoms(term))]
    if parts:
        parts.append(sum_of(poly.product(*pair) for pair in poly.monomials(term).items() if pair[1] > 0))
    return list(dict.fromkeys(map(poly.tidy, parts)))


def take_logarithms(domain: Domain, goal: Fact) -> Iterator[Reformulation]:
    def glue(high: Term, low: Term, proof: Theorem) -> Theorem:
        law = "analysis.exp-increasing" if goal.strict else "analysis.exp-monotone"
        return domain.derive(goal, [Part([domain.search.use(law, s.LOG(low), s.LOG(high), proof)])])

    for sides in dict.fromkeys(_sides(domain, goal.term, part) for part in _exponential_parts(goal.term)):
        if sides and domain.sign(sides[0]) > 0 and domain.sign(sides[1]) > 0:
            yield Reformulation(s.SUB(s.LOG(sides[0]), s.LOG(sides[1])), partial(glue, *sides))


def exponentiate(domain: Domain, goal: Fact) -> Iterator[Reformulation]:
    def glue(scale: Term, proof: Theorem) -> Theorem:
        law = "analysis.log-increasing" if goal.strict else "analysis.log-monotone"
        logs = domain.search.use(law, ONE_TERM, s.EXP(s.DIV(goal.term, scale)), domain.prove(ONE_TERM, True), proof)
        return domain.derive(goal, [domain.multiple(scale, logs, True)])

    signed = [(domain.sign(coefficient), coefficient) for coefficient, _ in logarithms(goal.term)]
    for scale in dict.fromkeys(term if sign > 0 else poly.negated(term) for sign, term in signed if sign):
        yield Reformulation(s.SUB(s.EXP(s.DIV(goal.term, scale)), ONE_TERM), partial(glue, scale))


def _power_gap(domain: Domain, high: Term, low: Term, index: int) -> Theorem:
    """That `(high^index - low^index)/(high - low)` is positive."""
    cofactor = sum_of(poly.product(((high, k), (low, index - 1 - k))) for k in range(index))
    proofs = [domain.prove(side, domain.sign(side) > 0) for side in (high, low)]
    parts = [Part([proofs[0]] * k + [proofs[1]] * (index - 1 - k)) for k in range(index)]
    return domain.derive(Fact(poly.tidy(cofactor), True), parts)


def raise_to_powers(domain: Domain, goal: Fact) -> Iterator[Reformulation]:
    def glue(high: Term, low: Term, index: int, proof: Theorem) -> Theorem:
        if domain.sign(high) > 0 or domain.sign(low) > 0:
            return domain.derive(goal, [Part([proof])], [_power_gap(domain, high, low, index)])
        if index != 2 or goal.strict:
            raise StuckError
        return domain.search.use("analysis.compare-squares", low, high, domain.prove(high), proof)

    for atom in poly.atoms(goal.term):
        if (atom.free or not goal.term.free) and (root := poly.radical(atom)):
            parts = poly.coefficients(goal.term, atom)
            present = sum(not poly.is_zero(part) for part in parts[1:])
            if present == 1 and (sides := _sides(domain, goal.term, poly.tidy(s.SUB(goal.term, parts[0])))):
                term = s.SUB(*[power(side, root[1]) for side in sides])
                yield Reformulation(term, partial(glue, *sides, root[1]))


def take_roots(domain: Domain, goal: Fact) -> Iterator[Reformulation]:
    """Solve `a*x^n + b` for a variable that is not negative."""

    def glue(high: Term, low: Term, index: int, scale: Term, proof: Theorem) -> Theorem:
        return domain.derive(goal, [Part([domain.prove(scale, True), _power_gap(domain, high, low, index), proof])])

    for variable in poly.variables_of(goal.term):
        parts = poly.coefficients(goal.term, variable)
        b, middle, a = parts[0], parts[1:-1], parts[-1]
        if middle and all(map(poly.is_zero, middle)) and variable not in a.free | b.free:
            sign, index = domain.sign(a), len(middle) + 1
            if sign and domain.sign(b) == -sign and domain.samples.holds(variable):
                root = s.RPOW(s.NEG(s.DIV(b, a)), number(fmpq(1, index)))
                high, low = (variable, root)[::sign]
                yield Reformulation(s.SUB(high, low), partial(glue, high, low, index, s.MUL(number(sign), a)))


def reformulations(domain: Domain, goal: Fact) -> Iterator[Move]:
    def run(option: Reformulation) -> Theorem:
        return option.glue(domain.prove(option.term, goal.strict))

    for method, name, growth in (
        (take_logarithms, "taking logarithms", 15),
        (exponentiate, "exponentiating", 2),
        (raise_to_powers, "raising to a power", 15),
    ):
        for option in method(domain, goal):
            cost = difficulty(domain, option.term) + 1
            if cost < weight(goal.term) + growth or not option.term.free:
                yield Move(cost, name, partial(run, option), domain.normalizer.factored(option.term).powers)
    for atom in poly.atoms(goal.term):
        if atom.free and poly.radical(atom):
            for part in poly.coefficients(goal.term, atom):
                changing = [base for base, _ in poly.factored(part).powers if not domain.samples.sign(base, False)]
                for base in changing[:1]:
                    yield from split_move(domain, goal, base, weight(goal.term) + 2, "a split on a sign")
