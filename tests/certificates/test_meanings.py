"""The library's definitions mean what they should: they have their usual values on small instances."""

import pytest

import certify

# Regret and stopping on an instance, and a divergence that has a direction.
BANDITS = """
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

# Worked on paper: the best arm has the law (3/4, 1/4), and either arm's reward settles it half of the time.
THOMPSON = """
    import thompson/examples

    theorem meaning.entropy
      show entropy(coin_tables, best_arm(2, 1)) == 3/4*log(4/3) + 1/4*log(4)
    proof by evaluate

    theorem meaning.round
      let p : int -> real = fun a => if a == 0 then 3/4 else 1/4
      show round_regret(2, coin_tables, best_arm(2, 1), fun x => x(0), p) == 1/4
        and information_gain(2, coin_tables, best_arm(2, 1), fun x => x(0), p) == 3/4*log(4/3)
    proof by evaluate

    theorem meaning.posterior
      show thompson(2, 2, coin_tables, [(0, 0)], 1) == 1/2 and thompson(2, 2, coin_tables, [(0, 1)], 1) == 0
    proof by evaluate

    theorem meaning.impossible-history
      show thompson(2, 2, coin_tables, [(0, 7)], 1) == 1/4
    proof by evaluate
"""


@pytest.mark.parametrize("source", [BANDITS, THOMPSON], ids=["bandits", "thompson"])
def test_the_definitions_have_their_usual_values(workspace, source):
    workspace.write("meaning.cert", source)
    workspace.build()


def test_the_kernel_and_the_enumerator_agree_on_two_rounds(workspace):
    environment = {"kind": "mixture", "weights": ["1/4"] * 4, "means": [[0, 0], [0, 1], [1, 0], [1, 1]]}
    law = certify.law({"horizon": 2, "environment": environment, "policy": {"kind": "posterior-sampling"}})
    claim = f"bayesian_regret(2, 2, coin_tables, thompson(2, 2, coin_tables)) == {law.expected_regret.number}"
    workspace.write("two.cert", f"import thompson/examples\n\ntheorem two.rounds\n  show {claim}\nproof by evaluate\n")
    workspace.build()
