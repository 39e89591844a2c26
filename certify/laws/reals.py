"""Exact real numbers: rationals, and a normal form for what `exp`, `log` and roots make of them.

An irrational number is a rational combination of monomials. A monomial is a product of rational powers of atoms,
and every atom is positive, so the laws of exponents always apply. Equal normal forms are equal numbers. The sign of
any other difference comes from a ball, and where no ball shows it the comparison is `Undecided`.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, cmp_to_key
from itertools import count
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq, fmpz

MAX_BITS = 200_000
MAX_TERMS = 5_000
SIGN_PRECISIONS = (128, 1024, 8192)
ZERO = fmpq(0)
ONE = fmpq(1)


class Undecided(Exception):
    """A comparison or a value that could not be settled rigorously. The command line exits 3."""


class NoValue(Exception):
    """An operation outside its domain, or with a result too large to hold."""


class _Atom:
    """A positive number that is not taken apart: `kind` applied to `argument`. Made only by `_atom`."""

    _serials = count()

    def __init__(self, kind: str, argument: Any) -> None:
        self.kind = kind
        self.argument = argument
        self.serial = next(self._serials)
        self._balls: dict[int, arb] = {}

    def ball(self) -> arb:
        if ctx.prec not in self._balls:
            inner = arb.pi() if self.kind == "pi" else ball(self.argument)
            self._balls[ctx.prec] = inner.exp() if self.kind == "exp" else inner.log() if self.kind == "log" else inner
        return self._balls[ctx.prec]


@cache
def _atom(kind: str, argument: Exact) -> _Atom:
    """The kinds: "pi"; "integer" (a prime, where factoring is cheap); "sum"; "exp"; "log" of a number above 1."""
    return _Atom(kind, argument)


# Each factor is an atom with the numerator and denominator of its exponent, in the order of the atoms' serials.
_Monomial: TypeAlias = tuple[tuple[_Atom, int, int], ...]


class Real:
    """A number not known to be rational. Arithmetic returns an `fmpq` whenever the irrational parts cancel."""

    __slots__ = ("_hash", "terms")

    def __init__(self, terms: dict[_Monomial, fmpq]) -> None:
        if len(terms) > MAX_TERMS:
            raise NoValue(f"an exact value has more than {MAX_TERMS:,} terms")
        self.terms = terms
        self._hash: int | None = None

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self.terms.items()))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Real) and self.terms == other.terms

    def __add__(self, other: Exact | int) -> Exact:
        return total((self, other))

    def __sub__(self, other: Exact | int) -> Exact:
        return self + -other

    def __rsub__(self, other: Exact | int) -> Exact:
        return -self + other

    def __neg__(self) -> Real:
        return Real({monomial: -coefficient for monomial, coefficient in self.terms.items()})

    def __mul__(self, other: Exact | int) -> Exact:
        if not isinstance(other, Real):
            return _from_terms({monomial: coefficient * other for monomial, coefficient in self.terms.items()})
        if len(self.terms) * len(other.terms) > 10 * MAX_TERMS:
            raise NoValue(f"an exact value has more than {MAX_TERMS:,} terms")
        return total(
            _product(a * b, [*_factors(left), *_factors(right)])
            for left, a in self.terms.items()
            for right, b in other.terms.items()
        )

    def __truediv__(self, other: Exact | int) -> Exact:
        return divide(self, other if isinstance(other, Real) else fmpq(other))

    def __rtruediv__(self, other: fmpq | int) -> Exact:
        return divide(fmpq(other), self)

    __radd__ = __add__
    __rmul__ = __mul__


Exact: TypeAlias = fmpq | Real

# A probability or a sum of them: an int, `fmpq` or `arb`, or a polynomial in symbolic means. These mix in arithmetic.
Mass: TypeAlias = Any


def _terms(x: Exact | int) -> dict[_Monomial, fmpq]:
    return x.terms if isinstance(x, Real) else {(): fmpq(x)}


def _from_terms(terms: dict[_Monomial, fmpq]) -> Exact:
    kept = {monomial: coefficient for monomial, coefficient in terms.items() if coefficient}
    return Real(kept) if any(kept) else kept.get((), ZERO)


def _factors(monomial: _Monomial) -> list[tuple[_Atom, fmpq]]:
    return [(atom, fmpq(p, q)) for atom, p, q in monomial]


def total(numbers: Iterable[Exact | int]) -> Exact:
    """The sum, in time linear in the number of terms."""
    terms: dict[_Monomial, fmpq] = {}
    for number in numbers:
        for monomial, coefficient in _terms(number).items():
            terms[monomial] = terms.get(monomial, ZERO) + coefficient
    return _from_terms(terms)


def _product(coefficient: fmpq, factors: Iterable[tuple[_Atom, fmpq]]) -> Exact:
    """The normal form of a product: whole powers of integers and of sums are multiplied out."""
    exponents: dict[_Atom, fmpq] = {}
    for atom, exponent in factors:
        exponents[atom] = exponents.get(atom, ZERO) + exponent
    monomial, outside = [], []
    for atom in sorted(exponents, key=lambda atom: atom.serial):
        exponent = exponents[atom]
        if atom.kind == "integer" or (atom.kind == "sum" and exponent >= 1):
            whole = exponent.floor()
            outside.append(_whole_power(atom.argument, int(whole)))
            exponent -= whole
        if exponent:
            monomial.append((atom, int(exponent.p), int(exponent.q)))
    result = _from_terms({tuple(monomial): coefficient})
    for factor in outside:
        result *= factor
    return result


def _whole_power(base: Exact, exponent: int) -> Exact:
    """`base^exponent`, where a negative exponent needs a nonzero rational base."""
    if base in (0, 1, -1):
        return ONE if exponent == 0 else base if exponent % 2 else base * base
    if max(coefficient.height_bits() for coefficient in _terms(base).values()) * abs(exponent) > MAX_BITS:
        raise NoValue(f"a power has more than {MAX_BITS:,} bits")
    if isinstance(base, fmpq):
        return base**exponent
    if exponent <= 1:
        return base if exponent else ONE
    half = _whole_power(base, exponent // 2)
    return half * half * (base if exponent % 2 else ONE)


def _integer_factors(n: fmpz) -> list[tuple[_Atom, fmpq]]:
    factors = n.factor() if n.bit_length() <= 64 else n.factor_smooth(15) if n.bit_length() <= 4096 else [(n, 1)]
    return [(_atom("integer", fmpq(p)), fmpq(e)) for p, e in factors]


def _leading(x: Real) -> _Monomial:
    return min(x.terms, key=lambda monomial: [(atom.serial, p, q) for atom, p, q in monomial])


def _factorise(x: Exact) -> list[tuple[_Atom, fmpq]]:
    """A positive number as a product of powers of atoms."""
    if isinstance(x, fmpq):
        return _integer_factors(x.p) + [(atom, -exponent) for atom, exponent in _integer_factors(x.q)]
    lead = _leading(x)
    content = abs(x.terms[lead])
    return _factorise(content) + (_factors(lead) if len(x.terms) == 1 else [(_atom("sum", x / content), ONE)])


def divide(x: Exact, y: Exact) -> Exact:
    """`x / y`; rational whenever `x` is a rational multiple of `y`."""
    side = sign(y)
    if side == 0:
        raise NoValue("division by zero")
    if isinstance(y, fmpq):
        return x * (1 / y)
    lead = _leading(y)
    multiple = _terms(x).get(lead, ZERO) / y.terms[lead]
    if x == y * multiple:
        return multiple
    return x * _product(fmpq(side), [(atom, -exponent) for atom, exponent in _factorise(y * side)])


def power(base: Exact, exponent: Exact) -> Exact:
    """`base^exponent`, with `x^0 = 1` and `0^y = 0` for `y > 0`."""
    if isinstance(exponent, fmpq) and exponent.q == 1:
        whole = _whole_power(base, abs(int(exponent.p)))
        return whole if exponent >= 0 else divide(ONE, whole)
    side = sign(base)
    if side == 0 and sign(exponent) > 0:
        return ZERO
    if side <= 0:
        raise NoValue("a root or fractional power of a negative number" if side else "a negative power of zero")
    if isinstance(exponent, Real):
        return exp(exponent * log(base))
    return _product(ONE, [(atom, own * exponent) for atom, own in _factorise(base)])


def exp(x: Exact) -> Exact:
    """The exponential; it cancels logarithms, so that `exp(2*log(3))` is 9."""
    result: Exact = ONE
    for monomial, coefficient in _terms(x).items():
        if len(monomial) == 1 and monomial[0][0].kind == "log" and monomial[0][1:] == (1, 1):
            result *= power(monomial[0][0].argument, coefficient)
        else:
            result *= _product(ONE, [(_atom("exp", _from_terms({monomial: ONE})), coefficient)])
    return result


def log(x: Exact) -> Exact:
    """The natural logarithm, as a combination of logarithms of atoms."""
    if sign(x) <= 0:
        raise NoValue("the logarithm of a number that is not positive")
    return total(_log_of_atom(atom) * exponent for atom, exponent in _factorise(x))


@cache
def _log_of_atom(atom: _Atom) -> Exact:
    if atom.kind == "exp":
        argument: Exact = atom.argument
        return argument
    value = _product(ONE, [(atom, ONE)])
    side = sign(value - 1)
    return _product(fmpq(side), [(_atom("log", power(value, fmpq(side))), ONE)]) if side else ZERO


def pi() -> Exact:
    """The circle constant."""
    return _product(ONE, [(_atom("pi", ONE), ONE)])


def enclosed(enclosure: arb) -> Exact:
    """A number of which only a finite enclosure is known."""
    if enclosure.is_zero():
        return ZERO
    if enclosure < 0:
        return -enclosed(enclosure.neg(exact=True))
    if enclosure > 0:
        return _product(ONE, [(_Atom("enclosed", enclosure), ONE)])
    shift = enclosure.abs_upper().ceil().fmpq() + 1
    with ctx.workprec(SIGN_PRECISIONS[-1]):
        return enclosed(enclosure + shift) - shift


def floor(x: Exact) -> fmpq:
    """The largest integer that is at most `x`."""
    if isinstance(x, fmpq):
        return fmpq(x.floor())
    with ctx.workprec(SIGN_PRECISIONS[-1]):
        enclosure = ball(x)
        nearest = (enclosure.mid() + 0.5).floor().unique_fmpz() if enclosure.rad() < 0.25 else None
    if nearest is None:
        raise NoValue("the argument of floor or ceil is too large")
    return fmpq(nearest) - (sign(x - fmpq(nearest)) < 0)


def ball(x: Mass) -> arb:
    """An enclosure at the working precision."""
    if not isinstance(x, Real):
        return arb(x)
    result = arb(0)
    for monomial, coefficient in x.terms.items():
        term = arb(coefficient)
        for atom, p, q in monomial:
            term *= atom.ball() ** (p if q == 1 else fmpq(p, q))
        result += term
    return result


def as_mass(x: Mass) -> Mass:
    """`x` itself, or its ball if it is irrational."""
    return ball(x) if isinstance(x, Real) else x


def is_zero(mass: Mass) -> bool:
    """Whether a mass is exactly zero. What cannot happen always has such a mass, even among balls."""
    return bool(mass == 0)


def sign(x: Exact | int) -> int:
    """-1, 0 or 1. Raises `Undecided` for a number that is too close to zero and not zero by its normal form."""
    if not isinstance(x, Real):
        return (x > 0) - (x < 0)
    for precision in SIGN_PRECISIONS:
        with ctx.workprec(precision):
            enclosure = ball(x)
        if enclosure > 0:
            return 1
        if enclosure < 0:
            return -1
    for atom, exponent in (factor for monomial in x.terms for factor in _factors(monomial)):
        if atom.kind == "sum" and exponent < 0:  # Clear one denominator, which is positive.
            return sign(total(_product(c, [*_factors(m), (atom, -exponent)]) for m, c in x.terms.items()))
    if any(atom.kind == "enclosed" for monomial in x.terms for atom, _, _ in monomial):
        raise Undecided("the enclosures of the two sides overlap")
    raise Undecided(f"two numbers agree to {SIGN_PRECISIONS[-1]} bits and could not be shown equal or different")


def compare(x: Exact | int, y: Exact | int) -> int:
    """The sign of `x - y`."""
    return sign(x - y)


def order(left: Exact | None, right: Exact | None) -> int:
    """As `compare`, with None for infinity."""
    return (left is None) - (right is None) if left is None or right is None else compare(left, right)


def ascending(numbers: Iterable[Exact]) -> list[Exact]:
    """The numbers, from the smallest."""
    return sorted(numbers, key=cmp_to_key(compare))


def first_largest(numbers: Iterable[Exact]) -> int:
    """The position of the largest number; a tie goes to the lowest position."""
    candidates = list(numbers)
    best = 0
    for position, number in enumerate(candidates):
        if compare(number, candidates[best]) > 0:
            best = position
    return best


def largest(numbers: Iterable[Exact]) -> Exact:
    """The largest number."""
    candidates = list(numbers)
    return candidates[first_largest(candidates)]


def dot(left: Iterable[Exact], right: Iterable[Exact]) -> Exact:
    """The inner product."""
    result: Exact = ZERO
    for x, y in zip(left, right, strict=True):
        result += x * y
    return result


def common_denominator(numbers: Iterable[Exact]) -> int:
    """The least common denominator of those numbers that are rational."""
    result = fmpz(1)
    for number in numbers:
        if isinstance(number, fmpq):
            result = result.lcm(number.q)
    return int(result)


def scaled(x: Exact, scale: int) -> Any:
    """`x * scale`, as a plain int where it is whole: ints hash far faster, which counts in a state."""
    product = x * scale
    return int(product.p) if isinstance(product, fmpq) and product.q == 1 else product
