"""Products of facts aimed at the monomials at hand, and a linear program that looks for a contradiction among them."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from flint import fmpq

from certify.kernel.normal import ONE, Monomial, Polynomial, multiply
from certify.provers.atoms import Atoms, quotient, times
from certify.provers.ground.facts import Fact, Part, Sign, sign_of_product
from certify.provers.ground.linear import Linear
from certify.provers.search import Search

_GENERATIONS = 3
_HIGHEST_DEGREE = 9
_BATCH = 12


class Row(NamedTuple):
    """`polynomial relation 0`, because it is `part`."""

    polynomial: Polynomial
    relation: str
    part: Part


def row_of(fact: Fact[Polynomial]) -> Row:
    return Row(fact.polynomial, fact.relation, Part(ONE, [fact]))


def _times(first: Row, second: Row) -> Row:
    """The product of two inequalities."""
    relation = ">" if first.relation == second.relation == ">" else ">="
    part = Part(ONE, [*first.part.factors, *second.part.factors], [*first.part.multipliers, *second.part.multipliers])
    return Row(multiply(first.polynomial, second.polynomial), relation, part)


def multiple_of(equation: Fact[Polynomial], monomial: Monomial) -> Row:
    shifted = {times(m, monomial): coefficient for m, coefficient in equation.polynomial.items()}
    return Row(shifted, "==", Part(ONE, [equation], [{monomial: ONE}] if monomial else []))


class Program:
    """Rows wait outside the simplex until its model breaks them."""

    def __init__(self, atoms: Atoms, search: Search) -> None:
        self._linear: Linear[Row] = Linear(search.spend, atoms.rank.__getitem__)
        self._waiting: list[Row] = []
        self._search = search

    def refute(self, rows: Sequence[Row]) -> list[Part] | None:
        """Add rows. The result, if there is one, adds up to a contradiction."""
        linear = self._linear
        self._waiting += rows
        while True:
            self._search.spend(1 + sum(len(row.polynomial) for row in self._waiting) // 120)
            kept, added = [], 0
            for row in self._waiting:
                if added >= _BATCH or linear.satisfies(row.polynomial, row.relation):
                    kept.append(row)
                elif not any(row.polynomial):
                    return [row.part._replace(weight=-ONE if row.polynomial.get((), 0) > 0 else ONE)]
                else:
                    linear.require(row.polynomial, row.relation, row)
                    added += 1
            self._waiting = kept
            if not added:
                return None
            if blocks := linear.check():
                return [row.part._replace(weight=weight) for row, weight in blocks]


class _Aim:
    """Makes the products in which a given monomial occurs."""

    def __init__(self, facts: Sequence[Fact[Polynomial]], atoms: Atoms, sign: Callable[[int], Sign | None]) -> None:
        self.facts, self.atoms, self.sign = facts, atoms, sign
        self.holders: dict[Monomial, list[int]] = {}
        for index, fact in enumerate(facts):
            if len(fact.polynomial) > 1 or fact.relation == "==" or len(next(iter(fact.polynomial), ())) > 1:
                for monomial in filter(None, fact.polynomial):
                    self.holders.setdefault(monomial, []).append(index)
        self._signed: dict[Monomial, Row | None] = {}
        self._made: set[tuple[int, int | Monomial]] = set()

    def signed(self, monomial: Monomial) -> Row | None:
        """The monomial or its opposite, whichever is evidently nonnegative."""
        if monomial not in self._signed:
            self._signed[monomial] = None
            powers = [(atom, monomial.count(atom)) for atom in self.atoms.ordered(monomial)]
            if found := sign_of_product(powers, self.sign):
                direction, known, squared = found
                strict = not squared and all(fact.strict for fact in known)
                part = Part(ONE, known, [{(atom,): ONE} for atom in squared])
                self._signed[monomial] = Row({monomial: fmpq(direction)}, ">" if strict else ">=", part)
        return self._signed[monomial]

    def _is_new(self, index: int, other: int | Monomial) -> bool:
        fresh = (index, other) not in self._made
        self._made.add((index, other))
        return fresh

    def rows(self, wanted: Monomial) -> Iterator[Row]:
        if own := self.signed(wanted):
            yield own
        ranked = sorted(wanted, key=self.atoms.rank.__getitem__)
        for size in range(len(wanted) - 1, 0, -1):
            for chosen in dict.fromkeys(combinations(ranked, size)):
                divisor = tuple(sorted(chosen))
                rest = quotient(wanted, divisor) or () if divisor in self.holders else ()
                for index in self.holders[divisor] if rest else ():
                    yield from self._multiples(index, rest)

    def _multiples(self, index: int, rest: Monomial) -> Iterator[Row]:
        fact = self.facts[index]
        if fact.relation == "==":
            if self._is_new(index, rest):
                yield multiple_of(fact, rest)
            return
        if self._is_new(index, rest) and (signed := self.signed(rest)):
            yield _times(row_of(fact), signed)
        for other in self.holders.get(rest, ()):
            second = self.facts[other]
            small = len(fact.polynomial) * len(second.polynomial) <= 16
            if small and second.relation != "==" and self._is_new(min(index, other), max(index, other)):
                yield _times(row_of(fact), row_of(second))


def refute_by_products(
    facts: Sequence[Fact[Polynomial]], atoms: Atoms, sign: Callable[[int], Sign | None], search: Search, limit: int
) -> list[Part] | None:
    """A contradiction from at most `limit` products, aimed at the monomials of the first facts first."""
    aim, program = _Aim(facts, atoms, sign), Program(atoms, search)
    rows = [row_of(fact) for fact in facts]
    seen: set[Monomial] = set()
    highest = min(_HIGHEST_DEGREE, max((len(m) for fact in facts for m in fact.polynomial), default=0) + 1)
    for generation in range(_GENERATIONS + 1):
        if parts := program.refute(rows):
            return parts
        wanted = dict.fromkeys(m for row in rows for m in row.polynomial if len(m) > 1 and m not in seen)
        seen.update(wanted)
        rows = []
        for monomial in wanted:
            if generation < _GENERATIONS - 1 and len(rows) < limit and len(monomial) <= highest:
                rows += aim.rows(monomial)
            elif generation < _GENERATIONS and (own := aim.signed(monomial)):
                rows.append(own)
        limit -= len(rows)
        search.spend(len(rows) // 6)
    return None
