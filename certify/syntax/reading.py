"""Running the grammar's table over one line or claim.

Tokens are cut as the parser asks for them, so a word is a keyword only where the grammar can use it as one.
"""

import re
from typing import Any

from certify.syntax import actions, characters, limits, table
from certify.syntax.tree import Source

RESERVED = frozenset(["forall", "exists", "fun", "if", "not"])
INFIX_WORDS = frozenset(["and", "or", "in", "then", "else", "by", "with", "from", "generalizing"])
BIG_OPERATORS = frozenset(["sum", "prod", "maximum", "minimum", "argmax", "argmin"])

_BLANK = r"[ \t\n\r\f]*(?:#[^\n]*[ \t\n\r\f]*)*+"
_TOKEN = re.compile(
    rf"{_BLANK}(?:({characters.NAME})|(1\{{|<->|<=>|==>|->|=>|:=|\*\*|[<>=!]=|[-+*/^,:()\[\]<>=])"
    r"|((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    rf"|({characters.STRING})|('[A-Za-z][A-Za-z0-9_]*)|(⁻?[⁰¹²³⁴-⁹]+)|(.)|())"
)
_WORD, _SIGN, _NUMBER, _STRING, _TYPE_VARIABLE, _SUPERSCRIPT, _OTHER, _END = range(1, 9)
_KINDS = {_NUMBER: "$NUMBER", _STRING: "$STRING", _TYPE_VARIABLE: "$TYPE_VARIABLE", _SUPERSCRIPT: "$SUPERSCRIPT"}
_ID_TAIL = re.compile(r"\w*(?:[-./]\w+)*", re.ASCII)
_BRACKET_FOLLOWS = re.compile(r"\s*\[")
_BINDER_FOLLOWS = re.compile(r"\s+(?!(?:and|or|in|then|else|by|with)(?![\w']))[^\W\d]")

_RELATIONS = {"==": "== =", "<=": "<= ≤ ⩽ ≦", ">=": ">= ≥ ⩾ ≧", "!=": "!= ≠", "<": "<", ">": ">"}
_SYNONYMS = {
    "^": "**",
    "->": "→ ⇒ ⟹ ==>",
    "<->": "↔ ⇔ ⟺ <=>",
    "=>": "↦",
    "and": "∧",
    "or": "∨",
    "not": "¬",
    "in": "∈",
    "forall": "∀",
    "exists": "∃",
    "integral": "∫",
}
_SIGNS = {
    **{typed: ("$RELATION", sign) for sign, others in _RELATIONS.items() for typed in others.split()},
    **{typed: (sign, sign) for sign, others in _SYNONYMS.items() for typed in others.split()},
    **{"∑": ("$BIG", "sum"), "∏": ("$BIG", "prod"), "ℝ": ("$NAME", "real"), "ℤ": ("$NAME", "int")},
}

_MOVES, _JUMPS, _WRITTEN_RULES, _STARTS = table.load()
_RULES = [
    (name, size, kept, getattr(actions, action) if action else None) for name, size, kept, action in _WRITTEN_RULES
]


def read(source: Source, start: str) -> Any:
    """What the actions of the grammar build from `source`, read as the rule `start`."""
    if len(source.text) > limits.CHARACTERS:
        raise source.error(f"the text is longer than the limit of {limits.CHARACTERS:,} characters", 0)
    text = characters.plain(source.text)
    state, last = _STARTS[start]
    states, offsets = [state], [0]
    values: list[Any] = [None]
    position = 0
    while True:
        terminal, value, offset, position = _token(source, text, position, _MOVES[state])
        while True:
            move = _MOVES[state].get(terminal)
            if move is None:
                if state == last and terminal == "$END":
                    return values[-1]
                from certify.syntax.messages import syntax_error

                raise syntax_error(source, offset, position, _acceptable(states))
            if move >= 0:
                break
            name, size, kept, action = _RULES[~move]
            if size == 1 and action is None:
                state = states[-1] = _JUMPS[states[-2]][name]
                continue
            base = len(states) - size
            begins = offsets[base] if size else offset
            if action is None:
                result = values[base + kept[0]]
            else:
                arguments = [values[base]] if action is actions.keyed else [source, begins]
                for index in kept:
                    arguments.append(values[base + index])
                result = action(*arguments)
            state = _JUMPS[states[base - 1]][name]
            if size == 1:
                states[base], values[base] = state, result
            else:
                states[base:], values[base:], offsets[base:] = (state,), (result,), (begins,)
        state = move
        states.append(state)
        values.append(value)
        offsets.append(offset)
        if len(states) > 3 * limits.NESTING:
            raise source.error(f"the expression is nested deeper than the limit of {limits.NESTING} levels", offset)


def _token(source: Source, text: str, position: int, moves: dict[str, int]) -> tuple[str, str, int, int]:
    """The next terminal, its value, and where it starts and ends. `moves` holds the terminals that may come."""
    found: Any = _TOKEN.match(text, position)
    kind = found.lastindex
    value, (start, end) = found[kind], found.span(kind)
    if "$ID" in moves and kind in (_WORD, _NUMBER):
        tail: Any = _ID_TAIL.match(text, end)
        return "$ID", characters.spelling(value) + tail[0], start, tail.end()
    if kind == _WORD:
        if value == "Pr" and "$PROBABILITY" in moves and _BRACKET_FOLLOWS.match(text, end):
            return "$PROBABILITY", value, start, end
        if value == "integral" or value in BIG_OPERATORS:
            if "$BIG" in moves and _BINDER_FOLLOWS.match(text, end):
                return "integral" if value == "integral" else "$BIG", value, start, end
        elif value in moves or value in RESERVED:
            return value, value, start, end
        if end - start > limits.NAME:
            raise source.error(f"the name is longer than the limit of {limits.NAME} characters", start)
        return "$NAME", characters.spelling(value), start, end
    if kind in (_SIGN, _OTHER):
        if value in moves or value not in _SIGNS:
            return value, value, start, end
        return *_SIGNS[value], start, end
    if kind == _END:
        return "$END", "", position, position
    return _KINDS[kind], characters.string_value(source, start, end) if kind == _STRING else value, start, end


def _acceptable(states: list[int]) -> set[str]:
    """The terminals that could really be shifted next; the table's own rows hold more."""
    found = set()
    for terminal in _MOVES[states[-1]]:
        trial = states.copy()
        while (move := _MOVES[trial[-1]].get(terminal)) is not None and move < 0:
            name, size, _, _ = _RULES[~move]
            del trial[len(trial) - size :]
            trial.append(_JUMPS[trial[-1]][name])
        if move is not None or (terminal == "$END" and len(trial) == 2):
            found.add(terminal)
    return found
