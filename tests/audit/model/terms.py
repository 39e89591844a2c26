"""The model's own copy of a term. This file reads the fields of the kernel's terms, and calls nothing in the kernel.

A type is a tuple `(name, *arguments)` with no type variable. A bound variable is an index, and 0 is the nearest.
"""

import operator
from functools import cache, reduce

INT, REAL, PROP = ("int",), ("real",), ("prop",)


class Term:
    """One of five kinds, with its `data`: a `bound` index, a `number` as a fraction, a `constant` symbol, a `function`
    with the name of its variable and its body as the one part, or a `call`, whose parts are the head and the arguments.

    `name` is that of the constant at the head, and so is `built_in` if that has no definition. `mentioned` holds the
    indices of the variables that are bound outside the term.
    """

    def __init__(self, kind, type, data=None, parts=()):
        self.kind, self.type, self.data, self.parts = kind, type, data, parts
        self.head, *self.args = parts if kind == "call" else [self]
        symbol = self.head.data if self.head.kind == "constant" else None
        self.name = symbol and symbol.name
        self.built_in = self.name if symbol and symbol.definition is None else None
        inner = {data} if kind == "bound" else {index for part in parts for index in part.mentioned}
        self.mentioned = {index - 1 for index in inner if index} if kind == "function" else inner

    def with_last(self, part):
        return Term(self.kind, self.type, self.data, (*self.parts[:-1], part))

    def is_variable(self, index):
        return self.kind == "bound" and self.data == index

    def binds(self, *quantifiers):
        return self.built_in in quantifiers and self.args[0].kind == "function"


@cache
def read(term, types=()):
    """The copy of a kernel term. `types` pairs each type variable with a type."""
    type = type_of(term.type, dict(types))
    match term.__class__.__name__:
        case "Bound":
            return Term("bound", type, term.index)
        case "Num":
            return Term("number", type, (int(term.value.p), int(term.value.q)))
        case "Const":
            return Term("constant", type, term.symbol)
        case "Lam":
            return Term("function", type, term.hint, (read(term.body, types),))
    return Term("call", type, None, tuple(read(part, types) for part in (term.head, *term.args)))


@cache
def type_variables(term):
    """The names of those in a kernel term."""
    inner = [term.body] if term.__class__.__name__ == "Lam" else term.args
    return {variable.name for variable in term.head.type.variables}.union(*map(type_variables, inner))


def type_of(type, types):
    return types[type.name] if type.name[0] == "'" else (type.name, *[type_of(arg, types) for arg in type.args])


def matched(pattern, type):
    """The values of the type variables that turn the kernel's type `pattern` into `type`."""
    if pattern.name[0] == "'":
        return {pattern.name: type}
    return reduce(operator.or_, map(matched, pattern.args, type[1:]), {})


def arity(symbol):
    count, type = 0, symbol.type
    while type.name == "fun":
        count, type = count + 1, type.args[1]
    return count


def signature(type):
    domains = []
    while type[0] == "fun":
        domains.append(type[1])
        type = type[2]
    return domains, type


def subterms(term, depth=0):
    """Each subterm but the heads of calls, with the number of binders above it."""
    yield term, depth
    for part in term.parts if term.kind == "function" else term.args:
        yield from subterms(part, depth + (term.kind == "function"))


def without(term, index, depth=0):
    """The largest subterms, other than propositions, that mention neither the variable `index` nor one that is bound
    inside `term`, each with the number of binders above it."""
    if term.type != PROP and all(depth <= other != index + depth for other in term.mentioned):
        yield term, depth
    else:
        for part in term.parts if term.kind == "function" else term.args:
            yield from without(part, index, depth + (term.kind == "function"))


def conjuncts(term):
    return [part for arg in term.args for part in conjuncts(arg)] if term.built_in == "and" else [term]


def clauses(term, together=lambda conjunction: False):
    """Propositions that amount to `term`: each `and` is drawn out of `forall` and `->`, unless it stays `together`."""
    if term.built_in == "and" and not together(term):
        return [clause for arg in term.args for clause in clauses(arg, together)]
    if term.built_in == "implies":
        return [term.with_last(clause) for clause in clauses(term.args[1], together)]
    if term.binds("forall"):
        function = term.args[0]
        return [term.with_last(function.with_last(clause)) for clause in clauses(function.parts[0], together)]
    return [term]


def opened(term):
    """What lies under the leading `forall`s and `->`s: the functions that bind the variables, outermost first, each
    antecedent with the number of them above it, and the conclusion."""
    binders, guards = [], []
    while term.built_in == "implies" or term.binds("forall"):
        if term.built_in == "implies":
            guards.append((term.args[0], len(binders)))
            term = term.args[1]
        else:
            binders.append(term.args[0])
            term = term.args[0].parts[0]
    return binders, guards, term


def inside(binders, bound=()):
    """The types of the variables under `binders`, nearest first."""
    return (*[binder.type[1] for binder in reversed(binders)], *bound)
