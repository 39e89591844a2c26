"""Linear programs whose variables are monomials."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic

from flint import fmpq

from certify.kernel.normal import ONE, ZERO, Monomial, Polynomial
from certify.provers.atoms import scaled
from certify.provers.ground.facts import DENIAL, Fact, Part, Sign, Write, by_denial
from certify.provers.ground.simplex import Reason, Simplex

Form = tuple[int, fmpq]  # a variable of the simplex, and its ratio to the form that it stands for


class Linear(Generic[Reason]):
    """Constraints on polynomials, with a model in which each monomial has a value of its own."""

    def __init__(
        self,
        spend: Callable[[int], None],
        rank: Callable[[int], int] = int,
        is_integer: Callable[[Monomial], bool] = lambda _: False,
    ) -> None:
        self.simplex: Simplex[tuple[Reason, fmpq]] = Simplex(spend)
        self._variables: dict[Monomial, int] = {}
        self._rank, self._is_integer = rank, is_integer

    def variable(self, monomial: Monomial) -> int:
        found = self._variables.get(monomial)
        if found is None:
            start = fmpq(3 + 7 * len(self._variables))  # apart, so that few terms are equal by accident
            if len(monomial) > 1:
                start = ONE
                for atom in sorted(monomial, key=self._rank):
                    start *= self.simplex.values[self.variable((atom,))]
            found = self._variables[monomial] = self.simplex.variable(start, self._is_integer(monomial))
        return found

    def value(self, p: Mapping[Monomial, fmpq]) -> fmpq:
        total, values = ZERO, self.simplex.values
        for monomial, coefficient in p.items():
            total += coefficient * values[self.variable(monomial)] if monomial else coefficient
        return total

    def satisfies(self, p: Polynomial, relation: str) -> bool:
        """Whether `p relation 0` holds in the model."""
        value = self.value(p)
        return relation in (">=", "==") if not value else relation == "!=" or (relation != "==" and value > 0)

    def is_fixed(self, monomial: Monomial) -> bool:
        variable = self.variable(monomial)
        low, high = self.simplex.lower.get(variable), self.simplex.upper.get(variable)
        return low is not None and high is not None and low.limit == high.limit

    def form(self, p: Polynomial) -> Form:
        """The part of `p` without its constant."""
        row = [(self.variable(monomial), coefficient) for monomial, coefficient in p.items() if monomial]
        return (row[0][0], 1 / row[0][1]) if len(row) == 1 else (self.simplex.define(row), ONE)

    def bound(self, form: Form, lower: fmpq, strict: bool, upper: fmpq | None, reason: Reason) -> None:
        variable, ratio = form
        self.simplex.bound(variable, lower * ratio, ratio if strict else ZERO, ratio > 0, (reason, ratio))
        if upper is not None:
            self.simplex.bound(variable, upper * ratio, ZERO, ratio < 0, (reason, ratio))

    def require(self, p: Polynomial, relation: str, reason: Reason) -> None:
        limit = -p.get((), ZERO)
        self.bound(self.form(p), limit, relation == ">", limit if relation == "==" else None, reason)

    def probe(self, form: Form, limit: fmpq, strict: bool, reason: Reason) -> list[tuple[Reason, fmpq]] | None:
        """The contradiction that one more lower bound would cause. The constraints and the model stay as they are."""
        mark, values = self.simplex.mark(), list(self.simplex.values)
        self.bound(form, limit, strict, None, reason)
        try:
            return self.check()
        finally:
            self.simplex.restore(mark)
            self.simplex.values[:] = values

    def check(self) -> list[tuple[Reason, fmpq]] | None:
        """None if there is a model; otherwise the weights with which the constraints add up to a contradiction."""
        blocks = self.simplex.check()
        return [(reason, ratio * weight) for (reason, ratio), weight in blocks] if blocks else None


def entailed(linear: Linear[Fact[Any]], p: Polynomial, write: Write[Polynomial]) -> Sign | None:
    """The sign of `p`, as far as it follows linearly from the facts, which must have a model."""
    value, form = linear.value(p), None
    for direction in (1, -1):
        if value * direction < 0:
            continue
        form = form or linear.form(p)
        target = p if direction > 0 else scaled(p, -ONE)
        for strict in (True, False) if value else (False,):
            if blocks := linear.probe((form[0], -direction * form[1]), target.get((), ZERO), not strict, DENIAL):
                parts = [Part(weight, [fact]) for fact, weight in blocks]
                found = _copied(target, strict, parts) or by_denial(target, ">" if strict else ">=", parts, write)
                return Sign(direction, found)
    return None


def _copied(target: Polynomial, strict: bool, parts: Sequence[Part]) -> Fact[Polynomial] | None:
    """The one fact used, if it says just this."""
    used = [part.factors[0] for part in parts if part.factors[0] is not DENIAL]
    same = len(used) == 1 and used[0].polynomial == target and used[0].relation == (">" if strict else ">=")
    return used[0] if same else None
