"""Answers an instance's queries, at rising precision until every enclosure is tight."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import cast

from flint import ctx, fmpq

from certify.errors import InputError
from certify.laws import queries
from certify.laws.budget import Budget
from certify.laws.engines.walk import Enumerator
from certify.laws.environments import Bayesian, Beta, Independent
from certify.laws.instance import Instance
from certify.laws.reals import ZERO, Exact, Mass, NoValue, Undecided, ascending
from certify.laws.result import Law
from certify.laws.values import Value

PRECISIONS = (128, 512, 2048, 8192)
_BITS_A_STATE = 256  # A pass at a higher precision than this counts for more against the budget.
_CURVE_POINTS = 24


def solve(
    instance: Instance,
    budget: Budget,
    *,
    histories: bool = False,
    growth: bool = False,
    tails: bool = False,
    worst_case: bool = False,
    precisions: Sequence[int] = PRECISIONS,
) -> Law:
    """The law of `instance`. `growth` asks for the expected regret by rounds, and `tails` for its tail function."""
    try:
        law = _refine(instance, budget, precisions, histories, growth, tails)
        if worst_case:
            from certify.laws.worst_case import worst_case as search

            with ctx.workprec(PRECISIONS[0]):
                law.worst_case = search(instance, budget)
    except NoValue as error:
        raise InputError(f"the instance cannot be evaluated: {error}", instance.fields.origin.file) from None
    except InputError as error:
        raise InputError(error.cause, error.file or instance.fields.origin.file, error.line, error.column) from None
    return law


def _refine(
    instance: Instance, budget: Budget, precisions: Sequence[int], histories: bool, growth: bool, tails: bool
) -> Law:
    if instance.symbols and (growth or tails):
        instance.fields["environment"].fail("a plot needs numbers, not symbols, for the means")
    for precision in precisions:
        if precision > precisions[0] and budget.peak * precision > _BITS_A_STATE * budget.limit:
            break
        with ctx.workprec(precision):
            law = _symbolic(instance, budget) if instance.symbols else _numeric(instance, budget, growth, tails)
            if histories:
                from certify.laws.histories import list_histories
                from certify.laws.symbolic import rational_only

                law.histories = list_histories(rational_only(instance) if instance.symbols else instance, budget)
        if all(value.is_sharp() for value in _values(law)):
            return law
    if all(value.is_narrow() for value in _values(law)):
        return law  # Some value is zero by a coincidence that balls cannot show, or is smaller than any tower resolved.
    raise Undecided(
        f"the values could not be enclosed to 1e-20 within {PRECISIONS[-1]} bits and the budget (--max-states)"
    )


def _values(law: Law) -> Iterator[Value]:
    candidates = [value for _, _, value in law.quantities()]
    candidates += [chance for history in law.histories or () for chance in (history.probability, history.alternative)]
    return (value for value in candidates if isinstance(value, Value))


def _symbolic(instance: Instance, budget: Budget) -> Law:
    from certify.laws.symbolic import symbolic_moments

    law = Law(instance)
    environment = cast(Independent, instance.environment)  # Only Bernoulli means can be symbols.
    law.expected_regret, law.expected_reward, law.expected_pulls = symbolic_moments(instance, environment, budget)
    return law


def plotted_rounds(horizon: int) -> list[int]:
    """The rounds at which the regret's growth is computed."""
    return sorted({horizon * i // _CURVE_POINTS for i in range(_CURVE_POINTS + 1)})


def _amount(number: Mass) -> Value:
    return Value(number, nonnegative=True)


def _numeric(instance: Instance, budget: Budget, growth: bool, tails: bool) -> Law:
    law, n, environment = Law(instance), instance.horizon, instance.environment
    enumerator = queries.enumerator_for(instance, budget)
    checkpoints = plotted_rounds(n) if growth else [n]
    if instance.threshold is not None or tails:
        enumerator.expect_regrets()
    if instance.threshold is not None:  # The larger passes come first, so that the budget refuses early.
        law.tail = _amount(queries.tail(enumerator, instance.threshold))
    if instance.alternative:
        law.kl, law.total_variation = map(_amount, queries.divergences(enumerator.likelihoods(instance.alternative)))
    moments = enumerator.moments(checkpoints)
    law.expected_regret = Value(queries.expected_regret(instance, moments, n))
    law.expected_reward = Value(moments.rewards[n])
    law.expected_pulls = [_amount(pulls) for pulls in moments.pulls]
    if parts := queries.decomposition(instance, moments.pulls):
        law.arm_kl, law.kl_decomposition = [_amount(kl) for kl in parts[0]], _amount(parts[1])
    if instance.information_ratio and isinstance(environment, Bayesian):
        from certify.laws.information import information_ratios

        law.information_ratio = [_amount(x) for x in information_ratios(instance.policy, environment, n, budget)]
    if growth:
        law.growth = [(t, Value(queries.expected_regret(instance, moments, t))) for t in checkpoints]
    if tails:
        law.tails = [(Value(regret), _amount(chance)) for regret, chance in _tails(enumerator)]
    return law


def _tails(enumerator: Enumerator) -> list[tuple[Exact, Mass]]:
    """The tail at every value of the regret; under Beta priors, on a grid."""
    if isinstance(enumerator.environment, Beta):
        grid = [fmpq(enumerator.horizon * i * i, _CURVE_POINTS**2) for i in range(_CURVE_POINTS + 1)]
        return list(zip(grid, queries.beta_tails(enumerator, grid), strict=True))
    masses: dict[Exact, Mass] = {}
    for regret, mass in enumerator.regrets():
        masses[regret] = masses.get(regret, ZERO) + mass
    falling = ascending(masses)[::-1]
    return list(zip(falling, accumulate(masses[regret] for regret in falling), strict=True))[::-1]
