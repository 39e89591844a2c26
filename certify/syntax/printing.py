"""What both printers print: the expression, the clauses or the definition that reads back as a given term or symbol.

The plain form is read back to make sure. If it gives anything else, a form that spells out every type is used.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

from certify.errors import InputError
from certify.kernel import symbols as s
from certify.kernel.terms import Lam, Recursion, Symbol, Term, Var, app, const
from certify.kernel.types import INT, PROP, Type, signature_of
from certify.syntax import defining
from certify.syntax.declarations import Clause, Clauses, Definition
from certify.syntax.notation import Alias, Notation, Statement, Written, written
from certify.syntax.scope import Scope
from certify.syntax.sugar import KNOWN, OPEN, Sugar, same
from certify.syntax.tree import Expression

Tree = TypeVar("Tree")
Look = Callable[[str], str]
Symbols = dict[str, Symbol]  # the defined symbols in a tree, by their printed names


def _faithful(
    terms: Sequence[Term],
    notation: Notation,
    look: Look,
    build: Callable[[Sugar], Tree],
    reads_back: Callable[[Scope, Tree], bool],
) -> tuple[Tree, Symbols]:
    attempts = []
    for explicit in (False, True):
        notation.restore()
        sugar = Sugar(terms, notation, look, explicit)
        symbols = {name: symbol for symbol, name in sugar.names.of_symbol.items()}
        attempts.append((build(sugar), symbols))
        meanings: dict[str, Symbol | Alias] = {**notation.aliases, **symbols}
        scope = Scope(meanings.get)
        scope.locals = sugar.names.free
        try:
            if reads_back(scope, attempts[-1][0]):
                return attempts[-1]
        except InputError:
            continue
    return attempts[0]  # the term holds something that no source can, such as the single numeral -1/3


def expression(term: Term, notation: Notation | None, look: Look = str) -> tuple[Expression, Symbols]:
    return _faithful(
        [term],
        notation.with_aliases_under(term) if notation else Notation(),
        look,
        lambda sugar: sugar.term(term, KNOWN if term.type is PROP else OPEN),
        lambda scope, node: scope.term(node) is term,
    )


def statement(stated: Statement | Term, look: Look = str) -> tuple[Clauses, Symbols]:
    term, notation = (stated, Notation()) if isinstance(stated, Term) else (stated.term, stated.notation)
    return _faithful(
        [term],
        notation,
        look,
        lambda sugar: _clauses(sugar, term, None if isinstance(stated, Term) else stated),
        lambda scope, clauses: scope.statement(clauses).term is term,
    )


def _clauses(sugar: Sugar, term: Term, stated: Statement | None) -> Clauses:
    """The clauses as `stated` has them or, without it, as many as there can be."""
    clauses = []
    shape = list(reversed(stated.shape)) if stated else []
    variables, hypotheses = iter(stated.variables if stated else ()), iter(stated.hypotheses if stated else ())
    while term.symbol in (s.FORALL, s.IMPLIES) and (shape or not stated):
        kind = shape.pop() if shape else None
        if term.symbol is s.IMPLIES:
            clauses.append(Clause("assume", next(hypotheses, None), sugar.term(term.args[0])))
            term = term.args[1]
            continue
        variable, pattern, body = sugar.open(term.args[0], next(variables, None))
        if kind in (None, "let") and pattern.name and (value := _value_of(variable, body)):
            clauses.append(Clause("let", pattern.name, sugar.term(value, OPEN)))
            term = body.args[1]
        else:
            binder, term = sugar.binder(variable, pattern, body, s.IMPLIES if kind in (None, "for-in") else None)
            clauses.append(Clause("for", None, binder))
        if term is not body:
            next(hypotheses, None)
        elif kind in ("let", "for-in"):
            shape.append("assume")
    return Clauses(tuple(clauses), sugar.term(term))


def _value_of(variable: Var, body: Term) -> Term | None:
    """The `e` of `variable == e -> ...`."""
    if body.symbol is s.IMPLIES and body.args[0].symbol is s.EQ:
        left, right = body.args[0].args
        if left is variable and variable not in right.free:
            return right
    return None


def grouped(binders: Sequence[Expression]) -> list[list[Expression]]:
    """The binders in runs that share their type or their range."""
    groups: list[list[Expression]] = []
    for binder in binders:
        last = groups[-1][-1] if groups else None
        if last and last.name == binder.name and all(map(same, last.args[1:], binder.args[1:])):
            groups[-1].append(binder)
        else:
            groups.append([binder])
    return groups


def definition(symbol: Symbol, look: Look = str) -> tuple[Definition, Symbols]:
    """The declaration of a defined symbol."""
    body = symbol.definition
    if body is None:
        raise InputError(f"`{symbol.name}` is built in and has no definition")
    how = written.get(symbol) or _as_if_written(symbol)
    return _faithful(
        [const(symbol, symbol.type), *([body] if isinstance(body, Term) else body[1:])],
        how.notation,
        look,
        lambda sugar: _definition(sugar, symbol, body, how),
        lambda scope, declaration: defining.define(scope, declaration)[0] is symbol,
    )


def _as_if_written(symbol: Symbol) -> Written:
    """Parameters for a symbol that came from a certificate and not from a source."""
    names = []
    body = symbol.definition
    while isinstance(body, Lam):
        names.append(body.hint)
        body = body.body
    if isinstance(body, Recursion):
        names = [""] * len(signature_of(symbol.type)[0])
    return Written(tuple(names), (), Notation())


def _definition(sugar: Sugar, symbol: Symbol, body: Term | Recursion, how: Written) -> Definition:
    names, sugar.defining = sugar.names, symbol
    variables: list[Var] = []
    parameters = []
    result: Type = symbol.type
    for hint in how.parameters:
        domain, result = result.args
        variables.append(names.variable(domain))
        uses = [app(body, *variables)] if isinstance(body, Term) and hint.startswith("(") else []
        pattern = names.declare(variables[-1], hint, *uses)
        parameters.append(Expression("binder", ":", (pattern, sugar.type(domain, hint))))
    heading = names.of_symbol[symbol], 0, "", None, (), tuple(parameters), sugar.type(result, symbol.name)
    if isinstance(body, Term):
        return Definition(*heading, sugar.term(app(body, *variables)), ())
    position, base, step = body
    subject, others = variables[position], variables[:position] + variables[position + 1 :]
    earlier = defining.abstract(others, app(const(symbol, symbol.type), *variables))
    name = parameters[position].args[0]
    if subject.type is INT:
        later = app(step, subject, earlier, *others)
        patterns = Expression("number", "0"), Expression("+", "", (name, Expression("number", "1")))
    else:
        element = names.variable(subject.type.args[0])
        later = app(step, subject, element, earlier, *others)
        last = names.declare(element, how.case[1] if how.case else "", later)
        patterns = Expression("list"), Expression("call", "", (Expression("name", "append"), name, last))
    cases = (patterns[0], sugar.term(app(base, *others))), (patterns[1], sugar.term(later))
    return Definition(*heading, name, cases)
