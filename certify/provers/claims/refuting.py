"""From a point to the theorem that a claim fails there."""

from certify.kernel import symbols as s
from certify.kernel.logic import apply, assume, discharge, generalize, propagate
from certify.kernel.normal import TRUTH, meaning
from certify.kernel.terms import Term, substitute
from certify.kernel.theorem import Theorem
from certify.provers import ground
from certify.provers.analytic.constants import by_enclosure
from certify.provers.claims.claim import Claim
from certify.provers.claims.evaluation import evaluate
from certify.provers.claims.terrain import Point
from certify.provers.derived import conjunction, exists_intro, negate, transport, trivially
from certify.provers.expressions import replace
from certify.provers.search import Effort, Search

_BITS = 4096


def deciding_parts(proposition: Term) -> list[Term]:
    """Comparisons, or their negations, that seem true and together imply the closed proposition."""
    holds = True
    while proposition.symbol is s.NOT:
        proposition, holds = proposition.args[0], not holds
    if proposition.symbol not in (s.AND, s.OR, s.IMPLIES):
        return [proposition if holds else s.NOT(proposition)]
    first, second = proposition.args
    halves = [negate(first) if proposition.symbol is s.IMPLIES else first, second]
    halves = halves if holds else [negate(half) for half in halves]
    if (proposition.symbol is s.AND) != holds:
        halves = halves[:1] if evaluate(halves[0], _BITS) else halves[1:]
    return [part for half in halves for part in deciding_parts(half)]


def prove_closed(proposition: Term, search: Search) -> Theorem | None:
    proofs = []
    for part in reversed(dict.fromkeys(deciding_parts(proposition))):  # the last is the likeliest to resist
        if meaning(part) != TRUTH:
            proof = by_enclosure(part) or ground.solve(part, [], search, Effort.FULL)
            if proof is None:
                return None
            proofs.append(proof)
    return propagate(proposition, proofs)


def refute(claim: Claim, point: Point, search: Search) -> Theorem | None:
    """The theorem that values exist at which the claim fails, if it can be shown of `point`."""
    body = conjunction(claim.fails)
    expanded = claim.expanded(body)
    proof = prove_closed(replace(expanded, point), search)
    if proof is None:
        return None
    values = {variable: point[variable] for variable in claim.variables}
    for variable, value in claim.lets:
        values[variable] = substitute(value, values)
    equations = [s.EQ(variable, value) for variable, value in claim.lets]
    if expanded is not body:
        general = discharge(transport(assume(expanded), claim.expansion(body)), [*equations, expanded])
        identities = [trivially(substitute(equation, values)) for equation in equations]
        proof = apply(generalize(general, list(values)), list(values.values()), [*identities, proof])
    goal = conjunction([*equations, body])
    for variable in reversed(values):
        goal = s.exists(variable, goal)
    return exists_intro(goal, list(values.values()), proof) if values else propagate(goal, [proof])
