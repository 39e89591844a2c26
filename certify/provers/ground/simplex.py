"""An exact, incremental simplex method for bounds on linear forms, after Dutertre and de Moura."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from flint import fmpq

from certify.kernel.normal import ONE, ZERO

Reason = TypeVar("Reason")
Row = dict[int, fmpq]
_PIVOTS_BEFORE_BLAND = 60
_MARGIN_BITS = 12


class Bound(Generic[Reason]):
    """A strict bound is kept at `slope` times a small margin from its `limit`; `value` is where that puts it."""

    __slots__ = ("limit", "reason", "slope", "value")

    def __init__(self, limit: fmpq, slope: fmpq, margin: fmpq, reason: Reason) -> None:
        self.limit, self.slope, self.reason = limit, slope, reason
        self.value = limit + slope * margin if slope else limit


class Simplex(Generic[Reason]):
    """Variables are numbered from 0. An infeasibility is a list of reasons, each with the weight of its bound.

    A positive weight stands for a lower bound and a negative one for an upper bound; the weighted variables sum to 0.
    """

    def __init__(self, spend: Callable[[int], None]) -> None:
        self.values: list[fmpq] = []
        self.lower: dict[int, Bound[Reason]] = {}
        self.upper: dict[int, Bound[Reason]] = {}
        self._rows: dict[int, Row] = {}
        self._columns: list[set[int]] = []
        self._reluctance: list[int] = []
        self._suspects: set[int] = set()
        self._undo: list[tuple[dict[int, Bound[Reason]], int, Bound[Reason] | None]] = []
        self._margin = fmpq(1, 1 << _MARGIN_BITS)
        self._spend = spend

    def variable(self, value: fmpq, reluctance: int = 0) -> int:
        """A new variable. Those with the least `reluctance` are moved first."""
        self.values.append(value)
        self._columns.append(set())
        self._reluctance.append(reluctance)
        return len(self.values) - 1

    def define(self, form: Iterable[tuple[int, fmpq]]) -> int:
        """A new variable equal to a linear form in earlier ones."""
        row: Row = {}
        value = ZERO
        for variable, coefficient in form:
            value += coefficient * self.values[variable]
            if variable in self._rows:
                for other, factor in self._rows[variable].items():
                    row[other] = row.get(other, ZERO) + coefficient * factor
            else:
                row[variable] = row[variable] + coefficient if variable in row else coefficient
        defined = self.variable(value, 2)
        row = self._rows[defined] = {variable: coefficient for variable, coefficient in row.items() if coefficient}
        for variable in row:
            self._columns[variable].add(defined)
        return defined

    def bound(self, variable: int, limit: fmpq, slope: fmpq, is_lower: bool, reason: Reason) -> None:
        side = self.lower if is_lower else self.upper
        old = side.get(variable)
        if old is None or (bool(slope) and not old.slope if limit == old.limit else (limit > old.limit) == is_lower):
            self._undo.append((side, variable, old))
            side[variable] = Bound(limit, slope, self._margin, reason)
            self._suspects.add(variable)

    def mark(self) -> int:
        return len(self._undo)

    def restore(self, mark: int) -> None:
        """Drop the bounds given since `mark`."""
        while len(self._undo) > mark:
            side, variable, old = self._undo.pop()
            if old is None:
                del side[variable]
            else:
                side[variable] = old

    def _violated(self, variable: int) -> Bound[Reason] | None:
        value, low, high = self.values[variable], self.lower.get(variable), self.upper.get(variable)
        return low if low and value < low.value else high if high and value > high.value else None

    def check(self) -> list[tuple[Reason, fmpq]] | None:
        """Move the values within the bounds, or say why that is impossible."""
        while blocks := self._repair():
            excess = sum((weight * bound.limit for bound, weight in blocks), ZERO)
            if excess >= 0:
                return [(bound.reason, weight) for bound, weight in blocks]
            slope = sum((weight * bound.slope for bound, weight in blocks), ZERO)  # only the margin was too wide
            self._margin = fmpq(1, 1 << (_MARGIN_BITS + (slope / -excess).ceil().bit_length()))
            for side, variable, old in self._undo:
                self._suspects.add(variable)
                for bound in filter(None, (old, side[variable])):
                    bound.value = bound.limit + bound.slope * self._margin
        return None

    def _repair(self) -> list[tuple[Bound[Reason], fmpq]] | None:
        for variable in sorted(self._suspects):
            low, high = self.lower.get(variable), self.upper.get(variable)
            if low and high and low.value > high.value:
                return [(low, ONE), (high, -ONE)]
            if variable not in self._rows and (broken := self._violated(variable)):
                self._move(variable, broken.value - self.values[variable])
        pivots = 0
        while self._suspects:
            basic = min(self._suspects)
            broken = self._violated(basic)
            if broken is None:
                self._suspects.remove(basic)
                continue
            row, change = self._rows[basic], broken.value - self.values[basic]
            rising = change > 0
            blocks, free = [(broken, ONE if rising else -ONE)], []
            for variable, coefficient in row.items():
                limit = (self.upper if (coefficient > 0) == rising else self.lower).get(variable)
                if limit and limit.value == self.values[variable]:
                    blocks.append((limit, -coefficient if rising else coefficient))
                else:
                    free.append(variable)
            if not free:
                return blocks
            pivots += 1
            entering = min(free, key=self._cost if pivots < _PIVOTS_BEFORE_BLAND else None)
            self._move(entering, change / row[entering])
            self._pivot(basic, entering)
        return None

    def _cost(self, variable: int) -> tuple[int, int, int]:
        return self._reluctance[variable], len(self._columns[variable]), variable

    def _move(self, variable: int, change: fmpq) -> None:
        values, rows = self.values, self._rows
        values[variable] += change
        for basic in self._columns[variable]:
            values[basic] += rows[basic][variable] * change
        self._suspects.update(self._columns[variable])

    def _pivot(self, basic: int, entering: int) -> None:
        rows, columns = self._rows, self._columns
        old = rows.pop(basic)
        scale = -1 / old.pop(entering)
        solved = {variable: coefficient * scale for variable, coefficient in old.items()}
        solved[basic] = -scale
        users, columns[entering] = columns[entering], set()
        users.remove(basic)
        for variable in solved:
            columns[variable].discard(basic)
            columns[variable].add(entering)
        for user in users:
            row = rows[user]
            factor = row.pop(entering)
            for variable, coefficient in solved.items():
                if variable not in row:
                    row[variable] = factor * coefficient
                    columns[variable].add(user)
                elif total := row[variable] + factor * coefficient:
                    row[variable] = total
                else:
                    del row[variable]
                    columns[variable].remove(user)
        rows[entering] = solved
        self._suspects.add(entering)
        self._spend((len(users) + 4) * (len(solved) + 4) // 120)
