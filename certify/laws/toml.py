"""TOML as people type it, read into fields that know their lines."""

import re
import tomllib
from pathlib import Path

from certify.errors import InputError
from certify.files import read_text, shown
from certify.laws.fields import Field, Origin
from certify.laws.instance import MAX_FILE_BYTES

# What word processors put in place of a space, a minus sign and quotes.
_TYPOGRAPHY = str.maketrans("\u00a0\u202f\u2009\u2212\u2013\u201c\u201d\u2018\u2019", "   --\"\"''")


def read_toml(path: Path) -> Field:
    """The fields of a TOML file."""
    return parse_toml(read_text(path, MAX_FILE_BYTES), shown(path))


def parse_toml(text: str, file: str | None = None, first_line: int = 1) -> Field:
    """The fields of a TOML text. Floats are kept as the digits that were typed."""
    origin = Origin(re.sub("\r\n?", "\n", text.removeprefix("\ufeff")).translate(_TYPOGRAPHY), file, first_line)
    try:
        return Field(tomllib.loads(origin.text, parse_float=lambda typed: typed.replace("_", "")), (), origin)
    except tomllib.TOMLDecodeError as error:
        place = re.fullmatch(r"(?s)(.*) \(at line (\d+), column (\d+)\)", str(error))
        if not place:
            raise InputError(f"not valid TOML: {error}", file, first_line + text.rstrip().count("\n")) from None
        line, column = int(place[2]), int(place[3])
        hint = _toml_hint(origin.text.split("\n")[line - 1][column - 1 :].lstrip(), place[1])
        raise InputError(f"not valid TOML: {place[1]}{hint}", file, first_line + line - 1, column) from None
    except (RecursionError, ValueError):
        raise InputError("lists are nested too deeply, or an integer is too long to read unquoted", file) from None


def _toml_hint(rest: str, cause: str) -> str:
    """What to type instead, where reading stopped before the text `rest`."""
    if decimal := re.match(r"\.[0-9]{1,40}", rest):
        return f"; write 0{decimal[0]}"
    if "value" in cause and (word := re.fullmatch(r"([A-Za-z][\w-]{0,40})\s*(#.*)?", rest)):
        return f"; write {word[1].lower()}" if word[1] in ("True", "False") else f'; write "{word[1]}", in quotes'
    if cause == "Invalid statement" and rest[:1].isalpha():
        return "; spell a key in Latin letters, as in eta"
    if cause == "Invalid value" or rest.startswith(("/", "*", "^")):
        return '; put a fraction or an expression in quotes, as in "1/2"'
    return ""
