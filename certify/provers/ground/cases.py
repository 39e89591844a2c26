"""Nonlinear reasoning about one case of the solver's search, whose linear model nothing else has broken."""

from collections.abc import Sequence
from functools import partial

from certify.kernel import symbols as s
from certify.kernel.logic import assume
from certify.kernel.normal import ONE, Polynomial
from certify.kernel.terms import Term
from certify.kernel.theorem import Theorem
from certify.provers.atoms import scaled
from certify.provers.derived import by_contradiction
from certify.provers.expressions import ZERO_TERM, real
from certify.provers.ground import algebra
from certify.provers.ground.equality import split_equation
from certify.provers.ground.facts import AbsurdError, Fact, Part, Sign, contradiction, deduce, stated
from certify.provers.ground.integers import split_integers
from certify.provers.ground.products import refute_by_products
from certify.provers.ground.reasons import Belief
from certify.provers.ground.relevance import OPERATIONS, inner_atoms, nearby, reach
from certify.provers.ground.signs import Signs
from certify.provers.ground.solver import Solver
from certify.provers.search import Search

_WIDE, _NARROW = 24, 8  # atoms beyond the goal's own that the linear programs, and the algebra, take on
_PRODUCTS, _PRODUCT_WORK = 250, 250
_SIDE_WORK = 60
_AIMS = 3


