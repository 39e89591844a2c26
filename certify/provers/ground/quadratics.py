"""Completing the square in one variable."""

from flint import fmpq

from certify.kernel.normal import ONE
from certify.provers.ground.expansions import limits, taylor
from certify.provers.ground.facts import Fact, Part, compare_roots, deduce
from certify.provers.ground.frame import Poly, degree_in, variables
from certify.provers.ground.prover import Prover


def by_discriminant(prover: Prover, p: Poly, strict: bool) -> Fact[Poly] | None:
    frame, write = prover.frame, prover.frame.write
    for variable in variables(p):
        half, odd = divmod(degree_in(p, variable), 2)
        coefficients = frame.coefficients(p, variable)
        if odd or any(not part.is_zero() for power, part in enumerate(coefficients) if power % half):
            continue
        (c, b, a), x = coefficients[::half], frame.generators[variable] ** half
        gap, below = 4 * a * c - b * b, prover.below(variable)
        if facts := below.prove_all([(a, True), (gap, strict)]):
            parts = [Part(fmpq(1, 4), [], [2 * a * x + b]), Part(fmpq(1, 4), [facts[1]])]
            return deduce(p, parts, write, [facts[0]])
        if not strict and (facts := below.prove_all([(a, False), (c, False), (gap, False)])):
            even = deduce(p - b * x, [Part(ONE, [facts[0]], [x]), Part(ONE, [facts[1]])], write)
            squares = [Part(ONE, [], [a * x * x - c]), Part(ONE, [facts[2]], [x])]
            return compare_roots(p, even, deduce(even.polynomial**2 - (b * x) ** 2, squares, write), 2, write)
    return None


def by_vertex(prover: Prover, p: Poly, strict: bool) -> Fact[Poly] | None:
    """Split on which side of a bound the vertex of a parabola lies, or on which way a line or a parabola turns."""
    for variable in variables(p):
        if degree_in(p, variable) <= 2:
            bounds = [limit for limit in limits(prover, variable) if limit.power == 1]
            lead = prover.frame.coefficients(p, variable)[-1]
            if degree_in(p, variable) == 2 and bounds:
                for condition in (lead, *[taylor(prover.frame, p, variable, limit)[1] for limit in bounds]):
                    if prover.varies(condition):
                        return prover.below(guess=True).split(condition, p, strict) if prover.guesses else None
    return None
