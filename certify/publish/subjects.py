"""What a citation can name: a certificate of a library, or a file that `prove --out` or `law --out` wrote."""

import json
import os
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from textwrap import indent

from certify.errors import InputError, suggestion
from certify.files import is_source, shown, slug
from certify.kernel.terms import Term
from certify.library import Library, entries, format, records, standalone
from certify.library.folders import Target, files_under
from certify.library.records import Certificate
from certify.library.results import Result
from certify.library.selection import Selection, is_certificate
from certify.syntax import text

LOOSE = "claims"  # the heading of the files that have no source
_PREFIXES = ("claim", "law")


def _is_law(data: bytes) -> bool:
    try:
        return format.format_of(data, "") == format.LAW
    except InputError:  # checking reports it
        return format.LAW.encode() in data


class CertificateFile:
    """A certificate with no source. Its ID is `claim.` or `law.`, and the name of the file."""

    title, source, line = "", None, None
    module = LOOSE

    def __init__(self, path: Path) -> None:
        self.path, self.file = path, shown(path)
        self.data = format.read(path)
        self.kind = "instance" if _is_law(self.data) else "theorem"
        self.id = f"{_PREFIXES[self.kind == 'instance']}.{slug(path)}"

    @cached_property
    def result(self) -> Result:
        return standalone.check(self.file, Library.bundled())

    @cached_property
    def term(self) -> Term | None:
        """The statement of a file that is not rejected. An instance has none."""
        if self.kind == "instance":
            return None
        entry = format.decode_standalone(self.data, self.file)
        return entries.read_tables(entry, entries.Names(Library.bundled().importing(entry.imports)))[1][0]

    @property
    def statement(self) -> str:
        return self.result.statement if self.term is None else text.statement(self.term)

    @property
    def latex(self) -> str | None:
        from certify.syntax import latex

        return None if self.term is None else latex.statement(self.term)

    def __str__(self) -> str:
        result = self.result
        if result.verdict == "rejected":
            return f"{self.id}  (rejected)\n{result.why}"
        sections = {
            "definitions": "\n".join(map(text.definition, entries.defined_under(self.term))),
            "axioms": "\n".join(result.axioms),
            "trusts": "the enumerator" if self.kind == "instance" else "",
        }
        parts = [f"{self.id}  ({result.verdict})", indent(self.statement, "  "), f"stated at: {self.file}"]
        return "\n\n".join(parts + [f"{label}:\n{indent(body, '  ')}" for label, body in sections.items() if body])


Subject = Certificate | CertificateFile


@lru_cache(maxsize=256)
def pin(subject: Subject) -> str:
    """The pin of the statement. It says nothing of the verdict; a source that cannot be read raises `InputError`."""
    from certify.publish import pins

    if subject.term is not None:
        return pins.of_statement(subject.term)
    from certify.laws.certificates import read_block
    from certify.laws.fields import Field
    from certify.laws.instance import read_instance
    from certify.laws.statement import canonical_fields, expression_text

    if isinstance(subject, CertificateFile):
        document = json.loads(subject.data.decode("utf-8-sig"), parse_float=str)
        return pins.of_instance(canonical_fields(read_instance(Field(document["instance"]))), values=document["values"])
    block = read_block(subject.item.block)
    return pins.of_instance(canonical_fields(block.instance), [expression_text(claim.text()) for claim in block.claims])


class Finder:
    """Finds what IDs name: in a library, and failing that among the certificate files under it and under `folders`."""

    def __init__(self, library: Library, folders: Sequence[Path] = ()) -> None:
        self.library = library
        self._folders = dict.fromkeys([*([library.folder.root] if library.folder.parent else []), *folders])
        self._loaded: dict[str, Certificate] = {}
        self._read: dict[str, list[CertificateFile]] = {}

    @staticmethod
    def here(library: Target | None) -> "Finder":
        """For the given or the default library, and the working directory."""
        return Finder(Library.open(library), [Path.cwd()])

    @cached_property
    def _files(self) -> dict[str, dict[Path, None]]:
        files: dict[str, dict[Path, None]] = {}
        for folder in self._folders:
            for path in files_under(folder, ""):
                files.setdefault(slug(path), {})[path] = None
        return files

    def _named(self, name: str) -> list[CertificateFile]:
        if name not in self._read:
            self._read[name] = [CertificateFile(path) for path in self._files.get(name, ()) if _stands_alone(path)]
        return self._read[name]

    def standalone(self) -> list[CertificateFile]:
        """Every certificate file under the folders whose ID is not taken in the library."""
        return [file for name in self._files for file in self._named(name) if not self.library.folder.claim(file.id)]

    def everything(self) -> list[Subject]:
        """The library's own certificates, and then those files."""
        return [*records.catalogue(self.library), *self.standalone()]

    def candidates(self, id: str) -> list[Subject]:
        """All that has this ID. Only files can be several."""
        if self.library.folder.claim(id):
            if id not in self._loaded:
                self._loaded[id] = records.load(self.library, id)
            return [self._loaded[id]]
        prefix, _, name = id.partition(".")
        return [file for file in self._named(name) if file.id == id] if prefix in _PREFIXES else []

    def find(self, id: str, pinned: str | None = None, *, suggest: bool = True) -> Subject:
        """What has this ID; the pin decides between files of one name. Raises `InputError` unless there is one."""
        found = self.candidates(id)
        if not found:
            hint = suggestion(id, self.library.folder.ids()) if suggest else ""
            raise InputError(f"there is no certificate {id:.200}{hint}")
        if len(found) == 1:
            return found[0]
        for subject in found:
            if subject.result and pin(subject) == pinned:
                return subject
        raise InputError(f"{id} is ambiguous: it names {' and '.join(subject.file for subject in found)}")

    def named(self, target: Target) -> Subject:
        """What an ID, a citation or the path of a file stands for."""
        word = os.fspath(target)
        id, _, pinned = word.removeprefix("cert:").partition("@")
        if self.library.folder.claim(id) or not (os.path.isfile(word) or os.sep in word):
            return self.find(id, pinned)
        selection = Selection([word])
        for error in selection.errors.values():
            raise error
        if word in selection.files:
            file = CertificateFile(Path(word).resolve())
            if self.library.folder.claim(file.id):
                raise InputError(f"its ID, {file.id}, is taken in the library; rename the file", word)
            return file
        items = [item for item in selection.items() if item.name in item.module.folder.claims]
        if len(items) != 1:
            raise InputError(f"it holds {len(items)} certificates; give the ID of one", word)
        return Certificate(Library(items[0].module.folder), items[0])


def _stands_alone(path: Path) -> bool:
    return not is_source(path.with_suffix(".cert")) and is_certificate(path)
