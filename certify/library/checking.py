"""Check certificates against their sources, each once and only when needed."""

import sys
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, partial
from typing import NamedTuple

from certify.errors import InputError, suggestion
from certify.kernel.errors import RuleError
from certify.kernel.theorem import Theorem, cite, given
from certify.library import entries, format
from certify.library.entries import FAULTS, Fault, Names, RejectionError, stale
from certify.library.expectations import admit, expected, lookalikes, printed, readable
from certify.library.folders import BUNDLED, Folder, Target, library_root
from certify.library.format import Entry
from certify.library.modules import CLAIMS, Item, Module
from certify.library.results import Result, resting_on
from certify.syntax.scope import Scope


class Outcome(NamedTuple):
    """How one block fared. Only a theorem, an axiom or a postulate has a `theorem`. `written` is its entry's text."""

    theorem: Theorem | None = None
    fault: Fault | None = None
    written: str = ""


class Library:
    """The checked contents of a folder, and of the bundled library under it."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._outcomes: dict[Item, Outcome] = {}
        self._entered: set[Item] = set()  # being settled, or waiting for what they need

    @staticmethod
    @cache
    def bundled() -> "Library":
        """The library that comes with the package, read once in a process."""
        return Library(Folder(BUNDLED))

    @staticmethod
    def open(folder: Target | None = None) -> "Library":
        """The library that `folder` belongs to, read afresh; by default `./certificates`, or else the bundled one."""
        return Library(Folder(library_root(folder)))

    def item(self, id: str) -> Item:
        found = self.folder.claim(id)
        if found is None:
            raise InputError(f"there is no certificate {id}{suggestion(id, self.folder.ids())}")
        return found

    def theorem(self, id: str) -> Theorem:
        """The checked theorem with this ID. Raises `MissingLemmaError` if there is none, or if it is rejected."""
        try:
            return self.lemma(self.folder, id)
        except (RuleError, RejectionError) as error:
            from certify.provers.search import MissingLemmaError

            raise MissingLemmaError(why_missing(error)) from None

    def scope(self, *modules: str) -> Scope:
        """The names in force in a file that imports these."""
        return self.importing(modules).scope()

    def open_scope(self) -> Scope:
        """Every name that the library defines."""
        return self.scope(*self.folder.module_names())

    def importing(self, modules: Iterable[str]) -> Module:
        """A nameless file that only imports these."""
        module = Module(self.folder, "", text="")
        for name in modules:
            if (found := self.folder.module(name)) is None:
                raise InputError(f"there is no file {name!s:.80}.cert{suggestion(name, self.folder.module_names())}")
            module.direct_imports.append(found)
        return module

    def lemma(self, folder: Folder, id: str) -> Theorem:
        """What a proof in `folder` gets by citing `id`."""
        item = folder.claim(id)
        if item is None:
            raise RuleError("cite", f"there is no certificate {id:.80}")
        if item.kind == "instance":
            raise RuleError("cite", f"{id} is a law certificate, which cannot serve as a lemma")
        if item in self._entered:
            raise RuleError("cite", f"the citation of {id} closes a cycle")
        theorem, fault, _ = self.outcome(item)
        if theorem is None:
            root = fault.root if isinstance(fault, RejectionError) and fault.root else f"{id} ({fault})"
            raise RejectionError(f"it rests on a certificate that is rejected: {root}", root)
        return theorem

    def outcome(self, item: Item) -> Outcome:
        """Settle `item`, after all that it needs. A chain of any length takes no recursion."""
        pending: list[tuple[Item, Entry | None, Iterator[Item]]] = []
        following = None if item in self._outcomes else item
        try:
            while following or pending:
                if following:
                    self._entered.add(following)
                    entry = self._peek(following)
                    pending.append((following, entry, self._needs(following, entry)))
                current, entry, needs = pending[-1]
                following = next((n for n in needs if n not in self._outcomes and n not in self._entered), None)
                if following is None:
                    self._outcomes[current] = self._attempt(current, entry)
                    self._entered.remove(pending.pop()[0])
        finally:
            self._entered.difference_update(waiting for waiting, _, _ in pending)
        return self._outcomes[item]

    def entry(self, item: Item) -> Entry:
        stored = item.module.stored
        if stored.error:
            raise stored.error.with_traceback(None)
        if stored.data is None:
            raise stale(f"{item.module.file}: {item.module.certificate} is missing")
        data = stored.section(item.kind).get(item.name)
        if data is None:
            raise stale(f"{item.module.certificate} has no entry for it")
        return format.decode_entry(data, item.module.certificate, f"the entry {item.name}")

    def _peek(self, item: Item) -> Entry | None:
        try:
            return self.entry(item) if item.kind in (*CLAIMS, "define") else None
        except FAULTS:
            return None

    def citations(self, item: Item) -> tuple[str, ...]:
        """The IDs that the entry of `item` cites, whether it checks or not."""
        entry = self._peek(item)
        return tuple(sorted(entries.cited(entry))) if entry else ()

    @cached_property
    def citing(self) -> dict[Item | None, list[str]]:
        """For each certificate, the IDs of those that cite it."""
        citing: dict[Item | None, list[str]] = {}
        for item in map(self.item, self.folder.ids()):
            for id in self.citations(item):
                citing.setdefault(item.module.folder.claim(id), []).append(item.name)
        return citing

    def _needs(self, item: Item, entry: Entry | None) -> Iterator[Item]:
        if entry is not None:
            yield from Names(item.module, item.block.line).mentioned(entry)
            yield from filter(None, map(item.module.folder.claim, entries.cited(entry)))

    def _attempt(self, item: Item, entry: Entry | None) -> Outcome:
        try:
            with item.reading(sys.maxsize):  # statements and replays set their own bounds, and searches have theirs
                if item.kind in (*CLAIMS, "define"):
                    admit(item)
                    return self._settle(item, entry)
                if item.kind == "import":
                    item.module.check_import(item)
                elif item.kind == "type":
                    item.module.meaning(item)
                else:
                    item.declaration()
                return Outcome()
        except FAULTS as fault:
            return Outcome(fault=fault.with_traceback(None))

    def _settle(self, item: Item, entry: Entry | None) -> Outcome:
        return self.verify(item, entry or self.entry(item))

    def verify(self, item: Item, entry: Entry) -> Outcome:
        """Check `entry` against the source of `item`, and replay its proof."""
        header, parts = expected(item)
        names = Names(item.module, item.block.line)
        if entry.kind != header.kind or entry.position != header.position or entry.imports:
            raise stale("the certificate holds another kind of entry than the source")
        tables, stored = entries.read_tables(entry, names)
        if stored != parts:
            raise stale(f"the certificate holds another {'definition' if item.kind == 'define' else 'statement'}")
        if entry.digest != header.digest:
            raise stale("the proof in the source is not the one that was certified")
        self.require_definitions(names, entry)
        theorem = None
        if item.kind == "theorem":
            theorem = cite(item.name, entries.replay(tables, parts[0], entry, partial(self.lemma, item.module.folder)))
        elif entry.steps:
            raise RejectionError("only a theorem has steps")
        elif item.kind in ("axiom", "postulate"):
            theorem = given(item.kind, item.name, parts[0])
        return Outcome(theorem, None, entry.statement)

    def require_definitions(self, names: Names, entry: Entry) -> None:
        for definition in names.mentioned(entry):
            if definition not in self._entered and (fault := self.outcome(definition).fault):
                known = fault.root if isinstance(fault, RejectionError) else None
                root = known or f"{definition.name} at {definition.place} ({fault})"
                raise RejectionError(f"it rests on a definition that is rejected: {root}", root)

    def result(self, item: Item, with_statement: bool = True) -> Result:
        theorem, fault, written = self.outcome(item)
        statement = printed(item) if with_statement else ""
        if fault is None and not readable(item, written):
            fault = stale("the statement written in the certificate is not the one in the source")
        warning = None if fault or item.kind not in CLAIMS else "; ".join(lookalikes(item)) or None
        return judge(item.id, item.kind, statement, theorem, fault, item.module.file, item.block.line, warning)


def why_missing(error: RuleError | RejectionError) -> str:
    """What `Library.lemma` raised, for a prover that asked for the lemma."""
    return error.reason if isinstance(error, RuleError) else f"a certificate is rejected: {error.root}"


def judge(
    id: str,
    kind: str,
    statement: str = "",
    theorem: Theorem | None = None,
    fault: Fault | None = None,
    file: str = "",
    line: int | None = None,
    warning: str | None = None,
) -> Result:
    if fault is not None:
        bad = isinstance(fault, InputError)
        return Result(id, "rejected", statement, kind=kind, file=file, line=line, reason=str(fault), unreadable=bad)
    trusted = ("enumerator",) if kind == "instance" else ("kernel",)
    result = Result(id, "proved", statement, kind=kind, trusted=trusted, file=file, line=line, warning=warning)
    return resting_on(result, theorem.rests_on if theorem else ())
