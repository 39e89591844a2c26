"""The quantifier-free solver. A subterm that it does not know is an opaque atom, identified by its meaning."""

from collections.abc import Sequence
from functools import partial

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
_LINEAR_WORK, _PRODUCTS_WORK, _BEFORE_CALCULUS = 3000, 3000, 3000


def _by(theories: Sequence[Theory], goal: Term, facts: Sequence[Theorem], search: Search) -> Theorem | None:
    try:
        return Solver(goal, facts, search).run(theories)
    except LimitError:
        return None


def solve(goal: Term, facts: Sequence[Theorem], search: Search, effort: Effort) -> Theorem | None:
    """A proof of exactly `goal` from some of the facts, or None."""
    if effort is Effort.LINEAR:
        return search.attempt(_LINEAR_WORK, partial(_by, _LINEAR, goal, facts))
    from certify.provers.ground import algebra, cases

    def nonlinear(passes: Sequence[algebra.Pass], work: int) -> Theorem | None:
        theories = (*_LINEAR, *cases.PREPARATIONS, partial(cases.refute_case, passes))
        return search.attempt(work, partial(_by, theories, goal, facts))

    if effort is Effort.PRODUCTS:
        return nonlinear(algebra.QUICK, _PRODUCTS_WORK)
    from certify.provers import analytic
    from certify.provers.analytic.laws import transcendental_atoms

    calculus = partial(analytic.solve, goal, facts)
    if any(map(transcendental_atoms, [goal, *[fact.conclusion for fact in facts]])):
        early = nonlinear(algebra.MODERATE, _BEFORE_CALCULUS) or search.attempt(search.work * 4 // 5, calculus)
        return early or nonlinear(algebra.THOROUGH, search.work)
    return nonlinear(algebra.THOROUGH, search.work * 4 // 5) or search.attempt(search.work, calculus)
