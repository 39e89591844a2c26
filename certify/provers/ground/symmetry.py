"""A goal that is symmetric in two variables, restated in their sum and their product."""

from itertools import combinations

from certify.kernel import symbols as s
from certify.kernel.normal import ONE, meaning
from certify.provers.expressions import real
from certify.provers.ground.facts import Fact, Part, deduce
from certify.provers.ground.frame import Poly, degree_in, variables
from certify.provers.ground.prover import Prover
from certify.provers.ground.system import System


def by_symmetry(prover: Prover, p: Poly, strict: bool) -> Fact[Poly] | None:
    frame = prover.frame
    for u, v in combinations(variables(p), 2):
        x, y = frame.generators[u], frame.generators[v]
        if degree_in(p, u) == degree_in(p, v) > 1 and frame.substitute(p, {u: y, v: x}) == p:
            terms = [operation(real(frame.atoms[u]), real(frame.atoms[v])) for operation in (s.ADD, s.MUL)]
            total, product = (frame.adjoin(-meaning(term), term) for term in terms)
            if total is not None and product is not None:
                return _restated(prover, p, strict, (u, v), (frame.generators[total], frame.generators[product]))
    return None


def _restated(
    prover: Prover, p: Poly, strict: bool, pair: tuple[int, int], new: tuple[Poly, Poly]
) -> Fact[Poly] | None:
    frame, (u, v), (total, product) = prover.frame, pair, new
    x, y = frame.generators[u], frame.generators[v]

    def rewritten(q: Poly) -> Poly:
        low, high = frame.zero, frame.zero  # Horner's rule for low + high*x, where x^2 == total*x - product
        for coefficient in reversed(frame.coefficients(frame.substitute(q, {v: total - x}), u)):
            low, high = coefficient - high * product, low + high * total
        return low

    facts = [deduce((x - y) ** 2, [Part(ONE, [], [x - y])], frame.write)]
    for fact in prover.system.facts:
        q = fact.polynomial
        mirrored = frame.substitute(q, {u: y, v: x})
        if mirrored == q:
            facts.append(fact)
        elif twin := prover.evident(mirrored):
            facts.append(deduce(q + mirrored, [Part(ONE, [fact]), Part(ONE, [twin])], frame.write))
            facts.append(deduce(q * mirrored, [Part(ONE, [fact, twin])], frame.write))
    inner = prover.within(
        System(frame, [fact.turned(rewritten(fact.polynomial), ONE) for fact in facts], prover.search)
    )
    found = inner.prove(rewritten(p), strict)
    return found and found.turned(p, ONE)
