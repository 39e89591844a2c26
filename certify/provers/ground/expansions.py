"""Eliminating a variable through its bounds: Taylor's expansion at one bound, or Bernstein's between two."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import comb
from typing import NamedTuple

from flint import fmpq

from certify.kernel.normal import ONE
from certify.provers.ground.facts import Fact, Part, Split, deduce, is_positive, vanishing
from certify.provers.ground.frame import Frame, Poly, degree_in, variables
from certify.provers.ground.prover import Prover

_OPTIONS = 4  # plausible expansions tried for one goal
_RESOLVENTS = 9


class Limit(NamedTuple):
    """`fact` bounds a power of a variable: it is `slope*x^power + offset`, and `size` is the slope made positive."""

    fact: Fact[Poly]
    power: int
    direction: int
    slope: Poly
    offset: Poly
    size: Fact[Poly]


def limits(prover: Prover, variable: int) -> list[Limit]:
    """The bounds on a variable that do not bring back one already eliminated."""
    found = []
    for fact in prover.system.facts:
        if degree_in(fact.polynomial, variable) and prover.spent.isdisjoint(
            set(variables(fact.polynomial)) - {variable}
        ):
            offset, *middle, slope = prover.frame.coefficients(fact.polynomial, variable)
            if all(part.is_zero() for part in middle) and (sign := prover.system.positive(slope)):
                found.append(Limit(fact, len(middle) + 1, sign.direction, slope, offset, sign.fact))
    return found


def _matched(prover: Prover, variable: int) -> list[Limit]:
    """The bounds on a variable, with the linear ones also raised to the powers that the others bound."""
    found = limits(prover, variable)
    powers = sorted({limit.power for limit in found} - {1})
    raised = [_raised(prover, variable, limit, power) for power in powers for limit in found if limit.power == 1]
    return [*found, *filter(None, raised)]


def _raised(prover: Prover, variable: int, limit: Limit, power: int) -> Limit | None:
    """A linear bound between nonnegative sides, raised to a power."""
    frame, size = prover.frame, limit.size.polynomial
    base = prover.evident(-limit.offset if limit.direction > 0 else size * frame.generators[variable])
    if base is None:
        return None
    gap = (base.polynomial + limit.fact.polynomial) ** power - base.polynomial**power
    parts = [Part(fmpq(comb(power, i)), [limit.fact] * i + [base] * (power - i)) for i in range(1, power + 1)]
    offset, slope = frame.coefficients(gap, variable)[0], size**power * limit.direction
    positive = deduce(size**power, [Part(ONE, [limit.size] * power)], frame.write)
    return Limit(deduce(gap, parts, frame.write), power, limit.direction, slope, offset, positive)


def _width(low: Limit, high: Limit) -> Poly:
    return low.fact.polynomial * -high.slope + high.fact.polynomial * low.slope


def _grouped(frame: Frame, p: Poly, variable: int, power: int) -> list[Poly]:
    """The coefficients of `p` in a power of a variable."""
    coefficients, x = frame.coefficients(p, variable), frame.generators[variable]
    return [
        sum((part * x**i for i, part in enumerate(coefficients[start : start + power])), frame.zero)
        for start in range(0, len(coefficients), power)
    ]


def _times(series: Sequence[Poly], constant: Poly, linear: Poly) -> list[Poly]:
    """The coefficients of `series(t) * (constant + linear*t)`."""
    middle = [higher * constant + lower * linear for lower, higher in pairwise(series)]
    return [series[0] * constant, *middle, series[-1] * linear]


def expand(coefficients: Sequence[Poly], above: tuple[Poly, Poly], below: tuple[Poly, Poly]) -> list[Poly]:
    """The coefficients in `t` of a polynomial at `(a + b*t)/(c + d*t)`, with the denominator cleared."""
    series, powers = [coefficients[-1]], [above[0] * 0 + 1]
    for coefficient in reversed(coefficients[:-1]):
        powers = _times(powers, *below)
        series = [old + coefficient * power for old, power in zip(_times(series, *above), powers, strict=True)]
    return series


def taylor(frame: Frame, p: Poly, variable: int, limit: Limit) -> list[Poly]:
    """The coefficients of `size^degree * p` in powers of the limit's fact."""
    above = (-limit.offset * limit.direction, frame.one * limit.direction)
    return expand(_grouped(frame, p, variable, limit.power), above, (limit.size.polynomial, frame.zero))


class _Expansion(NamedTuple):
    variable: int
    near: Limit
    far: Limit | None


