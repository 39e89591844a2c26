"""Search by case splits with backjumping, over linear arithmetic in which each monomial is a variable.

Whenever the cases chosen have a linear model, the theories look at it in turn and add the lemmas it breaks.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial

from flint import fmpq

from certify.kernel.normal import ONE, TRUTH, ZERO, Monomial, Polynomial
from certify.kernel.symbols import TRUE
from certify.kernel.terms import Term
from certify.kernel.theorem import Theorem
from certify.provers.atoms import Atoms, scaled
from certify.provers.derived import negate, trivially
from certify.provers.ground.linear import Form, Linear
from certify.provers.ground.literals import Comparison, Literal, literal
from certify.provers.ground.reasons import Belief, Builder, Conflict, Lemma, learn
from certify.provers.search import Search

Theory = Callable[["Solver"], object]
Clause = Lemma | Belief  # a belief here is a disjunction


class _ClashError(Exception):
    def __init__(self, conflict: Conflict) -> None:
        self.conflict = conflict


class Solver:
    """One attempt to derive `goal` from `facts`."""

    def __init__(self, goal: Term, facts: Sequence[Theorem], search: Search) -> None:
        self.goal, self.facts, self.search = goal, facts, search
        self.atoms = Atoms()
        self.beliefs: dict[int, Belief] = {TRUTH: Belief(literal(TRUE), (), Lemma((), TRUE, partial(trivially, TRUE)))}
        self.linear: Linear[Belief] = Linear(search.spend, self.atoms.rank.__getitem__, self.atoms.is_integer)
        self._forms: dict[Comparison, Form] = {}
        self._levels: list[tuple[Belief, int, int, int]] = []  # a decision, and the sizes of the state before it
        self._lemmas: list[Lemma] = []
        self._disjunctions: list[Belief] = []
        self._open: list[Clause] = []
        self._done: set[Hashable] = set()
        self._counts: dict[Hashable, int] = {}
        self._changes = 0

    # What the theories use.

    def once(self, *key: Hashable) -> bool:
        """True the first time that it is called with this key."""
        fresh = key not in self._done
        self._done.add(key)
        return fresh

    def allow(self, key: Hashable, times: int) -> bool:
        """True the first so many times that it is called with this key."""
        self._counts[key] = self._counts.get(key, 0) + 1
        return self._counts[key] <= times

    def add(self, antecedents: Sequence[Term], consequent: Term, build: Builder) -> None:
        """Add a lemma, to be proved by `build` from its antecedents if it turns out to be needed."""
        lemma = Lemma(antecedents, consequent, build)
        if self.once(*[option.key for option in lemma.options]):
            self.search.spend()
            self._lemmas.append(lemma)
            self._open.append(lemma)
            self._changes += 1

    def add_theorem(self, theorem: Theorem) -> None:
        self.add((), theorem.conclusion, lambda: theorem)

    def settle(self, proposition: Term) -> bool:
        """Whether `proposition` holds in the case at hand. If that is open, split on it, following the model."""
        case = literal(proposition)
        if case.key not in self.beliefs and -case.key not in self.beliefs:
            self._decide(case if self._agrees(case) else case.negation)
        return case.key in self.beliefs

    def comparisons(self) -> Iterator[tuple[Belief, Comparison]]:
        return ((b, b.literal.comparison) for b in list(self.beliefs.values()) if b.literal.comparison)

    def objects(self) -> list[Term]:
        """The opaque terms in the case at hand."""
        return list(dict.fromkeys([term for belief in self.beliefs.values() for term in belief.literal.objects]))

    def monomials(self) -> list[Monomial]:
        return list(dict.fromkeys([monomial for _, comparison in self.comparisons() for monomial in comparison.form]))

    def value(self, p: Polynomial) -> fmpq:
        return self.linear.value(p)

    def allows(self, p: Polynomial, strict: bool = False) -> bool:
        """Whether the linear constraints let `p`, which is no constant, be nonnegative, or positive if `strict`."""
        self.search.spend()
        return not self.linear.probe(self.linear.form(p), -p.get((), ZERO), strict, self.beliefs[TRUTH])

    def forces(self, p: Polynomial) -> bool:
        """Whether the linear constraints leave `p`, which is zero in the model, no other value."""
        return not any(p) or not (self.allows(p, True) or self.allows(scaled(p, -ONE), True))

    def refuted(self, absurd: Theorem) -> None:
        """Close the case at hand with a proof of `false` from the proofs of its beliefs."""
        decisions = [level[0] for level in self._levels if level[0].literal.term in absurd.hypotheses]
        raise _ClashError(Conflict(decisions, absurd=absurd))

    # The search.

    def run(self, theories: Sequence[Theory]) -> Theorem | None:
        self.search.spend(1 + len(self.facts) // 10)
        denial = literal(negate(self.goal))
        while True:
            try:
                if not self._levels:
                    self._start(denial)
                while self._advance(theories):
                    self.search.spend(1 + len(self.beliefs) // 60)
                return None
            except _ClashError as clash:
                conflict = clash.conflict
            levels = 0
            for belief in conflict.beliefs:
                levels |= belief.levels
            blamed = [level for level in range(len(self._levels)) if levels >> level & 1]
            decisions = [self._levels[level][0] for level in blamed]
            if levels <= 1:
                return conflict.refute(decisions[0] if decisions else None, self.goal)
            self.search.spend(1 + len(self._lemmas) // 40)
            self._lemmas.append(learn(conflict, decisions))
            self._backjump(blamed[-2] + 1 if len(blamed) > 1 else 1)

    def _start(self, denial: Literal) -> None:
        for fact in self.facts:
            belief = Belief(literal(fact.conclusion))
            belief.theorem = fact
            self._believe(belief)
        self._decide(denial)

    def _advance(self, theories: Sequence[Theory]) -> bool:
        self._propagate()
        self._check()
        changes = self._changes
        for clause in list(self._open):
            self._choose(clause)
        for theory in theories:
            if self._changes == changes:
                theory(self)
        return self._changes != changes

    def _believe(self, belief: Belief) -> None:
        believed = belief.literal
        if believed.key in self.beliefs:
            return
        if -believed.key in self.beliefs:
            raise _ClashError(Conflict((belief, self.beliefs[-believed.key])))
        self.beliefs[believed.key] = belief
        self._changes += 1
        if believed.comparison:
            self.atoms.include(believed.comparison.atoms)
            self._bound(belief, believed.comparison)
        elif believed.options:
            self._disjunctions.append(belief)
            self._open.append(belief)
        for part in believed.parts:
            self._believe(Belief(part, (belief,)))

    def _bound(self, belief: Belief, comparison: Comparison) -> None:
        if comparison.relation != "!=":
            if comparison not in self._forms:
                self._forms[comparison] = self.linear.form(comparison.form)
            self.linear.bound(self._forms[comparison], comparison.lower, comparison.strict, comparison.upper, belief)

    def _check(self) -> None:
        if blocks := self.linear.check():
            raise _ClashError(Conflict([belief for belief, _ in blocks], [weight for _, weight in blocks]))

    def _decide(self, case: Literal) -> None:
        belief = Belief(case)
        belief.levels = 1 << len(self._levels)
        self._levels.append((belief, len(self.beliefs), len(self._disjunctions), self.linear.simplex.mark()))
        self._believe(belief)

    def _backjump(self, level: int) -> None:
        _, beliefs, disjunctions, mark = self._levels[level]
        del self._levels[level:], self._disjunctions[disjunctions:]
        while len(self.beliefs) > beliefs:
            self.beliefs.popitem()
        self.linear.simplex.restore(mark)
        self._open = [*self._disjunctions, *self._lemmas]

    def _undecided(self, clause: Clause) -> list[Literal] | None:
        """The options still possible, or None if one holds."""
        beliefs, possible = self.beliefs, []
        for option in clause.options if isinstance(clause, Lemma) else clause.literal.options:
            if option.key in beliefs:
                return None
            if -option.key not in beliefs:
                possible.append(option)
        return possible

    def _force(self, clause: Clause, possible: list[Literal]) -> None:
        options = clause.options if isinstance(clause, Lemma) else clause.literal.options
        position = options.index(possible[0]) if possible else len(options) - 1
        causes = [self.beliefs[-option.key] for index, option in enumerate(options) if index != position]
        if isinstance(clause, Lemma):
            self._believe(Belief(options[position], causes, clause))
        else:
            self._believe(Belief(options[position], [clause, *causes]))

    def _propagate(self) -> None:
        changes = -1
        while changes != self._changes:
            changes, clauses, self._open = self._changes, self._open, []
            for clause in clauses:
                possible = self._undecided(clause)
                if possible is not None:
                    if len(possible) > 1:
                        self._open.append(clause)
                    else:
                        self._force(clause, possible)

    def _choose(self, clause: Clause) -> None:
        """Satisfy a clause as the model does, or else by its conclusion: a premise is proved only if it matters."""
        possible = self._undecided(clause)
        if possible is not None:
            if len(possible) > 1:
                self._decide(next((option for option in possible if self._agrees(option)), possible[-1]))
            else:
                self._force(clause, possible)

    def _agrees(self, case: Literal) -> bool:
        """Whether the model allows the literal."""
        if case.key in self.beliefs or -case.key in self.beliefs:
            return case.key in self.beliefs
        if comparison := case.comparison:
            self.atoms.include(comparison.atoms)
            return self.linear.satisfies(comparison.polynomial, comparison.relation)
        return any(map(self._agrees, case.options)) if case.options else all(map(self._agrees, case.parts))
