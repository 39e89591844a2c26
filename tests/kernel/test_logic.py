"""The rules of deduction: what each derives, and each side condition."""

import itertools
import random

import pytest

from certify.kernel import symbols as s
from certify.kernel.errors import RuleError
from certify.kernel.logic import (
    abstract,
    apply,
    assume,
    chain,
    discharge,
    generalize,
    propagate,
    rewrite,
    specialize_types,
)
from certify.kernel.terms import app, bound, lam, number, var
from certify.kernel.theorem import Premise, Theorem, cite, given
from certify.kernel.types import INT, PROP, REAL, function, make_type

A = make_type("'a")
p, q, r = (var(name, PROP) for name in "pqr")
x, y, z = (var(name, REAL) for name in "xyz")
n, a = var("n", INT), var("a", A)
f, g = var("f", function(REAL, REAL)), var("g", function(REAL, REAL, REAL))
P = var("P", function(REAL, PROP))
positive = s.GT(x, number(0))


def equal(left, right):
    return assume(s.EQ(left, right))


REFUSED = {
    "a theorem made by hand": (Theorem, "only a rule"),
    "assuming a number": (lambda: assume(x), "not a proposition"),
    "assuming a loose variable": (lambda: assume(bound(0, PROP)), "not a proposition"),
    "discharging a loose variable": (lambda: discharge(assume(p), [bound(0, PROP)]), "not a proposition"),
    "generalizing an assumed variable": (lambda: generalize(assume(positive), [y, x]), "x is free in a hypothesis"),
    "abstracting an assumed variable": (lambda: abstract(equal(x, y), x), "x is free in a hypothesis"),
    "abstracting an inequality": (lambda: abstract(assume(positive), y), "not an equation"),
    "an instance of the wrong type": (lambda: apply(assume(s.forall(x, p)), [n], []), "expected a term"),
    "a loose instance": (lambda: apply(assume(s.forall(x, p)), [bound(0, REAL)], []), "expected a term"),
    "an instance of an existential": (lambda: apply(assume(s.exists(x, positive)), [y], []), "more terms"),
    "a wrong antecedent": (lambda: apply(assume(s.IMPLIES(p, q)), [], [assume(q)]), "does not show the antecedent"),
    "a negated antecedent": (lambda: apply(assume(s.IMPLIES(p, q)), [], [assume(s.NOT(p))]), "does not show"),
    "a disjunction as an implication": (lambda: apply(assume(s.OR(p, q)), [], [assume(p)]), "more terms or proofs"),
    "types under a hypothesis": (lambda: specialize_types(equal(a, a), [(A, INT)]), "has a hypothesis"),
    "a constant type replaced": (lambda: specialize_types(propagate(s.TRUE, []), [(INT, REAL)]), "not a type var"),
    "false from nothing": (lambda: propagate(s.FALSE, []), "does not follow"),
    "the converse": (lambda: propagate(p, [assume(s.IMPLIES(p, q)), assume(q)]), "does not follow"),
    "a missing case": (lambda: propagate(r, [assume(s.OR(p, q)), assume(s.IMPLIES(p, r))]), "does not follow"),
    "propagating a number": (lambda: propagate(x, [assume(s.FALSE)]), "not a proposition"),
    "rewriting by an inequality": (lambda: rewrite(x, [assume(positive)]), "not an equation"),
    "rewriting a loose variable": (lambda: rewrite(bound(0, REAL), []), "not a proposition"),
    "a broken chain": (lambda: chain(equal(x, y), [equal(z, x)]), "does not start where"),
    "a chain through an inequality": (lambda: chain(equal(y, x), [assume(positive)]), "not an equation"),
    "an axiom with a free variable": (lambda: given("axiom", "t.a", positive), "free variable"),
    "a lemma with a hypothesis": (lambda: cite("t.a", assume(s.FALSE)), "left over"),
    "a lemma with a free variable": (lambda: cite("t.a", propagate(s.EQ(x, x), [])), "left over"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refused(case):
    build, message = REFUSED[case]
    with pytest.raises(RuleError, match=message):
        build()


def test_discharge_removes_only_what_it_names():
    theorem = discharge(propagate(s.AND(p, q), [assume(p), assume(q)]), [r, p])
    assert theorem.conclusion is s.IMPLIES(r, s.IMPLIES(p, s.AND(p, q)))
    assert theorem.hypotheses == {q}


def test_generalize_binds_in_order():
    claim = s.EQ(s.SUB(x, y), s.NEG(s.SUB(y, x)))
    assert generalize(propagate(claim, []), [x, y]).conclusion is s.forall(x, s.forall(y, claim))


def test_apply_takes_terms_and_proofs_as_they_come():
    lemma = assume(s.forall(x, s.IMPLIES(positive, s.forall(y, s.LT(x, y)))))
    theorem = apply(lemma, [y, x], [assume(s.LT(number(0), y))])
    assert theorem.conclusion is s.LT(y, x)
    assert theorem.hypotheses == {lemma.conclusion, s.LT(number(0), y)}


def test_apply_sees_quantifiers_that_a_substitution_reveals():
    assert apply(assume(s.forall(p, p)), [s.forall(x, positive), y], []).conclusion is s.GT(y, number(0))
    assert apply(assume(s.forall(P, s.FORALL(P))), [lam(x, positive), y], []).conclusion is s.GT(y, number(0))


def test_a_variable_is_not_captured():
    theorem = apply(assume(s.forall(x, s.exists(y, s.LT(x, y)))), [y], [])
    assert theorem.conclusion is s.exists(z, s.LT(y, z))
    with pytest.raises(RuleError):
        propagate(s.exists(y, s.LT(y, y)), [theorem])


def test_rewriting_leaves_bound_variables_alone():
    term = s.AND(positive, s.forall(x, positive))
    assert rewrite(term, [equal(x, y)]).conclusion is s.EQ(term, s.AND(s.GT(y, number(0)), s.forall(x, positive)))


def test_rewriting_reaches_a_partial_application():
    assert rewrite(app(g, x, y), [equal(app(g, x), f)]).conclusion is s.EQ(app(g, x, y), app(f, y))


def test_chain_abstract_and_specialize():
    assert chain(equal(z, s.ADD(x, y)), [equal(s.ADD(y, x), x)]).conclusion is s.EQ(z, x)
    assert abstract(equal(y, z), x).conclusion is s.EQ(lam(x, y), lam(x, z))
    reflexive = generalize(propagate(s.EQ(a, a), []), [a])
    assert specialize_types(reflexive, [(A, INT)]).conclusion is s.forall(n, s.EQ(n, n))


DERIVATIONS = {
    "discharge": lambda t: discharge(t, [q]),
    "generalize": lambda t: generalize(t, [x]),
    "apply to": lambda t: apply(discharge(t, [s.TRUE]), [], [propagate(s.TRUE, [])]),
    "apply with": lambda t: apply(discharge(assume(t.conclusion), [t.conclusion]), [], [t]),
    "propagate": lambda t: propagate(s.FALSE, [t]),
    "rewrite": lambda t: rewrite(x, [t]),
    "chain first": lambda t: chain(t, []),
    "chain later": lambda t: chain(propagate(s.EQ(number(0), number(0)), []), [t]),
    "abstract": lambda t: abstract(t, x),
}
ABSURD = s.EQ(number(0), number(1))


@pytest.mark.parametrize("rule", DERIVATIONS)
def test_rules_carry_hypotheses_and_premises_forward(rule):
    assert DERIVATIONS[rule](assume(ABSURD)).hypotheses == {ABSURD}
    assert DERIVATIONS[rule](given("postulate", "t.a", ABSURD)).rests_on == {Premise("postulate", "t.a")}


def test_premises_accumulate():
    both = propagate(s.TRUE, [given("axiom", "t.a", s.TRUE), given("postulate", "t.b", s.TRUE)])
    assert cite("t.c", specialize_types(both, [])).rests_on == {Premise("axiom", "t.a"), Premise("postulate", "t.b")}


CONNECTIVES = {
    s.AND: lambda u, v: u and v,
    s.OR: lambda u, v: u or v,
    s.IMPLIES: lambda u, v: v or not u,
    s.EQ: lambda u, v: u == v,
}
ROWS = list(itertools.product([False, True], repeat=3))


def random_formula(rng, depth):
    """A formula with its truth table."""
    if depth == 0:
        index = rng.randrange(5)
        return [p, q, r, s.TRUE, s.FALSE][index], [(*row, True, False)[index] for row in ROWS]
    left, first = random_formula(rng, rng.randrange(depth))
    if rng.random() < 0.25:
        return s.NOT(left), [not value for value in first]
    right, second = random_formula(rng, rng.randrange(depth))
    symbol = rng.choice(list(CONNECTIVES))
    return symbol(left, right), list(map(CONNECTIVES[symbol], first, second))


def test_propagation_agrees_with_truth_tables():
    rng, accepted = random.Random(1), 0
    for _ in range(4000):
        (goal, truth), *premises = (random_formula(rng, 3) for _ in range(3))
        try:
            propagate(goal, [assume(premise) for premise, _ in premises])
        except RuleError:
            continue
        accepted += 1
        assert all(holds or not (u and v) for holds, u, v in zip(truth, premises[0][1], premises[1][1], strict=True))
    assert 1000 < accepted < 3500
