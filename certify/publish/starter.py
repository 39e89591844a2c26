"""A new folder of one's own: a source, its certificate, and a document that cites it."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from certify.errors import InputError
from certify.files import shown, write_atomically
from certify.library import Library, records, regeneration
from certify.library.folders import NAME
from certify.library.selection import Selection
from certify.publish.citations import citation

ID = "paper.width-squared"
SOURCE = Path(NAME, "paper.cert")
CERTIFICATE = SOURCE.with_suffix(".json")
NOTES = Path("notes.md")

_SOURCE = f"""\
# After an edit, `certify regenerate` searches for the proofs and writes paper.json, which `certify check` replays.

define width(n delta : real) : real "The confidence width" = sqrt(2*log(1/delta)/n)

theorem {ID} "The confidence width, squared"
  for n delta : real
  assume n >= 1, 0 < delta < 1
  show n*width(n, delta)^2 == 2*log(1/delta)
proof
  have log(1/delta) > 0
  by width
"""
_NOTES = """\
# Notes

The squared confidence width falls as 1/n ({citation}).

`certify links notes.md` checks this citation, and fails once the statement behind it changes.
"""


def _contents() -> dict[Path, bytes]:
    """The files, made aside so that a failure leaves nothing behind. The proof is really searched for and checked."""
    with TemporaryDirectory() as scratch:
        source = Path(scratch, SOURCE)
        source.parent.mkdir()
        source.write_bytes(_SOURCE.encode())
        regeneration.regenerate(Selection([source]))
        notes = _NOTES.format(citation=citation(records.load(Library.open(source.parent), ID)))
        return {SOURCE: _SOURCE.encode(), CERTIFICATE: Path(scratch, CERTIFICATE).read_bytes(), NOTES: notes.encode()}


def create(folder: Path) -> list[Path]:
    """Write the starting files into `folder`, which may exist. If any of them exists, nothing is written."""
    for path in (folder / SOURCE, folder / CERTIFICATE, folder / NOTES):
        if os.path.lexists(path):
            raise InputError("this file exists already, so nothing was written", shown(path))
    if (folder / NAME).is_dir() and (taken := Library.open(folder / NAME).folder.claim(ID)):
        raise taken.error(f"the ID {ID} is taken already, so nothing was written")
    files = {folder / name: data for name, data in _contents().items()}
    try:
        (folder / NAME).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder: {error.strerror}", shown(folder / NAME)) from None
    for path, data in files.items():
        write_atomically(path, data)
    return list(files)
