"""Written proofs: each kind of step, the gaps that the provers fill, and what a failing step reports."""

import re
from pathlib import Path

import pytest

from certify.provers.auto import problem

LAW = "for P : Law('a), f g : 'a -> real\n  assume is_law(P), tame(P, f), tame(P, g)"
SUMS = "for n : int, f g : int -> real"
BANDIT = (
    "for k n : int, policy : Policy, reward : Environment\n  assume is_policy(k, policy), is_environment(k, reward)"
)
H = "histories(k, policy, reward, n)"

# Each statement is true with the first filling of {} and false with the second.
UNAIDED = [
    (SUMS, "(sum i in [n], (2*f(i) - g(i))) == {}*sum(n, f) - sum(n, g)", 2, 3),
    (SUMS + "\n  assume n >= 0", "(sum i in [n], (f(i) + 3)) == sum(n, f) + {}*n", 3, 2),
    (SUMS + "\n  assume n >= {}", "(sum i in [n], 1) == n", 0, -1),
    (SUMS + "\n  assume forall i in [n], f(i) <= g(i) + {}", "sum(n, f) <= sum(n, g)", 0, 1),
    (SUMS + "\n  assume n >= {}", "(sum i in [n], 1{{i == 2}}*f(i)) == f(2)", 3, 2),
    (SUMS, "(sum i in [n], sum j in [n], f(i + 2*j)) == sum j in [n], sum i in [n], f(i + {}*j)", 2, 1),
    (SUMS + "\n  assume is_distribution(n, f), forall i in [n], g(i) <= 1", "(sum i in [n], f(i)*g(i)) <= {}", 1, 0.9),
    (SUMS + "\n  assume n >= {}", "(sum i in [n], exp(f(i))) > 0", 1, 0),
    (SUMS + "\n  assume f(0) == 1, f(1) == 2, f(2) == {}", "forall i in [3], f(i) == i + 1", 3, 4),
    (SUMS + "\n  assume n >= 1, f(n - 1) > {}", "exists i in [n], f(i) > 0", 0, -1),
    (SUMS + "\n  assume n >= {}", "(sum i in [n], (f(i + 1) - f(i))) == f(n) - f(0)", 0, -1),
    (SUMS + "\n  assume n >= 0, f(n) >= {}, forall i in [n], g(i) <= f(i) - f(i + 1)", "sum(n, g) <= f(0)", 0, -1),
    (SUMS + "\n  assume n >= 1", "(sum i in [n - 1], 2^i) == 2^(n - 1) - {}", 1, 0),
    (SUMS + "\n  assume forall i in [n], f(i) >= {}", "(sum i in [n], sqrt(f(i))^2) == sum(n, f)", 0, -1),
    (SUMS + "\n  assume forall i in [n], f(i) >= {}", "forall t in [n], sum(t, f) <= sum(n, f)", 0, -1),
    (SUMS + "\n  assume n >= 1", "exp(maximum(n, f)) <= {}*sum i in [n], exp(f(i))", 1, 0.5),
    (SUMS, "(sum i in [n], (abs(f(i)) - 1)^2) == sum i in [n], (f(i)^2 - 2*{} + 1)", "abs(f(i))", "f(i)"),
    (LAW, "Pr[x ~ P] (f(x) >= 1) == Pr[x ~ P] (exp(2*f(x)) {} exp(2))", ">=", ">"),
    (LAW, "(E[x ~ P] (2*f(x) - g(x) + 1)) == 2*E(P, f) - E(P, g) + {}", 1, 0),
    (LAW + ", forall x in support(P), f(x) <= g(x) + 1", "E(P, f) <= E(P, g) + {}", 1, 0.5),
    (LAW, "E(P, f) <= {}*E[x ~ P] abs(f(x))", 1, 0.5),
    (LAW, "tame(P, fun x => max(f(x), 0)*{})", "1{g(x) > 0}", "g(x)"),
    (LAW, "Pr[x ~ P] (f(x) > 0) + Pr[x ~ P] (f(x) {} 0) == 1", "<=", "<"),
    (BANDIT + ", n >= 0", f"(E[h ~ {H}] pulls(h, 0)) <= n - {{}}", 0, 1),
]


def attempt(workspace, body):
    workspace.write("t.cert", f"import bandit/history\n\ntheorem t.claim\n  {body}\n")
    return workspace.run("regenerate")


@pytest.mark.parametrize(("context", "claim", "true", "false"), UNAIDED)
def test_gaps_are_filled_only_where_true(workspace, context, claim, true, false):
    template = f"{context}\n  show {claim}"
    run = attempt(workspace, template.format(true))
    assert run.status == 0, run.err
    assert workspace.run("check", "--json").verdicts == {"t.claim": "proved"}
    assert attempt(workspace, template.format(false)).status == 1


PROOFS = {
    "calc": "for x : real\n  assume x > 1\n  show x < x^3\nproof\n  calc x < x^2\n    <= x^3",
    "obtain and take": """for n : int
  assume exists j : int, n == 4*j
  show exists m : int, n == 2*m
proof
  obtain j : int with n == 4*j
  take 2*j""",
    "suppose": """for f : int -> real
  assume forall i : int, f(i) < 0
  show not exists i : int, f(i + 1) > 1
proof
  suppose exists i : int, f(i + 1) > 1""",
    "fix": "show forall n : int, n >= 0 -> 2^n >= n + 1\nproof\n  fix n\n  induction n by foundations.pow-succ(2, n)",
    "induction from": """for n : int
  assume n >= 4
  show (sum i in [n], i) >= n + 2
proof
  induction n from 4""",
    "induction on a list": """for h : History
  show pulls(h, 0) + pulls(h, 1) <= length(h)
proof
  induction h
  step a x
    have 1{a == 0} + 1{a == 1} <= 1""",
    "induction on reachability": f"""{BANDIT}
  for h : History
  assume n >= 0, h in support({H})
  show pulls(h, k) == 0
proof
  induction h""",
    "evaluate": """show (E[h ~ histories(2, uniform(2), table(fun t a => t + a), 3)] collected(h)) == 9/2
proof by evaluate""",
}


