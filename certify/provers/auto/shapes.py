"""Questions about the shape of a term, and arithmetic terms rebuilt from polynomials."""

from collections.abc import Iterable
from functools import cache

from certify.kernel import symbols as s
from certify.kernel.arithmetic import constraint
from certify.kernel.normal import ZERO, Monomial, Polynomial, is_numeric, polynomial
from certify.kernel.terms import Lam, Symbol, Term, number, subterms
from certify.kernel.types import INT, PROP, REAL, Type, signature_of
from certify.provers import atoms
from certify.provers.expressions import COMPARISONS, ONE_TERM, RING, inverse

ARITHMETIC = frozenset([*RING, s.DIV, s.POW])
QUANTIFIERS = frozenset([s.FORALL, s.EXISTS])
CONNECTIVES = frozenset([s.NOT, s.AND, s.OR, s.IMPLIES])
LOGIC = CONNECTIVES | QUANTIFIERS | frozenset(COMPARISONS)


@cache
def symbols_in(term: Term) -> frozenset[Symbol]:
    if isinstance(term, Lam):
        return symbols_in(term.body)
    return frozenset([term.symbol] if term.symbol else []).union(*[symbols_in(arg) for arg in term.args])


def is_quantified(proposition: Term) -> bool:
    """Whether a quantifier stands among the proposition's connectives."""
    if proposition.symbol in CONNECTIVES or is_equivalence(proposition):
        return any(is_quantified(arg) for arg in proposition.args)
    return proposition.symbol in QUANTIFIERS


def is_equivalence(proposition: Term) -> bool:
    return proposition.symbol is s.EQ and proposition.args[0].type is PROP


def is_predicate(proposition: Term) -> bool:
    """Whether the proposition is a defined or variable predicate applied to its arguments."""
    return proposition.symbol not in LOGIC and proposition not in (s.TRUE, s.FALSE)


@cache
def is_transparent(symbol: Symbol | None) -> bool:
    """Whether facts unfold this symbol unasked: it abbreviates a formula that quantifies over no function."""
    body = symbol.definition if symbol else None
    while isinstance(body, Lam):
        body = body.body
    if not isinstance(body, Term) or body.type is not PROP:
        return False
    return (body.symbol in LOGIC or is_transparent(body.symbol)) and not any(
        term.symbol in QUANTIFIERS and term.args and term.args[0].type.args[0].name == "fun" for term in subterms(body)
    )


def formulas_in(*terms: Term) -> set[Symbol]:
    """The symbols, in these terms and in turn in their definitions, that abbreviate a formula in numbers alone."""
    found = set()
    for symbol in {symbol for term in terms for symbol in symbols_in(term)}:
        parameters, result = signature_of(symbol.type)
        if isinstance(symbol.definition, Term) and {*parameters, result} <= {INT, REAL}:
            found |= {symbol, *formulas_in(symbol.definition)}
    return found


def quantities_in(goal: Term) -> set[Symbol]:
    """The symbols of the goal that name a number by a definition without recursion, except parts of a structure."""
    return {
        symbol
        for symbol in symbols_in(goal)
        if isinstance(symbol.definition, Term)
        and signature_of(symbol.type)[1] in (INT, REAL)
        and s.FST not in symbols_in(symbol.definition)
    }


def integer_bounds(variable: Term, propositions: Iterable[Term]) -> tuple[list[int], list[int]]:
    """The constant lower and upper bounds that some of these comparisons put on an integer."""
    (atom,) = polynomial(variable)
    lows, highs = [], []
    for bound in filter(None, map(constraint, propositions)):
        if bound.relation in (">=", ">") and bound.polynomial.keys() - {()} == {atom}:
            edge = -bound.polynomial.get((), ZERO) / bound.polynomial[atom]
            if bound.polynomial[atom] > 0:
                lows.append(int(edge.ceil()))
            else:
                highs.append(int(edge.floor()))
    return lows, highs


def factors_of(term: Term) -> list[Term]:
    if term.symbol is s.MUL:
        return [factor for arg in term.args for factor in factors_of(arg)]
    if term.symbol is s.DIV and term.args[0] is not ONE_TERM:
        return [*factors_of(term.args[0]), inverse(term.args[1])]
    return [term]


class Atoms(atoms.Atoms):
    """The atoms of some arithmetic terms or comparisons, for building terms that people may have to read."""

    def __init__(self, *terms: Term) -> None:
        super().__init__()
        pending = list(reversed(terms))
        while pending:
            term = pending.pop()
            if is_numeric(term):
                self.polynomial(term)
            elif term.symbol in LOGIC:
                pending += reversed(term.args)

    def in_order(self, monomials: Iterable[Monomial]) -> list[Monomial]:
        return sorted(monomials, key=lambda monomial: (not monomial, sorted(self.rank[atom] for atom in monomial)))

    def term(self, p: Polynomial, type: Type = REAL) -> Term:
        """The polynomial as on paper, with subtractions and the constant last."""
        total: Term | None = None
        for monomial in self.in_order(p):
            part = super().term({monomial: abs(p[monomial])}, type)
            if total is None:
                total = part if p[monomial] > 0 else s.NEG(part)
            else:
                total = (s.ADD if p[monomial] > 0 else s.SUB)(total, part)
        return total or number(0, type)

    def is_integral(self, p: Polynomial) -> bool:
        return all(value.q == 1 and self.is_integer(monomial) for monomial, value in p.items())


def tidy(term: Term) -> Term:
    """A numeric term with like terms collected."""
    return Atoms(term).term(polynomial(term), term.type)


def divide(p: Polynomial, divisor: Polynomial) -> Polynomial | None:
    """`p/divisor`, if the divisor is one monomial and divides `p`."""
    if len(divisor) != 1:
        return None
    ((factors, scale),) = divisor.items()
    result = {}
    for monomial, coefficient in p.items():
        if (rest := atoms.quotient(monomial, factors)) is None:
            return None
        result[rest] = coefficient / scale
    return result
