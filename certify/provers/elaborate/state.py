"""What is known at a line of a proof: names, facts, and how to undo the hypotheses made on the way there."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby

from certify.kernel import symbols as s
from certify.kernel.logic import assume, discharge, generalize, propagate, rewrite
from certify.kernel.terms import Lam, Term, Var, app, var
from certify.kernel.theorem import Theorem
from certify.kernel.types import Type
from certify.provers import expressions
from certify.provers.auto.context import Context
from certify.provers.auto.rules import bound_name
from certify.provers.auto.simplify import learn
from certify.provers.derived import restate
from certify.syntax import text
from certify.syntax.notation import Notation
from certify.syntax.scope import Scope
from certify.syntax.tree import Expression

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
    notation: Notation = field(default_factory=Notation)  # one for the whole proof, since searches rename variables

    def read(self, expression: Expression, expected: Type | None = None) -> Term:
        term = self.scope.term(expression, expected)
        self.notation.remember(term)
        return term

    def show(self, term: Term) -> str:
        """`term` in the words of the source: with its names for bound variables, and for the values of its lets."""
        self.notation.restore()
        taken = {variable.name for variable in term.free}
        lets = {value: var(name, value.type) for name, value in self.scope.locals.items() if name not in taken}
        return text.show(expressions.replace(term, {value: name for value, name in lets.items() if value.args}))

    def fixing(self, name: str, variable: Var) -> "State":
        return replace(self, scope=self.scope.bind(name, variable), context=self.context.fixing(variable))

    def naming_parts(self, predicate: Term, value: Term) -> "State":
        """Name the parts of `value`, if the predicate's variable was written as a tuple such as `(a, x)`."""
        hint = predicate.hint if isinstance(predicate, Lam) else ""
        names = hint[1:-1].split(", ") if hint.count("(") == 1 else []
        scope = self.scope
        for position, name in enumerate(names, 1):
            is_last = position == len(names) or value.type.name != "pair"
            scope = scope.bind(name, value if is_last else s.FST(value))
            value = value if is_last else s.SND(value)
        return replace(self, scope=scope)

    def having(self, name: str | None, fact: Theorem) -> "State":
        self.notation.remember(fact.conclusion)
        context = self.context.but(hypotheses=self.context.hypotheses | fact.hypotheses)
        context = context.workshop.attempt(_LEARNING_WORK, lambda: learn(context, [fact])) or context.knowing([fact])
        named = {**self.named, name: fact} if name else self.named
        return replace(self, context=context, facts=(*self.facts, fact), named=named)

    def assuming(self, name: str | None, hypothesis: Term) -> "State":
        return self.having(name, assume(hypothesis))

    def without(self, hypotheses: Iterable[Term]) -> "State":
        """The state less these hypotheses and all that rests on them."""
        gone = frozenset(hypotheses)
        empty = Context(self.context.workshop).but(variables=self.context.variables)
        named = {name: fact for name, fact in self.named.items() if gone.isdisjoint(fact.hypotheses)}
        state = replace(self, context=empty, facts=(), named=named)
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
    opened: list[Term | Theorem] = []  # variables, and the theorems of hypotheses and substitutions
    assumed = 0
    name = ""
    while True:
        if goal.symbol is s.FORALL and pending:
            predicate, entry = goal.args[0], pending.pop(0)
            name = entry if isinstance(entry, str) else "" if entry else bound_name(predicate)
            variable = entry if isinstance(entry, Var) else state.context.fresh(name, predicate.type.args[0], goal)
            state = state.fixing(name, variable).naming_parts(predicate, variable) if name else state
            opened.append(variable)
            goal = app(predicate, variable)
        elif goal.symbol is s.IMPLIES and assumed != antecedents:
            hypothesis, goal = goal.args
            label, assumed = next(labels, None), assumed + 1
            abbreviates = name and opened and _abbreviates(hypothesis, opened[-1])
            opened.append(assume(hypothesis))
            if abbreviates:  # a `let` for a function or a law is put in at once, so that lemmas about it match
                opened.append(substitution := rewrite(goal, [assume(hypothesis)]))
                goal = substitution.conclusion.args[1]
                state = replace(state, scope=state.scope.bind(name, hypothesis.args[1]))
            if label or not abbreviates:
                state = state.assuming(label, hypothesis)
        else:
            break
    if pending:
        raise StepError("the goal has no further `forall` to fix a variable for")
    return goal, state, lambda proof: restate(_close(proof, opened), whole)


def _abbreviates(hypothesis: Term, last: object) -> bool:
    if hypothesis.symbol is not s.EQ or hypothesis.args[0] is not last:
        return False
    value = hypothesis.args[1]
    return value.type.name in ("fun", "pair") and last not in value.free


def _close(proof: Theorem, opened: list[Term | Theorem]) -> Theorem:
    """Undo the introductions, last first, with one step for each run of the same kind."""
    for kind, group in groupby(reversed(opened), key=lambda entry: entry.rule if isinstance(entry, Theorem) else ""):
        run = list(group)[::-1]
        theorems = [entry for entry in run if isinstance(entry, Theorem)]
        if kind == "assume":
            proof = discharge(proof, [theorem.conclusion for theorem in theorems])
        elif kind == "rewrite":
            proof = propagate(theorems[0].conclusion.args[0], [proof, *theorems])
        else:
            proof = generalize(proof, [entry for entry in run if isinstance(entry, Var)])
    return proof
