"""`certify regenerate` on a copy of the bundled library: after an edit, and from the sources alone."""

import json
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.measuring import CERTIFY, Bench
from benchmarks.tables import heading, row
from certify.library.folders import BUNDLED, Folder

EDITED = {
    "algebra.am-gm": "a lemma that is imported everywhere",
    "minimax.lower-bound": "a headline theorem, with most of the library under it",
    "exp4.regret": "another headline theorem",
}


def _restore(copy: Path) -> None:
    shutil.copytree(BUNDLED, copy, dirs_exist_ok=True)


def _edit(copy: Path, id: str) -> None:
    """Add one line to the top of the proof."""
    _restore(copy)
    item = Folder(copy).claims[id][0]
    header, proof = item.block.header, item.block.proof
    hints, _, steps = proof.removeprefix("proof").partition("\n")
    edited = f"{header.rstrip()}\nproof\n  have 1 < 2\n{steps if steps.strip() else f'  {hints.strip()}'}\n"
    path = item.module.path
    path.write_text(path.read_text(encoding="utf-8").replace(header + proof, edited), encoding="utf-8")


def _remove_certificates(copy: Path) -> None:
    _restore(copy)
    for file in copy.rglob("*.json"):
        file.unlink()


def regenerating(bench: Bench) -> Iterator[str]:
    copy = bench.folder / "edited" / "certificates"
    searches: dict[str, float] = {}

    def measure(title: str, change: partial[None], *arguments: object) -> str:
        seconds, megabytes, report = bench.best(CERTIFY, "regenerate", "--json", *arguments, before=change)
        rebuilt = [change for change in json.loads(report)["results"] if change["status"] == "rebuilt"]
        searches.update({change["id"]: change["seconds"] for change in rebuilt if change["kind"] == "theorem"})
        return row(title, len(rebuilt), seconds, megabytes)

    yield from heading("change, and what is named on the command line", "rebuilt", "seconds", "MB")
    for jobs in (bench.jobs, 1):
        title = f"every certificate deleted; the library, `--jobs {jobs}`"
        yield measure(title, partial(_remove_certificates, copy), copy, f"--jobs={jobs}")
    yield measure("none; the library", partial(_restore, copy), copy)
    for id, title in (EDITED | {max(searches, key=searches.__getitem__): "the slowest proof of all"}).items():
        file = Folder(BUNDLED).claims[id][0].module.path.relative_to(BUNDLED)
        yield measure(f"a line in `{id}`, {title}; its file", partial(_edit, copy, id), copy / file)
        yield measure("the same; the library", partial(_edit, copy, id), copy)
