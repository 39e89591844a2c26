"""Where the kernel treats a case apart, it does so in that case only."""

import pytest
from flint import arb

from certify.kernel import intervals, limits, logic
from certify.kernel import symbols as s
from certify.kernel.definitions import define_recursive
from certify.kernel.errors import LimitError, RuleError
from certify.kernel.intervals import Interval, enclosure
from certify.kernel.logic import apply, assume, propagate
from certify.kernel.normal import conjuncts, multiply, polynomial
from certify.kernel.replay import Tables
from certify.kernel.terms import number, substitute_types, var
from certify.kernel.types import INT, PROP, REAL, make_type

A = make_type("'a")
x, y = var("x", REAL), var("y", REAL)
p, q = var("p", PROP), var("q", PROP)


@pytest.mark.parametrize("type", [A, make_type("list", INT), make_type("fun", INT, PROP)])
def test_only_between_propositions_is_an_equation_an_equivalence(type):
    a, b = var("a", type), var("b", type)
    assert logic.meaning(s.EQ(a, b)) not in conjuncts


def test_an_equation_between_propositions_is_an_equivalence():
    assert propagate(q, [assume(s.EQ(p, q)), assume(p)]).conclusion is q


def test_no_coefficient_is_zero():
    """An equation counts as false when the difference of its sides is a constant that has a coefficient."""
    assert polynomial(number(0)) == {}
    assert polynomial(s.MUL(s.ADD(x, y), s.SUB(x, y))) == polynomial(s.SUB(s.MUL(x, x), s.MUL(y, y)))


def test_a_power_whose_ball_reaches_below_zero(monkeypatch):
    """FLINT may return any ball that holds a power. An even one is still not negative, and an inverse is not lost."""
    monkeypatch.setattr(intervals, "_rising", lambda *_: Interval(arb(-1), arb(1)))

    def power(exponent):
        return enclosure(s.POW(x, number(exponent, INT)), 64, {x: Interval(arb(0.5), arb(0.5))})

    assert power(2).low == 0
    assert power(-3).high >= 8


def test_the_degree_is_that_of_the_highest_monomial():
    high = polynomial(s.POW(x, number(limits.DEGREE, INT))) | polynomial(number(1))
    with pytest.raises(LimitError):
        multiply(high, polynomial(y))


def test_the_depth_is_that_of_the_deepest_argument():
    assert s.ADD(s.NEG(s.NEG(x)), y).depth == 4


def test_a_term_is_no_proof_and_a_proof_no_term():
    with pytest.raises(RuleError, match="more terms or proofs"):
        apply(assume(s.forall(x, s.LE(x, y))), [], [assume(p)])
    with pytest.raises(RuleError, match="more terms or proofs"):
        apply(assume(s.IMPLIES(p, q)), [x], [])


def test_the_step_of_a_recursion_is_a_function():
    with pytest.raises(RuleError):
        define_recursive("f", 0, number(0), number(1))


def test_a_numeral_outlasts_a_change_of_types():
    before, after = (s.PAIR(var("a", type), number(2)) for type in (A, INT))
    assert substitute_types(before, {A: INT}) is after


def test_a_row_of_the_terms_is_a_list():
    with pytest.raises(RuleError, match="malformed"):
        Tables([], [7], s.BUILT_IN.__getitem__)


def test_propagation_visits_a_shared_proposition_once(monkeypatch):
    class Counted(dict):
        def __getitem__(self, key):
            visits.append(key)
            return conjuncts[key]

    visits, shared = [], p
    for _ in range(12):
        shared = s.OR(s.AND(shared, p), s.AND(shared, q))
    literal = logic.meaning(shared)
    monkeypatch.setattr(logic, "conjuncts", Counted(conjuncts))
    assert not logic.clashes([literal])
    assert len(visits) < 200
