"""Handing one case of the solver's search to the analytic provers, with its conditionals written out."""

from functools import partial

from certify.kernel import symbols as s
from certify.kernel.arithmetic import constraint
from certify.kernel.logic import propagate, rewrite
from certify.kernel.normal import meaning
from certify.kernel.theorem import Theorem
from certify.provers import analytic
from certify.provers.analytic.laws import transcendental_atoms
from certify.provers.derived import negate, transport
from certify.provers.ground.conditionals import bound_conditionals, branches, first_conditional, resolve
from certify.provers.ground.equality import replaced
from certify.provers.ground.reasons import Belief
from certify.provers.ground.solver import Solver

_FIRST_TRY = 4000


def hand_over(solver: Solver) -> None:
    """Ask for the opposite of a comparison that follows from denying the goal."""
    beliefs = [belief for belief, _ in solver.comparisons() if not belief.is_consequent and not belief.denies_equation]
    denials = [belief for belief in beliefs if belief.levels & 1] or [belief for belief in beliefs if belief.levels]
    known = {belief: _written_out(belief.proof(), beliefs, solver) for belief in beliefs}  # `beliefs` grows meanwhile
    aims = [_written_out(part, [], solver) for part in _each_branch(denials[0].proof(), solver)] if denials else []
    aims.sort(key=lambda aim: not transcendental_atoms(aim.conclusion))
    facts = [fact for belief, fact in known.items() if constraint(fact.conclusion) and belief not in denials[:1]]
    for work in (_FIRST_TRY, solver.search.work) if len(aims) > 1 else (solver.search.work,):
        for aim in aims:
            if proof := solver.search.attempt(work, partial(analytic.solve, negate(aim.conclusion), facts)):
                solver.refuted(propagate(s.FALSE, (proof, aim)))
    if not aims and (proof := analytic.solve(s.FALSE, facts, solver.search)):
        solver.refuted(proof)


def _each_branch(theorem: Theorem, solver: Solver) -> list[Theorem]:
    """A lower bound on a minimum holds for both of its arguments, and so does an upper bound on a maximum."""
    conditional = first_conditional(theorem.conclusion)
    if conditional is None or conditional.symbol not in (s.MIN, s.MAX):
        return [theorem]
    claims = [replaced(theorem.conclusion, conditional, arg) for arg in conditional.args]
    proofs = [proof for claim in claims if (proof := Solver(claim, [theorem], solver.search).run([bound_conditionals]))]
    return proofs if len(proofs) == len(claims) else [theorem]


def _written_out(theorem: Theorem, needed: list[Belief], solver: Solver) -> Theorem:
    """The theorem with each conditional replaced by its value. The conditions are added to `needed`."""
    while conditional := first_conditional(theorem.conclusion):
        key = meaning(branches(conditional)[0])
        case = solver.beliefs.get(key) or solver.beliefs.get(-key)
        if case is None:
            break
        if case not in needed:
            needed.append(case)
        equation = resolve(conditional, case.literal.key == key, case.proof(), solver.search)
        theorem = transport(theorem, rewrite(theorem.conclusion, (equation,)))
    return theorem
