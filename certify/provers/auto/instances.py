"""Choosing the instances of a rule that bear on a problem."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice

from certify.kernel import symbols as s
from certify.kernel.normal import meaning
from certify.kernel.terms import Term, Var, app
from certify.provers.auto.context import Context
from certify.provers.auto.matching import Binding, match
from certify.provers.auto.rules import Rule, closed_applications, triggers, written_name
from certify.provers.auto.shapes import ARITHMETIC, is_predicate
from certify.provers.derived import conjuncts_of

GOAL, FOCUS, BACKGROUND = 4, 2, 1  # how much it counts that an instance mentions a term from there
_MATCHES = 300  # tried for one rule
_CANDIDATES = 48  # scored for one rule


def _key(term: Term) -> object:
    return term.symbol or term.head, len(term.args)


@cache
def _entries(term: Term) -> list[tuple[object, Term]]:
    found = []
    for part in closed_applications(term):
        counts = [len(part.args)] if part.symbol in ARITHMETIC else range(len(part.args), 0, -1)
        found += [app(part.head, *part.args[:count]) for count in counts]
    return [(_key(part), part) for part in dict.fromkeys(found)]


class Index:
    """The terms of a problem, by their heads, with how relevant each is."""

    def __init__(self) -> None:
        self.terms: dict[object, list[Term]] = {}
        self.weights: dict[Term, int] = {}
        self._meanings: dict[object, dict[int, int]] = {}

    def add(self, terms: Iterable[Term], weight: int) -> "Index":
        for term in terms:
            for key, part in _entries(term):
                if part not in self.weights:
                    self.weights[part] = weight
                    self.terms.setdefault(key, []).append(part)
                    self._meanings.pop(key, None)
        return self

    def like(self, pattern: Term) -> list[Term]:
        return self.terms.get(_key(pattern), [])

    def weight(self, term: Term) -> int:
        if term in self.weights or not self.like(term):
            return self.weights.get(term, 0)
        key = _key(term)
        if key not in self._meanings:
            self._meanings[key] = {meaning(part): self.weights[part] for part in reversed(self.terms[key])}
        return self._meanings[key].get(meaning(term), 0)


class _Enumeration:
    """Completes a binding by matching triggers against the index, one after another."""

    def __init__(self, rule: Rule, index: Index, context: Context, guessing: bool) -> None:
        self.rule, self.index, self.context, self.guessing = rule, index, context, guessing
        self.matches = _MATCHES

    def complete(self, patterns: Sequence[Term], binding: Binding, *, again: bool = True) -> Iterator[Binding]:
        if not self.rule.missing(binding):
            yield binding
        elif patterns:
            if binding.missing(patterns[0]):
                for extended in self.matching(patterns[0], binding):
                    yield from self.complete(patterns[1:], extended, again=again)
            yield from self.complete(patterns[1:], binding, again=again)
        elif again and any(value.type.name == "fun" for value in binding.values.values()):
            parts = (self.rule.conclusion, *self.rule.premises)  # a function's value may bring new triggers
            known = [binding.resolve(trigger) for trigger in self.rule.triggers]
            fresh = [t for part in parts for t in triggers(binding.resolve(part)) if t not in known]
            yield from self.complete(fresh, binding, again=False)
        else:
            yield from self._settle(binding)

    def matching(self, pattern: Term, binding: Binding) -> Iterator[Binding]:
        for term in self.index.like(pattern):
            self.matches -= 1
            if self.matches < 0:
                return
            self.context.search.spend()
            yield from islice(match(pattern, term, binding), 3)

    def _settle(self, binding: Binding) -> Iterator[Binding]:
        """Fix an unknown that no trigger reached: by an equation among the premises, a fact, or its name."""
        premises = [part for premise in self.rule.premises for part in conjuncts_of(premise)]
        for premise in premises:
            if premise.symbol is s.EQ:
                for unknown, value in (premise.args, premise.args[::-1]):
                    if (
                        isinstance(unknown, Var)
                        and binding.missing(premise) == [unknown]
                        and not binding.missing(value)
                    ):
                        if bound := binding.bind(unknown, binding.resolve(value)):
                            yield from self.complete((), bound, again=False)
                        return
        if not self.guessing:
            return
        for unknown in self.rule.missing(binding):
            for variable in reversed(self.context.variables):
                if variable.name.rstrip("'") == written_name(unknown) and (bound := binding.bind(unknown, variable)):
                    yield from self.complete((), bound, again=False)
                    return
        for premise in premises:
            if binding.missing(premise) and not is_predicate(premise):
                for fact in islice(reversed(self.context.known.values()), 40):
                    if fact.conclusion.symbol is premise.symbol:
                        for extended in islice(match(premise, fact.conclusion, binding), 1):
                            yield from self.complete((), extended, again=False)
                return


def _score(rule: Rule, binding: Binding, index: Index, context: Context) -> int:
    claim = binding.resolve(rule.conclusion)
    weights = [index.weight(part) for part in closed_applications(claim)]
    premises = [part for premise in rule.premises for part in conjuncts_of(premise)]
    known = sum(meaning(binding.resolve(premise)) in context.known for premise in premises)
    return sum(weight or -1 for weight in weights) + known


def completions(
    rule: Rule, binding: Binding, index: Index, context: Context, *, guessing: bool, more: Sequence[Term] = ()
) -> list[Binding]:
    """Complete bindings that extend `binding`, the most relevant first. `more` adds to the rule's own triggers."""
    found = _Enumeration(rule, index, context, guessing).complete([*more, *rule.triggers], binding)
    return _ranked(rule, found, index, context)


def anchored(rule: Rule, index: Index, context: Context) -> list[Binding]:
    """Complete bindings in which the rule's main trigger is a term of the problem."""
    if not rule.triggers or not index.like(rule.triggers[0]):
        return []
    enumeration = _Enumeration(rule, index, context, guessing=False)
    starts = enumeration.matching(rule.triggers[0], rule.given)
    return _ranked(
        rule, (b for start in starts for b in enumeration.complete(rule.triggers[1:], start)), index, context
    )


def all_but_one(rule: Rule, index: Index, context: Context) -> list[Binding]:
    """Bindings that leave exactly one unknown: the hint's own, or that with the rule's main trigger matched."""
    bindings = [rule.given]
    if len(rule.missing(rule.given)) > 1 and rule.triggers and rule in context.cited:
        bindings = list(_Enumeration(rule, index, context, guessing=False).matching(rule.triggers[0], rule.given))
    return [binding for binding in bindings if len(rule.missing(binding)) == 1]


def _ranked(rule: Rule, bindings: Iterable[Binding], index: Index, context: Context) -> list[Binding]:
    distinct: dict[tuple[int, ...], Binding] = {}
    for binding in islice(bindings, 4 * _CANDIDATES):
        distinct.setdefault(tuple(map(meaning, rule.values(binding))), binding)
        if len(distinct) == _CANDIDATES:
            break
    if len(distinct) < 2:
        return list(distinct.values())
    context.search.spend(2 * len(distinct))
    return sorted(distinct.values(), key=lambda binding: -_score(rule, binding, index, context))
