import pytest

from certify.library import Library
from certify.library.encoding import Encoder
from certify.provers.search import MissingLemmaError

from ..lines import benchmark, line_of

# Steps in the style of bandit and concentration papers, model-labelled as true. The benchmark runs them all.
UNDECIDED = {f"step-{number}" for number in (297, 425, 440)}
STEPS = [line_of(step) for step in benchmark("transcendental")[::3] if step["id"] not in UNDECIDED]
KL = "(p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)))"
UNRELATED = "; ".join(f"f({i}) <= f({i + 1}) + exp(g({i + 10}))" for i in range(3, 40))


@pytest.mark.parametrize("line", STEPS)
def test_steps_from_papers(attempt, line):
    assert attempt(line).run()


@pytest.mark.parametrize(
    "line",
    [
        "exp(-eta*f(x)) <= 1 - eta*f(x) + eta^2*f(x)^2/2 | eta > 0; f(x) >= 0",
        "exp(-eta*f(t + 1)) == exp(-eta*f(t))*exp(-eta*g(t)) | f(t + 1) == f(t) + g(t)",
        "log(f(t + 1)) - log(f(t)) <= -eta*g(t) | f(t) > 0; f(t + 1) > 0; f(t + 1) <= f(t)*(1 - eta*g(t))",
        "-eta*g(i) <= log(f(n)) | exp(-eta*g(i)) <= f(n) | i n",
        "f(x)*log(f(x)/g(x)) >= f(x) - g(x) | f(x) > 0; g(x) > 0",
        "log(f(x)/g(x)) == y | g(x) > 0; f(x)/g(x) == exp(y)",
        "exp(-eta*f(x)) <= delta | eta > 0; delta > 0; f(x) >= log(1/delta)/eta",
        f"log(1 + g(x)) <= g(x) | g(x) >= 0; {UNRELATED}",
        "log(1 + x) <= c | 0 <= x <= a; a <= b; b <= c",
        "exp(if x < y then x else y) <= exp(x)",
        "false | exp(x) < 1 + x",
        "false | x > 0; y >= 0; log(x + y) < log(x)",
        "exp(x) != x",
        "x == 0 | exp(x) == 1",
        "ceil(log(k)/log(2)) <= 2*log(k) | k >= 2 | k",
        "sqrt(5 + 2*sqrt(6)) == sqrt(2) + sqrt(3)",
        "j^2 <= 2^j + 1 | j >= 0 | j",
        "-x*log(x) <= x^a/(exp(1)*(1 - a)) | 0 < x <= 1; 0 < a < 1",
        "m^n >= 1 | m >= 1; n >= 0 | m n",
        "floor(T/ceil(log(K)/log(2))) >= T/(2*log(K)) - 1 | K >= 4; T >= 1 | K T",
        "log(x) != log(y) | x > 0; y > 0; x != y",
        "abs(x^a - y^a) <= abs(x - y)^a | 0 < a <= 1; x >= 0; y >= 0",
        "(1 - x/n)^n >= (1 - x^2/n)*exp(-x) | 0 <= x <= n; n >= 1 | n",
        "floor(log(1000)/log(10)) == 3",
        "ceil(log(2^400)/log(4)) == 200",
        "floor(log(2^400 - 1)/log(2)) == 399",
    ],
)
def test_opaque_atoms_integers_and_other_shapes_of_goal(attempt, line):
    assert attempt(line).run()


@pytest.mark.parametrize(
    "line",
    [
        "exp(x) > 1 + x",
        "exp(x) <= 1 + x + x^2 | x <= 1.7933",
        "cosh(x) <= exp((1/2 - 10^(-30))*x^2)",
        f"{KL} >= (2 + 10^(-20))*(p - q)^2 | 0 < p < 1; 0 < q < 1",
        "log(x) <= x - 1 | x >= 0",
        "log(x*y) == log(x) + log(y) | x*y > 0",
        "-1/x <= -1/y | x <= y; x != 0; y != 0",
        "log(n)/n <= log(3)/3 | n >= 1",
        "exp(f(x)) <= exp(f(y)) | x <= y",
        "floor(log(1000)/log(10)) == 2",
        "sqrt(2*log(9)/2) > sqrt(2*log(3))",
        "x^(1/3) >= 0",
        "floor(T/ceil(log(K)/log(2))) >= T/(2*log(K)) - 1 | K >= 4; T >= 1 | T",
    ],
)
def test_what_is_false_or_undefined_is_not_proved(attempt, line):
    assert attempt(line, 5000).run() is None


@pytest.mark.parametrize(
    "line",
    [
        # An equation is solved once its denominators are cleared.
        "x*y <= x^p/p + y^q/q | x >= 0; y >= 0; p > 1; q > 1; 1/p + 1/q == 1",
        # One logarithm is shared out among the others.
        "p*log(p) + q*log(q) + r*log(r) <= log(p^2 + q^2 + r^2) | p > 0; q > 0; r > 0; p + q + r == 1",
        # One half of a split is the mirror image of the other.
        "exp(-(x - y)^2/2) + exp(-(z - y)^2/2) <= 2*exp(-((x + z)/2 - y)^2/2) | 0 <= x <= 1; 0 <= y <= 1; 0 <= z <= 1",
    ],
)
def test_structure_saves_work(attempt, line):
    assert attempt(line, 12_000).run()


def test_a_plainly_false_goal_is_given_up_at_once(attempt):
    false = attempt("log(1 + x) <= x*y | x > 0; y > 0", 10_000)
    assert false.run() is None
    assert false.search.work > 9_800


def test_the_named_inequalities_are_not_needed_for_the_easier_ones_among_them(attempt):
    def laws_only(name):
        if Library.bundled().item(name).module.name == "analysis/inequalities":
            raise MissingLemmaError(name)
        return Library.bundled().theorem(name)

    for line in [f"{KL} >= 2*(p - q)^2 | 0 < p < 1; 0 < q < 1", "1 - p + p*exp(t) <= exp(p*t + t^2/8) | 0 <= p <= 1"]:
        assert attempt(line, lemma=laws_only).run()


def test_a_named_inequality_is_cited_where_it_matches(attempt):
    encoder = Encoder(str)
    encoder.proof(attempt(f"n*{KL} >= n*(p - q)^2 | 0 < p < 1; 0 < q < 1; n > 0").run())
    assert ["cite", "analysis.pinsker"] in encoder.steps


def test_notes_say_what_was_tried_and_what_is_open(attempt):
    stuck = attempt("cosh(x) <= exp((1/2 - 10^(-30))*x^2) | 0 <= x <= 1", 5000)
    assert stuck.run() is None
    assert {"tried bisection", "bisection left a neighbourhood of x = 0 open"} <= set(stuck.search.notes)


def test_a_proof_and_its_cost_do_not_depend_on_earlier_searches(attempt):
    def rows(line):
        made, encoder = attempt(line), Encoder(str)
        encoder.proof(made.run())
        return encoder.terms, encoder.steps, made.search.work

    lines = STEPS[::15]
    assert [rows(line) for line in lines] == [rows(line) for line in reversed(lines)][::-1]
