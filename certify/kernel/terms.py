"""Terms of higher-order logic.

Every term is well typed, in beta-eta normal form and interned: the functions here are the only way to
make one, and `is` decides equality. Bound variables are nameless indices, so substitution cannot capture.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from flint import fmpq

from certify.kernel import limits
from certify.kernel.errors import LimitError, RuleError
from certify.kernel.types import INT, REAL, Type, make_type, match_type, substitute_type
from certify.kernel.work import spend


class Recursion(NamedTuple):
    """Primitive recursion on the argument at `position`; `definitions.py` gives its meaning."""

    position: int
    base: "Term"
    step: "Term"


class Symbol:
    """A constant at its most general type. It carries its definition, so no table of names is trusted."""

    __slots__ = ("definition", "name", "type")

    def __init__(self, name: str, type: Type, definition: "Term | Recursion | None" = None) -> None:
        self.name, self.type, self.definition = name, type, definition

    def __repr__(self) -> str:
        return self.name

    def __call__(self, *args: "Term") -> "Term":
        """Apply the symbol at the type that the arguments determine."""
        key = (self, *map(_type_of, args))
        if key not in _instances:
            found: dict[Type, Type] = {}
            rest = self.type
            for arg in args:
                if rest.name != "fun" or not match_type(rest.args[0], arg.type, found):
                    raise RuleError("term", f"{self.name} does not take this argument of type {arg.type}", arg)
                rest = rest.args[1]
            _instances[key] = const(self, substitute_type(self.type, found))
        return app(_instances[key], *args)


class Term:
    """`head` applied to `args`; a term that is no application is its own head.

    `symbol` is the head's symbol if the head is a constant. `loose[i]` is the type of the bound variable `i`
    that no binder inside the term binds, or None if it does not occur.
    """

    __slots__ = ("args", "depth", "free", "head", "loose", "symbol", "type")
    type: Type
    head: "Term"
    args: tuple["Term", ...]
    symbol: Symbol | None
    free: frozenset["Var"]
    loose: tuple[Type | None, ...]
    depth: int

    def __repr__(self) -> str:
        return _sketch(self, 9)


class Var(Term):
    __slots__ = ("name",)
    name: str


class Bound(Term):
    __slots__ = ("index",)
    index: int


class Const(Term):
    __slots__ = ()
    symbol: Symbol


class Num(Term):
    __slots__ = ("value",)
    value: fmpq


class App(Term):
    __slots__ = ()


class Lam(Term):
    """A function. `hint` is the name last used for its variable: it guides printing and has no meaning."""

    __slots__ = ("body", "hint")
    body: Term
    hint: str


_vars: dict[tuple[str, Type], Var] = {}
_terms: dict[object, Term] = {}
_instances: dict[object, Term] = {}  # the constant that a symbol is, by the types of its arguments
_NO_VARIABLES: frozenset[Var] = frozenset()
_type_of = attrgetter("type")


def _start(term: Term, type: Type) -> None:
    term.type, term.head, term.args, term.symbol = type, term, (), None
    term.free, term.loose, term.depth = _NO_VARIABLES, (), 1


def var(name: str, type: Type) -> Var:
    term = _vars.get((name, type))
    if term is None:
        term = _vars[name, type] = Var()
        _start(term, type)
        term.name, term.free = name, frozenset([term])
    return term


def bound(index: int, type: Type) -> Term:
    term = _terms.get(("bound", index, type))
    if term is None:
        if not 0 <= index < limits.DEPTH:
            raise RuleError("term", f"{index} is not the index of a bound variable")
        term = _terms["bound", index, type] = Bound()
        _start(term, type)
        term.index, term.loose = index, (None,) * index + (type,)
    return term


def const(symbol: Symbol, type: Type) -> Term:
    term = _terms.get((symbol, type))
    if term is None:
        if not match_type(symbol.type, type, {}):
            raise RuleError("term", f"{symbol.name} has no instance of type {type}")
        term = _terms[symbol, type] = Const()
        _start(term, type)
        term.symbol = symbol
    return term


def number(value: fmpq | int, type: Type = REAL) -> Term:
    value = fmpq(value)
    if value.height_bits() > limits.BITS:
        raise LimitError("term", f"a number has more than {limits.BITS} bits")
    key = ("number", str(value), type)
    term = _terms.get(key)
    if term is None:
        if type is not REAL and (type is not INT or value.q != 1):
            raise RuleError("term", f"{value} is not a number of type {type}")
        term = _terms[key] = Num()
        _start(term, type)
        term.value = value
    return term


def app(*parts: Term) -> Term:
    """Apply the first term to the others, substituting them into it if it is a lambda."""
    return _terms.get(parts) or _new_application(parts)


def _reduce(function: Term, args: tuple[Term, ...]) -> Term:
    count = 0
    while isinstance(function, Lam) and count < len(args):
        if function.type.args[0] is not args[count].type:
            raise RuleError("term", f"expected an argument of type {function.type.args[0]}", args[count])
        function, count = function.body, count + 1
    return app(open_binders(function, args[:count]), *args[count:])


def _new_application(parts: tuple[Term, ...]) -> Term:
    head, args = parts[0], parts[1:]
    if not args:
        return head
    if head.depth > 1:  # a lambda, or itself an application
        return app(head.head, *head.args, *args) if head.args else _reduce(head, args)
    type, free, loose, depth = head.type, head.free, head.loose, 0
    for arg in args:
        if type.name != "fun" or type.args[0] is not arg.type:
            raise RuleError("term", f"a term of type {type} does not take an argument of type {arg.type}", arg)
        type = type.args[1]
        if not free:
            free = arg.free
        elif not arg.free <= free:
            free = arg.free if free <= arg.free else free | arg.free
            spend(2 * len(free))
        if arg.loose and arg.loose != loose:
            loose = _merge_loose(loose, arg.loose) if loose else arg.loose
        if arg.depth > depth:
            depth = arg.depth
    if depth >= limits.DEPTH:
        raise LimitError("term", f"nested more than {limits.DEPTH} deep")
    spend(len(args) + (len(free) + len(loose)) // 2)
    term = _terms[parts] = App()
    term.type, term.head, term.args, term.symbol = type, head, args, head.symbol
    term.free, term.loose, term.depth = free, loose, depth + 1
    return term


def _merge_loose(first: tuple[Type | None, ...], second: tuple[Type | None, ...]) -> tuple[Type | None, ...]:
    merged = []
    for a, b in zip(first, second, strict=False):
        if a and b and a is not b:
            raise RuleError("term", f"one bound variable has the types {a} and {b}")
        merged.append(a or b)
    return (*merged, *first[len(merged) :], *second[len(merged) :])


def binder(domain: Type, body: Term, hint: str = "x") -> Term:
    """The function whose variable is the bound variable 0 of `body`."""
    term = _terms.get((domain, body))
    if term is None:
        if body.loose and body.loose[0] not in (None, domain):
            raise RuleError("term", f"a variable bound at type {domain} is used at type {body.loose[0]}")
        if body.args and body.args[-1] is bound(0, domain):
            rest = app(body.head, *body.args[:-1])
            if not rest.loose or rest.loose[0] is None:
                return shift(rest, -1)
        if body.depth >= limits.DEPTH:
            raise LimitError("term", f"nested more than {limits.DEPTH} deep")
        term = Lam()
        _start(term, make_type("fun", domain, body.type))
        term.body, term.free, term.loose, term.depth = body, body.free, body.loose[1:], body.depth + 1
        _terms[domain, body] = term
    if isinstance(term, Lam):
        term.hint = hint
    return term


Replace = Callable[[Term, int], Term | None]


def transform(term: Term, replace: Replace, sought: Collection[Term] = ()) -> Term:
    """Rebuild `term` from the top. `replace(subterm, binders above it)` gives its replacement, or None to go inside.

    If only the terms `sought` are ever replaced, name them: a part that is too small to hold one is then passed over.
    """
    least = min([one.depth for one in sought], default=0)
    common = frozenset.intersection(*[one.free for one in sought]) if sought else _NO_VARIABLES
    done: dict[tuple[Term, int], Term] = {}
    result = _rebuild(term, 0, replace, least, common, done)
    spend(12 * len(done))
    return result


def _rebuild(
    term: Term, level: int, replace: Replace, least: int, common: frozenset[Var], done: dict[tuple[Term, int], Term]
) -> Term:
    result = done.get((term, level)) or replace(term, level)
    if result is None:
        if term.args:
            parts = []
            for part in (term.head, *term.args):
                may_change = part.depth >= least and common <= part.free
                parts.append(_rebuild(part, level, replace, least, common, done) if may_change else part)
            result = app(*parts)
        elif isinstance(term, Lam):
            result = binder(term.type.args[0], _rebuild(term.body, level + 1, replace, least, common, done), term.hint)
        else:
            result = term
        done[term, level] = result
    return result


def shift(term: Term, amount: int) -> Term:
    """Renumber the loose bound variables, to move `term` under `amount` more binders."""
    return _move(term, (), amount) if term.loose and amount else term


def open_binders(body: Term, values: Sequence[Term]) -> Term:
    """Remove `len(values)` binders from above `body`, putting the values, outermost first, for their variables."""
    return _move(body, values[::-1], -len(values)) if body.loose else body


def _move(term: Term, values: Sequence[Term], amount: int) -> Term:
    done: dict[tuple[Term, int], Term] = {}
    result = _renumber(term, 0, values, amount, done)
    spend(12 * len(done))
    return result


def _renumber(term: Term, level: int, values: Sequence[Term], amount: int, done: dict[tuple[Term, int], Term]) -> Term:
    """Put `values[i]` for the loose variable `i`, and add `amount` to the later ones. `level` binders lie above."""
    result = done.get(place := (term, level))
    if result is None:
        if term.args:
            parts = []
            for part in (term.head, *term.args):
                parts.append(_renumber(part, level, values, amount, done) if len(part.loose) > level else part)
            result = app(*parts)
        elif isinstance(term, Lam):
            result = binder(term.type.args[0], _renumber(term.body, level + 1, values, amount, done), term.hint)
        else:
            index = len(term.loose) - 1  # of this bound variable
            given = index - level < len(values)
            result = shift(values[index - level], level) if given else bound(index + amount, term.type)
        done[place] = result
    return result


def close_binders(body: Term, variables: Sequence[Var]) -> Term:
    """Make `body` ready for a binder for each variable, outermost first: the inverse of `open_binders`."""
    indices: dict[Term, int] = {variable: len(variables) - 1 - place for place, variable in enumerate(variables)}
    wanted = frozenset(variables)

    def replace(term: Term, level: int) -> Term | None:
        if term.free.isdisjoint(wanted):
            return term
        return bound(level + indices[term], term.type) if term in indices else None

    return transform(shift(body, len(variables)), replace, variables)


def lam(variable: Var, body: Term) -> Term:
    """The function `variable => body`."""
    return binder(variable.type, close_binders(body, [variable]), variable.name)


def substitute(term: Term, values: Mapping[Var, Term]) -> Term:
    """Replace free variables, all at once."""

    def replace(term: Term, level: int) -> Term | None:
        if term.free.isdisjoint(values):
            return term
        return shift(values[term], level) if isinstance(term, Var) else None

    return transform(term, replace)


def substitute_types(term: Term, types: Mapping[Type, Type]) -> Term:
    return _retype(term, frozenset(types.items())) if types else term


@cache
def _retype(term: Term, types: frozenset[tuple[Type, Type]]) -> Term:
    """Remembered, since a lemma or a definition is used at the same few types again and again."""
    spend(8 + term.type.size + len(types))
    if isinstance(term, App):
        return app(_retype(term.head, types), *[_retype(arg, types) for arg in term.args])
    type = substitute_type(term.type, dict(types))
    if isinstance(term, Lam):
        return binder(type.args[0], _retype(term.body, types), term.hint)
    if isinstance(term, Const):
        return const(term.symbol, type)
    if isinstance(term, Bound):
        return bound(term.index, type)
    return var(term.name, type) if isinstance(term, Var) else term


def subterms(*terms: Term) -> Iterator[Term]:
    """Every distinct subterm once, heads and bodies of functions included, outermost and leftmost first."""
    seen: set[Term] = set()
    pending = list(reversed(terms))
    while pending:
        term = pending.pop()
        if term not in seen:
            seen.add(term)
            yield term
            if isinstance(term, Lam):
                pending.append(term.body)
            elif term.args:
                pending += (*reversed(term.args), term.head)


def _sketch(term: Term, depth: int) -> str:
    """A rough prefix notation for debugging; `certify.syntax` has the real printers."""
    if isinstance(term, Lam | App) and depth == 0:
        return "..."
    if isinstance(term, Lam):
        return f"({term.hint} => {_sketch(term.body, depth - 1)})"
    if isinstance(term, App):
        return f"{_sketch(term.head, 0)}({', '.join(_sketch(arg, depth - 1) for arg in term.args)})"
    if isinstance(term, Var):
        return term.name
    return f"#{term.index}" if isinstance(term, Bound) else str(term.value if isinstance(term, Num) else term.symbol)
