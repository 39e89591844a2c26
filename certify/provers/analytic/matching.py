"""Subtract an instance of a named inequality of the library, at values read off the goal's logarithms."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from certify.kernel import symbols as s
from certify.kernel.logic import apply, propagate
from certify.kernel.terms import Term, number
from certify.kernel.theorem import Theorem
from certify.provers.analytic import polynomials as poly
from certify.provers.analytic.agenda import Move
from certify.provers.analytic.domain import Domain
from certify.provers.analytic.estimates import Estimate, subtracting
from certify.provers.analytic.facts import Fact, fact_of
from certify.provers.analytic.shapes import exponent_of, is_exponential
from certify.provers.derived import conjuncts_of
from certify.provers.expressions import ONE_TERM
from certify.provers.search import MissingLemmaError

# Lower bounds on the divergence between two-point laws, for `p` and `q`; the cheapest to check comes first.
_DIVERGENCE = ("analysis.pinsker", "analysis.pinsker-fourth-order", "analysis.ordentlich-weinberger")
# Upper bounds on `log(1 - p + p*exp(t))`, for `p` and `t`.
_CUMULANT = ("analysis.hoeffding-log", "analysis.kearns-saul")


def _estimate(domain: Domain, lemma: str, values: Sequence[Term], multiple: Term) -> Estimate | None:
    instance = domain.search.use(lemma, *values)
    conclusion, assumptions = instance.conclusion, []
    while conclusion.symbol is s.IMPLIES:
        assumption, conclusion = conclusion.args
        assumptions.append(assumption)
    if not all(domain.samples.holds(*fact_of(part)) for whole in assumptions for part in conjuncts_of(whole)):
        return None

    def proof() -> Theorem:
        proofs = [propagate(whole, tuple(map(domain.prove_condition, conjuncts_of(whole)))) for whole in assumptions]
        return apply(instance, (), proofs)

    return Estimate(multiple, fact_of(conclusion).term, proof)


def _first(domain: Domain, goal: Fact, names: Sequence[str], options: list[tuple[Term, Term, Term]]) -> list[Move]:
    """The moves of the first lemma that gives any. An option is the multiple and the values of two variables."""
    options = [(poly.factored(multiple).term, p, x) for multiple, p, x in options if domain.samples.holds(multiple)]
    for name in names if options else ():
        with suppress(MissingLemmaError):
            for multiple, *values in options:
                estimate = _estimate(domain, name, values, multiple)
                if estimate and (moves := list(subtracting(domain, goal, [estimate], name))):
                    return moves
    return []


def lemmas(domain: Domain, goal: Fact) -> Iterator[Move]:
    bases = [atom.args[0] for atom in poly.atoms(goal.term) if atom.symbol is s.LOG]
    pairs = [
        (base, complement)
        for base in bases
        for other in bases
        if (multiple := poly.ratio(base, other, constants=False)) and multiple < 0
        if (complement := poly.tidy(s.SUB(base, s.MUL(number(multiple), other)))) and not complement.free
    ]
    shares = {base: poly.tidy(s.DIV(base, whole)) for base, whole in pairs if domain.sign(whole) > 0}
    options = [
        (s.DIV(poly.coefficients(goal.term, s.LOG(base))[1], p), p, q)
        for base, p in shares.items()
        for other, q in shares.items()
        if base is not other and not poly.is_zero(s.SUB(s.ADD(p, q), ONE_TERM))
    ]
    yield from _first(domain, goal, _DIVERGENCE, [option for option in options if _is_polynomial(option[0])])
    options = []
    for base in bases:
        sums, parts = poly.collect(base, is_exponential), poly.coefficients(goal.term, s.LOG(base))
        if len(sums) == 2 and len(parts) == 2:
            for (first, a), (second, b) in (list(sums.items()), list(sums.items())[::-1]):
                t = poly.tidy(s.SUB(exponent_of(second), exponent_of(first)))
                options.append((s.NEG(parts[1]), poly.factored(s.DIV(b, s.ADD(a, b))).term, t))
    yield from _first(domain, goal, _CUMULANT, options)


def _is_polynomial(multiple: Term) -> bool:
    return all(exponent > 0 for _, exponent in poly.factored(multiple).powers)