@pytest.mark.parametrize("name", PROOFS)
def test_steps(workspace, name):
    run = attempt(workspace, PROOFS[name])
    assert run.status == 0, run.err
    assert workspace.run("check").status == 0


@pytest.mark.parametrize(
    ("proof", "message"),
    [
        ("take 1", "needs a goal that starts with `exists`"),
        ("fix y", "no further `forall`"),
        ("induction x", "neither an integer nor a list"),
        ("by sum.monoton", "sum.monotone"),
        ("by lenght", "did you mean length"),
        ("by sum.zero(1, 2)", "the variables of `sum.zero` are: n"),
        ("calc x <= x + 1\n    >= x", "same direction"),
        ("have y > 0", "`y`"),
    ],
)
def test_a_misplaced_step_is_explained(workspace, proof, message):
    run = attempt(workspace, f"for x : real\n  show x <= x + 1\nproof\n  {proof}")
    assert run.status == 1
    assert "t.cert:7" in run.out + run.err
    assert message in run.out + run.err


def test_every_failing_step_is_listed_with_its_goal_and_facts(workspace):
    steps = "have x >= 2\n  have x >= 1\n  case x > 5\n    have x > 7"
    run = attempt(workspace, f"for x : real\n  assume big: x >= 1\n  show x > 0\nproof\n  {steps}")
    report = run.out + run.err
    assert re.findall(r"t\.cert:(\d+): this step is false", report) == ["8", "11"]
    assert "goal: x >= 2" in report
    assert "big: x >= 1" in report
    assert "false at: x = 1" in report
    assert workspace.run("check").status != 0


def test_a_fact_from_a_closed_case_is_out_of_scope(workspace):
    steps = "case x > 0\n    have inner: x >= 0\n  have x >= 0 by inner"
    run = attempt(workspace, f"for x : real\n  show x^2 >= 0\nproof\n  {steps}")
    assert run.status == 1
    assert "`inner` is neither a fact" in run.out + run.err


def test_the_example_of_the_manual(workspace):
    page = (Path(__file__).parents[3] / "docs" / "proofs.md").read_text(encoding="utf-8")
    workspace.write("example.cert", page.split("```")[1])
    workspace.build()
    assert workspace.run("check").status == 0


def test_textbook_lemmas_need_few_steps(workspace):
    source = Path(__file__).with_name("textbook.cert").read_text(encoding="utf-8")
    workspace.write("textbook.cert", source)
    workspace.build()
    assert list(workspace.run("check", "--json").verdicts.values()) == ["proved"] * source.count("\ntheorem ")


def test_a_let_for_a_law_and_the_parts_of_a_pair_have_their_names(workspace):
    statement = "for (a, x) : int * real\n  let P = point(x)\n  show (E[y ~ P] (y + a)) == x + a"
    run = attempt(workspace, f"{statement}\nproof\n  have is_finite(P) and (E[y ~ P] a) == a")
    assert run.status == 0, run.err


BONUS = """define bonus(t s : real) : real = sqrt(2*log(t)/s)

theorem t.claim
  for n D s : real
  assume n >= 2, D > 0, s >= {}*log(n)/D^2
  show bonus(n, s) <= D/2
"""


def test_a_formula_is_written_out_unasked_for_a_proof_and_for_a_counterexample(workspace):
    workspace.write("t.cert", BONUS.format(8))
    assert workspace.run("regenerate").status == 0
    workspace.write("t.cert", BONUS.format(7))
    run = workspace.run("regenerate")
    assert run.status == 1
    assert "this step is false" in run.out + run.err


def test_an_induction_sets_aside_only_hypotheses_that_it_can_do_without(workspace):
    statement = f"{SUMS}\n  assume n >= 0, g(n) >= 1, f(0) == 0, forall i in [n], f(i + 1) >= f(i) + 1\n  show {{}}"
    assert attempt(workspace, statement.format("f(n) >= n\nproof\n  induction n")).status == 0
    run = attempt(workspace, statement.format("f(n) >= n*g(n)\nproof\n  induction n"))
    assert run.status == 1
    assert "g(n + 1) >= 1" in run.out + run.err


def test_a_fact_is_subtracted_only_once_on_the_way_to_a_subgoal(workspace, monkeypatch):
    depths, compare = [], problem.pointwise

    def recording(goal, context, *rest, **options):
        depths.append(len(context.variables))
        return compare(goal, context, *rest, **options)

    monkeypatch.setattr(problem, "pointwise", recording)
    laws = "for P Q : Law(real), f g : real -> real, d : real\n  assume is_finite(P), is_finite(Q)"
    assert attempt(workspace, f"{laws}, E(P, f) + E(Q, g) >= d/2\n  show E(P, f) + E(Q, g) >= 2*d").status == 1
    assert max(depths) - min(depths) <= 4


def test_a_failing_step_is_shown_in_the_words_of_the_source(workspace):
    source = """
        theorem a.b
          for n : int, g : int -> real
          assume n >= 1, forall t in [n], abs(g(t)) <= 1
          show n >= 0
        proof
          let V = sum s in [n], g(s)^2
          have V <= n
          have V <= n/2
    """
    workspace.write("a.cert", source)
    report = workspace.run("regenerate").err
    assert "goal: V <= n/2" in report and "forall t in [n], abs(g(t)) <= 1" in report
