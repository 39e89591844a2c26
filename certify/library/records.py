"""All that is known of one certificate, for `show`, citations and the site."""

from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from textwrap import dedent
from typing import TYPE_CHECKING, cast

from certify.kernel.lock import exclusive
from certify.kernel.terms import Symbol, Term
from certify.library import entries
from certify.library.checking import Library
from certify.library.entries import FAULTS
from certify.library.modules import Item
from certify.library.results import Result, Verdict
from certify.syntax import text
from certify.syntax.declarations import Assertion, Definition
from certify.syntax.notation import written


class Record:
    """A block of a source with its labels, which people wrote and nothing checks."""

    if not TYPE_CHECKING:  # attributes are worked out when they are first read, in whichever thread reads them
        __getattribute__ = exclusive(object.__getattribute__)

    def __init__(self, item: Item) -> None:
        declaration = item.declaration()
        self.item = item
        self.module = item.module.name
        self.file, self.line = item.module.file, item.block.line
        self.title: str = getattr(declaration, "title", "")
        self.narrower = declaration.narrower if isinstance(declaration, Assertion) else None

    @cached_property
    def _remarks(self) -> tuple[str | None, tuple[str, ...]]:
        declaration = self.item.declaration()
        if isinstance(declaration, Assertion | Definition):
            return declaration.source, declaration.notes
        if self.item.kind == "type":
            return None, ()
        from certify.laws.certificates import read_block

        instance = read_block(self.item.block)
        return instance.source, (instance.note,) if instance.note else ()

    @property
    def source(self) -> str | None:
        """Where it stands in the literature."""
        return self._remarks[0]

    @property
    def notes(self) -> tuple[str, ...]:
        return self._remarks[1]


class Defined(Record):
    """A definition or an alias of a type. `statement` and `latex` are printed from its `meaning`."""

    def __init__(self, item: Item) -> None:
        super().__init__(item)
        self.name, self.meaning = item.name, item.module.meaning(item)

    @property
    def statement(self) -> str:
        return text.definition(self.meaning) if isinstance(self.meaning, Symbol) else text.alias(self.meaning)

    @property
    def latex(self) -> str:
        from certify.syntax import latex

        return latex.definition(self.meaning) if isinstance(self.meaning, Symbol) else latex.alias(self.meaning)

    def __str__(self) -> str:
        heading = [f"{self.name}  (a definition in {self.module})", *filter(None, [self.title])]
        notes = [f"note: {note}" for note in self.notes]
        return "\n".join([*heading, "", _indented(self.statement), "", *notes, f"stated at: {self.item.place}"])


