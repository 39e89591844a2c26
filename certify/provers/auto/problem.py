"""A goal without quantifiers, attacked in stages that each add facts and call the ground solver."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import partial
from itertools import combinations

from certify.kernel import symbols as s
from certify.kernel.logic import assume, discharge
from certify.kernel.normal import TRUTH, meaning
from certify.kernel.terms import Term, subterms
from certify.kernel.theorem import Theorem
from certify.kernel.types import INT, PROP, REAL
from certify.provers.auto.cases import by_cases_of, by_events
from certify.provers.auto.context import Context
from certify.provers.auto.instances import BACKGROUND, FOCUS, GOAL, Index, all_but_one, anchored, completions
from certify.provers.auto.matching import Binding
from certify.provers.auto.operators import Operator, operators_in, times_one
from certify.provers.auto.pointwise import lifts, pointwise, sign, termwise
from certify.provers.auto.rules import Rule, written_name
from certify.provers.auto.shapes import is_predicate, is_quantified, is_transparent
from certify.provers.auto.simplify import learn, simplified, simplified_triggers, simplifier, step_back
from certify.provers.auto.telescoping import splits, telescopes
from certify.provers.derived import conjuncts_of, transport
from certify.provers.expressions import COMPARISONS
from certify.provers.ground import solve
from certify.provers.search import ENDLESS, Effort


class Depth(IntEnum):
    SHALLOW = 0  # the facts at hand
    SIDE = 1  # also simplification, instances at the goal's own terms, and comparison under a binder
    MAIN = 2  # everything


Prove = Callable[[Term, Context, Depth], Theorem | None]
Stage = Callable[[], Theorem | None]
_INSTANCES = 8  # of one rule in one round
_WORK = {Effort.LINEAR: 3_000, Effort.PRODUCTS: 3_000, Effort.FULL: 60_000}
_SUBGOAL_WORK = 5_000
_PATIENT_WORK = 30_000  # for a subgoal of a thorough attempt that is no guess
_HASTY_WORK = 20_000  # for the ground solver at full effort, at the end of a hasty attempt
_LETDOWNS = 2
GLANCE = 100  # what a hasty attempt spends on a premise that it may well not need


def _is_structural(goal: Term) -> bool:
    """Whether the goal equates two things that are not numbers, which nonlinear arithmetic will hardly show."""
    return goal.symbol is s.EQ and goal.args[0].type not in (INT, REAL, PROP)


class Problem:
    """`equation` takes the goal as `written` to its simplified form; the terms of both attract instances."""

    def __init__(self, written: Term, equation: Theorem | None, context: Context, depth: Depth, prove: Prove) -> None:
        self.written, self.equation = written, equation
        self.goal = equation.conclusion.args[1] if equation else written
        self.start, self.context, self.depth, self.prove = context, context, depth, prove
        self.index = Index().add([self.goal, written], GOAL)
        self.linear: Theorem | None = None  # `goal ==` its form with sums and expectations expanded
        self._used: set[object] = set()
        self._expanded = 0

    def solve(self) -> Theorem | None:
        """A proof of the goal as written."""
        proof = self._search()
        return transport(proof, self.equation) if proof and self.equation and proof.conclusion is self.goal else proof

    def _search(self) -> Theorem | None:
        main = self.depth is Depth.MAIN
        if is_predicate(self.goal) and not main:
            return None if is_transparent(self.goal.symbol) else self._ground(Effort.LINEAR)
        if not self.context.cited and (proof := self._ground(Effort.LINEAR)):
            return proof
        if self.depth is Depth.SHALLOW or (self.context.evaluating and meaning(self.goal) == -TRUTH):
            return self._ground(Effort.LINEAR)
        self.enriched()
        if proof := self._ground(Effort.LINEAR):
            return proof
        if self._is_ripe() and (proof := self._as_written(Effort.PRODUCTS) or self._ground(Effort.PRODUCTS)):
            return proof
        for stage in self._stages():
            if proof := stage() or self._ground(Effort.LINEAR):
                return proof
            if (main or not self.context.hasty) and self._is_ripe() and (proof := self._ground(Effort.PRODUCTS)):
                return proof
        return self._last_resort() if main else None

    def _last_resort(self) -> Theorem | None:
        """The ground solver at full effort. Guesses, and in haste all subgoals, get that until a few have failed."""
        context, workshop = self.context, self.context.workshop
        if proof := self._as_written(Effort.PRODUCTS) or self._ground(Effort.PRODUCTS):
            return proof
        if not context.guessed:
            workshop.notes.setdefault("stuck", ("the search came down to", self.goal))
        if context.hasty:
            affordable = (len(workshop.open) == 1 or not workshop.letdowns) and not is_predicate(self.goal)
        else:
            affordable = (not context.guessed or workshop.letdowns < _LETDOWNS) and not self._is_stranger()
        if affordable:
            if proof := self._ground(Effort.FULL) or self._as_written(Effort.FULL):
                return proof
            workshop.letdowns += 1
        return None

    def _is_stranger(self) -> bool:
        """Whether a subgoal is a predicate that no fact mentions, which only a contradiction could give."""
        facts = [fact.conclusion for fact in self.context.facts]
        is_subgoal = len(self.context.workshop.open) > 1
        return is_subgoal and is_predicate(self.goal) and not any(self.goal in subterms(fact) for fact in facts)

    def _stages(self) -> list[Stage]:
        """The ways to add facts, or to prove the goal outright, in the order in which to try them."""
        if self.depth is not Depth.MAIN:
            inside: list[Stage] = [self._expand, self._pointwise] if self._operators(self.goal) else []
            return [self._instantiate, self._signs, *inside]
        stages: list[Stage] = [self._unroll, self._expand, self._pointwise, self._lift, self._signs]
        mixed = len({meaning(operator.function) for operator, _ in self._operators(self.goal)}) > 1
        stages.insert(2 if mixed else len(stages), self._exchange)
        stages += [] if self.context.hasty else [self._bounds, self._tails, self._equate]
        return [*stages, self._instantiate, partial(self._pointwise, Depth.MAIN), self._split]

    def _is_ripe(self) -> bool:
        """Whether to try nonlinear arithmetic yet. In haste, it waits until some fact mentions each sum of the goal."""
        if not self.context.hasty:
            return True
        lone = {meaning(term) for _, term in self._operators(self._goals()[-1])}
        facts = [fact.conclusion for fact in self.context.facts] if lone else []
        return lone <= {meaning(term) for _, term in self._operators(*facts)}

    def enriched(self) -> Context:
        """The context with a first round of instances."""
        if self.depth is Depth.MAIN:
            self.index.add([fact.conclusion for fact in self.context.focus], FOCUS)
            self.index.add([fact.conclusion for fact in reversed(self.context.facts)], BACKGROUND)
        self._instantiate()
        return self.context

    def _ground(self, effort: Effort) -> Theorem | None:
        goal = self.linear.conclusion.args[1] if self.linear else self.goal
        proof = self._solve(goal, effort)
        return transport(proof, self.linear) if proof and self.linear else proof

    def _as_written(self, effort: Effort) -> Theorem | None:
        """Simplification may have taken apart the very terms that the facts speak of."""
        return self._solve(self.written, effort) if self.depth is Depth.MAIN and self.equation else None

    def _solve(self, goal: Term, effort: Effort) -> Theorem | None:
        facts = self.context.facts + self.context.quantified
        work = _HASTY_WORK if self.context.hasty and effort is Effort.FULL else _WORK[effort]
        work //= 1 if self.depth is Depth.MAIN else 5
        if effort is Effort.FULL and not self.context.hasty:  # the solver shares out what it is told that it has
            work = min(work, self.context.search.work)
        task, unsolved = (goal, effort, *[fact.conclusion for fact in facts]), self.context.workshop.unsolved
        if unsolved.get(task, 0) >= work or (effort > Effort.LINEAR and _is_structural(goal)):
            return None
        search = self.context.search
        before = search.work
        proof = search.attempt(work, lambda share: solve(goal, facts, share, effort))
        if proof is None:  # a search that ended far short of its budget would end the same way with more
            unsolved[task] = ENDLESS if before - search.work < work // 3 else work
        return proof

    def _operators(self, *terms: Term) -> list[tuple[Operator, Term]]:
        return list(dict.fromkeys(found for term in terms for found in operators_in(term, self.context)))

    def _learn(self, theorems: Sequence[Theorem]) -> None:
        before = len(self.context.facts)
        self.context = learn(self.context, theorems)
        if self._expanded:
            self._expand_facts()
        self.index.add([fact.conclusion for fact in self.context.facts[before:]], BACKGROUND)

    def _instantiate(self) -> None:
        context, main = self.context, self.depth is Depth.MAIN
        for rule in context.cited:
            bindings = self._bindings(rule, guessing=main)
            if main and not (
                bindings and context.hasty
            ):  # a pattern may ask for a product where the goal has a single factor
                self.index.add([times_one(term, context) for _, term in self._operators(self.goal)], BACKGROUND)
                bindings = self._bindings(rule, guessing=True)
            found = self._instances(rule, bindings, Depth.SIDE if main else Depth.SHALLOW)
            if main and bindings and not found and rule not in self._used:
                found = self._instances(rule, bindings[:2], Depth.MAIN)
            if found:
                self._used.add(rule)
            elif main and not bindings:
                names = ", ".join(written_name(unknown) for unknown in rule.missing(rule.given))
                context.workshop.notes.setdefault(rule.name, (f"found no values for all of {names}; give some", None))
            self._learn(found)
        found = []
        for rule in context.rules:
            if all(rule.theorem is not other.theorem for other in context.cited):
                bindings = self._bindings(rule, guessing=False)
                found += self._instances(rule, bindings, Depth.SIDE if main else Depth.SHALLOW)
        for rule in context.workshop.automatic["fact"]:
            found += self._instances(rule, anchored(rule, self.index, self.context)[:_INSTANCES], Depth.SHALLOW)
        self._learn(found)

    def _bindings(self, rule: Rule, *, guessing: bool) -> list[Binding]:
        more = simplified_triggers(rule, self.context)
        return completions(rule, rule.given, self.index, self.context, guessing=guessing, more=more)[:_INSTANCES]

    def _instances(self, rule: Rule, bindings: Sequence[Binding], depth: Depth) -> list[Theorem]:
        found = []
        for binding in bindings:
            key = rule, depth, rule.values(binding)
            if key not in self._used and meaning(binding.resolve(rule.conclusion)) not in self.context.known:
                self._used.add(key)
                if theorem := self._instance(rule, binding, depth):
                    found.append(theorem)
        return found

    def _instance(self, rule: Rule, binding: Binding, depth: Depth) -> Theorem | None:
        """The instance with its premises proved. Those the ground solver could settle may stay as antecedents."""
        context, cited = self.context, rule in self.context.cited
        if depth is Depth.MAIN:
            context = context.but(cited=tuple(other for other in context.cited if other.name != rule.name))
        proofs, left_over = [], []
        premises = [binding.resolve(premise) for premise in rule.premises]
        for premise in sorted(premises, key=lambda p: not is_predicate(p)):
            proof = context.recall(premise)
            arithmetical = proof is None and self._is_arithmetical(premise)
            if proof is None and (cited or not arithmetical or self._needs_context(binding.resolve(rule.conclusion))):
                work = GLANCE if context.hasty and not (cited and self.depth is Depth.MAIN) else _SUBGOAL_WORK
                proof = context.workshop.attempt(work, partial(self.prove, premise, context, depth))
            if proof is None:
                if cited:
                    context.workshop.notes.setdefault(rule.name, ("could not show its premise", premise))
                if not arithmetical:
                    return None
                left_over.append(premise)
            proofs.append((premises.index(premise), proof or assume(premise)))
        by_position = dict(proofs)
        theorem = rule.instantiate(binding, [by_position[premises.index(premise)] for premise in premises])
        if cited and not left_over:
            context.workshop.notes[rule.name] = "gave", theorem.conclusion
        return discharge(theorem, left_over) if left_over else theorem

    def _needs_context(self, claim: Term) -> bool:
        """Whether the claim is of little use behind an antecedent."""
        return is_quantified(claim) or is_predicate(claim) or bool(self._operators(claim))

    def _is_arithmetical(self, premise: Term) -> bool:
        if any(map(is_predicate, conjuncts_of(premise))) and (equation := simplifier(self.context).equation(premise)):
            premise = equation.conclusion.args[1]
        return not is_quantified(premise) and not any(p.symbol and is_predicate(p) for p in conjuncts_of(premise))

    def _expand(self) -> None:
        """Push sums and expectations through sums and constant factors, in the goal and in the facts."""
        if self._operators(self.goal, *[fact.conclusion for fact in self.context.focus]) or self.goal is s.FALSE:
            self.linear = simplifier(self.context, linear=True).equation(self.goal)
            if self.linear:
                self.index.add([self.linear.conclusion.args[1]], GOAL)
            self._expand_facts()
            if proof := self._ground(Effort.LINEAR):
                self._learn([proof])
            else:
                self._telescope()
                self._instantiate()

    def _telescope(self) -> None:
        if self._expanded and self.depth is Depth.MAIN:
            found = self._operators(*self._goals(), *[fact.conclusion for fact in self.context.facts])
            context = self.context
            self._learn(context.workshop.attempt(_SUBGOAL_WORK // 5, lambda: list(telescopes(found, context))) or [])

    def _expand_facts(self) -> None:
        context = self.context
        fresh = [fact for fact in context.facts[self._expanded :] if self._operators(fact.conclusion)]
        self.context = context.knowing([simplified(fact, context, linear=True) for fact in fresh])
        self.index.add([fact.conclusion for fact in self.context.facts[len(context.facts) :]], BACKGROUND)
        self._expanded = len(self.context.facts) or 1

    def _at_depth(self, depth: Depth) -> Callable[[Term, Context], Theorem | None]:
        """A prover for subgoals, none of which can use up the budget of the others."""

        def prove(goal: Term, context: Context) -> Theorem | None:
            patient = depth is Depth.MAIN and not context.hasty and not context.guessed
            work = _PATIENT_WORK if patient else _SUBGOAL_WORK * (1 + depth)
            return context.workshop.attempt(work, partial(self.prove, goal, context, depth))

        return prove

    def _pointwise(self, depth: Depth = Depth.SIDE) -> Theorem | None:
        if not self._operators(self.goal):
            return None
        likely = dict.fromkeys(
            simplified(fact, self.context).conclusion for fact in (*self.context.focus, *self._derived())
        )
        unused = [claim for claim in likely if claim not in self.context.subtracted and self._operators(claim)]
        helpers = [fact for claim in unused if (fact := self.context.recall(claim))][:6]
        guessing = depth is Depth.SIDE or not self.context.hasty
        return pointwise(self.goal, self.context, self._at_depth(depth), helpers, guessing=guessing)

    def _derived(self) -> tuple[Theorem, ...]:
        """The facts that the step's hints gave."""
        return self.context.facts[len(self.start.facts) :] if self.context.cited else ()

    def _goals(self) -> list[Term]:
        return [self.goal, *([self.linear.conclusion.args[1]] if self.linear else [])]

    def _signs(self) -> None:
        """Show that the goal's sums and expectations are positive where that matters, or else nonnegative."""
        if self.context.hasty and self.goal.symbol is s.EQ:
            return
        found, prove = [], self._at_depth(Depth.SHALLOW if self.context.hasty else Depth.SIDE)
        divisors = [t.args[-1] for t in subterms(self.goal) if t.symbol in (s.DIV, s.LOG, s.GT, s.LT) and t.args]
        strict = {term for _, term in self._operators(*divisors, *(self.goal.args if self.goal.symbol is s.GT else ()))}
        for _, term in self._operators(*self._goals(), *self._bounding_domains())[:8]:
            for strictly in (True, False) if term in strict else (False,):
                attempt = partial(sign, term, self.context, prove, strict=strictly)
                if proof := self.context.workshop.attempt(_SUBGOAL_WORK // 5, attempt):
                    found.append(proof)
                    break
        self._learn(found)

    def _bounding_domains(self) -> list[Term]:
        """The facts that may bound, by a sum, something under one of the goal's roots or logarithms."""
        if self.context.hasty or self.depth is not Depth.MAIN:
            return []
        under = {v for t in subterms(self.goal) if t.symbol in (s.SQRT, s.LOG) for v in t.free if v.type is REAL}
        claims = [fact.conclusion for fact in self.start.facts]
        return [claim for claim in claims if claim.symbol in COMPARISONS and not under.isdisjoint(claim.args)]

    def _bounds(self) -> None:
        for rule in self.context.workshop.automatic["bound"]:
            self._learn(self._instances(rule, anchored(rule, self.index, self.context)[:4], Depth.SIDE))

    def _tails(self) -> None:
        """Split the longer of two sums of the same terms, and show that its tail is nonnegative if it is."""
        own = self._operators(*self._goals())
        others = self._operators(*[fact.conclusion for fact in self.context.focus])
        for whole in splits(own, others, self.context):
            tail = whole.conclusion.args[1].args[1]
            positive = partial(sign, tail, self.context, self._at_depth(Depth.SIDE), strict=False)
            self._learn([whole, *filter(None, [self.context.workshop.attempt(_SUBGOAL_WORK // 5, positive)])])

    def _exchange(self) -> Theorem | None:
        """Swap the order of nested sums and expectations."""
        terms = [*self._goals(), *[simplified(f, self.context, linear=True).conclusion for f in self.context.focus]]
        for _ in range(2):
            index, before = Index().add(terms[::-1], GOAL), len(self.context.facts)
            for rule in self.context.workshop.automatic["exchange"]:
                self._learn(self._instances(rule, anchored(rule, index, self.context)[:4], Depth.SIDE))
            terms = [fact.conclusion for fact in self.context.facts[before:]]
            if not terms:
                break
            self._instantiate()
            if proof := self._ground(Effort.PRODUCTS):
                return proof
        return None

    def _lift(self) -> None:
        """Sum, or take the expectation of, a cited or recent comparison that holds at every point."""
        problem = [*self._goals(), *[fact.conclusion for fact in self.context.focus]]
        operators = dict.fromkeys(operator for operator, _ in self._operators(*problem))
        rules = dict.fromkeys([*self.context.cited, *self.context.rules[-2:]])
        goals = [
            lifted
            for rule in rules
            for binding in all_but_one(rule, self.index, self.context)
            for lifted in lifts(binding.resolve(rule.conclusion), operators)
        ]
        before = self.context
        self._learn_termwise(goals, _SUBGOAL_WORK)
        if self.context is not before:
            self._telescope()

    def _learn_termwise(self, goals: Sequence[Term], work: int) -> None:
        attempts = [partial(termwise, goal, self.context, self._at_depth(Depth.SIDE)) for goal in goals[:6]]
        self._learn([theorem for attempt in attempts if (theorem := self.context.workshop.attempt(work, attempt))])

    def _unroll(self) -> None:
        """Unfold a recursion at `n` once, where the problem also has it at `n - 1`."""
        steps = [step_back(term, self.index, self.context) for term in list(self.index.weights)]
        self._learn([step for step in steps if step])

    def _equate(self) -> None:
        """Show that two sums or expectations in the problem are equal because their terms are."""
        derived = () if self.context.guessed else self._derived()
        own = self._operators(self.goal, *[fact.conclusion for fact in derived])
        others = self._operators(*[fact.conclusion for fact in (*self.context.focus, *self.start.facts[::-1])])
        pairs = [*combinations(own, 2), *[(a, b) for a in own for b in others if b not in own]]
        equations = [s.EQ(a, b) for (first, a), (second, b) in pairs if first == second and meaning(a) != meaning(b)]
        equations.sort(key=lambda equation: len(equation.args[0].free ^ equation.args[1].free))
        self._learn_termwise(equations, _SUBGOAL_WORK // 5)

    def _split(self) -> Theorem | None:
        prove = self._at_depth(self.depth)
        return by_events(self.goal, self.start, prove) or by_cases_of(self.goal, self.start, prove)
