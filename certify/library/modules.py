"""One source file: its blocks, what it imports, and the definitions and statements that it elaborates to."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple, cast

from certify.errors import InputError, suggestion
from certify.files import read_text, shown
from certify.kernel import limits
from certify.kernel.errors import RuleError
from certify.kernel.terms import Symbol, Term
from certify.kernel.work import allowance
from certify.library import format
from certify.syntax import blocks, parser
from certify.syntax.blocks import Block
from certify.syntax.declarations import Assertion, Declaration, Definition, TypeDeclaration
from certify.syntax.scope import Alias, Scope, Statement

if TYPE_CHECKING:
    from certify.library.folders import Folder

AXIOMS = "foundations/axioms"
PRELUDE = (AXIOMS, "analysis/algebra", "analysis/exp-log", "analysis/inequalities", "analysis/sums")
LEMMAS = ("theorem", "axiom", "postulate")  # the kinds of block that a proof may cite
CLAIMS = (*LEMMAS, "instance")  # and those that have an ID
SOURCE_LIMIT = 16 << 20  # bytes
_CHAIN = 30  # definitions waiting on each other before a file is read from the top instead


class Expected(NamedTuple):
    """What the source says an entry must be. The header has no tables."""

    header: format.Entry
    parts: tuple[Term, ...] = ()


class Item:
    """A block in its file."""

    __slots__ = ("_declaration", "_statement", "block", "expected", "module")

    def __init__(self, module: "Module", block: Block) -> None:
        self.module, self.block = module, block
        self._declaration: Declaration | None = None
        self._statement: Statement | None = None
        self.expected: Expected | None = None  # once `expectations.expected` has found it

    @property
    def name(self) -> str:
        return self.block.name

    @property
    def kind(self) -> str:
        return self.block.kind

    @property
    def id(self) -> str:
        """The ID, or for a block that has none a name for reports."""
        return self.name if self.kind in CLAIMS and self.name else f"{self.module.name}:{self.name or self.block.line}"

    @property
    def place(self) -> str:
        return f"{self.module.file}:{self.block.line}"

    @property
    def key(self) -> str:
        """The same for this block in every process."""
        return f"{self.module.path}:{self.block.line}"

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.module.file, self.block.line)

    @contextmanager
    def reading(self, work: int = limits.WORK) -> Iterator[None]:
        """Bound the kernel's work, and report what it refuses, or what is nested too deeply, as this block's fault."""
        try:
            with allowance(work):
                yield
        except RuleError as error:
            raise self.error(error.reason) from None
        except RecursionError:
            raise self.error("this block, with the definitions under it, is nested too deeply") from None

    def scope(self) -> Scope:
        return self.module.scope(self.block.line)

    def declaration(self) -> Declaration:
        if self._declaration is None:
            with self.reading():
                self._declaration = parser.parse_declaration(self.block)
        return self._declaration

    def statement(self) -> Statement:
        """The statement of a theorem, an axiom or a postulate, with its bound variables named as written."""
        if self._statement is None:
            with self.reading():
                self._statement = self.scope().statement(cast(Assertion, self.declaration()))
        self._statement.notation.restore()
        return self._statement


class Stored(NamedTuple):
    """The certificate file beside a source. `data` is None if there is none."""

    data: bytes | None
    contents: format.Contents
    error: InputError | None = None

    def section(self, kind: str) -> dict[str, format.Encoded]:
        return self.contents.definitions if kind == "define" else self.contents.theorems


class Module:
    """A `.cert` file, known by its path in the folder without the suffix. Blocks are parsed only when needed.

    `file` and `certificate` are how messages name the source and the file beside it.
    """

    def __init__(self, folder: "Folder", name: str, text: str | None = None) -> None:
        self.folder, self.name, self.path = folder, name, folder.root / f"{name}.cert"
        self.file = shown(self.path)
        self.certificate_path = folder.root / f"{name}.json"
        self.certificate = self.file.removesuffix("cert") + "json"
        self.items: list[Item] = []
        self.error: InputError | None = None
        self._meanings: dict[Item, Symbol | Alias | InputError] = {}
        self._waiting: set[Item] = set()
        try:
            text = read_text(self.path, SOURCE_LIMIT) if text is None else text
            self.items = [Item(self, block) for block in blocks.split(text, self.file)]
        except InputError as error:
            self.error = error
        self.names: dict[str, Item] = {}
        for item in self.items:
            if item.kind in ("define", "type"):
                self.names.setdefault(item.name, item)

    def read_stored(self) -> Stored:
        data = None
        try:
            if os.path.exists(self.certificate_path):
                data = format.read(self.certificate_path)
                return Stored(data, format.decode_library(data, self.certificate))
        except InputError as error:
            return Stored(data, format.Contents({}, {}), error)
        return Stored(None, format.Contents({}, {}))

    stored = cached_property(read_stored)

    def extras(self) -> list[str]:
        """The entries of the certificate file that no block of the source accounts for."""
        ids = {item.name for item in self.items if item.kind in CLAIMS}
        names = {item.name for item in self.items if item.kind == "define"}
        definitions, theorems = self.stored.contents
        return [f"{self.name}:{n}" for n in definitions if n not in names] + [id for id in theorems if id not in ids]

    @cached_property
    def direct_imports(self) -> list["Module"]:
        prelude = PRELUDE[: PRELUDE.index(self.name)] if self.name in PRELUDE else PRELUDE
        names = [*prelude, *[item.name for item in self.items if item.kind == "import"]]
        return [module for name in names if (module := self.folder.module(name))]

    @cached_property
    def imports(self) -> dict["Module", None]:
        """All that this file imports, directly or not, each file after its own imports."""
        found: dict[Module, None] = {}
        entered, pending = set(), [(self, iter(self.direct_imports))]
        while pending:
            module = next((module for module in pending[-1][1] if module not in entered), None)
            if module is not None:
                entered.add(module)
                pending.append((module, iter(module.direct_imports)))
            elif (finished := pending.pop()[0]) and pending:
                found[finished] = None
        return found

    def check_import(self, item: Item) -> None:
        item.declaration()
        module = self.folder.module(item.name)
        if module is None:
            raise item.error(f"there is no file {item.name}.cert{suggestion(item.name, self.folder.module_names())}")
        if module is self or self in module.imports:
            raise item.error(f"the imports form a cycle: {item.name} imports this file")

    @cached_property
    def import_error(self) -> InputError | None:
        try:
            for item in self.items:
                if item.kind == "import":
                    self.check_import(item)
        except InputError as error:
            return error
        return None

    def visible(self, name: str, line: int | None) -> list[Item]:
        """The definitions and aliases of `name` that are imported, or stand above `line`."""
        own = self.names.get(name)
        found = [item for item in self.folder.definitions_of(name) if item.module is not self]
        found = [item for item in found if item.module in self.imports]
        return [*found, own] if own and (line is None or own.block.line < line) else found

    def scope(self, line: int | None = None) -> Scope:
        """The names in force at `line`, or at the end of the file."""
        return Scope(partial(self._lookup, line), partial(self._names, line), partial(self._elsewhere, line))

    def _elsewhere(self, line: int | None, name: str) -> str | None:
        """How to reach a definition of `name` that is not in force at `line`."""
        if (own := self.names.get(name)) and line is not None and own.block.line >= line:
            if own.block.line == line:
                return "call it only in the cases under a `recursion on` line"
            return f"move its definition up from line {own.block.line}"
        files = [item.module.name for item in self.folder.definitions_of(name) if item.module not in self.imports]
        return f"add {' or '.join(f'`import {file}`' for file in files)} to this file" if files else None

    def _names(self, line: int | None) -> list[str]:
        return [name for module in (*self.imports, self) for name in module.names if self.visible(name, line)]

    def _lookup(self, line: int | None, name: str) -> Symbol | Alias | None:
        found = self.visible(name, line)
        if not found:
            return None
        last = found[-1].module.meaning(found[-1])
        if len(found) > 1:
            raise InputError(f"{name} is ambiguous: {found[0].place} and {found[1].place} define it", self.file, line)
        return last

    def meaning(self, item: Item) -> Symbol | Alias:
        """What a `define` or a `type` block of this file stands for."""
        if item not in self._meanings:
            if item in self._waiting:
                raise item.error(f"{item.name} is defined in terms of itself")
            if len(self._waiting) == _CHAIN:
                self._elaborate_above(item)
            self._elaborate(item)
        found = self._meanings[item]
        if isinstance(found, InputError):
            raise found.with_traceback(None)
        return found

    def _elaborate_above(self, item: Item) -> None:
        """Elaborate from the top of the file, so that a long chain of definitions needs no deep recursion."""
        for above in self.names.values():
            if above.block.line < item.block.line and above not in self._meanings and above not in self._waiting:
                self._elaborate(above)

    def _elaborate(self, item: Item) -> None:
        self._waiting.add(item)
        try:
            if earlier := self.visible(item.name, item.block.line):
                raise item.error(f"{item.name} is already defined, at {earlier[0].place}")
            with item.reading():
                declaration, scope = item.declaration(), item.scope()
                if isinstance(declaration, Definition):
                    self._meanings[item] = scope.define(declaration)
                else:
                    self._meanings[item] = scope.alias(cast(TypeDeclaration, declaration))
        except InputError as error:
            self._meanings[item] = error
        finally:
            self._waiting.remove(item)
