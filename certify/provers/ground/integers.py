"""Rounding: the bounds of `floor` and `ceil`, and branching on integers that the model leaves fractional."""

from collections.abc import Iterator, Mapping

from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.normal import ONE, Monomial, Polynomial, add
from certify.kernel.terms import Term, number
from certify.kernel.types import INT
from certify.provers.atoms import content, scaled
from certify.provers.ground.reasons import Belief
from certify.provers.ground.solver import Solver

_BRANCHES, _NONLINEAR_BRANCHES = 12, 20
_SMALL = 8  # a gap between integers further out than this is unlikely to matter


def bound_roundings(solver: Solver) -> None:
    for term in solver.objects():
        if (term.symbol is s.FLOOR or term.symbol is s.CEIL) and solver.once(bound_roundings, term):
            name = "foundations.floor" if term.symbol is s.FLOOR else "foundations.ceil"
            solver.add_theorem(solver.search.use(name, term.args[0]))


def _fractional(solver: Solver) -> list[Monomial]:
    return [m for m in solver.monomials() if solver.atoms.is_integer(m) and solver.value({m: ONE}).q != 1]


def _branch(solver: Solver, form: Polynomial) -> None:
    solver.settle(s.LE(solver.atoms.term(form, INT), number(int(solver.value(form).floor()), INT)))


def branch_on_integers(solver: Solver) -> None:
    if (fractional := _fractional(solver)) and solver.allow(branch_on_integers, _BRANCHES):
        _branch(solver, {fractional[0]: ONE})


def check_divisibility(solver: Solver) -> None:
    if _fractional(solver) and (form := _indivisible(solver)) and solver.allow(check_divisibility, _BRANCHES):
        _branch(solver, form)


def _indivisible(solver: Solver) -> Polynomial | None:
    """A form with integer coefficients that the equations between integers, stated or forced, fix at a fraction."""
    equations = []
    for _, found in solver.comparisons():
        is_tight = found.step and found.relation != "!=" and solver.value(found.form) == found.lower
        if is_tight and (found.relation == "==" or not solver.allows({**found.form, (): -found.lower}, strict=True)):
            equations.append(found.form)
    while equations:
        forms = [scaled(form, 1 / content(form.values())) for form in equations if form]
        for form in forms:
            if solver.value(form).q != 1:
                return form
        pivots = [(form, m) for form in forms for m, coefficient in form.items() if abs(coefficient) == 1]
        if not pivots:
            break
        solved, m = pivots[0]
        equations = [add(form, solved, -form[m] / solved[m]) if m in form else form for form in forms]
    return None


def split_integers(solver: Solver, aim: Belief, witness: Mapping[Term, fmpq] | None) -> bool:
    """Split so as to exclude a real solution of a nonlinear case; without one, go through the small integers."""
    cuts = _cuts_through(solver, witness) if witness else _small_cuts(aim)
    for form, limit in cuts:
        is_open = solver.allows({**form, (): fmpq(-limit - 1)}) and solver.allows(
            {**scaled(form, -ONE), (): fmpq(limit)}
        )
        if is_open and solver.allow(split_integers, _NONLINEAR_BRANCHES):
            solver.settle(s.LE(solver.atoms.term(form, INT), number(limit, INT)))
            return True
    return False


def _cuts_through(solver: Solver, witness: Mapping[Term, fmpq]) -> Iterator[tuple[Polynomial, int]]:
    """Remainders such as `n - 2*floor(n/2)` come first, then roundings, then variables."""
    atoms = solver.atoms
    remainders = [
        scaled(comparison.form, 1 / comparison.step)
        for belief, comparison in solver.comparisons()
        if comparison.step and belief.causes and belief.causes[0].is_consequent and not belief.levels
    ]
    integers = [atom for atom, term in atoms.terms.items() if term.type is INT]
    singles: list[Polynomial] = [{(atom,): ONE} for atom in sorted(integers, key=lambda atom: not atoms[atom].args)]
    for form in (*remainders, *singles):
        if all(len(monomial) == 1 and atoms[monomial[0]] in witness for monomial in form):
            value = sum((coefficient * witness[atoms[atom]] for (atom,), coefficient in form.items()), fmpq(0))
            if abs(value) < _SMALL and (value.q != 1 or len(form) > 1):
                yield form, int(value.floor())
                yield form, int(value.ceil()) - 1


def _small_cuts(aim: Belief) -> Iterator[tuple[Polynomial, int]]:
    comparison = aim.literal.comparison
    for limit in sorted(range(-_SMALL // 2, _SMALL // 2), key=abs):
        for atom in comparison.atoms if comparison and comparison.step else ():
            yield {(atom,): ONE}, limit
