"""Points that satisfy some facts, and the values of terms there. They choose among strategies and prove nothing."""

import operator
import random
from collections.abc import Callable, Sequence
from functools import cache

from flint import arb

from certify.kernel import symbols as s
from certify.kernel.terms import Num, Symbol, Term, Var
from certify.provers.analytic import polynomials as poly
from certify.provers.analytic.facts import Fact
from certify.provers.expressions import value_of

PRECISION = 256
_ZERO, _ONE, _NOTHING, _TINY = arb(0), arb(1), arb("nan"), arb(2) ** -100
_ROUNDS, _COINCIDENCES, _CORNERS = 6, 8, 16
_ON_A_LINE = 56  # points for one variable; there are twice as many for more
_FAR = 700  # how far out, as a ratio, the corner of an unbounded domain is taken
_HAIR = arb(2) ** -20  # how near a sample comes to a strict bound
_EXTREME = arb(60)  # beside the exponential of more than this, a nonzero value can look like zero
Column = list[arb]
End = tuple[arb, bool] | None  # a bound, and whether it is strict


def sign_of(value: arb) -> int | None:
    """None for a value that is undefined or too rough to tell. A narrow ball about zero is taken to be zero."""
    return 1 if value > _ZERO else -1 if value < _ZERO else 0 if value.rad() < _TINY and value.is_finite() else None


def _power(base: arb, exponent: arb) -> arb:
    if not base.is_finite() or not base.contains(_ZERO):
        return base**exponent if base.is_finite() else base
    return _ZERO if exponent > _ZERO else _ONE if exponent.is_zero() else _NOTHING


_OPERATIONS: dict[Symbol | None, Callable[..., arb]] = {
    s.ADD: operator.add,
    s.SUB: operator.sub,
    s.MUL: operator.mul,
    s.DIV: operator.truediv,
    s.NEG: operator.neg,
    s.TO_REAL: lambda x: x,
    s.POW: _power,
    s.RPOW: _power,
    s.SQRT: lambda x: _ZERO if sign_of(x) == 0 else x.sqrt(),
    s.EXP: arb.exp,
    s.LOG: arb.log,
    s.COSH: arb.cosh,
    s.SINH: arb.sinh,
    s.TANH: arb.tanh,
}


@cache
def _quantiles(count: int, seed: str) -> list[float]:
    """Evenly spread numbers between 0 and 1, in an order of their own."""
    rng = random.Random(seed)
    found = [(index + rng.random()) / count for index in range(count)]
    rng.shuffle(found)
    return found


def _distance(quantile: float) -> float:
    """Mostly near 1, with a few tiny and huge ones."""
    centred = 2 * quantile - 1
    return float(10 ** (1.6 * centred + (12 if centred > 0 else 5) * centred**7))


def _draw(quantile: float, low: End, high: End) -> arb:
    """A point between the bounds: an end, a landmark, near an end, or anywhere."""
    if quantile < 0.08:
        end = (low or high) if quantile < 0.04 else (high or low)
        if end and not end[1]:
            return end[0]
        quantile /= 0.08
    elif quantile < 0.14:
        landmark = _ZERO if quantile < 0.11 else _ONE
        if (low is None or low[0] < landmark) and (high is None or landmark < high[0]):
            return landmark
        quantile = (quantile - 0.08) / 0.06
    else:
        quantile = (quantile - 0.14) / 0.86
    if low and high:
        if sign_of(high[0] - low[0]) == 0:
            return low[0]
        if 0.2 < quantile < 0.8:
            share = (quantile - 0.2) / 0.6
        else:
            share = 10 ** (-0.8 - 150 * (0.2 - min(quantile, 1 - quantile)) ** 2)
            low, high = (low, high) if quantile < 0.5 else (high, low)
        return (low[0] + (high[0] - low[0]) * share).mid()
    if low or high:
        return (low[0] + _distance(quantile) if low else high[0] - _distance(quantile) if high else _ZERO).mid()
    return arb(_distance(2 * quantile % 1) * (1 if quantile < 0.5 else -1))


class Samples:
    """Values at each of `count` points. A variable without a column ranges over the whole line."""

    def __init__(self, count: int, columns: dict[Term, Column], spend: Callable[[], None]) -> None:
        self.count, self._columns, self._spend = count, columns, spend
        self._signs: dict[Term, list[int | None]] = {}
        self._extreme: set[int] = set()

    def values(self, term: Term) -> Column:
        column = self._columns.get(term)
        if column is None:
            column = self._columns[term] = self._compute(term)
            if len(self._columns) % 3 == 0:
                self._spend()
        return column

    def _compute(self, term: Term) -> Column:
        if isinstance(term, Num):
            return [arb(term.value)] * self.count
        if isinstance(term, Var):
            return [_draw(quantile, None, None) for quantile in _quantiles(self.count, term.name)]
        if term.symbol is s.POW and value_of(term.args[1]) == 2:
            return [value * value for value in self.values(term.args[0])]
        if term.symbol in (s.EXP, s.COSH, s.SINH, s.TANH):
            self._extreme.update(index for index, x in enumerate(self.values(term.args[0])) if abs(x) > _EXTREME)
        operation = _OPERATIONS.get(term.symbol)
        if operation is None:
            return [arb.pi() if term.symbol is s.PI else _NOTHING] * self.count
        if not term.free and self.count:
            return [operation(*[self.values(arg)[0] for arg in term.args])] * self.count
        return list(map(operation, *[self.values(arg) for arg in term.args]))

    def signs(self, term: Term) -> list[int | None]:
        if term not in self._signs:
            values = self.values(term)
            signs = list(map(sign_of, values)) if term.free else [*map(sign_of, values[:1])] * self.count
            if 0 in signs and (1 in signs or -1 in signs):
                signs = [None if sign == 0 and index in self._extreme else sign for index, sign in enumerate(signs)]
            self._signs[term] = signs
        return self._signs[term]

    def holds(self, term: Term, strict: bool = False) -> bool:
        signs = self.signs(term)
        if -1 in signs or (strict and 0 in signs):
            return False
        unknown = {index for index, sign in enumerate(signs) if sign is None} if None in signs else set()
        return len(unknown) < self.count and 10 * len(unknown - self._extreme) <= self.count

    def sign(self, term: Term, strict: bool = True) -> int:
        """The sign that the term has wherever it is defined, or, unless `strict`, wherever it is not zero."""
        signs = self.signs(term)
        return 0 if strict and 0 in signs else (1 in signs) - (-1 in signs)

    def is_defined(self, term: Term) -> bool:
        return all(sign is not None or index in self._extreme for index, sign in enumerate(self.signs(term)))

    def vanishes(self, term: Term) -> bool:
        signs = self.signs(term)
        return 1 not in signs and -1 not in signs and 2 * signs.count(None) < self.count


