"""Points to try: plain ones in order, and random ones on every scale, at edges and landmarks and just beside them."""

from collections.abc import Iterator
from itertools import count, product
from random import Random

from flint import arb, fmpq

from certify.kernel import symbols as s
from certify.kernel.terms import number
from certify.provers.claims.evaluation import Number, floor, rational, sign
from certify.provers.claims.region import Axis, Mark, Range
from certify.provers.claims.solving import as_real
from certify.provers.claims.terrain import HALF, Choice, Terrain
from certify.provers.expressions import TWO_TERM

Sample = tuple[list[Choice], list[Number]]

PLAIN = [
    fmpq(*pair)
    for pair in [(0, 1), (1, 1), (2, 1), (-1, 1), (1, 2), (3, 1), (-2, 1), (1, 4), (3, 4), (4, 1), (-1, 2), (1, 3),
                 (2, 3), (3, 2), (5, 1), (10, 1), (1, 10), (9, 10), (-3, 1), (-10, 1), (100, 1), (1, 100)]
]  # fmt: skip
TEN = fmpq(10)


def _within(value: Number, where: Range) -> bool:
    return not (where.low and value < where.low.value) and not (where.high and value > where.high.value)


def _whole_numbers(where: Range, index: int) -> Number:
    """The integers of the range, from the one nearest to zero outwards, with repeats once it is used up."""
    low, high = where.low and where.low.value, where.high and where.high.value
    if low is not None and (low >= 0 or (index + 1) // 2 > -low):
        value = low + index
    elif high is not None and (high <= 0 or (index + 1) // 2 > high):
        value = high - index
    else:
        value = fmpq((index + 1) // 2 * (1 if index % 2 else -1))
    return value


def _indices(length: int) -> Iterator[tuple[int, ...]]:
    """All tuples of naturals, by their largest entry."""
    for top in count() if length else [0]:
        for first in range(length):  # the first place that holds `top`
            before, after = [range(top)] * first, [range(top + 1)] * (length - first - 1)
            yield from product(*before, [top], *after)
        if not length:
            yield ()


def in_order(terrain: Terrain) -> Iterator[Sample | None]:
    """Plain values and small integers, the simplest first. None stands for a try that led nowhere."""
    free = [axis for axis in terrain.axes if not axis.solved]
    for indices in _indices(len(free)):
        if max(indices, default=0) > len(PLAIN) and not any(axis.integer for axis in free):
            return
        samples: list[Sample | None] = [*_completions(terrain, dict(zip(free, indices, strict=True)), [], [])]
        yield from samples or [None]


def _completions(
    terrain: Terrain, indices: dict[Axis, int], choices: list[Choice], values: list[Number]
) -> list[Sample]:
    if len(values) == len(terrain.axes):
        return [(choices, values)]
    axis = terrain.axes[len(values)]
    where = axis.range(values)
    options: list[tuple[Choice, Number]] = []
    if axis.solved:
        options = [(mark.term, mark.value) for mark in where.landmarks if _fits(axis, mark.value)]
    elif axis.integer:
        value = _whole_numbers(where, indices[axis])
        options = [(value, value)] if isinstance(value, fmpq) and _within(value, where) else []
    else:
        inside = [value for value in PLAIN if _within(value, where)]
        inside += [end.value for end in where[:2] if isinstance(end, Mark) and isinstance(end.value, fmpq)]
        options = [(inside[indices[axis] % len(inside)],) * 2] if inside else []
    return [
        sample
        for choice, value in options
        for sample in _completions(terrain, indices, [*choices, choice], [*values, value])
    ]


def _fits(axis: Axis, value: Number) -> bool:
    return not axis.integer or sign(value - floor(value + HALF)) == 0


class Sampler:
    """Draws random points whose large and small values reach about `10^digits` and its inverse."""

    def __init__(self, terrain: Terrain, random: Random, digits: int) -> None:
        self._terrain, self._random, self._digits = terrain, random, digits
        self._shared = 0

    def draw(self) -> Sample | None:
        self._shared = self._random.randint(0, self._digits)
        choices: list[Choice] = []
        values: list[Number] = []
        for axis in self._terrain.axes:
            for _ in range(4):
                if drawn := self._value(axis, values):
                    break
            else:
                return None
            choices.append(drawn[0])
            values.append(drawn[1])
        return choices, values

    def _value(self, axis: Axis, earlier: list[Number]) -> tuple[Choice, Number] | None:
        random = self._random
        kind = random.random()
        where = axis.range(earlier, landmarks=kind < 0.4)
        if axis.solved:
            marks = [mark for mark in where.landmarks if _fits(axis, mark.value)]
            return random.choice([(mark.term, mark.value) for mark in marks]) if marks else None
        if kind < 0.4:
            others = [Mark(v, as_real(u)) for v, u in zip(earlier, self._terrain.unknowns, strict=False)]
            marks = [*filter(None, (where.low, where.high) * 2), *where.landmarks, *others[-2:]]
            marks += [Mark(-value, s.NEG(term)) for value, term in others[-1:] if _within(-value, where)]
            if not marks:
                return None
            value, term = random.choice(marks)
            if rational(value) is None:  # beyond what digits can spell
                factor, term = random.choice([(fmpq(2), s.MUL(TWO_TERM, term)), (HALF, s.DIV(term, TWO_TERM))])
                return (as_real(s.CEIL(term)) if axis.integer else term), value * factor
            if kind < 0.15 and not axis.integer:
                return (value if isinstance(value, fmpq) else term, value) if _within(value, where) else None
            value = value if kind < 0.15 else self._beside(value, axis.integer)
        elif kind > 0.9 and self._digits > 100:
            return self._beyond_digits(axis, where)
        elif kind < 0.6:
            value = random.choice(PLAIN)
            value = value if kind < 0.52 else self._beside(value, axis.integer)
        else:
            value = self._spread(where)
        exact = rational(floor(value + HALF) if axis.integer else value)
        return (exact, exact) if exact is not None and _within(exact, where) else None

    def _beyond_digits(self, axis: Axis, where: Range) -> tuple[Choice, Number] | None:
        """A value whose logarithm is itself large."""
        power = TEN ** self._random.choice((4, 6, 9, 15, 30)) * (-1 if where.high else 1)
        term, value = s.EXP(number(power)), arb(power).exp()
        return (as_real(s.CEIL(term)) if axis.integer else term, value) if _within(value, where) else None

    def _size(self) -> fmpq:
        """A number from 1 to 10, times a power of ten that is often the same for all unknowns."""
        random = self._random
        digits = random.choice((self._shared, self._shared, random.randint(0, self._digits), self._shared // 2, 0))
        return fmpq(int(10 ** (2 + random.random())), 100) * TEN**digits

    def _beside(self, value: Number, integer: bool) -> Number:
        offset = self._random.choice((-1, 1)) / self._size()
        if integer and self._random.random() < 0.6:
            return value + self._random.choice((-2, -1, 1, 2))
        return value * (1 + offset) if value != 0 and self._random.random() < 0.5 else value + offset

    def _spread(self, where: Range) -> Number:
        random, (low, high, _) = self._random, where
        if low and high and random.random() < 0.75:
            return low.value + (high.value - low.value) * fmpq(random.randint(1, 999), 1000)
        size: Number = self._size()
        size = size if random.random() < 0.6 else 1 / size
        if low and high:
            return random.choice((low.value + size, high.value - size))
        if end := low or high:
            size = size * end.value * (sign(end.value) or 1) if end.value != 0 and random.random() < 0.3 else size
            return end.value + size if low else end.value - size
        return size * random.choice((-1, 1))
