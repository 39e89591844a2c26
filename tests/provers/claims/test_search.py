"""The search for counterexamples, with mpmath as an independent judge of the points that it finds."""

import operator
import time

import mpmath
import pytest
from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.terms import Num, app, var
from certify.kernel.types import INT, REAL, function
from certify.provers.claims import counterexample
from certify.provers.claims.deciding import counterexample_hunt
from certify.provers.claims.reading import Reader
from certify.provers.claims.result import Request
from certify.provers.expressions import replace
from certify.provers.rationals import simplest_between
from certify.provers.search import Search

from ..lines import benchmark

FALSE = [case for case in benchmark("claims") if case["truth"] == "false"]


def read(claim, assume=(), ints=()):
    return Reader(Request(claim, tuple(assume), tuple(ints), (), False, None, None, "1", time.monotonic())).claim


def hunt(claim, work=20_000):
    return counterexample_hunt(claim).next(work, Search(None, 10**9))


def side(a, b):
    return 0 if abs(a - b) <= (abs(a) + abs(b)) * mpmath.mpf(10) ** -900 else 1 if a > b else -1


MEANINGS = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    "pow": operator.pow,
    "rpow": operator.pow,
    "real": operator.pos,
    "abs": abs,
    "min": min,
    "max": max,
    "pi": lambda: +mpmath.pi,
    "not": operator.not_,
    "and": operator.and_,
    "or": operator.or_,
    "eq": lambda a, b: side(a, b) == 0,
    "le": lambda a, b: side(a, b) <= 0,
    "lt": lambda a, b: side(a, b) < 0,
    "ge": lambda a, b: side(a, b) >= 0,
    "gt": lambda a, b: side(a, b) > 0,
}


def judge(term):
    if isinstance(term, Num):
        return mpmath.mpf(int(term.value.p)) / int(term.value.q)
    name = term.symbol.name
    return (MEANINGS.get(name) or getattr(mpmath, name))(*map(judge, term.args))


@pytest.mark.parametrize("case", FALSE, ids=[case["id"] for case in FALSE])
def test_finds_a_true_counterexample(case):
    claim = read(case["claim"], case["assume"], case["ints"])
    point = hunt(claim)
    assert point is not None
    with mpmath.workdps(1000):
        assert all(judge(replace(claim.expanded(assumption), point)) for assumption in claim.assumptions)
        assert not judge(replace(claim.expanded(claim.conclusion), point))


@pytest.mark.parametrize(
    ("claim", "assume", "ints"),
    [
        ("exp(x) >= 1 + x", [], []),
        ("cosh(x)^2 - sinh(x)^2 == 1", [], []),
        ("n^2 >= n", [], ["n"]),
        ("sqrt(x)^2 == x", [], []),
        ("n^2 != 2*k^2", ["k >= 1"], ["n", "k"]),
        ("log(x*y) == log(x) + log(y)", ["x*y > 0"], []),
    ],
)
def test_offers_nothing_where_a_claim_is_true_or_undefined(claim, assume, ints):
    assert hunt(read(claim, assume, ints), 1500) is None


@pytest.mark.parametrize(
    ("claim", "assume", "expected"),
    [("x^2 >= x", [], "1/2"), ("exp(x) <= 1 + x + x^2", ["x <= 1.8"], "9/5"), ("x < 1", ["x^2 == 2"], "sqrt(2)")],
)
def test_ends_in_a_plain_point(claim, assume, expected):
    assert [repr(value) for value in hunt(read(claim, assume)).values()] == [expected]


def test_a_step_with_only_variables_has_a_plain_counterexample():
    claim = read("x*y <= 1", ["x <= 1", "y <= 1"])
    found = counterexample.find(claim.conclusion, claim.assumptions, Search(None, 10**6))
    assert set(found.values) == {"x", "y"}
    assert found.caveat == ""


def test_a_true_step_is_not_called_false_where_two_numbers_are_too_close_to_tell_apart():
    claim = read("1{x >= e} == 1{exp(e/s^2*x) >= exp(e/s^2*e)}", ["s > 0", "e > 0"])
    assert counterexample.find(claim.conclusion, claim.assumptions, Search(None, 10**6)) is None


def test_a_step_with_opaque_terms_or_quantified_facts_says_so():
    i, f = var("i", INT), var("f", function(INT, REAL))
    x = var("x", REAL)
    found = counterexample.find(s.LE(app(f, i), x), [s.forall(i, s.LE(app(f, i), x))], Search(None, 10**6))
    assert "treats f(i) as free" in found.caveat
    assert "ignores the facts" in found.caveat


def test_simplest_between():
    assert simplest_between(fmpq(333, 1000), fmpq(334, 1000)) == fmpq(1, 3)
    assert simplest_between(fmpq(-3, 2), fmpq(-7, 2)) == -2
    assert simplest_between(fmpq(-1, 2), fmpq(9)) == 0
