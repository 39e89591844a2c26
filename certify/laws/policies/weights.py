"""Exponential weights: Hedge, and one implementation of Exp3, Exp3-IX and Exp4."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from flint import arb, fmpq

from certify.laws import reals
from certify.laws.budget import Budget
from certify.laws.environments import Environment, Matrix, Row
from certify.laws.policies.base import Choice, Policy, State
from certify.laws.policies.counting import FollowTheLeader
from certify.laws.reals import ONE, ZERO, Exact, Mass, NoValue, Undecided, as_mass, ball, dot, total


def _rational_mixture(penalties: Sequence[Exact], columns: Sequence[Row]) -> list[fmpq] | None:
    """The average of each column under weights `exp(-penalty)`, if all of them are rational."""
    with suppress(NoValue, Undecided):
        weights = [reals.exp(penalties[0] - penalty) for penalty in penalties]
        averages = [dot(weights, column) / total(weights) for column in columns]
        rational = [average for average in averages if isinstance(average, fmpq)]
        if len(rational) == len(averages):
            return rational
    return None


def _softmin(penalties: Sequence[arb]) -> list[arb]:
    """Probabilities proportional to `exp(-penalty)`, scaled by the largest weight so that towers do no harm."""
    least = min(penalties, key=arb.mid)
    position = next(i for i, penalty in enumerate(penalties) if penalty is least)
    weights = [arb(1) if i == position else (least - penalty).exp() for i, penalty in enumerate(penalties)]
    norm = sum(weights[1:], weights[0])
    return [weight / norm for weight in weights]


def _identity(arms: int) -> Matrix:
    return tuple(tuple(ONE if i == j else ZERO for j in range(arms)) for i in range(arms))


class Hedge(FollowTheLeader):
    """Sees every reward, and plays in proportion to `exp(eta * total)`."""

    denominator = None

    def __init__(self, environment: Environment, eta: Exact) -> None:
        super().__init__(environment)
        self._rate = eta / self.scale

    def start(self, budget: Budget) -> State:
        self._rational = True  # Until one state's probabilities are not; from then on balls are quicker.
        self._rate_ball = ball(self._rate)
        self._choose = cache(self._probabilities)
        return super().start(budget)

    def choose(self, t: int, state: State) -> Choice:
        return self._choose(state)

    def _probabilities(self, state: State) -> Choice:
        if self._rational:
            exact = _rational_mixture([-lead * self._rate for lead in state], _identity(self.arms))
            if exact:
                return list(enumerate(exact))
            self._rational = False
        return list(enumerate(_softmin([-ball(lead) * self._rate_ball for lead in state])))


class _Weights:
    """The experts' penalties (eta times estimated loss) after one sequence of losses. Compared by identity."""

    __slots__ = ("children", "penalties", "phase", "played")

    def __init__(self, penalties: list[Any] | None) -> None:
        self.penalties = penalties  # All exact, all balls, or None once precision has run out.
        self.children: dict[tuple[int, int, int], _Weights] = {}
        self.phase = -1
        self.played: dict[int, Mass] = {}  # The probabilities of the arms in that phase of the advice.


class ExponentialWeights(Policy):
    """Exp4 with implicit exploration `gamma`. Without advice the experts are the arms, which gives Exp3 and Exp3-IX.

    Playing an arm of tiny probability makes an estimate huge, and the next probability tinier still. When a ball can
    no longer hold such a tower, the state becomes one in which every probability is only known to lie in [0, 1].
    That is rigorous, and it costs no accuracy because the branch is so unlikely.
    """

    def __init__(self, arms: int, eta: Exact, gamma: Exact = ZERO, advice: Sequence[Matrix] | None = None) -> None:
        super().__init__(arms)
        self.eta, self.gamma, self.advice = eta, gamma, advice
        # For each phase, what the experts say of each arm that some expert recommends.
        self._columns = [
            {arm: column for arm, column in enumerate(zip(*matrix, strict=True)) if any(p != 0 for p in column)}
            for matrix in advice or [_identity(arms)]
        ]
        self._unanimous = [{arm for arm, column in phase.items() if len(set(column)) == 1} for phase in self._columns]
        self._codes: dict[Exact, int] = {}

    def start(self, budget: Budget) -> State:
        self._gamma = ball(self.gamma)
        self._sparse = [
            {arm: [(m, as_mass(p)) for m, p in enumerate(column) if p != 0] for arm, column in phase.items()}
            for phase in self._columns
        ]
        self._lost = _Weights(None)
        return _Weights([ZERO] * (len(self.advice[0]) if self.advice else self.arms))

    def choose(self, t: int, state: State) -> Choice:
        phase = t % len(self._columns)
        if state.phase != phase:
            state.phase, state.played = phase, self._probabilities(phase, state.penalties)
        return list(state.played.items())

    def _probabilities(self, phase: int, penalties: list[Any] | None) -> dict[int, Mass]:
        columns = self._columns[phase]
        if penalties is not None:
            if not isinstance(penalties[0], arb):
                if exact := _rational_mixture(penalties, list(columns.values())):
                    return dict(zip(columns, exact, strict=True))
                penalties = [ball(penalty) for penalty in penalties]
            weights = _softmin(penalties)
            if weights[0].is_finite():
                if self.advice is None:
                    return dict(enumerate(weights))
                return {arm: sum(weights[m] * p for m, p in column) for arm, column in self._sparse[phase].items()}
        return dict.fromkeys(columns, arb(0.5, 0.5))

    def encode(self, seen: Any) -> Any:
        loss = self.eta * (1 - seen)
        return None if loss == 0 else (self._codes.setdefault(loss, len(self._codes)), loss, ball(loss))

    def update(self, t: int, state: State, arm: int, seen: Any) -> State:
        if seen is None or state.penalties is None or arm in self._unanimous[state.phase]:
            return state
        key = (state.phase, arm, seen[0])
        if key not in state.children:
            state.children[key] = self._penalise(state, arm, seen[1], seen[2])
        return state.children[key]

    def _penalise(self, state: State, arm: int, loss: Exact, loss_ball: arb) -> _Weights:
        played, penalties = state.played[arm], list(state.penalties)
        if isinstance(played, fmpq):
            estimate = loss / (played + self.gamma)
            return _Weights([x + p * estimate for x, p in zip(penalties, self._columns[state.phase][arm], strict=True)])
        enclosure = loss_ball / (played + self._gamma)
        if not enclosure.is_finite():
            return self._lost
        if not isinstance(penalties[0], arb):
            penalties = [ball(penalty) for penalty in penalties]
        for expert, p in self._sparse[state.phase][arm]:
            penalties[expert] += enclosure * p
        return _Weights(penalties)
