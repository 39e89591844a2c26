"""The tokens of a LaTeX formula, with what only affects its layout taken out."""

import re
from typing import NamedTuple

from certify.syntax import characters
from certify.syntax.tree import Source

END = "the end"
FUNCTIONS = {f"\\{name}": name for name in ("log", "exp", "min", "max", "cosh", "sinh", "tanh")} | {r"\ln": "log"}
LETTERS = {f"\\{name}": name for name in (*characters.GREEK.values(), "ell")}
LETTERS |= {f"\\var{name}": name for name in ("epsilon", "theta", "rho", "phi", "kappa")}
ACCENTS = (r"\hat", r"\widehat", r"\tilde", r"\widetilde", r"\bar", r"\mathcal")
WORDS = (r"\mathrm", r"\operatorname", r"\mathit", r"\mathsf")
RELATIONS = {"<": "<", ">": ">", "=": "==", r"\le": "<=", r"\ge": ">=", r"\ne": "!="}
CLOSERS = {
    "(": ")",
    "[": "]",
    "{": "}",
    "|": "|",
    r"\{": r"\}",
    r"\lvert": r"\rvert",
    r"\lfloor": r"\rfloor",
    r"\lceil": r"\rceil",
}
UNSUPPORTED = {
    command: reason
    for commands, reason in {
        r"\pm \mp": "stands for two claims; give them one at a time",
        r"\lesssim \gtrsim \asymp \approx \sim \simeq \ll \gg": "hides a constant; name it, and find it with --best",
        r"\wedge \vee": r"may mean min and max, or `and` and `or`; write \min or \max",
        r"\sum \prod \int \lim \sup \inf \binom ! \dots \cdots \ldots": "is beyond a scalar claim; use a .cert file",
        r"\forall \text \mbox \implies \Rightarrow": "belongs to the conditions; give those as assumptions",
        r"\mathbb": "is not read; name integers with --int, and give an expectation or a probability a letter",
        r"\infty": "is not a number",
        r"\lg": r"has no agreed base; write \log_2 or \log_{10}",
        r"\|": r"is not read; write |x| for a number's size, and \mathrm{kl}(p, q) for the divergence",
    }.items()
    for command in commands.split()
}

_SAME = {
    spelling: token
    for token, spellings in {
        r"\le": r"\leq \leqslant \leqq <= ≤ ⩽",
        r"\ge": r"\geq \geqslant \geqq >= ≥ ⩾",
        r"\ne": r"\neq \not= != ≠",
        "<": r"\lt",
        ">": r"\gt",
        "=": r"== := \coloneqq \triangleq",
        "*": r"\cdot \times \ast",
        "/": r"\div",
        "|": r"\vert",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        r"\in": "∈",
        r"\frac": r"\dfrac \tfrac \cfrac \nicefrac",
        r"\bar": r"\overline",
        r"\ell": "ℓ",
    }.items()
    for spelling in spellings.split()
} | {letter: f"\\{name}" for letter, name in characters.GREEK.items()}

_TOKEN = re.compile(
    r"""(?P<layout>[ \t\r\n$&~]+ | %[^\n]* | \\[,;:!\ \[\]()] | \\(?:begin|end|label|tag)\*?\{[^{}]*\}
          | \\(?:displaystyle|textstyle|nonumber|notag)(?![A-Za-z]))
      | (?P<gap>\\\\ | \\q?quad(?![A-Za-z]))
      | (?P<size>\\(?:left|right|[bB]igg?[lr]?)(?![A-Za-z]))
      | \\not= | \\[A-Za-z]+ | \\. | [0-9]+(?:\.[0-9]+)? | [<>=!:]= | (?P<word>[A-Za-z]+) | .""",
    re.VERBOSE | re.DOTALL,
)
_APART = "give one claim, and its conditions as assumptions"
_JOINERS = {*RELATIONS, "+", "-", "*", ",", END}


class Token(NamedTuple):
    text: str
    offset: int


def tokenize(source: Source) -> list[Token]:
    """The tokens, ending with `END`. A full stop or a comma after the formula is dropped."""
    tokens: list[Token] = []
    gap, size = False, ""
    for found in _TOKEN.finditer(characters.plain(source.text.replace("\ufeff", " "))):
        text, offset = _SAME.get(found[0], found[0]), found.start()
        if found.lastgroup in ("layout", "gap", "size"):
            gap, size = gap or found.lastgroup == "gap", text if found.lastgroup == "size" else size
            continue
        if not text.isascii() or not text.isprintable():
            raise source.error(characters.refusal(text[-1]), offset)
        if gap and tokens and text not in _JOINERS and tokens[-1].text not in _JOINERS and text != ".":
            raise source.error("a wide space or a line break separates two formulas; " + _APART, offset)
        if text == "|" and size.endswith(("left", "l", "right", "r")):
            text = r"\lvert" if size.endswith(("left", "l")) else r"\rvert"
        gap, size = False, ""
        if found.lastgroup != "word":
            tokens.append(Token(text, offset))
            continue
        in_braces = len(tokens) > 1 and tokens[-1].text == "{" and tokens[-2].text in (*WORDS, "_", r"\text")
        if not in_braces and (f"\\{text}" in FUNCTIONS | LETTERS or text in ("sqrt", "frac", "abs", "floor", "ceil")):
            raise source.error(f"in LaTeX `{text}` is a product of letters; write the command with a backslash", offset)
        tokens += [Token(letter, offset + index) for index, letter in enumerate(text)]
    if tokens and tokens[-1].text in (".", ",", ";"):
        tokens.pop()
    return [*tokens, Token(END, len(source.text))]
