"""No file is lost to a kill or a full disk, and how a file was saved or typed does not change the result."""

import os
import resource
import signal
import sys
from itertools import count

import pytest

import certify
from certify import files

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")

SAVED = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: text.replace("  ", "\t").replace(" = ", "\t=\t"),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "typographic minus": lambda text: text.replace(" - ", " \u2212 ").replace("(-", "(\u2212").replace("[-", "[\u2212"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "no last line end": lambda text: text.rstrip("\n"),
}
SAVED["all at once"] = lambda text: SAVED["byte-order mark"](SAVED["CRLF"](SAVED["typographic minus"](text)))
INSTANCE = """horizon = 4
threshold = "1 - exp(-1)"
[environment]
kind = "categorical"
values = [-1, 0.5]
probabilities = [["1 - 1/3", "1/3"], [0.5, 0.5]]
[policy]
kind = "greedy"
"""


def in_a_child(prepare):
    """The status of `regenerate`, in a copy of this process that `prepare` has set up."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    try:
        prepare()
        os._exit(0 if certify.regenerate() else 1)
    finally:
        os._exit(99)


@pytest.fixture
def edited(built):
    """A folder in which both certificate files are stale, with their contents now and once regenerated."""
    before = built.files()
    built.replace("base.cert", "2*x + 1", "1 + 2*x")
    built.replace("sub/top.cert", ">= 4", ">= 3")
    built.build()
    after = built.files()

    def restore():
        for name, data in before.items():
            with open(name, "wb") as file:
                file.write(data)

    assert all(before[name] != after[name] for name in before)
    return before, after, restore


def test_a_kill_at_any_line_of_a_write_loses_no_file(built, edited):
    before, after, restore = edited

    def die_at(moment):
        lines = count()

        def trace(frame, event, _):
            if frame.f_code is files.write_atomically.__code__:
                if next(lines) == moment:
                    os.kill(os.getpid(), signal.SIGKILL)
                return trace

        sys.settrace(trace)

    for moment in count():
        restore()
        status = in_a_child(lambda moment=moment: die_at(moment))
        left = built.files()
        assert left.keys() == before.keys()
        assert all(data in (before[name], after[name]) for name, data in left.items())
        if status != -signal.SIGKILL:
            break
    assert (status, left) == (0, after) and moment > 20
    assert built.run("regenerate", "--check").status == 0


@pytest.mark.parametrize("room", [0, 1, 500])
def test_a_disk_that_fills_during_a_write_loses_no_file(built, edited, room):
    before, _, restore = edited
    restore()
    names = set(built.root.rglob("*"))
    assert in_a_child(lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))) == 1
    assert (built.files(), set(built.root.rglob("*"))) == (before, names)


@pytest.mark.parametrize("way", SAVED)
def test_the_bundled_sources_however_they_are_saved(library, workspace, way, size):
    names = size(["experts/weights", "instances/divergence"], library.folder.module_names())
    for module in map(library.folder.module, names):
        copy = workspace.root / f"{module.name}.cert"
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(SAVED[way](module.path.read_text(encoding="utf-8")).encode())
        copy.with_suffix(".json").write_bytes(module.certificate_path.read_bytes())
    results = certify.check()
    assert [result.why or result.warning for result in results if not result or result.warning] == []
    assert all(result.statement == library.result(library.item(result.id)).statement for result in results)


@pytest.mark.parametrize("way", SAVED)
def test_an_instance_however_it_is_saved(tmp_path, way):
    (tmp_path / "saved.toml").write_bytes(SAVED[way](INSTANCE).encode())
    assert certify.law(tmp_path / "saved.toml").to_json() == certify.law(INSTANCE).to_json()


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named_as_the_cause(workspace, encoding):
    for command, name in (("check", "saved.cert"), ("law", "saved.toml")):
        with open(name, "wb") as file:
            file.write("# Szepesvári\n".encode(encoding))
        run = workspace.run(command, name)
        assert run.status == 2 and "UTF-8" in run.err
