"""Finding, loading, checking and writing certificates."""

from certify.library.checking import Library

__all__ = ["Library"]
