"""From text to expressions, declarations and proofs."""

from typing import TYPE_CHECKING, Any

from certify.errors import InputError
from certify.syntax import limits
from certify.syntax.blocks import Block, normalise
from certify.syntax.declarations import Assertion, Clause, Declaration, Definition, Import, Instance, TypeDeclaration
from certify.syntax.layout import Line, outline
from certify.syntax.reading import read
from certify.syntax.tree import Expression, Source

if TYPE_CHECKING:
    from certify.syntax.steps import Step


def parse_expression(text: str, file: str | None = None, line: int | None = None) -> Expression:
    """One expression or claim. `file` and `line` say where the text starts, for errors."""
    expression: Expression = read(Source(text.removeprefix("\ufeff"), file, line), "formula")
    return expression


def parse_expressions(text: str) -> list[Expression]:
    """Expressions with commas between them."""
    expressions: list[Expression] = read(Source(text.removeprefix("\ufeff")), "formulas")
    return expressions


def parse_clauses(text: str) -> Assertion:
    """A statement given as in `Assertion.text`."""
    top = Line(Source(text), 1, 0)
    top.children = [Line(Source(line), 1, 0) for line in text.split("\n", limits.NESTING)]
    return _assertion(Block("theorem", "", 1, text, "", ""), top, None)


def parse_proof(block: Block) -> tuple["Step", ...]:
    """The steps of the block's proof; none if it has no proof."""
    from certify.syntax.proofs import read_proof

    return read_proof(outline(block.proof, block.file, block.proof_line)) if block.proof else ()


def parse_declaration(block: Block) -> Declaration:
    """What the block declares. Its proof is not read."""
    if block.kind == "error":
        raise InputError(block.problem, block.file, block.line)
    if block.kind == "instance":
        return _instance(block)
    top = outline(block.header, block.file, block.line, nested=False)
    _, *parts = read(top.source, "heading")
    if block.kind == "define":
        return _definition(block, top, *parts)
    if block.kind in ("import", "type"):
        top.refuse_children()
        if block.kind == "import":
            return Import(block.name, block.line)
        return TypeDeclaration(block.name, block.line, tuple(parts[0]), parts[1])
    return _assertion(block, top, *parts)


def _instance(block: Block) -> Instance:
    from textwrap import dedent

    heading, *lines = block.header.split("\n")
    _, title = read(Source(heading, block.file, block.line), "heading")
    body = dedent("\n".join("" if line.startswith("#") else line for line in lines))
    return Instance(block.name, block.line, title or "", body.rstrip() + "\n", block.line + 1)


def _remember(single: dict[str, Any], keyword: str, value: Any, line: Line) -> None:
    if keyword in single:
        raise line.fail(f"there can be only one `{keyword}` line")
    single[keyword] = value


def _assertion(block: Block, top: Line, title: str | None) -> Assertion:
    single: dict[str, Any] = {}
    notes, clauses, lines = [], [], []
    for line in top.children:
        keyword, value = read(line.source, "clause")
        if keyword in ("for", "assume", "let", "show"):
            lines.append(" ".join(normalise(line.source.text).split()))
        if keyword == "note":
            notes.append(value)
        elif keyword not in ("for", "assume", "let"):
            _remember(single, keyword, value, line)
        elif "show" in single:
            raise line.fail(f"`{keyword}` must come before `show`")
        elif keyword == "for":
            if len(value) > 1 and (word := value[0].args[0].name) in ("all", "any", "each", "every"):
                raise value[0].error(f"`for` means for all already; leave out `{word}`")
            clauses += [Clause("for", None, binder) for binder in value]
        elif keyword == "assume":
            clauses += [Clause("assume", name, claim) for name, claim in value]
        else:
            clauses += [Clause("let", target.name, expression) for target, expression in value]
    if "show" not in single:
        raise top.fail(f"the {block.kind} has no `show` line to say what it claims")
    automatic = tuple(single["automatic"]) if "automatic" in single else None
    labels = title or "", single.get("source"), single.get("narrower"), tuple(notes), automatic
    return Assertion(block.name, block.line, block.kind, *labels, tuple(clauses), single["show"], "\n".join(lines))


def _definition(
    block: Block,
    top: Line,
    parameters: list[Expression],
    result: Expression | None,
    title: str | None,
    body: Expression | None = None,
) -> Definition:
    single: dict[str, Any] = {}
    notes, cases = [], []
    for line in top.children:
        keyword, *values = read(line.source, "definition_clause")
        if keyword == "recursion" and body:
            raise line.fail("a definition has either `= value` or a recursion, not both")
        if keyword == "note":
            notes.append(values[0])
        elif keyword != "case":
            _remember(single, keyword, values[0], line)
        elif "recursion" in single:
            cases.append((values[0], values[1]))
        else:
            raise line.fail("`case` belongs under a `recursion on` line")
    if not body and not cases:
        raise top.fail("the definition needs `= value`, or `recursion on` with its cases")
    labels = title or "", single.get("source"), tuple(notes)
    return Definition(
        block.name, block.line, *labels, tuple(parameters), result, body or single["recursion"], tuple(cases)
    )
