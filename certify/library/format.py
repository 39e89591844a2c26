"""Certificate files as bytes: strict, lazy reading and a layout that diffs well. `docs/format.md` describes them."""

import codecs
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from certify.errors import InputError
from certify.files import read_bytes

VERSION = 1
LIBRARY, STANDALONE, LAW = "certify-library", "certify-claim", "certify-law"
FILE_LIMIT = 64 << 20  # bytes
ROW_LIMIT = 1_000_000  # types and terms in one entry
_TERMS_A_LINE = 12

Encoded = bytes | msgspec.Raw


class Entry(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """One theorem, axiom, postulate, instance or definition.

    `parts` indexes `terms`: it holds the statement, or a definition's body, or its base and its step.
    """

    kind: str
    statement: str = ""
    digest: str = ""
    imports: list[str] = []
    position: int | None = None
    parts: list[int] = []
    types: list[Any] = []
    terms: list[Any] = []
    steps: list[Any] = []


class Contents(NamedTuple):
    """The entries of a library's certificate file, still encoded."""

    definitions: dict[str, Encoded]
    theorems: dict[str, Encoded]


_T = TypeVar("_T")


def _decode(data: Encoded, type: type[_T], file: str, what: str) -> _T:
    try:
        return msgspec.json.decode(data, type=type)
    except msgspec.ValidationError as error:
        raise InputError(f"{what} is malformed: {error!s:.200}", file) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{what} is not valid JSON: {error}", file) from None
    except RecursionError:
        raise InputError(f"{what} is nested too deeply", file) from None


def _members(data: Encoded, file: str, what: str) -> dict[str, Encoded]:
    """The members of a JSON object. The decoder drops a repeated key silently, which leaves a comma unaccounted for."""
    members: dict[str, Encoded] = dict(_decode(data, dict[str, msgspec.Raw], file, what))
    text = bytes(data)
    if members and text.count(b",") != sum(bytes(value).count(b",") + 1 for value in members.values()) - 1:
        key = max(list(members)[:1000], key=lambda key: text.count(msgspec.json.encode(key) + b":"))
        raise InputError(f"{what} has a duplicate key, {key!r:.80}", file)
    return members


def read(path: Path) -> bytes:
    """The file, without what an editor or Git may add on Windows."""
    return read_bytes(path, FILE_LIMIT).removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")


def format_of(data: bytes, file: str) -> str:
    """Which kind of certificate file this is."""
    return _format(_members(data, file, "the file"), file)


def is_foreign(data: bytes) -> bool:
    """Whether this is sound JSON that holds something else than a library's certificates, and so is worth keeping."""
    try:
        keys = _members(data, "", "").keys()
    except InputError:
        return False
    return bool(keys - {"format", "version"}) and "theorems" not in keys


def _format(members: Mapping[str, Encoded], file: str) -> str:
    format = _decode(members.get("format", b'""'), str, file, "the format")
    if format not in (LIBRARY, STANDALONE, LAW):
        raise InputError("this is not a certificate file", file)
    return format


def _body(data: bytes, file: str, format: str, *keys: str) -> list[Encoded]:
    members = _members(data, file, "the file")
    if (found := _format(members, file)) != format:
        raise InputError(f"the format is {found}, where {format} belongs", file)
    version = bytes(members.get("version", b"missing")).decode(errors="replace")
    if version != str(VERSION):
        raise InputError(f"unknown version {version:.20}; this release of certify reads version {VERSION}", file)
    if members.keys() != {"format", "version", *keys}:
        raise InputError(f"the file must have exactly the keys format, version, {', '.join(keys)}", file)
    return [members[key] for key in keys]


def decode_library(data: bytes, file: str) -> Contents:
    definitions, theorems = _body(data, file, LIBRARY, "definitions", "theorems")
    return Contents(_members(definitions, file, "the definitions"), _members(theorems, file, "the theorems"))


def decode_standalone(data: bytes, file: str) -> Entry:
    return decode_entry(_body(data, file, STANDALONE, "theorem")[0], file, "the theorem")


def decode_entry(data: Encoded, file: str, name: str) -> Entry:
    _members(data, file, name)
    entry = _decode(data, Entry, file, name)
    if len(entry.types) + len(entry.terms) > ROW_LIMIT:
        raise InputError(f"{name} has more than the limit of {ROW_LIMIT:,} types and terms", file)
    return entry


def encode_entry(entry: Entry) -> bytes:
    """A line for each field, for each step, and for every few terms."""
    encode, fields = msgspec.json.encode, []
    for key, value in msgspec.to_builtins(entry).items():
        if key in ("terms", "steps"):
            width = _TERMS_A_LINE if key == "terms" else 1
            lines = [encode(value[start : start + width])[1:-1] for start in range(0, len(value), width)]
            fields.append(b'  "%s": [\n%s]' % (key.encode(), b",\n".join(lines)))
        else:
            fields.append(b'  "%s": %s' % (key.encode(), encode(value)))
    return b"{\n%s\n }" % b",\n".join(fields)


def _encode_section(entries: Mapping[str, Encoded]) -> bytes:
    members = [b"\n %s: %s" % (msgspec.json.encode(name), bytes(entry)) for name, entry in entries.items()]
    return b"{%s\n}" % b",".join(members)


def _encode_file(format: str, **members: bytes) -> bytes:
    body = b",\n".join(b'"%s": %s' % (key.encode(), value) for key, value in members.items())
    return b'{"format": "%s", "version": %d,\n%s}\n' % (format.encode(), VERSION, body)


def encode_library(contents: Contents) -> bytes:
    definitions, theorems = map(_encode_section, contents)
    return _encode_file(LIBRARY, definitions=definitions, theorems=theorems)


def encode_standalone(entry: Entry) -> bytes:
    return _encode_file(STANDALONE, theorem=encode_entry(entry))
