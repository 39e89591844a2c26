"""What a site shows: the folder's own certificates and the bundled ones that they rest on, by topic."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from certify.errors import InputError, harmless
from certify.files import read_text
from certify.kernel.terms import Symbol, Term
from certify.laws.certificates import read_block
from certify.laws.fields import Field
from certify.laws.toml import read_toml
from certify.library import Library, entries
from certify.library.checking import judge
from certify.library.folders import Folder
from certify.library.modules import CLAIMS, SOURCE_LIMIT, Item, Module
from certify.library.records import Certificate
from certify.library.results import Result
from certify.publish import citations
from certify.publish.subjects import LOOSE, CertificateFile, Finder, Subject
from certify.syntax.notation import Statement

SETTINGS = "catalogue.toml"
_DEEPER = 100  # definitions that a page names beyond those of its statement


def _page_name(name: str) -> str:
    """A file name for `name` that needs no quoting, and that no other name has, even where case is ignored."""
    if re.fullmatch(r"[a-z0-9][a-z0-9-]*(/[a-z0-9-]+)*", name) and len(name) < 100:
        return name.replace("/", ".")
    words = "-".join(re.findall("[a-z0-9]+", name.lower()))[:60]
    return f"{words}_{hashlib.sha256(os.fsencode(name)).hexdigest()[:8]}"


def prose(text: str) -> str:
    """Text to read: no control characters, and curled apostrophes in possessives. Any other may be a prime."""
    return re.sub(r"(?<=\w)'(?=s\b)", "’", harmless(text))


@dataclass(eq=False)
class Topic:
    """A top-level folder or file. It is `borrowed` if it belongs to the bundled library under a user's folder."""

    name: str
    borrowed: bool
    title: str
    summary: str = ""
    named: list[str] | None = None  # the IDs of the headline results
    chapters: list["Chapter"] = field(default_factory=list)
    entries: list["Entry"] = field(default_factory=list)

    @property
    def address(self) -> str:
        return f"topic/{'bundled_' * self.borrowed}{_page_name(self.name)}.html"

    @cached_property
    def headlines(self) -> list["Entry"]:
        """Unless they are named: those with a source in the literature, or failing that those that no other uses."""
        if self.named is not None:
            by_id = {entry.id: entry for entry in self.entries}
            return [by_id[id] for id in dict.fromkeys(self.named) if id in by_id]
        results = [entry for entry in self.entries if entry.kind in ("theorem", "instance") and not self.borrowed]
        return [e for e in results if e.subject and e.subject.source] or [e for e in results if not e.used_by]


@dataclass(eq=False)
class Chapter:
    """A source file."""

    module: Module
    topic: Topic
    entries: list["Entry"] = field(default_factory=list)

    @property
    def address(self) -> str:
        return f"file/{'bundled_' * self.topic.borrowed}{_page_name(self.module.name)}.html"

    @cached_property
    def summary(self) -> str:
        """The comment that opens the file."""
        lines = [] if self.module.error else read_text(self.module.path, SOURCE_LIMIT).splitlines()
        end = next((number for number, line in enumerate(lines) if not line.startswith("#")), len(lines))
        return " ".join(line.lstrip("# ") for line in lines[:end])


@dataclass(eq=False)
class Entry:
    """A certificate with a page. A file without a source has no `item`, and an unreadable block no `subject`."""

    id: str
    item: Item | None
    subject: Subject | None
    result: Result
    topic: Topic
    address: str
    uses: list["Entry"] = field(default_factory=list)
    used_by: list["Entry"] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return self.result.kind

    @property
    def title(self) -> str:
        return prose(self.subject.title) if self.subject and self.subject.title else self.id

    @property
    def status(self) -> str:
        """The verdict, but for what is only assumed."""
        is_assumed = self.kind in ("axiom", "postulate") and self.result.verdict != "rejected"
        return self.kind if is_assumed else self.result.verdict

    @property
    def stated(self) -> Statement | Term | None:
        """The statement as the kernel sees it, if there is one."""
        if self.kind == "instance" or not self.result.statement or self.subject is None:
            return None
        return self.item.statement() if self.item else self.subject.term


