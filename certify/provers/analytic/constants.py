"""Closed terms: their signs and rational bounds, from enclosures at rising precision."""

from functools import cache

from flint import arb, fmpq

from certify.kernel import limits
from certify.kernel import symbols as s
from certify.kernel.errors import RuleError
from certify.kernel.intervals import enclose, enclosure
from certify.kernel.terms import Term, number
from certify.kernel.theorem import Theorem
from certify.provers.expressions import real

PRECISIONS = (64, 256, 1024, 4096, limits.PRECISION)
_RANGE = 200  # bits of the largest and of the smallest magnitude that is bounded by rationals


def by_enclosure(goal: Term, precisions: tuple[int, ...] = PRECISIONS) -> Theorem | None:
    for precision in precisions:
        try:
            return enclose(goal, (), (), precision, ())
        except RuleError:
            continue
    return None


def magnitude(value: arb) -> int:
    """About the binary logarithm of a finite value."""
    mantissa, exponent = value.mid().man_exp()
    return int(exponent + mantissa.bit_length())


def rounded(value: arb, bits: int, up: bool = False) -> fmpq:
    """A dyadic number of so many bits at or below the midpoint of a moderate value, or at or above it."""
    mantissa, exponent = value.mid().man_exp()
    shift = max(mantissa.bit_length() - bits, 0)
    return fmpq(-(-mantissa >> shift) if up else mantissa >> shift) * fmpq(2) ** int(exponent + shift)


def is_moderate(value: arb) -> bool:
    return value.is_finite() and abs(magnitude(value)) < _RANGE


@cache
def rational_bounds(term: Term, bits: int = 32) -> tuple[Theorem, ...]:
    """`low <= term` and `term <= high`, where the term has an enclosure of moderate size."""
    try:
        low, high = enclosure(term, bits + 64)
    except RuleError:
        return ()
    if not (is_moderate(low) and is_moderate(high)):
        return ()
    goals = s.LE(number(rounded(low, bits)), real(term)), s.LE(real(term), number(rounded(high, bits, up=True)))
    return tuple(filter(None, [by_enclosure(goal, (bits + 64,)) for goal in goals]))
