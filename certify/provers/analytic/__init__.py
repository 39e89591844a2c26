"""Inequalities with exp, log and powers, by calculus and enclosures."""

from collections.abc import Sequence

from certify.kernel.terms import Term
from certify.kernel.theorem import Theorem
from certify.provers.search import Search

__all__ = ["solve"]


def solve(goal: Term, facts: Sequence[Theorem], search: Search) -> Theorem | None:
    """A proof of exactly `goal`, a comparison or `false`, from some of the facts, or None."""
    return None
