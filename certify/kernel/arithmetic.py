"""The one rule for ordered rings: a contradiction as a nonnegative combination of products and squares."""

from collections.abc import Sequence
from functools import cache, reduce
from typing import Literal, NamedTuple

from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.errors import RuleError
from certify.kernel.normal import ONE, ZERO, Polynomial, add, constant, is_numeric, multiply, polynomial
from certify.kernel.terms import Term
from certify.kernel.theorem import Theorem, derive, rule
from certify.kernel.types import INT, PROP


class Constraint(NamedTuple):
    """`polynomial relation 0`."""

    polynomial: Polynomial
    relation: Literal[">=", ">", "==", "!="]


class Summand(NamedTuple):
    """`weight` times the constraints at `factors` times the `multipliers`.

    If a factor is an equation the summand is zero, whatever its weight and multipliers. Otherwise the weight
    must be positive and each multiplier is squared. A factor `p != 0` counts as `p^2 > 0`.
    """

    weight: fmpq
    factors: Sequence[int]
    multipliers: Sequence[Term] = ()


@cache
def constraint(proposition: Term) -> Constraint | None:
    """A comparison of numbers, possibly under `not`s, as a constraint. Between integers, `a < b` is `a + 1 <= b`."""
    holds = True
    while proposition.symbol is s.NOT:
        proposition, holds = proposition.args[0], not holds
    symbol, args = proposition.symbol, proposition.args
    if proposition.type is not PROP or symbol not in (s.EQ, s.LE, s.LT, s.GE, s.GT) or not is_numeric(args[0]):
        return None
    if symbol is s.EQ:
        return Constraint(add(polynomial(args[0]), polynomial(args[1]), -ONE), "==" if holds else "!=")
    low, high = args if (symbol in (s.LE, s.LT)) == holds else args[::-1]
    gap = add(polynomial(high), polynomial(low), -ONE)
    if (symbol in (s.LE, s.GE)) == holds:
        return Constraint(gap, ">=")
    return Constraint(add(gap, {(): ONE}, -ONE), ">=") if low.type is INT else Constraint(gap, ">")


@rule("term", ["step"], [("rational", ["natural"], ["term"])])
def combine(
    goal: Term, premises: Sequence[Theorem], summands: Sequence[tuple[fmpq, Sequence[int], Sequence[Term]]]
) -> Theorem:
    """Derive `goal` from a sum that would be nonnegative and is a negative constant, or be positive and is zero.

    The summands' factors index the premises, followed by the negation of the goal.
    """
    propositions = [*[premise.conclusion for premise in premises], s.NOT(goal)]
    constraints = [constraint(proposition) for proposition in propositions]
    total: Polynomial = {}
    positive = False
    for weight, factors, multipliers in summands:
        parts: list[Polynomial] = []
        relations = set()
        for index in factors:
            factor = constraints[index] if 0 <= index < len(constraints) else None
            if factor is None:
                raise RuleError("combine", f"factor {index} is not a comparison of numbers among the premises")
            relations.add(factor.relation)
            parts += [factor.polynomial] * (2 if factor.relation == "!=" else 1)
        for multiplier in multipliers:
            if not is_numeric(multiplier) or multiplier.loose:
                raise RuleError("combine", "a multiplier is not a number", multiplier)
            parts += [polynomial(multiplier)] * (1 if "==" in relations else 2)
        if "==" not in relations:
            if not weight > ZERO:
                raise RuleError("combine", f"the weight {weight} of an inequality is not positive")
            positive = positive or not (multipliers or ">=" in relations)
        total = add(total, reduce(multiply, parts) if parts else {(): ONE}, weight)
    value = constant(total)
    if value is None or not (value < 0 or (value == 0 and positive)):
        raise RuleError("combine", "the summands do not add up to a contradiction", goal)
    witness = tuple((weight, tuple(factors), tuple(multipliers)) for weight, factors, multipliers in summands)
    return derive("combine", (goal, tuple(premises), witness), goal, premises)
