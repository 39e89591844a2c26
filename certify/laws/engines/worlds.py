"""Worlds: an environment together with whatever a query must remember about the history."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from operator import add
from typing import Any, TypeAlias

from flint import fmpq

from certify.laws.environments import Belief, Environment, Independent, Matrix, Mixture, Outcome, Signs, Table
from certify.laws.reals import ONE, ZERO, Exact, common_denominator, largest, scaled

# What the policy sees, its probability, and the world's next state.
Move: TypeAlias = tuple[Any, Any, Hashable]


class World:
    """The environment alone. Its state is the belief."""

    records_arms = False  # Whether the state depends on the arms played, beyond what they show.

    def __init__(self, environment: Environment, sees_all: bool) -> None:
        self.environment = environment
        self.sees_all = sees_all
        self.period = environment.period  # Rounds this far apart have the same moves.
        self.passive = sees_all and not self.records_arms  # Whether the moves are the same for every arm.

    def start(self) -> Iterable[tuple[Hashable, Exact]]:
        """The law of the first state."""
        return [(self.environment.start, ONE)]

    def moves(self, t: int, state: Any, arm: int) -> list[Move]:
        """What can happen when `arm` is played after `t` rounds."""
        return self.observe(self.environment, t, state, arm)

    def observe(self, environment: Environment, t: int, belief: Belief, arm: int) -> list[Outcome]:
        """The outcomes that the policy can tell apart."""
        return environment.reveal(t, belief) if self.sees_all else environment.pull(t, belief, arm)


class GapWorld(World):
    """The state is which environment of a mixture was drawn, and the scaled sum of the gaps of the arms played."""

    records_arms = True

    def __init__(self, environment: Independent | Mixture, sees_all: bool) -> None:
        super().__init__(environment, sees_all)
        self._weights = environment.weights if isinstance(environment, Mixture) else (ONE,)
        parts = environment.components if isinstance(environment, Mixture) else (environment,)
        self._scale = common_denominator(gap for part in parts for gap in part.gaps())
        self._gaps = [[scaled(gap, self._scale) for gap in part.gaps()] for part in parts]
        self._outcomes = cache(lambda drawn, arm: self.observe(parts[drawn], 0, None, arm))

    def start(self) -> Iterable[tuple[Hashable, Exact]]:
        return [((drawn, 0), weight) for drawn, weight in enumerate(self._weights)]

    def moves(self, t: int, state: Any, arm: int) -> list[Move]:
        drawn, regret = state
        after = (drawn, regret + self._gaps[drawn][arm])
        return [(seen, p, after) for seen, p, _ in self._outcomes(drawn, arm)]

    def regret(self, state: Any) -> Any:
        """The regret at a final state."""
        return state[1] * fmpq(1, self._scale)


class CollectedWorld(World):
    """The state is the scaled reward collected from a table."""

    records_arms = True

    def __init__(self, environment: Table, sees_all: bool, benchmark: Exact) -> None:
        super().__init__(environment, sees_all)
        self._benchmark = benchmark
        self._scale = common_denominator(environment.support)
        self._rows = [(row, [scaled(reward, self._scale) for reward in row]) for row in environment.rows]

    def start(self) -> Iterable[tuple[Hashable, Exact]]:
        return [(0, ONE)]

    def moves(self, t: int, state: Any, arm: int) -> list[Move]:
        row, gains = self._rows[t % self.period]
        return [(row if self.sees_all else row[arm], ONE, state + gains[arm])]

    def regret(self, state: Any) -> Any:
        """The regret at a final state."""
        return self._benchmark - state * fmpq(1, self._scale)


class HindsightWorld(World):
    """The state is each competitor's total less the reward collected, scaled, where the best is not known ahead."""

    records_arms = True

    def __init__(self, environment: Signs, sees_all: bool, advice: Sequence[Matrix] | None) -> None:
        super().__init__(environment, sees_all)
        self.period = len(advice) if advice else 1
        self._competitors = len(advice[0]) if advice else environment.arms
        self._scale = common_denominator(p for matrix in advice or () for row in matrix for p in row)

        @cache
        def steps(t: int, arm: int) -> list[tuple[Any, Exact, list[Any]]]:
            return [
                (
                    row if sees_all else row[arm],
                    p,
                    [scaled(x - row[arm], self._scale) for x in environment.earnings(t, row, advice)],
                )
                for row, p, _ in environment.reveal(t, None)
            ]

        self._steps = steps

    def start(self) -> Iterable[tuple[Hashable, Exact]]:
        return [((0,) * self._competitors, ONE)]

    def moves(self, t: int, state: Any, arm: int) -> list[Move]:
        return [(seen, p, tuple(map(add, state, step))) for seen, p, step in self._steps(t % self.period, arm)]

    def regret(self, state: Any) -> Any:
        """The regret at a final state."""
        return largest(state) * fmpq(1, self._scale)


class PullsWorld(World):
    """The state is the belief and each arm's pulls."""

    records_arms = True

    def start(self) -> Iterable[tuple[Hashable, Exact]]:
        return [((self.environment.start, (0,) * self.environment.arms), ONE)]

    def moves(self, t: int, state: Any, arm: int) -> list[Move]:
        belief, pulls = state
        pulled = (*pulls[:arm], pulls[arm] + 1, *pulls[arm + 1 :])
        return [(seen, p, (after, pulled)) for seen, p, after in super().moves(t, belief, arm)]


class RatioWorld(World):
    """The state is both beliefs, and the history's probability under `alternative` over that under `environment`.

    The policy's own probabilities are the same under both, so they cancel.
    """

    def __init__(self, environment: Environment, alternative: Environment, sees_all: bool) -> None:
        super().__init__(environment, sees_all)
        self._alternative = alternative
        self.period *= alternative.period

    def start(self) -> Iterable[tuple[Hashable, Exact]]:
        return [((self.environment.start, self._alternative.start, ONE), ONE)]

    def moves(self, t: int, state: Any, arm: int) -> list[Move]:
        belief, other_belief, ratio = state
        outcomes = self.observe(self._alternative, t, other_belief, arm) if ratio != 0 else []
        other = {seen: (q, after) for seen, q, after in outcomes}
        moves: list[Move] = []
        for seen, p, after in super().moves(t, belief, arm):
            q, other_after = other.get(seen, (ZERO, None))
            moves.append((seen, p, (after, other_after, ratio * (q / p))))
        return moves


class HistoryWorld(World):
    """The state is that of another world, and the whole history. Nothing merges.

    A step of the history is the arm and the number that `seen` gives to what was observed.
    """

    records_arms = True

    def __init__(self, inner: World) -> None:
        super().__init__(inner.environment, inner.sees_all)
        self._inner_moves = cache(inner.moves)
        self._inner = inner
        self.period = inner.period
        self.seen: dict[Any, int] = {}

    def start(self) -> Iterable[tuple[Hashable, Exact]]:
        return [((state, ()), p) for state, p in self._inner.start()]

    def moves(self, t: int, state: Any, arm: int) -> list[Move]:
        inner, history = state
        return [
            (seen, p, (after, (*history, (arm, self.seen.setdefault(seen, len(self.seen))))))
            for seen, p, after in self._inner_moves(t % self.period, inner, arm)
        ]
