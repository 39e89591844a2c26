"""Exact comparisons, and the decimals that enclose a value."""

from fractions import Fraction

import pytest
import sympy
from flint import arb, ctx, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from certify.laws.expressions import closed
from certify.laws.reals import NoValue, Undecided, ball, compare
from certify.laws.values import Value


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("sqrt(8)", "2*sqrt(2)"),
        ("sqrt(2)*sqrt(3)", "sqrt(6)"),
        ("log(12)", "2*log(2) + log(3)"),
        ("exp(2*log(3))", "9"),
        ("log(exp(pi))", "pi"),
        ("sqrt(2*log(9)/2)", "sqrt(2*log(3))"),
        ("sqrt(1 + pi)^2", "1 + pi"),
        ("1/(1 + exp(1)) + exp(1)/(1 + exp(1))", "1"),
        ("1/(1 - sqrt(2))", "-1 - sqrt(2)"),
        ("floor(log(1000)/log(10))", "3"),
        ("ceil(-sqrt(2))", "-1"),
        ("log(log(2))", "-log(1/log(2))"),
        ("cosh(1)^2 - sinh(1)^2", "1"),
        ("8^(2/3) + 0^0 + 0^pi", "5"),
        ("-2^2 + abs(1 - pi) + max(1, min(2, 3))", "pi - 3"),
    ],
)
def test_ties_are_decided(left, right):
    assert compare(closed(left), closed(right)) == 0
    assert compare(closed(f"{left} + 1e-60"), closed(right)) == 1


def test_a_tie_that_cannot_be_shown_is_undecided():
    with pytest.raises(Undecided):
        compare(closed("sqrt(3 + 2*sqrt(2))"), closed("1 + sqrt(2)"))


@pytest.mark.parametrize(
    "text", ["1/0", "1/(sqrt(4) - 2)", "log(0)", "0*log(-1)", "sqrt(1 - sqrt(2))", "0^-1", "(-8)^(1/3)", "9^9^9^9"]
)
def test_undefined_or_huge_terms_have_no_value(text):
    with pytest.raises(NoValue):
        closed(text)


EXPRESSIONS = st.recursive(
    st.sampled_from(["2", "3", "(1/6)", "(5/4)", "pi"]),
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*/"), inner),
        st.builds("{}({})".format, st.sampled_from(["sqrt", "log", "tanh"]), inner),
        st.builds("({})^({})".format, inner, st.sampled_from(["2", "-1", "3/2", "-2/3"])),
    ),
    max_leaves=6,
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(EXPRESSIONS)
def test_normal_forms_keep_the_value(text):
    try:
        value = closed(text)
    except (NoValue, Undecided):
        return
    with ctx.workprec(200):
        assert abs(ball(value) - arb(str(sympy.sympify(text).evalf(50)))) < arb("1e-30") * (1 + abs(ball(value)))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.fractions(), st.integers(-400, 30), st.booleans())
def test_bounds_enclose_tightly(fraction, shift, as_ball):
    x = fraction * Fraction(10) ** shift
    with ctx.workprec(1024):
        value = Value(arb(fmpq(x.numerator, x.denominator)) if as_ball else fmpq(x.numerator, x.denominator))
    lower, upper = Fraction(value.lower), Fraction(value.upper)
    assert lower <= x <= upper
    assert upper - lower <= min(Fraction(1, 10**20), abs(x) / 10**10)


def test_a_fraction_may_pass_pythons_digit_limit():
    value = Value(fmpq(1, 3) ** 20_000)
    assert len(value.exact) > 9_000 and value.upper.endswith("e-9543")
    assert value.to_fraction() == Fraction(1, 3**20_000)


def test_values_are_ordered_rigorously():
    third, root, infinite = Value(fmpq(1, 3)), Value(arb(2).sqrt()), Value(None)
    assert 0 < third <= Fraction(1, 3) < root < 1.5 < infinite == float("inf") and third > 1 / 3 and Value(1) == 1.0
    assert max(root, third) is root and not infinite < infinite
    with pytest.raises(Undecided, match="overlap"):
        assert root <= Value(arb(2).sqrt())
    with pytest.raises(TypeError):
        assert third < float("nan")


def test_conversions():
    value = Value(fmpq(3, 4))
    assert value.to_json() == {"exact": "3/4", "lower": "0.75", "upper": "0.75"}
    assert value == Fraction(3, 4) and float(value) == 0.75 and sympy.sympify(value) == sympy.Rational(3, 4)
    assert value._repr_latex_() == r"$\frac{3}{4}$"
    assert Value(None).to_json() == dict.fromkeys(("exact", "lower", "upper"), "inf")
    with pytest.raises(ValueError, match="not known to be rational"):
        Value(arb(2).sqrt()).to_fraction()
