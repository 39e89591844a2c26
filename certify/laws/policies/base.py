"""What the enumerators ask of a policy, and the policies that ignore their rewards."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from flint import fmpq

from certify.laws.budget import Budget
from certify.laws.environments import Matrix
from certify.laws.reals import ONE, Mass

State: TypeAlias = Any

# The arms of positive probability, each with that probability.
Choice: TypeAlias = Sequence[tuple[int, Mass]]


class Policy:
    """A rule for choosing arms. States are hashable, and histories that reach equal states are merged."""

    sees_all = False  # Whether a round shows every arm's reward, as a row.
    passive = False  # Whether it sees every reward and `update` ignores the arm played.
    denominator: int | None = None  # A multiple of the denominators of all its probabilities, if there is one.
    blind = False  # Whether the rewards have no effect on what it plays.
    advice: Sequence[Matrix] | None = None  # The experts it competes with, if not the arms.
    learns_until: int | None = None  # The round after which its states stop multiplying.

    def __init__(self, arms: int) -> None:
        self.arms = arms

    def start(self, budget: Budget) -> State:
        """The state before the first round. Called once for each pass, at that pass's precision."""
        return None

    def choose(self, t: int, state: State) -> Choice:
        """What is played after `t` rounds."""
        raise NotImplementedError

    def encode(self, seen: Any) -> Any:
        """The form in which `update` wants a reward. Called far less often than `update`."""
        return seen

    def update(self, t: int, state: State, arm: int, seen: Any) -> State:
        """The next state. It follows the call of `choose` on the same round and state."""
        return state


def surely(arm: int) -> Choice:
    """The choice of one arm."""
    return ((arm, ONE),)


class Blind(Policy):
    """Plays one arm, or a uniform arm."""

    blind = True

    def __init__(self, arms: int, arm: int | None = None) -> None:
        super().__init__(arms)
        self._choice = [(a, fmpq(1, arms)) for a in range(arms)] if arm is None else surely(arm)
        self.denominator = arms if arm is None else 1

    def choose(self, t: int, state: State) -> Choice:
        return self._choice
