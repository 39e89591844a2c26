"""An exact certificate checker for bandit and online-learning theory.

Each name here is imported when it is first used, so that a program pays only for what it calls.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from certify.api import check, load, regenerate
    from certify.errors import InputError
    from certify.laws.api import law
    from certify.provers.claims.api import prove

__version__ = "0.1.0"
__all__ = ["InputError", "check", "law", "load", "prove", "regenerate"]

_HOMES = {
    "InputError": "errors",
    "check": "api",
    "law": "laws.api",
    "load": "api",
    "prove": "provers.claims.api",
    "regenerate": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'certify' has no attribute {name!r}")
    return getattr(importlib.import_module(f"certify.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
