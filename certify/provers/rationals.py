"""Short fractions near a given number."""

from collections.abc import Iterator

from flint import fmpq, fmpz


def simplest_between(low: fmpq, high: fmpq) -> fmpq:
    """The fraction with the least denominator in the closed interval."""
    if low > high:
        return simplest_between(high, low)
    if low.ceil() <= high:
        return fmpq(low.ceil() if low > 0 else high.floor() if high < 0 else 0)
    whole = low.floor()
    return whole + 1 / simplest_between(1 / (high - whole), 1 / (low - whole))


def convergents(x: fmpq) -> Iterator[fmpq]:
    """The best rational approximations of `x`, from its continued fraction."""
    p, q, earlier_p, earlier_q = fmpz(1), fmpz(0), fmpz(0), fmpz(1)
    while True:
        whole = x.floor()
        p, q, earlier_p, earlier_q = whole * p + earlier_p, whole * q + earlier_q, p, q
        yield fmpq(p, q)
        if x == whole:
            return
        x = 1 / (x - whole)
