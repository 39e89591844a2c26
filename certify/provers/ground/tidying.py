"""Simplifying facts: factors of known sign are divided out, and bounds on integers are rounded."""

from collections.abc import Sequence

from certify.kernel.normal import ONE
from certify.provers.ground.facts import (
    DENIAL,
    Fact,
    Part,
    by_denial,
    check_constant,
    deduce,
    deduce_zero,
    rounded,
    vanishing,
)
from certify.provers.ground.frame import Frame, Poly, number_in, primitive, sparse_fact, variables
from certify.provers.ground.system import System
from certify.provers.search import Search


def tidy_all(frame: Frame, facts: Sequence[Fact[Poly]], search: Search) -> System:
    """An equivalent system without repeats or evident facts. Raises `AbsurdError` on an evident contradiction."""
    for _ in range(3):
        system = distinct(frame, facts, search)
        old = (*system.facts, *system.equations)
        facts = [new for fact in old for new in tidy(fact, system)]
        if set(facts) <= set(old):
            break
    return system if len(facts) == len(old) and set(facts) == set(old) else distinct(frame, facts, search)


def distinct(frame: Frame, facts: Sequence[Fact[Poly]], search: Search) -> System:
    """The system of these facts, each once. Two opposite bounds add an equation."""
    found: dict[tuple[str, bool], Fact[Poly]] = {}
    for fact in map(primitive, facts):
        key = str(fact.polynomial), fact.relation == "=="
        if key not in found or fact.strict > found[key].strict:
            found[key] = fact
    for fact in list(found.values()):
        opposite = found.get((str(-fact.polynomial), False))
        if fact.relation == ">=" and opposite and fact.polynomial.leading_coefficient() > 0 and not opposite.strict:
            found.setdefault((str(fact.polynomial), True), vanishing(fact, opposite, frame.write))
    equations = [fact for fact in found.values() if fact.relation == "=="]
    return System(frame, [fact for fact in found.values() if fact.relation != "=="], search, equations)


def tidy(fact: Fact[Poly], system: System) -> list[Fact[Poly]]:
    """Simpler facts that say as much, the main one first; none if the fact is evident."""
    frame, p = system.frame, fact.polynomial
    if p.is_constant():
        check_constant(fact, number_in(p))
        return []
    unit, factors = frame.factor(p)
    if fact.relation == ">=" and unit > 0 and all(count % 2 == 0 for _, count in factors):
        return []
    is_plain = len(p) > 1 and fact.relation != "==" and min(p.coeffs()) > 0
    evident = system.by_coefficients(p) if is_plain else None
    if evident and evident.direction > 0 and evident.fact.strict >= fact.strict:
        return []
    if len(factors) == 1 and (factors[0][1] == 1 or (factors[0][1] == 2 and fact.strict and unit > 0)):
        sign = system.sign(factors[0][0]) if factors[0][1] == 2 else None
        if sign is None:
            return [_rounded(primitive(fact), frame)]
    rest, scale, gained, unknown = p, [], [], []
    for factor, count in factors:
        sign = system.sign(factor)
        if sign and (sign.fact.strict or fact.strict):
            known = sign.fact
            if not known.strict:
                parts = [Part(ONE, [fact, fact]), Part(ONE, [DENIAL, known], [p / factor])]
                gained.append(by_denial(known.polynomial, ">", parts, frame.write))
            scale += [known] * count
            rest /= known.polynomial**count
        elif fact.strict and count > 1:
            parts = [Part(ONE, [fact, fact]), Part(ONE, [DENIAL], [p / factor])]
            gained.append(by_denial(factor * factor, ">", parts, frame.write))
            scale += [gained[-1]] * (count // 2)
            rest /= factor ** (count - count % 2)
            unknown += [factor] * (count % 2)
        else:
            unknown += [factor] * count
    if scale:
        fact = (deduce_zero if fact.relation == "==" else deduce)(rest, [Part(ONE, [fact])], frame.write, scale)
    if rest.is_constant():
        return [*tidy(fact, system), *gained]
    if fact.relation == "==" and len(unknown) > 1 and all(factor == unknown[0] for factor in unknown):
        power = Part(-ONE, [fact], [unknown[0] ** (2 * len(unknown)) / rest])
        fact = by_denial(unknown[0], "==", [Part(ONE, [DENIAL] * len(unknown)), power], frame.write)
    elif fact.relation != "==" and len(unknown) == 2 and (both := _both_factors(fact, unknown[0], system)):
        return [*both, *gained]
    return [_rounded(primitive(fact), frame), *gained]


def _both_factors(fact: Fact[Poly], first: Poly, system: System) -> list[Fact[Poly]] | None:
    """From `f*g >= 0` and the sign of `f + g`, as with a difference of squares, the signs of `f` and `g`."""
    second = fact.polynomial / first
    sign = system.sign(first + second)
    if sign is None or first == second:
        return None
    parts = [Part(ONE, [fact]), Part(ONE, [DENIAL, sign.fact]), Part(ONE, [DENIAL, DENIAL])]
    halves = sorted((first * sign.direction, second * sign.direction), key=lambda half: system.sign(half) is not None)
    return [by_denial(half, fact.relation, parts, system.frame.write) for half in halves]


def _rounded(fact: Fact[Poly], frame: Frame) -> Fact[Poly]:
    p = fact.polynomial
    if fact.relation == "==" or not frame.atoms.is_integer(variables(p)):
        return fact
    result = rounded(sparse_fact(fact), frame.atoms)
    shift = result.polynomial.get((), 0) - p(*[0] * frame.size)
    return Fact(p + shift, ">=", result.proof, result.unit) if shift else fact
