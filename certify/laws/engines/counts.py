"""The enumerator for counting policies on Bernoulli rewards: one pass over rows serves every query."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from math import prod
from operator import mul

from flint import fmpq

from certify.laws.budget import Budget
from certify.laws.engines.induction import optimal_layers
from certify.laws.engines.likelihood import Component, components
from certify.laws.engines.rows import Layer, Pulls, digits, index_layers, thompson_layers
from certify.laws.engines.walk import Enumerator, Likelihoods, Moments
from certify.laws.environments import Environment, Independent
from certify.laws.policies.base import Policy
from certify.laws.policies.bayes import BayesOptimal
from certify.laws.policies.counting import Index, Thompson
from certify.laws.reals import ZERO, Exact, Mass, as_mass, common_denominator, dot, is_zero, scaled


def counted(policy: Policy, environment: Environment, horizon: int, budget: Budget) -> Enumerator | None:
    """The enumerator on rows, if it applies."""
    parts = components(environment)
    if parts is None or policy.arms < 2 or horizon == 0:
        return None
    prior = components(policy.prior) if isinstance(policy, BayesOptimal) else None
    if prior and all(part.is_rational() for part in prior):
        layers = partial(optimal_layers, prior, policy.arms, horizon, budget)
    elif any(mean == 0 or mean == 1 for part in parts for mean in part.known_means()):
        return None  # Rows would hold every state that some Bernoulli environment reaches; this one reaches far fewer.
    elif isinstance(policy, Index) and isinstance(policy.epsilon, fmpq):
        layers = partial(index_layers, policy, policy.epsilon, horizon, budget)
    elif isinstance(policy, Thompson) and policy.arms == 2:
        layers = partial(thompson_layers, horizon, budget)
    else:
        return None
    return _Counted(policy, environment, horizon, budget, parts, layers)


class _Counted(Enumerator):
    def __init__(
        self,
        policy: Policy,
        environment: Environment,
        horizon: int,
        budget: Budget,
        parts: list[Component],
        layers: Callable[[], Iterator[Layer]],
    ) -> None:
        super().__init__(policy, environment, horizon, budget)
        self._parts, self._layers = parts, layers
        self._moments: Moments | None = None

    def moments(self, checkpoints: Collection[int]) -> Moments:
        if self._moments and all(t in self._moments.rewards for t in checkpoints):
            return self._moments
        rewards: dict[int, Mass] = {0: ZERO}
        self.budget.begin(self.horizon)
        for t, layer in enumerate(self._layers(), 1):
            if t in checkpoints or t == self.horizon:
                self._final = layer
                self._masses, rewards[t] = self._weigh(layer)
        pulls = [
            sum((mass * counts[arm] for masses in self._masses for counts, mass in masses.items()), ZERO)
            for arm in range(self.policy.arms)
        ]
        self._moments = Moments(pulls, rewards)
        return self._moments

    def _rows(self, layer: Layer, pulls: Pulls) -> Iterator[tuple[list[int], Sequence[int]]]:
        """Each row of a block: the other arms' successes, and the numerators."""
        for code, row in layer.blocks[pulls].items():
            yield digits(code, self.horizon + 1, len(pulls) - 1), layer.unpack(row)

    def _weigh(self, layer: Layer) -> tuple[list[dict[Pulls, Mass]], Mass]:
        """The joint law of the component and the pulls, and the expected reward."""
        masses: list[dict[Pulls, Mass]] = [{} for _ in self._parts]
        reward: Mass = ZERO
        for pulls in layer.blocks:
            rows = list(self._rows(layer, pulls))
            for part, law in zip(self._parts, masses, strict=True):
                (*others, last), denominator = part.tables(pulls)
                unit = as_mass(part.weight) * fmpq(1, denominator * layer.denominator)
                factors = [prod(map(list.__getitem__, others, successes)) for successes, _ in rows]
                sums = [sum(map(mul, row, last)) for _, row in rows]
                law[pulls] = unit * sum(map(mul, factors, sums))
                if isinstance(part.environment, Independent):
                    reward += law[pulls] * as_mass(dot(part.environment.means, map(fmpq, pulls)))
                else:
                    counted_last = [successes * x for successes, x in enumerate(last)]
                    won = (
                        sum(successes) * plain + sum(map(mul, row, counted_last))
                        for (successes, row), plain in zip(rows, sums, strict=True)
                    )
                    reward += unit * sum(map(mul, factors, won))
        return masses, reward

    def _finish(self) -> Layer:
        self.moments(())
        return self._final

    def regrets(self) -> Iterable[tuple[Exact, Mass]]:
        self._finish()
        for part, law in zip(self._parts, self._masses, strict=True):
            if not isinstance(part.environment, Independent):
                raise TypeError("the regret in a beta environment has no finite law")
            gaps = part.environment.gaps()
            yield from ((dot(gaps, map(fmpq, pulls)), mass) for pulls, mass in law.items() if not is_zero(mass))

    def likelihoods(self, alternative: Environment) -> Iterable[Likelihoods]:
        other = components(alternative)
        if other is None or _same_irrational(self._parts, other):
            yield from super().likelihoods(alternative)
            return
        layer = self._finish()
        for pulls in layer.blocks:
            tables = [[(part.weight, *part.tables(pulls)) for part in parts] for parts in (self._parts, other)]
            common = common_denominator(weight / denominator for side in tables for weight, _, denominator in side)
            sides = [[(as_mass(scaled(weight / d, common)), arms) for weight, arms, d in side] for side in tables]
            for successes, row in self._rows(layer, pulls):
                first, second = (_row_likelihoods(side, successes) for side in sides)
                classes = [
                    entry for entry in zip(row, first, second, strict=False) if entry[0] and not is_zero(entry[1])
                ]
                yield Likelihoods(common * layer.denominator, classes)


def _same_irrational(first: list[Component], second: list[Component]) -> bool:
    """Whether these are one environment with balls for likelihoods, which could not show that KL is exactly 0."""
    one, other = ([(part.weight, part.known_means()) for part in parts] for parts in (first, second))
    return one == other and not all(part.is_rational() for part in first)


def _row_likelihoods(side: list[tuple[Mass, list[list[Mass]]]], successes: list[int]) -> list[Mass]:
    rows = []
    for weight, arms in side:
        factor = prod(map(list.__getitem__, arms, successes), start=weight)
        rows.append([factor * x for x in arms[-1]])
    return rows[0] if len(rows) == 1 else list(map(sum, zip(*rows, strict=True)))
