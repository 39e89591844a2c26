"""Enclosures hold the true value, and `enclose` refuses what they do not show."""

import random

import mpmath
import pytest
from flint import arb, ctx, fmpq

from certify.kernel import limits
from certify.kernel import symbols as s
from certify.kernel.errors import LimitError, RuleError
from certify.kernel.intervals import Comparison, DomainError, Evaluator, Interval, enclose, enclosure
from certify.kernel.logic import assume
from certify.kernel.terms import Num, app, number, var
from certify.kernel.types import INT, REAL, function
from certify.kernel.work import WorkError, allowance

x, y, f = var("x", REAL), var("y", REAL), var("f", function(REAL, REAL))


def n(p, q=1):
    return number(fmpq(p, q))


def power(base, exponent):
    return s.POW(base, number(exponent, INT))


def within(variable, low, high):
    return [assume(s.LE(low, variable)), assume(s.LE(variable, high))]


UNARY = {s.NEG: lambda a: -a, s.ABS: abs, s.SQRT: mpmath.sqrt, s.EXP: mpmath.exp, s.LOG: mpmath.log}
UNARY |= {s.COSH: mpmath.cosh, s.SINH: mpmath.sinh, s.TANH: mpmath.tanh}
BINARY = {s.ADD: mpmath.fadd, s.SUB: mpmath.fsub, s.MUL: mpmath.fmul, s.DIV: mpmath.fdiv, s.MIN: min, s.MAX: max}
BINARY |= {s.RPOW: mpmath.power}
MEANING = UNARY | BINARY | {s.POW: mpmath.power, s.TO_REAL: lambda a: a, s.FLOOR: mpmath.floor, s.CEIL: mpmath.ceil}


def random_term(rng, depth):
    if depth == 0:
        return rng.choice([x, y, x, y, n(rng.randint(-8, 8), 4)])
    kind, inner = rng.random(), random_term(rng, depth - 1)
    if kind < 0.15:
        return power(inner, rng.randint(-3, 4))
    if kind < 0.2:
        return s.TO_REAL(rng.choice([s.FLOOR, s.CEIL])(inner))
    if kind < 0.5:
        return rng.choice(list(UNARY))(inner)
    return rng.choice(list(BINARY))(*rng.sample([inner, random_term(rng, rng.randrange(depth))], 2))


def value(term, point):
    if isinstance(term, Num):
        return mpmath.mpf(int(term.value.p)) / int(term.value.q)
    return point[term] if term in point else MEANING[term.symbol](*[value(arg, point) for arg in term.args])


def as_mpf(end):
    return mpmath.ldexp(*map(int, end.man_exp())) if end.is_finite() else mpmath.mpf(float(end))


def test_enclosures_hold_the_values_at_corners_and_inside():
    rng, checked = random.Random(1), 0
    with mpmath.workprec(300):
        for _ in range(2500):
            term = random_term(rng, rng.randint(1, 3))
            sides = {v: sorted(rng.randint(-4, 6) / 2 for _ in range(2)) for v in (x, y)}
            box = {
                v: Interval(arb("-inf" if rng.random() < 0.1 else a), arb("inf" if rng.random() < 0.1 else b))
                for v, (a, b) in sides.items()
            }
            try:
                low, high = map(as_mpf, enclosure(term, 40, box))
            except DomainError:
                continue
            for _ in range(4):
                point = {v: mpmath.mpf(rng.choice([*side, rng.uniform(*side)])) for v, side in sides.items()}
                exact = value(term, point)
                slack = mpmath.ldexp(1 + abs(exact), -200)
                assert low - slack <= exact <= high + slack, (term, box, point)
                checked += 1
    assert checked > 4000


