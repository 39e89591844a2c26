"""Why the solver believes each literal, and the kernel proofs made from that once a search has succeeded."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.arithmetic import Summand, combine, constraint
from certify.kernel.logic import apply, assume, discharge, propagate
from certify.kernel.normal import ONE, Polynomial
from certify.kernel.terms import Term
from certify.kernel.theorem import Theorem
from certify.provers.atoms import Atoms, scaled
from certify.provers.derived import negate, restate
from certify.provers.ground.facts import Fact, Part, contradiction, rounded, stated
from certify.provers.ground.literals import Literal, literal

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

    @property
    def is_consequent(self) -> bool:
        """Whether it is what a lemma concludes."""
        return self.lemma is not None and self.literal is self.lemma.options[-1]

    @property
    def denies_equation(self) -> bool:
        """Whether it says that the goal, or a part of it that is an equation, fails."""
        return self.levels == 1 and self.literal.core.symbol is s.EQ and not self.literal.holds

    def _is_root(self) -> bool:
        return self.is_consequent or not self.causes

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

    def bound(self, is_lower: bool = True) -> Fact[Polynomial]:
        """A comparison as a fact about its polynomial, rounded if need be; as an upper bound, with signs changed."""
        comparison = self.literal.comparison
        if comparison is None:
            raise TypeError("a bound must come from a comparison")

        def build() -> Theorem:
            proof, term = self.proof(), self.literal.term
            return proof if constraint(proof.conclusion) == constraint(term) else restate(proof, term)

        if comparison.relation == "!=":
            return stated(self.literal.term, build)
        fact = Fact(comparison.polynomial, comparison.relation, build)
        if not is_lower:
            fact = fact.turned(scaled(comparison.polynomial, -ONE))
        if not comparison.rounded:
            return fact
        atoms = Atoms()
        atoms.include(comparison.atoms)
        return rounded(fact, atoms)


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
    """Beliefs that cannot all hold: by propagation, by adding their bounds with these `weights`, or by `absurd`."""

    beliefs: Sequence[Belief]
    weights: Sequence[fmpq] = ()
    absurd: Theorem | None = None

    def refute(self, decision: Belief | None, goal: Term) -> Theorem:
        """Prove `goal`, which is the negation of `decision`, or anything if there is no decision to blame."""
        denial = decision.proof() if decision else None
        absurd = self.absurd
        if self.weights:
            pairs = zip(self.beliefs, self.weights, strict=True)
            absurd = contradiction([Part(abs(weight), [belief.bound(weight > 0)]) for belief, weight in pairs])
        elif absurd is None:
            roots = _roots(self.beliefs)
            if (others := _apart_from(denial, roots)) is not None:
                return next((root for root in others if root.conclusion is goal), None) or propagate(goal, others)
            absurd = propagate(s.FALSE, roots)
        return _denying(absurd, denial, goal)


def _apart_from(denial: Theorem | None, premises: Sequence[Theorem]) -> tuple[Theorem, ...] | None:
    """The other premises, unless one of them rests on the denial."""
    others = tuple(premise for premise in premises if premise is not denial)
    return None if denial and any(denial.conclusion in other.hypotheses for other in others) else others


def _denying(absurd: Theorem, denial: Theorem | None, goal: Term) -> Theorem:
    """`goal`, from a contradiction that may assume its `denial`. A last sum that uses it directly is redone."""
    if absurd.rule == "combine" and (denial is None or constraint(s.NOT(goal)) == constraint(denial.conclusion)):
        _, premises, summands = cast(tuple[Term, Sequence[Theorem], Sequence[Summand]], absurd.arguments)
        if (others := _apart_from(denial, premises)) is not None:
            moved = [len(others) if premise is denial else others.index(premise) for premise in premises]
            return combine(goal, others, [(w, [moved[i] for i in factors], rest) for w, factors, rest in summands])
    return propagate(goal, (discharge(absurd, [denial.conclusion]) if denial else absurd,))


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
