"""Divergences and the minimax bounds: the theorems check, and slightly false versions of them do not."""

import pytest

HEADLINES = [
    "bandit.divergence-decomposition",
    "bandit.stopped-divergence",
    "minimax.lower-bound",
    "minimax.lower-bound-sharp",
    "minimax.lower-bound-bernoulli",
    "minimax.value",
]

# The theorem, its file, and the edit that makes it false.
EDITS = [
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
]

# The definitions mean what they should: regret and stopping on an instance, and a divergence that has a direction.
MEANINGS = """
    import bandit/stopping
    import minimax/bernoulli

    theorem meaning.regret
      show regret(2, uniform(2), bernoullis(fun i => 1/2 + i/4), 2) == 1/4
    proof by evaluate

    theorem meaning.stopped
      show stopped(fun h => collected(h) >= 1, [(0, 0), (1, 1), (0, 1)]) == [(0, 0), (1, 1)]
    proof by evaluate

    theorem meaning.direction
      show not has_kl(bernoulli(1/2), bernoulli(1/4), kl(1/4, 1/2))
    proof
      suppose has_kl(bernoulli(1/2), bernoulli(1/4), kl(1/4, 1/2))
      have has_kl(bernoulli(1/2), bernoulli(1/4), kl(1/2, 1/4)) by information.bernoulli-kl(1/2, 1/4)
      have kl(1/2, 1/4) == kl(1/4, 1/2)
        by information.kl-unique(bernoulli(1/2), bernoulli(1/4), kl(1/2, 1/4), kl(1/4, 1/2))
      by kl
"""


@pytest.mark.parametrize("id", HEADLINES)
def test_the_theorem_and_its_instance_are_proved_outright(workspace, id):
    run = workspace.run("check", "--json", id, f"{id}-instance")
    assert run.verdicts == {id: "proved", f"{id}-instance": "proved"}


def test_the_definitions_have_their_usual_values(workspace):
    workspace.write("meaning.cert", MEANINGS)
    workspace.build()


@pytest.mark.parametrize(("id", "module"), dict.fromkeys(edit[:2] for edit in EDITS))
def test_an_unedited_copy_is_proved(reprove, id, module):
    assert reprove(id, module) == "rebuilt"


@pytest.mark.parametrize(("id", "module", "old", "new"), EDITS)
def test_an_edited_copy_is_not_proved(reprove, id, module, old, new):
    assert reprove(id, module, old, new) == "failed"
