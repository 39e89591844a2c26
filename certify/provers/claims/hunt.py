"""The search for a point where a proposition holds: cheap tries first, then ever more patient ones, without end."""

from collections.abc import Generator, Iterator, Sequence
from itertools import count, islice, product
from random import Random

from flint import arb, fmpq

from certify.kernel.terms import Term
from certify.provers.claims import sampling
from certify.provers.claims.climbing import Climb
from certify.provers.claims.coincidences import near_coincidences
from certify.provers.claims.evaluation import Number, leaves, precision
from certify.provers.claims.region import Comparison, branches
from certify.provers.claims.sampling import Sample, Sampler
from certify.provers.claims.simplest import length, recognise, simplify
from certify.provers.claims.solving import as_real, linear
from certify.provers.claims.terrain import INSIDE, Choice, Point, Terrain
from certify.provers.derived import conjunction
from certify.provers.expressions import ZERO_TERM, value_of
from certify.provers.search import Search

# A search yields the work it has done, or a point. It never yields inside `precision`, which is global.
Steps = Generator[float | Point, None, None]
_ANYWHERE = Comparison(ZERO_TERM, ">=", ZERO_TERM)
_TERRAINS = 12
_PLAIN = 5  # characters of a value that needs no improving
_POLISH = 100  # work spent on finding a shorter point
_TIES = 4  # points offered whose sides cannot be told apart


