"""The general enumerator: it carries probability through the rounds, and merges histories with equal states."""

from collections.abc import Collection, Hashable, Iterable, Iterator
from math import gcd
from typing import Any, NamedTuple

from flint import fmpq

from certify.laws.budget import Budget
from certify.laws.engines.worlds import CollectedWorld, GapWorld, HindsightWorld, PullsWorld, RatioWorld, World
from certify.laws.environments import Bayesian, Environment, Independent, Mixture, Signs, Table, bernoulli
from certify.laws.policies.base import Policy, State
from certify.laws.reals import ONE, ZERO, Exact, Mass, as_mass, scaled

_REMEMBERED = 50_000  # A world's states and moves are kept from round to round until there are this many.
_ROUNDS_A_REDUCTION = 16  # How often masses that are ints are brought to lowest terms.
_STATES_A_MOVE = 20  # A move that shows every reward is held in full, so it weighs more than a state.


class Moments(NamedTuple):
    """Each arm's expected pulls, and the expected reward of the first t rounds for each t asked for."""

    pulls: list[Mass]
    rewards: dict[int, Mass]


class Likelihoods(NamedTuple):
    """Classes of histories with one likelihood ratio each.

    A class `(w, p, q)` has probability `w*p / denominator` in the environment and `w*q / denominator` in the
    alternative. `w` and `p` are positive, and `q` is positive or exactly zero.
    """

    denominator: int
    classes: list[tuple[Mass, Any, Any]]


