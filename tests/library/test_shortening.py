"""A shortened proof has fewer steps and says no less."""

from certify.kernel.logic import apply, assume, discharge, generalize, propagate
from certify.kernel.symbols import AND, IMPLIES, NOT, OR
from certify.kernel.terms import var
from certify.kernel.types import PROP
from certify.library.encoding import in_order
from certify.library.shortening import shorten

P, Q, R = (var(name, PROP) for name in "pqr")


def rules(theorem):
    return [step.rule for step in in_order(theorem)]


def test_a_run_of_propagations_becomes_one():
    both = assume(AND(P, IMPLIES(P, Q)))
    long = propagate(OR(Q, R), [propagate(Q, [propagate(NOT(NOT(P)), [both]), both])])
    short = shorten(long)
    assert rules(short) == ["assume", "propagate"]
    assert (short.conclusion, short.hypotheses) == (long.conclusion, long.hypotheses)


def test_a_propagation_stays_if_the_goal_does_not_follow_without_it():
    cases = [assume(OR(a, b)) for a in (P, NOT(P)) for b in (Q, NOT(Q))]
    long = propagate(R, [propagate(P, cases[:2]), *cases[2:]])
    assert rules(shorten(long)).count("propagate") == 2


def test_a_fact_is_not_replaced_by_one_that_assumes_more():
    assumed = discharge(assume(OR(P, NOT(P))), [OR(P, NOT(P))])
    proved = propagate(OR(P, NOT(P)), [])
    short = shorten(propagate(AND(assumed.conclusion, proved.conclusion), [assumed, proved]))
    assert not short.hypotheses


def test_runs_of_one_rule_become_one_step():
    x, y = var("x", PROP), var("y", PROP)
    both = propagate(AND(x, y), [assume(x), assume(y)])
    general = generalize(generalize(discharge(discharge(both, [y]), [x]), [y]), [x])
    long = apply(apply(general, [P, Q], [assume(P)]), [], [assume(Q)])
    short = shorten(long)
    assert [rules(short).count(rule) for rule in ("discharge", "generalize", "apply")] == [1, 1, 1]
    assert (short.conclusion, short.hypotheses) == (long.conclusion, long.hypotheses)


def test_a_premise_that_the_goal_does_not_need_is_dropped():
    short = shorten(propagate(OR(P, Q), [assume(R), assume(P)]))
    assert short.hypotheses == {P}
