"""Rounding: the bounds of `floor` and `ceil`, and branching on integers that the model leaves fractional."""

from collections.abc import Sequence

from certify.kernel import symbols as s
from certify.kernel.normal import ONE, Monomial, Polynomial, add
from certify.kernel.terms import number
from certify.kernel.types import INT
from certify.provers.ground.atoms import content, scaled
from certify.provers.ground.solver import Solver

_BRANCHES = 12


def bound_roundings(solver: Solver) -> None:
    for term in solver.objects():
        if (term.symbol is s.FLOOR or term.symbol is s.CEIL) and solver.once(bound_roundings, term):
            name = "foundations.floor" if term.symbol is s.FLOOR else "foundations.ceil"
            solver.add_theorem(solver.search.use(name, term.args[0]))


def branch_on_integers(solver: Solver) -> None:
    monomials = [monomial for monomial in solver.monomials() if solver.atoms.is_integer(monomial)]
    fractional = next((m for m in monomials if solver.value({m: ONE}).q != 1), None)
    if fractional and solver.allow(branch_on_integers, _BRANCHES):
        form = _indivisible(solver, monomials) or {fractional: ONE}
        solver.settle(s.LE(solver.atoms.term(form, INT), number(int(solver.value(form).floor()), INT)))


def _indivisible(solver: Solver, monomials: Sequence[Monomial]) -> Polynomial | None:
    """A form with integer coefficients that the equations between integers fix at a fraction."""
    equations = [{m: ONE} for m in monomials if solver.linear.is_fixed(m)]
    equations += [found.form for _, found in solver.comparisons() if found.relation == "==" and found.step]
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
