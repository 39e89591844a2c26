"""What a block of a source demands of its certificate, and how it stands to its namesakes in the bundled library."""

from collections.abc import Iterator
from itertools import chain
from typing import cast

from certify.kernel.terms import Recursion, Symbol, Term
from certify.library import entries
from certify.library.entries import FAULTS, RejectionError
from certify.library.folders import Folder
from certify.library.format import Entry
from certify.library.modules import AXIOMS, LEMMAS, Expected, Item
from certify.syntax import text
from certify.syntax.declarations import Assertion
from certify.syntax.scope import Alias


def expected(item: Item) -> Expected:
    item.expected = item.expected or _expect(item)
    return item.expected


def _expect(item: Item) -> Expected:
    block = item.block
    if item.kind == "instance":
        from certify.laws.certificates import check_block

        return Expected(Entry(item.kind, check_block(block)))
    if item.kind == "define":
        symbol = item.module.meaning(item)
        if not isinstance(symbol, Symbol):
            raise item.error(f"{item.name} is not a definition")
        position = symbol.definition.position if isinstance(symbol.definition, Recursion) else None
        return Expected(Entry(item.kind, position=position), entries.parts_of(symbol))
    statement = item.statement().term
    if entries.size(statement) > entries.STATEMENT_LIMIT:
        raise item.error(f"the statement has more than the limit of {entries.STATEMENT_LIMIT:,} symbols")
    if item.kind != "theorem" and block.proof.strip():
        raise item.error(f"only a theorem has a proof, and this is stated as {item.kind}")
    written = cast(Assertion, item.declaration()).text
    return Expected(Entry(item.kind, written, entries.digest(block.proof)), (statement,))


def printed(item: Item) -> str:
    """The statement, printed from its term; nothing if the source could not be read."""
    if item.expected is None or item.kind not in LEMMAS:
        return item.expected.header.statement if item.expected else ""
    statement = item.statement()
    return text.show(statement.term, statement.notation)


def readable(item: Item, written: str) -> bool:
    """Whether the text that an entry holds for its readers says what the source says."""
    if item.expected is None or written == item.expected.header.statement:
        return True
    if item.kind in LEMMAS:
        return entries.reads_as(written, item.statement().term, item.scope())
    return item.kind == "instance" and entries.parses_as(written, item.expected.header.statement)


def admit(item: Item) -> None:
    """Refuse a block that no certificate could make acceptable."""
    folder = item.module.folder
    if item.module.import_error:
        raise item.module.import_error.with_traceback(None)
    expected(item)
    if item.kind == "define":
        return
    for other in folder.claims[item.name]:
        if other is not item:
            raise RejectionError(f"duplicate ID: {item.name} is also declared at {other.place}")
    original = folder.bundled.claim(item.name)
    if item.kind == "axiom" and not (original and original.module.name == AXIOMS and _agree(item, original)):
        raise RejectionError(f"only the bundled {AXIOMS}.cert may state an axiom; write `postulate` instead")
    if original and original.module.name != item.module.name and not _agree(item, original):
        raise RejectionError(f"the bundled library has another statement under {item.name}; choose a new ID")


def lookalikes(item: Item) -> Iterator[str]:
    """How a reader could take the statement for one of the bundled library's."""
    bundled = item.module.folder.parent
    if bundled is None:
        return
    original = bundled.claim(item.name)
    if original and not _agree(item, original):
        yield f"{item.place}: this is not the statement that the bundled library has under {item.name}"
    if item.kind not in LEMMAS:
        return
    statement = item.statement()
    aliases = statement.notation.with_aliases_under(statement.term).aliases
    for name in (*_bundled_names_under(statement.term, bundled), *aliases):
        namesakes = bundled.definitions_of(name)
        for own in item.module.visible(name, item.block.line) if namesakes else ():
            if not any(_agree(own, namesake) for namesake in namesakes):
                yield f"{own.place}: this {name} is not the one that the bundled library defines"


def _bundled_names_under(term: Term, bundled: Folder) -> tuple[str, ...]:
    """The names, among the definitions under `term` at any depth, that the bundled library has too."""

    def names(symbols: list[Symbol], *own: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(chain(filter(bundled.definitions_of, own), *map(known.__getitem__, symbols))))

    known = bundled.names_under
    entries.fold_definitions(term, known, lambda symbol: names(entries.defined_inside(symbol), symbol.name))
    return names(entries.defined_in(term))


def _agree(item: Item, other: Item) -> bool:
    if item.kind != other.kind:
        return False
    try:
        if item.kind == "type":
            return _aliased(item) == _aliased(other)
        mine, theirs = expected(item), expected(other)
    except FAULTS:
        return False
    return mine.parts == theirs.parts if mine.parts else mine.header.statement == theirs.header.statement


def _aliased(item: Item) -> object:
    alias = item.module.meaning(item)
    return (alias.parameters, alias.body) if isinstance(alias, Alias) else None
