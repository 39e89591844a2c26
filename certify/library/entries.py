"""Between kernel objects and the entries of certificate files. An entry counts only if it agrees with its source."""

import hashlib
import re
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache
from typing import TypeVar

from certify.errors import InputError, ProofError
from certify.kernel import limits
from certify.kernel.errors import RuleError
from certify.kernel.normal import meaning
from certify.kernel.replay import StepError, Tables
from certify.kernel.symbols import BUILT_IN
from certify.kernel.terms import Lam, Num, Recursion, Symbol, Term, subterms
from certify.kernel.theorem import Theorem
from certify.kernel.types import PROP
from certify.kernel.work import allowance
from certify.library.encoding import Encoder
from certify.library.format import Entry
from certify.library.modules import Item, Module
from certify.syntax import blocks, parser, text
from certify.syntax.scope import Scope

STATEMENT_LIMIT = 50_000  # symbols in a statement written out in full
_CULPRIT_LIMIT = 150
_T = TypeVar("_T")
_REMARK = re.compile(r'[#"“„]|^\s*automatic\b', re.MULTILINE)  # a comment or a label, which nothing would check
_SHOW = re.compile(r"^show\b", re.MULTILINE)
_SPACE_IN_LINE = re.compile(r"(?<=\S) ")


class RejectionError(Exception):
    """A certificate that can be read and does not prove what it should. `root` names a lemma that is to blame."""

    def __init__(self, reason: str, root: str | None = None) -> None:
        super().__init__(reason)
        self.root = root


Fault = InputError | RejectionError | ProofError
FAULTS = (InputError, RejectionError, ProofError)


def stale(reason: str) -> RejectionError:
    return RejectionError(f"{reason}; run certify regenerate")


def digest(source: str) -> str:
    """A hash of some lines of source that ignores comments, line ends, spacing and the width of indentation."""
    code = _SPACE_IN_LINE.sub("", blocks.normalise(source))
    return hashlib.sha256(code.encode()).hexdigest()[:16] if code else ""


def parts_of(symbol: Symbol) -> tuple[Term, ...]:
    """The terms that define a symbol."""
    definition = symbol.definition
    return definition[1:] if isinstance(definition, Recursion) else () if definition is None else (definition,)


def defined_in(*terms: Term) -> list[Symbol]:
    """The defined symbols that occur in the terms."""
    return list({term.symbol: None for term in subterms(*terms) if term.symbol and term.symbol.definition})


@cache
def defined_inside(symbol: Symbol) -> list[Symbol]:
    """The defined symbols in the definition of `symbol`."""
    return defined_in(*parts_of(symbol))


def defined_under(term: Term | None, known: Container[object] = ()) -> Iterator[Symbol]:
    """The defined symbols in the term and under them, the nearest first, up to those that are `known`."""
    seen: set[Symbol] = set()
    symbols = defined_in(term) if term else []
    for symbol in symbols:  # grows as it goes
        if symbol not in seen and symbol not in known:
            seen.add(symbol)
            yield symbol
            symbols += defined_inside(symbol)


def fold_definitions(term: Term, values: dict[Symbol, _T], value_of: Callable[[Symbol], _T]) -> None:
    """Give each defined symbol under `term` its value, after those that it uses. A long chain takes no recursion."""
    pending = defined_in(term)
    while pending:
        if pending[-1] in values:
            pending.pop()
        elif missing := [inner for inner in defined_inside(pending[-1]) if inner not in values]:
            pending += missing
        else:
            values[pending[-1]] = value_of(pending[-1])


@cache
def size(term: Term) -> int:
    """The number of symbols in `term` written out, which sharing can make vastly larger than its table.

    A numeral counts once more for every ten digits or so.
    """
    if isinstance(term, Num):
        return 1 + term.value.height_bits() // 32
    return 1 + (size(term.body) if isinstance(term, Lam) else sum(map(size, term.args)))


def describe(error: RuleError) -> str:
    culprit = error.term
    if culprit is None or culprit.loose or size(culprit) > _CULPRIT_LIMIT:
        return f"{error!s:.500}"
    return f"{error!s:.500}: {text.show(culprit):.500}"


