"""Inequalities in the form that the analytic provers use, and the reasons for derived ones."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from certify.kernel import symbols as s
from certify.kernel.logic import apply, discharge
from certify.kernel.terms import Term
from certify.kernel.theorem import Theorem
from certify.provers.analytic import polynomials as poly
from certify.provers.expressions import ZERO_TERM, oriented


class Fact(NamedTuple):
    """`term >= 0`, or `term > 0`."""

    term: Term
    strict: bool

    @property
    def proposition(self) -> Term:
        return (s.GT if self.strict else s.GE)(self.term, ZERO_TERM)

    @property
    def negation(self) -> "Fact":
        return Fact(poly.negated(self.term), not self.strict)


Reason = tuple[Fact, Callable[[], Theorem]]


def fact_of(inequality: Term) -> Fact:
    """An inequality between real terms, under no negation."""
    low, high = oriented(inequality).args
    return Fact(poly.tidy(high if low is ZERO_TERM else s.SUB(high, low)), inequality.symbol in (s.GT, s.LT))


def release(theorem: Theorem, reasons: Sequence[Reason]) -> Theorem:
    """Replace the derived facts among the hypotheses by what they come from."""
    for fact, reason in reversed(reasons):
        if fact.proposition in theorem.hypotheses and (proof := reason()).hypotheses != {fact.proposition}:
            theorem = apply(discharge(theorem, (fact.proposition,)), (), (proof,))
    return theorem
