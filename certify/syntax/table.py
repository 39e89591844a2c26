"""The LALR table that Lark makes from grammar.lark.

Importing Lark takes longer than checking a certificate, so the table is kept as plain data: a wheel carries it, and a
checkout keeps it beside its bytecode. Lark is imported only when that copy is missing or belongs to another grammar.
"""

import marshal
import os
from contextlib import suppress
from typing import NamedTuple

STARTS = ("heading", "clause", "definition_clause", "opening", "step", "formula", "formulas")
_FORMAT = 1


class Table(NamedTuple):
    """A terminal is its text, or `$` and its name. A move `m` shifts there or, if negative, reduces by `~m`."""

    moves: list[dict[str, int]]
    jumps: list[dict[str, int]]  # after a reduction, by the name of the rule
    rules: list[tuple[str, int, tuple[int, ...], str | None]]  # name, length, the parts that carry a value, action
    starts: dict[str, tuple[int, int]]  # the first and the last state


def load(folder: str = os.path.dirname(__file__)) -> Table:
    """The table for the grammar in `folder`."""
    with open(os.path.join(folder, "grammar.lark"), encoding="utf-8") as stream:
        grammar = stream.read()
    cache = os.path.join(folder, "__pycache__", "grammar.table")
    for file in (os.path.join(folder, "grammar.table"), cache):
        with suppress(OSError, EOFError, ValueError, TypeError), open(file, "rb") as stored:
            key, parts = marshal.loads(stored.read())
            if key == (_FORMAT, grammar):
                return Table(*parts)
    data = encode(grammar)
    _store(cache, data)
    return Table(*marshal.loads(data)[1])


def encode(grammar: str) -> bytes:
    """The table for `grammar`, as it is stored."""
    return marshal.dumps(((_FORMAT, grammar), tuple(_build(grammar))))


def _store(cache: str, data: bytes) -> None:
    from pathlib import Path

    from certify.errors import InputError
    from certify.files import write_atomically

    with suppress(OSError, InputError):
        Path(cache).parent.mkdir(exist_ok=True)
        write_atomically(Path(cache), data)


def _build(grammar: str) -> Table:
    import sys

    from lark import Lark
    from lark.parsers.lalr_analysis import Shift

    lark = Lark(grammar, parser="lalr", lexer="basic", start=list(STARTS))
    made = lark.parse_interactive("", start=STARTS[0]).parser_state.parse_conf.parse_table
    texts = {terminal.name: terminal.pattern.value for terminal in lark.terminals}
    numbers = {rule: number for number, rule in enumerate(lark.rules)}
    table = Table([], [], [], {start: (made.start_states[start], made.end_states[start]) for start in STARTS})

    def text(name: str) -> str:
        return sys.intern(name[:])  # Lark's names are of a subclass of str, which marshal refuses

    for rule in lark.rules:
        kept = tuple(index for index, part in enumerate(rule.expansion) if part.name not in texts)
        table.rules.append((text(rule.origin.name), len(rule.expansion), kept, rule.alias and text(rule.alias)))
    for state in range(len(made.states)):
        table.moves.append({})
        table.jumps.append({})
        for name, (move, target) in made.states[state].items():
            if name.islower():
                table.jumps[state][text(name)] = target
            else:
                terminal = text(texts.get(name) or "$" + name.lstrip("$"))
                table.moves[state][terminal] = target if move is Shift else ~numbers[target]
    return table
