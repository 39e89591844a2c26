"""Finding documents, and the citations in them."""

import io
import os
import re
import tokenize
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from certify.errors import InputError
from certify.files import read_bytes, shown, write_atomically
from certify.library.folders import Target, files_under

SIZE_LIMIT = 256 << 20  # bytes
_PLAINLY_A_PIN = 40  # characters; with as many, a citation counts also inside a word, unlike concert:hall
_LATEX = (".tex", ".ltx", ".bib")
_PYTHON = (".py", ".pyi")
SUFFIXES = (".md", ".markdown", ".qmd", ".rmd", ".rst", ".ipynb", *_LATEX, *_PYTHON)
_FOREIGN = {"node_modules", "site-packages", "_build"}  # folders that hold other people's files, or copies

# A name is read generously, with all that a reader would take for part of it, and only then looked up. Otherwise a
# capital or a typographic hyphen would cut it short, and perhaps to another ID. Repeated groups are atomic
# rather than possessive, which Python before 3.11.5 gets wrong.
_UNSEEN = r"\\allowbreak(?:\{\}|\ +)?|\{\}|[\u00ad\u200b-\u200d\u2060]"
_JOINER = rf"[.\-\u2010\u2011\u2212_]|\\[._-]|\{{[.-]\}}|\u2013(?=[\w.\u2013-]{{1,200}}@)|{_UNSEEN}"
_CITATION = re.compile(
    rf"""
    cert(?:
        (?P<marked> (?:ref|statement|definitions)(?:\ ?\{{\s*|:`|\}}`|::\ +|\}}\ +) | :` )(?:cert:)?
      | (?: : | \\: | \{{:\}} | %3A )(?>(?:{_UNSEEN})*)
    )
    (?P<id> [a-z][a-z0-9]*+ (?>(?: (?!--)(?:{_JOINER}){{1,3}}(?<!\.\.)(?<!--)[a-z0-9]++ )*) )
    (?: (?>(?:{_UNSEEN})*) (?: @ | \\@(?=[0-9]) | \{{@\}} | %40 )
        (?P<pin> (?>(?: (?>(?:{_UNSEEN}|\\-)*)[a-z0-9]++ )*) ) )?
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_MARK = re.compile(r"[\\:{]|\.\. ")  # what stands before the name of a macro, a role or a directive
_IN_WORD = re.compile(r"(?<!\\)[A-Za-z0-9][-_]?\Z|\\(?![nrt]\Z)[A-Za-z0-9]\Z")
_SWITCH = re.compile(r"certify: (off|on)[ \t]*(?:-->[ \t]*)?(?=[\r\n]|\Z)")
_COMMENT = re.compile(r"(?:\A|[\r\n])\ufeff?[ \t]*(?:<!--|%+|#|\.\.)[ \t]*\Z")
_LINE_END = re.compile(r"\r\n?|\n")


class Mention(NamedTuple):
    """A citation as it stands. Its pin is `text[start:end]`; if it has none, both are the end of the ID."""

    id: str
    pin: str | None
    line: int
    column: int
    start: int
    end: int


def documents_in(targets: Iterable[Target]) -> tuple[list[Path], list[InputError]]:
    """The files named and the documents in the folders named, each once; and the targets that give none."""
    found: dict[Path, Path] = {}
    errors = []
    for target in targets:
        path = Path(target)
        if os.path.isdir(target):
            files = [file for file in files_under(path, "") if file.suffix.lower() in SUFFIXES]
            files = [file for file in files if _FOREIGN.isdisjoint(file.relative_to(path).parts) and file.is_file()]
            cause = f"there is no document in this folder ({', '.join(SUFFIXES)})"
        else:
            files = [path] if os.path.isfile(target) else []
            cause = "this is not a regular file" if os.path.exists(target) else "there is no such file or folder"
        if not files:
            errors.append(InputError(cause, os.fspath(target)))
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values()), errors


class Document:
    """A file, read so that writing it again gives the same bytes, in any encoding that extends ASCII."""

    def __init__(self, path: Path) -> None:
        self.path, self.file = path, shown(path)
        self._data = read_bytes(path, SIZE_LIMIT)
        if b"\0" in self._data or self._data.startswith((b"%PDF-", b"PK\x03\x04")):
            raise InputError("the file is binary, is UTF-16 or holds a NUL character; save it as UTF-8 text", self.file)
        self.text = self._data.decode("utf-8", "surrogateescape")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [int(self.text.startswith("\ufeff")), *(found.end() for found in _LINE_END.finditer(self.text))]

    def _place(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    @cached_property
    def _switches(self) -> list[int]:
        """The offsets at which checking is turned off, on, off and so on."""
        offsets: list[int] = []
        for found in _SWITCH.finditer(self.text):
            before = self.text[max(found.start() - 100, 0) : found.start()]
            if _COMMENT.search(before) and (found[1] == "on") == len(offsets) % 2:
                offsets.append(found.start())
        if len(offsets) % 2:
            raise InputError("this `certify: off` has no `certify: on`", self.file, self._place(offsets[-1])[0])
        return offsets

    @cached_property
    def _python_code(self) -> set[tuple[int, int]]:
        """The places of Python's identifiers, since `cert:str` may be code. What cannot be tokenized is text."""
        places = set()
        if self.path.suffix.lower() in _PYTHON:
            try:
                for token in tokenize.generate_tokens(io.StringIO(self.text.removeprefix("\ufeff"), None).readline):
                    if token.type == tokenize.NAME and token.string.lower() == "cert":
                        places.add((token.start[0], token.start[1] + 1))
            except (tokenize.TokenError, SyntaxError, UnicodeError):
                return set()
        return places

    def _is_citation(self, found: re.Match[str]) -> bool:
        start, pin = found.start(), found["pin"] or ""
        before = self.text[max(start - 3, 0) : start]
        is_pinned = pin[:1].isdigit()
        if found["id"].isupper() and not is_pinned:  # a placeholder, as in cert:ID@HASH
            return False
        if bisect_right(self._switches, start) % 2:
            return False
        if len(pin) >= _PLAINLY_A_PIN:
            return True
        if found["marked"]:
            return bool(_MARK.match(before[-1:]) or _MARK.match(before)) or "cert:" in found[0].lower()
        return not _IN_WORD.search(before) and (is_pinned or self._place(start) not in self._python_code)

    def _plain(self, name: str) -> str:
        """`name` without its escapes. In LaTeX `\\-` is a place to break a line, and elsewhere a hyphen."""
        name = re.sub(_UNSEEN, "", name.replace("\\-", "") if self.path.suffix.lower() in _LATEX else name)
        return re.sub(r"[\\{}]", "", name).translate({0x2010: "-", 0x2011: "-", 0x2013: "-", 0x2212: "-"})

    def mentions(self) -> Iterator[Mention]:
        for found in filter(self._is_citation, _CITATION.finditer(self.text)):
            pin = None if found["pin"] is None else self._plain(found["pin"])
            span = (found.end(),) * 2 if pin is None else found.span("pin")
            yield Mention(self._plain(found["id"]), pin, *self._place(found.start()), *span)

    def write_pins(self, pins: Mapping[Mention, str]) -> None:
        """Give these citations these pins, and change no other byte."""
        pieces, done = [], 0
        for mention in sorted(pins, key=lambda mention: mention.start):
            pieces += [self.text[done : mention.start], "@" * (mention.pin is None), pins[mention]]
            done = mention.end
        if not os.access(self.path, os.W_OK):
            raise InputError("cannot write the file: it is read-only", self.file)
        if read_bytes(self.path, SIZE_LIMIT) != self._data:
            raise InputError("the file changed while it was being checked; run the command again", self.file)
        write_atomically(self.path, "".join([*pieces, self.text[done:]]).encode("utf-8", "surrogateescape"))
