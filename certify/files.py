"""Reading users' files within a size limit, and writing files so that none is ever left half written."""

import os
import re
from pathlib import Path

from certify.errors import InputError

_SMALL = 1 << 18  # bytes


def shown(path: Path) -> str:
    """A path as messages give it: from the working directory, if it lies there."""
    return str(path).removeprefix(os.path.join(os.getcwd(), ""))


def slug(path: Path) -> str:
    """The name of a file as a part of an ID."""
    return "-".join(re.findall("[a-z0-9]+", path.stem.lower())) or "unnamed"


def read_bytes(path: Path, limit: int) -> bytes:
    """The contents of `path`, which may be at most `limit` bytes long."""
    try:
        with path.open("rb") as stream:
            data = stream.read(min(limit, _SMALL) + 1)  # a read allocates all that it is asked for
            if len(data) > _SMALL:
                data += stream.read(limit - _SMALL)
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", shown(path)) from None
    if len(data) > limit:
        raise InputError(f"the file is larger than the limit of {limit:,} bytes", shown(path))
    return data


def read_text(path: Path, limit: int) -> str:
    """The UTF-8 text of `path`, without a byte-order mark. Line ends stay as they are."""
    data = read_bytes(path, limit)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError("the file is not UTF-8 text; save it as UTF-8", shown(path), line) from None


def is_source(path: Path) -> bool:
    """Whether this is a `.cert` file, and not JSON that `prove --out` wrote under such a name."""
    if path.suffix != ".cert" or not os.path.isfile(path):
        return False
    try:
        with path.open("rb") as stream:
            return not stream.read(64).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    except OSError:
        return True  # reading it as a source reports the fault


def require_folder(path: Path) -> None:
    """Refuse a file that has no folder to be written in. Call it before long work."""
    if not os.path.isdir(os.path.dirname(os.path.realpath(path))):
        raise InputError("cannot write the file: its folder does not exist", shown(path))


def check_output(path: Path) -> None:
    """Refuse to write a result where there is no folder, over a source, or over the certificate that belongs to one."""
    require_folder(path)
    for name in (path, Path(os.path.realpath(path))):
        if name.suffix in (".cert", ".json") and is_source(source := name.with_suffix(".cert")):
            clash = "this source exists already" if name == source else f"this name belongs to the source {source.name}"
            raise InputError(f"{clash}; name a new file", shown(path))


def write_atomically(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Replace `path` by `data`. A crash or a full disk leaves the old file whole; if `durable`, so does a power cut."""
    require_folder(path)
    target = Path(os.path.realpath(path))
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError("cannot write the file: something else than a regular file has this name", shown(path))
    scratch = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        try:
            with scratch.open("wb") as stream:
                stream.write(data)
                if durable:
                    stream.flush()
                    os.fsync(stream.fileno())
            if target.exists():
                scratch.chmod(target.stat().st_mode)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write the file: {error.strerror}", shown(path)) from None
