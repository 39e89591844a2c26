"""The axioms and the library's theorems hold in an independent model, at instances that satisfy their hypotheses."""

import pytest

from certify.kernel.types import PROP
from certify.syntax.parser import parse_expression

from .sampling import examine

FALSE_STATEMENTS = [
    "forall x : real, x*(1/x) == 1",
    "forall x : real, sqrt(x)^2 == x",
    "forall x : real, x >= 0 -> exp(log(x)) == x",
    "1/0 == 0",
    "forall y : real, y >= 0 -> 0^y == 0",
    "forall (x : real) (n : int), x^(n + 1) == x*x^n",
    "forall m n : int, real(m^n) == real(m)^n",
    "forall x : real, floor(x) < x",
    "forall n : int, sum i in [n], 1 == n",
    "forall (n : int) (f : int -> real), n >= 0 -> (argmax i in [n], f(i)) in [n]",
    "forall a b : 'a, a == b",
    "forall P : int -> prop, P(0) -> forall n : int, n >= 0 -> P(n)",
    "integral x, exp(-x^2/2) == sqrt(pi)",
    "forall (P : Law('a)) (f : 'a -> real), is_finite(P) -> E[x ~ P] f(x)^2 <= (E[x ~ P] f(x))^2",
    "forall P Q : Law(prop), is_finite(P) -> is_finite(Q) -> Pr[x ~ P] (x) <= Pr[x ~ Q] (x)",
    "forall (k n : int) (p : Policy) (x : Table), n >= 0 -> is_policy(k, p)"
    " -> E[h ~ histories(k, p, table(x), n)] pulls(h, 0) == n/k",
]


def statements(library, kind):
    items = map(library.item, library.folder.ids())
    return {item.name: item.statement().term for item in items if item.kind == kind}


@pytest.mark.parametrize("text", FALSE_STATEMENTS)
def test_the_evaluator_refutes_what_is_false(library, text):
    assert examine(library.open_scope().term(parse_expression(text), PROP), 200, 200_000).counterexample


def test_every_axiom_holds(library, size, report):
    outcomes = {
        id: examine(term, size(40, 1000), size(10**5, 10**6)) for id, term in statements(library, "axiom").items()
    }
    assert {id: outcome for id, outcome in outcomes.items() if outcome.counterexample or not outcome.confirmed} == {}
    report(f"axioms: all {len(outcomes)} hold, at {sum(o.confirmed for o in outcomes.values()):,} instances")


def test_no_theorem_is_false(library, size, report):
    theorems = statements(library, "theorem")
    outcomes = {id: examine(term, size(3, 40), size(2000, 70_000)) for id, term in theorems.items()}
    false = [f"{id}: {outcome.counterexample}" for id, outcome in outcomes.items() if outcome.counterexample]
    assert not false, "\n".join(false)
    missed = [id for id, outcome in outcomes.items() if not outcome.confirmed]
    assert len(missed) < len(outcomes) * size(0.5, 0.2)
    instances = sum(outcome.confirmed for outcome in outcomes.values())
    report(f"theorems: {len(outcomes) - len(missed)} of {len(outcomes)} evaluated, at {instances:,} instances")
    if size(False, True):
        report(f"  out of reach: {', '.join(missed)}")
