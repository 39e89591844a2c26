"""Proving one step of a source from its hints."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

from certify.kernel.terms import Symbol, Term
from certify.kernel.theorem import Theorem
from certify.provers.auto.context import Context, Workshop
from certify.provers.auto.prove import prove, side
from certify.provers.auto.rules import Rule, rules_of
from certify.provers.auto.shapes import is_quantified
from certify.provers.auto.simplify import as_rewrite, learn, settle, simplifier
from certify.provers.search import ENDLESS, MissingLemmaError, Search

# What may follow `automatic` in a source, and how the provers then use the theorem unasked.
USES = {
    "simplify": "an equation, used from left to right",
    "rule": "proves a side condition that matches its conclusion",
    "fact": "added wherever its main term occurs",
    "bound": "like a fact, but tried late and with more effort",
    "exchange": "swaps two binders",
    "induction": "an induction principle",
}
_WORK = {"hasty": 25_000, "thorough": 120_000}


@dataclass
class Hints:
    rules: list[Rule] = field(default_factory=list)
    facts: list[Theorem] = field(default_factory=list)
    unfolding: set[Symbol] = field(default_factory=set)
    evaluating: bool = False


@cache
def lemma_rules(name: str, theorem: Theorem) -> list[Rule]:
    return rules_of(name, theorem, lemma=True)


def start(lemma: Callable[[str], Theorem], automatic: Iterable[tuple[str, Sequence[str]]]) -> Context:
    """A context without facts, in which the lemmas marked `automatic` are at work."""
    rules: dict[str, list[Rule]] = {use: [] for use in USES}
    for name, uses in automatic:
        try:
            found = lemma_rules(name, lemma(name))
        except MissingLemmaError:
            continue
        for use in USES.keys() & uses:
            rules[use] += [rule for rule in found if use != "simplify" or as_rewrite(rule)]
    rules["rule"].sort(key=lambda rule: rule.guesses)
    return Context(Workshop(Search(lemma, ENDLESS), rules, side))


def prove_step(goal: Term, context: Context, hints: Hints, *, hasty: bool) -> Theorem | None:
    """Try the step without rewriting by the cited equations, and then with.

    A `hasty` attempt proves nearly every step of a written proof, and fails much sooner than a thorough one.
    """
    workshop = context.workshop
    workshop.notes.clear()
    workshop.search.notes.clear()
    hinted = context.but(cited=tuple(hints.rules), unfolding=frozenset(hints.unfolding), evaluating=hints.evaluating)
    hinted = hinted.but(hasty=hasty)
    if hints.evaluating:
        hinted = hinted.but(values=context.formulas | context.values)
    rewrites = tuple(filter(as_rewrite, hints.rules))
    work = _WORK["hasty" if hasty else "thorough"] * (4 if hints.evaluating else 1)
    for rewriting in dict.fromkeys([(), rewrites]):
        workshop.given_up.clear()
        workshop.letdowns = 0
        if proof := workshop.attempt(work, partial(_run, goal, hinted.but(rewriting=rewriting), hints)):
            return proof
    return None


def _run(goal: Term, context: Context, hints: Hints) -> Theorem | None:
    if context.rewriting and not _is_rewritten(goal, context):
        return None
    if context.unfolding:
        reread = {rule.theorem: None for rule in context.rules}
        rules = [rule for fact in reread for rule in rules_of("a fact", fact, context.unfolding, lemma=False)]
        context = settle(context.but(rules=tuple(rules)))
    before = len(context.facts)
    context = learn(context, hints.facts)
    return prove(goal, context.but(focus=(*hints.facts, *context.facts[before:], *context.focus)))


def _is_rewritten(goal: Term, context: Context) -> bool:
    """Whether the cited equations may change the goal."""
    if is_quantified(goal):
        return True
    with_them, without = (simplifier(c).equation(goal) for c in (context, context.but(rewriting=())))
    return (with_them and with_them.conclusion) is not (without and without.conclusion)