class Walk:
    """One pass of a policy through a world. `layer` maps a policy state, then a world state's number, to its mass.

    Where the policy's probabilities have one denominator and so do the world's, masses are ints over a common
    denominator, which spares a gcd at every move.
    """

    def __init__(self, policy: Policy, world: World, horizon: int, budget: Budget) -> None:
        self._policy, self._world, self._horizon, self._budget = policy, world, horizon, budget
        self._branches = world.environment.row_count() if policy.sees_all else 1
        self._passive = policy.passive and world.passive
        own, other = 1 if self._passive else policy.denominator, world.environment.denominator(policy.sees_all)
        self._policy_unit, self._world_unit = (own, other) if own and other else (0, 0)  # 0 where masses are no ints
        self._denominator = 1
        self._forget()
        self.layer: dict[State, dict[int, Mass]] = {
            policy.start(budget): {self._number(state): as_mass(scaled(p, 1)) for state, p in world.start()}
        }

    def _forget(self) -> None:
        self.states: list[Any] = []
        self._encoded: dict[int, tuple[Any, Any]] = {}
        self._numbers: dict[Hashable, int] = {}
        self._moves: dict[int, dict[int, list[tuple[Any, Mass, int]]]] = {}

    def _number(self, state: Hashable) -> int:
        number = self._numbers.setdefault(state, len(self.states))
        if number == len(self.states):
            self.states.append(state)
        return number

    def rounds(self) -> Iterator[dict[tuple[int, int], Mass]]:
        """Play each round. Yields the probability of each pair of a world state's number and the arm played."""
        for t in self._times():
            unit = fmpq(1, self._denominator * (self._policy_unit or 1))
            flows: list[dict[int, Mass]] = [{} for _ in range(self._policy.arms)]
            self._advance(t, flows)
            yield {(number, arm): flow * unit for arm, played in enumerate(flows) for number, flow in played.items()}

    def finish(self) -> list[tuple[Any, Mass]]:
        """Play every round. Returns the law of the world's final state."""
        for t in self._times():
            self._advance(t, None)
        unit = fmpq(1, self._denominator)
        return [(self.states[number], m * unit) for masses in self.layer.values() for number, m in masses.items()]

    def _times(self) -> Iterator[int]:
        """The rounds, with the layer made ready before each."""
        self._budget.begin(self._horizon, self._policy.learns_until)
        for t in range(self._horizon):
            if len(self.states) > _REMEMBERED:
                self._renumber()
            if self._denominator > 1 and t % _ROUNDS_A_REDUCTION == 0:
                self._reduce()
            self._budget.require(max(len(self.layer), _STATES_A_MOVE) * self._branches)
            yield t

    def _reduce(self) -> None:
        common = gcd(self._denominator, *(mass for masses in self.layer.values() for mass in masses.values()))
        self._denominator //= common
        self.layer = {state: {n: m // common for n, m in masses.items()} for state, masses in self.layer.items()}

    def _renumber(self) -> None:
        states = self.states
        alive = {number for masses in self.layer.values() for number in masses}
        if 2 * len(alive) < len(states):
            self._forget()
            new = {number: self._number(states[number]) for number in alive}
            self.layer = {state: {new[n]: m for n, m in masses.items()} for state, masses in self.layer.items()}

    def _advance(self, t: int, flows: list[dict[int, Mass]] | None) -> None:
        """Play one round, and add to `flows` the mass that plays each arm, by world state."""
        policy, arms, unit, passive = self._policy, self._policy.arms, self._policy_unit, self._passive
        choose, update = policy.choose, policy.update
        last = t + 1 == self._horizon  # After the last round the policy's state no longer matters.
        known = self._moves.setdefault(t % self._world.period, {})
        following: dict[State, dict[int, Mass]] = {}
        for state, masses in self.layer.items():
            plays = []
            for arm, chance in choose(t, state):
                playing = masses
                if chance is not ONE or unit > 1:
                    share = _over(chance, unit)
                    playing = {number: mass * share for number, mass in masses.items()}
                plays.append((arm, playing))
                if flows:
                    flow = flows[arm]
                    for number, mass in playing.items():
                        flow[number] = flow[number] + mass if number in flow else mass
            for arm, playing in [(0, masses)] if passive else plays:
                targets: dict[int, dict[int, Mass]] = {}
                for number, mass in playing.items():
                    key = number * arms + arm
                    if key not in known:
                        known[key] = self._prepare(t, number, arm)
                    for seen, p, after in known[key]:
                        target = targets.get(id(seen))
                        if target is None:
                            successor = None if last else update(t, state, arm, seen)
                            target = targets[id(seen)] = following.setdefault(successor, {})
                        moved = mass if p is ONE else mass * p
                        target[after] = target[after] + moved if after in target else moved
        self.layer = following
        self._denominator *= unit * self._world_unit or 1
        self._budget.finish_round(sum(map(len, following.values())))

    def _prepare(self, t: int, number: int, arm: int) -> list[tuple[Any, Mass, int]]:
        moves = self._world.moves(t, self.states[number], arm)
        return [(self._encode(seen), _over(p, self._world_unit), self._number(after)) for seen, p, after in moves]

    def _encode(self, seen: Any) -> Any:
        """One encoding for each observed object. The entry holds the object too, so that its id stays its own."""
        if id(seen) not in self._encoded:
            self._encoded[id(seen)] = (seen, self._policy.encode(seen))
        return self._encoded[id(seen)][1]


def _over(probability: Mass, denominator: int) -> Mass:
    """The numerator of a probability over `denominator`, or the probability itself if that is 0."""
    return scaled(probability, denominator) if denominator else as_mass(probability)


class Enumerator:
    """Answers the queries about one policy in one environment, with a pass for each."""

    def __init__(self, policy: Policy, environment: Environment, horizon: int, budget: Budget) -> None:
        self.policy, self.environment, self.horizon, self.budget = policy, environment, horizon, budget

    def walk(self, world: World) -> Walk:
        """A new pass through `world`."""
        return Walk(self.policy, world, self.horizon, self.budget)

    def expect_regrets(self) -> None:
        """Say that `regrets` will be called too, so that an enumerator can serve it from the pass for `moments`."""

    def moments(self, checkpoints: Collection[int]) -> Moments:
        """The expected pulls, and the expected reward up to each checkpoint."""
        environment, arms = self.environment, self.policy.arms
        if self.policy.blind and isinstance(environment, Bayesian):
            environment = bernoulli([environment.mean(environment.start, arm) for arm in range(arms)])
        world = World(environment, self.policy.sees_all)
        walk = self.walk(world)
        pulls: list[Mass] = [ZERO] * arms
        reward: Mass = ZERO
        rewards = {0: reward}
        for t, flows in enumerate(walk.rounds()):
            played = {arm for _, arm in flows}
            means = [environment.expected_reward(t, walk.states[number], arm) for number, arm in flows]
            # What is certain is added exactly, even where the masses are balls.
            if len(played) == 1:
                pulls[played.pop()] += 1
            else:
                for (_, arm), flow in flows.items():
                    pulls[arm] += flow
            if all(mean == means[0] for mean in means):
                reward += as_mass(means[0])
            else:
                reward += sum(flow * as_mass(mean) for flow, mean in zip(flows.values(), means, strict=True))
            if t + 1 in checkpoints:
                rewards[t + 1] = reward
        return Moments(pulls, rewards)

    def regrets(self) -> Iterable[tuple[Exact, Mass]]:
        """The law of the regret, in any environment but `beta`. A value may be listed more than once."""
        environment, sees_all = self.environment, self.policy.sees_all
        world: GapWorld | CollectedWorld | HindsightWorld
        if isinstance(environment, Table):
            world = CollectedWorld(environment, sees_all, environment.benchmark(self.horizon, self.policy.advice))
        elif isinstance(environment, Signs):
            world = HindsightWorld(environment, sees_all, self.policy.advice)
        elif isinstance(environment, Independent | Mixture):
            world = GapWorld(environment, sees_all)
        else:
            raise TypeError(f"the regret in a {environment.kind} environment has no finite law")
        return [(world.regret(state), mass) for state, mass in self.walk(world).finish()]

    def posteriors(self) -> Iterable[tuple[tuple[Any, tuple[int, ...]], Mass]]:
        """The joint law of the final belief and the pulls."""
        return self.walk(PullsWorld(self.environment, self.policy.sees_all)).finish()

    def likelihoods(self, alternative: Environment) -> Iterable[Likelihoods]:
        """The two laws, on the histories that are possible in the environment."""
        world = RatioWorld(self.environment, alternative, self.policy.sees_all)
        return [Likelihoods(1, [(mass, ONE, state[2]) for state, mass in self.walk(world).finish()])]
