"""What is known at a line of a proof: names, facts, and how to undo the hypotheses made on the way there."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from certify.kernel import symbols as s
from certify.kernel.logic import assume, discharge, generalize
from certify.kernel.terms import Term, Var, app
from certify.kernel.theorem import Theorem
from certify.provers.auto.context import Context
from certify.provers.auto.rules import bound_name
from certify.provers.auto.simplify import learn
from certify.provers.derived import restate
from certify.syntax.scope import Scope

Finish = Callable[[Theorem], Theorem]
_LEARNING_WORK = 5_000  # for simplifying a new fact


class StepError(Exception):
    """A step makes no sense where it stands, so the rest of its block cannot be followed."""


@dataclass(frozen=True)
class State:
    scope: Scope
    context: Context
    facts: tuple[Theorem, ...] = ()  # as the source states them
    named: Mapping[str, Theorem] = field(default_factory=dict)

    def fixing(self, name: str, variable: Var) -> "State":
        return replace(self, scope=self.scope.bind(name, variable), context=self.context.fixing(variable))

    def having(self, name: str | None, fact: Theorem) -> "State":
        context = self.context.but(hypotheses=self.context.hypotheses | fact.hypotheses)
        context = context.workshop.attempt(_LEARNING_WORK, lambda: learn(context, [fact])) or context.knowing([fact])
        named = {**self.named, name: fact} if name else self.named
        return State(self.scope, context, (*self.facts, fact), named)

    def assuming(self, name: str | None, hypothesis: Term) -> "State":
        return self.having(name, assume(hypothesis))

    def without(self, hypotheses: Iterable[Term]) -> "State":
        """The state less these hypotheses and all that rests on them."""
        gone = frozenset(hypotheses)
        empty = Context(self.context.workshop).but(variables=self.context.variables)
        state = State(self.scope, empty, (), {n: f for n, f in self.named.items() if gone.isdisjoint(f.hypotheses)})
        for fact in self.facts:
            if gone.isdisjoint(fact.hypotheses):
                state = state.having(None, fact)
        return state


def introduce(
    goal: Term,
    state: State,
    variables: Iterable[str | Var | None],
    hypotheses: Iterable[str | None] = (),
    *,
    antecedents: int | None = None,
) -> tuple[Term, State, Finish]:
    """Fix the goal's leading variables, one for each entry of `variables`, and assume the antecedents among and after.

    An entry is a name, a variable to use again, or None for the goal's own name. `antecedents` caps their number.
    """
    whole, pending, labels = goal, list(variables), iter(hypotheses)
    opened: list[Term] = []
    kinds: list[bool] = []
    while True:
        if goal.symbol is s.FORALL and pending:
            predicate, entry = goal.args[0], pending.pop(0)
            name = entry if isinstance(entry, str) else bound_name(predicate)
            variable = entry if isinstance(entry, Var) else state.context.fresh(name, predicate.type.args[0], goal)
            state = state if isinstance(entry, Var) else state.fixing(name, variable)
            opened.append(variable)
            kinds.append(True)
            goal = app(predicate, variable)
        elif goal.symbol is s.IMPLIES and (antecedents is None or kinds.count(False) < antecedents):
            state = state.assuming(next(labels, None), goal.args[0])
            opened.append(goal.args[0])
            kinds.append(False)
            goal = goal.args[1]
        else:
            break
    if pending:
        raise StepError("the goal has no further `forall` to fix a variable for")

    def finish(proof: Theorem) -> Theorem:
        end = len(opened)
        while end:
            start = end - 1
            while start and kinds[start - 1] == kinds[end - 1]:
                start -= 1
            run = opened[start:end]
            proof = generalize(proof, [v for v in run if isinstance(v, Var)]) if kinds[start] else discharge(proof, run)
            end = start
        return restate(proof, whole)

    return goal, state, finish
