"""People's text as LaTeX that any engine can set, and that stays text."""

import unicodedata

from certify.syntax.characters import GREEK

_MATH = {"<": "<", ">": ">", "|": "|", "≤": r"\leq", "≥": r"\geq", "≠": r"\neq", "−": "-", "×": r"\times"}
_MATH |= {"·": r"\cdot", "√": r"\surd", "∞": r"\infty", "→": r"\to", "∈": r"\in", "∑": r"\sum", "±": r"\pm"}
_MATH |= {"²": "^2", "³": "^3", "ℓ": r"\ell", **{letter: f"\\{name}" for letter, name in GREEK.items()}}
_SIGNS = {sign: rf"\ensuremath{{{code}}}" for sign, code in _MATH.items()}
_SIGNS |= {sign: f"\\{sign}" for sign in "#$%&_"}
_SIGNS |= {"{": r"\textbraceleft{}", "}": r"\textbraceright{}", "\\": r"\textbackslash{}"}  # BibTeX counts \{ too
_SIGNS |= {"^": r"\textasciicircum{}", "~": r"\textasciitilde{}", '"': "''", "“": "``", "”": "''", "‘": "`", "’": "'"}
_SIGNS |= {
    "–": "--",
    "—": "---",
    "…": r"\dots{}",
    "ß": r"{\ss}",
    "ø": r"{\o}",
    "Ø": r"{\O}",
    "ł": r"{\l}",
    "Ł": r"{\L}",
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)


def _character(character: str) -> str:
    if character in _SIGNS:
        return _SIGNS[character]
    if character.isspace():
        return " "
    letter, *marks = list(unicodedata.normalize("NFKD", character))
    if not (letter.isascii() and letter.isprintable()) or letter in _SIGNS:
        return f"[U+{ord(character):04X}]"
    if marks and marks[0] in _ACCENTS:
        return f"{{\\{_ACCENTS[marks[0]]}{{{letter}}}}}"
    return letter + "".join(_character(mark) for mark in marks if not unicodedata.combining(mark))


def escaped(text: str) -> str:
    """`text` in ASCII. A character that LaTeX's standard fonts lack is spelled as its code point."""
    return "".join(map(_character, unicodedata.normalize("NFC", text)))
