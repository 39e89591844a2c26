"""The numbers that a law reports: exact where rational, and always between two rigorous decimals."""

from __future__ import annotations

from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, Any

from flint import arb, ctx, fmpq, fmpz

from certify.kernel.lock import exclusive
from certify.laws.reals import Exact, Mass, Real, ball, enclosed, order

if TYPE_CHECKING:
    from fractions import Fraction

PLACES = 24  # Decimal places of an ordinary bound.
DIGITS = 20  # Significant digits of a tiny one.
_TINY = fmpq(1, 10**6)
_UNRESOLVED = "1e-100000"
_SHOWN = 60  # Longer fractions are left to the JSON.


class Value:
    """A real number, or infinity.

    `exact` is the text of a fraction in lowest terms, or None if the value is not known to be rational.
    `lower` and `upper` are the text of decimals that enclose it. All three are "inf" for infinity.
    """

    def __init__(self, number: Mass, nonnegative: bool = False) -> None:
        """`number` is exact, a ball, or None for infinity."""
        self.number = fmpq(number) if isinstance(number, int | fmpz) else number
        self._enclosure = None if number is None else ball(number)
        self._nonnegative = nonnegative

    @property
    def exact(self) -> str | None:
        if self.number is None:
            return "inf"
        return str(self.number) if isinstance(self.number, fmpq) else None

    @property
    def lower(self) -> str:
        text = self._bound(-1)
        return "0" if self._nonnegative and text.startswith("-") else text

    @property
    def upper(self) -> str:
        return self._bound(1)

    @exclusive
    def _bound(self, side: int) -> str:
        if self._enclosure is None:
            return "inf"
        if isinstance(self.number, fmpq):
            return _decimal(self.number, side)
        if self._enclosure.contains(0) and 0 < self._enclosure.rad() < arb(_UNRESOLVED) / 4:
            return _UNRESOLVED if side > 0 else f"-{_UNRESOLVED}"  # In place of an exponent thousands of digits long.
        with ctx.workprec(self._enclosure.bits() + 128):
            return _decimal(self._enclosure.upper() if side > 0 else self._enclosure.lower(), side)

    def is_narrow(self) -> bool:
        """Whether the bounds are well within 1e-20 of each other."""
        return not self._is_ball() or (self._ball().is_finite() and self._ball().rad() < 1e-21)

    def is_sharp(self) -> bool:
        """Whether the bounds also give more than ten significant digits."""
        return not self._is_ball() or (self.is_narrow() and self._ball().rel_accuracy_bits() >= 40)

    def _is_ball(self) -> bool:
        return isinstance(self.number, arb | Real)

    def _ball(self) -> arb:
        if self._enclosure is None:
            raise ValueError("the value is infinite")
        return self._enclosure

    def to_json(self) -> dict[str, str | None]:
        """The object that `certify law --json` prints."""
        return {"exact": self.exact, "lower": self.lower, "upper": self.upper}

    def to_fraction(self) -> Fraction:
        """The value as a `Fraction`. Raises `ValueError` unless it is rational."""
        from fractions import Fraction

        if not isinstance(self.number, fmpq):
            raise ValueError(f"{self} is not known to be rational; use .lower and .upper")
        return Fraction(int(self.number.p), int(self.number.q))

    def to_sympy(self) -> Any:
        """A SymPy `Rational` or `oo`; for any other value, the `Interval` between its bounds."""
        import sympy

        if self.number is None:
            return sympy.oo
        if isinstance(self.number, fmpq):
            return sympy.Rational(int(self.number.p), int(self.number.q))
        return sympy.Interval(sympy.Rational(self.lower), sympy.Rational(self.upper))

    def _sympy_(self) -> Any:
        return self.to_sympy()

    def __float__(self) -> float:
        return float(self.upper)

    def __format__(self, spec: str) -> str:
        return format(float(self), spec) if spec else str(self)

    def __eq__(self, other: object) -> bool:
        """True for a `Value` that prints the same, and for a Python number that is exactly this value."""
        if isinstance(other, Value):
            return self.to_json() == other.to_json()
        value = _as_value(other)
        return value is not None and bool(self.number == value.number)

    @cached_property
    def meaning(self) -> Exact | None:
        """The value as a number to reckon with, or None for infinity."""
        return enclosed(self.number) if isinstance(self.number, arb) else self.number

    @exclusive
    def _order(self, other: object) -> int:
        """The sign of `self - other`. Raises `Undecided` where the enclosures overlap."""
        if (value := _as_value(other)) is None:
            raise TypeError(f"a value is ordered only with values, ints, fractions and floats, not {other!r:.80}")
        return order(self.meaning, value.meaning)

    def __lt__(self, other: object) -> bool:
        return self._order(other) < 0

    def __le__(self, other: object) -> bool:
        return self._order(other) <= 0

    def __gt__(self, other: object) -> bool:
        return self._order(other) > 0

    def __ge__(self, other: object) -> bool:
        return self._order(other) >= 0

    def __hash__(self) -> int:
        return hash(self.number if isinstance(self.number, fmpq) else self.upper)

    def __str__(self) -> str:
        exact, lower, upper = self.exact, self.lower, self.upper
        if lower == upper:
            return lower if exact is None or exact == lower or len(exact) > _SHOWN else f"{exact} = {lower}"
        bounds = f"[{lower}, {upper}]"
        if exact is None:
            return bounds
        if len(exact) > _SHOWN:
            return f"{bounds} (exact; {len(exact) - 1:,} digits)"
        return f"{exact} ~ {self._ball().str(12, radius=False)}"

    def __repr__(self) -> str:
        return f"Value({self})"

    def _repr_latex_(self) -> str:
        if self.number is None:
            return r"$\infty$"
        if isinstance(self.number, fmpq) and len(str(self.number)) <= _SHOWN:
            return f"${self.number}$" if self.number.q == 1 else rf"$\frac{{{self.number.p}}}{{{self.number.q}}}$"
        return rf"$[{_latex(self.lower)},\ {_latex(self.upper)}]$"


