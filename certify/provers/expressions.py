"""Small pieces of arithmetic terms and comparisons that all the provers build or take apart."""

from collections.abc import Callable, Iterable, Mapping
from functools import reduce

from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.normal import constant, polynomial
from certify.kernel.terms import Num, Term, number, transform
from certify.kernel.types import INT, REAL, Type

RING = (s.ADD, s.SUB, s.MUL, s.NEG, s.TO_REAL)
ORDER = (s.LE, s.LT, s.GE, s.GT)
COMPARISONS = (s.EQ, *ORDER)
RELATIONS: dict[str, Callable[[Term, Term], Term]] = {">=": s.GE, ">": s.GT, "==": s.EQ}
RELATIONS["!="] = lambda left, right: s.NOT(s.EQ(left, right))
ZERO_TERM, ONE_TERM, TWO_TERM = number(0), number(1), number(2)


def value_of(term: Term) -> fmpq | None:
    """The value of a term without atoms."""
    return constant(polynomial(term))


def real(term: Term) -> Term:
    if term.type is REAL:
        return term
    return number(term.value) if isinstance(term, Num) else s.TO_REAL(term)


def inverse(term: Term) -> Term:
    return s.DIV(ONE_TERM, term)


def power(base: Term, exponent: int) -> Term:
    return base if exponent == 1 else s.POW(base, number(exponent, INT))


def product_of(factors: Iterable[Term], type: Type = REAL) -> Term:
    factors = list(factors)
    return reduce(s.MUL, factors) if factors else number(1, type)


def sum_of(summands: Iterable[Term], type: Type = REAL) -> Term:
    """Added in pairs, to keep long sums shallow."""
    parts = list(summands)
    while len(parts) > 1:
        parts = [reduce(s.ADD, parts[start : start + 2]) for start in range(0, len(parts), 2)]
    return parts[0] if parts else number(0, type)


def oriented(proposition: Term) -> Term:
    """`a >= b` as `b <= a`, and `a > b` as `b < a`."""
    if proposition.symbol is s.GE or proposition.symbol is s.GT:
        return (s.LE if proposition.symbol is s.GE else s.LT)(*reversed(proposition.args))
    return proposition


def replace(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replace the outermost occurrences of these subterms."""
    return transform(term, lambda part, _: values.get(part), values)
