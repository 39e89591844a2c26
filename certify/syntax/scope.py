"""Scopes: what names mean, and the elaboration of expressions, types, statements and definitions."""

from collections.abc import Callable, Iterable

from certify.kernel import symbols
from certify.kernel.errors import RuleError
from certify.kernel.terms import Symbol, Term, var
from certify.kernel.types import INT, PROP, REAL, Type, make_type, substitute_type
from certify.syntax import characters, limits
from certify.syntax.declarations import Assertion, Clauses, Definition, TypeDeclaration
from certify.syntax.inference import Inference, pattern_hint
from certify.syntax.notation import Alias, Lookup, Notation, Statement, written
from certify.syntax.tree import Expression, binder_names
from certify.syntax.unification import MismatchError

__all__ = ["BUILT_IN", "BUILT_IN_TYPES", "Alias", "ClaimScope", "Scope", "Statement", "binder_names"]

# The built-in symbols that have a name. The others have a sign, and their kernel names are free for any use.
_FUNCTIONS = ["sqrt", "exp", "log", "abs", "min", "max", "floor", "ceil", "cosh", "sinh", "tanh"]
_CONSTANTS = ["pi", "true", "false"]
_OTHERS = ["real", "choose", "fst", "snd", "append", "integral", "integrable"]
BUILT_IN = {name: symbols.BUILT_IN[name] for name in _FUNCTIONS + _CONSTANTS + _OTHERS} | {"ln": symbols.LOG}
BUILT_IN_TYPES = {"prop": 0, "int": 0, "real": 0, "list": 1}


def _nothing(name: str) -> None:
    return None


class Scope:
    """An immutable map from names to their meanings.

    `lookup(name)` gives the symbol or the alias that a library defines under that name, or None. `names()` lists the
    names that it knows, and `elsewhere(name)` says where one that it does not know is defined; both only word errors.
    """

    def __init__(
        self,
        lookup: Lookup = _nothing,
        names: Callable[[], Iterable[str]] = tuple,
        elsewhere: Callable[[str], str | None] = _nothing,
    ) -> None:
        self.lookup, self.names, self.elsewhere = lookup, names, elsewhere
        self.locals: dict[str, Term] = {}

    def bind(self, name: str, term: Term) -> "Scope":
        """This scope, with `name` standing for `term`."""
        scope = object.__new__(type(self))
        vars(scope).update(vars(self), locals={**self.locals, name: term})
        return scope

    def find(self, name: str) -> Term | Symbol | Alias | None:
        return self.locals.get(name) or BUILT_IN.get(name) or self.lookup(name)

    def meaning(self, node: Expression, called: bool, bound: Iterable[str]) -> Term | Symbol:
        """What the name `node` stands for in an expression; `bound` are the other names that could be meant."""
        found = self.find(node.name)
        if isinstance(found, Term | Symbol):
            return found
        if found or node.name in BUILT_IN_TYPES:
            raise node.error(f"`{node.name}` is a type, not a value")
        from certify.syntax.type_errors import unknown_name

        raise unknown_name(node, called, [*bound, *self.locals, *BUILT_IN, *self.names()], self.elsewhere(node.name))

    def type(self, node: Expression, used: dict[str, Alias] | None = None) -> Type:
        """The type that `node` denotes. The aliases in it are added to `used`."""
        name, args = node.name, [self.type(arg, used) for arg in node.args]
        if name[0] == "'" or BUILT_IN_TYPES.get(name) == len(args):
            return make_type(name, *args)
        if name in ("->", "*"):
            return _small(node, make_type("fun" if name == "->" else "pair", *args))
        alias = None if name in BUILT_IN_TYPES else self.lookup(name)
        if not isinstance(alias, Alias) or len(alias.parameters) != len(args):
            from certify.syntax.type_errors import bad_type

            raise bad_type(node, len(alias.parameters) if isinstance(alias, Alias) else BUILT_IN_TYPES.get(name), self)
        if used is not None:
            used.update({each.name: each for each in (alias, *alias.uses)})
        return _small(node, substitute_type(alias.body, dict(zip(alias.parameters, args, strict=True))))

    def annotation(self, name: str, node: Expression, notation: Notation) -> Type:
        """The type `node` of the variable `name`, which `notation` will show as it was written."""
        type = self.type(node, notation.aliases)
        notation.annotations[name, type] = node
        return type

    def term(self, expression: Expression, expected: Type | None = None) -> Term:
        """The term that `expression` denotes, of type `expected` if that is given."""
        inference = Inference(self)
        return elaborate(inference, expression, expected or inference.types.fresh())

    def instance(self, expression: Expression, pattern: Type) -> Term:
        """The term that `expression` denotes, at some instance of the type `pattern`."""
        inference = Inference(self)
        return elaborate(inference, expression, inference.types.instance(pattern)[0])

    def statement(self, declaration: Assertion | Clauses) -> Statement:
        variables: list[str] = []
        hypotheses: list[str | None] = []
        shape = []
        for kind, name, node in declaration.clauses:
            if kind != "assume":
                variable = name or pattern_hint(node.args[0])
                if variable in variables:
                    raise node.error(f"the statement already has a variable `{variable}`")
                variables.append(variable)
            elif name and name in hypotheses:
                raise node.error(f"the statement already has a hypothesis `{name}`")
            shape.append("for-in" if kind == "for" and node.name not in ("", ":") else kind)
            if shape[-1] != "for":
                hypotheses.append(name if kind == "assume" else None)
            if len(shape) > limits.NESTING:
                raise node.error(f"the statement has more clauses than the limit of {limits.NESTING}")
        whole = declaration.conclusion
        for kind, name, node in reversed(declaration.clauses):
            whole = node.beside({"for": "forall", "assume": "->", "let": "let"}[kind], name or "", node, whole)
        inference = Inference(self)
        term = elaborate(inference, whole, PROP)
        return Statement(term, tuple(variables), tuple(hypotheses), tuple(shape), inference.notation.remember(term))

    def define(self, declaration: Definition) -> Symbol:
        from certify.syntax.defining import define

        if declaration.name in BUILT_IN or declaration.name in BUILT_IN_TYPES:
            raise declaration.body.error(f"`{declaration.name}` is built in and cannot be defined again")
        symbol, written[symbol] = define(self, declaration)
        return symbol

    def alias(self, declaration: TypeDeclaration) -> Alias:
        if declaration.name in BUILT_IN or declaration.name in BUILT_IN_TYPES:
            raise declaration.body.error(f"`{declaration.name}` is built in and cannot be defined again")
        parameters: list[Type] = []
        for node in declaration.parameters:
            if node.name[0] != "'" or make_type(node.name) in parameters:
                raise node.error("the parameters of a type are different type variables, such as `'a, 'b`")
            parameters.append(make_type(node.name))
        used: dict[str, Alias] = {}
        body = self.type(declaration.body, used)
        if body.variables != set(parameters):
            raise declaration.body.error(
                f"the type variables here must be exactly the parameters of `{declaration.name}`"
            )
        return Alias(declaration.name, tuple(parameters), body, tuple(used.values()))


