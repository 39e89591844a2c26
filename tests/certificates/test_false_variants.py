"""Slightly false versions of bundled theorems are not proved, under a budget that proves the true ones."""

import re
from pathlib import Path

import pytest

from certify.provers.auto import step

SOURCES = Path(__file__).parents[2] / "certificates"
WORK = 10_000  # for one try at a step: enough for every unedited copy, and little enough that the others fail soon

# The theorem, its file, and the edit that makes it false.
EDITS = [
    # Two experts, and the classical inequalities.
    ("experts.fourth-moment", "experts/signs", "3*T^2 - 2*T", "3*T^2"),
    ("experts.mean-abs-sum-sharp", "experts/signs", "sqrt(T/2)", "sqrt(2*T/3)"),
    ("experts.regret-identity", "experts/lower-bound", "is_learner(p), ", ""),
    ("experts.lower-bound", "experts/lower-bound", ">= sqrt(T/12)", ">= sqrt(T/7)"),
    ("experts.lower-bound-sharp", "experts/lower-bound", "learner_regret(p, s) <= 1/2", "learner_regret(p, s) < 1/2"),
    ("experts.no-faster-rate", "experts/lower-bound", "fun T => T^(1/3)", "fun T => sqrt(T)"),
    ("experts.example-four-rounds", "experts/lower-bound", "== 6/16", "== 5/16"),
    ("probability.markov", "probability/inequalities", "X(x) >= 0", "X(x) >= -1"),
    ("probability.cauchy-schwarz", "probability/inequalities", "))^2 <=", "))^2 <"),
    # Divergences and the minimax bounds.
    ("gaussian.kl", "probability/gaussian", "(mu - nu)^2/2", "(mu - nu)^2"),
    ("information.pinsker", "information/inequalities", "sqrt(d/2)", "sqrt(d/3)"),
    ("information.bretagnolle-huber", "information/inequalities", ">= exp(-d)/2", ">= 2*exp(-d)"),
    ("bandit.divergence-decomposition", "bandit/divergence", "has_kl(H, H',", "has_kl(H', H,"),
    ("bandit.divergence-decomposition", "bandit/divergence", "has_kl(P(i), P'(i),", "has_kl(P'(i), P(i),"),
    ("bandit.divergence-decomposition", "bandit/divergence", "E[h ~ H]", "E[h ~ H']"),
    ("bandit.stopped-divergence", "bandit/stopping", "E[h ~ H] pulls", "E[h ~ H'] pulls"),
    ("bandit.stopped-divergence", "bandit/stopping", "fun h => y(stopped(stop, h))", "y"),
    ("minimax.lower-bound", "minimax/gaussian", "n >= k - 1", "n >= 1"),
    ("minimax.lower-bound-sharp", "minimax/gaussian", "n >= k - 1", "n >= 1"),
    ("minimax.lower-bound-sharp", "minimax/gaussian", "*n)/8", "*n)"),
    ("minimax.lower-bound-bernoulli", "minimax/bernoulli", "n >= k - 1", "n >= 1"),
    ("minimax.lower-bound-bernoulli", "minimax/bernoulli", "*n)/20", "*n)"),
    ("minimax.value", "minimax/gaussian", "B >= sqrt((k - 1)*n)/27", "B >= n"),
    # Thompson sampling. One round on `coin_tables` refutes the edited constants,
    # and `thompson.example-dependent-means` the last edit.
    (
        "information.mutual-information",
        "information/finite",
        "== E[w ~ P] relative_entropy(given(P, fun v => X(v) == X(w)), P, Y)\nproof",
        "== E[w ~ P] relative_entropy(P, given(P, fun v => X(v) == X(w)), Y)\nproof",
    ),
    ("thompson.information-ratio", "thompson/ratio", "<= k/2*", "<= k/8*"),
    ("thompson.information-bound", "thompson/regret", "<= sqrt(n*G*", "<= sqrt(n*G/3*"),
    ("thompson.regret", "thompson/regret", "log(k)/2)", "log(k)/23)"),
    ("thompson.regret", "thompson/regret", ", forall x in support(prior), is_unit_table(k, n, x)", ""),
    ("thompson.equivalent-views", "thompson/views", "are_independent(P, k, arm_mean(n)) ->", "true ->"),
    # Exponential weights. Both regrets are 1/2 with two experts for one round, which is just above the edited bounds.
    ("experts.hedge", "experts/hedge", "sqrt(T*log(M)/2)\nproof", "sqrt(T*log(M)/3)\nproof"),
    ("experts.hedge", "experts/hedge", ", is_unit_table(M, T, loss)", ""),
    ("exp4.regret", "exp4/regret", "<= sqrt(2*n*k*log(M))", "<= sqrt(n*k*log(M)/6)"),
    ("exp3.regret", "exp4/exp3", "k >= 2", "k >= 0"),
    ("exp4.example-two-experts", "exp4/examples", "collected) == 1/2", "collected) == 1/3"),
    ("exp4.example-duplicated-experts", "exp4/examples", "policy([], 0) == 2/3", "policy([], 0) == 1/2"),
    ("exp4.example-all-maps", "exp4/all-maps", "forall t in [n], context(t) in [c], ", ""),
    ("exp4.every-map", "exp4/all-maps", "exists m in [k^c]", "exists m in [k^c - 1]"),
    ("exp3ix.master", "exp3ix/regret", ", eta > 0", ""),
    ("exp3ix.regret-tuned", "exp3ix/regret", ") <= delta\n", ") <= 0\n"),
    ("exp3ix.regret", "exp3ix/regret", ", is_unit_table(k, n, x)", ""),
]


@pytest.fixture
def reprove(workspace, monkeypatch):
    """Prove a bundled theorem again, with the first `old` in it replaced by `new`. Gives the status and the verdict."""
    monkeypatch.setattr(step, "_WORK", dict.fromkeys(step._WORK, WORK))

    def run(id, module, old="", new=""):
        text = (SOURCES / f"{module}.cert").read_text(encoding="utf-8")
        block = re.search(rf"^theorem {re.escape(id)} (.+\n)+", text, re.MULTILINE).group()
        assert old in block
        workspace.write("copy.cert", f"import {module}\n\n" + block.replace(id, "copy.theorem", 1).replace(old, new, 1))
        result = workspace.run("regenerate", "--json")
        return result.status, result.verdicts["copy.theorem"]

    return run


@pytest.mark.parametrize(("id", "module"), dict.fromkeys(edit[:2] for edit in EDITS))
def test_an_unedited_copy_is_proved(reprove, id, module):
    assert reprove(id, module) == (0, "rebuilt")


@pytest.mark.parametrize(("id", "module", "old", "new"), EDITS)
def test_an_edited_copy_is_not_proved(reprove, id, module, old, new):
    assert reprove(id, module, old, new) == (1, "failed")
