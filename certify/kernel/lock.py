"""One thread at a time. The tables of terms and meanings, the work allowance and FLINT's precision are global."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from threading import RLock
from typing import ParamSpec, TypeVar

_LOCK = RLock()
_P = ParamSpec("_P")
_T = TypeVar("_T")


@contextmanager
def _few_collections() -> Iterator[None]:
    """Terms are interned and stay alive, so Python's usual rate of collecting garbage takes a third of the time."""
    usual = gc.get_threshold()
    gc.set_threshold(usual[0] and max(usual[0], 1_000_000))
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def exclusive(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """Make `function` wait for other threads. Every way from the public API into the kernel or FLINT needs this."""

    @wraps(function)
    def locked(*args: _P.args, **keywords: _P.kwargs) -> _T:
        with _LOCK, _few_collections():
            return function(*args, **keywords)

    return locked
