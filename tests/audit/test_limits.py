"""Input past a limit is refused by the real program, under a cap on memory and processor time."""

import os
import re
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from certify.kernel import limits as kernel
from certify.laws import budget, fields, instance
from certify.library import entries, format, modules
from certify.syntax import limits as syntax

from .bombs import BOMBS

MEMORY, SECONDS = 768 << 20, 20  # a refusal takes about a second, and a slow machine must pass too
LAW = 'horizon = {}\n[environment]\nkind = "bernoulli"\nmeans = [{}, 0.5]\n[policy]\nkind = "ucb1"\n'


def theorem(claim):
    return f"theorem a.b\n  for x : real\n  show {claim}\n"


def doubling(first, step):
    return first + "".join(step.format(i + 1, i, i) for i in range(30))


SOURCES = {
    "file size": lambda: "#" * (modules.SOURCE_LIMIT + 1),
    "line length": lambda: theorem("x" + " " * 200_000 + "> 0"),
    "brackets": lambda: theorem("(" * 40_000 + "x" + ")" * 40_000 + " > 0"),
    "negations": lambda: theorem("-" * 90_000 + "x > 0"),
    "digits": lambda: theorem("x > " + "9" * 90_000),
    "exponent": lambda: theorem("x > 1e99999999999"),
    "vast numerals": lambda: theorem(" + ".join(["1e9999"] * 800) + " > x"),
    "clauses": lambda: "theorem a.b\n" + "  assume 1 > 0\n" * 20_000 + "  show 1 > 0\n",
    "indentation": lambda: theorem("x > 0") + "proof\n" + "".join(" " * i + "have x > 0\n" for i in range(1, 2000)),
    "doubled alias": lambda: doubling("type t0 = int\n", "type t{} = t{} * t{}\n") + theorem("x > 0"),
    "doubled chain": lambda: theorem("0 < 1{" * 60 + "x < 1" + "} < 1" * 60),
    "doubled function": lambda: theorem("(fun y => y + y)(" * 200 + "x" + ")" * 200 + " > 0"),
    "doubled type": lambda: (
        "define d(y : 'a) : 'a * 'a = (y, y)\n" + theorem("{0} == {0}".format("d(" * 80 + "x" + ")" * 80))
    ),
}
INSTANCES = {
    "file size": lambda: "#" * (instance.MAX_FILE_BYTES + 1),
    "horizon": lambda: LAW.format(10**12, 0.25),
    "states": lambda: LAW.format(100_000, 0.25),
    "exponent": lambda: LAW.format(3, "1e-999999999"),
    "digits": lambda: LAW.format(3, "0." + "3" * 100_000),
    "digits over a horizon": lambda: LAW.format(400, "1e-9999"),
    "power": lambda: LAW.format(3, '"9^9^9^9"'),
    "small power": lambda: LAW.format(3, '"(1/3)^(10^12)"'),
    "powers": lambda: LAW.format(3, '"' + "(" * 30 + "2/3" + ")^999" * 30 + '"'),
    "tower": lambda: LAW.format(3, '"floor(exp(exp(exp(9))))"'),
    "floor": lambda: LAW.format(3, '"floor(exp(10^12))"'),
    "degree": lambda: LAW.format(3, '"(p + q + 1)^100000"'),
    "lists": lambda: LAW.format(3, "[" * 100_000 + "]" * 100_000),
}
CASES = {f"certificate: {name}": ("check", "bomb.json", make) for name, make in BOMBS.items()}
CASES["certificate: file size"] = "check", "bomb.json", lambda: " " * (format.FILE_LIMIT + 1)
CASES["certificate: lists"] = "check", "bomb.json", lambda: BOMBS["deep_type"]().replace("[", "[" * 10**6, 1)
CASES |= {f"source: {name}": ("regenerate", "bomb.cert", make) for name, make in SOURCES.items()}
CASES |= {f"instance: {name}": ("law", "bomb.toml", make) for name, make in INSTANCES.items()}


def cap():
    for limit, value in ((resource.RLIMIT_AS, MEMORY), (resource.RLIMIT_CPU, SECONDS), (resource.RLIMIT_CORE, 0)):
        resource.setrlimit(limit, (value, value))


def capped(folder, *words):
    """The exit status, the output, and the seconds of processor time."""
    with open(folder / "output", "w+b") as output:
        command = [sys.executable, "-m", "certify", *words]
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output, preexec_fn=cap)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    return process.returncode, (folder / "output").read_text(), usage.ru_utime + usage.ru_stime


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_each_is_refused(tmp_path, size, report):
    wrong, seconds = {}, {}
    for name, (command, file, make) in list(CASES.items())[:: size(3, 1)]:
        (tmp_path / file).write_text(make())
        status, output, seconds[name] = capped(tmp_path, command, file)
        (tmp_path / file).unlink()
        is_refused = status == 2 or (status, command) == (1, "check")
        if not is_refused or "Traceback" in output or "error: " not in output or len(output) > 5000:
            wrong[name] = status, output[-300:]
    assert wrong == {}
    slowest = ", ".join(f"{seconds[name]:.1f} s ({name})" for name in sorted(seconds, key=seconds.get)[:-4:-1])
    report(f"limits: {len(seconds)} files refused in {MEMORY >> 20} MiB; the slowest take {slowest}")


@pytest.mark.parametrize("claim", ["9^9^9^9 > exp(exp(exp(9)))", "(x + y + 1)^100000 < floor(exp(10^12))"])
def test_a_vast_claim_leaves_the_caller_running(tmp_path, claim):
    status, output, _ = capped(tmp_path, "prove", claim, "--timeout", "1")
    assert status in (0, 1, 3) and "Traceback" not in output


def test_the_manual_states_the_limits():
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text(encoding="utf-8")
    stated = {int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", page)}
    limits = [value for module in (kernel, syntax) for name, value in vars(module).items() if name.isupper()]
    limits += [entries.STATEMENT_LIMIT, format.ROW_LIMIT, format.FILE_LIMIT >> 20, modules.SOURCE_LIMIT >> 20]
    limits += [budget.DEFAULT_STATES, fields.MAX_DIGITS, instance.MAX_HORIZON, instance.MAX_EXCESS_BITS]
    assert set(limits) <= stated