class Case:
    """The comparisons believed, with the definitions of the inverses, roots, exponentials and so on near the goal."""

    def __init__(self, solver: Solver, beliefs: Sequence[Belief], passes: Sequence[algebra.Pass]) -> None:
        self.solver, self.atoms, self.search, self.passes = solver, solver.atoms, solver.search, passes
        self.facts = {belief: belief.bound() for belief in beliefs}
        self.aims = _aims(beliefs)
        self._unequal = {self.facts[aim] for aim in self.aims if aim.denies_equation}
        self.signs = Signs(self.atoms, self.facts.values(), self.search)
        self.signs.laws = lambda atom: self._apply_laws([atom])
        self._transcendental = False
        start = set[int]().union(*[reach(self.facts[aim].polynomial, self.atoms) for aim in self.aims[:_AIMS]])
        near = set(nearby(start, list(self.facts.values()), self.atoms, _WIDE))
        self.near = [
            belief
            for belief in dict.fromkeys([*self.aims, *beliefs])
            if self.facts[belief] in near or belief in self.aims
        ]
        for belief in self.near:
            for side in belief.literal.core.args:
                self.signs.explore(side)
        terms = [belief.literal.core for belief in self.near]
        if self._transcendental:
            self._apply_laws(terms)
        if self.signs.retry(self._side_condition) and self._transcendental:
            self._apply_laws(terms)

    def _apply_laws(self, terms: Sequence[Term]) -> None:
        from certify.provers.analytic import laws

        self._transcendental = True
        self.signs.add_theorems(laws.instances(terms, self.signs.prove, self.search))

    def _side_condition(self, term: Term, strict: bool) -> Sign | None:
        claims = [(1, s.GT), (-1, s.LT)] if strict else [(1, s.GE)]
        for direction, relation in claims:
            claim = relation(real(term), ZERO_TERM)
            problem = self.problem(stated(s.NOT(claim), assume(s.NOT(claim))), _NARROW // 2)
            passes = self.passes[:2]
            if absurd := self.search.attempt(
                _SIDE_WORK + sum(stage.work for stage in passes), partial(problem.refute, passes)
            ):
                return Sign(direction, stated(claim, by_contradiction(claim, absurd)))
        return None

    def problem(self, denial: Fact[Polynomial], room: int, without: object = None) -> algebra.Problem:
        others = [fact for fact in self.signs.facts if fact not in (denial, without) and fact not in self._unequal]
        start = reach(denial.polynomial, self.atoms)
        facts = nearby(start, others, self.atoms, room)
        for atom in self.atoms.within(denial.polynomial, *[fact.polynomial for fact in facts]):
            if sign := self.signs.of(self.atoms[atom]):
                facts.append(sign.fact)
        return algebra.Problem(denial, facts, self.atoms)

    def by_products(self, search: Search) -> Theorem | None:
        aims = [self.facts[aim] for aim in self.aims]
        start = set[int]().union(*[reach(aim.polynomial, self.atoms) for aim in aims])
        facts = list(dict.fromkeys([*aims, *nearby(start, self.signs.facts, self.atoms, _WIDE)]))
        parts = refute_by_products(facts, self.atoms, lambda atom: self.signs.of(self.atoms[atom]), search, _PRODUCTS)
        return contradiction(parts, self.atoms.term) if parts else None

    def by_algebra(self) -> Theorem | None:
        for aim in self.aims[:_AIMS]:
            sizes, witness = set(), None
            for room in (2, _NARROW) if len(self.passes) > 1 else (_NARROW // 2,):
                problems = self._problems(aim, room)
                if len(problems[0].facts) not in sizes:
                    sizes.add(len(problems[0].facts))
                    passes = () if _is_inequation(aim) else self.passes  # unless it is an identity, it will be split
                    work = sum(stage.work for stage in self.passes) * 3 // 2
                    for problem in problems:
                        if absurd := self.search.attempt(work, partial(problem.refute, passes)):
                            return absurd
                    witness = problem.witness
            if len(self.passes) > 1 and split_integers(self.solver, aim, witness):
                break
        return None

    def _problems(self, aim: Belief, room: int) -> list[algebra.Problem]:
        """An equation fails if one of its sides is the larger, or if using it makes the other facts clash."""
        fact = self.facts[aim]
        if fact.relation != "==":
            return [self.problem(fact, room)]
        halves = [deduce(scaled(fact.polynomial, sign), [Part(sign, [fact])], self.atoms.term) for sign in (ONE, -ONE)]
        return [*[self.problem(half, room, fact) for half in halves], self.problem(halves[0], room)]


def _aims(beliefs: Sequence[Belief]) -> list[Belief]:
    """What the contradiction is likeliest to need: what follows from denying the goal, then the cases chosen."""
    chosen = [b for b in beliefs if (b.levels & 1 and not b.literal.is_equation if b.is_consequent else b.levels)]
    ranked = sorted(chosen, key=lambda b: (not b.levels & 1, b.literal.is_equation, not _is_curved(b)))
    return [b for b in ranked if b.levels & 1 or _is_curved(b)] or [b for b in reversed(beliefs) if _is_curved(b)]


def _is_inequation(belief: Belief) -> bool:
    return belief.literal.core.symbol is s.EQ and not belief.literal.holds


def _is_curved(belief: Belief) -> bool:
    comparison = belief.literal.comparison
    return comparison is not None and (
        any(len(monomial) > 1 for monomial in comparison.form)
        or any(atom.symbol in OPERATIONS for atom in comparison.atoms.values())
    )


def refute_by_bounds(solver: Solver) -> None:
    """Try products before the splits on several absolute values, minima and maxima: their bounds often suffice."""
    beliefs = [belief for belief, _ in solver.comparisons()]
    aimed = [term for belief in beliefs if belief.levels & 1 for term in belief.literal.objects]
    if sum(term.symbol in (s.ABS, s.MIN, s.MAX) for term in aimed) > 1 and solver.once(refute_by_bounds):
        _refute(solver, beliefs, ())


def settle_guards(solver: Solver) -> None:
    """Split on an open condition such as that of `x > 0 -> y <= 1/x`, since it may be what defines a term."""
    inside = {atom for term in solver.objects() if term.symbol in OPERATIONS for atom in inner_atoms(term)}
    for belief in list(solver.beliefs.values()) if inside else ():
        for option in belief.literal.options:
            bound = option.comparison
            is_guard = bound and len(bound.form) == 1 and inside.issuperset(bound.atoms)
            if is_guard and solver.beliefs.keys().isdisjoint((option.key, -option.key)):
                solver.settle(option.term)
                return


def _refute(solver: Solver, beliefs: Sequence[Belief], passes: Sequence[algebra.Pass]) -> None:
    if not any(map(_is_curved, beliefs)):
        return
    try:
        case = Case(solver, beliefs, passes)
        absurd = solver.search.attempt(_PRODUCT_WORK, case.by_products) or (case.by_algebra() if passes else None)
    except AbsurdError as error:
        absurd = error.proof
    if absurd:
        solver.refuted(absurd)


def refute_case(passes: Sequence[algebra.Pass], solver: Solver) -> None:
    beliefs = [belief for belief, _ in solver.comparisons()]
    _refute(solver, beliefs, passes)
    for belief in beliefs if any(map(_is_curved, beliefs)) else ():
        if belief.levels & 1 and _is_inequation(belief):
            split_equation(solver, belief.literal.core)
