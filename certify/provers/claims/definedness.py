"""What must hold for every subterm of a term to have a known value."""

from functools import cache
from typing import NamedTuple

from certify.kernel import symbols as s
from certify.kernel.definitions import unfold
from certify.kernel.normal import TRUTH, meaning
from certify.kernel.terms import Num, Symbol, Term, number
from certify.kernel.types import INT
from certify.provers.derived import conjuncts_of, negate
from certify.provers.expressions import value_of


class Condition(NamedTuple):
    """`culprit` has a known value, or plays no part, if `proposition` holds."""

    proposition: Term
    culprit: Term


def conditions(*propositions: Term) -> list[Condition]:
    """The conditions of every conjunct, inner ones first, without repeats and without those true of numerals."""
    found: dict[int, Condition] = {}
    for proposition in propositions:
        for part in conjuncts_of(proposition):
            for condition in _conditions(part):
                found.setdefault(meaning(condition.proposition), condition)
    found.pop(TRUTH, None)
    return list(found.values())


@cache
def _conditions(term: Term) -> tuple[Condition, ...]:
    symbol, args = term.symbol, term.args
    if symbol in (s.AND, s.IMPLIES, s.OR):  # the right side matters only where the left does not settle it
        found = [*_conditions(args[0]), *_given(negate(args[0]) if symbol is s.OR else args[0], args[1])]
    elif symbol is s.IF:
        found = [*_conditions(args[0]), *_given(args[0], args[1]), *_given(negate(args[0]), args[2])]
    else:
        found = [condition for arg in args for condition in _conditions(arg)]
        if symbol is not None and symbol.definition is not None:
            inner = _conditions(unfold(term).conclusion.args[1])
            found += [Condition(condition.proposition, term) for condition in inner if condition not in found]
        elif domain := _domain(term):
            found.append(Condition(domain, term))
    return tuple(dict.fromkeys(found))


def _given(guard: Term, term: Term) -> list[Condition]:
    if meaning(guard) == -TRUTH:
        return []
    return [Condition(s.IMPLIES(guard, proposition), culprit) for proposition, culprit in _conditions(term)]


def _as_integer(term: Term) -> Term | None:
    """The integer term of which a real term is the cast."""
    if isinstance(term, Num):
        return number(term.value, INT) if term.value.q == 1 else None
    if term.symbol not in (s.ADD, s.SUB, s.MUL, s.NEG):
        return term.args[0] if term.symbol is s.TO_REAL else None
    args = list(filter(None, map(_as_integer, term.args)))
    return term.symbol(*args) if len(args) == len(term.args) else None


def _to_zero(relation: Symbol, term: Term) -> Term:
    """`term relation 0`, between integers where the syntax would read it so."""
    term = (_as_integer(term) if term.free and term.type is not INT else None) or term
    return relation(term, number(0, term.type))


def _nonzero(term: Term) -> Term:
    return s.NOT(_to_zero(s.EQ, term))


def _domain(term: Term) -> Term | None:
    symbol, args = term.symbol, term.args
    if symbol is s.DIV:
        return _nonzero(args[1])
    if symbol is s.LOG:
        return _to_zero(s.GT, args[0])
    if symbol is s.SQRT:
        return _to_zero(s.GE, args[0])
    if symbol is not s.POW and symbol is not s.RPOW:
        return None
    base, exponent = args
    value, natural = value_of(exponent), _to_zero(s.GE, exponent)
    if base.type is INT:
        return natural
    if value is not None and value.q == 1:
        return None if value >= 0 else _nonzero(base)
    if value is not None:
        return _to_zero(s.GE if value > 0 else s.GT, base)
    if symbol is s.POW:
        return s.OR(_nonzero(base), natural)
    whole = s.AND(_to_zero(s.LT, base), s.EQ(exponent, s.TO_REAL(s.FLOOR(exponent))))
    return s.OR(_to_zero(s.GT, base), s.OR(s.AND(_to_zero(s.EQ, base), natural), whole))
