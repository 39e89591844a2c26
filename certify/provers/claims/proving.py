"""Proving a claim: first that its terms are defined, in whatever order that can be done, and then the claim itself."""

from certify.kernel import symbols as s
from certify.kernel.logic import assume, discharge, generalize, propagate
from certify.kernel.normal import TRUTH, meaning
from certify.kernel.terms import Term
from certify.kernel.theorem import Theorem
from certify.provers import ground
from certify.provers.claims.claim import Claim
from certify.provers.claims.definedness import Condition
from certify.provers.derived import conjuncts_of, restate, transport, trivially
from certify.provers.search import Effort, Search


class Attempt:
    """A proof under way. What it has shown is kept from one call to the next."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self._hypotheses = {a: assume(claim.expanded(claim.hypothesis(a))) for a in claim.assumptions}
        self._known: dict[Term, Theorem] = {}  # the assumptions whose guards are proved
        self._hard: list[Theorem] = []  # conditions that a later step might not find again
        self._shown: dict[Term, Theorem] = {}
        self._failed: set[tuple[Term, Effort, int]] = set()

    def _facts(self) -> list[Theorem]:
        return [self._known.get(assumption) or hypothesis for assumption, hypothesis in self._hypotheses.items()]

    def _show(self, proposition: Term, search: Search, effort: Effort, condition: bool = True) -> Theorem | None:
        state = proposition, effort, len(self._known)
        if proposition not in self._shown and state not in self._failed:
            goal, facts = self.claim.expanded(proposition), self._facts()
            if meaning(goal) == TRUTH:
                proof: Theorem | None = trivially(goal)
            elif twin := next((fact for fact in facts if meaning(fact.conclusion) == meaning(goal)), None):
                proof = restate(twin, goal)
            else:
                proof = ground.solve(goal, [*facts, *self._hard], search, effort)
            if proof is None:
                self._failed.add(state)
            else:
                self._shown[proposition] = proof
                self._hard += [proof] if condition and effort is Effort.FULL else []
        return self._shown.get(proposition)

    def define(self, search: Search, effort: Effort) -> list[Condition]:
        """Prove what conditions can be proved at this effort, and give the others."""
        before = -1
        while before < len(self._known):
            before = len(self._known)
            for assumption, hypothesis in self._hypotheses.items():
                guard = self.claim.guards[assumption]
                if assumption not in self._known and all(self._show(part, search, effort) for part in guard):
                    goal, proofs = self.claim.expanded(assumption), [self._shown[part] for part in guard]
                    self._known[assumption] = propagate(goal, [hypothesis, *proofs]) if guard else hypothesis
        return [c for c in self.claim.conditions if not self._show(c.proposition, search, effort)]

    def conclude(self, search: Search, effort: Effort) -> list[Term]:
        """Prove the conjuncts of the conclusion, up to the first that resists, and give those that are left."""
        parts = conjuncts_of(self.claim.conclusion)
        while parts and self._show(parts[0], search, effort, condition=False):
            parts.pop(0)
        return parts

    def _success(self) -> Theorem:
        claim = self.claim
        parts = [*[condition.proposition for condition in claim.conditions], *conjuncts_of(claim.conclusion)]
        return propagate(claim.expanded(claim.success), [self._shown[part] for part in parts])

    def theorem(self) -> Theorem:
        """The closed statement, once every part is proved."""
        claim = self.claim
        proof = self._success()
        if claim.assumptions:
            proof = discharge(proof, [hypothesis.conclusion for hypothesis in self._hypotheses.values()])
        if proof.conclusion is not claim.holds:
            proof = transport(proof, claim.expansion(claim.holds))
        for variable, value in reversed(claim.lets):
            proof = generalize(discharge(proof, [s.EQ(variable, value)]), [variable])
        return generalize(proof, claim.variables) if claim.variables else proof

    def used(self, proof: Theorem | None = None) -> list[Term]:
        """The assumptions on which `proof` rests, or else the finished proof."""
        hypotheses = (proof or self._success()).hypotheses
        return [a for a, hypothesis in self._hypotheses.items() if hypothesis.conclusion in hypotheses]

    def contradiction(self, search: Search) -> Theorem | None:
        return ground.solve(s.FALSE, self._facts(), search, Effort.FULL)
