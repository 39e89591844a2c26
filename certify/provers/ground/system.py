"""Systems of polynomial facts, and the signs that are evident from them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from flint import fmpq

from certify.kernel.normal import ONE, Polynomial
from certify.provers.ground.facts import Fact, Part, Sign, deduce, deduce_zero, sign_of_product
from certify.provers.ground.frame import Frame, Poly, degree_in, number_in, sparse, sparse_fact
from certify.provers.ground.linear import Linear, entailed
from certify.provers.search import Search

_LONGEST_LINEAR = 10


class Rule(NamedTuple):
    """The equation `lead*variable^degree - value == 0`, with `lead` positive, read as a way to lower the degree."""

    variable: int
    degree: int
    equation: Fact[Poly]
    lead: Fact[Poly]
    value: Poly

    def divide(self, p: Poly, frame: Frame) -> tuple[list[Fact[Poly]], Poly, Poly]:
        """Copies of the lead, a quotient and a remainder: the copies times `p` are `quotient*equation + remainder`."""
        lead, generator = self.lead.polynomial, frame.generators[self.variable]
        count = degree_in(p, self.variable) // self.degree
        remainder = frame.zero
        for power, coefficient in enumerate(frame.coefficients(p, self.variable)):
            if not coefficient.is_zero():
                whole, left = divmod(power, self.degree)
                remainder += coefficient * generator**left * self.value**whole * lead ** (count - whole)
        quotient = (lead**count * p - remainder) / self.equation.polynomial
        return [] if lead.is_one() else [self.lead] * count, quotient, remainder

    def applied(self, fact: Fact[Poly], frame: Frame) -> Fact[Poly]:
        if degree_in(fact.polynomial, self.variable) < self.degree:
            return fact
        scale, quotient, remainder = self.divide(fact.polynomial, frame)
        parts = [Part(ONE, [fact, *scale]), Part(-ONE, [self.equation], [quotient])]
        return (deduce_zero if fact.relation == "==" else deduce)(remainder, parts, frame.write)


class System:
    """Inequalities, equations, and `radicals`: the rules of nonnegative roots that could not be eliminated."""

    def __init__(
        self,
        frame: Frame,
        facts: Sequence[Fact[Poly]],
        search: Search,
        equations: Sequence[Fact[Poly]] = (),
        radicals: Sequence[Rule] = (),
    ) -> None:
        self.frame, self.facts, self.search, self.equations, self.radicals = frame, facts, search, equations, radicals
        self._signs: dict[str, Sign | None] = {}

    def extended(self, *facts: Fact[Poly]) -> "System":
        return System(self.frame, [*self.facts, *facts], self.search, self.equations, self.radicals)

    @cached_property
    def sparse_facts(self) -> list[Fact[Polynomial]]:
        return [sparse_fact(fact) for fact in (*self.facts, *self.equations)]

    @cached_property
    def _stated(self) -> dict[str, tuple[fmpq, Fact[Poly]]]:
        found: dict[str, tuple[fmpq, Fact[Poly]]] = {}
        for fact in self.facts:
            if not fact.polynomial.is_zero():
                lead = fact.polynomial.leading_coefficient()
                key = str(fact.polynomial / lead)
                if key not in found or fact.strict:
                    found[key] = lead, fact
        return found

    @cached_property
    def _linear(self) -> Linear[Fact[Any]] | list[Part]:
        """The short facts as a linear program with a model, or their contradiction."""
        linear: Linear[Fact[Any]] = Linear(self.search.spend)
        self.search.spend(1 + len(self.facts) // 4)
        for fact in self.facts:
            if len(fact.polynomial) <= _LONGEST_LINEAR and not fact.polynomial.is_constant():
                linear.require(sparse(fact.polynomial), fact.relation, fact)
        blocks = linear.check()
        return [Part(weight, [fact]) for fact, weight in blocks] if blocks else linear

    def absurdity(self) -> list[Part] | None:
        """A contradiction among the facts that linear arithmetic finds."""
        return self._linear if isinstance(self._linear, list) else None

    def sign_of_variable(self, variable: int) -> Sign | None:
        return self.sign(self.frame.generators[variable])

    def sign(self, p: Poly) -> Sign | None:
        """The sign of `p` from one fact, its coefficients, its factors or linear arithmetic; strict if possible."""
        if p.is_constant():
            value = number_in(p)
            return self._sum(p, -1 if value < 0 else 1, [Part(abs(value), [])] if value else [])
        key = str(p)
        if key not in self._signs:
            self._signs[key] = None
            self.search.spend(1 + len(p) // 12)
            best = None
            for method in (self._by_fact, self.by_coefficients, self._by_factors, self._by_linear):
                found = method(p)
                best = found if found and found.fact.strict else best or found
                if best and best.fact.strict:
                    break
            self._signs[key] = best
        return self._signs[key]

    def positive(self, p: Poly) -> Sign | None:
        """The sign of `p`, if it is evidently not zero."""
        sign = self.sign(p)
        return sign if sign and sign.fact.strict else None

    def _sum(self, p: Poly, direction: int, parts: Sequence[Part]) -> Sign:
        return Sign(direction, deduce(p * direction, parts, self.frame.write))

    def _by_fact(self, p: Poly) -> Sign | None:
        lead = p.leading_coefficient()
        found = self._stated.get(str(p / lead))
        if found is None:
            return None
        ratio = lead / found[0]
        return self._sum(p, 1 if ratio > 0 else -1, [Part(abs(ratio), [found[1]])])

    def _product(self, unit: fmpq, factors: Sequence[tuple[Poly, int]]) -> tuple[int, Part] | None:
        found = sign_of_product(factors, self.sign)
        if found is None:
            return None
        direction, known, bases = found
        squared = []
        for base in bases:
            if (square := self._by_fact(base * base)) and square.direction > 0 and square.fact.strict:
                known.append(square.fact)
            else:
                squared.append(base)
        return direction if unit > 0 else -direction, Part(abs(unit), known, squared)

    def by_coefficients(self, p: Poly) -> Sign | None:
        if len(p) == 1 and p.total_degree() == 1 and p.leading_coefficient() == 1:
            return None
        parts, direction, generators = [], 0, self.frame.generators
        for exponents, coefficient in p.terms():
            found = self._product(coefficient, [(generators[i], int(e)) for i, e in enumerate(exponents) if e])
            if found is None or found[0] == -direction:
                return None
            direction = found[0]
            parts.append(found[1])
        return self._sum(p, direction, parts)

    def _by_factors(self, p: Poly) -> Sign | None:
        unit, factors = self.frame.factor(p)
        found = self._product(unit, factors) if len(factors) > 1 or factors[0][1] > 1 else None
        return found and self._sum(p, found[0], [found[1]])

    def _by_linear(self, p: Poly) -> Sign | None:
        if len(p) > _LONGEST_LINEAR or isinstance(self._linear, list):
            return None
        found = entailed(self._linear, sparse(p), self.frame.write)
        if found is None:
            return None
        return Sign(found.direction, found.fact.turned(p * found.direction, ONE))
