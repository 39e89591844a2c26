"""The top-level blocks of a file, found without parsing them, so that a library is indexed quickly."""

import re
from typing import NamedTuple

from certify.errors import suggestion
from certify.syntax import characters, limits

KINDS = ("import", "type", "define", "theorem", "axiom", "postulate", "instance")
ID = r"[a-z][a-z0-9]*(?:[.-][a-z0-9]+)*"

_TOP_LINE = re.compile(r"\n([^\s#][^\n]*)")
_WORDS = re.compile(r"([^\s#]*)\s*([^\s#\"“„(:=]*)")


class Block(NamedTuple):
    """`header` is the text from `line` up to any `proof`; `proof` is the text from that word on, or empty.

    Text that starts no declaration has the kind `error`, and `problem` says why; parsing it raises that.
    """

    kind: str
    name: str
    line: int
    header: str
    proof: str
    file: str
    problem: str = ""

    @property
    def proof_line(self) -> int:
        return self.line + self.header.count("\n")


def split(text: str, file: str) -> list[Block]:
    """The blocks of a source. `name` is the ID, the defined name or the imported module."""
    text = "\n" + text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    tops = list(_TOP_LINE.finditer(text))
    starts = [top.start(1) for top in tops] + [len(text)]
    blocks: list[Block] = []
    for line, content in enumerate(text[: starts[0]].split("\n")):
        if content.strip()[:1] not in ("", "#") and not blocks:
            problem = "this line is indented, but no declaration stands above it"
            blocks.append(Block("error", "", line, content, "", file, problem))
    line = text.count("\n", 0, starts[0])
    for top, end in zip(tops, starts[1:], strict=True):
        content = text[top.start(1) : end]
        kind, name = _WORDS.findall(characters.plain(top[1]))[0]
        kind = "proof" if kind.rstrip(":.") == "proof" else kind
        if kind == "proof" and blocks and blocks[-1].kind in ("theorem", "error") and not blocks[-1].proof:
            blocks[-1] = blocks[-1]._replace(proof=content)
        elif problem := _problem(kind, name := characters.spelling(name)):
            blocks.append(Block("error", "", line, content, "", file, problem))
        else:
            blocks.append(Block(kind, name, line, content, "", file))
        line += content.count("\n")
    return blocks


def normalise(text: str) -> str:
    """A proof's text without comments and without the ways in which editors differ, for telling whether it changed."""
    lines: list[str] = []
    indents: list[int] = []
    for line in characters.plain(text).split("\n"):
        code = line.partition("#")[0].expandtabs().rstrip()
        if code:
            indent = len(code) - len(code.lstrip())
            while indents and indents[-1] >= indent:
                indents.pop()
            lines.append(" " * len(indents) + " ".join(code.split()))
            indents.append(indent)
    return "\n".join(lines)


def _problem(kind: str, name: str) -> str:
    """What is wrong with a block that starts with these two words, if anything."""
    if kind == "proof":
        return "`proof` may stand only once, directly after a theorem"
    if kind.lower().rstrip(".") in ("qed", "end", "∎", "□"):
        return "a proof ends where its indentation does; delete this line"
    if kind.startswith(("%", "//", "--")):
        return "a comment starts with `#`"
    if kind in ("type", "define"):
        valid, wanted = characters.is_name(name), "a name"
    elif kind == "import":
        valid = re.fullmatch(r"[\w-][\w.-]*(?:/[\w-][\w.-]*)*", name, re.ASCII) is not None
        wanted = "a file of the library, such as `analysis/sums`"
    else:
        valid = re.fullmatch(ID, name) is not None
        wanted = "an ID of lower-case words joined by dots and hyphens, such as `paper.main-lemma`"
    if valid and kind in KINDS and len(name) <= limits.NAME:
        return ""
    from certify.syntax.messages import quoted

    strange = [c for c in kind + name if not (c.isascii() and c.isprintable()) and c not in characters.GREEK]
    if strange:
        cause = characters.refusal(strange[0])
    elif kind not in KINDS:
        advice = "; did you mean theorem?" if kind in ("lemma", "corollary") else suggestion(kind, (*KINDS, "proof"))
        cause = f"{quoted(kind)} does not start a declaration"
        cause += advice or f"; indent the line, or start it with one of {', '.join(KINDS)}"
    elif len(name) > limits.NAME:
        cause = f"the name is longer than the limit of {limits.NAME} characters"
    else:
        cause = f"`{kind}` must be followed by {wanted}"
    return cause
