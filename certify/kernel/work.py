"""A bound on the work of a replay, since a few shared rows can stand for a vast term or polynomial."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from certify.kernel.errors import RuleError

_left = sys.maxsize


class WorkError(RuleError):
    """The allowance is spent. It is no `LimitError`, because what is too large is often just left unexpanded."""


def spend(units: int) -> None:
    """Charge for work. A unit is about one entry of a table made or visited."""
    global _left
    _left -= units
    if _left < 0:
        raise WorkError("work", "this takes more work than the limit allows for its size")


@contextmanager
def allowance(units: int) -> Iterator[None]:
    """Let the work inside cost this much, whatever is allowed outside."""
    global _left
    outside, _left = _left, units
    try:
        yield
    finally:
        _left = outside
