"""The way into the analytic solver."""

from collections.abc import Sequence
from functools import partial

from certify.kernel import symbols as s
from certify.kernel.arithmetic import constraint
from certify.kernel.intervals import working_precision
from certify.kernel.logic import assume, propagate
from certify.kernel.terms import Term
from certify.kernel.theorem import Theorem
from certify.provers.analytic.agenda import Move, Source
from certify.provers.analytic.constants import by_enclosure
from certify.provers.analytic.problem import integer_powers, refute, selections
from certify.provers.analytic.prover import Prover
from certify.provers.analytic.samples import PRECISION
from certify.provers.derived import by_contradiction, conjuncts_of, negate, split
from certify.provers.search import Search


def prove_goal(goal: Term, facts: Sequence[Theorem], search: Search) -> Theorem | None:
    """Prove each conjunct of the goal."""
    comparisons = [part for fact in facts for part in split(fact) if constraint(part.conclusion)]
    prover, proofs = Prover(search), []
    with working_precision(PRECISION):
        for part in conjuncts_of(goal):
            proof = _comparison(prover, part, comparisons)
            if proof is None:
                return None
            proofs.append(proof)
    return proofs[0] if len(proofs) == 1 else propagate(goal, proofs)


def _comparison(prover: Prover, goal: Term, facts: Sequence[Theorem]) -> Theorem | None:
    if goal is not s.FALSE and not constraint(goal):
        return None
    if not goal.free and (proof := by_enclosure(goal)):
        return proof
    denial = assume(negate(goal))
    facts = [*facts, *integer_powers([denial, *facts], prover.search)]
    moves = [
        Move(5 * rank, "more assumptions" if rank else "", partial(refute, prover, problem))
        for rank, problem in enumerate(selections(denial, facts))
    ]
    absurd = prover.persist(partial(prover.choose, goal, [Source(lambda: moves)]))
    return absurd and by_contradiction(goal, absurd)
