"""A counterexample to a failing step of a proof. Unlike that of a claim, it is a hint and not a theorem."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from flint import arb

from certify.kernel import symbols as s
from certify.kernel.normal import is_numeric, meaning, polynomial
from certify.kernel.terms import Term, Var, var
from certify.provers.claims.definedness import conditions
from certify.provers.claims.describing import value_of
from certify.provers.claims.evaluation import evaluate, leaves, scalar_subterms, sign
from certify.provers.claims.hunt import Hunt
from certify.provers.derived import conjuncts_of, negate
from certify.provers.expressions import COMPARISONS, replace
from certify.provers.search import ExhaustedError, Search
from certify.syntax import text

_WORK = 1500
_BITS = 4096


class Counterexample(NamedTuple):
    """`caveat` is empty if the step is false at `values`. Otherwise it says why the step might still be true."""

    values: dict[str, str]
    caveat: str


def find(goal: Term, assumptions: Sequence[Term], search: Search) -> Counterexample | None:
    """Values at which the assumptions hold and the goal fails. Opaque numbers, such as sums, count as variables."""

    def is_scalar(proposition: Term) -> bool:
        return all(is_numeric(leaf) for leaf in leaves(proposition))

    given = [part for assumption in assumptions for part in conjuncts_of(assumption)]
    facts = [fact for fact in given if is_scalar(fact)]
    if not is_scalar(goal):
        return None
    names: dict[int, Term] = {}
    stand_ins: dict[Term, Term] = {}
    for leaf in leaves(*facts, goal):
        stand_ins[leaf] = var(f"#{meaning(names.setdefault(meaning(leaf), leaf))}", leaf.type)
    *facts, goal = (replace(term, stand_ins) for term in (*facts, goal))
    domain = [condition.proposition for condition in conditions(*facts, goal)]
    try:
        point = Hunt(negate(goal), facts, domain, ties=False).next(_WORK, search)
    except ExhaustedError:
        return None
    if point is None or _rests_on_a_tie(goal, facts, point):
        return None
    opaque = [text.show(leaf) for leaf in names.values() if not isinstance(leaf, Var)]
    caveats = [f"treats {', '.join(opaque)} as free"] if opaque else []
    caveats += ["ignores the facts that are not comparisons of numbers"] if len(facts) < len(given) else []
    values = {text.show(leaf): value_of(point[stand_ins[leaf]]).text for leaf in names.values()}
    return Counterexample(values, f"this {' and '.join(caveats)}, so the step may still be true" if caveats else "")


def _rests_on_a_tie(goal: Term, facts: Sequence[Term], point: Mapping[Term, Term]) -> bool:
    """Whether the goal, or a condition in a fact, compares numbers that evaluation can only guess to be equal."""
    tests = [term.args[0] for term in scalar_subterms(*facts) if term.symbol is s.IF]
    compared = [t.args for t in scalar_subterms(goal, *tests) if t.symbol in COMPARISONS and is_numeric(t.args[0])]
    gaps = [replace(s.SUB(*sides), point) for sides in compared]
    values = [evaluate(gap, _BITS) for gap in gaps if polynomial(gap)]
    return any(isinstance(value, arb) and sign(value) == 0 and not value.is_exact() for value in values)
