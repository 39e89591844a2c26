"""From comparisons between any numbers to comparisons between smooth functions of real variables.

A problem is a list of theorems, the first being the goal's denial. Solving it means deriving `false` from them.
"""

from collections.abc import Iterator, Sequence
from functools import cache

from certify.kernel import symbols as s
from certify.kernel.arithmetic import constraint
from certify.kernel.intervals import enclosure
from certify.kernel.logic import apply, assume, discharge, generalize
from certify.kernel.normal import is_numeric, meaning
from certify.kernel.terms import Term, Var, app, number, substitute, var
from certify.kernel.theorem import Theorem
from certify.kernel.types import INT, REAL
from certify.provers.analytic import polynomials as poly
from certify.provers.analytic.agenda import StuckError, required
from certify.provers.analytic.constants import PRECISIONS, is_moderate
from certify.provers.analytic.domain import AUXILIARY
from certify.provers.analytic.prover import Prover
from certify.provers.analytic.real_problem import RealProblem, linearly, rewritten
from certify.provers.atoms import Atoms, atoms_of
from certify.provers.derived import by_cases, fresh, negate, same, symmetric
from certify.provers.expressions import ONE_TERM, RELATIONS, ZERO_TERM, real, sum_of, value_of
from certify.provers.ground.conditionals import branches, resolve
from certify.provers.search import Search

_SMOOTH = (s.DIV, s.POW, s.RPOW, s.SQRT, s.EXP, s.LOG, s.COSH, s.SINH, s.TANH, s.PI)
_ROUNDINGS = (s.FLOOR, s.CEIL)
_CONDITIONALS = (s.ABS, s.MIN, s.MAX, s.IF)
_FEW_FACTS, _MOST_FACTS, _MOST_UNKNOWNS = 10, 40, 16


def _is_known(atom: Term) -> bool:
    """Whether the atom is a built-in function of numbers."""
    args = atom.args[1:] if atom.symbol is s.IF else atom.args
    return atom.symbol in (*_SMOOTH, *_ROUNDINGS, *_CONDITIONALS) and all(map(is_numeric, args))


@cache
def _atoms(term: Term) -> tuple[Term, ...]:
    """Those of a number or a comparison, and those inside its built-in functions, innermost first."""
    if not is_numeric(term):
        return tuple(atom for side in _sides(term) for atom in _atoms(side)) if constraint(term) else ()
    found: list[Term] = []
    for atom in atoms_of(term).values():
        found += [inner for arg in atom.args for inner in _atoms(arg)] if _is_known(atom) else []
        found.append(atom)
    return tuple(dict.fromkeys(found))


def _sides(comparison: Term) -> tuple[Term, ...]:
    return _sides(comparison.args[0]) if comparison.symbol is s.NOT else comparison.args


def _unknowns(theorem: Theorem) -> set[int]:
    return {meaning(real(atom)) for atom in _atoms(theorem.conclusion) if not _is_known(atom)}


def integer_powers(problem: Sequence[Theorem], search: Search) -> Iterator[Theorem]:
    """Equations that give each natural power of an integer as a power of a real number."""
    for atom in dict.fromkeys(atom for theorem in problem for atom in _atoms(theorem.conclusion)):
        if atom.symbol is s.POW and atom.type is INT and _is_known(atom):
            natural = linearly(s.GE(atom.args[1], number(0, INT)), problem, search)
            yield from [search.use("foundations.pow-int", *atom.args, natural)] if natural else []


def selections(denial: Theorem, facts: Sequence[Theorem]) -> Iterator[list[Theorem]]:
    """Ever larger problems, by how closely the facts are tied to the goal."""
    unknowns = _unknowns(denial) or {unknown for fact in facts for unknown in _unknowns(fact)}
    found: list[list[Theorem]] = []
    for _ in range(4):
        chosen = [fact for fact in facts if _unknowns(fact) <= unknowns]
        if len(unknowns) <= _MOST_UNKNOWNS and len(chosen) <= _MOST_FACTS and chosen not in found:
            found.append(chosen)
        unknowns = unknowns.union(*[_unknowns(fact) for fact in facts if _unknowns(fact) & unknowns])
    for chosen, larger in zip(found, [*found[1:], None], strict=False):
        if larger is None or len(larger) > _FEW_FACTS:
            yield [denial, *chosen]


def refute(prover: Prover, problem: Sequence[Theorem]) -> Theorem:
    """Remove conditionals, integer exponents and closed roundings, and then name what is not smooth."""
    search = prover.search
    search.spend(len(problem))
    for atom in [atom for theorem in problem for atom in _atoms(theorem.conclusion) if _is_known(atom)]:
        if atom.symbol in _CONDITIONALS:
            return _by_cases(prover, problem, atom)
        if atom.symbol is s.POW and value_of(atom.args[1]) is None and atom.type is REAL:
            base, exponent = atom.args
            cast = real(exponent)
            equation = symmetric(search.use("foundations.rpow-int", base, cast, exponent, same(cast, cast)))
            return refute(prover, rewritten(problem, equation))
        if atom.symbol in _ROUNDINGS and all(map(_is_known, _atoms(atom))):
            return refute(prover, rewritten(problem, _closed_rounding(prover, atom)))
    return _Abstraction(problem).refute(prover)


