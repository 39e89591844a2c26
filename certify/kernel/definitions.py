"""Definitions, plain or by primitive recursion. They add no axiom.

A symbol holds its own definition, and a term can only mention symbols that already exist, so no definition
can refer to itself. Defining the same thing twice gives the same symbol.
"""

from certify.kernel.errors import RuleError
from certify.kernel.symbols import APPEND, EQ, IF, LE, NIL, SUB
from certify.kernel.terms import (
    Recursion,
    Symbol,
    Term,
    app,
    binder,
    bound,
    number,
    shift,
    substitute_types,
    subterms,
)
from certify.kernel.theorem import Theorem, derive, rule
from certify.kernel.types import INT, Type, function, match_type, signature_of

_symbols: dict[tuple[str, Term | Recursion], Symbol] = {}


def _symbol(name: str, type: Type, definition: Term | Recursion, *parts: Term) -> Symbol:
    for part in parts:
        if part.free or part.loose:
            raise RuleError("define", f"the definition of {name} has a free variable", next(iter(part.free), part))
    for subterm in subterms(*parts):
        if not subterm.type.variables <= type.variables:
            raise RuleError("define", f"the definition of {name} hides a type variable", subterm)
    return _symbols.setdefault((name, definition), Symbol(name, type, definition))


def define(name: str, body: Term) -> Symbol:
    """A symbol equal to the closed term `body`."""
    return _symbol(name, body.type, body, body)


def define_recursive(name: str, position: int, base: Term, step: Term) -> Symbol:
    """A function by recursion on its argument number `position`, which is an integer or a list.

    Write `f[v]` for the function of the other arguments that is left when that one is `v`. Then

        f[n] = base   for n <= 0,        f[n] = step(n - 1, f[n - 1])   for n > 0;
        f[[]] = base,                    f[append(h, x)] = step(h, x, f[h]).
    """
    others, result = signature_of(base.type)
    subject = step.type.args[0] if step.type.name == "fun" else step.type
    if subject is not INT and subject.name != "list":
        raise RuleError("define", f"{name} recurses on neither an integer nor a list", step)
    if step.type is not function(subject, *subject.args, base.type, base.type):
        raise RuleError("define", f"the step of {name} does not fit its base", step)
    if not 0 <= position <= len(others):
        raise RuleError("define", f"{name} has no argument number {position}")
    type = function(*others[:position], subject, *others[position:], result)
    return _symbol(name, type, Recursion(position, base, step), base, step)


def _fixing(head: Term, position: int, value: Term) -> Term:
    """`f[value]`, for the constant `head`."""
    before = signature_of(head.type)[0][:position]
    term = app(head, *[bound(position - 1 - i, type) for i, type in enumerate(before)], shift(value, position))
    for type in reversed(before):
        term = binder(type, term)
    return term


@rule("term")
def unfold(term: Term) -> Theorem:
    """For a defined symbol `f`, derive `f(a1, ..., an) == ` what its definition gives at those arguments."""
    symbol = term.symbol
    if symbol is None or symbol.definition is None:
        raise RuleError("unfold", "the head is not a defined symbol", term)
    types: dict[Type, Type] = {}
    match_type(symbol.type, term.head.type, types)
    if isinstance(symbol.definition, Term):
        return derive("unfold", (term,), EQ(term, app(substitute_types(symbol.definition, types), *term.args)))
    position, base, step = symbol.definition
    if len(term.args) <= position:
        raise RuleError("unfold", "the argument of the recursion is missing", term)
    base, step = substitute_types(base, types), substitute_types(step, types)
    subject, others = term.args[position], term.args[:position] + term.args[position + 1 :]
    if subject.type is INT:
        before = SUB(subject, number(1, INT))
        later = app(step, before, _fixing(term.head, position, before), *others)
        value = IF(LE(subject, number(0, INT)), app(base, *others), later)
    elif subject.symbol is NIL:
        value = app(base, *others)
    elif subject.symbol is APPEND:
        value = app(step, *subject.args, _fixing(term.head, position, subject.args[0]), *others)
    else:
        raise RuleError("unfold", "the list is neither [] nor an append", subject)
    return derive("unfold", (term,), EQ(term, value))
