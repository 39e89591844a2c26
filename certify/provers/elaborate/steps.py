"""What each kind of step does."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

from certify.errors import Failure, InputError, ProofError
from certify.kernel import symbols as s
from certify.kernel.definitions import unfold
from certify.kernel.errors import LimitError
from certify.kernel.logic import chain, propagate
from certify.kernel.normal import is_numeric
from certify.kernel.terms import Term, app, subterms
from certify.kernel.theorem import Theorem, given
from certify.kernel.types import INT, PROP, REAL
from certify.provers.auto.context import Workshop
from certify.provers.auto.shapes import formulas_in, is_quantified, quantities_in
from certify.provers.auto.step import Hints, prove_step, start
from certify.provers.derived import by_cases, conjuncts_of, exists_elim, exists_intro, negate, split, transport
from certify.provers.elaborate.failures import explain, facts_in_scope, is_about_numbers, refute
from certify.provers.elaborate.hints import read_hints
from certify.provers.elaborate.induction import by_induction, uninherited
from certify.provers.elaborate.state import Finish, State, StepError, introduce
from certify.provers.ground import solve
from certify.provers.search import Effort
from certify.syntax import steps as written
from certify.syntax.scope import Scope, Statement
from certify.syntax.steps import Step
from certify.syntax.tree import Expression, binder_names

_RELATIONS = {"==": s.EQ, "<=": s.LE, "<": s.LT, ">=": s.GE, ">": s.GT}
_RECENT = 2  # the last facts count as cited
_FORMULA_WORK = 6_000  # for a try with formulas written out, at a goal about more than numbers
_UNFOLDING_WORK = 1_500


class Lemmas(Protocol):
    def theorem(self, name: str, /) -> Theorem: ...

    def automatic(self) -> Iterable[tuple[str, Sequence[str]]]: ...


def prove_theorem(
    statement: Statement, proof: tuple[Step, ...], scope: Scope, lemmas: Lemmas, file: str, line: int
) -> Theorem:
    """The statement as a theorem. Raises `ProofError` with every step that fails."""
    elaborator = _Elaborator(file)
    state = State(scope, start(lemmas.theorem, lemmas.automatic()))
    goal, state, finish = introduce(statement.term, state, statement.variables, statement.hypotheses)
    theorem = finish(elaborator.follow(goal, state, proof, line))
    if elaborator.failures:
        raise ProofError(elaborator.failures)
    return theorem


def _pretend(goal: Term) -> Theorem:
    """Stands in for a failed proof so that later steps can be tried. No certificate can hold it."""
    return propagate(goal, [given("postulate", "a failed step", s.FALSE)])


class _Elaborator:
    def __init__(self, file: str) -> None:
        self.file = file
        self.failures: list[Failure] = []

    def follow(self, goal: Term, state: State, steps: Sequence[Step], line: int) -> Theorem:
        """Prove `goal` by a block of steps. A block that does not end the proof is followed by an implicit `by`."""
        state.notation.remember(goal)
        undo: list[Finish] = []
        proof: Theorem | None = None
        closing = () if steps and isinstance(steps[-1], written.By | written.Induction) else [written.By(line, ())]
        for step in (*steps, *closing):
            try:
                if proof is not None:
                    raise StepError("the goal is already proved above this step")
                if isinstance(step, written.By):
                    proof = self._by(goal, state, step)
                elif isinstance(step, written.Induction):
                    proof = self._induction(goal, state, step)
                else:
                    goal, state = self._advance(goal, state, step, undo)
            except (StepError, InputError, LimitError) as error:
                cause = error.cause if isinstance(error, InputError) else str(error)
                place = error.line if isinstance(error, InputError) and error.line else step.line
                self.failures.append(Failure(self.file, place, cause, state.show(goal), facts_in_scope(state)))
                break
        proof = proof or _pretend(goal)
        for finish in reversed(undo):
            proof = finish(proof)
        return proof

    def _by(self, goal: Term, state: State, step: written.By) -> Theorem:
        recent = [part for fact in state.facts[-_RECENT:] for part in split(fact) if not is_quantified(part.conclusion)]
        attempt = partial(prove_step, goal, state.context.but(focus=tuple(recent[::-1])))
        hints = read_hints(step.hints, state)
        proof = attempt(hints, hasty=True)
        if proof is None and (formulas := formulas_in(goal, *[f.conclusion for f in state.facts]) - hints.unfolding):
            unfolded = partial(attempt, replace(hints, unfolding=hints.unfolding | formulas), hasty=True)
            proof = unfolded() if is_about_numbers(goal) else state.context.workshop.attempt(_FORMULA_WORK, unfolded)
        found = None if proof else refute(goal, state)
        if proof is None and (found is None or found.caveat):
            proof = attempt(hints, hasty=False)
            proof = proof or _by_definitions(goal, hints, attempt, state.context.workshop)
        if proof is None:
            self.failures.append(explain(self.file, step.line, goal, state, found))
        return proof or _pretend(goal)

    def _induction(self, goal: Term, state: State, step: written.Induction) -> Theorem:
        """If the induction fails, try it without the hypotheses that would keep `ih` from applying."""
        before = len(self.failures)
        proof = by_induction(goal, state, step, self.follow)
        if len(self.failures) > before and (obstacles := uninherited(state, step)):
            again = _Elaborator(self.file)
            other = by_induction(goal, state.without(obstacles), step, again.follow)
            if not again.failures:
                del self.failures[before:]
                return other
        return proof

    def _claim(self, expression: Expression, state: State, proof: Sequence[Step], line: int) -> Theorem:
        claim = state.read(expression, PROP)
        goal, inner, finish = introduce(claim, state, binder_names(expression))
        return finish(self.follow(goal, inner, proof, line))

    def _advance(self, goal: Term, state: State, step: Step, undo: list[Finish]) -> tuple[Term, State]:
        """The goal and the state after a step that does not end the block."""
        scope = state.scope
        match step:
            case written.Let():
                return goal, replace(state, scope=scope.bind(step.name, state.read(step.value)))
            case written.Have():
                return goal, state.having(step.name, self._claim(step.claim, state, step.proof, step.line))
            case written.Calc():
                return goal, state.having(step.name, self._calc(state, step))
            case written.Fix():
                goal, state, finish = introduce(_exposed(goal, (s.FORALL, s.IMPLIES), undo), state, step.names)
                undo.append(finish)
                return goal, state
            case written.Take():
                for expression in step.witnesses:
                    goal = _take(_exposed(goal, (s.EXISTS,), undo), expression, scope, undo)
                return goal, state
            case written.Obtain():
                return goal, self._obtain(goal, state, step, undo)
            case written.Case():
                condition = state.read(step.condition, PROP)
                first = self.follow(goal, state.assuming(step.name, condition), step.proof, step.line)
                undo.append(lambda second: by_cases(goal, condition, first, second))
                return goal, state.assuming(None, negate(condition))
            case written.Suppose():
                condition = state.read(step.claim, PROP)
                other = self.follow(goal, state.assuming(None, negate(condition)), (), step.line)
                undo.append(lambda absurd: by_cases(goal, condition, absurd, other))
                return s.FALSE, state.assuming(step.name, condition)
        raise StepError("this step cannot stand here")

    def _obtain(self, goal: Term, state: State, step: written.Obtain, undo: list[Finish]) -> State:
        existence = self._claim(step.existence, state, step.proof, step.line)
        search = state.context.search
        for position, name in enumerate(step.names):
            claim = existence.conclusion
            if claim.symbol is s.AND:  # the range of the variable before
                existence = propagate(conjuncts_of(claim)[-1], [existence])
            predicate = existence.conclusion.args[0]
            variable = state.context.fresh(name, predicate.type.args[0], goal, predicate)
            undo.append(partial(exists_elim, existence, variable, search=search))
            last = position == len(step.names) - 1
            state = state.fixing(name, variable).naming_parts(predicate, variable)
            state = state.assuming(step.name if last else None, app(predicate, variable))
            existence = state.facts[-1]
        return state

    def _calc(self, state: State, step: written.Calc) -> Theorem:
        expressions = [step.first, *[link.right for link in step.links]]
        terms = [state.read(step.first)]
        kind = None if is_numeric(terms[0]) else terms[0].type
        terms += [state.read(expression, kind) for expression in expressions[1:]]
        if kind is None:
            kind = INT if all(_is_integer(e, state.scope) for e in expressions) else REAL
            terms = [state.read(expression, kind) for expression in expressions]
        signs = {link.relation for link in step.links} - {"=="}
        if len({sign[0] for sign in signs}) > 1 or (signs and not is_numeric(terms[0])):
            raise StepError("the links of a `calc` must compare numbers, all in the same direction, or be equations")
        links = [
            self.follow(_RELATIONS[link.relation](left, right), state, link.proof, link.line)
            for link, left, right in zip(step.links, terms, terms[1:], strict=False)
        ]
        if not signs:
            return chain(links[0], links[1:]) if len(links) > 1 else links[0]
        whole = _RELATIONS[min(signs, key=len)](terms[0], terms[-1])
        proof = links[0] if len(links) == 1 else solve(whole, links, state.context.search, Effort.LINEAR)
        if proof is None:
            raise StepError("the links of this `calc` are too large to join")
        return proof


def _by_definitions(
    goal: Term, hints: Hints, attempt: Callable[..., Theorem | None], workshop: Workshop
) -> Theorem | None:
    """A last, brief try with the goal's quantities unfolded. The notes on the step as written are kept."""
    quantities, notes = quantities_in(goal) - hints.unfolding, dict(workshop.notes)
    unfolded = partial(attempt, replace(hints, unfolding=hints.unfolding | quantities), hasty=False)
    proof = workshop.attempt(_UNFOLDING_WORK, unfolded) if quantities else None
    workshop.notes = notes
    return proof


def _is_integer(expression: Expression, scope: Scope) -> bool:
    try:
        return not any(t.symbol is s.POW for t in subterms(scope.term(expression, INT)))
    except InputError:
        return False


def _exposed(goal: Term, wanted: tuple[object, ...], undo: list[Finish]) -> Term:
    """The goal, with definitions unfolded until it starts with one of the wanted symbols."""
    while goal.symbol not in wanted and goal.symbol and isinstance(goal.symbol.definition, Term):
        equation = unfold(goal)
        undo.append(partial(transport, equation=equation))
        goal = equation.conclusion.args[1]
    return goal


def _take(goal: Term, expression: Expression, scope: Scope, undo: list[Finish]) -> Term:
    if goal.symbol is not s.EXISTS:
        raise StepError("`take` needs a goal that starts with `exists`")
    witness = scope.term(expression, goal.args[0].type.args[0])
    undo.append(partial(exists_intro, goal, [witness]))
    return app(goal.args[0], witness)
