"""Derivatives agree with difference quotients, and monotonicity asks for every domain condition."""

import pytest
from flint import arb, fmpq

from certify.kernel import symbols as s
from certify.kernel.calculus import derivative, increasing
from certify.kernel.errors import RuleError
from certify.kernel.intervals import Interval, enclosure
from certify.kernel.terms import app, bound, number, var
from certify.kernel.types import INT, REAL, function

x, a, b = (var(name, REAL) for name in "xab")
k, f = var("k", INT), var("f", function(REAL, REAL))
ZERO, ONE, THIRD = number(0), number(1), number(fmpq(1, 3))
u, v = s.ADD(s.MUL(x, x), a), s.SUB(s.EXP(x), THIRD)


@pytest.mark.parametrize(
    "term",
    [
        *[operation(u) for operation in (s.NEG, s.SQRT, s.EXP, s.LOG, s.COSH, s.SINH, s.TANH)],
        *[op(p, q) for op in (s.ADD, s.SUB, s.MUL, s.DIV, s.RPOW) for p, q in ((u, v), (a, v), (u, a), (u, THIRD))],
        *[s.POW(u, exponent) for exponent in (k, *[number(e, INT) for e in (-2, 0, 1, 3)])],
    ],
)
def test_slopes_match_difference_quotients(term):
    def at(term, position):
        point = {x: arb(position), a: arb(1.25), k: arb(-3)}
        return float(enclosure(term, 100, {name: Interval(p, p) for name, p in point.items()}).low)

    quotient = (at(term, 0.75 + 2**-20) - at(term, 0.75 - 2**-20)) * 2**19
    assert at(derivative(term, x).slope, 0.75) == pytest.approx(quotient, rel=1e-7, abs=1e-9)


NONZERO, POSITIVE, NONNEGATIVE = s.NOT(s.EQ(x, ZERO)), s.GT(x, ZERO), s.GE(x, ZERO)


@pytest.mark.parametrize(
    ("term", "continuous", "smooth"),
    [
        (s.DIV(x, x), [NONZERO], []),
        (s.MUL(ZERO, s.LOG(x)), [POSITIVE], []),
        (s.POW(s.LOG(x), number(0, INT)), [POSITIVE], []),
        (s.POW(x, number(-1, INT)), [NONZERO], []),
        (s.POW(x, k), [NONZERO], []),
        (s.POW(x, number(2, INT)), [], []),
        (s.SQRT(x), [NONNEGATIVE], [POSITIVE]),
        (s.RPOW(x, THIRD), [NONNEGATIVE], [POSITIVE]),
        (s.RPOW(x, s.NEG(THIRD)), [POSITIVE], []),
        (s.RPOW(x, a), [POSITIVE], []),
        (s.RPOW(a, x), [s.GT(a, ZERO)], []),
        (s.DIV(x, s.ABS(a)), [], []),
    ],
)
def test_conditions_come_from_the_term_as_written(term, continuous, smooth):
    assert derivative(term, x)[1:] == (tuple(continuous), tuple(smooth))


@pytest.mark.parametrize(
    "term",
    [
        s.ABS(x),
        s.MAX(x, a),
        s.TO_REAL(s.FLOOR(x)),
        s.POW(a, s.FLOOR(x)),
        s.POW(a, s.NEG(s.FLOOR(x))),
        app(f, x),
        app(s.NEG(f), x),
        s.IF(POSITIVE, x, a),
        s.MUL(ZERO, s.ABS(x)),
    ],
)
def test_other_operations_on_the_variable_are_refused(term):
    with pytest.raises(RuleError, match="not smooth"):
        derivative(term, x)


def test_the_variable_and_the_term_are_real():
    for term, variable in ((s.TO_REAL(k), k), (k, x)):
        with pytest.raises(RuleError, match="must be real"):
            derivative(term, variable)


@pytest.mark.parametrize(("strict", "order", "sign"), [(0, s.LE, s.GE), (1, s.LT, s.GT)])
def test_the_statement_of_monotonicity(strict, order, sign):
    def throughout(inside, condition):
        return s.forall(x, s.IMPLIES(inside(a, x), s.IMPLIES(inside(x, b), condition)))

    expected = s.IMPLIES(order(a, b), order(s.SQRT(a), s.SQRT(b)))
    slope = s.DIV(ONE, s.MUL(number(2), s.SQRT(x)))
    for part in (throughout(s.LT, sign(slope, ZERO)), throughout(s.LT, POSITIVE), throughout(s.LE, NONNEGATIVE)):
        expected = s.IMPLIES(part, expected)
    assert increasing(s.SQRT(x), x, a, b, strict).conclusion is expected


@pytest.mark.parametrize(
    "arguments", [(x, x, x, b), (x, x, a, x), (x, x, bound(0, REAL), b), (bound(0, REAL), x, a, b)]
)
def test_the_ends_are_fixed_and_nothing_is_loose(arguments):
    with pytest.raises(RuleError, match="increasing"):
        increasing(*arguments, 0)


@pytest.mark.parametrize(
    ("term", "end", "reason"), [(bound(0, REAL), b, "loose bound variable"), (x, bound(0, REAL), "an end")]
)
def test_a_loose_variable_is_named_as_the_fault(term, end, reason):
    with pytest.raises(RuleError, match=reason):
        increasing(term, x, a, end, 0)