class Catalogue:
    """Making one checks all that it holds. `problems` are the faults that belong to no certificate."""

    def __init__(self, library: Library, advance: Callable[[int, int], None]) -> None:
        self.library, self.folder = library, library.folder
        self.entries: list[Entry] = []
        self.chapters: dict[Module, Chapter] = {}
        self.problems: list[Result] = []
        self._of: dict[Item, Entry] = {}
        self._topics: dict[tuple[Folder, str], Topic] = {}
        self._definitions: dict[Symbol, Item | None] = {}
        self._settings = {folder: _read_settings(folder) for folder in (self.folder, self.folder.bundled)}
        own = self._settings[self.folder]
        self.title = own["title"].text() if "title" in own else "Certificates"
        self.summary = own["summary"].text() if "summary" in own else ""
        self._gather(advance)
        self.topics = sorted(self._topics.values(), key=self._rank)
        for topic in self.topics:
            topic.chapters.sort(key=lambda chapter: (len(chapter.module.imports), chapter.module.name))
            order = {chapter.module: position for position, chapter in enumerate(topic.chapters)}
            topic.entries.sort(key=lambda e: (order[e.item.module], e.item.block.line) if e.item else (len(order), 0))
            for entry in topic.entries:
                if entry.item:
                    self.chapters[entry.item.module].entries.append(entry)

    def _gather(self, advance: Callable[[int, int], None]) -> None:
        for module in self.folder.modules.values():
            self.problems += self._faults(module)
            for shown_module in (module, *module.imports):
                self._chapter(shown_module)
        for items in self.folder.claims.values():
            self._add(items[0])
        for file in {file.id: file for file in Finder(self.library).standalone()}.values():
            self._add_file(file)
        for done, entry in enumerate(self.entries, 1):  # grows as it goes
            if entry.item:
                entry.uses = self._reach(entry.item.module.folder, self.library.citations(entry.item))
            self._reach(self._folder_of(entry), (*entry.result.axioms, *entry.result.assumptions, *_plotted(entry)))
            for used in entry.uses:
                used.used_by.append(entry)
            advance(done, len(self.entries))

    def _faults(self, module: Module) -> Iterator[Result]:
        if module.error:
            yield judge(module.name, "file", fault=module.error, file=module.file)
        for item in module.items:
            if item.kind not in CLAIMS and (result := self.library.result(item)).verdict == "rejected":
                yield result

    def _folder_of(self, entry: Entry) -> Folder:
        return entry.item.module.folder if entry.item else self.folder.bundled

    def _reach(self, folder: Folder, ids: Iterable[str]) -> list[Entry]:
        return [self._of.get(item) or self._add(item) for item in map(folder.claim, ids) if item]

    def _add(self, item: Item) -> Entry:
        try:
            subject = Certificate(self.library, item)
            _ = subject.source
        except InputError:
            subject = None
        is_hidden = self.folder.claim(item.name) is not item
        address = citations.page(f"bundled_{item.name}" if is_hidden else item.name)
        result = subject.result if subject else self.library.result(item)
        self._of[item] = Entry(item.name, item, subject, result, self._chapter(item.module).topic, address)
        for module in item.module.imports:
            self._chapter(module)
        return self._list(self._of[item])

    def _add_file(self, file: CertificateFile) -> None:
        topic = self._topic(self.folder, LOOSE)
        self._list(Entry(file.id, None, file, file.result, topic, citations.page(file.id)))

    def _list(self, entry: Entry) -> Entry:
        self.entries.append(entry)
        entry.topic.entries.append(entry)
        return entry

    def _chapter(self, module: Module) -> Chapter:
        if module not in self.chapters:
            topic = self._topic(module.folder, module.name.partition("/")[0])
            self.chapters[module] = Chapter(module, topic)
            topic.chapters.append(self.chapters[module])
        return self.chapters[module]

    def _topic(self, folder: Folder, name: str) -> Topic:
        if (folder, name) not in self._topics:
            topic = self._topics[folder, name] = Topic(name, folder is not self.folder, name[:1].upper() + name[1:])
            if described := _topics_in(self._settings[folder]).get(name):
                topic.title = described["title"].text() if "title" in described else topic.title
                topic.summary = described["summary"].text() if "summary" in described else ""
                if "headlines" in described:
                    topic.named = [id.text() for id in described["headlines"].items()]
        return self._topics[folder, name]

    def _rank(self, topic: Topic) -> tuple[bool, int, bool, str]:
        listed = [*_topics_in(self._settings[self.folder.bundled if topic.borrowed else self.folder]), topic.name]
        return topic.borrowed, listed.index(topic.name), not topic.chapters, topic.name

    def entry(self, item: Item | None) -> Entry | None:
        return self._of.get(item) if item else None

    def cited(self, by: Entry, ids: Iterable[str]) -> list[Entry]:
        """The entries that these IDs mean to `by`."""
        return [entry for id in ids if (entry := self.entry(self._folder_of(by).claim(id)))]

    def definition(self, symbol: Symbol) -> Item | None:
        """The block that defines a symbol, if it is in a file that the site shows."""
        if symbol not in self._definitions:
            items = [item for item in self.folder.definitions_of(symbol.name) if item.module in self.chapters]
            self._definitions[symbol] = next((item for item in items if meaning(item) is symbol), None)
        return self._definitions[symbol]

    def definitions(self, entry: Entry) -> tuple[list[Item], list[Item], bool]:
        """The definitions that a statement mentions, the nearest of those under them, and whether there are more."""
        if entry.stated is None or entry.subject is None or (term := entry.subject.term) is None:
            return [], [], False
        direct = entries.defined_in(term)
        rest = islice(entries.defined_under(term), len(direct), None)
        near, deeper = (list(filter(None, map(self.definition, part))) for part in (direct, islice(rest, _DEEPER)))
        return near, deeper, next(rest, None) is not None

    def anchor(self, item: Item) -> str:
        """The address of a definition or an alias."""
        return f"{self.chapters[item.module].address}#{item.name}"

    def portable(self, message: str) -> str:
        """A message without the places of the folders on this computer."""
        for folder in (self.folder, self.folder.bundled):
            message = message.replace(os.path.join(folder.root, ""), "")
        return message


