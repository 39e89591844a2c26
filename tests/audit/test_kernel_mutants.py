"""Removing any side condition from the kernel fails a test in `tests/kernel`."""

import json
import subprocess
import sys

from . import kernel_mutants

# Mutants that cannot make a rule accept anything false, by the end of their description.
HARMLESS = {
    "whole >= 0": "the exponent 0 has returned already",
    "exponent.low.unique_fmpz() if True else None": "an exact number that is not whole holds no integer",
    "if 0 <= axis <= len(variables) else None": "the axis 0 is no cut",
    "(whole >= 0 or base.low > _ZERO or base.high < _ZERO)": "the exponent 0 has returned already",
    "True and term.symbol in _RATIONAL and self._rational.issuperset(term.args)": "it only spares an expansion",
    "not term.free and True and self._rational.issuperset(term.args)": "it only spares an expansion",
    "not term.free and term.symbol in _RATIONAL and True": "it only spares an expansion",
}


def test_the_harmless_mutants_still_exist():
    descriptions = [description for _, description, _ in kernel_mutants.mutants()]
    assert all(any(description.endswith(end) for description in descriptions) for end in HARMLESS)


def test_every_other_mutant_fails_a_test(size, report):
    run = subprocess.run([sys.executable, kernel_mutants.__file__, str(size(70, 1))], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    results = [json.loads(line) for line in run.stdout.splitlines()]
    survivors = [result["mutant"] for result in results if result["survived"]]
    assert results
    assert [mutant for mutant in survivors if not mutant.endswith(tuple(HARMLESS))] == []
    report(f"kernel mutants: {len(results) - len(survivors)} of {len(results)} fail a test, and the rest are harmless")
