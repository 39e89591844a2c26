"""Reading within a limit, and atomic writes."""

import os

import pytest

from certify.errors import InputError
from certify.files import read_text, write_atomically


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"x" * 21, "larger than the limit of 20"),
        (b"a\nH\xf6lder", r"file:2: .*UTF-8"),
        ("a".encode("utf-16"), "UTF-8"),
    ],
)
def test_what_cannot_be_read(tmp_path, data, message):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_text(tmp_path / "file", 20)


def test_a_write_keeps_the_mode_and_follows_a_link(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.write_bytes(b"old")
    target.chmod(0o640)
    link.symlink_to(target)
    write_atomically(link, b"new")
    assert (link.is_symlink(), target.read_bytes(), target.stat().st_mode & 0o777) == (True, b"new", 0o640)
    assert set(tmp_path.iterdir()) == {target, link}


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_only_a_regular_file_is_replaced(tmp_path, make):
    make(tmp_path / "special")
    with pytest.raises(InputError, match="regular file"):
        write_atomically(tmp_path / "special", b"new")
    assert not (tmp_path / "special").is_file()