def test_mean_value_forms_never_prove_a_bound_that_a_point_violates():
    rng, proved = random.Random(2), 0
    for _ in range(600):
        term, corner = random_term(rng, 3), {v: rng.randint(-30, 60) for v in (x, y)}
        premises = [bound for v, c in corner.items() for bound in within(v, n(c, 32), n(c + 2, 32))]
        point = {v: Interval(*[arb(c + rng.randint(0, 2)) / 32] * 2) for v, c in corner.items()}
        try:
            seen = enclosure(term, 64, point).high
        except DomainError:
            continue
        if abs(seen) < 1e6:
            above = fmpq(int(float(seen) * 2**20) + 2, 2**20)
            with pytest.raises(RuleError):
                enclose(s.GE(term, number(above)), [x, y], premises)
            try:
                proved += bool(enclose(s.GE(term, number(above - 1)), [x, y], premises))
            except RuleError:
                continue
    assert proved > 100


@pytest.mark.parametrize(
    ("goal", "precision"),
    [
        (s.GT(s.EXP(s.EXP(s.EXP(n(5)))), power(n(10), 100)), 512),
        (s.GT(s.POW(n(2), power(number(10, INT), 12)), power(n(10), 100)), 64),
        (s.LT(s.POW(s.ADD(n(1), power(n(10), -40)), power(number(10, INT), 40)), s.EXP(n(1))), 512),
        (s.GT(s.EXP(s.NEG(power(n(10), 100))), n(0)), 512),
        (s.GT(s.POW(n(9), s.POW(number(9, INT), power(number(9, INT), 9))), n(-1)), 64),
        (s.EQ(s.FLOOR(s.TANH(n(300))), number(0, INT)), 1024),
        (s.EQ(s.FLOOR(s.MUL(n(1, 10), n(30))), number(3, INT)), 64),
        (s.NOT(s.EQ(s.PI(), n(22, 7))), 64),
        (s.NOT(s.LE(s.PI(), n(3))), 64),
        (s.GE(s.RPOW(n(0), n(1, 3)), n(0)), 64),
    ],
)
def test_closed_comparisons(goal, precision):
    assert enclose(goal, precision=precision).conclusion is goal


@pytest.mark.parametrize("operation", [s.EXP, s.SINH, s.COSH, s.TANH, s.LOG, s.SQRT, s.FLOOR, s.CEIL])
def test_huge_and_tiny_arguments_do_not_abort(operation):
    for sign in (1, -1):
        low, high = enclosure(operation(power(power(n(2), sign * 10**15), 10**15)))
        assert low <= high


@pytest.mark.parametrize(
    "term",
    [
        s.DIV(n(0), n(0)),
        s.LOG(n(0)),
        s.SQRT(n(-1, 10**40)),
        power(s.LOG(n(-1)), 0),
        s.MUL(n(0), s.LOG(n(-1))),
        s.RPOW(n(-8), n(1, 3)),
        s.RPOW(n(0), n(-1, 2)),
        power(n(0), -1),
        power(number(2, INT), -1),
        x,
        app(f, n(1)),
        app(s.NEG(f), n(1)),
    ],
)
def test_undefined_and_unknown_terms_have_no_enclosure(term):
    with pytest.raises(DomainError):
        enclosure(term)


@pytest.mark.parametrize("relation", [s.LT, s.GT, s.EQ, s.LE, lambda a, b: s.NOT(s.EQ(a, b))])
def test_a_tie_is_not_decided(relation):
    with pytest.raises(RuleError, match="does not show"):
        enclose(relation(s.LOG(n(4)), s.MUL(n(2), s.LOG(n(2)))))


def test_an_exact_tie_is_not_strict():
    assert enclose(s.LE(s.EXP(n(0)), n(1)))
    for goal in (s.LT(s.EXP(n(0)), n(1)), s.NOT(s.LE(s.EXP(n(0)), n(1))), s.NOT(s.EQ(s.EXP(n(0)), n(1)))):
        with pytest.raises(RuleError, match="does not show"):
            enclose(goal)


def test_bisection_checks_every_cell_and_keeps_the_hypotheses():
    goal, premises = s.GT(s.EXP(x), s.MUL(n(2), x)), within(x, n(0), n(2))
    with pytest.raises(RuleError, match="does not show"):
        enclose(goal, [x], premises)
    assert len(enclose(goal, [x], premises, 64, [(1, fmpq(1))]).hypotheses) == 2
    for false in (s.GT(x, n(1, 2)), s.LT(x, n(3, 2))):
        with pytest.raises(RuleError, match="does not show"):
            enclose(false, [x], premises, 64, [(1, fmpq(1))])


