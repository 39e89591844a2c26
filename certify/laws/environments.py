"""Environments. Each gives the law of the next reward, given a belief: all that the past says about the future."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import gcd, lcm, prod
from operator import mul
from typing import Any, TypeAlias

from flint import fmpq, fmpz

from certify.laws import beta
from certify.laws.reals import ONE, ZERO, Exact, NoValue, common_denominator, dot, first_largest, largest, scaled, total

_MAX_TOTALS = 200_000

Row: TypeAlias = tuple[Exact, ...]
Matrix: TypeAlias = tuple[Row, ...]
Belief: TypeAlias = Any

# What is seen (a reward, or a row of them), its probability, which is never zero, and the belief afterwards.
Outcome: TypeAlias = tuple[Any, Any, Belief]


class Environment:
    """A law of rewards on `arms` arms."""

    kind: str
    arms: int
    start: Belief = None
    support: Row = (ZERO, ONE)  # Holds every reward that can occur.
    period = 1  # Rounds this far apart have the same outcomes.

    def pull(self, t: int, belief: Belief, arm: int) -> list[Outcome]:
        """The outcomes of one arm after `t` rounds."""
        raise NotImplementedError

    def reveal(self, t: int, belief: Belief) -> list[Outcome]:
        """The outcomes of all arms together."""
        outcomes: list[Outcome] = [((), ONE, belief)]
        for arm in range(self.arms):
            outcomes = [
                ((*row, reward), p * q, after)
                for row, p, before in outcomes
                for reward, q, after in self.pull(t, before, arm)
            ]
        return outcomes

    def expected_reward(self, t: int, belief: Belief, arm: int) -> Exact:
        """The mean of an arm's next reward."""
        rewards, chances, _ = zip(*self.pull(t, belief, arm), strict=True)
        return dot(chances, rewards)

    def denominator(self, sees_all: bool) -> int | None:
        """A multiple of the denominator of every probability in `pull`, or in `reveal`, if there is one."""
        return None

    def row_count(self) -> int:
        """How many outcomes `reveal` has at the start."""
        return prod(len(self.pull(0, self.start, arm)) for arm in range(self.arms))

    def benchmark(self, n: int, advice: Sequence[Matrix] | None) -> Exact:
        """The expected total that regret over `n` rounds is measured from. `advice` is the policy's experts'."""
        raise NotImplementedError

    def is_binary(self) -> bool:
        """Whether every reward is 0 or 1."""
        return all(reward in (0, 1) for reward in self.support)


def _coin(mean: Any, failed: Belief, succeeded: Belief) -> list[Outcome]:
    return [outcome for outcome in ((ZERO, 1 - mean, failed), (ONE, mean, succeeded)) if outcome[1] != 0]


class Independent(Environment):
    """Each arm has its own fixed law on shared values."""

    def __init__(self, kind: str, values: Row, probabilities: Sequence[Sequence[Any]]) -> None:
        self.kind = kind
        self.arms = len(probabilities)
        self.laws: list[dict[Exact, Any]] = [{} for _ in probabilities]
        for law, row in zip(self.laws, probabilities, strict=True):
            for value, p in zip(values, row, strict=True):
                if p != 0:
                    law[value] = law.get(value, ZERO) + p
        self.support = tuple(dict.fromkeys(value for law in self.laws for value in law))
        self.means = tuple(dot(row, values) for row in probabilities)

    def pull(self, t: int, belief: Belief, arm: int) -> list[Outcome]:
        return [(value, p, None) for value, p in self.laws[arm].items()]

    def denominator(self, sees_all: bool) -> int | None:
        if not all(isinstance(p, fmpq) for law in self.laws for p in law.values()):
            return None
        each = [common_denominator(law.values()) for law in self.laws]
        return prod(each) if sees_all else lcm(*each)

    def benchmark(self, n: int, advice: Sequence[Matrix] | None) -> Exact:
        return largest(self.means) * n

    def gaps(self) -> Row:
        """How far each arm's mean is below the best."""
        best = largest(self.means)
        return tuple(best - mean for mean in self.means)


def bernoulli(means: Sequence[Any]) -> Independent:
    """Bernoulli arms. The means are exact numbers, or polynomials in symbols."""
    return Independent("bernoulli", (ZERO, ONE), [(1 - mean, mean) for mean in means])


class Bayesian(Environment):
    """Bernoulli arms whose means are drawn once from a prior."""

    def mean(self, belief: Belief, arm: int) -> Exact:
        """The posterior mean of an arm."""
        raise NotImplementedError

    def learn(self, belief: Belief, arm: int, success: bool) -> Belief:
        """The posterior after one reward."""
        raise NotImplementedError

    def best_arm_law(self, belief: Belief) -> Row:
        """The posterior probability that each arm is the best."""
        raise NotImplementedError

    def best_mean(self, belief: Belief) -> Exact:
        """The posterior expectation of the largest mean."""
        raise NotImplementedError

    def pull(self, t: int, belief: Belief, arm: int) -> list[Outcome]:
        return _coin(self.mean(belief, arm), self.learn(belief, arm, False), self.learn(belief, arm, True))

    def expected_reward(self, t: int, belief: Belief, arm: int) -> Exact:
        return self.mean(belief, arm)

    def benchmark(self, n: int, advice: Sequence[Matrix] | None) -> Exact:
        return self.best_mean(self.start) * n