def _by_cases(prover: Prover, problem: Sequence[Theorem], conditional: Term) -> Theorem:
    condition, proofs = branches(conditional)[0], {}
    for holds, case in prover.in_turn([(True, assume(condition)), (False, assume(negate(condition)))]):
        proof = linearly(s.FALSE, [*problem, case], prover.search)
        if proof is None:
            rest = rewritten([*problem, case], resolve(conditional, holds, case, prover.search))
            proof = linearly(s.FALSE, rest, prover.search) or refute(prover, rest)
        if case.conclusion not in proof.hypotheses:
            return proof
        proofs[holds] = proof
    return by_cases(s.FALSE, condition, proofs[True], proofs[False])


def _closed_rounding(prover: Prover, atom: Term) -> Theorem:
    """Its value. What stays within an enclosure of an integer at every precision is taken to be that integer."""
    for precision in PRECISIONS:
        low, high = enclosure(atom, precision)
        if low == high:
            break
    guess = (high if atom.symbol is s.FLOOR else low).unique_fmpz() if is_moderate(low) and is_moderate(high) else None
    if guess is None:
        raise StuckError
    x, value = atom.args[0], number(int(guess))
    if atom.symbol is s.FLOOR:
        bounds = s.LE(value, x), s.LT(x, s.ADD(value, ONE_TERM))
    else:
        bounds = s.LT(s.SUB(value, ONE_TERM), x), s.LE(x, value)
    known = [discharge(refute(prover, [assume(s.NOT(bound))]), (s.NOT(bound),)) for bound in bounds]
    return required(linearly(s.EQ(atom, number(int(guess), INT)), known, prover.search))


class _Abstraction:
    """A problem with a real variable for each integer and for each atom that is not a smooth function."""

    def __init__(self, problem: Sequence[Theorem]) -> None:
        self.problem = problem
        self.values: dict[Var, Term] = {}
        self.roundings: list[Term] = []
        self._terms: dict[int, Term] = {}

    def _term(self, term: Term) -> Term:
        return sum_of(
            poly.product(tuple((self._atom(atom), count) for atom, count in powers), coefficient)
            for powers, coefficient in poly.monomials(term).items()
        )

    def _atom(self, atom: Term) -> Term:
        key = meaning(atom)
        if key in self._terms:
            return self._terms[key]
        found: Term
        if isinstance(atom, Var) or atom.symbol is s.PI:
            found = atom
        elif atom.symbol in _SMOOTH and _is_known(atom):
            found = app(atom.head, *[self._term(arg) if arg.type is REAL else arg for arg in atom.args])
        else:
            found = self._name(atom)
        self._terms[key] = found
        return found

    def _name(self, atom: Term) -> Var:
        inner = atom.args[0] if atom.symbol is s.TO_REAL else atom
        x = self._term(inner.args[0]) if inner.symbol in _ROUNDINGS else None
        name = var(inner.name, REAL) if isinstance(inner, Var) else None
        if name is None or any(name in theorem.conclusion.free for theorem in self.problem):
            name = fresh(f"{AUXILIARY}v{len(self.values)}", REAL, *self.problem)
        self.values[name] = atom
        if x and inner.symbol is s.FLOOR:
            self.roundings += s.GE(x, name), s.GT(s.ADD(name, ONE_TERM), x)
        elif x:
            self.roundings += s.GE(name, x), s.GT(s.ADD(x, ONE_TERM), name)
        return name

    def _comparison(self, proposition: Term) -> Term | None:
        found = constraint(proposition)
        if found is None:
            return None
        atoms = Atoms()
        for side in _sides(proposition):
            atoms.include(atoms_of(side))
        return RELATIONS[found.relation](poly.tidy(self._term(atoms.term(found.polynomial))), ZERO_TERM)

    def refute(self, prover: Prover) -> Theorem:
        comparisons = [self._comparison(theorem.conclusion) for theorem in self.problem]
        integers = [variable for variable, atom in self.values.items() if atom.symbol is s.TO_REAL]
        assumed = [assume(comparison) for comparison in (*comparisons, *self.roundings) if comparison]
        absurd = RealProblem(prover, integers, comparisons[0] is not None).refute(assumed)
        needed = poly.ordered(absurd.hypotheses)
        general = (
            generalize(discharge(absurd, needed), tuple(self.values)) if self.values else discharge(absurd, needed)
        )
        stated = {meaning(theorem.conclusion): theorem for theorem in self.problem}
        proofs = []
        for hypothesis in needed:
            meant = substitute(hypothesis, self.values)
            proofs.append(stated.get(meaning(meant)) or required(linearly(meant, self.problem, prover.search)))
        return apply(general, tuple(self.values.values()), proofs)
