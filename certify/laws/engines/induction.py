"""Bayes-optimal play by backward induction on packed rows.

A state's worth is the probability of any one history that reaches it, times the expected total reward of the whole
run given that history. The worth of an arm is then just the sum of the worths of its two outcomes.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product
from math import comb, lcm, prod
from operator import mul

from certify.laws.budget import Budget
from certify.laws.engines.likelihood import Component
from certify.laws.engines.rows import BITS_A_STATE, Block, Layer, Packing, Pulls, pulled
from certify.laws.reals import common_denominator, scaled


def optimal_layers(prior: list[Component], arms: int, horizon: int, budget: Budget) -> Iterator[Layer]:
    """The layers of the Bayes-optimal policy for a rational prior."""
    budget.require(comb(horizon + 2 * arms - 1, horizon))
    budget.require(comb(horizon + 2 * arms, horizon) * horizon * arms // BITS_A_STATE)
    packing, worth = _final_worth(prior, arms, horizon)
    takeovers: dict[Pulls, list[Block]] = {}
    for t in reversed(range(horizon)):
        worth = _step_back(worth, t, packing, takeovers)
        budget.report(horizon - t)

    def split(t: int, pulls: Pulls, block: Block) -> list[Block]:
        parts = []
        for masks in reversed(takeovers[pulls]):
            part = {code: taken for code, row in block.items() if (taken := row & masks[code])}
            block = {code: left for code, row in block.items() if (left := row ^ part.get(code, 0))}
            parts.append(part)
        return [block, *reversed(parts)]

    return packing.layers(split, budget)


def _all_pulls(rounds: int, arms: int) -> Iterator[Pulls]:
    if arms == 1:
        yield (rounds,)
    else:
        yield from ((first, *rest) for first in range(rounds + 1) for rest in _all_pulls(rounds - first, arms - 1))


def _final_worth(prior: list[Component], arms: int, horizon: int) -> tuple[Packing, dict[Pulls, Block]]:
    """Successes times likelihood at every final state, all multiplied by one number that makes them ints."""
    tables = {pulls: [part.tables(pulls) for part in prior] for pulls in _all_pulls(horizon, arms)}
    unit = common_denominator(part.weight for part in prior)
    scale = lcm(*(denominator for entries in tables.values() for _, denominator in entries))
    packing = Packing(arms, horizon, max((unit * scale * horizon).bit_length(), horizon + 1))
    strides = [packing.base**arm for arm in range(arms - 1)]
    worth: dict[Pulls, Block] = {pulls: {} for pulls in tables}
    for pulls, block in worth.items():
        for part, ((*others, last), denominator) in zip(prior, tables[pulls], strict=True):
            factor = scaled(part.weight, unit) * (scale // denominator)
            plain, counted = packing.pack(last), packing.pack([successes * x for successes, x in enumerate(last)])
            for successes in product(*(range(count + 1) for count in pulls[:-1])):
                likelihood = prod(map(list.__getitem__, others, successes), start=factor)
                code = sum(map(mul, successes, strides))
                block[code] = block.get(code, 0) + likelihood * (plain * sum(successes) + counted)
    return packing, worth


def _step_back(
    later: dict[Pulls, Block], t: int, packing: Packing, takeovers: dict[Pulls, list[Block]]
) -> dict[Pulls, Block]:
    """The worths after `t` rounds. Records, for each arm but the first, where it beats all the lower arms."""
    width, last = packing.width, packing.arms - 1
    widen = cache(lambda bits: bits - (bits >> (width - 1)))  # From a slot's spare bit to the rest of that slot.
    worth = {}
    for pulls in _all_pulls(t, packing.arms):
        full = packing.below(pulls[last] + 1)
        spare = full // packing.below(1) << (width - 1)
        after = later[pulled(pulls, last)]
        options = []
        for arm in range(last):
            rows, stride = later[pulled(pulls, arm)], packing.base**arm
            options.append([rows[code] + rows[code + stride] for code in after])
        options.append([(row & full) + (row >> width) for row in after.values()])
        best, takeovers[pulls] = options[0], []
        for option in options[1:]:
            # Subtracting borrows a slot's spare bit just where the challenger is strictly better.
            masks = [widen(((held | spare) - rival) & spare ^ spare) for held, rival in zip(best, option, strict=True)]
            best = [held ^ ((held ^ rival) & mask) for held, rival, mask in zip(best, option, masks, strict=True)]
            takeovers[pulls].append(dict(zip(after, masks, strict=True)))
        worth[pulls] = dict(zip(after, best, strict=True))
    return worth
