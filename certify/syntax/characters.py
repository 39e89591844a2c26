"""Which characters may be typed, and the one spelling that each stands for."""

import re

from certify.syntax import limits
from certify.syntax.tree import Source

# Greek letters that no reader takes for Latin ones, with their names in LaTeX.
GREEK = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ",
        re.findall(
            r"\w+",
            "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi "
            "psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega",
        ),
        strict=True,
    )
)
SPACES = "\u00a0\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000"

# One character for one, so that columns stay as they are.
_SPELLINGS = {
    " ": SPACES,
    "-": "\u2010\u2011\u2012\u2013\u2014\u2212",
    "*": "·×⋅∗∙",
    "/": "÷∕⁄",
    "'": "‘’′",
    "~": "∼",
    "|": "∣",
    "μ": "\u00b5",
    "Δ": "\u2206",
    "Ω": "\u2126",
    "ε": "ϵ𝜖",
    "φ": "ϕ𝜙",
    "θ": "ϑ",
    "ρ": "ϱ",
    "κ": "ϰ",
    "E": "𝔼",
    "1": "𝟙",
}
_PLAIN = {ord(typed): plain for plain, others in _SPELLINGS.items() for typed in others}
# Italic letters, as they are copied out of a typeset paper.
_PLAIN |= {0x1D434 + i: chr(ord("A") + i) for i in range(26)} | {0x1D44E + i: chr(ord("a") + i) for i in range(26)}
_PLAIN |= {0x1D6FC + ord(letter) - ord("α"): letter for letter in GREEK if letter.islower()} | {0x210E: "h"}
SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")

_LETTERS = "A-Za-z_ℓ" + "".join(GREEK)
NAME = f"[{_LETTERS}][{_LETTERS}0-9'₀-₉]*"
STRING = r'"(?:[^"\\\n]|\\.)*"|[“„](?:[^"”“\\\n]|\\.)*["”“]'


def plain(text: str) -> str:
    """`text` with typographic signs and variant letters replaced. Its length stays."""
    return text if text.isascii() else text.translate(_PLAIN)


def spelling(name: str) -> str:
    """The one spelling of a name: `π` is `pi`, and `x₁` is `x_1`."""
    if name.isascii():
        return name
    name = plain(name)
    return "pi" if name == "π" else re.sub("_?([₀-₉]+)", r"_\1", name).translate(_SUBSCRIPTS)


def is_name(text: str) -> bool:
    return len(text) <= limits.NAME and re.fullmatch(NAME, text) is not None and spelling(text) == text


def describe(character: str) -> str:
    """The character by its Unicode name, which is safe to print."""
    import unicodedata

    return f"U+{ord(character):04X} {unicodedata.name(character, '(a control or unassigned character)')}"


def refusal(character: str) -> str:
    """Why `character` cannot stand in a formula."""
    if not character.isprintable():
        return f"the invisible character {describe(character)} is not allowed; delete it"
    if character.isascii():
        return f"unexpected `{character}`"
    if character.isalpha():
        return (
            f"the letter {describe(character)} is not allowed: "
            "names use unaccented Latin letters, and the Greek letters that do not look like Latin ones"
        )
    return f"the character {describe(character)} has no meaning here"


def string_value(source: Source, start: int, end: int) -> str:
    """The text between the quotation marks at `start` and `end - 1`."""
    text = source.text[start + 1 : end - 1]
    if not text.isprintable():
        text = re.sub(f"[\t{SPACES}]", " ", text)
        for index, character in enumerate(text):
            if not character.isprintable():
                raise source.error(refusal(character), start + 1 + index)
    return re.sub(r'\\(["\\])', r"\1", text) if "\\" in text else text
