"""Copies of bundled theorems, for tests that edit them."""

import re
from pathlib import Path

import pytest

SOURCES = Path(__file__).parents[2] / "certificates"


@pytest.fixture
def reprove(workspace):
    """Prove a bundled theorem again, with the first `old` in it replaced by `new`, and give the verdict."""

    def run(id, module, old="", new=""):
        text = (SOURCES / f"{module}.cert").read_text(encoding="utf-8")
        block = re.search(rf"^theorem {re.escape(id)} (.+\n)+", text, re.MULTILINE).group()
        assert old in block
        workspace.write("copy.cert", f"import {module}\n\n" + block.replace(id, "copy.theorem", 1).replace(old, new, 1))
        return workspace.run("regenerate", "--json").verdicts["copy.theorem"]

    return run
