"""Clearing a root by raising both sides to its degree, with the case splits that their signs call for."""

from certify.kernel.normal import ONE
from certify.provers.ground.facts import Fact, Part, compare_roots, deduce
from certify.provers.ground.frame import Poly, degree_in, variables
from certify.provers.ground.prover import Prover


def by_powering(prover: Prover, p: Poly, strict: bool) -> Fact[Poly] | None:
    present = [rule for rule in prover.system.radicals if degree_in(p, rule.variable)]
    inner = {v for rule in present for v in variables(rule.equation.polynomial) if v != rule.variable}
    for rule in sorted(present, key=lambda rule: (rule.variable in inner, rule.value.is_constant()))[:2]:
        free, *others = prover.frame.coefficients(p, rule.variable)
        cofactors = [coefficient for coefficient in others if not coefficient.is_zero()]
        if len(cofactors) > 1 or free.is_zero():
            continue
        below = prover.below()
        if both := below.prove_all([(free, strict), (p - free, False)]):
            return deduce(p, [Part(ONE, [fact]) for fact in both], prover.frame.write)
        for larger in (free, p - free):
            gap = larger**rule.degree - (larger - p) ** rule.degree
            if facts := below.prove_all([(larger, False), (gap, strict)]):
                return compare_roots(p, facts[0], facts[1], rule.degree, prover.frame.write)
        for part in (cofactors[0], free):
            if prover.varies(part):
                return prover.split(part, p, strict)
    return None
