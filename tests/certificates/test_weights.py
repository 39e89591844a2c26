"""Hedge, Exp3, Exp4 and Exp3-IX: the theorems check, and slightly false versions of them do not."""

import re
from pathlib import Path

import pytest

from certify.library import Library, records
from certify.provers.auto import step
from certify.provers.search import Effort

SOURCES = Path(__file__).parents[2] / "certificates"

# The theorem, its file, and the edit that makes it false. Both regrets are 1/2 with two experts for one round,
# which is just above the edited bounds.
EDITS = [
    ("experts.hedge", "experts/hedge", "sqrt(T*log(M)/2)\nproof", "sqrt(T*log(M)/3)\nproof"),
    ("experts.hedge", "experts/hedge", ", is_unit_table(M, T, loss)", ""),
    ("exp4.regret", "exp4/regret", "<= sqrt(2*n*k*log(M))", "<= sqrt(n*k*log(M)/6)"),
    ("exp3.regret", "exp4/exp3", "k >= 2", "k >= 0"),
    ("exp4.example-two-experts", "exp4/examples", "collected) == 1/2", "collected) == 1/3"),
    ("exp4.example-duplicated-experts", "exp4/examples", "policy([], 0) == 2/3", "policy([], 0) == 1/2"),
    ("exp4.example-all-maps", "exp4/all-maps", "forall t in [n], context(t) in [c], ", ""),
    ("exp4.every-map", "exp4/all-maps", "exists m in [k^c]", "exists m in [k^c - 1]"),
    ("exp3ix.master", "exp3ix/regret", ", eta > 0", ""),
    ("exp3ix.regret-tuned", "exp3ix/regret", ") <= delta\n", ") <= 0\n"),
    ("exp3ix.regret", "exp3ix/regret", ", is_unit_table(k, n, x)", ""),
]
HEADLINES = ["experts.hedge", "exp4.regret", "exp3.regret", "exp3ix.master", "exp3ix.regret-tuned", "exp3ix.regret"]


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    """Enough work for every unedited copy, so that the edited ones fail soon."""
    monkeypatch.setitem(step._WORK, Effort.FULL, 10_000)


def copy_of(id, module):
    """A source that states and proves the theorem again, as `copy.theorem`."""
    text = (SOURCES / f"{module}.cert").read_text(encoding="utf-8")
    block = re.search(rf"^theorem {re.escape(id)} (.+\n)+", text, re.MULTILINE).group()
    return f"import {module}\n\n" + block.replace(id, "copy.theorem", 1)


@pytest.mark.parametrize("id", HEADLINES)
def test_the_theorem_and_its_instance_are_proved_outright(workspace, id):
    run = workspace.run("check", "--json", id, f"{id}-instance")
    assert run.verdicts == {id: "proved", f"{id}-instance": "proved"}


@pytest.mark.parametrize("id", HEADLINES)
def test_one_potential_argument_serves_every_algorithm(id):
    library = Library.bundled()
    seen, waiting = set(), {id}
    while waiting and "experts.potential-step" not in seen:
        seen |= waiting
        waiting = {used for lemma in waiting for used in records.load(library, lemma).uses} - seen
    assert "experts.potential-step" in seen


@pytest.mark.parametrize(("id", "module"), dict.fromkeys(edit[:2] for edit in EDITS))
def test_an_unedited_copy_is_proved(workspace, id, module):
    workspace.write("copy.cert", copy_of(id, module))
    workspace.build()


@pytest.mark.parametrize(("id", "module", "old", "new"), EDITS)
def test_an_edited_copy_is_not_proved(workspace, id, module, old, new):
    workspace.write("copy.cert", copy_of(id, module))
    workspace.replace("copy.cert", old, new)
    run = workspace.run("regenerate", "--json")
    assert (run.status, run.verdicts) == (1, {"copy.theorem": "failed"})
