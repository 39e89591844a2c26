"""Inequalities with exp, log and powers, by calculus and enclosures."""

from collections.abc import Sequence
from contextvars import ContextVar

from certify.kernel.terms import Term
from certify.kernel.theorem import Theorem
from certify.provers.search import Search

__all__ = ["solve"]

_running = ContextVar("running", default=False)


def solve(goal: Term, facts: Sequence[Theorem], search: Search) -> Theorem | None:
    """A proof of exactly `goal`, a comparison or `false`, from some of the facts, or None.

    The provers for polynomials and these call each other, so a call from within this one gives None.
    """
    from certify.provers.analytic.goals import prove_goal

    if _running.get():
        return None
    token = _running.set(True)
    try:
        return prove_goal(goal, facts, search)
    finally:
        _running.reset(token)
