"""Types and terms: all that can be built is well typed, normal and shared."""

import pytest
from flint import fmpq

from certify.kernel import limits
from certify.kernel import symbols as s
from certify.kernel.errors import LimitError, RuleError
from certify.kernel.terms import (
    app,
    binder,
    bound,
    const,
    lam,
    number,
    open_binders,
    shift,
    substitute,
    substitute_types,
    subterms,
    var,
)
from certify.kernel.types import INT, PROP, REAL, function, make_type, match_type, signature_of

A = make_type("'a")
x, y, n = var("x", REAL), var("y", REAL), var("n", INT)
f, g = var("f", function(REAL, REAL)), var("g", function(REAL, REAL, REAL))

REFUSED = {
    "an unknown type": (lambda: make_type("nat"), "no type"),
    "a type short of an argument": (lambda: make_type("pair", INT), "no type"),
    "a type variable with an argument": (lambda: make_type("'a", INT), "no type"),
    "a negative bound variable": (lambda: bound(-1, REAL), "not the index"),
    "a bound variable past every binder": (lambda: bound(limits.DEPTH, REAL), "not the index"),
    "a constant at a foreign type": (lambda: const(s.EXP, function(INT, INT)), "no instance"),
    "a constant at two types at once": (lambda: const(s.ADD, function(INT, REAL, REAL)), "no instance"),
    "a fraction as an integer": (lambda: number(fmpq(1, 2), INT), "not a number of type"),
    "a number as a proposition": (lambda: number(1, PROP), "not a number of type"),
    "a number at a type variable": (lambda: number(1, A), "not a number of type"),
    "a huge number": (lambda: number(1 << limits.BITS), "bits"),
    "a symbol on mixed arguments": (lambda: s.ADD(x, n), "does not take this argument"),
    "a symbol on too many arguments": (lambda: s.EXP(x, x), "does not take this argument"),
    "a variable on a wrong argument": (lambda: app(f, n), "does not take an argument"),
    "a number applied": (lambda: app(x, x), "does not take an argument"),
    "a list applied": (lambda: app(var("h", make_type("list", REAL)), x), "does not take an argument"),
    "a lambda on a wrong argument": (lambda: app(lam(x, y), n), "expected an argument"),
    "one bound variable at two types": (lambda: s.POW(bound(0, REAL), bound(0, INT)), "has the types"),
    "a binder of the wrong type": (lambda: binder(INT, s.EXP(bound(0, REAL))), "is used at type"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refused(case):
    build, message = REFUSED[case]
    with pytest.raises(RuleError, match=message):
        build()


def nested(wrap, start, times):
    for _ in range(times):
        start = wrap(start)
    return start


def test_nesting_is_limited():
    deepest = nested(s.NEG, x, limits.DEPTH - 1)
    assert deepest.depth == limits.DEPTH
    with pytest.raises(LimitError):
        s.NEG(deepest)
    with pytest.raises(LimitError):
        binder(REAL, deepest)
    with pytest.raises(LimitError):
        nested(lambda type: make_type("list", type), INT, limits.DEPTH)


def test_the_deepest_term_can_be_traversed():
    assert substitute(nested(s.NEG, x, limits.DEPTH - 1), {x: y}) is nested(s.NEG, y, limits.DEPTH - 1)


def test_equal_terms_are_one_object():
    assert number(fmpq(2, 4)) is number(fmpq(1, 2))
    assert number(1, INT) is not number(1, REAL)
    assert var("x", INT) is not x
    assert lam(x, s.ADD(x, x)) is lam(y, s.ADD(y, y))
    assert app(app(g, x), y) is app(g, x, y)


def test_beta_and_eta():
    assert app(lam(x, lam(y, s.SUB(x, y))), y, x) is s.SUB(y, x)
    assert lam(x, app(f, x)) is f
    assert lam(x, lam(y, app(g, x, y))) is g
    assert app(lam(x, app(g, x, x)), y) is app(g, y, y)
    assert substitute(app(f, x), {f: lam(y, s.MUL(y, y))}) is s.MUL(x, x)


def test_substitution_captures_nothing():
    z = var("z", REAL)
    assert substitute(s.exists(y, s.LT(x, y)), {x: y}) is s.exists(z, s.LT(y, z))
    assert substitute(s.SUB(x, y), {x: y, y: x}) is s.SUB(y, x)


def test_loose_variables_keep_their_binders():
    inner = binder(REAL, s.SUB(bound(0, REAL), bound(1, REAL)))
    assert shift(inner, 2) is binder(REAL, s.SUB(bound(0, REAL), bound(3, REAL)))
    assert open_binders(inner, [bound(0, REAL)]) is inner
    assert open_binders(s.SUB(bound(1, REAL), bound(2, REAL)), [x, y]) is s.SUB(x, bound(0, REAL))
    assert substitute(lam(y, s.SUB(y, x)), {x: bound(0, REAL)}) is inner


def test_types_are_substituted_everywhere():
    a, b = var("a", A), var("b", A)
    assert substitute_types(s.forall(a, s.EQ(a, b)), {A: INT}) is s.forall(n, s.EQ(n, var("b", INT)))


def test_matching_and_signatures():
    found = {}
    assert match_type(function(A, A), function(INT, INT), found) and found == {A: INT}
    assert not match_type(function(A, A), function(INT, REAL), {})
    assert not match_type(function(A, A), make_type("pair", INT, INT), {})
    assert signature_of(function(INT, REAL, PROP)) == ([INT, REAL], PROP)


def test_shared_terms_are_visited_once():
    tower = nested(lambda term: s.ADD(term, term), x, 200)
    assert len(list(subterms(tower))) == 202
    assert substitute(tower, {x: y}).free == {y}
    assert len(repr(tower)) < 20_000
