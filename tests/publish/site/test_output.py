"""The site's folder may hold other files, which are never touched."""

import json

import pytest

from certify.errors import InputError
from certify.publish.site import output
from certify.publish.site.output import MANIFEST, write

OLD = {"index.html": b"old", "cert/a.html": b"a", "cert/b.html": b"b"}


def contents(root):
    files = (path for path in root.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


def test_stale_pages_go_and_other_files_stay(tmp_path):
    write(tmp_path, OLD)
    (tmp_path / "cert/mine.html").write_bytes(b"mine")
    (tmp_path / "cert/b.html").write_bytes(b"edited")
    assert write(tmp_path, {"index.html": b"new"}) == ["cert/a.html"]
    assert contents(tmp_path) == {"index.html": b"new", "cert/mine.html": b"mine", "cert/b.html": b"edited"}


@pytest.mark.parametrize("name", ["index.html", "cert", "cert/a.html/inside", MANIFEST])
def test_a_file_in_the_way_stops_everything(tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(InputError, match="did not write this"):
        write(tmp_path, OLD)
    assert [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()] == [b"mine"]


def test_an_edited_page_is_not_replaced(tmp_path):
    write(tmp_path, OLD)
    (tmp_path / "index.html").write_bytes(b"edited")
    with pytest.raises(InputError, match=r"index\.html"):
        write(tmp_path, {"index.html": b"new"})
    assert contents(tmp_path) == OLD | {"index.html": b"edited"}


def test_a_file_that_happens_to_be_the_same_does_not_become_the_sites(tmp_path):
    (tmp_path / "index.html").write_bytes(b"old")
    write(tmp_path, OLD)
    write(tmp_path, {})
    assert contents(tmp_path) == {"index.html": b"old"}


def test_nothing_outside_the_folder_is_reached(tmp_path):
    site, other = tmp_path / "site", tmp_path / "other"
    write(site, OLD)
    (site / "cert").rename(other)
    (site / "cert").symlink_to(other)
    with pytest.raises(InputError):
        write(site, OLD | {"cert/a.html": b"new"})
    manifest = json.loads((site / MANIFEST).read_bytes())
    write(site, {})
    manifest["files"]["../other/a.html"] = manifest["files"]["cert/a.html"]
    (site / MANIFEST).write_text(json.dumps(manifest))
    with pytest.raises(InputError):
        write(site, {})
    assert contents(other) == {"a.html": b"a", "b.html": b"b"}


@pytest.mark.parametrize("allowed", range(5))
def test_a_run_that_is_cut_short_is_repaired_by_the_next(tmp_path, monkeypatch, allowed):
    write(tmp_path, OLD)
    turns, really_write = iter(range(allowed)), output.write_atomically

    def failing(path, data, **options):
        if next(turns, None) is None:
            raise KeyboardInterrupt
        really_write(path, data, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(output, "write_atomically", failing)
        write(tmp_path, {"cert/a.html": b"A", "cert/c.html": b"C", "index.html": b"new"})
    write(tmp_path, {"index.html": b"newer"})
    assert contents(tmp_path) == {"index.html": b"newer"}


def test_the_command_writes_the_same_site_twice_and_follows_a_renaming(built, tmp_path):
    assert built.run("site", "one").status == built.run("site", "two").status == 0
    assert contents(tmp_path / "one") == contents(tmp_path / "two")
    built.replace("sub/top.cert", "top.quad", "top.four")
    built.build()
    assert json.loads(built.run("site", "one", "--json").out)["removed"] == ["cert/top.quad.html"]
    run = built.run("site", "certificates/base.cert")
    assert run.status == 2 and "cannot write the site" in run.err


def test_the_folder_to_show_is_not_taken_for_the_folder_to_write(built, tmp_path):
    assert built.run("init", "other").status == 0
    before = contents(tmp_path)
    for folder in ("certificates", "other"):
        run = built.run("site", folder)
        assert run.status == 2 and f"--library {folder}" in run.err
    assert contents(tmp_path) == before
    assert built.run("site", ".").status == 0
