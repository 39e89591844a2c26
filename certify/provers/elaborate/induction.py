"""Induction, by any principle of the form

    forall P ..., ... -> base -> step -> forall variables, conditions -> P(variables)

whose step starts with the same variables. The axioms give one for integers and one for lists, and a theorem marked
`automatic induction` adds another, which is used when its last condition is a hypothesis.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from certify.kernel import symbols as s
from certify.kernel.logic import apply, assume
from certify.kernel.normal import meaning
from certify.kernel.terms import Term, Var, app, lam, number, substitute
from certify.kernel.theorem import Theorem
from certify.kernel.types import INT
from certify.provers.auto.matching import EMPTY, Binding, match
from certify.provers.auto.rules import Rule
from certify.provers.auto.shapes import integer_bounds
from certify.provers.auto.step import lemma_rules
from certify.provers.derived import conjuncts_of, implication, restate
from certify.provers.elaborate.state import State, StepError, introduce
from certify.syntax.steps import By, Induction, Step

Follow = Callable[[Term, State, tuple[Step, ...], int], Theorem]
_INHERITING_WORK = 500


class _Principle(NamedTuple):
    rule: Rule
    binding: Binding
    variables: list[Var]
    covered: list[Term]  # hypotheses that the principle's own conditions stand for


def by_induction(goal: Term, state: State, step: Induction, follow: Follow) -> Theorem:
    principle = _principle(_variable(step.variable, state), state, step)
    variables, general = principle.variables, [_variable(name, state) for name in step.generalizing]
    moving = {*variables, *general}
    gone = [f.conclusion for f in state.facts if f.rule == "assume" and not moving.isdisjoint(f.conclusion.free)]
    reverted = [hypothesis for hypothesis in dict.fromkeys(gone) if hypothesis not in principle.covered]
    labels = {fact.conclusion: name for name, fact in state.named.items()}
    claim = implication(reverted, goal)
    for variable in reversed(general):
        claim = s.forall(variable, claim)
    motive = claim
    for variable in reversed(variables):
        motive = lam(variable, motive)
    rule = principle.rule
    binding = principle.binding.bind(rule.unknowns[0], motive)
    if binding is None or rule.missing(binding):
        raise StepError(f"`{rule.name}` does not have the form of an induction principle")

    def case(statement: Term, inner: State, proof: tuple[Step, ...]) -> Theorem:
        names = [labels.get(hypothesis) for hypothesis in reverted]
        body, inner, finish = introduce(statement, inner, general, names, antecedents=len(reverted))
        body, inner, close = introduce(body, inner, ())
        steps = proof or (By(step.line, step.hints),)
        return finish(close(follow(body, inner, steps, steps[0].line)))

    outside = state.without(gone)
    proofs = []
    for pattern in rule.premises:
        premise = binding.resolve(pattern)
        if not any(unknown.name == rule.unknowns[0].name for unknown in pattern.free):
            proofs.append(follow(premise, state, (), step.line))
        elif pattern.symbol is not s.FORALL:
            proofs.append(case(premise, outside, step.base))
        else:
            count, antecedents = _shape(pattern)
            extra: list[str | None] = [*step.step_names, *[None] * count][: count - len(variables)]
            names = ["ih" if is_hypothesis else None for is_hypothesis in antecedents]
            body, inner, finish = introduce(premise, outside, [*variables, *extra], names, antecedents=len(names))
            proofs.append(finish(case(body, _with_parts(inner, step, len(extra)), step.step)))
    return restate(apply(rule.instantiate(binding, proofs), general, [assume(h) for h in reverted]), goal)


def uninherited(state: State, step: Induction) -> list[Term]:
    """The hypotheses about an integer `n` that do not plainly follow from all of them at `n + 1`."""
    variable = _variable(step.variable, state)
    if variable.type is not INT or step.generalizing:
        return []
    about = [f.conclusion for f in state.facts if f.rule == "assume" and variable in f.conclusion.free]
    ranges = [hypothesis for hypothesis in about if any(integer_bounds(variable, conjuncts_of(hypothesis)))]
    later = state.without([hypothesis for hypothesis in about if hypothesis not in ranges])
    for hypothesis in about:
        later = later.assuming(None, substitute(hypothesis, {variable: s.ADD(variable, number(1, INT))}))
    context = later.context.but(hasty=True)
    return [h for h in about if not context.workshop.attempt(_INHERITING_WORK, partial(context.side, h))]


def _with_parts(state: State, step: Induction, count: int) -> State:
    """`step a x`, for a list of pairs, names the parts of the last entry."""
    if len(step.step_names) <= count:
        return state
    entry = state.context.variables[-1]
    if len(step.step_names) != count + 1 or not count or entry.type.name != "pair":
        raise StepError(f"this induction step has {count} new variables to name")
    first, second = step.step_names[-2:]
    scope = state.scope.bind(first, s.FST(entry)).bind(second, s.SND(entry))
    return replace(state, scope=scope)


def _shape(pattern: Term) -> tuple[int, list[bool]]:
    """The number of a step's variables and, for each of its antecedents, whether it is the induction hypothesis."""
    count, antecedents = 0, []
    while pattern.symbol is s.FORALL or pattern.symbol is s.IMPLIES:
        if pattern.symbol is s.FORALL:
            count, pattern = count + 1, app(pattern.args[0], s.CHOOSE(pattern.args[0]))
        else:
            antecedents.append(isinstance(pattern.args[0].head, Var))
            pattern = pattern.args[1]
    return count, antecedents


def _variable(name: str, state: State) -> Var:
    found = state.scope.find(name)
    if not isinstance(found, Var):
        raise StepError(f"`{name}` is not a variable here; `fix` it first")
    return found


def _principle(variable: Var, state: State, step: Induction) -> _Principle:
    hypotheses = [fact.conclusion for fact in state.facts if fact.rule == "assume"]
    for rule in state.context.workshop.automatic["induction"]:
        for hypothesis in hypotheses:
            for binding in match(rule.premises[-1], hypothesis):
                values = [binding.resolve(unknown) for unknown in rule.conclusion.args]
                variables = [value for value in values if isinstance(value, Var)]
                if values[-1] is variable and len(set(variables)) == len(values):
                    conditions = {meaning(binding.resolve(p)) for p in rule.premises if not binding.missing(p)}
                    return _Principle(rule, binding, variables, [h for h in hypotheses if meaning(h) in conditions])
    if variable.type is not INT and variable.type.name != "list":
        raise StepError(f"`{variable.name}` is neither an integer nor a list")
    name = "foundations.induction" if variable.type is INT else "foundations.list-induction"
    (rule,) = lemma_rules(name, state.context.search.lemma(name))
    binding = EMPTY.bind(rule.unknowns[-1], variable) or EMPTY
    if variable.type is not INT:
        return _Principle(rule, binding, [variable], [])
    lows, _ = integer_bounds(variable, [part for hypothesis in hypotheses for part in conjuncts_of(hypothesis)])
    start = state.scope.term(step.start, INT) if step.start else number(max(lows, default=0), INT)
    covered = [h for h in hypotheses if meaning(h) == meaning(s.GE(variable, start))]
    return _Principle(rule, binding.bind(rule.unknowns[1], start) or binding, [variable], covered)
