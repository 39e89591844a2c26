"""Definitions add no axiom."""

import pytest

from certify.kernel import symbols as s
from certify.kernel.definitions import define, define_recursive, unfold
from certify.kernel.errors import RuleError
from certify.kernel.logic import propagate
from certify.kernel.terms import app, bound, const, lam, number, var
from certify.kernel.types import INT, REAL, function, make_type

A, REALS = make_type("'a"), make_type("list", REAL)
x, y, n, h = var("x", REAL), var("y", REAL), var("n", INT), var("h", REALS)
a, b, f = var("a", A), var("b", A), var("f", function(REAL, REAL))
zero, one = number(0), number(1)
counting = lam(n, lam(y, s.ADD(y, one)))

power = define_recursive("power", 1, lam(x, one), lam(n, lam(f, lam(x, s.MUL(x, app(f, x))))))
total = define_recursive("total", 0, zero, lam(h, lam(x, lam(y, s.ADD(y, x)))))

REFUSED = {
    "a free variable": (lambda: define("c", x), "free variable"),
    "a loose variable": (lambda: define("c", bound(0, REAL)), "free variable"),
    "a reference to itself": (lambda: define("f", lam(x, s.ADD(app(f, x), one))), "free variable"),
    "a hidden type variable": (lambda: define("c", s.forall(a, s.forall(b, s.EQ(a, b)))), "hides a type variable"),
    "a free variable in a base": (lambda: define_recursive("c", 0, x, counting), "free variable"),
    "a free variable in a step": (lambda: define_recursive("c", 0, zero, lam(n, lam(y, x))), "free variable"),
    "recursion on a real": (lambda: define_recursive("c", 0, zero, lam(x, lam(y, y))), "neither an integer nor"),
    "a step of another type": (lambda: define_recursive("c", 0, number(0, INT), counting), "does not fit"),
    "a position past the end": (lambda: define_recursive("c", 1, zero, counting), "no argument number"),
    "a negative position": (lambda: define_recursive("c", -1, zero, counting), "no argument number"),
    "unfolding a variable": (lambda: unfold(app(f, x)), "not a defined symbol"),
    "unfolding a built-in": (lambda: unfold(s.EXP(x)), "not a defined symbol"),
    "unfolding too early": (lambda: unfold(power(x)), "is missing"),
    "unfolding an unknown list": (lambda: unfold(total(h)), "neither"),
    "unfolding at a loose variable": (lambda: unfold(power(bound(0, REAL), n)), "not a proposition"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refused(case):
    build, message = REFUSED[case]
    with pytest.raises(RuleError, match=message):
        build()


def value(term):
    theorem = unfold(term)
    assert not theorem.hypotheses and not theorem.rests_on
    assert theorem.conclusion.symbol is s.EQ and theorem.conclusion.args[0] is term
    return theorem.conclusion.args[1]


def test_a_plain_definition_unfolds_at_any_type():
    twice = define("twice", lam(a, s.PAIR(a, a)))
    assert value(twice(x)) is s.PAIR(x, x)
    assert value(twice(n)) is s.PAIR(n, n)


def test_a_name_does_not_make_two_definitions_equal():
    first, second = define("c", zero), define("c", one)
    assert first is define("c", zero)
    with pytest.raises(RuleError):
        propagate(s.FALSE, [unfold(first()), unfold(second())])
    with pytest.raises(RuleError):
        propagate(s.EQ(first(), second()), [])


def test_a_definition_cannot_pose_as_a_built_in():
    impostor = define("add", lam(x, lam(y, x)))
    with pytest.raises(RuleError):
        propagate(s.EQ(impostor(x, y), impostor(y, x)), [])


def test_recursion_on_integers_is_guarded():
    before = power(x, s.SUB(n, number(1, INT)))
    assert value(power(x, n)) is s.IF(s.LE(n, number(0, INT)), one, s.MUL(x, before))
    at_minus_one = power(x, number(-1, INT))
    assert propagate(s.EQ(at_minus_one, one), [unfold(at_minus_one)])


def test_recursion_on_lists():
    assert value(total(const(s.NIL, REALS))) is zero
    assert value(total(s.APPEND(h, x))) is s.ADD(total(h), x)
