"""Nonlinear reasoning about one case of the solver's search, whose linear model nothing else has broken."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial

from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.logic import assume
from certify.kernel.normal import Polynomial, is_numeric, meaning, polynomial
from certify.kernel.terms import Term, number
from certify.kernel.theorem import Theorem
from certify.kernel.types import INT, REAL
from certify.provers.derived import by_contradiction
from certify.provers.ground import algebra
from certify.provers.ground.atoms import ZERO_TERM, atoms_of, real
from certify.provers.ground.conditionals import first_conditional, split_on
from certify.provers.ground.equality import add_congruence, split_equation
from certify.provers.ground.facts import Fact, Sign, contradiction, stated
from certify.provers.ground.products import refute_by_products
from certify.provers.ground.reasons import Belief
from certify.provers.ground.relevance import OPERATIONS, nearby, reach
from certify.provers.ground.signs import AbsurdError, Signs
from certify.provers.ground.solver import Solver, Theory
from certify.provers.search import MissingLemmaError, Search

_WIDE, _NARROW = 24, 8  # atoms beyond the goal's own that the linear programs, and the algebra, take on
_PRODUCTS, _PRODUCT_WORK = 250, 250
_SIDE_WORK = 60
_AIMS = 3
_PRIME = (1 << 31) - 1
_INTEGER_SPLITS = 16


class Case:
    """The comparisons believed, with the definitions of the inverses, roots, exponentials and so on near the goal."""

    def __init__(self, solver: Solver, beliefs: Sequence[Belief], passes: Sequence[algebra.Pass]) -> None:
        self.solver, self.atoms, self.search, self.passes = solver, solver.atoms, solver.search, passes
        self.facts = {belief: belief.bound() for belief in beliefs}
        self.aims = _aims(beliefs)
        self._unequal = {
            self.facts[b] for b in self.aims if b.levels == 1 and b.literal.core.symbol is s.EQ and not b.literal.holds
        }
        self.signs = Signs(self.atoms, self.facts.values(), self.search)
        self.signs.harder = self._side_condition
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
        if self._transcendental:
            self._apply_laws([belief.literal.core for belief in self.near])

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

    def problem(self, denial: Fact[Polynomial], room: int) -> algebra.Problem:
        others = [fact for fact in self.signs.facts if fact is not denial and fact not in self._unequal]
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
        for aim in [aim for aim in self.aims if self.facts[aim].relation != "=="][:_AIMS]:
            passes = () if aim.literal.core.symbol is s.EQ else self.passes  # an equation is split if it is no identity
            sizes, witness = set(), None
            for room in (2, _NARROW) if len(self.passes) > 1 else (_NARROW // 2,):
                problem = self.problem(self.facts[aim], room)
                if len(problem.facts) not in sizes:
                    sizes.add(len(problem.facts))
                    work = sum(stage.work for stage in self.passes) * 3 // 2
                    if absurd := self.search.attempt(work, partial(problem.refute, passes)):
                        return absurd
                    witness = problem.witness
            if len(self.passes) > 1 and self._split_integers(witness):
                break
        return None

    def _split_integers(self, witness: dict[Term, fmpq] | None) -> bool:
        for term, value in sorted((witness or {}).items(), key=lambda item: not item[0].args):
            if term.type is INT and value.q != 1 and abs(value) < 8 and self.solver.allow(Case, _INTEGER_SPLITS):
                self.solver.settle(s.LE(term, number(int(value.floor()), INT)))
                return True
        return False


def _aims(beliefs: Sequence[Belief]) -> list[Belief]:
    """What the contradiction is likeliest to need: what follows from denying the goal, then the cases chosen."""
    chosen = [
        b for b in beliefs if b.levels and not (b.lemma and b.literal is b.lemma.options[-1] and not b.levels & 1)
    ]
    ranked = sorted(chosen, key=lambda belief: (not belief.levels & 1, not _is_curved(belief)))
    return [b for b in ranked if b.levels & 1 or _is_curved(b)] or [b for b in reversed(beliefs) if _is_curved(b)]


def _is_curved(belief: Belief) -> bool:
    comparison = belief.literal.comparison
    return comparison is not None and (
        any(len(monomial) > 1 for monomial in comparison.form)
        or any(atom.symbol in OPERATIONS for atom in comparison.atoms.values())
    )


def resolve_conditionals(solver: Solver) -> None:
    """Give every conditional its value, also those that so far stood only inside products or other atoms."""
    for term in solver.objects():
        if is_numeric(term) and first_conditional(term):
            split_on(solver, term)


@cache
def _fingerprint(term: Term) -> fmpq:
    """The value at an arbitrary point, with inverses taken at face value."""
    total, atoms = fmpq(0), atoms_of(term)
    for monomial, value in polynomial(term).items():
        for atom in monomial:
            is_inverse = atoms[atom].symbol is s.DIV
            value = (
                value / (_fingerprint(atoms[atom].args[1]) or 1)
                if is_inverse
                else value * (pow(atom, 7, _PRIME) + _PRIME)
            )
        total += value
    return total


def equate_quotients(solver: Solver) -> None:
    """Congruence for arguments that are equal as rational functions."""
    seen: dict[object, Term] = {}
    for term in solver.objects():
        if term.symbol is not s.DIV and not first_conditional(term) and any(arg.type is REAL for arg in term.args):
            key = term.head, *[str(_fingerprint(arg)) if arg.type is REAL else meaning(arg) for arg in term.args]
            other = seen.setdefault(key, term)
            if meaning(other) != meaning(term) and solver.once(equate_quotients, term, other):
                add_congruence(solver, term, other)


def invert_exponentials(solver: Solver) -> None:
    """Where an equation gives a name to `exp(y)` or `log(y)`, state the inverse law, for congruence to use."""
    symbols = {term.symbol for term in solver.objects()}
    for belief, comparison in solver.comparisons() if s.EXP in symbols and s.LOG in symbols else ():
        for side in belief.literal.core.args if comparison.relation == "==" and belief.lemma is None else ():
            if side.symbol in (s.EXP, s.LOG) and solver.once(invert_exponentials, side):
                name = "analysis.log-exp" if side.symbol is s.EXP else "foundations.log"
                with suppress(MissingLemmaError):
                    solver.add_theorem(solver.search.use(name, side.args[0]))


PREPARATIONS: tuple[Theory, ...] = (resolve_conditionals, equate_quotients, invert_exponentials)


def refute_case(passes: Sequence[algebra.Pass], solver: Solver) -> None:
    beliefs = [belief for belief, _ in solver.comparisons()]
    if not any(map(_is_curved, beliefs)):
        return
    try:
        case = Case(solver, beliefs, passes)
        absurd = solver.search.attempt(_PRODUCT_WORK, case.by_products) or case.by_algebra()
    except AbsurdError as error:
        absurd = error.proof
    if absurd:
        solver.refuted(absurd)
    for belief, comparison in solver.comparisons():
        if comparison.relation == "!=" and belief.levels & 1:
            split_equation(solver, belief.literal.core)
