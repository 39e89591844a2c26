"""Problems written on one line, as `goal | fact; fact | integers`. `f(x)` and `g(x)` are unknown functions."""

import json
import re
from pathlib import Path

from certify.kernel.terms import var
from certify.kernel.types import PROP, REAL, function
from certify.syntax.parser import parse_expression
from certify.syntax.scope import ClaimScope


def read(line):
    """The goal and the facts."""
    goal, facts, integers = [*line.split("|"), "", ""][:3]
    scope = ClaimScope(integers.split())
    for name in set(re.findall(r"\b([fg])\(", line)):
        scope = scope.bind(name, var(name, function(REAL, REAL)))
    terms = [scope.term(parse_expression(text.strip()), PROP) for text in [goal, *facts.split(";")] if text.strip()]
    return terms[0], terms[1:]


def benchmark(name):
    """The claims of one of the benchmarks' files."""
    text = (Path(__file__).parents[2] / "benchmarks" / f"{name}.jsonl").read_text(encoding="utf-8")
    return [json.loads(line) for line in text.splitlines()]


def line_of(claim):
    return f"{claim['claim']} | {'; '.join(claim['assume'])} | {' '.join(claim['ints'])}"
