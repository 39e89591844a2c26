"""Reading what follows `by`."""

from collections.abc import Iterable
from dataclasses import replace

from certify.errors import suggestion
from certify.kernel.terms import Symbol, Term, Var
from certify.kernel.theorem import Theorem
from certify.kernel.types import substitute_type
from certify.provers.auto.rules import Rule, rules_of, written_name
from certify.provers.auto.shapes import is_predicate, is_quantified
from certify.provers.auto.step import Hints
from certify.provers.elaborate.state import State, StepError
from certify.provers.search import MissingLemmaError
from certify.syntax.steps import Hint
from certify.syntax.tree import Expression


def read_hints(written: Iterable[Hint], state: State) -> Hints:
    hints = Hints()
    sources: list[tuple[Hint, Theorem, bool]] = []
    for hint in written:
        if hint.name in state.named:
            sources.append((hint, state.named[hint.name], False))
        elif "." in hint.name:
            try:
                sources.append((hint, state.context.search.lemma(hint.name), True))
            except MissingLemmaError as error:
                raise StepError(str(error)) from None
        elif hint.name == "evaluate":
            hints.evaluating = True
        else:
            hints.unfolding.add(_definition(hint, state))
    for hint, theorem, is_lemma in sources:
        rules = rules_of(hint.name, theorem, frozenset(hints.unfolding), lemma=is_lemma)
        plain = not is_quantified(theorem.conclusion) and not any(rule.type_variables for rule in rules)
        if plain:
            hints.facts.append(theorem)
        if not plain or any(rule.premises or is_predicate(rule.conclusion) for rule in rules):
            hints.rules += _with_arguments(hint, rules, state)
        elif hint.positional or hint.named:
            raise StepError(f"`{hint.name}` has no variables to give values to")
    return hints


def _definition(hint: Hint, state: State) -> Symbol:
    found = state.scope.find(hint.name)
    if isinstance(found, Symbol) and found.definition is not None:
        return found
    if isinstance(found, Term):
        raise StepError(f"`{hint.name}` is a variable or an abbreviation, and needs no mention after `by`")
    choices = [*state.named, *state.scope.names(), "evaluate"]
    raise StepError(f"`{hint.name}` is neither a fact, a definition nor an ID{suggestion(hint.name, choices)}")


def _with_arguments(hint: Hint, rules: list[Rule], state: State) -> list[Rule]:
    """The rules that have the variables which the hint gives values to, with those values."""
    found = []
    for rule in rules:
        names = {written_name(unknown): unknown for unknown in reversed(rule.unknowns)}
        if len(hint.positional) <= len(rule.unknowns) and all(name in names for name, _ in hint.named):
            given = [*zip(rule.unknowns, hint.positional, strict=False), *[(names[n], e) for n, e in hint.named]]
            for unknown, expression in given:
                rule = _give(rule, unknown, expression, state) if expression else rule
            found.append(rule)
    if not found:
        names_in_order = ", ".join(map(written_name, max(rules, key=lambda rule: len(rule.unknowns)).unknowns))
        raise StepError(f"the variables of `{hint.name}` are: {names_in_order or 'none'}")
    return found


def _give(rule: Rule, unknown: Var, expression: Expression, state: State) -> Rule:
    expected = rule.given.type_of(unknown)
    pattern = substitute_type(unknown.type, rule.given.types)
    value = state.scope.term(expression, expected) if expected else state.scope.instance(expression, pattern)
    binding = rule.given.bind(unknown, value)
    if binding is None:
        raise StepError(f"the value given for `{written_name(unknown)}` of `{rule.name}` has the wrong type")
    return replace(rule, given=binding)
