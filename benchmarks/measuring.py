"""Time whole processes and calls of the Python API."""

import json
import subprocess
import sys
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
CERTIFY = str(Path(sys.executable).with_name("certify"))

_CALLS = """
import json, sys, time
import certify
names, found = {"certify": certify}, []
exec(sys.argv[1], names)
for call in json.load(sys.stdin):
    start = time.perf_counter()
    value = eval(call, names)
    found.append([time.perf_counter() - start, value if isinstance(value, str) else bool(value)])
print(json.dumps(found))
"""


class MeasurementError(Exception):
    """A command failed or gave a wrong answer, so its time would mean nothing."""


class Timing(NamedTuple):
    """`megabytes` is the peak resident size of the largest process."""

    seconds: float
    megabytes: float
    output: str


@dataclass(frozen=True)
class Bench:
    """The settings of one run. Commands run in `folder`, which holds no library, so they use the bundled one."""

    folder: Path
    clock: str
    repeats: int
    jobs: int
    timeout: float
    every: int
    claim_files: Sequence[Path]
    storm_python: str

    def once(
        self, *command: object, given: str = "", limit: float = 0, statuses: Collection[int] | None = (0,)
    ) -> Timing:
        """Run a command on the input `given`, for at most `limit` seconds. It must exit with a listed status."""
        report, words = self.folder / "report.txt", [str(word) for word in command]
        launch = [sys.executable, "-S", str(HERE / "launcher.py"), str(report), str(limit), *words]
        done = subprocess.run(launch, input=given, capture_output=True, text=True, cwd=self.folder)
        if done.returncode:
            raise MeasurementError(f"{words[0]} could not be started:\n{done.stderr[-1000:]}")
        wall, cpu, megabytes, status = map(float, report.read_text().split())
        if statuses is not None and status not in statuses:
            raise MeasurementError(f"{' '.join(words):.200} exited with {status:.0f}:\n{done.stderr[-1000:]}")
        return Timing(cpu if self.clock == "cpu" else wall, megabytes, done.stdout)

    def best(self, *command: object, before: Callable[[], object] = tuple) -> Timing:
        """The fastest of several runs. `before` prepares each, untimed. A run of ten seconds is not repeated."""
        timings: list[Timing] = []
        while len(timings) < self.repeats and (not timings or timings[0].seconds < 10):
            before()
            timings.append(self.once(*command))
        return min(timings)

    def calls(self, calls: Sequence[str], setup: str = "") -> list[tuple[float, str | bool]]:
        """The wall-clock time of each expression, in one fresh Python, with its value if a string, else its truth."""
        timing = self.once(sys.executable, "-c", _CALLS, setup, given=json.dumps(calls))
        return [(seconds, value) for seconds, value in json.loads(timing.output)]
