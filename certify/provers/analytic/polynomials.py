"""Polynomials as tidy terms: collecting, factoring, and clearing inverses and roots.

A tidy term depends only on its polynomial and on how its atoms are written, so it serves as a key.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from certify.kernel import symbols as s
from certify.kernel.normal import polynomial
from certify.kernel.terms import Lam, Term, Var, number
from certify.provers.atoms import atoms_of, to_flint
from certify.provers.expressions import ZERO_TERM, inverse, power, product_of, real, sum_of, value_of

Powers = tuple[tuple[Term, int], ...]
Key = tuple[int, str, tuple["Key", ...]]
LARGEST_ROOT = 24


@cache
def order(term: Term) -> Key:
    """A sort key, simplest first, that is the same in every process."""
    if isinstance(term, Lam):
        return term.depth, "", (order(term.body),)
    return term.depth, repr(term.head), tuple(map(order, term.args))


def ordered(terms: Iterable[Term]) -> list[Term]:
    return sorted(set(terms), key=order)


def variables_of(*terms: Term) -> list[Var]:
    return sorted({variable for term in terms for variable in term.free}, key=order)


@cache
def atoms(term: Term) -> tuple[Term, ...]:
    return tuple(ordered(map(real, atoms_of(term).values())))


@cache
def product(powers: Powers, coefficient: fmpq | int = 1) -> Term:
    """The coefficient times the powers, with the negative ones as a denominator."""
    above = [power(base, exponent) for base, exponent in powers if exponent > 0]
    below = [power(base, -exponent) for base, exponent in powers if exponent < 0]
    top = product_of(above)
    if coefficient != 1:
        top = s.MUL(number(coefficient), top) if above else number(coefficient)
    return s.DIV(top, product_of(below)) if below else top


def _sum_of(summands: Iterable[tuple[Powers, fmpq]]) -> Term:
    ranked = sorted(summands, key=lambda summand: [(order(atom), exponent) for atom, exponent in summand[0]])
    return sum_of(product(powers, coefficient) for powers, coefficient in ranked)


@cache
def monomials(term: Term) -> Mapping[Powers, fmpq]:
    named = {index: real(atom) for index, atom in atoms_of(term).items()}
    found = {}
    for monomial, coefficient in polynomial(term).items():
        powers = [(named[index], monomial.count(index)) for index in set(monomial)]
        found[tuple(sorted(powers, key=lambda pair: order(pair[0])))] = coefficient
    return found


@cache
def tidy(term: Term) -> Term:
    return _sum_of(monomials(term).items())


def negated(term: Term) -> Term:
    return tidy(s.NEG(term))


def is_zero(term: Term) -> bool:
    return not polynomial(term)


def collect(term: Term, chosen: Callable[[Term], bool]) -> dict[Powers, Term]:
    """The coefficient of each monomial in the chosen atoms."""
    groups: dict[Powers, list[tuple[Powers, fmpq]]] = {}
    picked = {atom for atom in atoms(term) if chosen(atom)}
    for powers, coefficient in monomials(tidy(term)).items():
        rest = tuple(pair for pair in powers if pair[0] not in picked)
        groups.setdefault(tuple(pair for pair in powers if pair[0] in picked), []).append((rest, coefficient))
    return {powers: _sum_of(summands) for powers, summands in groups.items()}


@cache
def coefficients(term: Term, atom: Term) -> tuple[Term, ...]:
    """Those of the powers of `atom`, from the zeroth up."""
    found = {powers[0][1] if powers else 0: part for powers, part in collect(term, lambda a: a is atom).items()}
    return tuple(found.get(exponent, ZERO_TERM) for exponent in range(max(found, default=0) + 1))


@cache
def linear(term: Term, variable: Term) -> tuple[Term, Term] | None:
    """`(a, b)` without the variable, such that `term` is `a*variable + b` and `a` is not zero."""
    parts = coefficients(term, variable)
    if len(parts) != 2 or not isinstance(variable, Var) or any(variable in part.free for part in parts):
        return None
    return parts[1], parts[0]


def solvable(term: Term) -> set[Var]:
    """The variables in which the term is linear."""
    return {variable for variable in term.free if linear(term, variable)}


def root_of(term: Term, variable: Var) -> Term | None:
    """The value of the variable at which a term that is linear in it vanishes."""
    parts = linear(term, variable)
    return parts and tidy(s.NEG(s.DIV(parts[1], parts[0])))


def ratio(first: Term, second: Term, constants: bool = True) -> fmpq | None:
    """The constant that `first` is of `second`, if it is a multiple, with or without their constant terms."""
    p, q = polynomial(first), polynomial(second)
    if not constants:
        p, q = ({monomial: value for monomial, value in side.items() if monomial} for side in (p, q))
    if not q or p.keys() != q.keys():
        return None
    quotients = (p[monomial] / q[monomial] for monomial in p)
    found = next(quotients)
    return found if all(other == found for other in quotients) else None


@cache
def radical(atom: Term) -> tuple[Term, int] | None:
    """The base and the index, if the atom is a square root or `exp(log(base)/index)`."""
    if atom.symbol is s.SQRT:
        return atom.args[0], 2
    if atom.symbol is s.EXP and len(inner := atoms(atom.args[0])) == 1 and inner[0].symbol is s.LOG:
        share = ratio(atom.args[0], inner[0])
        if share is not None and share.p == 1 and 1 < share.q <= LARGEST_ROOT:
            return inner[0].args[0], int(share.q)
    return None


def beneath(atom: Term) -> Term | None:
    """What an inverse or a root is taken of."""
    found = radical(atom)
    return found[0] if found else atom.args[1] if atom.symbol is s.DIV else None


class Ring:
    """FLINT polynomials in the atoms of some terms and of their denominators and radicands, outermost first."""

    def __init__(self, *terms: Term) -> None:
        named: dict[int, Term] = {}
        pending = list(terms)
        while pending:
            for index, atom in atoms_of(pending.pop()).items():
                if index not in named:
                    named[index] = real(atom)
                    pending += filter(None, [beneath(atom)])
        indices = sorted(named, key=lambda index: order(named[index]), reverse=True)
        self._positions = {index: position for position, index in enumerate(indices)}
        self.atoms = [named[index] for index in indices]
        self.context = fmpq_mpoly_ctx.get(("a", max(len(indices), 1)), "lex")

    def element(self, term: Term) -> fmpq_mpoly:
        return to_flint(polynomial(term), self.context, self._positions)

    def term(self, element: fmpq_mpoly) -> Term:
        return _sum_of(
            (tuple((atom, int(e)) for atom, e in zip(self.atoms, row, strict=False) if e)[::-1], coefficient)
            for row, coefficient in element.terms()
        )

    def clear(self, element: fmpq_mpoly) -> "Cleared":
        """Remove the inverses, and the powers of roots that reach their index."""
        inverses, relations = [], []
        scale = self.context.constant(1)
        for position, atom in enumerate(self.atoms):
            generator, degree, root = self.context.gen(position), int(element.degrees()[position]), radical(atom)
            if root and degree >= root[1]:
                quotient, element = divmod(element, generator ** root[1] - self.element(root[0]))
                relations.append((atom, scale * quotient))
            elif atom.symbol is s.DIV and degree > 0:
                divisor, rest, cleared = self.element(atom.args[1]), element, self.context.constant(0)
                for _ in range(degree + 1):
                    rest, lowest = divmod(rest, generator)
                    cleared = cleared * divisor + lowest
                relations.append((atom, scale * ((element - generator**degree * cleared) / (generator * divisor - 1))))
                inverses.append((atom.args[1], degree))
                element, scale = cleared, scale * generator**degree
        return Cleared(element, inverses, relations)


class Cleared(NamedTuple):
    """An element is `numerator` over the `denominators`, plus a multiple of the defining relation of each atom."""

    numerator: fmpq_mpoly
    denominators: Sequence[tuple[Term, int]]
    relations: Sequence[tuple[Term, fmpq_mpoly]]


class Factored(NamedTuple):
    """A coefficient times powers of tidy, irreducible polynomials without inverses."""

    coefficient: fmpq
    powers: Powers

    @property
    def term(self) -> Term:
        return product(self.powers, self.coefficient)

    @property
    def numerator(self) -> Term:
        return product(tuple(pair for pair in self.powers if pair[1] > 0), self.coefficient)


@cache
def factored(term: Term) -> Factored:
    """Raises `ZeroDivisionError` if a denominator is zero."""
    value = value_of(term)
    if value is not None:
        return Factored(value, ())
    if len(atoms(term)) == 1 and not beneath(atom := atoms(term)[0]) and (multiple := ratio(term, atom)):
        return Factored(multiple, ((atom, 1),))
    ring = Ring(term)
    numerator, denominators, _ = ring.clear(ring.element(term))
    coefficient, factors = numerator.factor()
    exponents = {ring.term(factor): int(exponent) for factor, exponent in factors}
    for denominator, degree in denominators:
        below = factored(denominator)
        coefficient /= below.coefficient**degree
        for base, exponent in below.powers:
            exponents[base] = exponents.get(base, 0) - degree * exponent
    if not coefficient:
        return Factored(coefficient, ())
    return Factored(coefficient, tuple((base, exponents[base]) for base in ordered(exponents) if exponents[base]))


@cache
def fractions(form: Factored) -> tuple[Term, ...]:
    """Tidy monomials in atoms and inverses of irreducible polynomials, whose sum has this form."""
    above = form.numerator
    below = tuple(pair for pair in form.powers if pair[1] < 0)
    denominator = product(tuple((base, -exponent) for base, exponent in below))
    ring = Ring(above, denominator)
    whole, rest = map(ring.term, divmod(ring.element(above), ring.element(denominator)))
    found = [product(*pair) for pair in monomials(whole).items()]
    for powers, coefficient in monomials(rest).items():
        multiple, cancelled = factored(product((*powers, *below), coefficient))
        inverses = [(inverse(base), -count) if count < 0 else (base, count) for base, count in cancelled]
        found.append(tidy(product(tuple(inverses), multiple)))
    return tuple(found)
