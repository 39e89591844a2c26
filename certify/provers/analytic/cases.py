"""Splitting a domain: where the two sides touch, where a slope or a coefficient changes sign, where bounds cross."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import combinations

from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.logic import discharge, propagate
from certify.kernel.terms import Term, Var, number, substitute
from certify.kernel.theorem import Theorem
from certify.provers.analytic import polynomials as poly
from certify.provers.analytic.agenda import FAILURES, Move
from certify.provers.analytic.domain import Domain, Part
from certify.provers.analytic.facts import Fact, fact_of, release
from certify.provers.analytic.shapes import functions, logarithms, weight
from certify.provers.expressions import ONE_TERM, ZERO_TERM


def _mirrored(domain: Domain, goal: Fact, proof: Theorem) -> Theorem | None:
    """The goal from its proof on a mirror image of the domain: under `1 - x` or `-x` for each `x`, or a swap."""
    variables = poly.variables_of(goal.term, *proof.hypotheses)
    mirrors: list[dict[Var, Term]] = [{x: s.SUB(end, x) for x in variables} for end in (ONE_TERM, ZERO_TERM)]
    mirrors += [{x: y, y: x} for x, y in combinations(poly.variables_of(goal.term), 2)]
    for mirror in mirrors:
        needed = [fact_of(substitute(hypothesis, mirror)) for hypothesis in poly.ordered(proof.hypotheses)]
        if all(domain.samples.holds(*fact) for fact in needed) and domain.samples.vanishes(
            s.SUB(goal.term, substitute(goal.term, mirror))
        ):
            with suppress(*FAILURES):
                return domain.derive(goal, [Part([domain.adopt(proof, mirror)])])
    return None


def split(domain: Domain, goal: Fact, term: Term) -> Theorem:
    """The goal, where `term >= 0` and where `term < 0`."""
    above = Fact(poly.tidy(term), False)
    first = domain.assuming(above).prove(*goal)
    if above.proposition not in first.hypotheses:
        return first
    below = domain.assuming(above.negation)
    second = release(_mirrored(below.domain, goal, first) or below.domain.prove(*goal), below.reasons)
    if above.negation.proposition not in second.hypotheses:
        return second
    cases = (first, above), (second, above.negation)
    return propagate(goal.proposition, [discharge(proof, [case.proposition]) for proof, case in cases])


def split_move(domain: Domain, goal: Fact, term: Term, cost: float, name: str) -> Iterator[Move]:
    signs = domain.samples.signs(term)
    if 1 in signs and -1 in signs and domain.samples.is_defined(term):
        changing = [base for base, _ in poly.factored(term).powers if not domain.sign(base)]
        cut = changing[0] if len(changing) == 1 else term
        yield Move(cost, name, partial(split, domain, goal, cut), cut)


@cache
def landmarks(term: Term, variable: Var) -> tuple[Term, ...]:
    """Values of the variable at which something in the term simplifies."""
    others = [other for other in poly.variables_of(term) if other is not variable]
    found = [ZERO_TERM, ONE_TERM, *others, number(fmpq(1, 2)), number(-1)]
    found += [value for other in others for value in (s.SUB(ONE_TERM, other), s.NEG(other))]
    arguments = [poly.beneath(atom) or atom.args[0] for atom in functions(term)]
    equations = [s.SUB(a, b) for a, b in combinations([*arguments[:8], ONE_TERM], 2)]
    equations += [s.SUB(logarithm.argument, ONE_TERM) for logarithm in logarithms(term)]
    for equation in equations:
        for base, exponent in poly.factored(equation).powers if variable in equation.free else ():
            if exponent > 0 and (root := poly.root_of(base, variable)):
                found.append(root)
    return tuple(dict.fromkeys(map(poly.tidy, found)))


def zeros(domain: Domain, term: Term, variable: Var, candidates: tuple[Term, ...]) -> Iterator[Term]:
    """The candidates inside the domain at which the term vanishes."""
    for value in candidates:
        signs = domain.samples.signs(s.SUB(variable, value))
        if 1 in signs and -1 in signs and domain.samples.vanishes(substitute(term, {variable: value})):
            yield value


def touching_points(domain: Domain, goal: Fact) -> Iterator[Move]:
    for variable in poly.variables_of(goal.term):
        for value in zeros(domain, goal.term, variable, landmarks(goal.term, variable)):
            cost = 0.45 * weight(goal.term) + 0.1 * (not value.free) * (len(goal.term.free) > 1)
            yield from split_move(domain, goal, s.SUB(variable, value), cost, "a split at a touching point")


def crossings(domain: Domain, goal: Fact) -> Iterator[Move]:
    """Split where the tighter of two bounds changes, or where the coefficient of a function changes sign."""
    cost = weight(goal.term) + 4
    for variable in poly.variables_of(goal.term):
        for first, second in combinations(domain.bounds(variable), 2):
            if first.side == second.side:
                yield from split_move(domain, goal, s.SUB(first.value, second.value), cost, "a split between bounds")
    for coefficient in poly.collect(goal.term, lambda atom: atom in functions(goal.term)).values():
        for base, exponent in poly.factored(coefficient).powers:
            if exponent % 2 and poly.solvable(base):
                yield from split_move(domain, goal, base, cost + 2, "a split on a sign")
    for variable in poly.variables_of(goal.term):
        if not domain.bounds(variable):
            yield from split_move(domain, goal, variable, cost + 3, "a split on a sign")
