"""`certify law`: its forms of output, bad input, and certificates."""

import csv
import json
from fractions import Fraction

import pytest

from certify.cli import run
from certify.laws.api import law
from certify.laws.plot import BOUND_COLOURS, inline_svg, points, save_plot

GOOD = """horizon = 4
threshold = "1/5"

[environment]
kind = "bernoulli"
means = ["1/2", 0.6]

[alternative]
kind = "bernoulli"
means = ["1/2", "2/5"]

[policy]
kind = "ucb1"
"""
ARMS = 'kind = "bernoulli"\nmeans = ["1/2", 0.6]'


@pytest.fixture
def command(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(*words, text=GOOD):
        (tmp_path / "i.toml").write_bytes(text.encode())
        return run(words), *capsys.readouterr()

    return call


def test_the_report_sets_kl_beside_its_decomposition(command):
    status, out, _ = command("law", "i.toml")
    both = [
        line.split("  ")[-1].strip() for line in out.splitlines() if line.startswith(("KL between", "sum of pulls"))
    ]
    assert status == 0 and len(both) == 2 and both[0] == both[1]


def test_histories(command):
    listed = json.loads(command("law", "i.toml", "--histories", "--json")[1])["histories"]
    rows = list(csv.DictReader(command("law", "i.toml", "--csv")[1].splitlines()))
    assert [row["probability"] for row in rows] == [history["probability"]["exact"] for history in listed]
    assert sum(Fraction(row["probability"]) for row in rows) == sum(Fraction(row["alternative"]) for row in rows) == 1
    assert "0 1 0 1   0 0 0 0   1/25" in command("law", "i.toml", "--histories")[1]


@pytest.mark.parametrize(("name", "start"), [("p.svg", b"<?xml"), ("p.png", b"\x89PNG"), ("p.pdf", b"%PDF")])
def test_plots(command, tmp_path, name, start):
    assert command("law", "i.toml", "--plot", name)[0] == 0
    assert (tmp_path / name).read_bytes().startswith(start)


def test_a_figure_for_a_page_takes_its_ink_from_the_page():
    svg = inline_svg(points(law(GOOD, curves=True).growth), [[(1, 1), (4, 2)]])
    assert svg.startswith("<svg") and "currentColor" in svg and BOUND_COLOURS[0] in svg


def test_a_label_is_not_read_as_markup(tmp_path):
    save_plot(law(GOOD, curves=True), str(tmp_path / "p.svg"), {"<script>$x--></script>": lambda t: t**0.5})
    svg = (tmp_path / "p.svg").read_text(encoding="utf-8")
    assert "&lt;script" in svg and "<script" not in svg


def test_files_as_people_save_them(command):
    typed = "\ufeff" + GOOD.replace("\n", "\r\n").replace(" = ", "\u00a0=\t").replace('"1/5"', "“1 − 4/5”")
    assert command("law", "i.toml", text=typed) == command("law", "i.toml")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("horizon", "horizn", "i.toml:1: horizn: unknown key; did you mean horizon?"),
        ("horizon = 4", "", "`horizon` is missing"),
        ("horizon = 4", "horizon = 2.5", "whole number"),
        ("horizon = 4", "horizon = true", "expected a number"),
        ("horizon = 4", "horizon = 9000", "--max-states"),
        ("horizon = 4", "horizon = " + "[" * 500_000, "nested too deeply"),
        ('"1/5"', "1/5", "i.toml:2:14: not valid TOML"),
        ('"1/5"', "1e999999999", "digits"),
        ('"1/5"', "nan", "finite"),
        ('"1/5"', '"log(0)"', "i.toml:2: threshold: the expression has no value"),
        ('"1/5"', '"exp(exp(exp(exp(9))))"', "too large"),
        ('"1/5"', '"__import__(1)"', "threshold"),
        ("0.6]", "1.5]", "i.toml:6: environment.means[1]: 3/2 is above 1"),
        ("0.6]", "0.6, 0]", "it has 2 arms, and the environment has 3"),
        ("0.6]", '"p"]', "need numbers"),
        (ARMS, 'kind = "bernouli"', "did you mean bernoulli?"),
        (ARMS, 'kind = "table"\nrewards = [[1, 0], [1]]', "rewards[1]: the table is ragged"),
        (ARMS, 'kind = "categorical"\nvalues = [0, 1]\nprobabilities = [[1, 0], [0.5, 0.4]]', "sum to 9/10, not 1"),
        (ARMS, 'kind = "beta"\npriors = [[1, 0], [1, 1]]', "priors[0][1]: expected a whole number from 1"),
        ('"ucb1"', '"bayes-optimal"', "i.toml:13: policy.kind: `bayes-optimal` has no meaning in a `bernoulli`"),
        ('"ucb1"', '"posterior-sampling"', "`posterior-sampling` has no meaning"),
        ('"ucb1"', '"ucb1"\nthreshold = 1', "belongs at the top"),
        ('"ucb1"', '"fixed"\narm = 2', "from 0 to 1, not 2"),
        ('"ucb1"', '"exp3ix"\neta = 1\ngama = 1', "did you mean gamma?"),
        ('"ucb1"', '"exp4"\neta = 1\nadvice = [[[1, 0, 0]]]', "expected 2 entries"),
        ('"ucb1"', '"index"\nformula = "S/N"', "unknown name `N`"),
        ('"ucb1"', '"index"\nformula = "log(S)"', "no value at S = 0, T = 1"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_input_is_named(command, old, new, message):
    status, out, err = command("law", "i.toml", text=GOOD.replace(old, new, 1))
    assert (status, out) == (2, "") and message in err


@pytest.mark.parametrize(
    ("words", "policy", "message"),
    [
        (["--worst-case"], '"exp3"\neta = 1', "rational probabilities"),
        (["--max-states", "3"], '"ucb1"', "past the budget of 3"),
        (["--plot", "p.txt"], '"ucb1"', ".svg"),
        (["--out", "i.toml"], '"ucb1"', "the instance itself"),
    ],
)
def test_bad_requests_are_named(command, words, policy, message):
    status, _, err = command("law", "i.toml", *words, text=GOOD.replace('"ucb1"', policy))
    assert status == 2 and message in err


def test_an_undecided_tie_exits_3(command):
    assert command("law", "i.toml", text=GOOD.replace("1/5", "(sqrt(3 + 2*sqrt(2)) - sqrt(2))/5"))[0] == 3


@pytest.mark.parametrize("name", ["c.json", "c.cert"])
@pytest.mark.parametrize("policy", ['"ucb1"', '"exp3"\neta = "sqrt(2)"'])
def test_a_written_certificate_checks(command, name, policy):
    worst = ["--worst-case"] * (policy == '"ucb1"')
    assert command("law", "i.toml", "--out", name, *worst, text=GOOD.replace('"ucb1"', policy))[0] == 0
    status, out, _ = command("check", name, "--json")
    assert status == 0 and "expected_regret" in json.loads(out)["results"][0]["statement"]


@pytest.mark.parametrize(
    ("path", "value", "status"),
    [
        (("values", "expected_regret", "exact"), "1/7", 1),
        (("values", "kl", "lower"), "5", 1),
        (("values", "kl", "upper"), "0", 1),
        (("values", "kl", "upper"), "nan", 1),
        (("values", "kl", "upper"), "5", 0),
        (("values", "expected_pulls"), [], 1),
        (("values", "extra"), "1", 1),
        (("instance", "horizon"), 5, 1),
        (("instance", "policy"), None, 2),
        (("values",), 3, 2),
    ],
)
def test_a_changed_certificate(command, tmp_path, path, value, status):
    command("law", "i.toml", "--out", "c.json")
    place = document = json.loads((tmp_path / "c.json").read_text())
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    (tmp_path / "c.json").write_text(json.dumps(document))
    assert command("check", "c.json")[0] == status


def source(claim):
    return f"""instance my.coin "A title"
  horizon = 2
  environment = {{ kind = "table", rewards = [[1, 0]] }}
  policy = {{ kind = "exp3", eta = 1 }}
  claims = [
    "n == 2",
    "{claim}",
  ]
"""


@pytest.mark.parametrize(
    ("claim", "status", "message"),
    [
        ("0.8 < expected_regret < 0.81", 0, ""),
        ("forall i in [k], expected_pulls(i) < 1", 1, "my.cert:7: the claim is false"),
        ("expected_regret == expected_pulls(1)", 1, "undecided"),
        ("not expected_regret != expected_pulls(1)", 1, "undecided"),
        ("tail <= 1", 2, "unknown name `tail`; the names here are n, k"),
        ("expected_pulls(2) > 0", 2, "from 0 to 1"),
    ],
)
def test_claims_in_a_source(command, tmp_path, claim, status, message):
    (tmp_path / "my.cert").write_text(source(claim))
    found, out, err = command("regenerate", "my.cert")
    assert found == status and message in out + err
    assert (command("check", "my.cert")[0] == 0) == (status == 0)
