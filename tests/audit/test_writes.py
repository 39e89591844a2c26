"""No file is lost to a kill or to a full disk."""

import os
import random
import resource
import signal
import sys
from functools import partial
from itertools import accumulate, count

import pytest

import certify
from certify import files, library

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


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


def die_at(moment, watched):
    """Kill this process at that step of the functions that are `watched`."""
    steps = count()

    def trace(frame, event, _):
        if watched(frame.f_code):
            if next(steps) == moment:
                os.kill(os.getpid(), signal.SIGKILL)
            return trace

    sys.settrace(trace)


def kills(built, edited, watched, moments):
    """Kill `regenerate` at each moment, until one comes too late. Gives the number of kills."""
    before, after, restore = edited
    for number, moment in enumerate(moments):
        restore()
        status = in_a_child(partial(die_at, moment, watched))
        left = built.files()
        assert left.keys() == before.keys()
        assert all(data in (before[name], after[name]) for name, data in left.items())
        if status != -signal.SIGKILL:
            assert (status, left) == (0, after)
            assert built.run("regenerate", "--check").status == 0
            return number


def test_a_kill_loses_no_file(built, edited, size, report):
    folder, rng = os.path.dirname(library.__file__), random.Random(0)
    in_a_write = kills(built, edited, lambda code: code is files.write_atomically.__code__, count(0, size(2, 1)))
    moments = accumulate(rng.randint(1, size(4000, 400)) for _ in count())
    elsewhere = kills(built, edited, lambda code: code.co_filename.startswith(folder), moments)
    assert in_a_write > 10 and elsewhere
    report(f"kills: {in_a_write} during a write and {elsewhere} at random lines of the library; every file is whole")


def test_a_disk_that_fills_during_a_write_loses_no_file(built, edited, size):
    before, after, restore = edited
    restore()
    names = set(built.root.rglob("*"))
    for room in size([0, 1, 500], range(0, min(map(len, after.values())), 23)):
        assert in_a_child(partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room))) == 1
        assert (built.files(), set(built.root.rglob("*"))) == (before, names)
