"""Layers of a counting policy on Bernoulli rewards, a whole row of states at a time.

A history's probability is the policy's part times the environment's, and the second depends only on each arm's
pulls and successes. So the layers carry the policy's part alone, summed over the histories with those counts, as
integers over one denominator. A block holds the states with given pulls. Within it a row holds those that differ
only in the last arm's successes; it is keyed by a code, whose digits in base `horizon + 1` are the other arms'.

A row is one long int with a slot of fixed width for each state. A success of the last arm is then a shift, merging
is an addition, and a deterministic choice is a mask.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from math import comb, lcm
from operator import add, mul
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq, fmpz

from certify.laws.budget import Budget
from certify.laws.policies.counting import Greedy, Index
from certify.laws.reals import common_denominator

Pulls: TypeAlias = tuple[int, ...]
Block: TypeAlias = dict[int, Any]

# Divides the rows of a block, after t rounds, by the arm that leads. Returns a block for each arm.
Split: TypeAlias = Callable[[int, Pulls, Block], list[Block]]

BITS_A_STATE = 1 << 15  # Against the budget a row counts as one state, and one more for each so many bits.


class Layer(NamedTuple):
    """The states after some round. `unpack` turns a row into its numerators, by the last arm's successes."""

    blocks: dict[Pulls, Block]
    denominator: int
    unpack: Callable[[Any], Sequence[Any]]


def digits(code: int, base: int, count: int) -> list[int]:
    """The successes of each arm but the last."""
    result = []
    for _ in range(count):
        code, digit = divmod(code, base)
        result.append(digit)
    return result


def pulled(pulls: Pulls, arm: int) -> Pulls:
    """The pulls after one more of `arm`."""
    return (*pulls[:arm], pulls[arm] + 1, *pulls[arm + 1 :])


