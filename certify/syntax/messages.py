"""The wording of errors in the text. This module is loaded only when there is one to report."""

import re

from certify.errors import InputError, suggestion
from certify.syntax import characters
from certify.syntax.tree import Source

_CLOSING = {"(": ")", "[": "]", "{": "}", "⌊": "⌋", "⌈": "⌉"}
_CLASSES = {
    "$NAME": "a name",
    "$NUMBER": "a number",
    "$STRING": "a text in double quotes",
    "$ID": "the name of a fact, a theorem or a definition",
    "$RELATION": "a relation",
    "$END": "the end of the line",
}
_ADVICE = {
    "!": "factorials are not supported, and negation is written `not`",
    "&": "write `and`",
    "%": "there is no remainder operator; write `a - b*floor(a/b)`. A comment starts with `#`",
    "ℕ": "there is no type of naturals; use `int`, and assume that the variable is at least 0",
    "\\": "LaTeX is not read; write `sqrt(x)`, `a/b` and `<=`",
    "$": "LaTeX is not read; leave the dollar signs out",
    "{": "group with round brackets, as in `x^(n + 1)`",
    "=>": "write `>=` to compare, or `->` for an implication",
    "<->": "use brackets to group several `<->`",
    ";": "join statements with `and`",
    "∞": "there is no infinity; every variable is a finite number",
    "≈": "only exact relations can be checked; write `abs(a - b) <= 1e-6`",
    "±": "state each sign on its own",
    '"': "the quotation is not closed on its line",
    "“": "the quotation is not closed on its line",
    "proof": "`proof` stands at the start of its line, with no indentation",
}
_CLAUSES = {
    **dict.fromkeys(["forall", "∀", "fix"], "for"),
    **dict.fromkeys(["suppose", "given", "if", "where"], "assume"),
    **dict.fromkeys(["then", "prove", "claim", "conclude"], "show"),
}


def quoted(text: str) -> str:
    """`text` between backticks: short, and safe to print."""
    shown = "".join(c if c.isprintable() else "?" for c in " ".join(text[:200].split()))
    return f"`{shown if len(shown) <= 60 else shown[:57] + '...'}`"


def syntax_error(source: Source, start: int, end: int, expected: set[str]) -> InputError:
    """The token from `start` to `end` is none of `expected`."""
    text = characters.plain(source.text)
    token, before = text[start:end], text[:start].rstrip()
    opened = _open_bracket(text, start)
    if opened is not None and (not token or source.line_at(start) > source.line_at(len(before))):
        return source.error(f"this `{text[opened]}` is never closed", opened)
    if not token:
        if not before:
            return source.error("there is nothing to read", start)
        if "|" in expected and "$NUMBER" not in expected:
            return source.error("a `|` is never closed", start)
        return source.error(f"the text ends too early: expected {_wanted(expected)}", start)
    is_known = re.fullmatch(r"[ -~≤≥≠→↔∧∨¬∈∀∃∑√⌊⌋⌈⌉²³]", token) or characters.is_name(characters.spelling(token))
    if len(token) == 1 and token not in _ADVICE and not is_known:
        return source.error(characters.refusal(token), start)
    return source.error(_cause(token, before, text[end:], None if opened is None else text[opened], expected), start)


def _cause(token: str, before: str, after: str, opened: str | None, expected: set[str]) -> str:
    unexpected = f"unexpected {quoted(token)}"
    previous = re.search(r"[\w'.]*$", before[-60:])
    word = previous[0] if previous else ""
    if token == "/" and before.endswith("/"):
        return "unexpected `//`: write `floor(a/b)` to round down. A comment starts with `#`"
    if token == ":=" and "=" in expected:
        return f"{unexpected}: write `=`"
    if token == ":" and "$END" in expected and re.match(r"[ \t]*(#|\n|$)", after):
        return f"{unexpected}: a line does not end with a colon"
    if not before and "show" in expected and (keyword := _CLAUSES.get(token.lower())):
        return f"{unexpected}: in a statement, write `{keyword}`"
    if word.removesuffix("_") in ("sum", "prod") and token in ("{", "^"):
        return f"{unexpected}: write `{word.removesuffix('_')} i in [n], f(i)`, where i is 0, ..., n - 1"
    if token in _ADVICE:
        return f"{unexpected}: {_ADVICE[token]}"
    if token in ")]}⌋⌉" and (opened is None or _CLOSING[opened] != token):
        return f"{unexpected}: " + (f"the open bracket is `{opened}`" if opened else "no bracket is open")
    if before.endswith(("=", "<")) and (before[-1] + token) in ("=<", "<>"):
        return f"write `{'<=' if token == '<' else '!='}` for `{before[-1]}{token}`"
    if token == "," and word.isdigit() and after[:1].isdigit():
        return f"{unexpected}: write decimals with a point, and no separator between thousands"
    if token == "," and "$END" in expected:
        return f"{unexpected}: join statements with `and`"
    if token in ("for", "if", "where", "when", "given") and "+" in expected and "$END" in expected:
        return f"{unexpected}: give the condition as an assumption, or write `condition -> claim`"
    if word in ("if", "fun", "forall", "exists", "not") and "$NAME" in expected:
        return f"{unexpected} after `{word}`, which is a reserved word and cannot be a name"
    if token in ("forall", "exists", "fun", "if", "not") and "$NAME" in expected and "$NUMBER" not in expected:
        return f"`{token}` is a reserved word and cannot be a name"
    if ("~" in expected and "$NAME" not in expected) or (before.endswith("[") and "$NUMBER" not in expected):
        return f"{unexpected}: `E[x ~ P]` needs its `~`, and a function is applied with round brackets, as in `f(i)`"
    keywords = sorted(terminal for terminal in expected if terminal.isalpha())
    if "^" in expected or "*" in expected:
        if advice := suggestion(token, keywords) if len(token) > 2 else "":
            return unexpected + advice
        if re.match(r"[\w√⌊⌈]", token) and token not in ("by", "then", "else", "with", "in") and "+" in expected:
            if word in ("sqrt", "exp", "log", "ln", "abs", "floor", "ceil", "cosh", "sinh", "tanh"):
                return f"a function needs brackets: write {quoted(f'{word}({token})')}"
            return (
                f"an operator is missing before {quoted(token)}; a product is written {quoted(f'{word or 2}*{token}')}"
            )
    elif advice := suggestion(token, keywords):
        return unexpected + advice
    return f"{unexpected}: expected {_wanted(expected)}"


def _open_bracket(text: str, end: int) -> int | None:
    """Where the innermost bracket that is open at `end` starts."""
    opened = []
    for found in re.finditer(rf"{characters.STRING}|#.*|([(\[{{⌊⌈])|([)\]}}⌋⌉])", text[:end]):
        if found[1]:
            opened.append(found.start())
        elif found[2] and opened:
            opened.pop()
    return opened[-1] if opened else None


def _wanted(expected: set[str]) -> str:
    if "1{" in expected:
        return "an expression"
    if "$TYPE_VARIABLE" in expected:
        return "a type"
    choices = []
    if "+" in expected and "*" in expected:
        choices = ["an operator"]
        expected = expected - {*"+-*/^([∉", "and", "or", "in", "->", "<->", "$RELATION"}
    choices += sorted(f"`{terminal}`" for terminal in expected if terminal[0] != "$")
    choices += [words for terminal, words in _CLASSES.items() if terminal in expected]
    return f"{', '.join(choices[:-1])} or {choices[-1]}" if len(choices) > 1 else "".join(choices) or "something else"
