"""Integrals over independent Beta laws. With integer parameters the densities are polynomials, and all is exact."""

from collections.abc import Sequence
from functools import lru_cache
from math import comb, factorial, prod

from flint import acb, arb, ctx, fmpq, fmpq_poly

from certify.laws.reals import ONE, ZERO, common_denominator

Parameters = Sequence[tuple[int, int]]
_X = fmpq_poly([0, 1])


@lru_cache(maxsize=1 << 14)
def _density(a: int, b: int) -> fmpq_poly:
    return _X ** (a - 1) * (1 - _X) ** (b - 1) * (a * comb(a + b - 1, a))


@lru_cache(maxsize=1 << 14)
def _distribution(a: int, b: int) -> fmpq_poly:
    return _density(a, b).integral()


def best_arm_law(laws: Parameters) -> tuple[fmpq, ...]:
    """The probability that each draw is the largest."""
    chances = []
    for arm, own in enumerate(laws[:-1]):
        others = (_distribution(*law) for other, law in enumerate(laws) if other != arm)
        chances.append(prod(others, start=_density(*own)).integral()(1))
    return (*chances, 1 - sum(chances, ZERO))


def expected_maximum(laws: Parameters) -> fmpq:
    """The expectation of the largest draw."""
    return ONE - prod((_distribution(*law) for law in laws), start=fmpq_poly(1)).integral()(1)


def regret_tail(laws: Parameters, pulls: Sequence[int], threshold: fmpq) -> fmpq:
    """The probability that the sum of gap times pulls is at least `threshold`, the means being the draws.

    Fix the best arm and its mean m. Every other arm's share u of the regret lies in [0, m * pulls], which is the
    half-line from 0 less the half-line from m * pulls. On a product of half-lines, the chance that the shares sum to
    less than c is a Dirichlet integral: u^j becomes j! z^(j+1), the arms multiply, and z^d becomes c^d / d!.
    """
    if threshold <= 0:
        return ONE
    below = ZERO
    for best, own in enumerate(laws):
        # For each total of pulls over the arms on their second half-line: by power of z, a polynomial in m.
        terms = {0: [_density(*own)]}
        for arm, law in enumerate(laws):
            if arm != best:
                terms = _with_arm(terms, law, pulls[arm])
        for offset, series in terms.items():
            room = threshold - offset * _X
            integrand = sum((c * room**d / factorial(d) for d, c in enumerate(series)), fmpq_poly(0))
            below += integrand.integral()(min(ONE, threshold / offset) if offset else ONE)
    return 1 - below


def _with_arm(terms: dict[int, list[fmpq_poly]], law: tuple[int, int], pulls: int) -> dict[int, list[fmpq_poly]]:
    if pulls == 0:
        return {offset: [c * _distribution(*law) for c in series] for offset, series in terms.items()}
    from_best, derivative = [fmpq_poly(0)], _density(*law) / pulls
    while derivative.degree() >= 0:
        from_best.append(derivative)
        derivative = -derivative.derivative() / pulls
    from_zero = [fmpq_poly([-c(0)]) for c in from_best]
    result: dict[int, list[fmpq_poly]] = {}
    for offset, series in terms.items():
        for shift, factor in ((0, from_best), (pulls, from_zero)):
            target = result.setdefault(offset + shift, [fmpq_poly(0)] * (len(series) + len(factor) - 1))
            for i, left in enumerate(series):
                for j, right in enumerate(factor):
                    target[i + j] += left * right
    return result


def best_arm_law_fractional(laws: Sequence[tuple[fmpq, fmpq]]) -> tuple[arb, ...]:
    """Enclosures of `best_arm_law` for rational parameters that are at least 1."""
    if len(laws) == 2:
        first = _first_of_two([*laws[0], *laws[1]])
        return first, 1 - first
    return tuple(_integrated(tuple(laws), arm, ctx.prec) for arm in range(len(laws)))


def _first_of_two(parameters: list[fmpq]) -> arb:
    """The chance that Beta(a, b) draws more than Beta(c, d). Only the parameters' fractional parts need an integral.

    Adding 1 to a or d adds h over that parameter, and to b or c subtracts it, for h = B(a+c, b+d)/(B(a, b)*B(c, d)).
    """
    now = [parameter - parameter.floor() + 1 for parameter in parameters]
    a, b, c, d = now
    chance = _integrated(((a, b), (c, d)), 0, ctx.prec)
    h = _beta(a + c, b + d) / (_beta(a, b) * _beta(c, d))
    for i, side in enumerate((1, -1, -1, 1)):
        same_arm, same_end = now[i ^ 1], now[i ^ 2]
        rest = same_arm + same_end + now[i ^ 3]
        while (x := now[i]) < parameters[i]:
            step = h / x
            chance += side * step
            h = step * ((x + same_arm) * (x + same_end) / (x + rest))
            now[i] = x + 1
    return chance


def _beta(a: fmpq, b: fmpq) -> arb:
    return arb(a).gamma() * arb(b).gamma() / arb(a + b).gamma()


@lru_cache(maxsize=1 << 12)
def _integrated(laws: tuple[tuple[fmpq, fmpq], ...], arm: int, precision: int) -> arb:
    """The chance that an arm's draw is the largest. `precision` is the working one, and keys the cache.

    Each half of [0, 1] is integrated from its own end, with x = u^d for the parameters' common denominator d,
    which makes the integrand analytic there.
    """
    d = common_denominator(parameter for law in laws for parameter in law)
    mirrored = [(b, a) for a, b in laws]
    return _half(laws, arm, d, False) + _half(mirrored, arm, d, True)


def _half(laws: Sequence[tuple[fmpq, fmpq]], arm: int, d: int, mirrored: bool) -> arb:
    norms = [1 / _beta(a, b) for a, b in laws]

    def integrand(u: acb, _: bool) -> acb:
        x = u**d
        if not x.real < 1:  # Away from the branch cut along [1, inf), every factor is analytic.
            return acb("nan")
        result = acb(1)
        for other, ((a, b), norm) in enumerate(zip(laws, norms, strict=True)):
            if other == arm:
                result *= norm * d * u ** (int(a * d) - 1) * (1 - x) ** acb(b - 1)
            else:
                below = norm / a * u ** int(a * d) * x.hypgeom_2f1(a, 1 - b, a + 1)
                result *= 1 - below if mirrored else below
        return result

    try:
        return acb.integral(integrand, 0, arb(fmpq(1, 2)).root(d), abs_tol=arb(2) ** -ctx.prec).real
    except SystemError as error:  # FLINT wraps what the integrand raises, such as an interrupt.
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        raise cause from None
