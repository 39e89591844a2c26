"""The examples in docs/instances.md work as printed."""

import re
from pathlib import Path

from certify.cli import run
from certify.laws.api import law

PAGE = (Path(__file__).parents[2] / "docs" / "instances.md").read_text(encoding="utf-8")


def examples(opening):
    return re.findall(f"```{opening}(.*?)```", PAGE, re.S)


def test_the_reports():
    assert str(law(examples("toml\n")[0])) in PAGE
    symbols = {"horizon": 3, "environment": {"kind": "bernoulli", "means": ["p", "q"]}, "policy": {"kind": "greedy"}}
    assert str(law(symbols, worst_case=True)) in PAGE


def test_the_source(tmp_path):
    (tmp_path / "paper.cert").write_text("instance " + examples("\ninstance ")[0])
    assert run(["regenerate", str(tmp_path)]) == run(["check", str(tmp_path)]) == 0
