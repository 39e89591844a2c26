"""The largest expected regret over all two-armed Bernoulli bandits.

Each arm's piece of the regret is a polynomial in the two means, and the regret is the larger of the two pieces
everywhere. A polynomial on a box is at most its largest Bernstein coefficient, and equals the corner ones at the
corners. So the search halves the box with the largest coefficient until that meets the best corner.
"""

import heapq
from itertools import count
from math import comb
from typing import NamedTuple

from flint import arb, fmpq, fmpq_mat, fmpq_mpoly, fmpz, fmpz_mat

from certify.laws.budget import Budget
from certify.laws.environments import Mixture, bernoulli
from certify.laws.instance import Instance
from certify.laws.policies.bayes import Believing
from certify.laws.polynomials import ring
from certify.laws.reals import Undecided
from certify.laws.symbolic import symbolic_moments
from certify.laws.values import Value

_GUARD_BITS = 100  # Coefficients are rounded up, to a unit at least this far below 1.
_GOAL = fmpq(1, 10**22)
_MAX_BOXES = 20_000


class WorstCase(NamedTuple):
    """An enclosure of the largest regret, and means at which the regret is within that enclosure."""

    regret: Value
    means: tuple[Value, Value]


def worst_case(instance: Instance, budget: Budget) -> WorstCase:
    """The worst case of the instance's policy at its horizon. The instance's own means play no part."""
    environment = instance.environment
    if environment.arms != 2 or not environment.is_binary():
        instance.fields["environment"].fail("the worst case is over two-armed Bernoulli bandits, and this is not one")
    believed = environment.components if isinstance(environment, Mixture) else ()
    if isinstance(instance.policy, Believing) and any(mean in (0, 1) for part in believed for mean in part.means):
        instance.fields["environment"].fail("a prior with a mean of 0 or 1 may have no posterior in another bandit")
    regret = symbolic_moments(instance._replace(symbols=("p", "q")), bernoulli(ring(2).gens()), budget).regret
    lower, upper, (p, q) = maximise([piece.polynomial.value for piece in regret.pieces])
    return WorstCase(Value(lower if lower == upper else arb(lower).union(arb(upper))), (Value(p), Value(q)))


def _bernstein(polynomial: fmpq_mpoly, degree: int) -> fmpq_mat:
    size = range(degree + 1)
    coefficients = fmpq_mat(degree + 1, degree + 1)
    for (i, j), coefficient in polynomial.terms():
        coefficients[int(i), int(j)] = coefficient
    change = fmpq_mat([[fmpq(comb(i, j), comb(degree, j)) for j in size] for i in size])
    return change * coefficients * change.transpose()


def maximise(polynomials: list[fmpq_mpoly]) -> tuple[fmpq, fmpq, tuple[fmpq, fmpq]]:
    """Bounds on the largest value of any of the polynomials on the unit square, and a point that attains the lower."""
    degree = max(1, *(int(d) for polynomial in polynomials for d in polynomial.degrees()))
    size = range(degree + 1)
    # De Casteljau's halves of an interval, times 2^degree.
    left = fmpz_mat([[comb(i, j) << (degree - i) for j in size] for i in size])
    halves = (left, fmpz_mat([[left[degree - i, degree - j] for j in size] for i in size]))
    serials = count()
    boxes: list[tuple[fmpz, int, int, fmpz_mat, tuple[fmpq, fmpq], tuple[fmpq, fmpq]]] = []
    best: tuple[fmpz, int, tuple[fmpq, fmpq]] | None = None

    def add(which: int, entries: list[fmpz], corner: tuple[fmpq, fmpq], sides: tuple[fmpq, fmpq]) -> None:
        nonlocal best
        for i, j in ((0, 0), (0, 1), (1, 0), (1, 1)):
            value = entries[degree * (i * (degree + 1) + j)]
            if best is None or value > best[0]:
                best = (value, which, (corner[0] + i * sides[0], corner[1] + j * sides[1]))
        heapq.heappush(
            boxes, (-max(entries), -next(serials), which, fmpz_mat(degree + 1, degree + 1, entries), corner, sides)
        )

    matrices = [_bernstein(polynomial, degree).entries() for polynomial in polynomials]
    scale = fmpz(1) << _GUARD_BITS
    for entries in matrices:  # With the corners' denominators in the scale, a maximum at a corner comes out exact.
        for position in (0, degree, -1 - degree, -1):
            scale = scale.lcm(entries[position].q)
    for which, entries in enumerate(matrices):
        add(which, [(entry * scale).ceil() for entry in entries], (fmpq(0), fmpq(0)), (fmpq(1), fmpq(1)))
    for _ in range(_MAX_BOXES):
        negated, _, which, box, corner, sides = heapq.heappop(boxes)
        if best is not None and fmpq(-negated - best[0], scale) <= _GOAL:
            return polynomials[best[1]](*best[2]), fmpq(-negated, scale), best[2]
        axis = 0 if sides[0] >= sides[1] else 1
        halved = (sides[0] / 2, sides[1]) if axis == 0 else (sides[0], sides[1] / 2)
        for side, half in enumerate(halves):
            product = half * box if axis == 0 else box * half.transpose()
            moved = (
                (corner[0] + side * halved[0], corner[1]) if axis == 0 else (corner[0], corner[1] + side * halved[1])
            )
            add(which, [-(-entry >> degree) for entry in product.entries()], moved, halved)
    raise Undecided(f"the worst case was not enclosed to 1e-20 within {_MAX_BOXES:,} boxes")
