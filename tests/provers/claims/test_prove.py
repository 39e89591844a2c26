"""`certify.prove` and `certify prove`, from the input to the checked certificate."""

import json
import os
import signal
import time
from fractions import Fraction

import pytest
import sympy

import certify
from certify.cli import run
from certify.errors import InputError
from certify.provers.claims import child


@pytest.fixture
def prove(tmp_path):
    """`certify.prove`, with every certificate checked. The time allowed is far more than is needed."""

    def checked(*args, **options):
        out = tmp_path / "claim.json"
        result = certify.prove(*args, **options, out=out, timeout=120)
        assert out.exists() == (result.certificate is not None)
        for file in tmp_path.glob("*.json"):
            assert run(["check", str(file)]) == 0
            file.unlink()
        return result

    return checked


def test_a_proof_states_definedness(prove):
    result = prove("log(1 + x) <= x", "x > -1")
    assert result
    assert result.statement == "forall x : real, x > -1 -> 1 + x > 0 and log(1 + x) <= x"


def test_a_refutation_gives_the_point_and_both_sides(prove):
    result = prove("exp(x) <= 1 + x + x^2", "x <= 1.8")
    assert result.verdict == "refuted"
    assert not result
    assert result.statement.startswith("exists x : real, x <= ")
    assert result.counterexample["x"].to_fraction() == Fraction(9, 5)
    assert result.sides.left.to_sympy() == sympy.exp(sympy.Rational(9, 5))
    assert result.sides.right.to_fraction() == Fraction(151, 25)
    assert float(result.sides.difference) == pytest.approx(0.00964746)
    with pytest.raises(ValueError, match="not a fraction"):
        result.sides.left.to_fraction()


def test_the_sides_get_digits_enough_to_differ(prove):
    sides = prove("0 < pi <= 3.141592653589793").sides
    assert sides.comparison.startswith("pi <=")
    assert Fraction(sides.left.decimal) > Fraction(sides.right.decimal)


def test_an_equation_may_force_an_irrational_point(prove):
    assert prove("x > 0", "x^2 == 2").counterexample["x"].to_sympy() == -sympy.sqrt(2)


@pytest.mark.parametrize(
    ("claim", "assume", "term", "cure"),
    [
        ("x > 0", ["1/x > 0"], "1/x", "x != 0"),
        ("x/x == 1", [], "x/x", "x != 0"),
        ("0*log(x) == 0", [], "log(x)", "x > 0"),
        ("(1/x)^0 == 1", [], "1/x", "x != 0"),
        ("x^(1/3) == x^(1/3)", [], "x^(1/3)", "x >= 0"),
        ("x^y >= 0", ["x >= 0"], "x^y", "x > 0"),
        ("x > 0", ["x > sqrt(y)", "y > sqrt(x)"], "sqrt(y)", "y >= 0"),
        ("kl(p, 1/2) >= 0", ["0 <= p < 1"], "kl(p, 1/2)", "p/(1/2) > 0"),
        ("1/0 == 1/0", [], "1/0", "0 != 0"),
    ],
)
def test_nothing_is_settled_from_an_undefined_term(prove, claim, assume, term, cure):
    result = prove(claim, assume)
    assert result.verdict == "unknown"
    assert result.undefined[0][:2] == (term, cure)


def test_a_cure_is_tried(prove):
    assert "the claim is proved if one also assumes x >= 0" in prove("sqrt(x)^2 == x").notes


def test_assumptions_define_each_other_in_any_order(prove):
    assert prove("z > 0", ["z > sqrt(y)", "y > sqrt(x)", "x > 0"])


def test_a_guard_protects_what_follows_it(prove):
    assert prove("x == 0 or x/x == 1")
    assert prove("(if x > 0 then sqrt(x) else 0) >= 0")


def test_lets_are_defined_and_stay_in_the_statement(prove):
    assert prove("1 > 0", let="y = 1/x").undefined[0].term == "1/x"
    result = prove("eta^2*n == 2", "n >= 1", ints="n", let={"h": "2/n", "eta": "sqrt(h)"})
    assert result
    assert "eta == sqrt(h)" in result.statement
    assert prove("f(y) >= 2*y", let=["f(x) = x^2 + c", "y = z + 1"]).verdict == "refuted"


def test_library_definitions_and_their_names_as_variables(prove):
    assert prove("gap(k - 1, n) <= 1/2", ["k >= 2", "n >= k - 1"], ints="n,k")
    assert prove("kl(p, q) >= 3*(p - q)^2", ["0 < p < 1", "0 < q < 1"]).verdict == "refuted"
    assert prove("gap^2 + kl^2 >= 0")


def test_unused_and_contradictory_assumptions(prove):
    assert prove("x > 0", ["x > 1", "y > 1"]).unused == ("y > 1",)
    assert prove("x > 5", ["x > 1", "y > 1", "x < 0"]).contradictory == ("x > 1", "x < 0")
    assert prove("y^2 >= 0", ["x > 1", "x < 0"]).contradictory == ("x > 1", "x < 0")


@pytest.mark.parametrize(
    ("claim", "assume", "best"),
    [("x*(1 - x) <= C", [], Fraction(1, 4)), ("x^2 + 9 >= C*x", ["x > 0"], 6), ("x >= 1/C", ["x >= 1/7", "C > 0"], 7)],
)
def test_best_constant(prove, claim, assume, best):
    result = prove(claim, assume, best="C", tolerance=Fraction(1, 100))
    assert result
    assert result.threshold.proved_at.to_fraction() == best
    assert 0 < abs(result.threshold.refuted_at.to_fraction() - best) <= Fraction(1, 100)
    assert result.threshold.refutation.verdict == "refuted"