class ClaimScope(Scope):
    """The scope of a claim: an unknown name is a real variable, or an integer one if it is among `ints`."""

    def __init__(self, ints: Iterable[str] = (), lookup: Lookup = _nothing) -> None:
        super().__init__(lookup)
        self.ints = frozenset(characters.spelling(name) for name in ints)

    def meaning(self, node: Expression, called: bool, bound: Iterable[str]) -> Term | Symbol:
        if called or node.name in self.locals or node.name in _CONSTANTS or node.name in _FUNCTIONS:
            return super().meaning(node, called, bound)
        return var(node.name, INT if node.name in self.ints else REAL)


_sizes: dict[Type, int] = {}


def _size(type: Type) -> int:
    if type not in _sizes:
        _sizes[type] = 1 + sum(map(_size, type.args))
    return _sizes[type]


def _small(node: Expression, type: Type) -> Type:
    if _size(type) > limits.TYPE_SIZE:
        raise node.error(f"the type has more parts than the limit of {limits.TYPE_SIZE}")
    return type


def elaborate(inference: Inference, expression: Expression, expected: Type) -> Term:
    """Run `inference` on `expression` to the end."""
    try:
        try:
            plan = inference.check(expression, expected)
            inference.types.finish()
            for node, type in inference.numeric:
                type = inference.types.head(type)
                is_symbolic = type.name[0] == "'" and node.kind not in ("number", "^")
                if type is not INT and type is not REAL and not is_symbolic:
                    raise MismatchError(node, REAL, type)
        except MismatchError as error:
            from certify.syntax.type_errors import mismatch

            raise mismatch(error, inference) from None
        return plan()
    except RuleError as error:
        raise expression.error(f"the expression cannot be built: {error.reason}") from None
    except RecursionError:
        raise expression.error(f"the expression is nested deeper than the limit of {limits.NESTING} levels") from None
