"""Facts about polynomials whose proofs are put off until a search has succeeded."""

from collections.abc import Callable, Iterable, Sequence
from math import comb
from typing import Any, Generic, NamedTuple, TypeVar

from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.arithmetic import combine, constraint
from certify.kernel.logic import assume
from certify.kernel.normal import ONE, ZERO, Polynomial, multiply
from certify.kernel.terms import Term, number
from certify.kernel.theorem import Theorem
from certify.kernel.types import INT
from certify.provers.atoms import Atoms, content, scaled
from certify.provers.derived import by_cases
from certify.provers.expressions import RELATIONS, ZERO_TERM

P = TypeVar("P")
Write = Callable[[P], Term]


class Fact(Generic[P]):
    """`polynomial relation 0`. The kernel reads the conclusion of `proof()` as the polynomial divided by `unit`."""

    __slots__ = ("_proof", "polynomial", "relation", "unit")

    def __init__(self, polynomial: P, relation: str, proof: Theorem | Callable[[], Theorem], unit: fmpq = ONE) -> None:
        self.polynomial, self.relation, self._proof, self.unit = polynomial, relation, proof, unit

    @property
    def strict(self) -> bool:
        return self.relation == ">"

    def proof(self) -> Theorem:
        if not isinstance(self._proof, Theorem):
            self._proof = self._proof()
        return self._proof

    def turned(self, polynomial: P, factor: fmpq = -ONE) -> "Fact[P]":
        """The same fact, said of `factor` times its polynomial. Only for an equation may that be negative."""
        return Fact(polynomial, self.relation, self.proof, self.unit * factor)


class Part(NamedTuple):
    """A weighted product of facts and of the squares of `multipliers`; next to an equation they are not squared."""

    weight: fmpq
    factors: Sequence[Fact[Any]]
    multipliers: Sequence[Any] = ()


def _unprovable() -> Theorem:
    raise TypeError("the denial has no proof")


DENIAL: Fact[Any] = Fact(None, ">=", _unprovable)  # as a factor, the negation of what is being proved


class Sign(NamedTuple):
    """`fact` says that `direction`, which is 1 or -1, times some quantity is nonnegative or positive."""

    direction: int
    fact: Fact[Any]


