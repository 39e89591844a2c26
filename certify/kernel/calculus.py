"""Derivatives of the listed smooth operations, and monotonicity from the sign of a derivative."""

from typing import NamedTuple

from certify.kernel import symbols as s
from certify.kernel.errors import RuleError
from certify.kernel.normal import constant, polynomial
from certify.kernel.terms import Term, Var, number, substitute
from certify.kernel.theorem import Theorem, derive, rule
from certify.kernel.types import INT, REAL
from certify.kernel.work import spend

_ZERO, _ONE, _TWO = number(0), number(1), number(2)
_SMOOTH = (s.ADD, s.SUB, s.MUL, s.NEG, s.DIV, s.POW, s.RPOW, s.SQRT, s.EXP, s.LOG, s.COSH, s.SINH, s.TANH)


class Derivative(NamedTuple):
    """A term is continuous on any interval where the conditions `continuous` hold throughout.

    Where the conditions `smooth` hold too, inside that interval, its derivative is `slope`.
    """

    slope: Term
    continuous: tuple[Term, ...]
    smooth: tuple[Term, ...]


def _plus(a: Term, b: Term) -> Term:
    return b if a is _ZERO else a if b is _ZERO else s.ADD(a, b)


def _times(a: Term, b: Term) -> Term:
    return _ZERO if _ZERO in (a, b) else b if a is _ONE else a if b is _ONE else s.MUL(a, b)


def _minus(a: Term) -> Term:
    return a if a is _ZERO else s.NEG(a)


def _over(a: Term, b: Term) -> Term:
    return a if a is _ZERO else s.DIV(a, b)


def derivative(term: Term, variable: Var) -> Derivative:
    """Differentiate `term` as it is written. A subterm without `variable` is a constant, whatever it is."""
    if term.type is not REAL or variable.type is not REAL:
        raise RuleError("derivative", "the term and the variable must be real", term)
    slopes: dict[Term, Term] = {variable: _ONE}
    continuous: dict[Term, None] = {}
    smooth: dict[Term, None] = {}

    def slope(term: Term) -> Term:
        if variable not in term.free:
            return _ZERO
        if term not in slopes:
            spend(4)
            if term.symbol not in _SMOOTH or term.args[0].type is not REAL:
                raise RuleError("derivative", f"{variable.name} occurs under an operation that is not smooth", term)
            slopes[term] = chain_rule(term, term.args[0], term.args[-1], slope(term.args[0]), slope(term.args[-1]))
        return slopes[term]

    def chain_rule(term: Term, u: Term, v: Term, du: Term, dv: Term) -> Term:
        match term.symbol:
            case s.ADD:
                return _plus(du, dv)
            case s.SUB:
                return _plus(du, _minus(dv))
            case s.NEG:
                return _minus(du)
            case s.MUL:
                return _plus(_times(du, v), _times(u, dv))
            case s.DIV:
                if variable in v.free:
                    continuous[s.NOT(s.EQ(v, _ZERO))] = None
                return _over(_plus(du, _minus(_times(term, dv))), v)
            case s.POW:
                exponent = constant(polynomial(v))
                if exponent is None or exponent < 0:
                    continuous[s.NOT(s.EQ(u, _ZERO))] = None
                lower = s.SUB(v, number(1, INT)) if exponent is None else number(exponent - 1, INT)
                return _ZERO if exponent == 0 else _times(s.MUL(s.TO_REAL(v), s.POW(u, lower)), du)
            case s.RPOW:
                exponent = constant(polynomial(v))
                if exponent is not None and exponent > 0:
                    continuous[s.GE(u, _ZERO)] = smooth[s.GT(u, _ZERO)] = None
                else:
                    continuous[s.GT(u, _ZERO)] = None
                return _times(term, _plus(_times(dv, s.LOG(u)), _over(_times(v, du), u)))
            case s.SQRT:
                continuous[s.GE(u, _ZERO)] = smooth[s.GT(u, _ZERO)] = None
                return _over(du, s.MUL(_TWO, term))
            case s.LOG:
                continuous[s.GT(u, _ZERO)] = None
                return _over(du, u)
            case s.EXP:
                return _times(term, du)
            case s.COSH:
                return _times(s.SINH(u), du)
            case s.SINH:
                return _times(s.COSH(u), du)
            case _:  # tanh
                return _times(s.SUB(_ONE, s.MUL(term, term)), du)

    result = slope(term)
    return Derivative(result, tuple(continuous), tuple(smooth))


@rule("term", "variable", "term", "term", "natural")
def increasing(term: Term, variable: Var, low: Term, high: Term, strict: int) -> Theorem:
    """Derive `C1 -> ... -> Cn -> low <= high -> f(low) <= f(high)`, where `f(variable)` is `term`.

    The `Ci` say, in this order, that each condition for continuity holds for all values in `[low, high]`, and
    that each condition for smoothness, and `f' >= 0`, hold for all values strictly between.
    With `strict`, `f' > 0` and `low < high` give `f(low) < f(high)`.
    """
    for end in (low, high):
        if variable in end.free or end.loose:
            raise RuleError("increasing", f"an end of the interval depends on {variable.name}", end)
    if term.loose:
        raise RuleError("increasing", "the term has a loose bound variable", term)
    slope, continuous, smooth = derivative(term, variable)
    order, sign = (s.LT, s.GT) if strict else (s.LE, s.GE)
    conclusion = s.IMPLIES(order(low, high), order(*[substitute(term, {variable: end}) for end in (low, high)]))
    for inside, conditions in ((s.LT, (*smooth, sign(slope, _ZERO))), (s.LE, continuous)):
        for condition in reversed(conditions):
            throughout = s.IMPLIES(inside(low, variable), s.IMPLIES(inside(variable, high), condition))
            conclusion = s.IMPLIES(s.forall(variable, throughout), conclusion)
    return derive("increasing", (term, variable, low, high, int(strict)), conclusion)
