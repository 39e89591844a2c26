"""Rounding: the bounds of `floor` and `ceil`, and branching on integers that the model leaves fractional."""

from certify.kernel import symbols as s
from certify.kernel.normal import ONE
from certify.kernel.terms import number
from certify.kernel.types import INT
from certify.provers.ground.solver import Solver

_BRANCHES = 12


def bound_roundings(solver: Solver) -> None:
    for term in solver.objects():
        if (term.symbol is s.FLOOR or term.symbol is s.CEIL) and solver.once(bound_roundings, term):
            name = "foundations.floor" if term.symbol is s.FLOOR else "foundations.ceil"
            solver.add_theorem(solver.search.use(name, term.args[0]))


def branch_on_integers(solver: Solver) -> None:
    for monomial in solver.monomials():
        if solver.atoms.is_integer(monomial) and (value := solver.value({monomial: ONE})).q != 1:
            if solver.allow(branch_on_integers, _BRANCHES):
                solver.settle(s.LE(solver.atoms.product(monomial, INT), number(int(value.floor()), INT)))
            return
