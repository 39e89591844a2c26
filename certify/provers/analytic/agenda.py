"""The order in which moves are tried: cheapest first, with each growing dearer as work is spent on it in vain."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from math import log2
from typing import NamedTuple

from certify.kernel.errors import RuleError
from certify.kernel.theorem import Theorem
from certify.provers.search import MissingLemmaError

EASY = 9  # a move this cheap is tried before any more are looked for
_PATIENCE = 600  # the work after which a move begins to grow dearer


class StuckError(Exception):
    """This way of proving the goal fails."""


FAILURES = (StuckError, RuleError, MissingLemmaError, ZeroDivisionError)


def required(proof: Theorem | None) -> Theorem:
    """A proof without which the move fails."""
    if proof is None:
        raise StuckError
    return proof


class Move(NamedTuple):
    """One way to go on with a goal. `cost` guesses how hard what remains is; `run` raises `StuckError` if it fails.

    Moves with the same `key` leave the same to prove, and only the cheapest is kept.
    """

    cost: float
    name: str
    run: Callable[[], Theorem]
    key: Hashable = None


class Source(NamedTuple):
    """Where moves come from. It is not asked while some move's price is at most `floor`."""

    moves: Callable[[], Iterable[Move]]
    floor: float = EASY


class Agenda:
    """The moves for one goal that have not failed. The sources are asked for theirs only as they are needed."""

    def __init__(self, sources: Sequence[Source], ceiling: float) -> None:
        self._sources, self._ceiling = list(reversed(sources)), ceiling
        self._seen: dict[Hashable, Move] = {}
        self._spent: dict[Move, int] = {}
        self._outlook: dict[Move, float] = {}

    def _price(self, move: Move) -> float:
        guess = 0.6 * move.cost + 0.4 * self._outlook.get(move, move.cost)
        return guess + 4 * log2(1 + self._spent[move] / _PATIENCE)

    def _add(self, move: Move) -> None:
        key = move.key or move
        twin = self._seen.get(key)
        if move.cost <= self._ceiling and (twin is None or (move.cost < twin.cost and self._spent.get(twin) == 0)):
            self._spent.pop(twin or move, None)
            self._seen[key], self._spent[move] = move, 0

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
