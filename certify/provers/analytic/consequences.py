"""Simplifying a fact before it joins a domain, so that it bounds some variable if it can."""

from collections.abc import Callable
from functools import partial

from certify.kernel import symbols as s
from certify.kernel.logic import assume, discharge, propagate
from certify.kernel.theorem import Theorem
from certify.provers.analytic import polynomials as poly
from certify.provers.analytic.domain import Domain, Part
from certify.provers.analytic.facts import Fact, Reason, release
from certify.provers.analytic.reformulation import exponentiate, raise_to_powers, take_logarithms, take_roots
from certify.provers.analytic.shapes import difficulty, is_affine, is_exponential, is_polynomial, weight
from certify.provers.expressions import power


def _given(fact: Fact) -> Reason:
    return fact, partial(assume, fact.proposition)


def _reduced(domain: Domain, fact: Fact) -> Reason | None:
    """The fact in normal form, without the factors that do not bear on it. None if it says nothing new."""
    coefficient, powers = domain.normalizer.factored(fact.term)
    known = [(base, exponent) for base, exponent in powers if domain.sign(base, not fact.strict or exponent < 0) > 0]
    if len(known) == len(powers):
        if (
            coefficient > 0
            and domain.sign(fact.term)
            and all(is_polynomial(base) and len(poly.monomials(base)) <= 2 for base, _ in powers)
        ):
            return None
        known = [(base, exponent) for base, exponent in powers if exponent < 0 or base.symbol is s.EXP]
    rest = [pair for pair in powers if pair not in known]
    if not rest or any(exponent < 0 for _, exponent in rest):
        return _given(fact)
    squares = [power(base, exponent // 2) for base, exponent in rest if exponent > 1]
    odd, repeats = tuple((base, 1) for base, exponent in rest if exponent % 2), 1
    if len(rest) == 1 and odd:
        squares, repeats = [], rest[0][1]
    elif not fact.strict or not odd:
        squares, odd = [], tuple(rest)
    reduced = Fact(poly.tidy(poly.product(odd, 1 if coefficient > 0 else -1)), fact.strict)

    def glue(denial: Theorem) -> Theorem:
        above, below = (
            [domain.prove(b, not fact.strict or e < 0) for b, e in known for _ in range(sign * e)] for sign in (1, -1)
        )
        return domain.derive(fact.negation, [Part([*[denial] * repeats, *above], abs(coefficient), squares)], below)

    return _given(fact) if reduced == fact else (reduced, partial(_contrapositive, fact, reduced, glue))


def consequences(domain: Domain, fact: Fact, depth: int = 2) -> list[Reason]:
    """Simpler forms of a fact that is about to join the domain, each following from the fact or those before it."""
    if is_affine(fact.term):
        return [_given(fact)]
    first = _reduced(domain, fact)
    if first is None:
        return []
    fact, solved = first[0], poly.solvable(first[0].term)
    if depth == 0 or solved == fact.term.free:
        return [first]
    methods = (take_logarithms, exponentiate, raise_to_powers, take_roots)
    for term, glue in [option for method in methods for option in method(domain, fact.negation)]:
        derived = Fact(poly.negated(term), fact.strict)
        bases = [base for base, _ in domain.normalizer.factored(term).powers]
        if any(is_exponential(atom) for base in bases for atom in poly.atoms(base)) and solved:
            continue
        simpler = difficulty(domain, term) < weight(fact.term)
        more = consequences(domain, derived, depth - 1 if simpler else 0) if simpler or not solved else []
        if more and (poly.solvable(more[-1][0].term) - solved or (is_polynomial(more[-1][0].term) and simpler)):
            reason = partial(_contrapositive, fact, derived, glue)
            return [first, *[(later, partial(_through, derived, reason, proof)) for later, proof in more]]
    return [first]


def _contrapositive(fact: Fact, derived: Fact, glue: Callable[[Theorem], Theorem]) -> Theorem:
    denial = derived.negation.proposition
    return propagate(derived.proposition, (assume(fact.proposition), discharge(glue(assume(denial)), (denial,))))


def _through(fact: Fact, reason: Callable[[], Theorem], proof: Callable[[], Theorem]) -> Theorem:
    return release(proof(), [(fact, reason)])