class Hunt:
    """Looks for a point where the `domain` conditions, the `assumptions` and `wanted` all hold. It can be resumed."""

    def __init__(
        self, wanted: Term, assumptions: Sequence[Term], domain: Sequence[Term], ties: bool = True, plain: bool = True
    ) -> None:
        """`ties` allows points at which the sides of `wanted` cannot be told apart; `plain` simplifies the points."""
        self._plain = plain
        self._wanted, self._assumptions, self._domain = wanted, assumptions, domain
        self._target = conjunction([*domain, *assumptions, wanted])
        self.unknowns = leaves(*assumptions, wanted, *domain)
        self.tries = 0
        self._random = Random(0)
        self._ties = _TIES if ties else 0
        self._offered: list[Point] = []
        self.closest: dict[Term, Number] = {}  # a moderate point where the sides nearly meet, integers being relaxed
        self._margin = arb(-0.02)
        self._steps = self._run()

    def next(self, work: float, search: Search) -> Point | None:
        """Go on for about `work`, or until a point seems right. If it is long to write, look briefly for a shorter."""
        owed, found = 0.0, []
        for step in self._steps:
            if isinstance(step, dict):
                found.append(step)
                work = _POLISH if len(found) == 1 else work
                if not self._plain or length(step) <= _PLAIN * len(step):
                    break
            else:
                owed, work = owed + step, work - step
                if owed >= 10 and not found:
                    search.spend(int(owed))
                    owed = 0
                if work <= 0:
                    break
        point = min(found, key=length, default=None)
        return None if point is None else {unknown: point[unknown] for unknown in self.unknowns}

    def _terrains(self) -> Iterator[Terrain]:
        domain = [way[0] for ways in map(branches, self._domain) if len(ways) == 1 and len(way := ways[0]) == 1]
        plain = [c for c in domain if _is_plain(c)]
        rest = [c for c in domain if c not in plain]
        ways = [(a, w) for w in branches(self._wanted) for a in branches(conjunction(self._assumptions))]
        for confine in (False, True):
            for assumed, wanted in ways[:_TERRAINS]:
                constraints, aim = [*plain, *assumed, *wanted[:-1]], wanted[-1] if wanted else _ANYWHERE
                bounding = aim.relation != "!=" and any(linear(aim.gap, as_real(u)) for u in self.unknowns)
                if not confine or aim.relation == "==" or bounding:
                    yield Terrain(self.unknowns, self._target, constraints, rest, aim, confine)
                equations = [c for c in constraints if c.relation == "=="]
                if not confine and any(len(leaves(c.gap)) > 1 and not _is_plain(c) for c in equations):
                    # Solving for one unknown misses the points where its coefficient vanishes.
                    others = [c for c in constraints if c not in equations]
                    yield Terrain(self.unknowns[::-1], self._target, constraints, rest, aim, confine)
                    yield Terrain(self.unknowns, self._target, others, [*rest, *equations], aim, confine)

    def _run(self) -> Steps:
        terrains = []
        for terrain in self._terrains():
            terrains.append((terrain, ordered := sampling.in_order(terrain)))
            yield 10
            yield from self._try_in_order(terrain, ordered, 30)
        for round in count() if self.unknowns and terrains else ():
            for terrain, ordered in terrains:
                integers = sum(axis.integer for axis in terrain.axes)
                reaches = (1, 2, 3, 6, 2, 12, 1, 3, 40 + terrain.digits, 2, 6, 1, 20 + terrain.digits // 2, 3, 400)
                for index in range(3 * round, 3 * round + 3):
                    yield from self._explore(terrain, reaches[index % len(reaches)], index)
                yield from self._try_in_order(terrain, ordered, 400 if integers == len(terrain.axes) else 40)
                if integers and round in (1, 4, 16):
                    for choices in near_coincidences(terrain, self._random):
                        yield from self._offer(terrain, choices) if choices else [300 * terrain.cost]

    def _try_in_order(self, terrain: Terrain, samples: Iterator[Sample | None], limit: int) -> Steps:
        with precision(192 + 4 * terrain.digits):
            batch = list(islice(samples, limit))
            hits = [sample for sample in batch if sample and terrain.holds(sample[1])]
        yield from self._report(terrain, hits, len(batch))

    def _report(self, terrain: Terrain, hits: Sequence[Sample], tries: float) -> Steps:
        self.tries += int(tries)
        for choices, _ in hits[:8]:
            yield from self._offer(terrain, choices)
        yield tries * terrain.cost

    def _offer(self, terrain: Terrain, choices: list[Choice]) -> Steps:
        """Look again at a point, more closely, and hand over its simplest form."""
        ties = not terrain.accepts(choices)
        if ties:
            short = all(isinstance(choice, Term) or choice.height_bits() < 14 for choice in choices)
            if not self._ties or not short or not terrain.accepts(choices, ties=True):
                yield terrain.cost * 4
                return
        if self._plain:
            choices = simplify(terrain, choices, lambda trial: terrain.accepts(trial, ties))
        point = terrain.point(choices)
        if point not in self._offered:
            self._ties -= ties
            self._offered.append(point)
            yield point
        yield 150 * terrain.cost

    def _explore(self, terrain: Terrain, digits: int, index: int) -> Steps:
        """Draw some points, and climb from the most promising."""
        random, bits = self._random, 160 + 4 * terrain.digits + min(14 * digits, 3000)
        scale = terrain.scales[index // 2 % len(terrain.scales) if index % 2 else 0]
        sampler = Sampler(terrain, random, digits)
        with precision(bits):
            samples = list(filter(None, (sampler.draw() for _ in range(24))))
            hits = [sample for sample in samples if terrain.holds(sample[1])]
        yield from self._report(terrain, hits, 24 * (1.5 + bits / 600))
        if not samples or digits > 100:
            return
        with precision(bits):
            rivals = samples[: random.choice((1, 3, 8, 24))]
            start = max(rivals, key=lambda sample: terrain.score(sample[1], scale))
        yield from self._climb(terrain, start, scale, random.random() < 0.6, bits + 64)

    def _climb(self, terrain: Terrain, start: Sample, scale: Term, relax: bool, bits: int) -> Steps:
        with precision(bits):
            climb = Climb(terrain, start, scale, relax)
        progress = climb.run(self._random, 70 + 4 * terrain.digits)
        while True:
            with precision(bits):
                tries = next(progress, None)
                end = climb.sample() if tries is None else None
            yield from self._report(terrain, (), (tries or 4) * (1 + bits / 1000))
            if tries is None:
                break
        if end is None or climb.score[0] != INSIDE:
            return
        if scale is terrain.scales[0] and climb.score[1] > self._margin and all(abs(arb(x)) < 1e6 for x in end[1]):
            self._margin, self.closest = climb.score[1], dict(zip(terrain.unknowns, end[1], strict=True))
        if relax and any(axis.integer for axis in terrain.axes):
            close = climb.violated or terrain.aim.relation != ">"
            for rounded in _roundings(terrain, end[0]) if close else ():
                with precision(bits):
                    values = terrain.values(rounded)
                if values is not None:
                    yield from self._climb(terrain, (rounded, values), scale, False, bits)
        elif climb.violated or not climb.best:
            yield from self._offer(terrain, end[0])
        elif terrain.aim.relation in (">=", "==") and climb.score[1] > -1e-12:
            with precision(bits):
                known = [recognise(value) for value in end[1]]
            pairs = zip(terrain.axes, end[0], known, strict=True)
            yield from self._offer(terrain, [old if axis.solved or new is None else new for axis, old, new in pairs])


def _is_plain(constraint: Comparison) -> bool:
    """Whether the constraint is linear with constant coefficients."""
    lines = [linear(constraint.gap, as_real(unknown)) for unknown in leaves(constraint.gap)]
    return all(line is not None and value_of(line[0]) is not None for line in lines)


def _roundings(terrain: Terrain, choices: Sequence[Choice]) -> Iterator[list[Choice]]:
    options: list[list[Choice]] = [
        [*map(fmpq, sorted({choice.floor(), choice.ceil()}))] if axis.integer and isinstance(choice, fmpq) else [choice]
        for axis, choice in zip(terrain.axes, choices, strict=True)
    ]
    return map(list, islice(product(*options), 4))
