"""Policies whose state is the posterior under the environment's own prior."""

from functools import cache
from typing import Any

from certify.laws.budget import Budget
from certify.laws.environments import Bayesian, Belief
from certify.laws.policies.base import Choice, Policy, State, surely
from certify.laws.reals import ZERO, Exact, as_mass, first_largest


class Believing(Policy):
    """Updates `prior` by Bayes' rule."""

    def __init__(self, prior: Bayesian) -> None:
        super().__init__(prior.arms)
        self.prior = prior

    def start(self, budget: Budget) -> State:
        self._learn = cache(self.prior.learn)
        return self.prior.start

    def encode(self, seen: Any) -> Any:
        return seen == 1

    def update(self, t: int, state: State, arm: int, seen: Any) -> State:
        return self._learn(state, arm, seen)


class PosteriorSampling(Believing):
    """Plays each arm with its posterior probability of being best."""

    def choose(self, t: int, state: State) -> Choice:
        return [(arm, as_mass(p)) for arm, p in enumerate(self.prior.best_arm_law(state)) if p != 0]


class BayesOptimal(Believing):
    """Maximises the expected total reward, by backward induction over the reachable posteriors."""

    def __init__(self, prior: Bayesian, horizon: int) -> None:
        super().__init__(prior)
        self._horizon = horizon
        self._plan: list[dict[Belief, int]] = []

    def start(self, budget: Budget) -> State:
        self._plan = self._plan or self._induct(budget)
        return super().start(budget)

    def choose(self, t: int, state: State) -> Choice:
        return surely(self._plan[t][state])

    def _induct(self, budget: Budget) -> list[dict[Belief, int]]:
        arms = range(self.arms)
        pull = cache(lambda belief, arm: self.prior.pull(0, belief, arm))
        layers = [{self.prior.start}]
        budget.begin(self._horizon)
        for _ in range(self._horizon):
            layers.append({after for belief in layers[-1] for arm in arms for _, _, after in pull(belief, arm)})
            budget.finish_round(len(layers[-1]))
        later: dict[Belief, Exact] = dict.fromkeys(layers.pop(), ZERO)
        plan = []
        for layer in reversed(layers):
            values, choices = {}, {}
            for belief in layer:
                worth = [sum((p * (x + later[after]) for x, p, after in pull(belief, arm)), ZERO) for arm in arms]
                choices[belief] = first_largest(worth)
                values[belief] = worth[choices[belief]]
            later = values
            plan.append(choices)
        return plan[::-1]
