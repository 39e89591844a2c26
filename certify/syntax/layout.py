"""Logical lines and their indentation: comments go, continued lines are joined, and deeper lines become children."""

import re

from certify.syntax import characters, limits
from certify.syntax.tree import Source

_STRING_OR_COMMENT = re.compile(f'{characters.STRING}|["“„].*|#.*')
_OPEN_ENDINGS = (*"+-*/^,=<>:~≤≥≠→↔⇒⇔∧∨∈↦", " and", " or", " then", " else", " not", " with")
_BARE_KEYWORDS = ("show", "assume", "for", "let", "have", "calc")
_DECEPTIVE = re.compile("[\x85\u2028-\u202e\u2066-\u2069]")  # even in a comment, these change how code is displayed
_CONTINUATION = re.compile(r"(?:and|or|then|else|with)(?![\w'])|[-+*/^→↔∧∨:\"]")
_RELATION_STARTS = "<>=!≤≥≠⩽⩾≦≧"
_RELATION_IS_LINK = re.compile(rf"\s*(?:calc\b|proof\b|base\b|step\b|[{_RELATION_STARTS}])")
_CHILDLESS = re.compile(r"\s*(?:show|assume|for|let|take|suppose|by)\b")
_CLAUSES = (
    *("show", "assume", "for", "let", "note", "source", "narrower", "automatic"),
    *("proof", "have", "calc", "by", "case", "take", "obtain"),
)


class Line:
    """A logical line, which is the whole text of `source`, and the lines indented under it."""

    __slots__ = ("children", "indent", "number", "source")

    def __init__(self, source: Source, number: int, indent: int) -> None:
        self.source, self.number, self.indent = source, number, indent
        self.children: list[Line] = []

    @property
    def is_link(self) -> bool:
        """Whether it starts with a relation. It may be less deep than the proof of a link on the `calc` line."""
        return self.source.text.lstrip()[0] in _RELATION_STARTS

    def fail(self, cause: str) -> Exception:
        text = self.source.text
        return self.source.error(cause, len(text) - len(text.lstrip()))

    def refuse_children(self) -> None:
        if self.children:
            raise self.children[0].fail("this line is indented more deeply than it should be")


def outline(text: str, file: str, first: int, *, nested: bool = True) -> Line:
    """The first line of a block's header or proof, with all the others below it; unless `nested`, directly below."""
    if not text.isascii() and (found := _DECEPTIVE.search(text)):
        raise Source(text, file, first).error(characters.refusal(found[0]), found.start())
    lines = _logical_lines(text, file, first)
    if not nested:
        lines[0].children = lines[1:]
        return lines[0]
    path = lines[:1]
    for line in lines[1:]:
        while path[-1].indent >= line.indent and len(path) > 1:
            path.pop()
        siblings = path[-1].children
        if siblings and siblings[-1].indent != line.indent and (siblings[-1].is_link or not line.is_link):
            raise line.fail("the indentation of this line matches none of the lines above it")
        if len(path) > limits.INDENTATION:
            raise line.fail(f"the lines are indented deeper than the limit of {limits.INDENTATION} levels")
        siblings.append(line)
        path.append(line)
    return lines[0]


def _logical_lines(text: str, file: str, first: int) -> list[Line]:
    physical = text.split("\n")
    spans: list[list[int]] = []  # first line, last line, indentation
    brackets, is_open = 0, False
    for index, content in enumerate(physical):
        code = characters.plain(content)
        if '"' in code or "#" in code or not code.isascii():
            code = _STRING_OR_COMMENT.sub(lambda found: "" if found[0][0] == "#" else '""', code)
        words = code.strip()
        if not words:
            continue
        indent = len(code[: code.index(words[0])].expandtabs())
        if is_open or (spans and indent > spans[-1][2] and _continues(words, physical[spans[-1][0]])):
            spans[-1][1] = index
        else:
            spans.append([index, index, indent])
            brackets = 0
        count = words.count
        brackets += count("(") + count("[") + count("{") - count(")") - count("]") - count("}")
        is_open = brackets > 0 or words.endswith(_OPEN_ENDINGS) or words in _BARE_KEYWORDS or _awaits_body(words)
    return [
        Line(Source("\n".join(physical[start : end + 1]), file, first + start), first + start, indent)
        for start, end, indent in spans
    ]


def _awaits_body(words: str) -> bool:
    """Whether a line ends with the head of an operator, as in `E[x ~ P]`."""
    depth = 0
    if words[-1] == "]" and "~" in words:
        for index in range(len(words) - 1, 0, -1):
            depth += (words[index] == "]") - (words[index] == "[")
            if depth == 0:
                return words[index - 1].isalnum() and "~" in words[index:]
    return False


def _continues(words: str, above: str) -> bool:
    """Whether a deeper line that starts with `words` belongs to the line above. A deeper `by` is a proof instead."""
    if _CHILDLESS.match(above):
        return words.partition(" ")[0] not in _CLAUSES
    if words[0] in _RELATION_STARTS:
        return _RELATION_IS_LINK.match(above) is None or words.startswith(("<->", "=>"))
    return _CONTINUATION.match(words) is not None
