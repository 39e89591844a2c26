"""A user's Python object as a policy."""

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from typing import Any, Protocol

from flint import fmpq

from certify.errors import InputError
from certify.laws.budget import Budget
from certify.laws.environments import Environment
from certify.laws.fields import Field
from certify.laws.policies.base import Choice, Policy, State, surely
from certify.laws.reals import as_mass


class StatefulPolicy(Protocol):
    """A policy with a hashable state. Histories that reach equal states merge, so a small state is fast.

    With an attribute `sees_all = True`, `update` receives the tuple of every arm's reward.
    """

    def start(self) -> Hashable:
        """The state before the first round."""

    def choose(self, t: int, state: Any) -> int | Sequence[Any]:
        """After `t` rounds: an arm, or an exact probability for each arm."""

    def update(self, t: int, state: Any, arm: int, reward: Any) -> Hashable:
        """The next state. A reward is an int or a `Fraction`."""


# From the tuple of (arm, reward) pairs so far, to an arm or a probability for each arm.
HistoryPolicy = Callable[[tuple[tuple[int, Any], ...]], int | Sequence[Any]]


class _Remembering:
    """A function of the history, as a policy whose state is the history."""

    def __init__(self, function: HistoryPolicy) -> None:
        self._function = function
        self.sees_all = getattr(function, "sees_all", False)

    def start(self) -> Hashable:
        return ()

    def choose(self, t: int, state: Any) -> int | Sequence[Any]:
        return self._function(state)

    def update(self, t: int, state: Any, arm: int, reward: Any) -> Hashable:
        return (*state, (arm, reward))


def _plain(reward: fmpq) -> int | Fraction:
    return int(reward.p) if reward.q == 1 else Fraction(int(reward.p), int(reward.q))


class Custom(Policy):
    """Runs the user's object, and checks everything it returns."""

    def __init__(self, environment: Environment, user: Any) -> None:
        super().__init__(environment.arms)
        if isinstance(user, type):
            raise InputError(f"the policy is a class; pass an object of it, such as {user.__name__}()")
        stateful = all(callable(getattr(user, method, None)) for method in ("start", "choose", "update"))
        if not stateful and not callable(user):
            raise InputError("a policy is a function of the history, or an object with start, choose and update")
        if not all(isinstance(reward, fmpq) for reward in environment.support):
            raise InputError("a Python policy needs rational rewards")
        self._user: StatefulPolicy = user if stateful else _Remembering(user)
        self.sees_all = bool(getattr(self._user, "sees_all", False))

    def start(self, budget: Budget) -> State:
        return self._hashable(self._user.start())

    def choose(self, t: int, state: State) -> Choice:
        answer = Field(self._user.choose(t, state), (f"the policy's choice after {t} rounds",))
        if answer.value is None:
            answer.fail("expected an arm, or a list with each arm's probability, not None")
        if not hasattr(answer.value, "__len__"):
            return surely(answer.integer(0, self.arms - 1))
        return [(arm, as_mass(p)) for arm, p in enumerate(answer.distribution(self.arms)) if p != 0]

    def encode(self, seen: Any) -> Any:
        return tuple(map(_plain, seen)) if self.sees_all else _plain(seen)

    def update(self, t: int, state: State, arm: int, seen: Any) -> State:
        return self._hashable(self._user.update(t, state, arm, seen))

    @staticmethod
    def _hashable(state: State) -> State:
        try:
            hash(state)
        except TypeError as error:
            raise InputError(f"a policy's state must be hashable, such as a tuple: {error}") from None
        return state
