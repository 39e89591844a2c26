"""Declarations as written."""

from typing import NamedTuple

from certify.syntax.tree import Expression


class Import(NamedTuple):
    name: str
    line: int


class TypeDeclaration(NamedTuple):
    name: str
    line: int
    parameters: tuple[Expression, ...]
    body: Expression


class Definition(NamedTuple):
    """`body` is the value or, if there are `cases` (pairs of a pattern and a value), the name after `recursion on`."""

    name: str
    line: int
    title: str
    source: str | None
    notes: tuple[str, ...]
    parameters: tuple[Expression, ...]
    result: Expression | None
    body: Expression
    cases: tuple[tuple[Expression, Expression], ...]


class Clause(NamedTuple):
    """`for` with one binder, `assume` with its optional name, or `let` with its name and value."""

    kind: str
    name: str | None
    expression: Expression


class Clauses(NamedTuple):
    """A statement without its labels."""

    clauses: tuple[Clause, ...]
    conclusion: Expression


class Assertion(NamedTuple):
    """A theorem, an axiom or a postulate. `name` is its ID; `automatic` is None without such a line.

    `text` is the statement as written, a clause a line, without its labels, comments and spacing.
    """

    name: str
    line: int
    kind: str
    title: str
    source: str | None
    narrower: str | None
    notes: tuple[str, ...]
    automatic: tuple[str, ...] | None
    clauses: tuple[Clause, ...]
    conclusion: Expression
    text: str


class Instance(NamedTuple):
    """A finite instance. `body` is its text, dedented and otherwise untouched, which starts at `body_line`."""

    name: str
    line: int
    title: str
    body: str
    body_line: int


Declaration = Import | TypeDeclaration | Definition | Assertion | Instance