def _plotted(entry: Entry) -> list[str]:
    """The theorems that an instance is plotted beside."""
    if not (entry.item and entry.kind == "instance" and entry.result):
        return []
    return [bound["theorem"].text() for bound in read_block(entry.item.block).bounds]


def meaning(item: Item) -> object:
    """The symbol or the alias that a block defines, or None if it is faulty."""
    try:
        return item.module.meaning(item)
    except InputError:
        return None


def _topics_in(settings: Field) -> dict[str, Field]:
    return {name: settings["topics"][name] for name in settings["topics"].names()} if "topics" in settings else {}


def _read_settings(folder: Folder) -> Field:
    path = folder.root / SETTINGS
    settings = read_toml(path) if path.exists() else Field({})
    settings.allow(("title", "summary", "topics"))
    if "topics" in settings:
        settings["topics"].allow({name.partition("/")[0] for name in folder.modules} | {LOOSE})
    for name, topic in _topics_in(settings).items():
        topic.allow(("title", "summary", "headlines"))
        for id in topic["headlines"].items() if "headlines" in topic else ():
            item = folder.claim(id.text())
            if name != LOOSE and not (item and item.module.name.partition("/")[0] == name):
                id.fail(f"the topic {name} has no certificate {id.text():.200}")
    return settings
