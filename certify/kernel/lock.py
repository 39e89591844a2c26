"""One thread at a time. The tables of terms and meanings, the work allowance and FLINT's precision are global."""

from collections.abc import Callable
from functools import wraps
from threading import RLock
from typing import ParamSpec, TypeVar

_LOCK = RLock()
_P = ParamSpec("_P")
_T = TypeVar("_T")


def exclusive(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """Make `function` wait for other threads. Every way from the public API into the kernel or FLINT needs this."""

    @wraps(function)
    def locked(*args: _P.args, **keywords: _P.kwargs) -> _T:
        with _LOCK:
            return function(*args, **keywords)

    return locked
