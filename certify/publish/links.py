"""Checking the citations in documents, and renewing their pins."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from certify.errors import InputError
from certify.library import Library
from certify.library.folders import NAME, Folder, Target, library_root
from certify.publish import pins
from certify.publish.citations import caveat
from certify.publish.documents import Document, Mention, documents_in
from certify.publish.subjects import Finder, Subject, pin

Status = Literal["ok", "unknown", "rejected", "stale", "unpinned", "conditional"]
_SUGGESTIONS = 50  # unknown IDs that get a suggestion, since each one takes a search


class Finding(NamedTuple):
    """How a citation stands. `current` is the pin that it should have, unless it is unknown or rejected."""

    status: Status
    reason: str = ""
    subject: Subject | None = None
    current: str | None = None


class Checker:
    """Judges citations against one library, each distinct one once."""

    def __init__(self, finder: Finder, *, require_pins: bool = False) -> None:
        self.finder, self._require_pins = finder, require_pins
        self._findings: dict[tuple[str, str | None], Finding] = {}
        self._unknown = 0

    def check(self, id: str, pinned: str | None) -> Finding:
        if (id, pinned) not in self._findings:
            self._findings[id, pinned] = self._look_up(id, pinned)
        return self._findings[id, pinned]

    def _look_up(self, id: str, pinned: str | None) -> Finding:
        try:
            subject = self.finder.find(id, pinned, suggest=self._unknown < _SUGGESTIONS)
        except InputError as error:
            self._unknown += 1
            return Finding("unknown", str(error))
        return self.judge(subject, pinned)

    def judge(self, subject: Subject, pinned: str | None) -> Finding:
        """Check the certificate, and then the pin."""
        if subject.result.verdict == "rejected":
            return Finding("rejected", subject.result.why, subject)
        current = pin(subject)
        if pinned is None and self._require_pins:
            return Finding("unpinned", "it has no pin", subject, current)
        if pinned is not None and pinned != current:
            return Finding("stale", _why_stale(pinned), subject, current)
        if subject.result.verdict == "conditional":
            return Finding("conditional", f"it is {caveat(subject)}", subject, current)
        return Finding("ok", "", subject, current)


def _why_stale(pinned: str) -> str:
    if len(pinned) != 1 + pins.DIGITS or pinned.strip("0123456789abcdef"):
        return f"a pin has {1 + pins.DIGITS} lower-case hexadecimal digits, and this one does not"
    if not pinned.startswith(pins.METHOD):
        return "the pin is damaged, or comes from a later release of certify"
    return "the statement, or a definition under it, has changed since it was pinned"


class Checkers:
    """The checker for each document: that of `library`, or else of the nearest `certificates` folder above it."""

    def __init__(self, library: Target | None, *, require_pins: bool = False) -> None:
        self._default, self._is_fixed = library_root(library), library is not None
        self._require_pins = require_pins
        self._libraries: dict[Path, Library] = {}
        self._checkers: dict[tuple[Path, ...], Checker] = {}

    def of(self, document: Path) -> Checker:
        folder, here = document.resolve().parent, Path.cwd()
        nearby = (above / NAME for above in (folder, *folder.parents) if os.path.isdir(above / NAME))
        root = self._default if self._is_fixed else next(nearby, self._default).resolve()
        folders = (here,) if folder.is_relative_to(here) else (folder, here)
        if root not in self._libraries:
            self._libraries[root] = Library(Folder(root))
        if (root, *folders) not in self._checkers:
            finder = Finder(self._libraries[root], folders)
            self._checkers[root, *folders] = Checker(finder, require_pins=self._require_pins)
        return self._checkers[root, *folders]


class Link(msgspec.Struct, frozen=True):
    """One citation in a document. `pin` is the one that it had; `updated` says that `current` was written over it."""

    file: str
    line: int
    column: int
    id: str
    status: Status
    reason: str
    pin: str | None
    current: str | None
    updated: bool
    warning: str | None

    def __bool__(self) -> bool:
        return self.status == "ok"

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: {self.status} {self.id:.200}: {self.reason}".rstrip(": ")


class Links(msgspec.Struct, frozen=True):
    """The citations in some documents. It is true only if every document was read and every citation holds."""

    results: tuple[Link, ...]
    files: tuple[str, ...]
    errors: tuple[str, ...]

    def exit_status(self, *, allow_conditional: bool = False) -> int:
        """2 if a document could not be read or written, else 1 if a citation fails, else 3 if one is conditional."""
        statuses = {link.status for link in self.results} - {"ok", *["conditional"] * allow_conditional}
        return 2 if self.errors else 1 if statuses - {"conditional"} else 3 if statuses else 0

    def __bool__(self) -> bool:
        return self.exit_status() == 0

    def __len__(self) -> int:
        return len(self.results)

    def __iter__(self) -> Iterator[Link]:
        return iter(self.results)

    @property
    def totals(self) -> str:
        counts = Counter(link.status for link in self.results)
        parts = [f"{number:,} {status}" for status, number in counts.most_common()]
        if updated := sum(link.updated for link in self.results):
            parts.append(f"{updated:,} newly pinned")
        return f"citations in {len(self.files):,} file{'s' * (len(self.files) != 1)}: {', '.join(parts) or 'none'}"

    def __str__(self) -> str:
        return "\n".join([*self.errors, *[str(link) for link in self.results if not link], self.totals])

    def _repr_html_(self) -> str:
        from html import escape

        return f"<pre>{escape(str(self))}</pre>"


def _link(file: str, mention: Mention, finding: Finding, updated: bool) -> Link:
    warning = finding.subject.result.warning if finding.subject else None
    place = (file, mention.line, mention.column)
    return Link(*place, mention.id, finding.status, finding.reason, mention.pin, finding.current, updated, warning)


def check(
    targets: Iterable[Target],
    library: Target | None = None,
    *,
    update: bool = False,
    add_pins: bool = False,
    require_pins: bool = False,
    announce: Callable[[Subject], None] | None = None,
    advance: Callable[[int, int], None] | None = None,
) -> Links:
    """Check the citations in these files and folders, and the certificates that they cite.

    `update` renews stale pins, and `add_pins` gives one to each citation that has none. Before a pin is written,
    `announce` is told whose it is.
    """
    checkers = Checkers(library, require_pins=require_pins)
    paths, errors = documents_in(targets)
    results: list[Link] = []
    files = []
    for done, path in enumerate(paths, 1):
        findings: dict[Mention, Finding] = {}
        written: dict[Mention, str] = {}
        try:
            document = Document(path)
            mentions = list(document.mentions())
            files.append(document.file)
            if mentions:
                checker = checkers.of(path)
                findings = {mention: checker.check(mention.id, mention.pin) for mention in mentions}
            renewed = {}
            for mention, (status, _, subject, current) in findings.items():
                if subject and current and (add_pins if mention.pin is None else update and status == "stale"):
                    renewed[mention] = current
                    if announce:
                        announce(subject)
            if renewed:
                document.write_pins(renewed)
                written = renewed
                findings |= {mention: checker.check(mention.id, current) for mention, current in written.items()}
        except InputError as error:
            errors.append(error)
        results += [_link(document.file, mention, finding, mention in written) for mention, finding in findings.items()]
        if advance:
            advance(done, len(paths))
    return Links(tuple(results), tuple(files), tuple(map(str, errors)))
