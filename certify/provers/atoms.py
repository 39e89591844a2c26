"""The atoms of arithmetic terms, and the way back from polynomials to terms.

Atom numbers depend on the history of the process. Whatever is built here follows the order in which atoms
appear in the terms at hand, so that a search gives the same proof every time.
"""

from collections.abc import Iterable, Mapping
from functools import cache, reduce

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from certify.kernel import symbols as s
from certify.kernel.normal import ONE, Monomial, Polynomial, add, is_numeric, polynomial
from certify.kernel.terms import Term, number
from certify.kernel.types import INT, REAL, Type
from certify.provers.expressions import ONE_TERM, RING, inverse, power, product_of, real, sum_of


@cache
def atoms_of(term: Term) -> Mapping[int, Term]:
    """The atoms of a number's polynomial, each with a term for it, in order of appearance."""
    needed = {atom for monomial in polynomial(term) for atom in monomial}
    if not needed:
        return {}
    symbol, parts = term.symbol, term.args
    if symbol is s.DIV:
        parts = () if parts[0] is ONE_TERM else (parts[0], inverse(parts[1]))
    elif symbol not in RING and symbol is not s.POW and symbol is not s.IF:
        parts = ()
    found: dict[int, Term] = {}
    for part in parts:
        if is_numeric(part):
            for atom, inner in atoms_of(part).items():
                if atom in needed:
                    found.setdefault(atom, inner)
    return found if len(found) == len(needed) else {needed.pop(): term}


def atom_number(term: Term) -> int | None:
    """The number of the atom that `term` equals, if it is one."""
    p = polynomial(term)
    if len(p) == 1:
        ((monomial, coefficient),) = p.items()
        if len(monomial) == 1 and coefficient == 1:
            return monomial[0]
    return None


def scaled(p: Polynomial, factor: fmpq) -> Polynomial:
    return {monomial: coefficient * factor for monomial, coefficient in p.items()}


def difference(left: Term, right: Term) -> Polynomial:
    return add(polynomial(left), polynomial(right), -ONE)


def content(coefficients: Iterable[fmpq]) -> fmpq:
    """The positive number by which these are coprime integers."""
    return reduce(fmpq.gcd, coefficients, fmpq(0))


def quotient(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    rest = list(monomial)
    for atom in divisor:
        if atom not in rest:
            return None
        rest.remove(atom)
    return tuple(rest)


def times(first: Monomial, second: Monomial) -> Monomial:
    return tuple(sorted(first + second))


def to_flint(p: Polynomial, context: fmpq_mpoly_ctx, positions: Mapping[int, int]) -> fmpq_mpoly:
    """`p` with each atom as the generator at its position."""
    terms, size = {}, context.nvars()
    for monomial, coefficient in p.items():
        exponents = [0] * size
        for atom in monomial:
            exponents[positions[atom]] += 1
        terms[tuple(exponents)] = coefficient
    return context.from_dict(terms)


class Atoms:
    """The atoms at hand, with a term for each."""

    def __init__(self) -> None:
        self.terms: dict[int, Term] = {}
        self.rank: dict[int, int] = {}

    def __getitem__(self, atom: int) -> Term:
        return self.terms[atom]

    def include(self, found: Mapping[int, Term]) -> None:
        for atom, term in found.items():
            if atom not in self.terms:
                self.rank[atom] = len(self.terms)
                self.terms[atom] = term

    def polynomial(self, term: Term) -> Polynomial:
        self.include(atoms_of(term))
        return polynomial(term)

    def ordered(self, atoms: Iterable[int]) -> list[int]:
        """The distinct atoms among these, in order of appearance."""
        return sorted(set(atoms), key=self.rank.__getitem__)

    def within(self, *polynomials: Polynomial) -> list[int]:
        return self.ordered(atom for p in polynomials for monomial in p for atom in monomial)

    def is_integer(self, monomial: Iterable[int]) -> bool:
        return all(self.terms[atom].type is INT for atom in monomial)

    def product(self, monomial: Monomial, type: Type = REAL) -> Term:
        factors = []
        for atom in self.ordered(monomial):
            base, count = self.terms[atom] if type is INT else real(self.terms[atom]), monomial.count(atom)
            factors.append(power(base, count))
        return product_of(factors, type)

    def term(self, p: Polynomial, type: Type = REAL) -> Term:
        """A term with the polynomial `p`."""
        parts = []
        for monomial, coefficient in p.items():
            factor, product = number(coefficient, type), self.product(monomial, type)
            parts.append(factor if not monomial else product if coefficient == 1 else s.MUL(factor, product))
        return sum_of(parts, type)
