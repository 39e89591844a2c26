from pathlib import Path

import pytest

from certify.kernel.logic import assume
from certify.library import Library
from certify.provers import analytic
from certify.provers.ground import algebra, cases, solve
from certify.provers.ground.handelman import by_all_products
from certify.provers.ground.squares import by_squares
from certify.provers.ground.univariate import by_subdivision
from certify.provers.search import Effort, ExhaustedError, Search

from ..lines import benchmark, line_of, read

UNDECIDED = {"proofs-29"}
PRODUCTS = Path(__file__).with_name("products.txt").read_text(encoding="utf-8").splitlines()[1:]


@pytest.mark.parametrize("line", PRODUCTS)
def test_a_few_products(prove, line):
    assert prove(line, Effort.PRODUCTS)


@pytest.mark.parametrize("line", [line_of(step) for step in benchmark("algebraic") if step["id"] not in UNDECIDED])
def test_steps_from_papers(prove, line):
    assert prove(line, Effort.FULL)


@pytest.mark.parametrize(
    "line",
    [
        "p*f <= p*g | f <= g",
        "x*(1/x) == 1",
        "sqrt(x)^2 == x",
        "sqrt(x) >= 0 | x >= -1",
        "x^(1/3) >= 0",
        "sqrt(x^2) == x",
        "x^2 > 0",
        "x^2 >= x",
        "y == z | x*y == x*z",
        "1/x > 0 | x >= 0",
        "a*b <= (a^2 + b^2)/2.000001",
        "sqrt(a + b) < sqrt(a) + sqrt(b) | a >= 0; b >= 0",
    ],
)
def test_what_is_false_or_undefined_is_given_up(prove, line):
    assert not prove(line, Effort.FULL)


@pytest.mark.parametrize(
    ("method", "line"),
    [
        (by_squares, "(a^2 + b^2 + c^2)^2 >= 3*(a^3*b + b^3*c + c^3*a)"),
        (by_squares, "x^4*y^2 + x^2*y^4 + 1 >= 3*x^2*y^2"),
        (by_squares, "x^6 + y^6 + z^6 + 1 > x*y*z + x^2*y"),
        (by_squares, "27*x*y*z <= 1 | x >= 0; y >= 0; z >= 0; x + y + z == 1"),
        (by_squares, "x*y + y*z + z*x <= 1 | x^2 + y^2 + z^2 == 1"),
        (by_all_products, "x*y*z*w + 3 >= x + y + z + w | 0 <= x <= 1; 0 <= y <= 1; 0 <= z <= 1; 0 <= w <= 1"),
        (by_subdivision, "x^6 - 7*x^3 + x + 10.75 > 0"),
        (by_subdivision, "x^5 - 3*x^2 + 2.6 > 0 | x^3 >= 2*x - 1; x >= -0.5"),
    ],
)
def test_one_method_alone(prove, monkeypatch, method, line):
    monkeypatch.setattr(algebra, "THOROUGH", (algebra.Pass((method,), 0, 30_000),))
    monkeypatch.setattr(cases.Case, "by_products", lambda *_: None)
    monkeypatch.setattr(analytic, "solve", lambda *_: None)
    assert prove(line, Effort.FULL)


def test_a_nonlinear_proof_holds_only_the_facts_it_needs():
    noise = "; ".join(f"u{i}*u{i + 1} <= x + {i}; 1/u{i} >= 0" for i in range(40))
    goal, facts = read(f"p*x/q <= p | {noise}; p >= 0; q > 0; x <= q")
    proof = solve(goal, [assume(fact) for fact in facts], Search(Library.bundled().theorem, 5000), Effort.PRODUCTS)
    assert proof.hypotheses == set(facts[-3:])


def test_the_budget_ends_a_search():
    goal, facts = read("a/(b + c) + b/(a + c) + c/(a + b) >= 3/2 | a > 0; b > 0; c > 0")
    with pytest.raises(ExhaustedError):
        solve(goal, [assume(fact) for fact in facts], Search(Library.bundled().theorem, 0), Effort.FULL)
