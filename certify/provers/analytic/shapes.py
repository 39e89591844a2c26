"""How a polynomial in transcendental atoms is built, and a guess at how hard its sign is."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.terms import Term, Var, number
from certify.provers.analytic import polynomials as poly
from certify.provers.analytic.domain import Domain
from certify.provers.analytic.polynomials import Powers
from certify.provers.atoms import content
from certify.provers.expressions import sum_of

_LARGEST_POWER = 12
_SHARING = 5


def is_function(atom: Term) -> bool:
    """Whether the atom is a function of some variables, and not just one of them."""
    return bool(atom.free) and not isinstance(atom, Var)


def is_exponential(atom: Term) -> bool:
    return atom.symbol is s.EXP and bool(atom.free) and not poly.radical(atom)


def is_polynomial(term: Term) -> bool:
    return not any(map(is_function, poly.atoms(term)))


def is_affine(term: Term) -> bool:
    degrees = (sum(count for _, count in powers) for powers in poly.monomials(term))
    return all(isinstance(atom, Var) for atom in poly.atoms(term)) and all(degree <= 1 for degree in degrees)


def exponent_of(powers: Powers) -> Term:
    """The logarithm of a product of exponentials."""
    return sum_of(s.MUL(number(count), atom.args[0]) for atom, count in powers)


@cache
def functions(term: Term) -> tuple[Term, ...]:
    """The atoms of the term that are functions, and those inside them. A root's own logarithm does not count."""
    found: dict[Term, None] = {}
    for atom in filter(is_function, poly.atoms(term)):
        if atom.symbol is not s.DIV:
            found[atom] = None
        for inner in [below] if (below := poly.beneath(atom)) else atom.args:
            found.update(dict.fromkeys(functions(inner)))
    return tuple(found)


class Logarithm(NamedTuple):
    """`coefficient*log(argument)`, where the argument is a product of powers."""

    coefficient: Term
    powers: Powers

    @property
    def argument(self) -> Term:
        return poly.product(self.powers)


def _families(term: Term) -> dict[Term, list[tuple[Term, fmpq]]]:
    """The arguments of the logarithms that occur linearly, under a common coefficient, each with its share of that."""
    families: dict[Term, list[tuple[Term, fmpq]]] = {}
    for powers, coefficient in poly.collect(term, lambda atom: atom.symbol is s.LOG).items():
        if len(powers) == 1 and len(poly.coefficients(term, powers[0][0])) == 2:
            leader = next((other for other in families if poly.ratio(coefficient, other)), coefficient)
            families.setdefault(leader, []).append((powers[0][0].args[0], poly.ratio(coefficient, leader) or fmpq(1)))
    return families


def _joined(leader: Term, members: Sequence[tuple[Term, fmpq]]) -> Logarithm | None:
    unit = content(share for _, share in members)
    if not members or any(abs(share) > unit * _LARGEST_POWER for _, share in members):
        return None
    powers = tuple((base, int((share / unit).p)) for base, share in members)
    return Logarithm(poly.tidy(s.MUL(number(unit), leader)), powers)


@cache
def logarithms(term: Term) -> tuple[Logarithm, ...]:
    """Those whose coefficients are proportional are joined into one, with and without the constant ones."""
    found = [
        _joined(leader, chosen)
        for leader, members in _families(term).items()
        for chosen in (members, [member for member in members if member[0].free])
    ]
    return tuple(log for log in dict.fromkeys(found) if log and (log.argument.free or not term.free))


@cache
def shared_logarithms(term: Term) -> tuple[tuple[Logarithm, ...], ...]:
    """Ways to share one logarithm out among the others: `a*log(x) + b*log(y) - (a + b)*log(z)` has only two."""
    logs = [log for family in _families(term).items() if (log := _joined(*family))]
    for signs in product((1, -1), repeat=len(logs)) if 3 <= len(logs) <= _SHARING else ():
        rows = list(zip(signs, logs, strict=True))
        if poly.is_zero(sum_of(s.MUL(number(sign), log.coefficient) for sign, log in rows)):
            return tuple(
                tuple(
                    log._replace(powers=(*log.powers, *[(base, -sign * own * count) for base, count in shared.powers]))
                    for sign, log in rows
                    if log is not shared
                )
                for own, shared in rows
            )
    return ()


@cache
def weight(term: Term) -> float:
    """A guess at how hard it is to find the sign of an irreducible polynomial."""
    if not term.free:
        return 0.1 * sum(atom.depth for atom in poly.atoms(term))
    if term.symbol is s.EXP:
        return 0.5
    kinds = poly.collect(term, is_function)
    return (
        sum(4 if poly.radical(atom) else 5 + 2 * len(functions(atom.args[0])) for atom in functions(term))
        - 4 * max(0, sum(map(is_exponential, poly.atoms(term))) - len(poly.collect(term, is_exponential)))
        + sum(2 + 2 * (sum(n for atom, n in powers if atom.symbol is s.LOG) > 1) for powers in kinds if powers)
        + 10 * bool(functions(term))
        + 3 * len(term.free)
        + 0.7 * sum(not atom.free for atom in poly.atoms(term))
        + 0.2 * len(poly.monomials(term))
    )


def difficulty(domain: Domain, *terms: Term) -> float:
    """The same for all of some terms, in their normal forms."""
    weights = [weight(base) for term in terms for base, _ in domain.normalizer.factored(term).powers]
    return 0.9 * max(weights, default=0) + 0.1 * sum(weights)
