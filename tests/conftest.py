"""A scratch folder of sources, with the command line run inside it."""

import json
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

import pytest

from certify import cli

BASE = """
    define double(x : real) : real "Twice a number" = 2*x
    define quad(x : real) : real = double(double(x))

    theorem base.double "Doubling"
      source "Folklore"
      narrower "only from 1 on"
      for x : real
      assume x >= 1
      show double(x) >= 2
    proof by double

    theorem base.square
      for x : real
      show (x + 1)^2 == x^2 + 2*x + 1
"""
TOP = """
    import base

    theorem top.quad "Doubling again"
      for x : real
      assume x >= 1
      show quad(x) >= 4
    proof
      have double(x) >= 2 by base.double(x)
      have quad(x) == 2*double(x) by quad, double
"""


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def results(self):
        return {result["id"]: result for result in json.loads(self.out)["results"]}

    @property
    def verdicts(self):
        return {id: result.get("verdict") or result["status"] for id, result in self.results.items()}


class Workspace:
    """Paths are relative to `certificates` in the working directory."""

    def __init__(self, capsys):
        self.root, self._capsys = Path("certificates"), capsys

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(dedent(text).lstrip("\n"), encoding="utf-8")

    def replace(self, name, old, new):
        text = (self.root / name).read_text(encoding="utf-8")
        assert old in text
        (self.root / name).write_text(text.replace(old, new, 1), encoding="utf-8")

    def edit(self, name, change):
        """Let `change` alter a JSON file's contents in place."""
        document = json.loads((self.root / name).read_bytes())
        change(document)
        (self.root / name).write_text(json.dumps(document))

    def files(self):
        return {path.as_posix(): path.read_bytes() for path in self.root.rglob("*.json")}

    def run(self, *words):
        try:
            status = cli.run([str(word) for word in words])
        except SystemExit as exit:
            status = exit.code
        return Run(status, *self._capsys.readouterr())

    def build(self):
        run = self.run("regenerate")
        assert run.status == 0, run.err


@pytest.fixture
def workspace(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return Workspace(capsys)


@pytest.fixture
def built(workspace):
    """A workspace with two sources and their certificates; `top.quad` cites `base.double`."""
    workspace.write("base.cert", BASE)
    workspace.write("sub/top.cert", TOP)
    workspace.build()
    return workspace
