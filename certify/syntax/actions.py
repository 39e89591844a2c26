"""What each rule of grammar.lark builds. An action gets the source, the offset where its text starts, and its parts."""

from collections.abc import Callable
from typing import Any

from certify.syntax import characters, limits
from certify.syntax.tree import Expression, Source

Nodes = list[Expression]


def keyed(keyword: str, *values: Any) -> tuple[Any, ...]:
    """A line, as its first word and its parts. This action alone gets that word and no place."""
    return keyword, *values


def link_line(source: Source, offset: int, link: Any, others: list[Any], hints: list[Any]) -> tuple[Any, ...]:
    return "link", [link, *others], hints


def parts(source: Source, offset: int, *values: Any) -> tuple[Any, ...]:
    return values


def listed(source: Source, offset: int, *values: Any) -> list[Any]:
    return list(values)


first = empty = listed


def more(source: Source, offset: int, values: list[Any], value: Any) -> list[Any]:
    return joined(source, offset, values, [value])


def further_link(source: Source, offset: int, items: list[Any], sign: str, operand: Expression) -> list[Any]:
    items += (sign, operand)
    return items


def joined(source: Source, offset: int, values: list[Any], further: list[Any]) -> list[Any]:
    values += further
    if len(values) > limits.ITEMS:
        raise source.error(f"the list is longer than the limit of {limits.ITEMS} items", offset)
    return values


def further_groups(source: Source, offset: int, binders: Nodes, further: Nodes) -> Nodes:
    """On paper, `x, y : int` is about both. It is refused where that would differ from leaving `x` to inference."""
    bare, following = binders[-1], further[0]
    if following.name and not bare.name and (following.name, following.args[1].name) != (":", "real"):
        names = [binder.args[0].name or "(...)" for binder in (bare, following)]
        raise bare.error(
            f"the `{following.name}` after `{names[1]}` does not reach past the comma; "
            f"write `{' '.join(names)} {following.name} ...` for both, or give `{names[0]}` its own type"
        )
    return joined(source, offset, binders, further)


def nothing(source: Source, offset: int) -> None:
    return None


def unnamed(source: Source, offset: int, value: Expression) -> tuple[None, Expression]:
    return None, value


def hint(source: Source, offset: int, name: str, arguments: Any = ()) -> tuple[str, int, Any]:
    return name, source.line_at(offset), arguments


def _node(kind: str, name: str = "") -> Callable[..., Expression]:
    return lambda source, offset, *args: Expression(kind, name, args, source, offset)


def _binding(kind: str) -> Callable[..., Expression]:
    return lambda source, offset, binders, body: Expression(kind, "", (*binders, body), source, offset)


def _operator(kind: str) -> Callable[..., Expression]:
    return lambda source, offset, name, pattern, over, body: Expression(
        kind, name, (pattern.beside("binder", "", pattern), over, body), source, offset
    )


def _interval(brackets: str) -> Callable[..., Expression]:
    def build(source: Source, offset: int, ends: Nodes) -> Expression:
        if len(ends) != 2:
            raise source.error(f"this `{brackets[0]}` is closed by `{brackets[1]}`", offset)
        return Expression("interval", brackets, tuple(ends), source, offset)

    return build


add, subtract, multiply, divide, power = map(_node, "+-*/^")
iff, implies, either, both, member = map(_node, ["<->", "->", "or", "and", "in"])
negation, negative, conditional, indicator, typed = map(_node, ["not", "neg", "if", "indicator", "typed"])
root, absolute, floor, ceiling = (_node("builtin", name) for name in ["sqrt", "abs", "floor", "ceil"])
function_type, pair_type = _node("type", "->"), _node("type", "*")
forall, exists, function = map(_binding, ["forall", "exists", "fun"])
big, over = _operator("big"), _operator("over")
open_below, open_above = _interval("(]"), _interval("[)")


def name(source: Source, offset: int, text: str) -> Expression:
    return Expression("name", text, (), source, offset)


def number(source: Source, offset: int, text: str) -> Expression:
    if len(text) > 5:
        digits, _, exponent = text.lower().partition("e")
        if len(digits.replace(".", "")) > limits.DIGITS:
            raise source.error(f"the number is longer than the limit of {limits.DIGITS:,} digits", offset)
        if len(exponent) > 20 or abs(int(exponent or 0)) > limits.EXPONENT:
            raise source.error(f"the exponent of the number is past the limit of {limits.EXPONENT:,}", offset)
    return Expression("number", text, (), source, offset)


def superscript(source: Source, offset: int, base: Expression, raised: str) -> Expression:
    text = raised.translate(characters.SUPERSCRIPTS)
    exponent = number(source, offset, text.lstrip("-"))
    return base.beside("^", "", base, exponent.beside("neg", "", exponent) if text[0] == "-" else exponent)


def nonmember(source: Source, offset: int, element: Expression, collection: Expression) -> Expression:
    return element.beside("not", "", element.beside("in", "", element, collection))


def chain(source: Source, offset: int, items: list[Any]) -> Expression:
    signs = items[1::2]
    if len(signs) > 1:
        if signs.count("!=") > 1:
            raise source.error("`a != b != c` does not say whether a and c differ; join the parts with `and`", offset)
        if len(signs) > limits.ITEMS:
            raise source.error(f"the chain is longer than the limit of {limits.ITEMS} relations", offset)
    return Expression("chain", " ".join(signs), tuple(items[::2]), source, offset)


def call(source: Source, offset: int, head: Expression, arguments: Nodes) -> Expression:
    return Expression("call", "", (head, *arguments), source, offset)


def grouped(source: Source, offset: int, items: Nodes) -> Expression:
    return items[0] if len(items) == 1 else Expression("tuple", "", tuple(items), source, offset)


def list_of(source: Source, offset: int, items: Nodes | None = None) -> Expression:
    return Expression("list", "", tuple(items or ()), source, offset)


def integral(source: Source, offset: int, pattern: Expression, body: Expression) -> Expression:
    return Expression("integral", "", (pattern.beside("binder", "", pattern), body), source, offset)


def item(source: Source, offset: int, pattern: Expression) -> Nodes:
    return [pattern.beside("binder", "", pattern)]


def pair_pattern(source: Source, offset: int, head: Expression, rest: Nodes) -> Expression:
    return Expression("tuple", "", (head, *rest), source, offset)


def bounded_group(source: Source, offset: int, binders: Nodes, sign: str, limit: Expression) -> Nodes:
    for binder in binders:
        if binder.name:
            raise binder.error(f"this variable is already declared in brackets, so the `{sign}` cannot apply to it")
    return [binder.beside("binder", sign, binder.args[0], limit) for binder in binders]


def typed_group(source: Source, offset: int, binders: Nodes, type: Expression) -> Nodes:
    return bounded_group(source, offset, binders, ":", type)


def member_group(source: Source, offset: int, binders: Nodes, collection: Expression) -> Nodes:
    if collection.kind == "name" and source.text[collection.offset] in "ℝℤ":
        return typed_group(source, offset, binders, collection.beside("type", collection.name))
    return bounded_group(source, offset, binders, "in", collection)


def named_type(source: Source, offset: int, text: str, arguments: Nodes | None = None) -> Expression:
    return Expression("type", text, tuple(arguments or ()), source, offset)


def abbreviation(
    source: Source, offset: int, target: Expression, binders: Nodes, result: Expression | None, value: Expression
) -> tuple[Expression, Expression]:
    if result:
        value = value.beside("typed", "", value, result)
    return target, target.beside("fun", "", *binders, value) if binders else value