class Beta(Bayesian):
    """Independent Beta priors. A belief is each arm's pair of parameters."""

    kind = "beta"

    def __init__(self, priors: Sequence[tuple[int, int]]) -> None:
        self.arms = len(priors)
        self.start = tuple(priors)

    def mean(self, belief: Belief, arm: int) -> Exact:
        a, b = belief[arm]
        return fmpq(a, a + b)

    def learn(self, belief: Belief, arm: int, success: bool) -> Belief:
        a, b = belief[arm]
        return (*belief[:arm], (a + 1, b) if success else (a, b + 1), *belief[arm + 1 :])

    def best_arm_law(self, belief: Belief) -> Row:
        return beta.best_arm_law(belief)

    def best_mean(self, belief: Belief) -> Exact:
        return beta.expected_maximum(belief)


class Mixture(Bayesian):
    """A finite prior on Bernoulli environments. A belief is proportional to the posterior weights."""

    kind = "mixture"

    def __init__(self, weights: Row, means: Matrix) -> None:
        self.arms = len(means[0])
        self.weights = tuple(weight for weight in weights if weight != 0)
        self.components = tuple(bernoulli(row) for weight, row in zip(weights, means, strict=True) if weight != 0)
        self.support = tuple(dict.fromkeys(value for part in self.components for value in part.support))
        self._best = [first_largest(part.means) for part in self.components]
        self._scale = common_denominator(mean for part in self.components for mean in part.means)
        self._wins = [[scaled(part.means[arm], self._scale) for part in self.components] for arm in range(self.arms)]
        self._losses = [[self._scale - win for win in wins] for wins in self._wins]
        unit = common_denominator(self.weights)
        self.start = self._belief([scaled(weight, unit) for weight in self.weights])

    @staticmethod
    def _belief(weights: Sequence[Any]) -> Belief:
        """Ints are made coprime, so that equal posteriors merge."""
        if all(isinstance(weight, int) for weight in weights) and (common := gcd(*weights)) > 1:
            return tuple([weight // common for weight in weights])
        return tuple(weights)

    @staticmethod
    def _average(belief: Belief, values: Iterable[Any], scale: int = 1) -> Exact:
        """The posterior mean of `values`, over `scale`."""
        return ONE * sum(map(mul, belief, values)) / (sum(belief) * scale)

    def mean(self, belief: Belief, arm: int) -> Exact:
        return self._average(belief, self._wins[arm], self._scale)

    def learn(self, belief: Belief, arm: int, success: bool) -> Belief:
        return self._belief(list(map(mul, belief, (self._wins if success else self._losses)[arm])))

    def best_arm_law(self, belief: Belief) -> Row:
        return tuple(self._average(belief, [int(best == arm) for best in self._best]) for arm in range(self.arms))

    def best_mean(self, belief: Belief) -> Exact:
        return self._average(belief, [self._wins[best][i] for i, best in enumerate(self._best)], self._scale)


class Adversarial(Environment):
    """An environment where regret is against the best competitor in hindsight."""

    @staticmethod
    def earnings(t: int, row: Row, advice: Sequence[Matrix] | None) -> Row:
        """What each competitor gains from the rewards `row`: each arm, or each expert if there is advice."""
        return row if advice is None else tuple(dot(expert, row) for expert in advice[t % len(advice)])


class Table(Adversarial):
    """Rewards fixed in advance. The rows repeat."""

    kind = "table"

    def __init__(self, rows: Matrix) -> None:
        self.rows = rows
        self.arms = len(rows[0])
        self.period = len(rows)
        self.support = tuple(dict.fromkeys(reward for row in rows for reward in row))

    def pull(self, t: int, belief: Belief, arm: int) -> list[Outcome]:
        return [(self.rows[t % self.period][arm], ONE, None)]

    def denominator(self, sees_all: bool) -> int:
        return 1

    def benchmark(self, n: int, advice: Sequence[Matrix] | None) -> Exact:
        cycle = self.period * (len(advice) if advice else 1)
        rounds = range(min(n, cycle))
        repeats = [fmpq((n - t - 1) // cycle + 1) for t in rounds]
        earnings = [self.earnings(t, self.rows[t % self.period], advice) for t in rounds]
        return largest(dot(repeats, column) for column in zip(*earnings, strict=True)) if n else ZERO


class Signs(Adversarial):
    """Two arms, of which a fair coin rewards one each round."""

    kind = "signs"
    arms = 2

    def pull(self, t: int, belief: Belief, arm: int) -> list[Outcome]:
        return _coin(fmpq(1, 2), None, None)

    def reveal(self, t: int, belief: Belief) -> list[Outcome]:
        return [((ONE, ZERO), fmpq(1, 2), None), ((ZERO, ONE), fmpq(1, 2), None)]

    def denominator(self, sees_all: bool) -> int:
        return 2

    def row_count(self) -> int:
        return 2

    def benchmark(self, n: int, advice: Sequence[Matrix] | None) -> Exact:
        if n == 0:
            return ZERO
        if advice is None:  # The leader's excess over n/2 is half the absolute value of a sum of n signs.
            return fmpq(n, 2) + fmpq(n * fmpz.bin_uiui(n - 1, n // 2), 2**n)
        law: dict[Row, int] = {(ZERO,) * len(advice[0]): 1}
        for t in range(n):
            steps = [self.earnings(t, row, advice) for row, _, _ in self.reveal(t, None)]
            following: dict[Row, int] = {}
            for totals, ways in law.items():
                for step in steps:
                    after = tuple(x + y for x, y in zip(totals, step, strict=True))
                    following[after] = following.get(after, 0) + ways
            law = following
            if len(law) > _MAX_TOTALS:
                raise NoValue(f"the experts' totals take more than {_MAX_TOTALS:,} values")
        return total(largest(totals) * ways for totals, ways in law.items()) / fmpq(2**n)