class Certificate(Record):
    """A theorem, axiom, postulate or instance. It is checked when its verdict is first asked for."""

    def __init__(self, library: Library, item: Item) -> None:
        super().__init__(item)
        self.library = library
        self.id, self.kind = item.name, item.kind

    @cached_property
    def result(self) -> Result:
        return self.library.result(self.item)

    @property
    def verdict(self) -> Verdict:
        return self.result.verdict

    @property
    def axioms(self) -> tuple[str, ...]:
        return self.result.axioms

    @property
    def assumptions(self) -> tuple[str, ...]:
        return self.result.assumptions

    @property
    def term(self) -> Term | None:
        """The statement as the kernel sees it. An instance has none."""
        return None if self.kind == "instance" else self.item.statement().term

    @property
    def statement(self) -> str:
        """The statement as `for`, `assume` and `show` lines, printed from `term`."""
        return self.result.statement if self.term is None else text.statement(self.item.statement())

    @property
    def latex(self) -> str | None:
        from certify.syntax import latex

        return None if self.term is None else latex.statement(self.item.statement())

    @property
    def outline(self) -> str:
        """The proof as written, without the word `proof`. It guided the search; the kernel checked the steps found."""
        first, _, rest = self.item.block.proof.removeprefix("proof").partition("\n")
        lines = [line for line in rest.expandtabs().split("\n") if line.strip() and not line.startswith("#")]
        return "\n".join(filter(None, [first.strip(), dedent("\n".join(lines))]))

    @cached_property
    def definitions(self) -> tuple[Defined, ...]:
        """The definitions under the statement, at any depth, each before those that it uses first."""
        names = entries.Names(self.item.module, self.line)
        symbols = entries.defined_under(self.term)
        return tuple(Defined(item) for symbol in symbols if (item := names.definition(names.stored(symbol))))

    @cached_property
    def types(self) -> tuple[Defined, ...]:
        """The aliases in the statement and in its definitions."""
        if self.term is None:
            return ()
        uses = [(self.item, self.item.statement().notation)]
        uses += [(each.item, written[cast(Symbol, each.meaning)].notation) for each in self.definitions]
        found = (user.module.visible(name, user.block.line) for user, notation in uses for name in notation.aliases)
        return tuple(Defined(item) for item in dict.fromkeys(chain.from_iterable(found)) if item.kind == "type")

    @cached_property
    def steps(self) -> int:
        """The number of kernel steps in the certificate."""
        try:
            return len(self.library.entry(self.item).steps)
        except FAULTS:
            return 0

    @property
    def uses(self) -> tuple[str, ...]:
        """The IDs that the certificate cites directly."""
        return self.library.citations(self.item)

    @property
    def used_by(self) -> tuple[str, ...]:
        """The IDs of the certificates in the library that cite this one directly."""
        return tuple(self.library.citing.get(self.item, ()))

    def __repr__(self) -> str:
        return f"<{self.kind} {self.id}: {self.verdict}>"

    def __str__(self) -> str:
        label = "axiom" if self.result and self.kind == "axiom" else self.verdict
        heading = [f"{self.id}  ({label})", *([self.title] if self.title else []), "", _indented(self.statement), ""]
        fields: dict[str, Iterable[str | None]] = {
            "rejected": [self.result.why],
            "warning": [self.result.warning],
            "source": [self.source],
            "narrower": [self.narrower],
            "note": self.notes,
            "stated at": [self.item.place],
        }
        lines = [f"{label}: {value}" for label, values in fields.items() for value in values if value]
        sections = {
            "definitions": "\n".join(definition.statement for definition in self.definitions),
            "types": "\n".join(alias.statement for alias in self.types),
            f"proof ({self.steps:,} kernel steps)": self.outline or ("found by the provers" if self.steps else ""),
            "cites": "\n".join(self.uses),
            "assumptions, which are not proved": self._titled(self.assumptions),
            "axioms": self._titled(self.axioms),
            "trusts": ", ".join(f"the {part}" for part in self.result.trusted if part != "kernel"),
        }
        lines += [f"\n{label}:\n{_indented(body)}" for label, body in sections.items() if body]
        return "\n".join(heading + lines)

    @exclusive
    def _titled(self, ids: Iterable[str]) -> str:
        items = [self.library.item(id) for id in ids]
        return "\n".join(f"{item.name}: {self.library.result(item).statement}" for item in items)

    def _repr_html_(self) -> str:
        from html import escape

        formula = f"<pre>{escape(self.statement)}</pre>" if self.latex is None else f"\\[{escape(self.latex)}\\]"
        label = f"<code>{escape(self.id)}</code> <b>{self.verdict}</b> <code>{escape(self.title)}</code>"
        details = f"<details><summary>What it rests on</summary><pre>{escape(str(self))}</pre></details>"
        return f"<div><p>{label}</p>{formula}{details}</div>"


def _indented(lines: str) -> str:
    return "  " + lines.replace("\n", "\n  ")


def load(library: Library, id: str) -> Certificate:
    """The certificate with this ID, which may be written as a citation, `cert:ID`."""
    return Certificate(library, library.item(id.removeprefix("cert:")))


def definitions(library: Library, name: str) -> list[Defined]:
    """The definitions and aliases called `name`, unless that is an ID."""
    return [] if library.folder.claim(name) else [Defined(item) for item in library.folder.definitions_of(name)]


def catalogue(library: Library) -> list[Certificate]:
    """The folder's own certificates, in the order of their files."""
    return [Certificate(library, items[0]) for items in library.folder.claims.values()]
