"""The `index` policy, whose index is a user's formula."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from flint import arb, fmpq

from certify.errors import InputError, suggestion
from certify.laws.environments import Environment
from certify.laws.expressions import UNARY, Evaluator, free_names, parse, parts_of
from certify.laws.fields import Field, show
from certify.laws.policies.counting import Index
from certify.laws.reals import Exact, NoValue, Real, Undecided, ball, compare
from certify.syntax.tree import Expression


class Formula(Index):
    """The index is a user's formula. Balls settle most comparisons, and exact values the rest."""

    def __init__(self, environment: Environment, index: Callable[[Exact, int, int], Exact], timeless: bool) -> None:
        """`index` takes S, T and t. `timeless` says that it ignores t."""
        super().__init__(environment)
        unit = fmpq(1, self.scale)

        @lru_cache(maxsize=1 << 17)
        def evaluate(t: int, arm: tuple[int, Any]) -> tuple[arb, Exact]:
            value = index(arm[1] * unit, arm[0], t)
            return ball(value), value

        self._evaluate, self._timeless = evaluate, timeless

    def beats(self, t: int, challenger: tuple[int, Any], holder: tuple[int, Any]) -> bool:
        when = 0 if self._timeless else t
        (left_ball, left), (right_ball, right) = self._evaluate(when, challenger), self._evaluate(when, holder)
        if left_ball < right_ball:
            return False
        try:
            return left_ball > right_ball or compare(left, right) > 0
        except Undecided as error:
            raise Undecided(f"the indices at {holder[0]} and {challenger[0]} pulls may tie: {error}") from None


class _IndexEvaluator(Evaluator):
    """Remembers the value of each part of the formula, by the variables that it mentions."""

    def __init__(self, formula: Expression, constants: Mapping[str, Exact]) -> None:
        super().__init__(constants)
        self._formula, self._constants = formula, constants
        self._point: dict[str, Any] = {}
        self._known: dict[Expression, tuple[list[str], dict[tuple[Any, ...], Exact | None]]] = {}
        for part in parts_of(formula):
            mentioned = [name for name in free_names(part) if name not in constants]
            if len(mentioned) < 3:
                self._known[part] = (mentioned, {})

    def extended(self, node: Expression) -> Exact | None:
        if node not in self._known:
            return super().extended(node)
        mentioned, values = self._known[node]
        key = tuple([self._point[name] for name in mentioned])
        if key not in values:
            values[key] = super().extended(node)
        return values[key]

    def at(self, reward: Exact, pulls: int, t: int) -> Exact:
        """The index of an arm."""
        self.names = {**self._constants, "S": reward, "T": fmpq(pulls), "t": fmpq(t)}
        self._point = {"S": reward if isinstance(reward, Real) else str(reward), "T": pulls, "t": t}
        return self.value(self._formula)


def index_policy(field: Field, environment: Environment, horizon: int) -> Formula:
    """The policy whose index is the formula in `field`."""
    text = field.text()
    formula = field.attempt(lambda: parse(text))
    names = free_names(formula)
    for name in names:
        if name not in ("S", "T", "t", "n", "k"):
            field.fail(f"unknown name `{name}`{suggestion(name, UNARY) or '; the variables are S, T, t, n and k'}")
    evaluator = _IndexEvaluator(formula, {"n": fmpq(horizon), "k": fmpq(environment.arms)})

    def index(reward: Exact, pulls: int, t: int) -> Exact:
        try:
            return evaluator.at(reward, pulls, t)
        except NoValue as error:
            when = f", t = {t}" if "t" in names else ""
            field.fail(f"the index has no value at S = {show(reward)}, T = {pulls}{when}: {error}")
        except InputError as error:
            field.fail(error.cause)

    return Formula(environment, index, timeless="t" not in names)
