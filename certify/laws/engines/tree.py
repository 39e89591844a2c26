"""Exp3 and Exp3-IX on a two-armed table, where no states merge: depth first, on long lists of balls at a time."""

from collections.abc import Collection, Iterable
from itertools import compress
from operator import mul
from typing import TypeAlias

from flint import arb, ctx, fmpq

from certify.laws.budget import Budget
from certify.laws.engines.walk import Enumerator, Moments
from certify.laws.environments import Environment, Table
from certify.laws.policies.base import Policy
from certify.laws.policies.weights import ExponentialWeights
from certify.laws.reals import ZERO, Exact, Mass, ball, common_denominator, scaled

_CHUNK = 1 << 15
_SHORTEST = 12  # Below this horizon the general enumerator is quick, and it finds rational answers.
_MOST_PRECISE = 512  # Beyond this a tiny value is at stake, and no branch may be dropped.

# By the scaled reward collected: the nodes' penalty of arm 0 less that of arm 1, and their masses.
_Nodes: TypeAlias = dict[int, tuple[list[arb], list[arb]]]


def branching(policy: Policy, environment: Environment, horizon: int, budget: Budget) -> Enumerator | None:
    """The depth-first enumerator, if it applies. Rewards of 1 leave a state alone, so with many, merging wins."""
    if not isinstance(policy, ExponentialWeights) or not isinstance(environment, Table) or policy.advice:
        return None
    rows = [environment.rows[t % environment.period] for t in range(min(horizon, 64))]
    if policy.arms != 2 or horizon < _SHORTEST or policy.eta == 0 or ctx.prec > _MOST_PRECISE:
        return None
    if 2 * sum(1 in row for row in rows) > len(rows) or not all(isinstance(x, fmpq) for x in environment.support):
        return None
    return _Tree(policy, environment, horizon, budget)


class _Tree(Enumerator):
    policy: ExponentialWeights
    environment: Table
    _scale = 0  # Nodes are grouped by their reward times this, so 0 keeps them together.
    _explored_at: int | None = None

    def expect_regrets(self) -> None:
        self._scale = common_denominator(self.environment.support)

    def moments(self, checkpoints: Collection[int]) -> Moments:
        self._explore()
        pulls: list[Mass] = [ZERO, ZERO]
        rewards: dict[int, Mass] = {0: ZERO}
        for t, flow in enumerate(self._first_arm):
            first, second = self._row(t)
            flow += self._unknown()
            pulls = [pulls[0] + flow, pulls[1] + (1 - flow)]
            rewards[t + 1] = rewards[t] + second + (flow * (first - second) if first != second else 0)
        return Moments(pulls, rewards)

    def regrets(self) -> Iterable[tuple[Exact, Mass]]:
        self.expect_regrets()
        self._explore()
        scale = self._scale
        best = self.environment.benchmark(self.horizon, None)
        totals = {0}
        for t in range(self.horizon):
            totals = {total + scaled(reward, scale) for total in totals for reward in self._row(t)}
        return [(best - fmpq(total, scale), self._collected.get(total, 0) + self._unknown()) for total in totals]

    def _row(self, t: int) -> tuple[Mass, ...]:
        return self.environment.rows[t % self.environment.period]

    def _unknown(self) -> arb:
        """What the dropped branches may add to the probability of any event."""
        return arb(0).union(self._dropped)

    def _explore(self) -> None:
        if self._explored_at == self._scale:
            return
        self.budget.require(2 ** min(self.horizon, 10_000))
        self.budget.begin(self.horizon)
        self._explored_at, self._visited = self._scale, 0
        self._first_arm = [arb(0)] * self.horizon
        self._collected: dict[int, arb] = {}
        self._dropped = arb(0)
        self._descend(0, {0: ([arb(0)], [arb(1)])})

    def _descend(self, t: int, nodes: _Nodes) -> None:
        size = sum(len(masses) for _, masses in nodes.values())
        if size > _CHUNK:
            for side in (0, 1):
                halves = enumerate(nodes.items(), side)
                self._descend(t, {key: (d[i % 2 :: 2], m[i % 2 :: 2]) for i, (key, (d, m)) in halves if m[i % 2 :]})
            return
        one, gamma = arb(1), ball(self.policy.gamma)
        gains = [scaled(reward, self._scale) for reward in self._row(t)]
        losses = [ball(self.policy.eta * (1 - reward)) for reward in self._row(t)]
        children: _Nodes = {}
        for total, group in nodes.items():
            differences, masses = self._prune(*group) if self.policy.gamma == 0 else group
            odds = list(map(arb.exp, differences))
            first = [one / (one + x) for x in odds]
            chances = (first, list(map(mul, odds, first)))
            for arm, loss in ((0, losses[0]), (1, -losses[1])):
                flows = list(map(mul, masses, chances[arm]))
                if arm == 0:
                    self._first_arm[t] += sum(flows)
                key = total + gains[arm]
                if t + 1 < self.horizon:
                    target = children.setdefault(key, ([], []))
                    target[0].extend([d + loss / (p + gamma) for d, p in zip(differences, chances[arm], strict=True)])
                    target[1].extend(flows)
                elif self._scale:
                    self._collected[key] = sum(flows, self._collected.get(key, arb(0)))
        self._visited += size
        self.budget.report(self._visited * self.horizon >> self.horizon)
        if children:
            self._descend(t + 1, children)

    def _prune(self, differences: list[arb], masses: list[arb]) -> tuple[list[arb], list[arb]]:
        """Without `gamma` the penalties are towers on unlikely branches. Drop those, and account for their mass."""
        negligible = arb(2) ** (-ctx.prec * 3 // 4)
        keep = [not mass < negligible for mass in masses]
        if all(keep):
            return differences, masses
        self._dropped += sum(mass for mass, kept in zip(masses, keep, strict=True) if not kept)
        return list(compress(differences, keep)), list(compress(masses, keep))
