"""Statements, definitions and written expressions as HTML, with each defined name linked to its definition."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple
from xml.etree.ElementTree import Element

from markupsafe import Markup

from certify.errors import InputError
from certify.kernel.terms import Symbol, Term
from certify.laws.expressions import parse
from certify.library.modules import Item, Module
from certify.publish.site import mathml
from certify.publish.site.catalogue import Catalogue, Entry, meaning
from certify.publish.site.mathml import TypesettingError
from certify.syntax import latex, printing, text
from certify.syntax.declarations import Clause
from certify.syntax.notation import Alias
from certify.syntax.tree import Expression

_WORDS = {"for": "For all", "assume": "if", "let": "let", "show": "then", "with": "With"}
_SETTING = re.compile(r"with (environment|alternative|policy) = ([a-z0-9-]+)(?:\((.*)\))?")


class Line(NamedTuple):
    """A line of a statement: its kind, the word that opens it, and the formula."""

    kind: str
    word: str
    formula: Markup


class Printer(latex.Printer):
    """Leaves all line breaking to the browser, and sets references in the place of defined names."""

    def __init__(self, typesetter: "Typesetter", symbols: printing.Symbols, module: Module | None) -> None:
        super().__init__(symbols, self._link)
        self._typesetter, self._module = typesetter, module

    def _link(self, symbol: Symbol, shown: str) -> str:
        is_operator = not shown.startswith(r"\math")  # which takes limits, and needs no explaining
        return shown if is_operator else self._typesetter.link(self._typesetter.catalogue.definition(symbol), shown)

    def type_name(self, name: str) -> str:
        found = self._module.visible(name, None) if self._module else []
        return self._typesetter.link(found[0] if len(found) == 1 else None, super().type_name(name))

    def broken(self, node: Expression) -> str:
        return self.render(node)

    def hypotheses(self, run: Sequence[Clause]) -> list[str]:
        return [r", \quad ".join(self._hypothesis(clause) for clause in run)]

    def _hypothesis(self, clause: Clause) -> str:
        formula = self.render(clause.expression)
        formula = f"({formula})" if clause.expression.kind in ("forall", "exists") else formula
        return rf"{self._typesetter.label(clause.name)} \; {formula}" if clause.name else formula


class Typesetter:
    """Typesets for pages that lie one folder deep. Without `links`, for use inside a link."""

    def __init__(self, catalogue: Catalogue, *, links: bool = True) -> None:
        self.catalogue, self._links = catalogue, links
        self._numbers: dict[tuple[Item, str], int] = {}
        self._referents: list[Element] = []
        self._formulas: dict[str, Markup] = {}

    def link(self, item: Item | None, shown: str) -> str:
        """LaTeX for a name that links to the definition `item`."""
        if item is None or not self._links:
            return shown
        if (item, shown) not in self._numbers:
            anchor = Element("a", href=f"../{self.catalogue.anchor(item)}")
            if meaning(item) and (title := getattr(item.declaration(), "title", "")):
                anchor.set("title", title)
            name = mathml.parse(shown)
            if {node.tag for node in name.iter()} <= {"math", "mrow", "mspace", "mi"}:
                anchor.text = "".join(name.itertext())
            else:
                anchor.append(name)
            self._numbers[item, shown] = len(self._referents)
            self._referents.append(anchor)
        return mathml.reference(self._numbers[item, shown])

    def label(self, name: str) -> str:
        """LaTeX for the name of a hypothesis."""
        self._referents.append(Element("span", {"class": "label"}))
        self._referents[-1].text = f"({name})"
        return mathml.reference(len(self._referents) - 1)

    def formula(self, source: str) -> Markup:
        if source not in self._formulas:
            self._formulas[source] = mathml.typeset(source, self._referents.__getitem__)
        return self._formulas[source]

    def statement(self, entry: Entry) -> list[Line]:
        """The lines of a statement, printed from its term. There are none if the source cannot be read."""
        stated = entry.stated
        try:
            if stated is None:
                return _worded(map(self._instance_line, entry.result.statement.splitlines()))
            written, symbols = printing.statement(stated, latex.identifier)
            clauses = Printer(self, symbols, entry.item.module if entry.item else None).clauses(written)
            return _worded((kind, self.formula(line)) for kind, line in clauses)
        except TypesettingError:
            return _verbatim(entry.result.statement)

    def _instance_line(self, line: str) -> tuple[str, Markup]:
        kind, _, rest = line.partition(" ")
        printer = Printer(self, {}, None)
        try:
            if not (found := _SETTING.fullmatch(line)):
                return kind, self.formula(printer.render(parse(rest)))
            parameters = rf"\quad {printer.listed(parse(f'[{found[3]}]').args)}" if found[3] else ""
        except InputError:  # a value too long for a source, or text that is no expression
            return kind, Markup("<code>{}</code>").format(rest)
        return kind, self.formula(rf"\text{{the {found[2]} {found[1]}{',' if parameters else ''}}} {parameters}")

    def term(self, term: Term) -> Markup:
        node, symbols = printing.expression(term, None, latex.identifier)
        return self.formula(Printer(self, symbols, None).render(node))

    def definition(self, item: Item) -> list[Line]:
        """The equations of a definition or an alias, and the types of its parameters. A faulty one has none."""
        defined = meaning(item)
        if isinstance(defined, Alias):
            return [Line("show", "", self.formula(Printer(self, {}, item.module).alias(defined)))]
        if not isinstance(defined, Symbol):
            return []
        declared, symbols = printing.definition(defined, latex.identifier)
        printer = Printer(self, symbols, item.module)
        try:
            lines = [Line("show", "", self.formula(row)) for row in printer.equations(declared)]
        except TypesettingError:
            return _verbatim(text.definition(defined))
        if declared.parameters:
            lines.append(Line("for", "for", self.formula(printer.binders(declared.parameters))))
        return lines

    def printer(self, item: Item, names: Iterable[str]) -> Printer:
        """For the written proof of `item`, in which those of `names` that are defined mean their definitions."""
        found = {name: item.module.visible(name, item.block.line) for name in names}
        meanings = {name: meaning(items[0]) for name, items in found.items() if len(items) == 1}
        return Printer(self, {name: m for name, m in meanings.items() if isinstance(m, Symbol)}, item.module)


def _verbatim(printed: str) -> list[Line]:
    return [Line("show", "", Markup("<code>{}</code>").format(line)) for line in printed.splitlines()]


def _worded(lines: Iterable[tuple[str, Markup]]) -> list[Line]:
    worded: list[Line] = []
    for kind, run in groupby(lines, key=lambda line: line[0]):
        for position, (_, formula) in enumerate(run):
            is_bare = kind == "show" and all(line.kind == "for" for line in worded)  # nothing was assumed
            word = "and" if position else "" if is_bare else _WORDS[kind]
            worded.append(Line(kind, word.lower() if worded else word.capitalize(), formula))
    return worded
