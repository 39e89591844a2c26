"""Local search for a violation, by the Nelder-Mead method at high precision, in coordinates that respect the bounds."""

from collections.abc import Callable, Generator, Sequence
from random import Random

from flint import arb, fmpq

from certify.kernel.terms import Term
from certify.provers.claims.evaluation import Number, rational
from certify.provers.claims.region import Range
from certify.provers.claims.sampling import Sample
from certify.provers.claims.terrain import INSIDE, NOWHERE, Choice, Score, Terrain

Vector = list[arb]
_FAR = 20_000  # the largest coordinate; values grow like its exponential
_DEEPEN = 20  # steps taken after the first violation, for each dimension, so that a plain point lies nearby


def _value(where: Range, t: arb) -> Number:
    low, high, _ = where
    if low and high:
        return low.value + (high.value - low.value) / (1 + (-t).exp())
    return low.value + t.exp() if low else high.value - t.exp() if high else t.sinh()


def _coordinate(where: Range, value: Number) -> arb:
    """The inverse of `_value`. It is not finite at an end."""
    low, high, _ = where
    if low and high:
        return (arb(value - low.value) / arb(high.value - value)).log()
    return arb(value - low.value).log() if low else arb(high.value - value).log() if high else arb(value).asinh()


class Climb:
    """A search from `start`. Unknowns at an end of their range stay there; integers stay put unless `relax`."""

    def __init__(self, terrain: Terrain, start: Sample, scale: Term, relax: bool) -> None:
        self._terrain, self._scale = terrain, scale
        self._roles: list[str | Choice] = []  # "free", "low", "high", or the choice that is kept
        self.best: Vector = []
        self.score: Score = (NOWHERE, arb(0))
        choices, values = start
        for i, axis in enumerate(terrain.axes):
            where = axis.range(values[:i])
            t = _coordinate(where, values[i])
            if axis.solved or (axis.integer and not relax):
                self._roles.append(choices[i])
            elif t.is_finite():
                self._roles.append("free")
                self.best.append(t.mid())
            else:
                self._roles.append("low" if where.low and not values[i] > where.low.value else "high")

    def sample(self) -> Sample | None:
        """The best point so far. Relaxed integers are not rounded."""
        values = self._values(self.best)
        if values is None:
            return None
        choices: list[Choice] = []
        for i, (axis, role) in enumerate(zip(self._terrain.axes, self._roles, strict=True)):
            choice = rational(values[i]) if isinstance(role, str) else role
            if isinstance(role, str) and role != "free" and not isinstance(values[i], fmpq) and not axis.integer:
                choice = getattr(axis.range(values[:i]), role).term
            if choice is None:
                return None
            choices.append(choice)
        return choices, values

    def _values(self, vector: Vector) -> list[Number] | None:
        values: list[Number] = []
        coordinates = iter(vector)
        for axis, role in zip(self._terrain.axes, self._roles, strict=True):
            if not isinstance(role, str):
                values.append(self._terrain.value(role, values))
            elif role == "free":
                t = next(coordinates)
                if not abs(t) < _FAR:
                    return None
                values.append(arb(_value(axis.range(values), t)).mid())
            elif end := getattr(axis.range(values), role):
                values.append(end.value)
            else:
                return None
        return values

    def _rate(self, vector: Vector) -> Score:
        values = self._values(vector)
        return (NOWHERE, arb(0)) if values is None else self._terrain.score(values, self._scale)

    @property
    def violated(self) -> bool:
        return self.score[0] == INSIDE and self.score[1] > 0

    def run(self, random: Random, steps: int) -> Generator[int, None, None]:
        """Climb for at most `steps` steps a dimension, yielding the number of evaluations now and then."""
        size = len(self.best)
        width = random.choice((0.05, 0.3, 1.0))
        corners = [self.best] + [
            [t + width * random.choice((-1, 1)) * (i == j) for j, t in enumerate(self.best)] for i in range(size)
        ]
        simplex = [(self._rate(corner), corner) for corner in corners]
        step, last = 0, steps * size
        while True:
            simplex.sort(key=lambda vertex: vertex[0], reverse=True)
            self.score, self.best = simplex[0]
            if self.violated:
                last = min(last, step + _DEEPEN * size)
            (tier, top), (worst_tier, bottom) = simplex[0][0], simplex[-1][0]
            flat = tier == worst_tier and not (top - bottom) * 1000 > abs(top)
            if step >= last or tier == NOWHERE or (flat and step > 6 * size):
                return
            _improve(simplex, self._rate)
            step += 1
            if step % 8 == 0:
                yield 16


def _towards(origin: Sequence[arb], other: Vector, factor: float) -> Vector:
    return [(a + (b - a) * factor).mid() for a, b in zip(origin, other, strict=True)]


def _improve(simplex: list[tuple[Score, Vector]], rate: Callable[[Vector], Score]) -> None:
    """One step on a simplex that is sorted best first."""
    worst_score, worst = simplex[-1]
    centre = [sum(column, arb(0)) / len(column) for column in zip(*[v for _, v in simplex[:-1]], strict=True)]

    def vertex(origin: Vector, other: Vector, factor: float) -> tuple[Score, Vector]:
        vector = _towards(origin, other, factor)
        return rate(vector), vector

    reflected = vertex(centre, worst, -1)
    if reflected[0] > simplex[0][0]:
        expanded = vertex(centre, worst, -2)
        simplex[-1] = expanded if expanded[0] > reflected[0] else reflected
    elif reflected[0] > simplex[-2][0]:
        simplex[-1] = reflected
    elif (contracted := vertex(centre, worst, -0.5 if reflected[0] > worst_score else 0.5))[0] > worst_score:
        simplex[-1] = contracted
    else:
        simplex[1:] = [vertex(simplex[0][1], vector, 0.5) for _, vector in simplex[1:]]
