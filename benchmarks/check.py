"""`certify check` beside Coq, and on libraries of two sizes."""

import json
from collections.abc import Iterator

from benchmarks import claims
from benchmarks.claims import Claim
from benchmarks.copies import write_copies
from benchmarks.measuring import CERTIFY, Bench, Timing
from benchmarks.peers import coq
from benchmarks.tables import heading, row

SINGLE = Claim("single", (), (), "16/27 <= exp(-1/2)", "true")


def _race(bench: Bench, name: str, cases: list[Claim]) -> tuple[int, Timing, Timing]:
    """The number of claims that both tools decide, and the time of one process of each on all of those."""
    (bench.folder / name).mkdir()
    script = [coq.PREAMBLE]
    for number, (claim, lemma) in enumerate(coq.lemmas(bench, cases).items()):
        if bench.once(*claim.command(f"--out={name}/{number}.json"), statuses=None).output.startswith(
            ("proved", "refuted")
        ):
            script.append(lemma)
    (bench.folder / f"{name}.v").write_text("".join(script))
    return len(script) - 1, bench.best("coqc", f"{name}.v"), bench.best(CERTIFY, "check", name)


def beside_coq(bench: Bench) -> Iterator[str]:
    if not coq.available(bench):
        yield "Coq is skipped. Get it with `apt-get install coq libcoq-interval`."
        return

    def compare(title: str, slow: Timing, fast: Timing) -> str:
        return row(title, slow.seconds, fast.seconds, slow.seconds / fast.seconds, slow.megabytes, fast.megabytes)

    yield from heading("what is checked", "Coq s", "certify s", "times faster", "Coq MB", "certify MB")
    yield compare(f"`{SINGLE.claim}`", *_race(bench, "single", [SINGLE])[1:])
    cases = claims.read(bench)[:: bench.every]
    count, slow, fast = _race(bench, "batch", cases)
    yield compare(f"the {count} of {len(cases)} claims that both decide", slow, fast)
    yield compare("the whole library, beside that same Coq run", slow, bench.best(CERTIFY, "check"))


def scaling(bench: Bench) -> Iterator[str]:
    write_copies(bench.folder / "tenfold", 10)
    yield from heading("library", "certificates", "jobs", "seconds", "over the first row", "MB")
    first = 0.0
    for title, targets in (("bundled", []), ("ten renamed copies", ["tenfold"])):
        for jobs in (1, bench.jobs):
            seconds, megabytes, report = bench.best(CERTIFY, "check", "--json", f"--jobs={jobs}", *targets)
            first = first or seconds
            yield row(title, len(json.loads(report)["results"]), jobs, seconds, seconds / first, megabytes)
