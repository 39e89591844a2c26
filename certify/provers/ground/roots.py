"""Square roots and small rational powers as algebra: the sign and the equation that define each."""

from collections.abc import Callable
from functools import cache, partial

from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.logic import propagate
from certify.kernel.normal import Polynomial
from certify.kernel.terms import Term, number
from certify.kernel.theorem import Theorem
from certify.kernel.types import INT
from certify.provers.derived import trivially
from certify.provers.expressions import ONE_TERM, ZERO_TERM, value_of
from certify.provers.ground.facts import Fact, Sign, conclude, stated
from certify.provers.search import Search, instance

LARGEST_ROOT = 12


def root_exponent(term: Term) -> fmpq | None:
    """The exponent of a power with a small rational exponent, which is treated as algebra."""
    exponent = value_of(term.args[1]) if term.symbol is s.RPOW else None
    return exponent if exponent is not None and exponent.q <= LARGEST_ROOT and abs(exponent) <= LARGEST_ROOT else None


def root_facts(term: Term, base: Sign, search: Search) -> list[Fact[Polynomial]]:
    """The sign and the equation of a square root or a fractional power, given that its base is nonnegative."""
    x, exponent = term.args[0], root_exponent(term)
    if exponent is None:
        claims = s.GE(term, ZERO_TERM), s.EQ(s.POW(term, number(2, INT)), x)
        name, arguments = "foundations.sqrt", []
    else:
        m, n = number(abs(int(exponent.p)), INT), number(int(exponent.q), INT)
        arguments = [term.args[1], m, n]
        if exponent > 0:
            name, claims = "analysis.rational-power", (s.GE(term, ZERO_TERM), s.EQ(s.POW(term, n), s.POW(x, m)))
        else:
            product = s.MUL(s.POW(term, n), s.POW(x, m))
            name, claims = "analysis.negative-rational-power", (s.GE(term, ZERO_TERM), s.EQ(product, ONE_TERM))
    lemma = search.lemma(name)

    @cache
    def both() -> Theorem:
        needed = (s.GT if exponent is not None and exponent < 0 else s.GE)(x, ZERO_TERM)
        evident = [] if exponent is None else [trivially(s.TRUE)]
        return instance(lemma, x, *arguments, conclude(needed, base.fact), *evident)

    return [stated(claim, partial(_part, claim, both)) for claim in claims]


def _part(claim: Term, whole: Callable[[], Theorem]) -> Theorem:
    return propagate(claim, (whole(),))
