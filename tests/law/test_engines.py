"""The fast enumerators against the general one, at horizons that plain enumeration cannot reach."""

import pytest

from certify.laws import queries
from certify.laws.api import law
from certify.laws.budget import Budget
from certify.laws.engines.walk import Enumerator
from certify.laws.environments import Independent
from certify.laws.fields import Field
from certify.laws.instance import read_instance
from certify.laws.policies import bayes

TWO = {"kind": "bernoulli", "means": ["1/2", "3/5"]}
THREE = {"kind": "bernoulli", "means": ["3/5", "1/3", "1/2"]}
FOUR = {"kind": "bernoulli", "means": ["1/2", "1/4", "1/2", "2/3"]}
BETA = {"kind": "beta", "priors": [[2, 1], [1, 1], [3, 2]]}
MIXTURE = {"kind": "mixture", "weights": ["1/3", "2/3"], "means": [["1/2", "3/4"], ["2/3", "1/5"]]}
TABLE = {"kind": "table", "rewards": [["9/10", "1/5"], [0, "3/4"], [1, "1/10"]]}


def both_ways(instance, monkeypatch):
    assert type(queries.enumerator_for(read_instance(Field(instance)), Budget())) is not Enumerator
    fast = law(instance, curves=instance["environment"] is not BETA)
    monkeypatch.setattr(queries, "counted", lambda *_: None)
    monkeypatch.setattr(queries, "branching", lambda *_: None)
    return fast, law(instance, curves=instance["environment"] is not BETA)


@pytest.mark.parametrize(
    ("horizon", "environment", "alternative", "policy"),
    [
        (30, TWO, MIXTURE, {"kind": "ucb1"}),
        (16, THREE, BETA, {"kind": "ucb1"}),
        (12, FOUR, FOUR, {"kind": "greedy"}),
        (9, BETA, THREE, {"kind": "epsilon-greedy", "epsilon": "2/7"}),
        (8, THREE, BETA, {"kind": "epsilon-greedy", "epsilon": 1}),
        (14, THREE, BETA, {"kind": "index", "formula": "S/T + sqrt(max(0, log(n/(k*T)))/T)"}),
        (12, MIXTURE, TWO, {"kind": "thompson"}),
        (8, BETA, THREE, {"kind": "bayes-optimal"}),
        (12, MIXTURE, TWO, {"kind": "bayes-optimal"}),
    ],
)
def test_rows_give_the_same_values(horizon, environment, alternative, policy, monkeypatch):
    instance = {"horizon": horizon, "environment": environment, "alternative": alternative, "policy": policy}
    fast, general = both_ways(instance | ({} if environment is BETA else {"threshold": 1}), monkeypatch)
    assert fast.to_json() == general.to_json()
    assert (fast.growth, fast.tails) == (general.growth, general.tails)


@pytest.mark.parametrize("policy", [{"kind": "exp3", "eta": 2}, {"kind": "exp3ix", "eta": "1/3", "gamma": "1/6"}])
def test_the_tree_gives_the_same_values(policy, monkeypatch):
    monkeypatch.setattr("certify.laws.engines.tree._CHUNK", 100)
    fast, general = both_ways({"horizon": 12, "threshold": 2, "environment": TABLE, "policy": policy}, monkeypatch)
    for (_, _, first), (_, _, second) in zip(fast.quantities(), general.quantities(), strict=True):
        assert first.is_sharp() and first.number.overlaps(second.number)


@pytest.mark.parametrize("means", [["1/2", "1/2 - sqrt(1/80)"], [0, "1/2 + sqrt(1/80)"], ["1/2", "1/2 + sqrt(1/80)"]])
def test_rows_enclose_the_divergences_of_irrational_means(means, monkeypatch):
    environment, alternative = ({"kind": "bernoulli", "means": m} for m in (["1/2", "1/2 + sqrt(1/80)"], means))
    instance = {"horizon": 14, "environment": environment, "alternative": alternative, "policy": {"kind": "ucb1"}}
    fast, general = both_ways(instance, monkeypatch)
    assert (fast.kl, fast.total_variation) == (general.kl, general.total_variation)


@pytest.mark.parametrize(
    "policy",
    [{"kind": "ftl"}, {"kind": "uniform"}, {"kind": "etc", "m": 3}, {"kind": "epsilon-greedy", "epsilon": 0.4}],
)
def test_masses_as_ints_change_nothing(policy, monkeypatch):
    arms = {"kind": "categorical", "values": [0, 2], "probabilities": [["1/2", "1/2"], ["2/3", "1/3"]]}
    instance = {"horizon": 18, "threshold": 2, "environment": arms, "policy": policy}
    ints = law(instance).to_json()
    monkeypatch.setattr(Independent, "denominator", lambda *_: None)
    assert law(instance).to_json() == ints


def test_forgetting_world_states_changes_nothing(monkeypatch):
    instance = {"horizon": 20, "threshold": 1, "environment": TABLE, "policy": {"kind": "uniform"}}
    remembered = law(instance).to_json()
    monkeypatch.setattr("certify.laws.engines.walk._REMEMBERED", 3)
    assert law(instance).to_json() == remembered


def test_packed_induction_does_not_fall_back(monkeypatch):
    monkeypatch.delattr(bayes.BayesOptimal, "_induct")
    uniform = {"kind": "beta", "priors": [[1, 1], [1, 1]]}
    assert (
        law({"horizon": 2, "environment": uniform, "policy": {"kind": "bayes-optimal"}}).expected_reward.exact
        == "13/12"
    )
