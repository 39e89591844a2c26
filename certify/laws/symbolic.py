"""Bernoulli means as symbols: the same enumerators, with polynomials for probabilities."""

from copy import copy
from math import comb
from typing import Any, NamedTuple

from flint import arb

from certify.laws.budget import Budget
from certify.laws.environments import Independent
from certify.laws.instance import Instance
from certify.laws.policies.base import Choice, State
from certify.laws.polynomials import Piece, Piecewise, Polynomial
from certify.laws.queries import enumerator_for


class SymbolicMoments(NamedTuple):
    """The expectations of an instance with symbolic means."""

    regret: Piecewise
    reward: Polynomial
    pulls: tuple[Polynomial, ...]


def rational_only(instance: Instance) -> Instance:
    """The instance, with a policy that refuses to go on at a probability that is not rational."""

    def choose(t: int, state: State) -> Choice:
        choice: Choice = type(policy).choose(policy, t, state)
        if any(isinstance(chance, arb) for _, chance in choice):
            instance.fields["policy"].fail(
                f"symbolic means need rational probabilities, and those of `{instance.policy_kind}` are not"
            )
        return choice

    policy: Any = copy(instance.policy)
    policy.choose = choose
    return instance._replace(policy=policy)


def symbolic_moments(instance: Instance, environment: Independent, budget: Budget) -> SymbolicMoments:
    """The expectations of the instance's policy in `environment`, whose means are polynomials in its symbols."""
    symbols = instance.symbols
    budget.require(comb(instance.horizon + len(symbols), len(symbols)) * instance.horizon)
    pulls = enumerator_for(rational_only(instance)._replace(environment=environment), budget).moments(()).pulls
    means = [Polynomial(mean, symbols) for mean in environment.means]
    reward = sum(mean.value * count for mean, count in zip(means, pulls, strict=True))
    pieces = []
    for arm, mean in enumerate(means):
        gaps = [mean.value - other.value for other in means]
        if not any(gap.is_constant() and gap.leading_coefficient() < 0 for gap in gaps) and not any(
            gap.is_zero() for gap in gaps[:arm]
        ):
            where = tuple((mean, other) for other, gap in zip(means, gaps, strict=True) if not gap.is_constant())
            pieces.append(Piece(arm, where, Polynomial(mean.value * instance.horizon - reward, symbols)))
    counts = tuple(Polynomial(count, symbols) for count in pulls)
    return SymbolicMoments(Piecewise(pieces), Polynomial(reward, symbols), counts)
