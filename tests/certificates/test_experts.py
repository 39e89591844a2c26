"""The two-experts theorems and the classical inequalities check, and slightly false versions of them do not."""

import pytest

EDITS = [
    ("experts.fourth-moment", "experts/signs", "3*T^2 - 2*T", "3*T^2"),
    ("experts.mean-abs-sum-sharp", "experts/signs", "sqrt(T/2)", "sqrt(2*T/3)"),
    ("experts.regret-identity", "experts/lower-bound", "is_learner(p), ", ""),
    ("experts.lower-bound", "experts/lower-bound", ">= sqrt(T/12)", ">= sqrt(T/7)"),
    ("experts.lower-bound-sharp", "experts/lower-bound", "learner_regret(p, s) <= 1/2", "learner_regret(p, s) < 1/2"),
    ("experts.no-faster-rate", "experts/lower-bound", "fun T => T^(1/3)", "fun T => sqrt(T)"),
    ("experts.example-four-rounds", "experts/lower-bound", "== 6/16", "== 5/16"),
    ("probability.markov", "probability/inequalities", "X(x) >= 0", "X(x) >= -1"),
    ("probability.cauchy-schwarz", "probability/inequalities", "))^2 <=", "))^2 <"),
]


@pytest.mark.parametrize(("id", "module", "old", "new"), EDITS)
def test_only_the_true_version_is_proved(reprove, id, module, old, new):
    assert reprove(id, module) == "rebuilt"
    assert reprove(id, module, old, new) == "failed"
