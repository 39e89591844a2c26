"""Certificates with no source beside them: those of `certify prove --out` and `certify law --out`."""

from functools import partial
from pathlib import Path

from certify.errors import InputError
from certify.files import write_atomically
from certify.kernel.errors import RuleError
from certify.kernel.terms import Lam, Term, subterms
from certify.kernel.theorem import Theorem, cite
from certify.kernel.types import PROP
from certify.library import entries, format
from certify.library.checking import Library, judge
from certify.library.entries import FAULTS, Names, RejectionError
from certify.library.format import Entry
from certify.library.results import Result
from certify.library.shortening import shorten
from certify.syntax import characters, text


def encode(theorem: Theorem) -> bytes:
    """The certificate of a closed theorem whose lemmas and definitions come from the bundled library."""
    library, statement = Library.bundled(), cite("claim", theorem).conclusion
    names = Names(library.importing(()))
    files = {names.stored(symbol).rpartition(":")[0] for symbol in entries.defined_in(statement)}
    imports = sorted(files - {""})
    header = Entry("theorem", _printed(statement), imports=imports)
    names = Names(library.importing(imports))
    return format.encode_standalone(entries.encode(header, [statement], shorten(theorem), names))


def write(path: Path | str, theorem: Theorem) -> None:
    """Write the certificate of `theorem`, which `certify check` then accepts."""
    write_atomically(Path(path), encode(theorem))


def _printed(statement: Term) -> str:
    """The statement as text. The file chose its names, so none may pass for more than a name."""
    if statement.type is not PROP or statement.free or statement.loose:
        raise RejectionError("the statement is not a closed proposition")
    if entries.size(statement) > entries.STATEMENT_LIMIT:
        raise InputError(f"the statement has more than the limit of {entries.STATEMENT_LIMIT:,} symbols")
    for term in subterms(statement):
        if isinstance(term, Lam) and not characters.is_name(term.hint):
            term.hint = "x"
        if not all(characters.is_name(variable.name[1:]) for variable in term.type.variables):
            raise RejectionError("the statement has a type variable with an improper name")
    return text.show(statement)


def _verify(entry: Entry, library: Library) -> tuple[Theorem, str]:
    if entry.kind != "theorem" or len(entry.parts) != 1 or entry.digest or entry.position is not None:
        raise RejectionError("the entry is not a theorem with one statement")
    module = library.importing(entry.imports)
    names = Names(module)
    tables, (statement,) = entries.read_tables(entry, names)
    printed = _printed(statement)
    library.require_definitions(names, entry)
    theorem = entries.replay(tables, statement, entry, partial(library.lemma, library.folder))
    if not entries.reads_as(printed, statement, module.scope()):
        raise RejectionError("the statement cannot be written so that it reads as what was proved")
    if entry.statement != printed and not entries.reads_as(entry.statement, statement, module.scope()):
        raise RejectionError("the statement written in the certificate is not the one that it proves")
    return theorem, printed


def check(file: str, library: Library) -> Result:
    """Check one file, citing from `library`. Its result goes by the file's name, so it cannot pose as a library ID."""
    kind = "theorem"
    try:
        data = format.read(Path(file))
        found = format.format_of(data, file)
        if found == format.LIBRARY:
            format.decode_library(data, file)
            raise RejectionError(f"its source, {Path(file).with_suffix('.cert')}, is missing")
        if found == format.LAW:
            from certify.laws.certificates import check_file

            kind = "instance"
            return judge(file, kind, check_file(data, file), file=file)
        theorem, statement = _verify(format.decode_standalone(data, file), library)
        return judge(file, kind, statement, theorem, file=file)
    except FAULTS as fault:
        return judge(file, kind, fault=fault, file=file)
    except RuleError as error:
        return judge(file, kind, fault=RejectionError(entries.describe(error)), file=file)
    except RecursionError:
        return judge(file, kind, fault=InputError("the file is nested too deeply", file), file=file)
