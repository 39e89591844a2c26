"""What an expression means: grouping, the types of numbers, and the ways in which people type."""

import pytest
from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.terms import number, var
from certify.kernel.types import INT, PROP, REAL
from certify.syntax import text
from certify.syntax.parser import parse_expression
from certify.syntax.scope import ClaimScope, binder_names

x, y, k, n = var("x", REAL), var("y", REAL), var("k", INT), var("n", INT)
one, two, whole_one, whole_two = number(1), number(2), number(1, INT), number(2, INT)


@pytest.fixture
def read(shared_sources):
    scope = ClaimScope(["k", "n"], shared_sources.names.get)
    return lambda written, expected=None: scope.term(parse_expression(written), expected)


@pytest.mark.parametrize(
    ("written", "term"),
    [
        ("x - y - 1", s.SUB(s.SUB(x, y), one)),
        ("x/y*2", s.MUL(s.DIV(x, y), two)),
        ("-x^2", s.NEG(s.POW(x, whole_two))),
        ("x^y^2", s.RPOW(x, s.POW(y, whole_two))),
        ("0.1", number(fmpq(1, 10))),
        ("1e-3", number(fmpq(1, 1000))),
        ("2.50E+2", number(250)),
        ("0.1000000000000000000001", number(fmpq(10**21 + 1, 10**22))),
        ("x <= y < 1", s.AND(s.LE(x, y), s.LT(y, one))),
        ("x != y", s.NOT(s.EQ(x, y))),
        ("k - 1 <= n", s.LE(s.SUB(k, whole_one), n)),
        ("k^2 > n", s.GT(s.POW(k, whole_two), n)),
        ("(k - 1)/n", s.DIV(s.SUB(s.TO_REAL(k), one), s.TO_REAL(n))),
        ("real(k - 1)", s.TO_REAL(s.SUB(k, whole_one))),
        ("0 < n < x", s.AND(s.LT(number(0, INT), n), s.LT(s.TO_REAL(n), x))),
        ("x^(n - 1)", s.POW(x, s.SUB(n, whole_one))),
        ("x^(1/2)", s.RPOW(x, s.DIV(one, two))),
        ("floor(x) == k", s.EQ(s.FLOOR(x), k)),
        # A power that may be a fraction must not be taken in the integers.
        ("2^n <= k", s.LE(s.POW(two, n), s.TO_REAL(k))),
        ("k^-1 < 1", s.LT(s.POW(s.TO_REAL(k), s.NEG(whole_one)), one)),
        ("x^2^n", s.RPOW(x, s.POW(two, n))),
        ("1{x < y}*k == n", s.EQ(s.MUL(s.IF(s.LT(x, y), whole_one, number(0, INT)), k), n)),
    ],
)
def test_the_term(read, written, term):
    assert read(written) is term


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("x**2 ≥ −1", "x^2 >= -1"),
        ("2·π×x ≠ ln(y)", "2*pi*x != log(y)"),
        ("x = y", "x == y"),
        ("√x*y + √(x + y)", "sqrt(x)*y + sqrt(x + y)"),
        ("x² + y⁻¹", "x^2 + y^(-1)"),
        ("||x| - |y||", "abs(abs(x) - abs(y))"),
        ("⌊x⌋ + ⌈y⌉", "floor(x) + ceil(y)"),
        ("\u00b5\u00a0+\tx₁ + y’ + \U0001d465", "μ + x_1 + y' + x"),
        (
            "∀ z : ℝ, ¬ z < x ∧ x < y ∨ y < z → ∃ w, w > z",
            "forall z, (((not z < x) and x < y) or y < z) -> exists w, w > z",
        ),
        ("x < 1 -> y < 1 -> x < y <-> true", "(x < 1 -> (y < 1 -> x < y)) <-> true"),
        ("a < b > c", "a < b and b > c"),
        ("x in (0, 1]", "0 < x and x <= 1"),
        ("max(x, y, 1)", "max(x, max(y, 1))"),
        ("forall i j in [k], i < j", "forall i : int, 0 <= i < k -> forall j : int, 0 <= j < k -> i < j"),
        ("exists z > 0, z < x", "exists z : real, z > 0 and z < x"),
        ("y*∑ i ∈ [k], x*i + 1", "y*sum(k, fun i => x*i) + 1"),
        ("E[z ~ point(x)] z*y - 1", "E(point(x), fun z : real => z*y) - 1"),
        ("Pr[z ~ point(x)] (z > 0)*y", "Pr(point(x), fun z => z > 0)*y"),
        ("argmax(k, fun i => x) in [k]", "0 <= argmax(k, fun i => x) < k"),
        ("E[(a, z) ~ point((k, x))] z", "E[p ~ point((k, x))] snd(p)"),
        ("forall h i, pulls(h, i) < sqrt(i)", "forall (h : history) (i : int), real(pulls(h, i)) < sqrt(real(i))"),
        ("forall z, z == k", "forall z : real, z == real(k)"),
    ],
)
def test_two_spellings(read, typed, plain):
    assert read(typed) is read(plain)


@pytest.mark.parametrize(
    "name", ["lambda", "gamma", "E", "e", "I", "oo", "inf", "sum", "in", "by", "step", "take", "case", "gap", "NAME"]
)
def test_a_word_is_a_variable_in_a_claim(read, name):
    variable = var(name, REAL)
    assert read(f"{name}*x <= {name}", PROP) is s.LE(s.MUL(variable, x), variable)


def test_binder_names_follow_the_spine():
    assert binder_names(parse_expression("forall i j in [k], (forall z, p) -> forall h, exists w, q")) == [
        "i",
        "j",
        "h",
    ]


def test_an_instance_of_a_polymorphic_type(shared_sources):
    term = shared_sources.scope.instance(parse_expression("fun i : int => i > 0"), s.CHOOSE.type.args[0])
    assert text.show_type(term.type) == "int -> prop"
