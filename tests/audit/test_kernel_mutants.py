"""Removing any side condition from the kernel fails a test in `tests/kernel`."""

import json
import subprocess
import sys

from . import kernel_mutants


def test_every_mutant_fails_a_test_or_is_harmless(size, report):
    descriptions = [description for _, description, _ in kernel_mutants.mutants()]
    excuses = [start for starts in kernel_mutants.HARMLESS.values() for start in starts]
    assert [start for start in excuses if not any(each.startswith(start) for each in descriptions)] == []

    run = subprocess.run([sys.executable, kernel_mutants.__file__, str(size(140, 1))], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    results = [json.loads(line) for line in run.stdout.splitlines()]
    assert results
    assert [result["mutant"] for result in results if result["survived"]] == []
    harmless = sum(map(kernel_mutants.is_harmless, descriptions))
    report(f"kernel mutants: all {len(results)} that were run fail a test; {harmless} more are listed as harmless")