def _drawing_order(facts: Sequence[Fact]) -> list[tuple[Var, list[Fact]]]:
    """The variables, each with the facts that bound it in terms of those before it."""
    left, remaining = poly.variables_of(*[fact.term for fact in facts]), list(facts)
    found = []
    while left:
        last = min(
            reversed(left),
            key=lambda v: (
                sum(v in f.term.free and not poly.linear(f.term, v) for f in remaining) * 100
                + sum(v in f.term.free for f in remaining if len(f.term.free) > 1)
            ),
        )
        found.append((last, [fact for fact in remaining if poly.linear(fact.term, last)]))
        left.remove(last)
        remaining = [fact for fact in remaining if last not in fact.term.free]
    return found[::-1]


def _column(samples: Samples, variable: Var, facts: Sequence[Fact], seed: str, earlier: Sequence[Column]) -> Column:
    lows: list[End] = [None] * samples.count
    highs = list(lows)
    for fact in facts:
        offset, slope = poly.coefficients(fact.term, variable)
        for index, (a, b) in enumerate(zip(samples.values(slope), samples.values(offset), strict=True)):
            end, low, high = -b / a, lows[index], highs[index]
            if a > _ZERO and (low is None or end > low[0] or (fact.strict and end.overlaps(low[0]))):
                lows[index] = end, fact.strict
            elif a < _ZERO and (high is None or end < high[0] or (fact.strict and end.overlaps(high[0]))):
                highs[index] = end, fact.strict
    column = list(map(_draw, _quantiles(samples.count, variable.name + seed), lows, highs))
    for index in range(_COINCIDENCES):  # equal to another variable, or on an edge, as the others are
        low, high = lows[index], highs[index]
        twins = [other[index] for other in earlier[index // 4 % max(len(earlier), 1) :][:1]]
        twins = [twin for twin in twins if (low is None or low[0] < twin) and (high is None or twin < high[0])]
        edges = [edge for side in (1, -1)[:: 1 if index & 2 else -1] if (edge := _edge(low, high, side)) is not None]
        column[index] = [*(edges if index & 1 else twins + edges[: len(earlier)]), *twins, column[index]][0]
    for corner in range(_CORNERS) if samples.count > _ON_A_LINE else ():  # each choice of ends for four variables
        index, side = _COINCIDENCES + corner, 1 if corner >> len(earlier) % 4 & 1 else -1
        if (edge := _edge(lows[index], highs[index], side)) is not None:
            column[index] = edge
        elif other := lows[index] or highs[index]:
            column[index] = (other[0] - side * (1 + abs(other[0])) * (_FAR + 37 * len(earlier))).mid()
    return column


def _edge(low: End, high: End, side: int) -> arb | None:
    """The lower (1) or upper (-1) bound or, if that is strict, a point just inside."""
    end = low if side > 0 else high
    if end is None or not end[1]:
        return None if end is None else end[0]
    return (end[0] + side * (high[0] - low[0] if low and high else _ONE) * _HAIR).mid()


def draw(facts: Sequence[Fact], spend: Callable[[], None]) -> Samples:
    """Points where the facts hold; none, if the facts are contradictory or leave too little room."""
    plan = _drawing_order(facts)
    count = _ON_A_LINE if len(plan) <= 1 else 2 * _ON_A_LINE
    kept: dict[Term, Column] = {variable: [] for variable, _ in plan}
    found = 0
    for attempt in range(_ROUNDS):
        columns: dict[Term, Column] = {}
        samples = Samples(count, columns, spend)
        for variable, bounds in plan:
            earlier = [columns[other] for other, _ in plan if other in columns and other is not variable]
            columns[variable] = _column(samples, variable, bounds, str(attempt), earlier)
        good = list(range(count))
        for term, strict in facts:
            signs = samples.signs(term)
            good = [index for index in good if signs[index] == 1 or (signs[index] == 0 and not strict)]
        if len(good) == count:
            return samples
        for variable, _ in plan:
            kept[variable] += [columns[variable][index] for index in good]
        found += len(good)
        if 3 * found >= 2 * count:
            break
    return Samples(found, kept, spend)
