"""Policies that remember only each arm's pulls and reward sum."""

from collections.abc import Sequence
from functools import lru_cache
from operator import add
from typing import Any

from flint import arb, ctx, fmpq

from certify.laws import beta, reals
from certify.laws.budget import Budget
from certify.laws.environments import Environment
from certify.laws.policies.base import Choice, Policy, State, surely
from certify.laws.reals import ZERO, Exact, Undecided, as_mass, common_denominator, compare, first_largest, scaled


class Summing(Policy):
    """A policy that adds rewards up. They are multiplied by `scale`, so that rational ones become ints."""

    def __init__(self, environment: Environment) -> None:
        super().__init__(environment.arms)
        self.scale = common_denominator(environment.support)
        self.whole = all(isinstance(reward, fmpq) for reward in environment.support)

    def encode(self, seen: Any) -> Any:
        return scaled(seen, self.scale)


class Counting(Summing):
    """The state is a pair (pulls, scaled reward sum) for each arm."""

    def start(self, budget: Budget) -> State:
        return ((0, 0),) * self.arms

    def update(self, t: int, state: State, arm: int, seen: Any) -> State:
        pulls, reward = state[arm]
        return (*state[:arm], (pulls + 1, reward + seen), *state[arm + 1 :])


class Index(Counting):
    """Each arm once; then a uniform arm with probability `epsilon`, and otherwise the arm of largest index."""

    def __init__(self, environment: Environment, epsilon: Exact = ZERO) -> None:
        super().__init__(environment)
        self.epsilon = epsilon
        if isinstance(epsilon, fmpq):
            self.denominator = common_denominator([epsilon / self.arms, 1 - epsilon])

    def start(self, budget: Budget) -> State:
        explore, arms = self.epsilon / self.arms, range(self.arms)
        other, leading = as_mass(explore), as_mass(explore + 1 - self.epsilon)
        self._choices = [
            surely(leader) if self.epsilon == 0 else [(arm, leading if arm == leader else other) for arm in arms]
            for leader in arms
        ]
        return super().start(budget)

    def beats(self, t: int, challenger: tuple[int, Any], holder: tuple[int, Any]) -> bool:
        """Whether the index of one pair (pulls, scaled sum) is strictly above that of another."""
        raise NotImplementedError

    def leader(self, t: int, arms: Sequence[tuple[int, Any]]) -> int:
        """The lowest of the arms with the largest index."""
        leader = 0
        for arm in range(1, len(arms)):
            if self.beats(t, arms[arm], arms[leader]):
                leader = arm
        return leader

    def choose(self, t: int, state: State) -> Choice:
        if t < self.arms:
            return surely(t)
        return self._choices[0 if self.epsilon == 1 else self.leader(t, state)]


class Greedy(Index):
    """The index is the mean reward. Subclasses add a bonus that does not depend on the rewards."""

    def margin(self, t: int, challenger: int, holder: int) -> int:
        """For arms with these pulls, the challenger wins just when `S_c*T_h - S_h*T_c`, an integer, exceeds this."""
        return 0

    def handicap(self, t: int, challenger: int, holder: int) -> Exact:
        """The exact number of which `margin` is the floor."""
        return ZERO

    def beats(self, t: int, challenger: tuple[int, Any], holder: tuple[int, Any]) -> bool:
        lead = challenger[1] * holder[0] - holder[1] * challenger[0]
        if self.whole:
            return bool(lead > self.margin(t, challenger[0], holder[0]))
        return compare(lead, self.handicap(t, challenger[0], holder[0])) > 0


class Ucb1(Greedy):
    """The bonus is `sqrt(2*log(t)/T)`."""

    def margin(self, t: int, challenger: int, holder: int) -> int:
        return _ucb_margin(t, challenger, holder, self.scale)

    def handicap(self, t: int, challenger: int, holder: int) -> Exact:
        return (_ucb_bonus(t, holder) - _ucb_bonus(t, challenger)) * (self.scale * challenger * holder)


@lru_cache(maxsize=1 << 12)
def _ucb_bonus(t: int, pulls: int) -> Exact:
    return reals.power(reals.log(fmpq(t)) * fmpq(2, pulls), fmpq(1, 2))


@lru_cache(maxsize=1 << 16)
def _ucb_margin(t: int, challenger: int, holder: int, scale: int) -> int:
    """For unequal pulls the handicap is transcendental, so some precision finds its floor."""
    if challenger == holder:
        return 0
    for precision in reals.SIGN_PRECISIONS:
        with ctx.workprec(precision + scale.bit_length()):
            difference = (2 * arb(t).log()).sqrt() * (arb(holder).rsqrt() - arb(challenger).rsqrt())
            margin = (difference * (scale * challenger * holder)).floor().unique_fmpz()
        if margin is not None:
            return int(margin)
    raise Undecided(f"two ucb1 indices after {t} rounds are too close to compare")


class Thompson(Counting):
    """Plays each arm with its probability of being best under independent `Beta(1+S, 1+T-S)`."""

    def choose(self, t: int, state: State) -> Choice:
        if all(arm == state[0] for arm in state):
            return [(arm, fmpq(1, self.arms)) for arm in range(self.arms)]
        if all(reward % self.scale == 0 for _, reward in state):
            sums = [(pulls, reward // self.scale) for pulls, reward in state]
            return list(enumerate(beta.best_arm_law([(1 + s, 1 + pulls - s) for pulls, s in sums])))
        means = [(pulls, fmpq(reward, self.scale)) for pulls, reward in state]
        return list(enumerate(beta.best_arm_law_fractional([(1 + s, 1 + pulls - s) for pulls, s in means])))


class ExploreThenCommit(Summing):
    """The state is the arms' sums while it explores, and afterwards the arm it committed to."""

    denominator = 1

    def __init__(self, environment: Environment, m: int) -> None:
        super().__init__(environment)
        self._exploration = self.learns_until = m * self.arms

    def start(self, budget: Budget) -> State:
        return (0,) * self.arms

    def choose(self, t: int, state: State) -> Choice:
        return surely(t % self.arms if t < self._exploration else state)

    def update(self, t: int, state: State, arm: int, seen: Any) -> State:
        if t >= self._exploration:
            return state
        sums = [*state[:arm], state[arm] + seen, *state[arm + 1 :]]
        if t + 1 == self._exploration:
            return first_largest(sums)
        return tuple(value - sums[0] for value in sums)  # Only differences matter.


class FollowTheLeader(Summing):
    """Sees every reward. The state is each arm's total less the first arm's."""

    sees_all = passive = True
    denominator: int | None = 1

    def start(self, budget: Budget) -> State:
        return (0,) * self.arms

    def encode(self, seen: Any) -> Any:
        return tuple(scaled(reward - seen[0], self.scale) for reward in seen)

    def choose(self, t: int, state: State) -> Choice:
        return surely(state.index(max(state)) if self.whole else first_largest(state))

    def update(self, t: int, state: State, arm: int, seen: Any) -> State:
        return tuple(map(add, state, seen))
