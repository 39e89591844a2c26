"""Reading an instance: the kinds of environment and policy, and which of them go together."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from certify.laws.environments import Bayesian, Beta, Environment, Independent, Mixture, Signs, Table, bernoulli
from certify.laws.fields import Field, show
from certify.laws.policies import bayes, counting, weights
from certify.laws.policies.base import Blind, Policy
from certify.laws.reals import ZERO, Exact, Real, ascending, compare

MAX_FILE_BYTES = 4_000_000
MAX_HORIZON = 1_000_000
MAX_ARMS = 1_000
MAX_PRIOR = 10_000
MAX_EXCESS_BITS = 200_000  # The horizon times the bits that a probability has beyond the ordinary.
_ORDINARY_BITS = 128

ENVIRONMENTS = {
    "bernoulli": ("means",),
    "categorical": ("values", "probabilities"),
    "beta": ("priors",),
    "mixture": ("weights", "means"),
    "table": ("rewards",),
    "signs": (),
}
POLICIES = {
    "fixed": ("arm",),
    "uniform": (),
    "greedy": (),
    "epsilon-greedy": ("epsilon",),
    "etc": ("m",),
    "ucb1": (),
    "index": ("formula",),
    "thompson": (),
    "posterior-sampling": (),
    "bayes-optimal": (),
    "exp3": ("eta",),
    "exp3ix": ("eta", "gamma"),
    "exp4": ("eta", "advice"),
    "hedge": ("eta",),
    "ftl": (),
}
_SETTINGS = ("horizon", "threshold", "information_ratio")
_TABLES = ("environment", "alternative", "policy")
KEYS = _SETTINGS + _TABLES


class Instance(NamedTuple):
    """A finite instance and the queries it asks. `symbols` names the means' symbols, if there are any."""

    horizon: int
    environment: Environment
    policy: Policy
    threshold: Exact | None
    alternative: Environment | None
    information_ratio: bool
    symbols: tuple[str, ...]
    fields: Field

    @property
    def policy_kind(self) -> str:
        """The policy's name."""
        described = self.fields.value.get("policy")
        return str(described["kind"]) if isinstance(described, Mapping) else "a Python policy"


def read_instance(fields: Field) -> Instance:
    """The instance that `fields` describe."""
    fields.allow(KEYS)
    for table in filter(fields.__contains__, _TABLES):
        _check_layout(fields[table])
    horizon = fields["horizon"].integer(0, MAX_HORIZON)
    environment, symbols = _environment(fields["environment"], horizon)
    threshold = fields["threshold"].number() if "threshold" in fields else None
    information_ratio = "information_ratio" in fields and fields["information_ratio"].boolean()
    alternative = None
    if "alternative" in fields:
        alternative, other_symbols = _environment(fields["alternative"], horizon)
        if symbols or other_symbols:
            fields["alternative"].fail("KL and total variation need numbers, not symbols, for the means")
        if alternative.arms != environment.arms:
            fields["alternative"].fail(f"it has {alternative.arms} arms, and the environment has {environment.arms}")
        _check_rewards(fields["alternative"], environment, alternative)
    if symbols and threshold is not None:
        fields["threshold"].fail("a tail needs numbers, not symbols, for the means")
    policy = _policy(fields["policy"], environment, horizon)
    if alternative and isinstance(policy, counting.Thompson):
        _check_thompson(fields["alternative"], alternative)
    if alternative and isinstance(policy, bayes.Believing) and not alternative.is_binary():
        fields["alternative"].fail("the policy's prior is on rewards 0 and 1, and this environment has others")
    if information_ratio and (not isinstance(environment, Bayesian) or policy.sees_all):
        fields["information_ratio"].fail(
            "it needs a `beta` or `mixture` environment, and a policy that sees one reward"
        )
    return Instance(horizon, environment, policy, threshold, alternative, information_ratio, symbols, fields)


def _check_layout(table: Field) -> None:
    if isinstance(table.value, str):
        table.fail(f'expected a table, such as {{ kind = "{table.value:.40}" }}')
    for key in _SETTINGS:
        if isinstance(table.value, Mapping) and key in table:
            table[key].fail("this key belongs at the top of the file, above the first [table]")


def _check_rewards(place: Field, *environments: Environment) -> None:
    """Histories are matched by the normal forms of their rewards, so different forms must be different numbers."""
    rewards = dict.fromkeys(reward for environment in environments for reward in environment.support)
    if any(isinstance(reward, Real) for reward in rewards):
        for low, high in pairwise(place.attempt(lambda: ascending(rewards))):
            if compare(low, high) == 0:
                place.fail(
                    f"the reward {show(low if isinstance(low, fmpq) else high)} is written in two ways; keep to one"
                )


