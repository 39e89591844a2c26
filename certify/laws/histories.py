"""The whole law of a small instance, one history at a time."""

import csv
import io
from collections.abc import Sequence
from typing import Any, NamedTuple

from certify.errors import InputError
from certify.laws.budget import Budget
from certify.laws.engines.walk import Walk
from certify.laws.engines.worlds import HistoryWorld, RatioWorld, World
from certify.laws.instance import Instance
from certify.laws.polynomials import Polynomial
from certify.laws.reals import as_mass
from certify.laws.values import Value

_STATES_A_HISTORY = 25  # A history is held and printed in full, so it weighs more against the budget than a state.


class History(NamedTuple):
    """The arms played, what was seen each round (a reward, or a row of all rewards), and the probability of that."""

    arms: tuple[int, ...]
    rewards: tuple[Value | tuple[Value, ...], ...]
    probability: Value | Polynomial
    alternative: Value | None

    def to_json(self) -> dict[str, Any]:
        """The object that `certify law --histories --json` prints."""
        rewards = [_short(seen) if isinstance(seen, Value) else list(map(_short, seen)) for seen in self.rewards]
        other = {} if self.alternative is None else {"alternative": self.alternative.to_json()}
        return {"arms": list(self.arms), "rewards": rewards, "probability": self.probability.to_json(), **other}


class _HistoryBudget(Budget):
    def finish_round(self, states: int) -> None:
        try:
            super().finish_round(states * _STATES_A_HISTORY)
        except InputError as error:
            raise InputError(f"too many histories to list, at {_STATES_A_HISTORY} states each: {error.cause}") from None


def list_histories(instance: Instance, budget: Budget) -> list[History]:
    """Every history of positive probability in the environment, in order."""
    environment, sees_all, alternative = instance.environment, instance.policy.sees_all, instance.alternative
    world = HistoryWorld(
        RatioWorld(environment, alternative, sees_all) if alternative else World(environment, sees_all)
    )
    law = Walk(instance.policy, world, instance.horizon, _HistoryBudget(budget.limit, budget.progress)).finish()
    shown = [tuple(map(Value, seen)) if sees_all else Value(seen) for seen in world.seen]
    law.sort(key=lambda entry: entry[0][1])
    return [
        History(
            tuple(arm for arm, _ in steps),
            tuple(shown[seen] for _, seen in steps),
            Polynomial(mass, instance.symbols) if instance.symbols else Value(mass, nonnegative=True),
            Value(mass * as_mass(state[2]) if state[2] != 0 else 0, nonnegative=True) if alternative else None,
        )
        for (state, steps), mass in law
    ]


def _short(value: Value | Polynomial) -> str:
    return value.exact or f"[{value.lower}, {value.upper}]" if isinstance(value, Value) else str(value)


def _cells(histories: Sequence[History]) -> list[list[str]]:
    """A header, and a row for each history. Rounds are apart by spaces, and the rewards of one round by semicolons."""
    both = histories[0].alternative is not None
    rows = [["arms", "rewards", "probability", *["alternative"] * both]]
    for history in histories:
        rewards = (_short(seen) if isinstance(seen, Value) else ";".join(map(_short, seen)) for seen in history.rewards)
        chances = [history.probability] if history.alternative is None else [history.probability, history.alternative]
        rows.append([" ".join(map(str, history.arms)), " ".join(rewards), *map(_short, chances)])
    return rows


def as_table(histories: Sequence[History]) -> str:
    """The histories in aligned columns."""
    rows = _cells(histories)
    widths = [max(map(len, column)) + 3 for column in zip(*rows, strict=True)]
    return "\n".join("".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def as_csv(histories: Sequence[History]) -> str:
    """The histories as CSV. A probability is its fraction or polynomial, if it has one, and then its two bounds."""
    header, *rows = _cells(histories)
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow([*header[:2], *(name + suffix for name in header[2:] for suffix in ("", "_lower", "_upper"))])
    for history, row in zip(histories, rows, strict=True):
        cells: list[str | None] = [*row[:2]]
        for chance in (history.probability, history.alternative):
            if chance is not None:
                cells += chance.to_json().values() if isinstance(chance, Value) else (str(chance), None, None)
        writer.writerow(cells)
    return stream.getvalue().rstrip("\n")
