"""Points that satisfy a system, to tell hopeless subgoals from promising ones. Nothing is concluded from them."""

from collections.abc import Iterator, Sequence
from random import Random

from flint import fmpq, fmpz

from certify.provers.ground.facts import Fact
from certify.provers.ground.frame import Poly, variables
from certify.provers.ground.system import Rule, System
from certify.provers.search import Search

_WANTED, _TRIES = 36, 110
_SHARES = [fmpq(*pair) for pair in ((1, 2), (1, 3), (2, 3), (1, 4), (3, 4), (1, 7), (7, 8), (2, 5), (3, 5))]
_SLIVERS = [fmpq(1, 30), fmpq(1, 1000), fmpq(1, 100_000)]
_STEPS = [fmpq(*pair) for pair in ((1, 1), (1, 2), (2, 1), (3, 1), (1, 3), (3, 2), (5, 1), (1, 5), (11, 1), (4, 5))]


class Point:
    """Rational values. Where a root is irrational, `rough` holds a coarser approximation, to gauge the error."""

    __slots__ = ("rough", "values")

    def __init__(self, values: list[fmpq], rough: list[fmpq] | None) -> None:
        self.values, self.rough = values, rough

    def sign(self, p: Poly) -> int:
        value = p(*self.values)
        if not value or (self.rough and abs(value) <= abs(value - p(*self.rough))):
            return 0
        return 1 if value > 0 else -1

    def satisfies(self, fact: Fact[Poly]) -> bool:
        sign = self.sign(fact.polynomial)
        return sign == 0 if fact.relation == "==" else sign >= fact.strict


