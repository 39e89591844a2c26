"""Propositions as the solver sees them: conjunctions, disjunctions, bounds on polynomials and opaque atoms."""

from functools import cache, cached_property

from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.arithmetic import constraint
from certify.kernel.normal import TRUTH, ZERO, Polynomial, is_numeric, meaning
from certify.kernel.terms import Term
from certify.kernel.types import INT, PROP
from certify.provers.atoms import atoms_of, content
from certify.provers.derived import negate


class Comparison:
    """`polynomial relation 0`, also written as bounds on `form`, its part without the constant.

    If the form takes only integer multiples of `step`, the bounds are rounded to those.
    """

    __slots__ = ("atoms", "form", "lower", "polynomial", "relation", "rounded", "step", "strict", "upper")

    def __init__(self, polynomial: Polynomial, relation: str, sides: tuple[Term, ...]) -> None:
        self.polynomial, self.relation = polynomial, relation
        self.atoms = {**atoms_of(sides[0]), **atoms_of(sides[1])}
        self.form = {monomial: coefficient for monomial, coefficient in polynomial.items() if monomial}
        limit = -polynomial.get((), ZERO)
        self.lower: fmpq = limit
        self.upper: fmpq | None = limit if relation == "==" else None
        self.strict, self.rounded, self.step = relation == ">", False, ZERO
        if all(self.atoms[atom].type is INT for monomial in self.form for atom in monomial):
            self.step = content(self.form.values())
            steps = limit / self.step
            if relation != "!=" and (self.strict or steps.q != 1):
                self.lower, self.strict, self.rounded = (steps.floor() + 1) * self.step, False, True
                self.upper = None if self.upper is None else self.lower - self.step


class Literal:
    """A proposition under its signed meaning, `key`. `parts` all hold, or one of `options` does."""

    def __init__(self, term: Term, core: Term, holds: bool) -> None:
        self.term, self.core, self.holds = term, core, holds
        self.key = meaning(term)
        self.parts: tuple[Literal, ...] = ()
        self.options: tuple[Literal, ...] = ()
        self.comparison: Comparison | None = None

    @cached_property
    def negation(self) -> "Literal":
        return literal(negate(self.term))

    @cached_property
    def is_atomic(self) -> bool:
        return not self.parts and not self.options and abs(self.key) != TRUTH

    @property
    def is_equation(self) -> bool:
        return self.core.symbol is s.EQ and self.holds

    @cached_property
    def objects(self) -> tuple[Term, ...]:
        """The opaque terms in an atomic proposition, outside binders, innermost first."""
        if self.comparison:
            return tuple(dict.fromkeys(inner for atom in self.comparison.atoms.values() for inner in _objects(atom)))
        return _objects(self.core) if self.is_atomic else ()


@cache
def _objects(term: Term) -> tuple[Term, ...]:
    found: list[Term] = []
    for arg in term.args if term.symbol not in (s.IF, s.FORALL, s.EXISTS) else ():
        if arg.type is not PROP:
            for part in atoms_of(arg).values() if is_numeric(arg) else [arg]:
                found += _objects(part)
    return (*dict.fromkeys(found), term)


@cache
def literal(term: Term) -> Literal:
    core, holds = term, True
    while core.symbol is s.NOT:
        core, holds = core.args[0], not holds
    result = Literal(term, core, holds)
    if abs(result.key) == TRUTH:
        return result
    symbol, args = core.symbol, core.args
    if symbol is s.EQ and args[0].type is PROP:
        symbol, args = s.AND, (s.IMPLIES(*args), s.IMPLIES(args[1], args[0]))
    if symbol is s.IMPLIES:
        symbol, args = s.OR, (negate(args[0]), args[1])
    if symbol is s.AND or symbol is s.OR:
        halves = [literal(arg if holds else negate(arg)) for arg in args]
        for half in halves:
            if half.key == result.key:
                return half
        if (symbol is s.AND) == holds:
            result.parts = tuple(part for half in halves for part in half.parts or [half])
        else:
            result.options = tuple(option for half in halves for option in half.options or [half])
    elif found := constraint(term):
        result.comparison = Comparison(found.polynomial, found.relation, args)
    return result
