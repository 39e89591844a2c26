"""What people type before they know the tool: it works, or the message says what to do."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
import sympy

import certify

GREEDY = 'horizon = 3\n[environment]\nkind = "bernoulli"\nmeans = [0.5, 0.6]\n[policy]\nkind = "greedy"\n'


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["prove", "x <"], "ends too early"),
        (["prove", "x > 0", "--asume", "x > 1"], "did you mean --assume"),
        (["prove", "x", "<=", "x"], "in quotes"),
        (["law", "missing.toml"], "cannot read"),
        (["show", "analysis.pinskr"], "did you mean"),
        (["cite"], "required"),
    ],
)
def test_bad_input_still_gives_one_json_document(workspace, words, cause):
    run = workspace.run(*words, "--json")
    assert run.status == 2
    assert cause in run.err
    assert cause in json.loads(run.out)["error"]["cause"]


def test_a_claim_may_start_like_an_option(workspace):
    assert workspace.run("prove", "-h <= 0", "--assume", "-h<-1").status == 0


@pytest.mark.parametrize("assume", ["a > 0, b > 0", "a, b > 0", "a, b in (0, 1]", r"a, b \in (0, 1]", "0 < a, a < b"])
def test_assumptions_may_be_listed(assume):
    assert certify.prove("a*b > 0", assume)


@pytest.mark.parametrize("assume", ["0 < p, q < 1", "0 <= p, q, r < 1", r"0 \le p, q \le 1", r"0 \le p, q, r \le 1"])
def test_bounds_that_may_be_shared_are_refused(assume):
    with pytest.raises(certify.InputError, match="meant for both"):
        certify.prove("p*q < 1", assume)


def test_slips_in_a_claim_are_pointed_out():
    assert "exp(1)" in " ".join(certify.prove("e^x >= 1 + x").notes)
    assert "eps is named by a let" in " ".join(certify.prove("epsilon > 0", let="eps = 1").notes)
    with pytest.raises(certify.InputError, match="one spelling"):
        certify.prove("eta > 0", let="η = 1")
    with pytest.raises(certify.InputError, match="function's value or a product"):
        certify.prove(r"T_i(t-1) \le t")
    assert certify.prove(r"p_i(1-p_i) \le 1/4")


def test_sympy_symbols_may_have_latex_names():
    gap = sympy.Symbol(r"\Delta_{i}", positive=True)
    assert certify.prove(gap + 1 / gap >= 2).assumptions == ("Delta_i > 0",)


def test_values_compare_and_format_as_numbers():
    x = certify.prove("2*x != 1").counterexample["x"]
    assert x == Fraction(1, 2) and x != 1 and {x} == {Fraction(1, 2)}
    assert f"{x:.2f} {x}" == "0.50 1/2"
    assert f"{certify.law(GREEDY, policy='uniform').expected_regret:.3f}" == "0.150"


@pytest.mark.parametrize("target", ["certificates/base.cert", "certificates/base.json", "link.json", "nowhere/a.json"])
@pytest.mark.parametrize("command", [("prove", "x^2 >= 0"), ("law", "greedy.toml")])
def test_out_never_replaces_a_source_or_its_certificate(built, command, target):
    Path("greedy.toml").write_text(GREEDY)
    Path("link.json").symlink_to("certificates/base.cert")
    run = built.run(*command, "--out", target)
    assert run.status == 2
    assert ("folder does not exist" if "nowhere" in target else "name a new file") in run.err
    assert built.run("check").status == 0


def test_a_claims_certificate_may_have_any_name(built):
    for claim in ("x^2 >= 0", "x^4 >= 0"):
        assert built.run("prove", claim, "--out", "certificates/step.cert").status == 0
    assert "x^4" in built.run("check", "certificates/step.cert").out
    assert built.run("check", "--json").verdicts["certificates/step.cert"] == "proved"
    assert built.run("regenerate", "--check").status == 0
    assert "x^4" in built.run("show", "claim.step").out


def test_show_follows_a_citation_and_checks_its_pin(built):
    cited = certify.cite("base.double").strip("`")
    assert built.run("show", cited).status == 0
    assert certify.load(cited).verdict == "proved"
    assert "alone" in built.run("check", cited).err
    built.replace("base.cert", "show double(x) >= 2", "show double(x) >= 2 and x > 0")
    built.build()
    run = built.run("show", cited)
    assert (run.status, "stale" in run.err) == (1, True)
    with pytest.raises(certify.InputError, match="stale"):
        certify.load(cited)


def test_show_prints_a_definition(built):
    assert "double(double(x))" in built.run("show", "quad").out
    assert json.loads(built.run("show", "quad", "--json").out)["definitions"][0]["line"] == 2


def test_falling_back_to_the_bundled_library_is_announced(built, monkeypatch):
    from argparse import Namespace

    from certify.cli.options import warn_if_lost

    for folder, advice in [(".", ""), ("certificates", "name ."), ("../notes", "name ../certificates")]:
        Path(folder).mkdir(exist_ok=True)
        monkeypatch.chdir(folder)
        warn_if_lost(Namespace(targets=[], library=None))
        assert built.run("--version").err.rpartition(", ")[2].strip() == advice


def test_a_statement_may_be_indented_unevenly(workspace):
    workspace.write("a.cert", "theorem a\n    for x ∈ ℝ, n ∈ ℤ\n\tassume x > n > 0\n  show x > 1\n     narrower “no”\n")
    workspace.build()
    assert workspace.run("check", "--json").results["a"]["statement"].startswith("forall (x : real) (n : int),")


SOURCES = {
    "theorem a\n  for m, n : int\n  show m^2 >= m": "write `m n : ...` for both",
    "theorem a\n  for x, y > 0\n  show x*y > 0": "write `x y > ...` for both",
    "theorem a\n  for all x : real\n  show x <= x": "leave out `all`",
    "theorem a\n  forall x : real\n  show x <= x": "write `for`",
    "theorem a\n  for n ∈ ℕ\n  show n >= 0": "use `int`",
    "theorem a\n  show x <= x": "`for x : real`",
    "theorem a\n  show e > 2": "`exp(1)`",
    "theorem a\n  show f(1) == 1\ndefine f(x : real) = x": "up from line 3",
    "define f(n : int) : real = n*f(n - 1)": "`recursion on`",
    "define f(x) := x": "write `=`",
    "theorem a\n  for P : Law(real)\n  show true": "`import probability/laws`",
    "theorem a\n  for P\n  show is_law(P)": "`import probability/laws`",
    "theorem a\n  show sum_{i=1}^3 i == 6": "`sum i in [n], f(i)`",
    "theorem a\n  show true\nproof:\n  have true": "does not end with a colon",
    "theorem a\n  show true\nproof\n  have true\nqed": "delete this line",
    "% a remark": "starts with `#`",
    "theorem a\n  show 1 < 2 // yes": "starts with `#`",
    "theorem a\n  for x : real\n  show x/x == 1": "has no known value at x = 0; it needs x != 0",
}


@pytest.mark.parametrize(("source", "advice"), SOURCES.items())
def test_a_faulty_source_gets_advice(workspace, source, advice):
    workspace.write("a.cert", source)
    run = workspace.run("regenerate")
    assert run.status in (1, 2)
    assert advice in run.err


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ('"bernoulli"', "bernoulli", 'write "bernoulli", in quotes'),
        ("0.5", ".5", "write 0.5"),
        ("0.5", '"1/e"', "exp(1)"),
        ("= 3", "= 2.5", "a whole number from 0"),
        ('"greedy"', '"exp3"\neta = "1/sqrt(n)"', "write its value out"),
        ('"greedy"', '"exp3"\n"η" = 1', "policy.η"),
        ('"greedy"', '"exp3"\nη = 1', "Latin letters"),
        (GREEDY, GREEDY.removeprefix("horizon = 3") + "horizon = 3", "belongs at the top"),
        (GREEDY, 'horizon = 3\npolicy = "ucb1"', '{ kind = "ucb1" }'),
    ],
)
def test_a_faulty_instance_gets_advice(old, new, advice):
    with pytest.raises(certify.InputError) as caught:
        certify.law(GREEDY.replace(old, new))
    assert advice in str(caught.value)


@pytest.mark.parametrize(
    "claim",
    [r"\mu^*_1 = \mu_1^{*}", r"\hat{\mu_i} = \hat\mu_i", r"(x)_+ - [-x]^{+} = x", r"\mathcal{R}_T = \mathcal R_T"],
)
def test_spellings_from_manuscripts(claim):
    assert certify.prove(claim)


@pytest.mark.parametrize(
    ("claim", "advice"), [(r"w_i^{(t+1)} \ge 0", "an index or a power"), ("x^3 > 0 for x > 0", "as an assumption")]
)
def test_a_faulty_claim_gets_advice(claim, advice):
    with pytest.raises(certify.InputError, match=advice):
        certify.prove(claim)
