"""`certify prove` beside Z3, cvc5 and SymPy, each as a whole process on each claim."""

import importlib.util
import json
import sys
from collections.abc import Iterator
from statistics import median

from benchmarks import claims
from benchmarks.claims import Claim
from benchmarks.measuring import HERE, Bench, Timing
from benchmarks.tables import heading, row

EXPECTED = {"true": "proved", "false": "refuted", "undefined": "unknown"}
PEERS = {"z3": "z3-solver", "cvc5": "cvc5", "sympy": "sympy"}  # the module, and the package that has it


def _summary(tool: str, timings: dict[Claim, Timing]) -> str:
    """An undefined claim counts only if it is wrongly decided."""
    verdicts = {claim: timing.output.strip() for claim, timing in timings.items()}
    decided = {c: word for c, text in verdicts.items() for word in ("proved", "refuted") if text.startswith(word)}
    right = [verdict for claim, verdict in decided.items() if verdict == EXPECTED[claim.truth]]
    wrong = [claim.id for claim, verdict in decided.items() if verdict != EXPECTED[claim.truth]]
    times = [timing.seconds for claim, timing in timings.items() if claim.truth != "undefined"]
    peak = max(timing.megabytes for timing in timings.values())
    counts = right.count("proved"), right.count("refuted"), len(times) - len(right), " ".join(wrong) or 0
    return row(tool, *counts, median(times), sum(times), peak or "")


def beside_solvers(bench: Bench) -> Iterator[str]:
    cases, seconds = claims.read(bench)[:: bench.every], bench.timeout
    decidable = [claim for claim in cases if claim.truth != "undefined"]
    missing = [peer for peer in PEERS if importlib.util.find_spec(peer) is None]
    for peer in missing:
        yield f"{peer} is skipped. Get it with `pip install {PEERS[peer]}`.\n"
    yield f"{len(decidable)} true or false claims and {len(cases) - len(decidable)} undefined, {seconds:g} s each.\n"
    yield from heading("tool", "proved", "refuted", "undecided", "wrong", "median s", "total s", "peak MB")
    commands = {claim: claim.command(f"--timeout={seconds}") for claim in cases}
    yield _summary("`certify prove`", {c: bench.once(*commands[c], statuses=(0, 1, 2, 3)) for c in cases})
    calls = [f"verdict({claim.claim!r}, {claim.assume}, ints={claim.ints}, timeout={seconds})" for claim in cases]
    answers = zip(cases, bench.calls(calls, _VERDICT), strict=True)
    yield _summary("`certify.prove()`", {claim: Timing(time, 0, str(verdict)) for claim, (time, verdict) in answers})
    for peer in (peer for peer in PEERS if peer not in missing):
        command = sys.executable, HERE / "peers" / "solvers.py", peer, seconds
        problems = {claim: json.dumps(claim.problem()) for claim in decidable}
        yield _summary(
            peer, {c: bench.once(*command, given=problems[c], limit=seconds + 1, statuses=None) for c in decidable}
        )


_VERDICT = """
def verdict(*claim, **options):
    try:
        return certify.prove(*claim, **options).verdict
    except certify.InputError:
        return "refused"
"""
