"""Two terms may have the same meaning only if they are equal in every model."""

import operator
import random
from fractions import Fraction

import pytest
from flint import fmpq

from certify.kernel import limits
from certify.kernel import symbols as s
from certify.kernel.errors import LimitError
from certify.kernel.normal import ONE, meaning, multiply, polynomial
from certify.kernel.terms import app, number, var
from certify.kernel.types import INT, PROP, REAL, function
from certify.syntax.parser import parse_expression
from certify.syntax.scope import ClaimScope


def term(text):
    return ClaimScope(ints=["m", "n"]).term(parse_expression(text))


SAME = [
    ("(x + y)^2", "x^2 + 2*x*y + y^2"),
    ("x/2 + x/2", "x"),
    ("x/y", "x*(1/y)"),
    ("x^0", "1"),
    ("2^(-2)", "0.25"),
    ("real(m + n)", "real(m) + real(n)"),
    ("exp(x + y)", "exp(y + x)"),
    ("x <= y", "y - x >= 0"),
    ("x < y", "not x >= y"),
    ("x == y", "y == x"),
    ("1 < 2", "true"),
    ("1 < 1", "false"),
    ("1 == 2", "false"),
    ("not (x < 0 and y < 0)", "y >= 0 or x >= 0"),
    ("not (forall z : real, z < x)", "exists z : real, z >= x"),
    ("if 1 < 2 then x else y", "x"),
    ("if 2 < 1 then x else y", "y"),
    ("fun z : real => z + z", "fun w : real => 2*w"),
]
DIFFERENT = [
    ("x/x", "1"),
    ("1/0", "0"),
    ("0^(-1)", "0"),
    ("1/(1/x)", "x"),
    ("x^(-1)", "x"),
    ("x^n*x", "x^(n + 1)"),
    ("real(2^(-1))", "1/2"),
    ("sqrt(x)^2", "x"),
    ("exp(log(x))", "x"),
    ("exp(x)", "log(x)"),
    ("x <= y", "x < y"),
    ("x <= y", "y <= x"),
    ("x <= y", "x == y"),
    ("if x < y then x else y", "y"),
    ("forall z : real, z < x", "exists z : real, z < x"),
    ("forall z : real, exists w : real, z < w", "forall z : real, exists w : real, w < z"),
    ("forall z : real, z^2 >= z", "forall z : int, z^2 >= z"),
    ("(x, y) == (y, x)", "true"),
    ("(x, y) != (x, y)", "true"),
    ("fun (z w : real) => z", "fun (z w : real) => w"),
]


@pytest.mark.parametrize(("left", "right"), SAME)
def test_same_meaning(left, right):
    assert meaning(term(left)) == meaning(term(right))


@pytest.mark.parametrize(("left", "right"), DIFFERENT)
def test_different_meaning(left, right):
    assert meaning(term(left)) != meaning(term(right))


def test_arithmetic_means_nothing_at_other_types():
    f, g, x = var("f", function(REAL, REAL)), var("g", function(REAL, REAL)), var("x", REAL)
    assert meaning(app(s.ADD(f, g), x)) != meaning(app(s.ADD(g, f), x))
    assert meaning(s.LE(f, f)) != meaning(s.TRUE)
    assert meaning(app(s.IF(s.TRUE, f, g), x)) != meaning(app(s.IF(s.TRUE, f, g), number(0)))


@pytest.mark.parametrize("text", ["2^(10^12)", "9^9^9^9", "(x + y + 1)^100000", "x^100000", "(10^4000)^4000"])
def test_what_is_too_large_stays_an_atom(text):
    ((monomial, coefficient),) = polynomial(term(text)).items()
    assert (len(monomial), coefficient) == (1, 1)


@pytest.mark.parametrize(
    "factor",
    [
        {(atom,): ONE for atom in range(int(limits.PRODUCTS**0.5) + 1)},
        {(2,) * (limits.DEGREE // 2 + 1): ONE},
        {(): fmpq(1 << (limits.BITS // 2))},
    ],
    ids=["terms", "degree", "digits"],
)
def test_products_are_limited(factor):
    with pytest.raises(LimitError):
        multiply(factor, factor)


POINT = {var("x", REAL): Fraction(1009, 7), var("y", REAL): Fraction(-313, 11)}
OPERATIONS = {
    s.ADD: operator.add,
    s.SUB: operator.sub,
    s.MUL: operator.mul,
    s.DIV: lambda u, v: u * (1 / v if v else Fraction(17, 5)),  # the value of 1/0 is anyone's choice
}


def random_term(rng, depth):
    """A term with its value at the point."""
    if depth == 0:
        return rng.choice([*POINT.items(), *[(number(value), Fraction(value)) for value in (-1, 0, 2)]])
    left, u = random_term(rng, rng.randrange(depth))
    if rng.random() < 0.2:
        exponent = rng.randrange(-2, 4)
        return s.POW(left, number(exponent, INT)), u**exponent if u or exponent >= 0 else Fraction(23, 3)
    right, v = random_term(rng, rng.randrange(depth))
    symbol = rng.choice(list(OPERATIONS))
    return symbol(left, right), OPERATIONS[symbol](u, v)


def test_terms_with_one_meaning_have_one_value():
    rng, values, terms = random.Random(2), {}, set()
    for _ in range(5000):
        sample, value = random_term(rng, 4)
        terms.add(sample)
        assert values.setdefault(meaning(sample), value) == value
    assert len(values) < len(terms) / 2


def test_only_a_conditional_picks_a_branch():
    other = var("other", function(PROP, REAL, REAL, REAL))
    assert meaning(app(other, s.TRUE, number(1), number(2))) != meaning(number(1))


def test_a_vast_exponent_is_left_alone():
    assert meaning(s.POW(number(1), number(2**100_000, INT))) != meaning(number(1))