def _kind(table: Field, kinds: Mapping[str, tuple[str, ...]]) -> str:
    if "kind" not in table:
        table.allow(dict.fromkeys(["kind", *(key for keys in kinds.values() for key in keys)]))
    kind = table["kind"].choice(kinds)
    table.allow(("kind", *kinds[kind]))
    return kind


def _environment(table: Field, horizon: int) -> tuple[Environment, tuple[str, ...]]:
    environment: Environment
    symbols: tuple[str, ...] = ()
    match _kind(table, ENVIRONMENTS):
        case "bernoulli" if all(mean.rational() is not None for mean in table["means"].items()):
            environment = bernoulli(table["means"].numbers(0, 1))
        case "bernoulli":
            from certify.laws.expressions import read_means

            means, symbols = read_means(table["means"])
            environment = bernoulli(means)
        case "categorical":
            values = table["values"].numbers()
            rows = [row.distribution(len(values)) for row in table["probabilities"].rows()]
            environment = Independent("categorical", values, rows)
        case "beta":
            pairs = [pair.items(2) for pair in table["priors"].items()]
            environment = Beta([(a.integer(1, MAX_PRIOR), b.integer(1, MAX_PRIOR)) for a, b in pairs])
        case "mixture":
            prior = table["weights"].distribution()
            environment = Mixture(prior, tuple(row.numbers(0, 1) for row in table["means"].rows(len(prior))))
        case "table":
            environment = Table(tuple(row.numbers() for row in table["rewards"].rows()))
        case _:
            environment = Signs()
    if environment.arms > MAX_ARMS:
        table.fail(f"there are more than {MAX_ARMS:,} arms")
    parts = environment.components if isinstance(environment, Mixture) else [environment]
    chances = [p for part in parts if isinstance(part, Independent) for law in part.laws for p in law.values()]
    if any(isinstance(p, fmpq) and horizon * (p.height_bits() - _ORDINARY_BITS) > MAX_EXCESS_BITS for p in chances):
        table.fail("a probability has too many digits for exact values over this horizon; round it")
    return environment, symbols


def _check_thompson(place: Field, environment: Environment) -> None:
    if not all(isinstance(x, fmpq) and compare(x, 0) >= 0 >= compare(x, 1) for x in environment.support):
        place.fail(f"`thompson` needs rational rewards in [0, 1], and this `{environment.kind}` environment has others")


def _policy(table: Field, environment: Environment, horizon: int) -> Policy:
    if not isinstance(table.value, Mapping | str | int | list):
        from certify.laws.policies.custom import Custom

        return Custom(environment, table.value)
    kind, arms = _kind(table, POLICIES), environment.arms
    match kind:
        case "fixed":
            return Blind(arms, table["arm"].integer(0, arms - 1))
        case "uniform":
            return Blind(arms)
        case "greedy":
            return counting.Greedy(environment)
        case "epsilon-greedy":
            return counting.Greedy(environment, table["epsilon"].number(0, 1))
        case "etc":
            return counting.ExploreThenCommit(environment, table["m"].integer(1, MAX_HORIZON))
        case "ucb1":
            return counting.Ucb1(environment)
        case "index":
            from certify.laws.policies.formula import index_policy

            return index_policy(table["formula"], environment, horizon)
        case "thompson":
            _check_thompson(table["kind"], environment)
            return counting.Thompson(environment)
        case "posterior-sampling" if isinstance(environment, Mixture):
            return bayes.PosteriorSampling(environment)
        case "bayes-optimal" if isinstance(environment, Bayesian):
            return bayes.BayesOptimal(environment, horizon)
        case "exp3" | "exp3ix":
            gamma = table["gamma"].number(0) if kind == "exp3ix" else ZERO
            return weights.ExponentialWeights(arms, table["eta"].number(0), gamma)
        case "exp4":
            experts = len(table["advice"].items()[0].items())
            advice = [tuple(row.distribution(arms) for row in at.rows(experts)) for at in table["advice"].items()]
            return weights.ExponentialWeights(arms, table["eta"].number(0), advice=advice)
        case "hedge":
            return weights.Hedge(environment, table["eta"].number(0))
        case "ftl":
            return counting.FollowTheLeader(environment)
    needed = "a `mixture`" if kind == "posterior-sampling" else "a `beta` or `mixture`"
    table["kind"].fail(f"`{kind}` has no meaning in a `{environment.kind}` environment: it needs the prior of {needed}")
