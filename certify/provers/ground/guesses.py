"""Case splits made on a guess: the order of two variables, or a cut through the range of one."""

from collections.abc import Iterator
from itertools import combinations, islice

from flint import fmpq

from certify.provers.ground.expansions import limits
from certify.provers.ground.facts import Fact
from certify.provers.ground.frame import Poly, degree_in, variables
from certify.provers.ground.prover import Prover

_TRIED = 5


def _conditions(prover: Prover, p: Poly) -> Iterator[Poly]:
    held, generators = sorted(variables(p), key=lambda v: -degree_in(p, v)), prover.frame.generators
    yield from (generators[variable] for variable in held)
    diagonals = [(len(prover.frame.substitute(p, {u: generators[v]})), u, v) for u, v in combinations(held, 2)]
    yield from (generators[u] - generators[v] for size, u, v in sorted(diagonals) if size < len(p))
    for variable in held:
        bounds = [limit for limit in limits(prover, variable) if limit.power == 1]
        lows, highs = ([limit for limit in bounds if limit.direction == direction] for direction in (1, -1))
        if lows and highs:
            yield -highs[-1].slope * lows[-1].fact.polynomial - lows[-1].slope * highs[-1].fact.polynomial
        else:
            yield generators[variable] - 1
            if bounds:
                yield bounds[-1].fact.polynomial - max([abs(c) for c in bounds[-1].offset.coeffs()], default=fmpq(1))


def by_guess(prover: Prover, p: Poly, strict: bool) -> Fact[Poly] | None:
    if prover.guesses <= 0:
        return None
    for condition in islice(filter(prover.varies, _conditions(prover, p)), _TRIED):
        if found := prover.below(guess=True).split(condition, p, strict):
            return found
    return None