class Names:
    """The names of constants in the entries of one block.

    `add` is built in; `:gap` is the definition in force at the block; `minimax/tuning:gap` is the one in that file,
    and `/minimax/tuning:gap` the one in that file of the bundled library.
    """

    def __init__(self, module: Module, line: int | None = None) -> None:
        self._module, self._line = module, line

    def definition(self, stored: str) -> Item | None:
        where, colon, name = stored.rpartition(":")
        folder = self._module.folder
        if where:
            module = folder.bundled.module(where[1:]) if where.startswith("/") else folder.module(where)
            found = [module.names[name]] if module and name in module.names else []
        else:
            found = self._module.visible(name, self._line) if colon else []
        return found[0] if len(found) == 1 and found[0].kind == "define" else None

    def symbol(self, stored: str) -> Symbol:
        if stored in BUILT_IN:
            return BUILT_IN[stored]
        item = self.definition(stored)
        symbol = item and item.module.meaning(item)
        if not isinstance(symbol, Symbol):
            raise RuleError("read", f"no constant is known as {stored!r:.80}")
        return symbol

    def stored(self, symbol: Symbol) -> str:
        if symbol.definition is None:
            return symbol.name
        files = [item.module.name for item in self._module.folder.definitions_of(symbol.name)]
        for where in ["", *files, *[f"/{file}" for file in files]]:
            try:
                if self.symbol(stored := f"{where}:{symbol.name}") is symbol:
                    return stored
            except (InputError, RuleError):
                continue
        raise RejectionError(f"no source file defines this {symbol.name}")

    def mentioned(self, entry: Entry) -> Iterator[Item]:
        """The definitions that an entry names."""
        constants = [row[1] for row in entry.terms if type(row) is list and len(row) == 3 and row[0] == "const"]
        defined = dict.fromkeys(name for name in constants if type(name) is str and name not in BUILT_IN)
        return filter(None, map(self.definition, defined))


def cited(entry: Entry) -> list[str]:
    """The IDs that an entry cites."""
    rows = (row for row in entry.steps if type(row) is list and len(row) == 2 and row[0] == "cite")
    return list({row[1]: None for row in rows if type(row[1]) is str})


def encode(header: Entry, parts: Sequence[Term], proof: Theorem | None, names: Names) -> Entry:
    """Fill in the tables of `header`."""
    encoder = Encoder(names.stored)
    header.parts = [encoder.term(part) for part in parts]
    if proof is not None:
        encoder.proof(proof)
    header.types, header.terms, header.steps = encoder.types, encoder.terms, encoder.steps
    return header


def read_tables(entry: Entry, names: Names) -> tuple[Tables, tuple[Term, ...]]:
    """The entry's tables, and its parts."""
    try:
        tables = Tables(entry.types, entry.terms, names.symbol)
        return tables, tuple(map(tables.term, entry.parts))
    except RuleError as error:
        raise RejectionError(f"the table of terms is wrong: {describe(error)}") from None


def replay(tables: Tables, statement: Term, entry: Entry, lemma: Callable[[str], Theorem]) -> Theorem:
    try:
        return tables.replay(statement, entry.steps, lemma)
    except StepError as error:
        raise RejectionError(describe(error)) from None
    except RuleError as error:
        raise RejectionError(f"step {max(len(entry.steps) - 1, 0)}, {describe(error)}") from None


def reads_as(written: str, statement: Term, scope: Scope) -> bool:
    """Whether a text for readers, a formula or the clauses of a source, says what the statement says and no more."""
    if _REMARK.search(written):
        return False
    try:
        with allowance(limits.WORK):
            if _SHOW.search(written):
                read = scope.statement(parser.parse_clauses(written)).term
            else:
                read = scope.term(parser.parse_expression(written), PROP)
            return read is statement or meaning(read) == meaning(statement)
    except (InputError, RuleError):
        return False


def parses_as(written: str, printed: str) -> bool:
    """Whether two printings of an instance's statement, each line a keyword and an expression, say the same."""

    def lines(statement: str) -> list[tuple[str, str]]:
        parts = (line.partition(" ") for line in statement.split("\n"))
        return [(keyword, text.render(parser.parse_expression(rest))) for keyword, _, rest in parts]

    try:
        return lines(written) == lines(printed)
    except InputError:
        return False