def sign_of_product(
    powers: Iterable[tuple[P, int]], sign_of: Callable[[P], Sign | None]
) -> tuple[int, list[Fact[Any]], list[P]] | None:
    """The direction of a product of powers, the facts to multiply for it, and the bases whose squares are left."""
    direction, known, squared = 1, [], []
    for base, count in powers:
        sign = sign_of(base)
        if sign and (count % 2 or sign.fact.strict):
            direction *= sign.direction**count
            known += [sign.fact] * count
        elif count % 2:
            return None
        else:
            squared += [base] * (count // 2)
    return direction, known, squared


def stated(proposition: Term, proof: Theorem | Callable[[], Theorem]) -> Fact[Polynomial]:
    """A comparison as a fact. That a polynomial is not zero becomes that its square is positive."""
    found = constraint(proposition)
    if found is None:
        raise TypeError("only a comparison is a fact")
    if found.relation == "!=":
        return Fact(multiply(found.polynomial, found.polynomial), ">", proof)
    return Fact(found.polynomial, found.relation, proof)


def refute(goal: Term, parts: Sequence[Part], write: Write[Any] | None = None) -> Theorem:
    """`goal`, if the parts add up to a contradiction with its negation for `DENIAL`."""
    premises: dict[Theorem, int] = {}
    for part in parts:
        for factor in part.factors:
            if factor is not DENIAL:
                premises.setdefault(factor.proof(), len(premises))
    summands = []
    for weight, factors, multipliers in parts:
        for factor in factors:
            weight = weight * factor.unit
        indices = [len(premises) if factor is DENIAL else premises[factor.proof()] for factor in factors]
        summands.append((weight, indices, [write(m) for m in multipliers] if write else multipliers))
    return combine(goal, tuple(premises), summands)


def contradiction(parts: Sequence[Part], write: Write[Any] | None = None) -> Theorem:
    """`false`, from parts that add up to a negative constant, or to zero with one of them positive."""
    return refute(s.FALSE, parts, write)


class AbsurdError(Exception):
    """The facts contradict each other."""

    def __init__(self, proof: Theorem) -> None:
        self.proof = proof


def check_constant(fact: Fact[Any], value: fmpq) -> None:
    """Raise `AbsurdError` if the fact, whose polynomial is this number, is false."""
    if value < 0 or (fact.strict and not value) or (fact.relation == "==" and value):
        raise AbsurdError(contradiction([Part(-ONE if value > 0 else ONE, [fact])]))


def conclude(goal: Term, *facts: Fact[Any], weight: fmpq = ONE) -> Theorem:
    """`goal`, if the product of the facts and `weight` times its negation add up to a contradiction."""
    if len(facts) == 1 and facts[0].proof().conclusion is goal:
        return facts[0].proof()
    return refute(goal, [Part(ONE, facts), Part(weight, [DENIAL])])


def by_denial(target: P, relation: str, parts: Sequence[Part], write: Write[P]) -> Fact[P]:
    """`target relation 0`, where the parts are absurd with `-target` for the factor `DENIAL`."""
    return Fact(target, relation, lambda: refute(RELATIONS[relation](write(target), ZERO_TERM), parts, write))


def is_positive(parts: Sequence[Part]) -> bool:
    return any(not part.multipliers and all(factor.strict for factor in part.factors) for part in parts)


def deduce(target: P, parts: Sequence[Part], write: Write[P], scale: Sequence[Fact[P]] = ()) -> Fact[P]:
    """All that follows about the sign of `target`, if `target` times the facts in `scale` is the sum of the parts.

    The scale must be positive, unless the sum is.
    """
    if len(parts) == 1 and not scale:
        weight, factors, multipliers = parts[0]
        if len(factors) == 1 and not multipliers and factors[0].relation != "==":
            return factors[0].turned(target, weight)
    return by_denial(target, ">" if is_positive(parts) else ">=", [Part(ONE, [*scale, DENIAL]), *parts], write)


def deduce_zero(target: P, parts: Sequence[Part], write: Write[P], scale: Sequence[Fact[P]] = ()) -> Fact[P]:
    """`target == 0`, if `target` times the positive facts in `scale` is the sum of these multiples of equations."""
    multiples = [Part(-weight, factors, [*multipliers, target]) for weight, factors, multipliers in parts]
    return by_denial(target, "==", [Part(ONE, [*scale, DENIAL]), *multiples], write)


def compare_roots(target: P, base: Fact[P], powers: Fact[P], degree: int, write: Write[P]) -> Fact[P]:
    """`a - b`, the target, is nonnegative or positive as `a^degree - b^degree` is, given the `base` fact `a >= 0`."""
    parts = [Part(fmpq(comb(degree, i)), [DENIAL] * i + [base] * (degree - i)) for i in range(1, degree + 1)]
    return by_denial(target, ">" if powers.strict else ">=", [Part(ONE, [powers]), *parts], write)


def vanishing(above: Fact[P], below: Fact[P], write: Write[P]) -> Fact[P]:
    """`p == 0` from `p >= 0` and `-p >= 0`."""
    return by_denial(above.polynomial, "==", [Part(ONE, [above, below]), Part(ONE, [DENIAL])], write)


class Split(Generic[P]):
    """The two cases `p > 0` and `-p >= 0`."""

    def __init__(self, p: P, opposite: P, write: Write[P]) -> None:
        self._p, self._write = p, write
        self.positive = Fact(p, ">", lambda: assume(self._condition()))
        self.otherwise = Fact(opposite, ">=", lambda: assume(s.NOT(self._condition())))

    def _condition(self) -> Term:
        return s.GT(self._write(self._p), ZERO_TERM)

    def join(self, first: Fact[P], second: Fact[P]) -> Fact[P]:
        """What both cases show about one polynomial."""
        relation = ">" if first.strict and second.strict else ">="

        def build() -> Theorem:
            goal = RELATIONS[relation](self._write(first.polynomial), ZERO_TERM)
            return by_cases(goal, self._condition(), conclude(goal, first), conclude(goal, second))

        return Fact(first.polynomial, relation, build)


def rounded(fact: Fact[Polynomial], atoms: Atoms) -> Fact[Polynomial]:
    """A bound on a polynomial in integers, raised to the next value that the polynomial can take."""
    form = {monomial: coefficient for monomial, coefficient in fact.polynomial.items() if monomial}
    step = content(form.values())
    limit = -fact.polynomial.get((), ZERO) / step
    least = fmpq(limit.floor() + 1 if fact.strict else limit.ceil())

    def build() -> Theorem:
        goal = s.GE(atoms.term(scaled(form, 1 / step), INT), number(least, INT))
        return refute(goal, [Part(1 / step, [fact]), Part(ONE, [DENIAL])])

    return Fact({**form, (): -least * step} if least else form, ">=", build, step)


def denied(opposite: P, strict: bool) -> Fact[P]:
    """The denial of a goal as an ordinary fact, for methods that treat all facts alike."""
    return Fact(opposite, ">=" if strict else ">", _unprovable)


def proved_by(target: P, parts: Sequence[Part], denial: Fact[Any], write: Write[P]) -> Fact[P]:
    """The goal that `denial` denies, from a contradiction that uses it."""
    parts = [part._replace(factors=[DENIAL if f is denial else f for f in part.factors]) for part in parts]
    return by_denial(target, ">=" if denial.strict else ">", parts, write)
