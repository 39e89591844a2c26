"""Time every feature of certify beside its peer, and print the tables of docs/benchmarks.md."""

import argparse
import os
import platform
import sys
import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from benchmarks import check, features, law, prove, regenerate, tables
from benchmarks.measuring import HERE, Bench, MeasurementError

PAGE = HERE.parent / "docs" / "benchmarks.md"


def _machine(bench: Bench) -> Iterator[str]:
    info = Path("/proc/cpuinfo")
    models = [line for line in info.read_text().splitlines() if line.startswith("model name")] if info.exists() else []
    processor = models[0].partition(": ")[2] if models else platform.machine()
    yield f"Measured on {processor}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}."


def _settings(bench: Bench, topic: str) -> Iterator[str]:
    """What a reader of one table needs to know of the run that made it."""
    clock = "Processor" if bench.clock == "cpu" else "Wall-clock"
    runs = "one run" if bench.repeats == 1 or topic == "prove" else f"the best of {bench.repeats} runs"
    files = " and ".join(f"`{file.name}`" for file in bench.claim_files)
    claims = f" The claims are from {files}." if topic in ("coq", "prove") else ""
    sample = f" With `--every {bench.every}`." if bench.every > 1 else ""
    if topic != "machine":
        yield f"\n{clock} seconds, {runs}.{claims}{sample}"


TOPICS = {
    "machine": _machine,
    "coq": check.beside_coq,
    "scaling": check.scaling,
    "regenerate": regenerate.regenerating,
    "prove": prove.beside_solvers,
    "storm": law.beside_storm,
    "reach": law.reach,
    "features": features.every_feature,
}


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("topics", nargs="*", metavar="TOPIC", help=f"any of {', '.join(TOPICS)} (default: all)")
    add("--claims", action="append", type=Path, metavar="FILE", help="a .jsonl file of claims; may be repeated")
    add("--storm-python", default=sys.executable, metavar="PYTHON", help="a Python that can import stormpy")
    add(
        "--clock", choices=("wall", "cpu"), default="wall", help="cpu suits a busy machine, but hides what --jobs gains"
    )
    add("--repeats", type=int, default=3, metavar="N", help="take the best of N runs (default: 3)")
    add("--jobs", type=int, default=max(2, os.cpu_count() or 1), metavar="N", help="for the rows on several cores")
    add("--timeout", type=float, default=5, metavar="SECONDS", help="for each tool on each claim (default: 5)")
    add("--every", type=int, default=1, metavar="N", help="for a quick look, take every Nth claim, instance or feature")
    add("--write", action="store_true", help="also put the tables into docs/benchmarks.md")
    arguments = parser.parse_args()
    if unknown := [topic for topic in arguments.topics if topic not in TOPICS]:
        parser.error(f"there is no topic {unknown[0]}; choose from {', '.join(TOPICS)}")
    if min(arguments.repeats, arguments.jobs, arguments.every) < 1:
        parser.error("--repeats, --jobs and --every must be at least 1")
    if absent := [file for file in arguments.claims or () if not file.is_file()]:
        parser.error(f"there is no file {absent[0]}")
    return arguments


def main() -> int:
    arguments, status = _arguments(), 0
    files = arguments.claims or [HERE / "claims.jsonl", HERE / "numerics.jsonl"]
    settings = arguments.clock, arguments.repeats, arguments.jobs, arguments.timeout, arguments.every
    storm = os.path.abspath(arguments.storm_python) if os.sep in arguments.storm_python else arguments.storm_python
    for topic in dict.fromkeys(["machine", *(arguments.topics or TOPICS)]):
        print(f"\n## {topic}\n", flush=True)
        lines = []
        try:
            with tempfile.TemporaryDirectory() as folder:
                bench = Bench(Path(folder), *settings, files, storm)
                for line in chain(TOPICS[topic](bench), _settings(bench, topic)):
                    print(line, flush=True)
                    lines.append(line)
        except MeasurementError as error:
            print(f"error: {error}", file=sys.stderr)
            status = 1
            continue
        if arguments.write:
            PAGE.write_text(tables.insert(PAGE.read_text(encoding="utf-8"), topic, lines), encoding="utf-8")
    return status


if __name__ == "__main__":
    sys.exit(main())
