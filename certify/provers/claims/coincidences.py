"""Rare integers at which something comes unusually close to a whole number, found by continued fractions."""

from collections.abc import Iterator
from itertools import islice, permutations
from random import Random

from flint import arb, fmpq

from certify.kernel import symbols as s
from certify.kernel.terms import Term
from certify.provers.claims import sampling
from certify.provers.claims.evaluation import Number, precision, rational, scalar_subterms
from certify.provers.claims.terrain import Choice, Terrain
from certify.provers.rationals import convergents

_BITS = 768
_FAR = fmpq(10) ** 60
_CONVERGENTS = 90


def near_coincidences(terrain: Terrain, random: Random) -> Iterator[list[Choice] | None]:
    """Points to try, with None after each stretch of work that prepares some."""
    with precision(_BITS):
        base = next(filter(None, islice(sampling.in_order(terrain), 50)), None)
    if base is None:
        return
    choices, values = base
    places = [i for i, axis in enumerate(terrain.axes) if axis.integer]
    for top, bottom in list(islice(permutations(places, 2), 6)) * 3:
        with precision(_BITS):
            ratio = _meeting_ratio(terrain, list(values), top, bottom, random)
        yield None
        for fraction in _approximations(ratio):
            changes = {top: fmpq(fraction.p), bottom: fmpq(fraction.q)}
            yield [changes.get(i, choice) for i, choice in enumerate(choices)]
    rounded = [term.args[0] for term in scalar_subterms(terrain.aim.gap) if term.symbol in (s.FLOOR, s.CEIL)]
    for term in rounded[:4]:
        for place in places[:3]:
            with precision(_BITS):
                slope = _slope(terrain, term, list(values), place)
            for fraction in _approximations(slope):
                for whole in (fraction.q, 2 * fraction.q):
                    yield [*choices[:place], fmpq(whole), *choices[place + 1 :]]


def _approximations(x: fmpq | None) -> Iterator[fmpq]:
    return iter(()) if x is None else islice(convergents(x), _CONVERGENTS)


def _slope(terrain: Terrain, term: Term, values: list[Number], place: int) -> fmpq | None:
    """How fast `term` grows with the unknown at `place`, far out."""
    values[place] = _FAR
    slope = arb(terrain.value(term, values) / _FAR)
    return rational(slope) if 1e-9 < abs(slope) < 1e9 else None


def _meeting_ratio(terrain: Terrain, values: list[Number], top: int, bottom: int, random: Random) -> fmpq | None:
    """The ratio of two unknowns at which the aim's sides meet far out, by Newton's method from a random start."""
    values[bottom] = _FAR

    def gap(ratio: arb) -> arb:
        values[top] = ratio * _FAR
        return arb(terrain.gap(values))

    ratio, step = arb(10 ** random.uniform(-1, 1.5)), arb(10) ** -90
    for _ in range(150):
        here = gap(ratio)
        ratio = (ratio - here * step / (gap(ratio + step) - here)).mid()
    return rational(ratio)
