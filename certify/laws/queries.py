"""The queries of an instance, answered from its enumerator at one working precision."""

from collections.abc import Collection, Iterable
from typing import Any

from flint import arb, ctx, fmpq

from certify.laws import beta, reals
from certify.laws.budget import Budget
from certify.laws.engines.counts import counted
from certify.laws.engines.tree import branching
from certify.laws.engines.walk import Enumerator, Likelihoods, Moments
from certify.laws.environments import Beta, Environment, Independent, Table
from certify.laws.instance import Instance
from certify.laws.reals import ONE, ZERO, Exact, Mass, Real, Undecided, ball, compare, is_zero, total

_EXACT_LOGS = 500  # KL is kept as an exact sum of logarithms up to this many classes of histories.


def enumerator_for(instance: Instance, budget: Budget) -> Enumerator:
    """The fastest enumerator that applies."""
    arguments = (instance.policy, instance.environment, instance.horizon, budget)
    return counted(*arguments) or branching(*arguments) or Enumerator(*arguments)


def weighted_sum(terms: Iterable[tuple[Mass, Exact]]) -> Mass:
    """The sum of mass times value: exact if every mass that matters is."""
    kept = [(mass, value) for mass, value in terms if value != 0]
    if any(isinstance(mass, arb) for mass, _ in kept):
        return sum(ball(mass) * ball(value) for mass, value in kept)
    return total(mass * value for mass, value in kept)


def expected_regret(instance: Instance, moments: Moments, rounds: int) -> Mass:
    """The expected regret of the first `rounds` rounds."""
    environment = instance.environment
    if isinstance(environment, Independent) and rounds == instance.horizon:
        return weighted_sum(zip(moments.pulls, environment.gaps(), strict=True))
    benchmark = environment.benchmark(rounds, instance.policy.advice)
    return weighted_sum([(ONE, benchmark), (moments.rewards[rounds], -ONE)])


def tail(enumerator: Enumerator, threshold: Exact) -> Mass:
    """The probability that the regret is at least `threshold`."""
    if isinstance(enumerator.environment, Beta):
        return beta_tails(enumerator, [threshold])[0]
    try:
        law = [(compare(regret, threshold) >= 0, mass) for regret, mass in enumerator.regrets()]
    except Undecided as error:
        raise Undecided(f"a regret may lie exactly on the threshold: {error}") from None
    return ONE if all(above for above, _ in law) else sum((mass for above, mass in law if above), ZERO)


def beta_tails(enumerator: Enumerator, thresholds: Collection[Exact]) -> list[Mass]:
    """Tails where the means have Beta priors, so that the regret has a continuous part."""
    law = list(enumerator.posteriors())

    def at(threshold: Exact) -> Mass:
        if isinstance(threshold, Real):  # A tail is monotone, so rationals on both sides enclose it.
            unit = fmpq(1, 2**ctx.prec)
            below = reals.floor(threshold / unit) * unit
            return ball(at(below)).union(at(below + unit))
        return weighted_sum((mass, beta.regret_tail(belief, pulls, threshold)) for (belief, pulls), mass in law)

    return [at(threshold) for threshold in thresholds]


def divergences(laws: Iterable[Likelihoods]) -> tuple[Mass | None, Mass]:
    """KL, or None if it is infinite, and total variation, straight from the two laws."""
    infinite, overlap = False, False
    kl_ball, variation = arb(0), ZERO
    few: list[tuple[Mass, Exact]] | None = []
    for denominator, classes in laws:
        impossible = sum(is_zero(q) for _, _, q in classes)
        infinite, overlap = infinite or impossible > 0, overlap or impossible < len(classes)
        differing = [(w, p, q) for w, p, q in classes if not is_zero(p - q)]
        unit = fmpq(1, denominator)
        variation += unit * sum(w * excess for w, p, q in differing if not is_zero(excess := _positive_part(p - q)))
        if not infinite:
            kl_ball += sum(ball(w * p) * (ball(p) / ball(q)).log() for w, p, q in differing) * unit
            if few is not None and len(few) + len(differing) <= _EXACT_LOGS:
                few += [(w * p * unit, ONE * p / q) for w, p, q in differing]
            else:
                few = None
    if infinite:
        return None, variation if overlap else ONE
    if few is None or not all(isinstance(mass, fmpq) and isinstance(ratio, fmpq) for mass, ratio in few):
        return kl_ball, variation
    return weighted_sum((mass, reals.log(ratio)) for mass, ratio in few), variation


def _positive_part(x: Any) -> Mass:
    return ball(x).max(arb(0)) if isinstance(x, Real | arb) else max(x, 0)


def arm_divergence(first: dict[Exact, Exact], second: dict[Exact, Exact]) -> Exact | None:
    """The KL between two laws on rewards, or None if it is infinite."""
    if any(value not in second for value in first):
        return None
    return total(p * reals.log(p / second[value]) for value, p in first.items())


def _fixed_laws(environment: Environment) -> list[dict[Exact, Exact]] | None:
    if isinstance(environment, Table) and len(set(environment.rows)) == 1:
        return [{reward: ONE} for reward in environment.rows[0]]
    return environment.laws if isinstance(environment, Independent) else None


def decomposition(instance: Instance, pulls: list[Mass]) -> tuple[list[Exact | None], Mass | None] | None:
    """Each arm's KL, and the sum of those weighted by how often the arm is seen, with 0 times infinity being 0.

    None unless each arm has one fixed law in both environments.
    """
    first, second = _fixed_laws(instance.environment), instance.alternative and _fixed_laws(instance.alternative)
    if not first or not second:
        return None
    arms = [arm_divergence(p, q) for p, q in zip(first, second, strict=True)]
    seen = [fmpq(instance.horizon)] * len(arms) if instance.policy.sees_all else pulls
    terms = [(count, kl) for count, kl in zip(seen, arms, strict=True) if not is_zero(count)]
    finite = [(count, kl) for count, kl in terms if kl is not None]
    return arms, weighted_sum(finite) if len(finite) == len(terms) else None
