"""Expressions as written, with their places in the source. The printers build the same trees from terms."""

from certify.errors import InputError
from certify.syntax import limits


class Source:
    """A piece of text that starts at the beginning of line `line` of `file`. A claim has neither."""

    __slots__ = ("file", "line", "text")

    def __init__(self, text: str, file: str | None = None, line: int | None = None) -> None:
        self.text, self.file, self.line = text, file, line

    def line_at(self, offset: int) -> int:
        return (self.line or 1) + self.text.count("\n", 0, offset)

    def error(self, cause: str, offset: int) -> InputError:
        column = offset - self.text.rfind("\n", 0, offset)
        if self.file is None and self.line is None:
            return InputError(f"{cause} (column {column})" if self.text else cause)
        return InputError(cause, self.file, self.line_at(offset), column)


NOWHERE = Source("")


class Expression:
    """One node. Its `kind` says what `name` and `args` hold.

    name, number                    the text
    + - * / ^ and or -> <-> in      two operands
    neg, not, indicator             one operand
    chain                           n operands; `name` is the n - 1 relations, with spaces between
    call                            the function, then its arguments
    builtin                         the argument of the function `name`, written as a sign such as √
    if, tuple, list                 the parts
    interval                        the ends; `name` is the two brackets
    typed                           an expression and a type
    type                            the arguments of the type `name`, which may be `->` or `*`
    forall, exists, fun             binders, then the body
    binder                          a pattern; then, if `name` is `:`, `in` or a relation, what follows that
    big, over                       a binder, its range or law, and the body of the operator `name`
    integral                        a binder and the body
    let                             in a statement: the value of `name`, and the rest of the statement
    """

    __slots__ = ("args", "depth", "kind", "name", "offset", "source")

    def __init__(
        self, kind: str, name: str = "", args: tuple["Expression", ...] = (), source: Source = NOWHERE, offset: int = 0
    ) -> None:
        self.kind, self.name, self.args, self.source, self.offset = kind, name, args, source, offset
        depth = 0
        for arg in args:
            if arg.depth > depth:
                depth = arg.depth
        self.depth: int = depth + 1
        if depth >= limits.NESTING and source is not NOWHERE:
            raise self.error(f"the expression is nested deeper than the limit of {limits.NESTING} levels")

    def __repr__(self) -> str:
        return f"{self.kind}({', '.join(filter(None, [self.name, *map(repr, self.args)]))})"

    @property
    def line(self) -> int:
        return self.source.line_at(self.offset)

    def error(self, cause: str) -> InputError:
        return self.source.error(cause, self.offset)

    def beside(self, kind: str, name: str, *args: "Expression") -> "Expression":
        """A new node at the place of this one."""
        return Expression(kind, name, args, self.source, self.offset)


def relation(sign: str, left: Expression, right: Expression) -> Expression:
    """`left sign right`, for one of == != <= < >= >."""
    return right.beside("chain", sign, left, right)


def pattern_names(pattern: Expression) -> list[str]:
    """The names in a name or in nested tuples of names."""
    return [name for part in pattern.args for name in pattern_names(part)] if pattern.args else [pattern.name]


def binder_names(expression: Expression) -> list[str]:
    """The written names of the foralls along the spine, which runs through foralls and right sides of implications."""
    names: list[str] = []
    while expression.kind in ("forall", "->"):
        if expression.kind == "forall":
            names += ["_".join(pattern_names(binder.args[0])) for binder in expression.args[:-1]]
        expression = expression.args[-1]
    return names
