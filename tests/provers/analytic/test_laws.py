from functools import partial

import pytest

from certify.provers import ground
from certify.provers.analytic.laws import instances
from certify.provers.search import Effort


@pytest.mark.parametrize(
    "line",
    [
        "exp(f(x)) > 0",
        "exp(-eta*(f(x) + y)) == exp(-eta*f(x))*exp(-eta*y)",
        "exp(2*x) == exp(x)^2",
        "exp(x - x) == 1",
        "exp(x)*exp(y) <= exp(z) | x + y <= z",
        "exp(-2*log(n) + x)*n^2 == exp(x) | n > 0",
        "log(f(x)*s) == log(f(x)) + log(s) | f(x) > 0; s > 0",
        "log(a/b^3) == log(a) - 3*log(b) | a > 0; b > 0",
        "log(sqrt(a)) == log(a)/2 | a > 0",
        "log(12) == 2*log(2) + log(3)",
        "log(exp(x)) == x",
        "exp(log(x)) == x | x > 0",
        "log(a) < log(b) | 0 < a < b",
        "log(k) >= 0.69 | k >= 2 | k",
        "log(delta) < 0 | 0 < delta < 1",
        "cosh(x)^2 - sinh(x)^2 == 1",
        "3.14159 < pi",
        "x^y > 0 | x > 0",
        "0 <= x^n | x >= 0; n >= 0 | n",
        "x^n <= 1 | 0 <= x <= 1; n >= 0 | n",
        "x^(n + 1) == x*x^n | n >= 0 | n",
    ],
)
def test_the_laws_suffice_at_moderate_effort(attempt, line):
    assert attempt(line).run(partial(ground.solve, effort=Effort.PRODUCTS))


@pytest.mark.parametrize("line", ["log(a*b) == log(a) + log(b) | a*b > 0", "exp(log(x)) == x | x >= 0"])
def test_no_law_is_used_outside_its_domain(attempt, line):
    assert attempt(line).run(partial(ground.solve, effort=Effort.PRODUCTS)) is None


def test_algebraic_terms_cost_nothing(attempt):
    plain = attempt("sqrt(x)/y <= f(x)^2", 0)
    assert instances([plain.goal], pytest.fail, plain.search) == []