class Packing:
    """Rows as ints, with slots wide enough for every number of `bound_bits` bits, and one spare bit."""

    def __init__(self, arms: int, horizon: int, bound_bits: int) -> None:
        self.arms, self.horizon, self.base = arms, horizon, horizon + 1
        self._bytes = bound_bits // 8 + 1
        self.width = 8 * self._bytes
        self.below = cache(lambda slots: (1 << (slots * self.width)) - 1)

    def pack(self, numbers: Sequence[int]) -> int:
        """The row that holds `numbers`."""
        return int.from_bytes(b"".join(number.to_bytes(self._bytes, "little") for number in numbers), "little")

    def unpack(self, row: int) -> list[int]:
        """The numbers in a row, up to the last that is not zero."""
        size, from_bytes = self._bytes, int.from_bytes
        data = row.to_bytes((row.bit_length() + 7) // 8, "little")
        return [from_bytes(data[start : start + size], "little") for start in range(0, len(data), size)]

    def layers(self, split: Split, budget: Budget, epsilon: fmpq | None = None) -> Iterator[Layer]:
        """Each round's layer. With `epsilon`, arms are first played once each, and then explored at that rate."""
        blocks: dict[Pulls, Block] = {(0,) * self.arms: {0: 1}}
        explore, exploit, unit = _shares(epsilon or fmpq(0), self.arms)
        denominator = 1
        for t in range(self.horizon):
            opening = epsilon is not None and t < self.arms
            following: dict[Pulls, Block] = {}
            while blocks:
                pulls, block = blocks.popitem()
                parts = [block if arm == t else {} for arm in range(self.arms)] if opening else split(t, pulls, block)
                if explore and not opening:
                    parts = _explored(block, parts, explore, exploit)
                for arm, part in enumerate(parts):
                    if part:
                        self._pull(part, arm, following.setdefault(pulled(pulls, arm), {}))
            blocks = following
            denominator *= 1 if opening else unit
            size = sum(len(block) * (BITS_A_STATE + pulls[-1] * self.width) for pulls, block in blocks.items())
            budget.finish_round(size // BITS_A_STATE)
            yield Layer(blocks, denominator, self.unpack)

    def _pull(self, part: Block, arm: int, target: Block) -> None:
        if arm == self.arms - 1:
            width = self.width
            for code, row in part.items():
                row += row << width
                target[code] = target[code] + row if code in target else row
        else:
            stride = self.base**arm
            for code, row in part.items():
                target[code] = target[code] + row if code in target else row
                code += stride
                target[code] = target[code] + row if code in target else row


def _shares(epsilon: fmpq, arms: int) -> tuple[int, int, int]:
    """Each arm's chance by exploring, and the leader's extra chance, as numerators over the third number."""
    explore, exploit = epsilon / arms, 1 - epsilon
    unit = common_denominator([explore, exploit])
    return int(explore * unit), int(exploit * unit), unit


def _explored(block: Block, parts: list[Block], explore: int, exploit: int) -> list[Block]:
    everyone = block if explore == 1 else {code: row * explore for code, row in block.items()}
    return [everyone | {code: everyone[code] + row * exploit for code, row in part.items()} for part in parts]


def index_layers(policy: Index, epsilon: fmpq, horizon: int, budget: Budget) -> Iterator[Layer]:
    """The layers of an index policy."""
    arms, last = policy.arms, policy.arms - 1
    packing = Packing(arms, horizon, horizon * (1 + (_shares(epsilon, arms)[2] - 1).bit_length()) + 1)
    base, below = packing.base, packing.below

    def by_comparing(t: int, pulls: Pulls, block: Block) -> list[Block]:
        """Any index: compare at each state that is reached."""
        parts: list[Block] = [{} for _ in range(arms)]
        for code, row in block.items():
            others = list(zip(pulls, digits(code, base, last), strict=False))
            leader = policy.leader(t, others)
            won = packing.pack(
                [
                    weight if weight and policy.beats(t, (pulls[last], successes), others[leader]) else 0
                    for successes, weight in enumerate(packing.unpack(row))
                ]
            )
            if won:
                parts[last][code] = won
            if won != row:
                parts[leader][code] = row ^ won
        return parts

    if not isinstance(policy, Greedy):
        return packing.layers(by_comparing, budget, epsilon)
    margin = policy.margin

    def by_cutting(t: int, pulls: Pulls, block: Block) -> list[Block]:
        """A mean plus a bonus: the last arm leads from some number of successes on."""
        parts: list[Block] = [{} for _ in range(arms)]
        own, winning = pulls[last], parts[last]
        margins = [[margin(t, pulls[arm], holder) for holder in pulls[:arm]] for arm in range(arms)]
        against, middle = margins[last], range(1, last)
        for code, row in block.items():
            leader, lead, rest = 0, code % base, code
            for arm in middle:
                rest //= base
                if rest % base * pulls[leader] - lead * pulls[arm] > margins[arm][leader]:
                    leader, lead = arm, rest % base
            cut = (against[leader] + lead * own) // pulls[leader] + 1
            kept = row if cut > own else row & below(cut) if cut > 0 else 0
            if not kept:
                winning[code] = row
            elif kept == row:
                parts[leader][code] = row
            else:
                parts[leader][code], winning[code] = kept, row ^ kept
        return parts

    return packing.layers(by_cutting, budget, epsilon)


def thompson_layers(horizon: int, budget: Budget) -> Iterator[Layer]:
    """The layers of Thompson sampling on two arms. Its chances differ along a row, so rows are lists.

    A draw from Beta(1+S, 1+T-S) is the (S+1)-th smallest of T+1 uniform points. All interleavings of the two arms'
    points are equally likely, and arm 1 wins when at most S_1 of its points lie below arm 0's draw.
    """
    budget.require(comb(horizon + 4, 4))
    choose = [[fmpz(comb(s + j, j)) for j in range(horizon + 2)] for s in range(horizon + 1)]
    blocks: dict[Pulls, Block] = {(0, 0): {0: [fmpz(1)]}}
    denominator = 1
    for t in range(horizon):
        unit = lcm(*(comb(t + 2, first + 1) for first in range(t + 1)))
        following: dict[Pulls, Block] = {}
        while blocks:
            (first, second), block = blocks.popitem()
            share, whole = fmpz(unit // comb(t + 2, first + 1)), fmpz(unit)
            after_first = following.setdefault((first + 1, second), {})
            after_second = following.setdefault((first, second + 1), {})
            for successes, row in block.items():
                orders = accumulate(map(mul, choose[successes], choose[first - successes][second + 1 : 0 : -1]))
                chances = [count * share for count in orders]
                plays_first = [weight * (whole - chance) for weight, chance in zip(row, chances, strict=True)]
                plays_second = list(map(mul, row, chances))
                _merge(after_first, successes, plays_first)
                _merge(after_first, successes + 1, plays_first)
                shifted = [plays_second[0], *map(add, plays_second, plays_second[1:]), plays_second[-1]]
                _merge(after_second, successes, shifted)
        blocks = following
        denominator *= unit
        budget.report(t + 1)
        yield Layer(blocks, denominator, list)


def _merge(block: Block, code: int, row: list[fmpz]) -> None:
    block[code] = list(map(add, block[code], row)) if code in block else row
