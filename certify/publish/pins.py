"""Pins: hashes of what a statement means. `docs/citing.md` states the method.

Papers hold these values, so method 1 may never change: a new method takes a new first digit.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import cache
from typing import Any

from certify.kernel.terms import Bound, Const, Lam, Num, Recursion, Symbol, Term, subterms
from certify.kernel.types import Type
from certify.library.entries import fold_definitions, parts_of
from certify.syntax.parser import parse_expression
from certify.syntax.tree import Expression

METHOD = "1"
DIGITS = 40  # 160 bits, so that forging two statements with one pin takes about 2^80 hashes

_definitions: dict[Symbol, str] = {}


def _hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, separators=(",", ":"), sort_keys=True).encode()).hexdigest()


def _hash_terms(*terms: Term) -> list[str]:
    """The hashes of closed terms that share their type variables. The definitions in them are hashed already."""
    numbers: dict[Type, int] = {}

    @cache
    def of_type(type: Type) -> str:
        if type.name.startswith("'"):
            return _hash("variable", numbers.setdefault(type, len(numbers)))
        return _hash(type.name, *[of_type(arg) for arg in type.args])

    parts = list(subterms(*terms))
    for part in parts:  # numbers the type variables as they first appear
        of_type(part.type)
    hashes: dict[Term, str] = {}
    for part in sorted(parts, key=lambda part: part.depth):
        row: tuple[object, ...]
        if isinstance(part, Lam):
            row = ("lambda", hashes[part.body])
        elif isinstance(part, Const):
            row = ("defined", _definitions[part.symbol]) if part.symbol.definition else ("built-in", part.symbol.name)
        elif isinstance(part, Bound):
            row = ("bound", part.index)
        elif isinstance(part, Num):
            row = ("number", str(part.value))
        elif part.args:
            row = ("apply", *[hashes[inner] for inner in (part.head, *part.args)])
        else:
            raise ValueError(f"only a closed term has a pin, and {part} is free")
        hashes[part] = _hash(*row, of_type(part.type))
    return [hashes[term] for term in terms]


def _hash_definition(symbol: Symbol) -> str:
    position = symbol.definition.position if isinstance(symbol.definition, Recursion) else None
    return _hash("definition", position, *_hash_terms(*parts_of(symbol)))


@cache
def of_statement(statement: Term) -> str:
    """The pin of a closed proposition, with every definition under it."""
    fold_definitions(statement, _definitions, _hash_definition)
    return METHOD + _hash("statement", *_hash_terms(statement))[:DIGITS]


def _tree(node: Expression, bound: tuple[str, ...] = ()) -> list[Any]:
    """An instance's expression, without the names of its bound variables or the spelling of its numerals."""
    if node.kind == "name" and node.name in bound:
        return ["bound", bound.index(node.name)]
    if node.kind == "number":
        _, digits, exponent = Decimal(node.name).as_tuple()
        significant = "".join(map(str, digits)).rstrip("0")
        return ["number", significant or "0", int(exponent) + len(digits) - len(significant) if significant else 0]
    if node.kind == "forall" and len(node.args) == 2 and node.args[0].name == "in":  # the one binder that claims have
        binder, body = node.args
        variable, values = binder.args
        return ["forall", _tree(values, bound), _tree(body, (variable.name, *bound))]
    return [node.kind, node.name, *[_tree(part, bound) for part in node.args]]


def _field(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: part if key == "kind" else _field(part) for key, part in value.items()}
    if isinstance(value, list):
        return [_field(part) for part in value]
    is_rational = not isinstance(value, str) or value.removeprefix("-").replace("/", "", 1).isdigit()
    return value if is_rational else _tree(parse_expression(value))


def of_instance(fields: Mapping[str, Any], claims: Iterable[str] = (), values: object = None) -> str:
    """The pin of an instance, given by its canonical fields, with a source's claims or a certificate file's values."""
    instance = {key: _field(value) for key, value in fields.items() if key != "information_ratio"}
    return METHOD + _hash("instance", instance, [_tree(parse_expression(claim)) for claim in claims], values)[:DIGITS]
