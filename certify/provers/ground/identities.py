"""Equations between atoms that congruence alone would miss, stated before the nonlinear methods run."""

from contextlib import suppress
from functools import cache

from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.normal import is_numeric, meaning, polynomial
from certify.kernel.terms import Term
from certify.kernel.types import REAL
from certify.provers.atoms import atoms_of
from certify.provers.expressions import inverse
from certify.provers.ground.conditionals import first_conditional, split_on
from certify.provers.ground.equality import add_congruence
from certify.provers.ground.solver import Solver
from certify.provers.search import MissingLemmaError

_PRIME = (1 << 31) - 1


def _state(solver: Solver, name: str, *arguments: Term) -> None:
    if solver.once(name, *arguments):
        with suppress(MissingLemmaError):
            solver.add_theorem(solver.search.use(name, *arguments))


def factor_absolute_values(solver: Solver) -> None:
    """The absolute value of a product is the product of the absolute values."""
    for term in solver.objects():
        if term.symbol is s.ABS and term.type is REAL and any(len(m) > 1 for m in polynomial(term.args[0])):
            symbol, args = term.args[0].symbol, term.args[0].args
            if symbol is s.MUL:
                _state(solver, "algebra.abs-product", *args)
            elif symbol is s.DIV:
                _state(solver, "algebra.abs-product", args[0], inverse(args[1]))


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
            if atoms[atom].symbol is s.DIV:
                value = value / (_fingerprint(atoms[atom].args[1]) or 1)
            else:
                value = value * pow(atom + _PRIME // 3, 65537, _PRIME)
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
            if side.symbol in (s.EXP, s.LOG):
                _state(solver, "analysis.log-exp" if side.symbol is s.EXP else "foundations.log", side.args[0])
