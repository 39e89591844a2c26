"""The probability of a sequence of Bernoulli rewards, as a function of each arm's pulls and successes."""

from collections.abc import Callable, Sequence
from functools import cache
from math import gcd, prod
from typing import Any, NamedTuple

from flint import fmpq

from certify.laws.environments import Beta, Environment, Independent, Mixture
from certify.laws.reals import ONE, Exact, Mass, as_mass

# From one arm's pulls to the numerators, by successes, and their denominator. Rational numerators are ints.
ArmTable = Callable[[int], tuple[list[Mass], int]]


class Component(NamedTuple):
    """Independent arms, drawn with probability `weight`. `environment` is those arms on their own."""

    weight: Exact
    environment: Independent | Beta
    arms: Sequence[ArmTable]

    def known_means(self) -> Sequence[Exact]:
        """The arms' means; none if they are drawn from Beta laws."""
        return self.environment.means if isinstance(self.environment, Independent) else ()

    def is_rational(self) -> bool:
        """Whether every likelihood is rational."""
        return all(isinstance(number, fmpq) for number in (self.weight, *self.known_means()))

    def tables(self, pulls: Sequence[int]) -> tuple[list[list[Mass]], int]:
        """Each arm's numerators at these pulls, and the denominator of their product."""
        entries = [table(count) for table, count in zip(self.arms, pulls, strict=True)]
        return [numerators for numerators, _ in entries], prod(denominator for _, denominator in entries)


def _known(mean: Any) -> ArmTable:
    win, denominator = (int(mean.p), int(mean.q)) if isinstance(mean, fmpq) else (as_mass(mean), 1)
    lose = denominator - win

    @cache
    def table(pulls: int) -> tuple[list[Mass], int]:
        wins, losses = _running_products([win] * pulls), _running_products([lose] * pulls)
        return [x * y for x, y in zip(wins, reversed(losses), strict=True)], denominator**pulls

    return table


def _unknown(a: int, b: int) -> ArmTable:
    @cache
    def table(pulls: int) -> tuple[list[Mass], int]:
        wins, losses = _running_products(range(a, a + pulls)), _running_products(range(b, b + pulls))
        numerators = [x * y for x, y in zip(wins, reversed(losses), strict=True)]
        denominator = prod(range(a + b, a + b + pulls))
        common = gcd(denominator, *numerators)
        return [numerator // common for numerator in numerators], denominator // common

    return table


def _running_products(factors: Sequence[Mass]) -> list[Mass]:
    products = [1]
    for factor in factors:
        products.append(products[-1] * factor)
    return products


def components(environment: Environment) -> list[Component] | None:
    """The environment as a mixture of products over arms; None unless it is Bernoulli and the same each round."""
    if isinstance(environment, Beta):
        return [Component(ONE, environment, [_unknown(a, b) for a, b in environment.start])]
    if isinstance(environment, Mixture):
        parts = list(zip(environment.weights, environment.components, strict=True))
    elif isinstance(environment, Independent) and environment.is_binary():
        parts = [(ONE, environment)]
    else:
        return None
    return [Component(weight, part, [_known(mean) for mean in part.means]) for weight, part in parts]
