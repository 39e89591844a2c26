"""The quantifier-free solver. A subterm that it does not know is an opaque atom, identified by its meaning."""

from collections.abc import Sequence

from certify.kernel.errors import LimitError
from certify.kernel.terms import Term
from certify.kernel.theorem import Theorem
from certify.provers.ground.conditionals import bound_conditionals, split_conditionals
from certify.provers.ground.equality import (
    close_congruences,
    equate_products,
    split_disequalities,
    substitute_equations,
)
from certify.provers.ground.integers import bound_roundings, branch_on_integers
from certify.provers.ground.solver import Solver, Theory
from certify.provers.search import Effort, Search

__all__ = ["solve"]

_LINEAR: tuple[Theory, ...] = (
    split_disequalities,
    bound_roundings,
    bound_conditionals,
    close_congruences,
    split_conditionals,
    substitute_equations,
    equate_products,
    branch_on_integers,
)
_LINEAR_WORK = 3000


def solve(goal: Term, facts: Sequence[Theorem], search: Search, effort: Effort) -> Theorem | None:
    """A proof of exactly `goal` from some of the facts, or None."""
    try:
        return search.attempt(_LINEAR_WORK, lambda share: Solver(goal, facts, share).run(_LINEAR))
    except LimitError:
        return None
