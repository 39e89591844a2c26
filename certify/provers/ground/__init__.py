"""The quantifier-free solver. A subterm that it does not know is an opaque atom, identified by its meaning."""

from collections.abc import Sequence
from functools import partial

from certify.kernel.errors import LimitError
from certify.kernel.terms import Term
from certify.kernel.theorem import Theorem
from certify.provers.ground import identities
from certify.provers.ground.conditionals import bound_conditionals, first_conditional, split_conditionals
from certify.provers.ground.equality import (
    close_congruences,
    equate_products,
    split_disequalities,
    substitute_equations,
)
from certify.provers.ground.integers import bound_roundings, branch_on_integers, check_divisibility
from certify.provers.ground.literals import literal
from certify.provers.ground.solver import Solver, Theory
from certify.provers.search import Effort, Search

__all__ = ["solve"]

_BEFORE_SPLITS: tuple[Theory, ...] = (bound_roundings, bound_conditionals, close_congruences, split_disequalities)
_SPLITS: tuple[Theory, ...] = (split_conditionals, substitute_equations, equate_products, check_divisibility)
_LINEAR_WORK, _PRODUCTS_WORK, _ALGEBRA_WORK = 3000, 3000, 60_000
_BEFORE_CALCULUS, _CASES_WORK = 3000, 25_000


def solve(goal: Term, facts: Sequence[Theorem], search: Search, effort: Effort) -> Theorem | None:
    """A proof of exactly `goal` from some of the facts, or None."""

    def by(theories: Sequence[Theory], work: int) -> Theorem | None:
        try:
            return search.attempt(work, lambda share: Solver(goal, facts, share).run(theories))
        except LimitError:
            return None

    if effort is Effort.LINEAR:
        return by((*_BEFORE_SPLITS, *_SPLITS, branch_on_integers), _LINEAR_WORK)
    from certify.provers.ground import algebra, cases

    def nonlinear(passes: Sequence[algebra.Pass]) -> list[Theory]:
        early = identities.factor_absolute_values, cases.refute_by_bounds
        late = identities.resolve_conditionals, identities.equate_quotients, identities.invert_exponentials
        last = cases.settle_guards, partial(cases.refute_case, passes), branch_on_integers
        return [*_BEFORE_SPLITS, *early, *_SPLITS, *late, *last]

    if effort is Effort.PRODUCTS:
        return by(nonlinear(algebra.QUICK), _PRODUCTS_WORK)
    from certify.provers import analytic
    from certify.provers.analytic.laws import transcendental_atoms
    from certify.provers.ground.handover import hand_over

    def calculus(work: int) -> Theorem | None:
        return search.attempt(work, partial(analytic.solve, goal, facts))

    def share(fifths: int, most: int) -> int:
        return min(search.work * fifths // 5, most)

    propositions = [goal, *[fact.conclusion for fact in facts]]
    if not any(map(transcendental_atoms, propositions)):
        return by(nonlinear(algebra.THOROUGH), share(4, _ALGEBRA_WORK)) or calculus(search.work)
    proof = by(nonlinear(algebra.MODERATE), share(2, _BEFORE_CALCULUS))
    if proof is None and (first_conditional(goal) or not all(map(_is_plain, propositions))):
        proof = by([*nonlinear(algebra.QUICK), hand_over], share(3, _CASES_WORK))
    return proof or calculus(search.work * 4 // 5) or by(nonlinear(algebra.THOROUGH), search.work)


def _is_plain(proposition: Term) -> bool:
    """Whether it is a conjunction of atomic propositions."""
    whole = literal(proposition)
    return not any(part.options for part in whole.parts or [whole])
