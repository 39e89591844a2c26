"""Every command and its Python call, on a small and on a large input."""

import shlex
import shutil
import sys
from collections.abc import Iterator
from functools import partial

from benchmarks import law
from benchmarks.measuring import CERTIFY, Bench, MeasurementError
from benchmarks.tables import heading, row
from certify.library.folders import BUNDLED, Folder

SMALL, LARGE = "algebra.am-gm", "minimax.lower-bound"
EASY = "16/27 <= exp(-1/2)"
HARD = "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 2*(p - q)^2 + (p - q)^4/3"
RANGES = ["0 < p < 1", "0 < q < 1"]

# The input, the command line, and the call if there is one. `own` is a folder made by `certify init`.
FEATURES = [
    ("one lemma", f"check {SMALL}", f"check({SMALL!r})"),
    ("a headline theorem", f"check {LARGE}", f"check({LARGE!r})"),
    ("the library", "check", "check()"),
    ("a new folder", "regenerate --force own", "regenerate('own', force=True)"),
    ("the library, with `--check`", "regenerate --check", "regenerate(check=True)"),
    ("a closed claim", f"prove '{EASY}'", f"prove({EASY!r})"),
    (
        "Pinsker's inequality with a quartic term",
        f"prove '{HARD}' --assume '{RANGES[0]}' --assume '{RANGES[1]}'",
        f"prove({HARD!r}, {RANGES})",
    ),
    ("ucb1, n = 10", "law small.toml", "law('small.toml')"),
    ("ucb1, n = 100", "law large.toml", "law('large.toml')"),
    ("a new folder", "list --library own", None),
    ("the library", "list", None),
    ("one lemma", f"show {SMALL}", f"load({SMALL!r}).verdict"),
    ("a headline theorem", f"show {LARGE}", f"load({LARGE!r}).verdict"),
    ("one lemma", f"cite {SMALL}", f"cite({SMALL!r})"),
    ("a headline theorem", f"cite {LARGE}", f"cite({LARGE!r})"),
    ("one citation", "links small.md", "links('small.md')"),
    ("each certificate cited ten times", "links large.md", "links('large.md')"),
    ("a new folder", "site site --library own", None),
    ("the library", "site site", None),
]


def _write_inputs(bench: Bench) -> None:
    bench.once(CERTIFY, "init", "own")
    for name, horizon, ids in (("small", 10, [SMALL]), ("large", 100, 10 * Folder(BUNDLED).ids())):
        (bench.folder / f"{name}.toml").write_text(law.toml(horizon, law.BERNOULLI, 'kind = "ucb1"'))
        (bench.folder / f"{name}.md").write_text("".join(f"This follows from cert:{id}.\n" for id in ids))


def _first_and_second_call(bench: Bench, call: str) -> list[float]:
    runs = [bench.calls([f"certify.{call}"] * 2) for _ in range(bench.repeats)]
    if not all(value for run in runs for _, value in run):
        raise MeasurementError(f"certify.{call} does not hold")
    return [min(seconds for seconds, _ in timings) for timings in zip(*runs, strict=True)]


def every_feature(bench: Bench) -> Iterator[str]:
    _write_inputs(bench)
    remove_site = partial(shutil.rmtree, bench.folder / "site", ignore_errors=True)
    bare = bench.best(sys.executable, "-c", "pass")
    yield from heading("command", "input", "seconds", "times bare Python", "MB", "first call s", "second call s")
    for title, line, call in FEATURES[:: bench.every]:
        words = shlex.split(line)
        seconds, megabytes, _ = bench.best(CERTIFY, *words, before=remove_site)
        calls = _first_and_second_call(bench, call) if call else ["", ""]
        yield row(f"`{words[0]}`", title, seconds, round(seconds / bare.seconds), megabytes, *calls)
