"""Budgets for the parts of one decision. Work is in the units of `Search`; deadlines are on the monotonic clock."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from certify.kernel.errors import RuleError
from certify.library import Library
from certify.provers.claims.hunt import Hunt
from certify.provers.claims.terrain import Point
from certify.provers.search import ENDLESS, ExhaustedError, Search

_T = TypeVar("_T")

# Each of these ends one method, and leaves the others their chance. No verdict can come of a faulty prover.
SETBACKS = (ExhaustedError, RuleError, ArithmeticError, LookupError, ValueError, RecursionError)


def within(deadline: float, work: int, method: Callable[[Search], _T]) -> _T | None:
    """Run `method` on a budget of its own."""
    try:
        return method(Search(Library.bundled().theorem, work, deadline))
    except SETBACKS:
        return None


def advance(hunt: Hunt, work: int, deadline: float) -> Point | None:
    return within(deadline, ENDLESS, partial(hunt.next, work))


class Alternating(Search):
    """A budget that lasts until the deadline, and calls `other` after every `turn` of work."""

    def __init__(self, deadline: float, turn: int, other: Callable[[], None]) -> None:
        super().__init__(Library.bundled().theorem, ENDLESS, deadline)
        self._other, self._turn, self._due = other, turn, ENDLESS - turn

    def spend(self, work: int = 1) -> None:
        super().spend(work)
        if self.work < self._due:
            self._due = self.work - self._turn
            self._other()
