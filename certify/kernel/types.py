"""Simple types with type variables. Types are interned, so `is` decides equality."""

from collections.abc import Mapping

from certify.kernel import limits
from certify.kernel.errors import LimitError, RuleError
from certify.kernel.work import spend

_ARITY = {"prop": 0, "int": 0, "real": 0, "list": 1, "pair": 2, "fun": 2}


class Type:
    """A type constructor with its arguments, or a type variable, whose name starts with an apostrophe."""

    __slots__ = ("args", "depth", "name", "size", "variables")
    name: str
    args: tuple["Type", ...]
    variables: frozenset["Type"]
    depth: int
    size: int

    def __repr__(self) -> str:
        if self.depth > 12:
            return f"{self.name}(...)"
        return f"{self.name}({', '.join(map(repr, self.args))})" if self.args else self.name


_types: dict[tuple[str, tuple[Type, ...]], Type] = {}


def make_type(name: str, *args: Type) -> Type:
    found = _types.get((name, args))
    if found is None:
        is_variable = name.startswith("'")
        if len(args) != (0 if is_variable else _ARITY.get(name)):
            raise RuleError("type", f"there is no type {name!r} with {len(args)} arguments")
        found = Type()
        found.name, found.args = name, args
        found.depth = 1 + max((arg.depth for arg in args), default=0)
        if found.depth > limits.DEPTH:
            raise LimitError("type", f"nested more than {limits.DEPTH} deep")
        found.size = 1 + sum(arg.size for arg in args)
        if found.size > limits.TYPE_SIZE:
            raise LimitError("type", f"more than {limits.TYPE_SIZE} parts")
        found.variables = frozenset([found] if is_variable else [v for arg in args for v in arg.variables])
        spend(8 + 4 * len(found.variables))
        _types[name, args] = found
    return found


PROP, INT, REAL = make_type("prop"), make_type("int"), make_type("real")


def function(*types: Type) -> Type:
    """`function(a, b, c)` is `a -> b -> c`."""
    result = types[-1]
    for domain in reversed(types[:-1]):
        result = make_type("fun", domain, result)
    return result


def signature_of(type: Type) -> tuple[list[Type], Type]:
    """The argument types and the final result type: the inverse of `function`."""
    domains = []
    while type.name == "fun":
        domains.append(type.args[0])
        type = type.args[1]
    return domains, type


def substitute_type(type: Type, types: Mapping[Type, Type]) -> Type:
    if type.variables.isdisjoint(types):
        return type
    return make_type(type.name, *[substitute_type(arg, types) for arg in type.args]) if type.args else types[type]


def match_type(pattern: Type, type: Type, found: dict[Type, Type]) -> bool:
    """Extend `found` so that it turns `pattern` into `type`; say whether that was possible."""
    if not pattern.variables:
        return pattern is type
    if not pattern.args:
        return found.setdefault(pattern, type) is type
    return pattern.name == type.name and all(
        match_type(p, t, found) for p, t in zip(pattern.args, type.args, strict=True)
    )