def test_best_constant_that_does_not_exist(prove):
    result = prove("x^2 <= C*x", "x >= 0", best="C")
    assert result.verdict == "unknown"
    assert "fails at every value" in result.notes[0]


@pytest.mark.parametrize(
    ("claim", "least"), [("2 < sqrt(n/12)", 49), ("(n - 500)*(n - 502) >= 0", 502), ("n + 7 >= x - x^2", -6)]
)
def test_least_start(prove, claim, least):
    result = prove(claim, start="n")
    assert result
    assert result.threshold.proved_at.to_fraction() == least
    assert result.threshold.refuted_at.to_fraction() == least - 1


def test_latex_is_echoed_as_understood(prove):
    result = prove(r"2ab \le \frac{a^2}{\eta} + \eta b^2", "eta > 0")
    assert result
    assert result.claim == "2*a*b <= a^2/eta + eta*b^2"


def test_sympy_expressions_bring_their_assumptions(prove):
    x, n = sympy.Symbol("x", positive=True), sympy.Symbol("n", integer=True)
    result = prove(x + 1 / x + n**2 >= 2 + n)
    assert (result.verdict, result.ints, result.assumptions) == ("proved", ("n",), ("x > 0",))
    assert prove(sympy.Eq(sympy.sqrt(x), x)).verdict == "refuted"


@pytest.mark.parametrize(
    ("declared", "claim"),
    [
        ({"even": True}, "n != 1"),
        ({"odd": True}, "n != 4"),
        ({"zero": True}, "n^2 <= 0"),
        ({"positive": False}, "n < 1"),
        ({"even": True, "positive": True}, "n >= 2"),
        ({"integer": True, "even": False}, "n != 2"),
    ],
)
def test_parity_and_zero_are_assumptions_too(prove, declared, claim):
    n = sympy.Symbol("n", **declared)
    assert prove(claim, [sympy.Le(n, 100, evaluate=False)]).verdict == "proved"
    assert prove(claim, ["n <= 100"]).verdict == "refuted"


@pytest.mark.parametrize("declared", [{"prime": True}, {"irrational": True}, {"rational": True}, {"integer": False}])
def test_a_declaration_that_a_claim_cannot_express_is_refused(prove, declared):
    with pytest.raises(InputError, match="cannot express"):
        prove(sympy.Ne(sympy.Symbol("n", **declared), 4, evaluate=False))


@pytest.mark.parametrize(
    ("claim", "options", "cause"),
    [
        ("x +", {}, "in the claim"),
        ("x + 1", {}, "in the claim"),
        ("x > 0", {"assume": "sin(x) > 0"}, "in the assumption `sin"),
        ("forall x, x^2 >= 0", {}, "quantifier"),
        ("x > 0", {"let": "x"}, "name = term"),
        ("x > 0", {"let": "x = x + 1"}, "used before"),
        ("x > 0", {"let": ["y = x", "x = 1"]}, "used before"),
        ("x > 0", {"let": "pi = 3"}, "already has a meaning"),
        ("f(1/0) > 0", {"let": "f(x) = 1"}, "does not occur"),
        ("x > 0", {"ints": "2x"}, "not the name"),
        ("x > 0", {"best": "C"}, "no variable `C`"),
        ("x > C", {"best": "C", "tolerance": "0"}, "tolerance"),
        ("x > 0", {"timeout": float("nan")}, "timeout"),
        ("δ > 0", {"assume": "delta > 1"}, "one spelling"),
        (sympy.Symbol("x") > 0.5, {}, "not exact"),
        (sympy.Symbol("x > 0 or y") > 0, {}, "cannot be a name"),
        (sympy.Symbol("x") == 1, {}, "already evaluated"),
    ],
)
def test_bad_input(claim, options, cause):
    with pytest.raises(InputError, match=cause):
        certify.prove(claim, **options)


def test_a_tower_is_refused(prove):
    result = prove("9^9^9^9 <= 10^9^9^9")
    assert result.verdict == "unknown"
    assert "past the limit" in result.notes[0]


@pytest.mark.skipif(os.name != "posix", reason="stops the child with a signal")
def test_the_timeout_holds_when_the_child_does_not_respond():
    assert certify.prove("1 < 2", timeout=120)
    stuck = child._idle[-1].process
    stuck.send_signal(signal.SIGSTOP)
    start = time.monotonic()
    result = certify.prove("1 < 2", timeout=0.1)
    assert (result.verdict, result.notes) == ("unknown", ("time ran out",))
    assert time.monotonic() - start < 60
    assert stuck.poll() is not None
    assert certify.prove("1 < 2", timeout=120)


@pytest.mark.parametrize(
    ("claim", "status", "verdict", "point"),
    [("-x^2<=0", 0, "proved", None), ("x^2 >= x", 1, "refuted", {"x": "1/2"}), ("1/x != 0", 3, "unknown", None)],
)
def test_command_line(capsys, claim, status, verdict, point):
    assert run(["prove", claim, "--json", "--timeout=120"]) == status
    report = json.loads(capsys.readouterr().out)
    assert (report["verdict"], report["counterexample"]) == (verdict, point)
    assert run(["prove", claim, "--timeout=120"]) == status
    assert capsys.readouterr().out.startswith(f"{verdict}: ")


def test_notebooks_get_a_formula(prove):
    result = prove("x^2 >= x")
    assert result._repr_markdown_().startswith("**refuted**: $x^{2}")
    assert result.counterexample["x"]._repr_latex_() == r"$\frac{1}{2}$"