def _as_value(number: object) -> Value | None:
    """A Python number as a value; a float stands for its own binary fraction."""
    from numbers import Rational

    if isinstance(number, Rational):
        return Value(fmpq(int(number.numerator), int(number.denominator)))
    if isinstance(number, float) and number > -inf:
        return Value(None if number == inf else fmpq(*number.as_integer_ratio()))
    return number if isinstance(number, Value) else None


def _latex(decimal: str) -> str:
    digits, _, exponent = decimal.partition("e")
    return rf"{digits} \cdot 10^{{{exponent}}}" if exponent else digits


def _decimal(x: fmpq | arb, side: int) -> str:
    """A decimal at least `x` if `side` is 1, at most `x` if it is -1. A ball `x` is a finite point."""
    if x == 0:
        return "0"
    if x < 0:
        return "-" + _decimal(x.neg(exact=True) if isinstance(x, arb) else -x, -side)
    if not x < _TINY:
        digits = str(_round(x, fmpz(PLACES), side)).rjust(PLACES + 1, "0")
        return f"{digits[:-PLACES]}.{digits[-PLACES:]}".rstrip("0").rstrip(".")
    with ctx.workprec(256):
        size = arb(x).mid().man_exp()[1].bit_length()
    with ctx.workprec(256 + 2 * size):
        shift = DIGITS - 1 - _whole((arb(x).log() / arb(10).log()).mid().floor())
        digits = str(_round(x, shift, side))
    return f"{digits[0]}.{digits[1:]}".rstrip("0").rstrip(".") + f"e{len(digits) - 1 - shift}"


def _round(x: fmpq | arb, shift: fmpz, side: int) -> fmpz:
    """`x * 10^shift`, rounded towards `side`."""
    if isinstance(x, fmpq):
        product = x * fmpz(10) ** shift
        return product.ceil() if side > 0 else product.floor()
    enclosure = x * arb(10) ** shift
    return _whole(enclosure.upper().ceil() if side > 0 else enclosure.lower().floor())


def _whole(point: arb) -> fmpz:
    mantissa, exponent = point.man_exp()
    return mantissa << int(exponent)
