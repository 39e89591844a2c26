"""The order in which moves are tried: cheapest first, with each growing dearer as work is spent on it in vain."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from math import log2
from typing import NamedTuple

from certify.kernel.errors import RuleError
from certify.kernel.theorem import Theorem
from certify.provers.analytic.normal_forms import StuckError
from certify.provers.search import MissingLemmaError

FAILURES = (StuckError, RuleError, MissingLemmaError, ZeroDivisionError)
EASY = 9  # a move this cheap is tried before any more are looked for
_PATIENCE = 600  # the work after which a move begins to grow dearer


class Move(NamedTuple):
    """One way to go on with a goal. `cost` guesses how hard what remains is; `run` raises `StuckError` if it fails."""

    cost: float
    name: str
    run: Callable[[], Theorem]


class Source(NamedTuple):
    """Where moves come from. It is not asked while some move's price is at most `floor`."""

    moves: Callable[[], Iterable[Move]]
    floor: float = EASY


class Agenda:
    """The moves for one goal that have not failed. The sources are asked for theirs only as they are needed."""

    def __init__(self, sources: Sequence[Source], ceiling: float) -> None:
        self._sources, self._ceiling = list(reversed(sources)), ceiling
        self._seen: dict[Callable[[], Theorem], Move] = {}
        self._spent: dict[Move, int] = {}
        self._outlook: dict[Move, float] = {}

    def _price(self, move: Move) -> float:
        return (move.cost + self._outlook.get(move, move.cost)) / 2 + 4 * log2(1 + self._spent[move] / _PATIENCE)

    def _add(self, move: Move) -> None:
        twin = self._seen.get(move.run)
        if move.cost <= self._ceiling and (twin is None or (move.cost < twin.cost and self._spent.get(twin) == 0)):
            self._spent.pop(twin or move, None)
            self._seen[move.run], self._spent[move] = move, 0

    def best(self) -> Move | None:
        while True:
            move = min(self._spent, key=self._price, default=None)
            if not self._sources or (move and self._price(move) <= self._sources[-1].floor):
                return move
            with suppress(*FAILURES):
                for found in self._sources.pop().moves():
                    self._add(found)

    def charge(self, move: Move, work: int, outlook: float) -> None:
        """The move is unfinished after more work. `outlook` is the cost of what it has come down to."""
        self._spent[move] += work
        self._outlook[move] = outlook

    def discard(self, move: Move) -> None:
        del self._spent[move]