def _expansions(prover: Prover, p: Poly) -> Iterator[_Expansion]:
    roots = {rule.variable for rule in prover.system.radicals}
    order = sorted(variables(p), key=lambda v: (v in roots, degree_in(p, v), -v))
    bounds = {v: [limit for limit in limits(prover, v) if limit.power <= degree_in(p, v)] for v in order}
    for variable in order:
        for limit in sorted(bounds[variable], key=lambda limit: -len(limit.fact.polynomial)):
            yield _Expansion(variable, limit, None)
    for variable in order:
        for low in bounds[variable]:
            for high in bounds[variable]:
                if low.direction > 0 > high.direction and low.power == high.power:
                    yield _Expansion(variable, low, high)


def by_expansion(prover: Prover, p: Poly, strict: bool) -> Fact[Poly] | None:
    frame, tried = prover.frame, 0
    for variable, near, far in _expansions(prover, p):
        prover.search.spend(1 + len(p) * degree_in(p, variable) // 60)
        if far is None:
            series = taylor(frame, p, variable, near)
        else:
            grouped = _grouped(frame, p, variable, near.power)
            series = expand(grouped, (-near.offset, far.offset), (near.slope, -far.slope))
        below = prover.below(variable)
        if all(below.evident(part) or below.allows(part) for part in series):
            if found := _assemble(below, p, strict, series, near, far):
                return found
            tried += 1
            if tried >= _OPTIONS:
                break
    return None


def _assemble(
    prover: Prover, p: Poly, strict: bool, series: Sequence[Poly], near: Limit, far: Limit | None
) -> Fact[Poly] | None:
    write, degree = prover.frame.write, len(series) - 1
    usable = [
        i for i in range(degree + 1) if (i == 0 or near.fact.strict) and (i == degree or not far or far.fact.strict)
    ]
    positive = next(([i] for i in usable if prover.allows(series[i], True)), None) if strict else []
    if positive is None and far is None:
        return None
    positive = [0, degree] if positive is None else positive
    facts = prover.prove_all([(part, i in positive) for i, part in enumerate(series)])
    if facts is None:
        return None

    def summed(scale: Fact[Poly], low: Fact[Poly], high: Fact[Poly] | None) -> Fact[Poly]:
        parts = [
            Part(ONE, [fact, *[low] * i, *([high] * (degree - i) if high else [])])
            for i, fact in enumerate(facts)
            if fact.strict or not fact.polynomial.is_zero()
        ]
        return deduce(p, parts, write, [scale] * degree)

    if far is None:
        return summed(near.size, near.fact, None)
    width = _width(near, far)

    def between(case: Prover) -> Fact[Poly] | None:
        if wide := case.evident(width, True):
            if len(positive) < 2:
                return summed(wide, near.fact, far.fact)
            split = Split(near.fact.polynomial, -near.fact.polynomial, write)
            parts = [Part(ONE, [wide]), Part(ONE, [split.otherwise, far.size])]
            room = deduce(far.fact.polynomial, parts, write, [near.size])
            return split.join(summed(wide, split.positive, far.fact), summed(wide, near.fact, room))
        narrow = case.evident(-width)  # the two bounds meet, so the variable is at the lower one
        if narrow is None or (strict and not facts[0].strict):
            return None
        f = near.fact.polynomial
        back = deduce(-f, [Part(ONE, [narrow]), Part(ONE, [far.fact, near.size])], write, [far.size])
        rest = (near.size.polynomial**degree * p - series[0]) / f
        parts = [Part(ONE, [facts[0]]), Part(ONE, [vanishing(near.fact, back, write)], [rest])]
        return deduce(p, parts, write, [near.size] * degree)

    wide = prover.prove(width, True)
    return between(prover.knowing([wide])) if wide else prover.by_cases(width, between)


def by_projection(prover: Prover, p: Poly, strict: bool) -> Fact[Poly] | None:
    """Add what the bounds on a variable that is not in `p` say about the others."""
    held = variables(p)
    for variable in prover.frame.atoms.terms:
        if variable in held:
            continue
        wider = prover.below()
        wider.spent = prover.spent - {variable}
        bounds, new = _matched(wider, variable), list[Fact[Poly]]()
        for low in bounds:
            for high in bounds:
                if low.direction > 0 > high.direction and low.power == high.power and len(new) < _RESOLVENTS:
                    width = _width(low, high)
                    parts = [Part(ONE, [low.fact, high.size]), Part(ONE, [high.fact, low.size])]
                    if not prover.evident(width, is_positive(parts)):
                        new.append(deduce(width, parts, prover.frame.write))
        if new:
            return prover.knowing(new).below(variable).prove(p, strict)
    return None
