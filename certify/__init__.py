"""An exact certificate checker for bandit and online-learning theory.

Each name here is imported when it is first used, so that a program pays only for what it calls.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from certify.api import check, load, regenerate
    from certify.errors import InputError, RejectedError
    from certify.laws.api import law
    from certify.laws.reals import Undecided
    from certify.laws.result import Law
    from certify.library.records import Certificate
    from certify.library.regeneration import Regeneration
    from certify.library.results import Report, Result
    from certify.provers.claims.api import prove
    from certify.provers.claims.result import ProveResult
    from certify.publish.api import cite, links
    from certify.publish.citations import Citation
    from certify.publish.links import Link, Links

__version__ = "0.1.0"
__all__ = [
    "Certificate",
    "Citation",
    "InputError",
    "Law",
    "Link",
    "Links",
    "ProveResult",
    "Regeneration",
    "RejectedError",
    "Report",
    "Result",
    "Undecided",
    "check",
    "cite",
    "law",
    "links",
    "load",
    "prove",
    "regenerate",
]

_HOMES = {
    "check": "api",
    "load": "api",
    "regenerate": "api",
    "InputError": "errors",
    "RejectedError": "errors",
    "law": "laws.api",
    "Undecided": "laws.reals",
    "Law": "laws.result",
    "Certificate": "library.records",
    "Regeneration": "library.regeneration",
    "Report": "library.results",
    "Result": "library.results",
    "prove": "provers.claims.api",
    "ProveResult": "provers.claims.result",
    "cite": "publish.api",
    "links": "publish.api",
    "Citation": "publish.citations",
    "Link": "publish.links",
    "Links": "publish.links",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'certify' has no attribute {name!r}")
    return getattr(importlib.import_module(f"certify.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