class Samples:
    """Drawn on demand and kept, after those inherited from a `parent` system that satisfy the `added` facts."""

    def __init__(self, system: System, parent: "Samples | None" = None, added: Sequence[Fact[Poly]] = ()) -> None:
        self._system, self._points = system, list[Point]()
        self._random = Random(len(system.facts))
        self._source = self._generate(parent, added)

    def __iter__(self) -> Iterator[Point]:
        index = 0
        while True:
            if index == len(self._points):
                point = next(self._source, None)
                if point is None:
                    return
                self._points.append(point)
            yield self._points[index]
            index += 1

    def signs(self, p: Poly, search: Search) -> set[int]:
        """The signs that `p` takes. The look ends once both 1 and -1 are found."""
        found: set[int] = set()
        for sign, _ in self._signed(p, search):
            found.add(sign)
            if 1 in found and -1 in found:
                break
        return found

    def against(self, p: Poly, strict: bool, search: Search) -> Point | None:
        """A point at which `p` is negative, or zero if it should be `strict`."""
        return next((point for sign, point in self._signed(p, search) if sign < strict), None)

    def _signed(self, p: Poly, search: Search) -> Iterator[tuple[int, Point]]:
        stride = max(1, 100 // (len(p) + 8))
        for count, point in enumerate(self):
            if count % stride == 0:
                search.spend(1 + len(p) // 100)
            yield point.sign(p), point

    def _generate(self, parent: "Samples | None", added: Sequence[Fact[Poly]]) -> Iterator[Point]:
        for point in parent or ():
            if all(map(point.satisfies, added)):
                yield point
        system = self._system
        roots = {rule.variable: rule for rule in system.radicals}
        defining = {str(_monic(rule.equation.polynomial)) for rule in system.radicals}
        facts = [*system.facts, *[e for e in system.equations if str(_monic(e.polynomial)) not in defining]]
        held = [(fact, set(variables(fact.polynomial))) for fact in facts]
        free = [variable for variable in system.frame.atoms.terms if variable not in roots]
        constrained = [variable for variable in free if any(variable in names for _, names in held)]
        wanted = _WANTED if parent is None else _WANTED // 2
        for attempt in range(_TRIES if parent is None else _TRIES // 3):
            if len(self._points) >= wanted or (attempt > _TRIES // 4 and not self._points and parent):
                return
            system.search.spend(1 + (len(facts) + len(constrained)) // 6)
            self._random.shuffle(free)
            if drawn := self._draw(sorted(free, key=lambda v: bool(system.frame.atoms[v].free)), roots, held):
                yield drawn

    def _draw(
        self, order: Sequence[int], roots: dict[int, Rule], facts: Sequence[tuple[Fact[Poly], set[int]]]
    ) -> Point | None:
        size = self._system.frame.size
        point, done = Point([fmpq(0)] * size, None), set[int]()
        needs = {root: {*variables(rule.value), *variables(rule.lead.polynomial)} for root, rule in roots.items()}
        for variable in (None, *order):
            ready: list[Rule] = []
            if variable is not None:
                done.add(variable)
            direct = [fact for fact, names in facts if variable in names and names <= done]
            while more := [root for root in roots if root not in done and needs[root] <= done]:
                ready += [roots[root] for root in more]
                done.update(more)
            new = {variable, *[rule.variable for rule in ready]}
            due = [fact for fact, names in facts if names <= done and not names.isdisjoint(new)]
            low, high, curved = (None, None, False) if variable is None else _range(variable, direct, point)
            if low is not None and high is not None and low > high:
                return None
            for _ in range(1 if variable is None else 8):
                if variable is not None:
                    point.values[variable] = self._pick(low, high)
                    if point.rough:
                        point.rough[variable] = point.values[variable]
                if all(_take_root(rule, point) for rule in ready) and all(map(point.satisfies, due)):
                    break
            else:
                return None
            if curved and variable is not None and not ready and self._random.random() < 0.5:
                self._approach_boundary(variable, point, due, self._pick(low, high))
        return point if done.issuperset(roots) else None

    def _approach_boundary(self, variable: int, point: Point, facts: Sequence[Fact[Poly]], outside: fmpq) -> None:
        inside, trial = point.values[variable], outside
        for step in range(9):
            for values in filter(None, (point.values, point.rough)):
                values[variable] = trial if step < 8 else inside
            if step < 8 and all(map(point.satisfies, facts)):
                if step == 0:
                    return
                inside = trial
            else:
                outside = trial
            trial = (inside + outside) / 2

    def _pick(self, low: fmpq | None, high: fmpq | None) -> fmpq:
        random = self._random
        kind = random.random()
        if low is not None and high is not None:
            share = fmpq(0) if kind < 0.22 else random.choice(_SLIVERS if kind < 0.45 else _SHARES)
            if high - low > 100 and kind > 0.7:
                return low + random.choice(_STEPS)
            return low + (high - low) * (share if random.random() < 0.5 else 1 - share)
        sliver = random.choice(_SLIVERS)
        step = (
            fmpq(0) if kind < 0.18 else sliver if kind < 0.3 else 1 / sliver if kind < 0.42 else random.choice(_STEPS)
        )
        end = low if high is None else high
        if end is None:
            return step if random.random() < 0.5 else -step
        step *= abs(end) if end and random.random() < 0.4 else 1
        return end + step if high is None else end - step


def _monic(p: Poly) -> Poly:
    return p / p.leading_coefficient()


def _range(variable: int, facts: Sequence[Fact[Poly]], point: Point) -> tuple[fmpq | None, fmpq | None, bool]:
    """The bounds that the facts of degree one put on a variable, and whether there are others."""
    lows, highs, curved = [], [], False
    values = point.values
    for fact in facts:
        p = fact.polynomial
        if p.degrees()[variable] > 1:
            curved = True
            continue
        values[variable] = fmpq(0)
        base = p(*values)
        values[variable] = fmpq(1)
        if slope := p(*values) - base:
            if slope > 0 or fact.relation == "==":
                lows.append(-base / slope)
            if slope < 0 or fact.relation == "==":
                highs.append(-base / slope)
    return max(lows, default=None), min(highs, default=None), curved


def _root(value: fmpq, degree: int, bits: int) -> fmpq:
    scaled = value.p * value.q ** (degree - 1) << (bits * degree)
    whole = scaled.root(degree)
    return fmpq(
        whole if whole**degree == scaled else 3 * whole + 1,
        (fmpz(1 if whole**degree == scaled else 3) * value.q) << bits,
    )


def _take_root(rule: Rule, point: Point) -> bool:
    rough = point.rough or list(point.values)
    for values, bits in ((point.values, 80), (rough, 40)):
        lead, value = rule.lead.polynomial(*values), rule.value(*values)
        if lead <= 0 or point.sign(rule.value) < 0:
            return False
        values[rule.variable] = _root(max(value / lead, fmpq(0)), rule.degree, bits)
    point.rough = rough if rough != point.values else None
    return True
