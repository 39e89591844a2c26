"""The trusted kernel. It imports only python-flint and the standard library, and never searches.

Importing the package registers every rule in `theorem.RULES`.
"""

from certify.kernel import arithmetic, calculus, definitions, intervals, logic

__all__ = ["arithmetic", "calculus", "definitions", "intervals", "logic"]
