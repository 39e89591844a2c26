"""The information ratio: a round's squared expected regret over what it tells about the best arm."""

from functools import cache

from flint import arb

from certify.laws.budget import Budget
from certify.laws.engines.walk import Walk
from certify.laws.engines.worlds import World
from certify.laws.environments import Bayesian, Belief
from certify.laws.policies.base import Policy
from certify.laws.reals import ZERO, Mass, ball, sign


def information_ratios(policy: Policy, environment: Bayesian, horizon: int, budget: Budget) -> list[Mass | None]:
    """For each round, the largest ratio after any possible history; None where it is infinite.

    Regret and information are conditional on the history, in nats. A round without regret has ratio 0.
    """
    best_arm_law = cache(environment.best_arm_law)

    @cache
    def stakes(belief: Belief, arm: int) -> tuple[arb | None, arb | None]:
        """An arm's expected regret, and the information in its reward; each is None when it is exactly zero."""
        gap = environment.best_mean(belief) - environment.mean(belief, arm)
        terms = [
            ball(p * now) * (ball(now) / ball(before)).log()
            for _, p, after in environment.pull(0, belief, arm)
            for before, now in zip(best_arm_law(belief), best_arm_law(after), strict=True)
            if now != 0 and sign(now - before)
        ]
        return ball(gap) if sign(gap) else None, sum(terms, arb(0)) if terms else None

    def largest_ratio(t: int, walk: Walk) -> Mass | None:
        worst: Mass = ZERO
        for state, masses in walk.layer.items():
            choice = policy.choose(t, state)
            for number in masses:
                played = [(p, *stakes(walk.states[number], arm)) for arm, p in choice]
                regrets = [p * gap for p, gap, _ in played if gap is not None]
                gains = [p * gain for p, _, gain in played if gain is not None]
                if regrets and not gains:
                    return None
                if regrets:
                    worst = arb(worst).max(sum(regrets) * sum(regrets) / sum(gains))
        return worst

    walk = Walk(policy, World(environment, sees_all=False), horizon, budget)
    ratios, rounds = [], walk.rounds()
    for t in range(horizon):
        ratios.append(largest_ratio(t, walk))
        next(rounds)
    return ratios
