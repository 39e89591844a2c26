"""Handing one case of the solver's search to the analytic provers, with its conditionals written out."""

from certify.kernel import symbols as s
from certify.kernel.arithmetic import constraint
from certify.kernel.logic import propagate, rewrite
from certify.kernel.normal import meaning
from certify.kernel.theorem import Theorem
from certify.provers import analytic
from certify.provers.derived import negate, restate, transport
from certify.provers.ground.conditionals import branches, first_conditional, resolve
from certify.provers.ground.reasons import Belief
from certify.provers.ground.solver import Solver


def hand_over(solver: Solver) -> None:
    """Ask for the opposite of the last comparison that follows from denying the goal."""
    beliefs = [belief for belief, _ in solver.comparisons() if not belief.is_consequent]
    aims = [belief for belief in beliefs if belief.levels & 1] or [belief for belief in beliefs if belief.levels]
    facts: dict[Belief, Theorem] = {}
    for belief in beliefs:  # grows by the conditions that come up
        facts[belief] = _written_out(belief, beliefs, solver)
    aim = facts.pop(aims[-1]) if aims else None
    goal = negate(aim.conclusion) if aim else s.FALSE
    others = [fact for belief, fact in facts.items() if constraint(fact.conclusion) and not belief.denies_equation]
    if proof := analytic.solve(goal, others, solver.search):
        solver.refuted(propagate(s.FALSE, (proof, aim)) if aim else proof)


def _written_out(belief: Belief, needed: list[Belief], solver: Solver) -> Theorem:
    theorem = restate(belief.proof(), belief.literal.term)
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
