"""Why the solver believes each literal, and the kernel proofs made from that once a search has succeeded."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.arithmetic import combine, constraint
from certify.kernel.logic import apply, assume, discharge, propagate
from certify.kernel.normal import ONE
from certify.kernel.terms import Term, number
from certify.kernel.theorem import Theorem
from certify.kernel.types import INT
from certify.provers.derived import negate, restate
from certify.provers.ground.atoms import Atoms, scaled
from certify.provers.ground.literals import Comparison, Literal, literal

Builder = Callable[..., Theorem]


class Lemma:
    """`antecedents -> consequent`. `build` takes proofs of the antecedents and runs only if the lemma is needed."""

    __slots__ = ("_closed", "antecedents", "build", "options")

    def __init__(self, antecedents: Sequence[Term], consequent: Term, build: Builder) -> None:
        self.antecedents, self.build = antecedents, build
        self.options = (*[literal(term).negation for term in antecedents], literal(consequent))
        self._closed: Theorem | None = None

    def closed(self) -> Theorem:
        if self._closed is None:
            proof = self.build(*map(assume, self.antecedents))
            self._closed = discharge(proof, self.antecedents) if self.antecedents else proof
        return self._closed


class Belief:
    """A literal taken as true: a given theorem, a decision, or a consequence of `causes`, perhaps through a lemma.

    Bit `i` of `levels` is set if it rests on the decision at level `i`.
    """

    __slots__ = ("causes", "lemma", "levels", "literal", "theorem")

    def __init__(self, literal: Literal, causes: Sequence["Belief"] = (), lemma: Lemma | None = None) -> None:
        self.literal, self.causes, self.lemma = literal, causes, lemma
        self.theorem: Theorem | None = None
        self.levels = 0
        for cause in causes:
            self.levels |= cause.levels

    def _is_root(self) -> bool:
        return self.literal is self.lemma.options[-1] if self.lemma else not self.causes

    def proof(self) -> Theorem:
        """A theorem with the literal's meaning, which may assume the decisions."""
        if self.theorem is None:
            if not self._is_root():
                self.theorem = propagate(self.literal.term, _roots([self]))
            elif self.lemma:
                pairs = zip(self.causes, self.lemma.antecedents, strict=True)
                self.theorem = self.lemma.build(*[restate(cause.proof(), term) for cause, term in pairs])
            else:
                self.theorem = assume(self.literal.term)
        return self.theorem


def _roots(beliefs: Sequence[Belief]) -> tuple[Theorem, ...]:
    """The theorems from which the kernel's propagation reaches these beliefs."""
    found: dict[Theorem, None] = {}
    pending, seen = list(beliefs), set()
    while pending:
        belief = pending.pop()
        if belief not in seen:
            seen.add(belief)
            if belief._is_root():
                found[belief.proof()] = None
            else:
                pending += belief.causes
                if belief.lemma:
                    found[belief.lemma.closed()] = None
    return tuple(found)


class Conflict(NamedTuple):
    """Beliefs that cannot all hold: by propagation, or because their bounds with these `weights` are absurd."""

    beliefs: Sequence[Belief]
    weights: Sequence[fmpq] = ()

    def refute(self, decision: Belief | None, goal: Term) -> Theorem:
        """Prove `goal`, which is the negation of `decision`, or anything if there is no decision to blame."""
        blamed = decision.levels if decision else 0
        rest = [belief for belief in self.beliefs if belief is not decision]
        if self.weights:
            direct = decision is None or (
                not any(belief.levels & blamed for belief in rest)
                and not _comparison(decision).rounded
                and constraint(s.NOT(goal)) == constraint(decision.literal.term)
            )
            if direct:
                return self._combine(goal, decision)
            absurd = self._combine(s.FALSE, None)
        else:
            roots = _roots(self.beliefs)
            others = tuple(root for root in roots if not decision or root is not decision.theorem)
            if not decision or not any(decision.literal.term in root.hypotheses for root in others):
                return _same_as(goal, others) or propagate(goal, others)
            absurd = propagate(s.FALSE, roots)
        return propagate(goal, (discharge(absurd, [decision.literal.term] if decision else []),))

    def _combine(self, goal: Term, negated: Belief | None) -> Theorem:
        premises: list[Theorem] = []
        summands = []
        for belief, weight in zip(self.beliefs, self.weights, strict=True):
            if belief is not negated:
                premise, factor = _bound(belief, weight > 0)
                summands.append((weight * factor, (len(premises),), ()))
                premises.append(premise)
        summands += [(w, (len(premises),), ()) for b, w in zip(self.beliefs, self.weights, strict=True) if b is negated]
        return combine(goal, premises, summands)


def _same_as(goal: Term, theorems: Sequence[Theorem]) -> Theorem | None:
    return next((theorem for theorem in theorems if theorem.conclusion is goal), None)


def _comparison(belief: Belief) -> Comparison:
    comparison = belief.literal.comparison
    if comparison is None:
        raise TypeError("a bound must come from a comparison")
    return comparison


def _bound(belief: Belief, is_lower: bool) -> tuple[Theorem, fmpq]:
    """The theorem behind a bound, and the factor that turns its polynomial into the form less the bound."""
    comparison, premise = _comparison(belief), belief.proof()
    if constraint(premise.conclusion) != (comparison.polynomial, comparison.relation):
        premise = restate(premise, belief.literal.term)
    if not comparison.rounded:
        return premise, ONE
    atoms = Atoms()
    atoms.include(comparison.atoms)
    sign, step = ONE if is_lower else -ONE, comparison.step
    limit = comparison.lower / step - (0 if is_lower else 1)
    goal = (s.GE if is_lower else s.LE)(atoms.term(scaled(comparison.form, 1 / step), INT), number(limit, INT))
    return combine(goal, (premise,), [(sign, (0,), ()), (step, (1,), ())]), sign * step


def learn(conflict: Conflict, decisions: Sequence[Belief]) -> Lemma:
    """The lemma that the last of these decisions fails if the others hold."""
    terms = [decision.literal.term for decision in decisions[:-1]]
    goal = negate(decisions[-1].literal.term)
    made: list[Theorem] = []

    def build(*proofs: Theorem) -> Theorem:
        if not made:
            made.append(conflict.refute(decisions[-1], goal))
        derived = [proof for proof in proofs if proof.rule != "assume"]
        return apply(discharge(made[0], [proof.conclusion for proof in derived]), (), derived) if derived else made[0]

    return Lemma(terms, goal, build)
