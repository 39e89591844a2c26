"""Write a site into a folder that may hold other files.

A manifest has the hash of each file that was written. Only a file that still has that hash is replaced or removed.
"""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from certify.errors import InputError
from certify.files import read_bytes, shown, write_atomically

MANIFEST = ".certify-site.json"
_LIMIT = 1 << 28  # bytes
_Name = Annotated[str, msgspec.Meta(pattern=r"\A\w[\w.-]*(/\w[\w.-]*)*\Z")]  # stays inside the folder


class _Manifest(msgspec.Struct):
    """While a site is being written, a file has two hashes: a run that is cut short may leave either version."""

    format: Literal["certify-site"]
    files: dict[_Name, list[str]]


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _state(root: Path, name: str) -> str | None:
    """The hash of what lies at `name`; None for nothing, and no hash for a link, a folder or a file in the way."""
    path = root
    for part in name.split("/"):
        path /= part
        if not os.path.lexists(path):
            return None
        if path.is_symlink() or not (path.is_file() if path == root / name else path.is_dir()):
            return ""
    return _hash(read_bytes(path, _LIMIT))


def _foreign(path: Path) -> InputError:
    cause = "certify site did not write this, or it has changed since; move it away, or choose another folder"
    return InputError(cause, shown(path))


def _recorded(root: Path) -> dict[str, list[str]]:
    state = _state(root, MANIFEST)
    if state is None:
        return {}
    with suppress(msgspec.DecodeError):
        if state:
            return msgspec.json.decode(read_bytes(root / MANIFEST, _LIMIT), type=_Manifest).files
    raise _foreign(root / MANIFEST)


def _record(root: Path, files: dict[str, list[str]]) -> None:
    write_atomically(root / MANIFEST, msgspec.json.encode(_Manifest("certify-site", files), order="sorted"))


def write(root: Path, files: Mapping[str, bytes]) -> list[str]:
    """Make `root` hold `files`, and give the names of the stale ones that were removed.

    If anything else is in the way, this raises `InputError` before it changes a file.
    """
    try:
        root.mkdir(parents=True, exist_ok=True)
        return _write(root, files)
    except OSError as error:
        raise InputError(f"cannot write the site: {error.strerror}", shown(Path(error.filename or root))) from None


def _write(root: Path, files: Mapping[str, bytes]) -> list[str]:
    recorded = _recorded(root)
    wanted = {name: _hash(data) for name, data in files.items()}
    found = {name: state for name in (*recorded, *wanted) if (state := _state(root, name)) is not None}
    ours = {name: [state] for name, state in found.items() if state in recorded.get(name, ())}
    changed = [name for name in wanted if found.get(name) != wanted[name]]
    for name in changed:
        if name in found and name not in ours:
            raise _foreign(root / name)
    _record(root, ours | {name: [*ours.get(name, ()), wanted[name]] for name in changed})
    for name in changed:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(root / name, files[name], durable=False)  # a page can be made again
    stale = [name for name in ours if name not in wanted]
    for name in stale:
        (root / name).unlink()
    _record(root, {name: [wanted[name]] for name in (*ours, *changed) if name in wanted})
    return stale