@pytest.mark.parametrize("cut", [(1, fmpq(3)), (1, fmpq(-1)), (2, fmpq(1)), (-1, fmpq(1))])
def test_a_cut_must_pass_through_its_cell(cut):
    with pytest.raises(RuleError, match="cut"):
        enclose(s.GE(x, n(-5)), [x], within(x, n(0), n(2)), 64, [cut])


@pytest.mark.parametrize("premise", [s.LE(x, y), s.LE(n(0), s.NEG(x)), s.NOT(s.EQ(n(0), x)), s.LE(s.EXP(y), x), s.TRUE])
def test_a_premise_must_bound_a_variable_by_a_constant(premise):
    with pytest.raises(RuleError):
        enclose(s.GE(x, n(0)), [x, y], [assume(premise)])


def test_an_empty_box_is_refused():
    with pytest.raises(RuleError, match="empty"):
        enclose(s.GE(x, n(0)), [x], within(x, n(2), n(1)))


def test_a_variable_without_a_bound_ranges_over_the_line():
    assert enclose(s.LE(s.TANH(x), n(1)), [x])
    with pytest.raises(RuleError, match="does not show"):
        enclose(s.LE(x, power(n(10), 400)), [x], [assume(s.LE(n(0), x))])


def test_a_pole_inside_the_box_is_refused():
    with pytest.raises(DomainError):
        enclose(s.LE(s.DIV(n(1), x), n(2)), [x], within(x, n(-1), n(1)))


def test_only_comparisons_of_numbers_are_goals():
    with pytest.raises(RuleError, match="not a comparison"):
        enclose(s.LE(f, f))


def test_limits_and_the_global_precision():
    before = ctx.prec
    with pytest.raises(LimitError):
        enclose(s.GT(s.PI(), n(3)), precision=limits.PRECISION + 1)
    goal = s.GT(s.PI(), n(3))
    with allowance(1000), pytest.raises(WorkError):
        enclose(goal, precision=limits.PRECISION)
    with pytest.raises(DomainError):
        enclosure(s.LOG(n(0)), 777)
    assert ctx.prec == before


def test_only_numbers_are_enclosed():
    with pytest.raises(DomainError):
        enclosure(s.SQRT())
    with pytest.raises(DomainError):
        enclose(s.LE(app(s.NEG(f), x), n(0)), [f, x])
    with pytest.raises(RuleError, match="not a comparison"):
        enclose(s.LE(n(0)))


@pytest.mark.parametrize("variables", [[], [x]])
def test_the_mean_value_form_needs_the_slope_in_every_variable(variables):
    box = {x: Interval(arb(1), arb(2)), y: Interval(arb(-1), arb(1))}
    assert not Comparison(s.GE(s.ADD(x, y), n(1)), variables).holds(box, Evaluator(64))


def test_the_mean_value_form_is_not_tried_where_the_term_is_not_smooth():
    box = {x: Interval(arb(0), arb(1))}
    assert not Comparison(s.GE(s.SQRT(x), x), [x]).holds(box, Evaluator(64))


def test_the_mean_value_form_is_not_centred_at_infinity():
    class Watchful(Evaluator):
        def interval(self, term, known):
            assert known[x].low < arb("inf") and known[x].high > arb("-inf")
            return super().interval(term, known)

    assert not Comparison(s.GE(x, n(0)), [x]).holds({x: Interval(arb("-inf"), arb(1))}, Watchful(64))


@pytest.mark.parametrize("end", [0, 1])
def test_a_cut_is_strictly_inside_its_cell(end):
    with pytest.raises(RuleError, match="does not pass"):
        enclose(s.LE(x, n(2)), [x], [assume(s.LE(n(0), x)), assume(s.LE(x, n(1)))], 64, [(1, fmpq(end))])
