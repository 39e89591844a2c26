"""Several processes give the verdicts of one, though each takes the cited theorems on loan."""

import pytest

from certify.library.parallel import accepted
from certify.library.selection import Selection


def same_in_parallel(workspace, *targets):
    run = workspace.run("check", "--json", *targets)
    assert workspace.run("check", "--json", "--jobs", 2, *targets) == run
    return run


def cite_only(id, lemma):
    def change(document):
        document["theorems"][id]["steps"] = [["cite", lemma]]

    return change


def test_the_workers_settle_a_sound_folder_themselves(built):
    selection = Selection()
    assert accepted(selection, 2, None).keys() == set(selection.items())


@pytest.mark.parametrize("targets", [(), ("top.quad", "base.square"), ("top.quad", "base.double")])
def test_a_broken_lemma_is_not_repaid(built, targets):
    built.edit("base.json", lambda document: document["theorems"]["base.double"]["steps"].pop())
    assert same_in_parallel(built, *targets).verdicts["top.quad"] == "rejected"


def test_a_cycle_of_loans_proves_nothing(workspace):
    for name in "ab":
        workspace.write(f"{name}.cert", f"theorem {name}.fact\n  show 1 < 2\n")
    workspace.build()
    workspace.edit("a.json", cite_only("a.fact", "b.fact"))
    assert set(same_in_parallel(workspace).verdicts.values()) == {"proved"}
    workspace.edit("b.json", cite_only("b.fact", "a.fact"))
    assert set(same_in_parallel(workspace).verdicts.values()) == {"rejected"}


def test_a_postulate_is_found_through_two_loans(workspace):
    workspace.write("a.cert", "postulate a.guess\n  show 2 < 1\ntheorem a.near\n  show 3 < 1\nproof by a.guess\n")
    workspace.write("b.cert", "theorem b.next\n  show 4 < 1\nproof by a.near\n")
    workspace.write("c.cert", "theorem c.far\n  show 5 < 1\nproof by b.next\n")
    workspace.build()
    result = same_in_parallel(workspace).results["c.far"]
    assert (result["verdict"], result["assumptions"]) == ("conditional", ["a.guess"])


def test_regenerating_touches_only_the_file_that_changed(built):
    before = built.files()
    built.replace("sub/top.cert", "proof\n", "proof\n  have 1 < 2\n")
    run = built.run("regenerate", "--json", "--jobs", 2)
    assert {id for id, status in run.verdicts.items() if status != "kept"} == {"top.quad"}
    assert run.verdicts.keys() == built.run("regenerate", "--json").verdicts.keys()
    assert [name for name, data in built.files().items() if data != before[name]] == ["certificates/sub/top.json"]
    assert built.run("check").status == 0


def test_regenerating_files_that_cite_each_other_or_a_failure(workspace):
    workspace.write("a.cert", "theorem a.one\n  show 1 < 2\ntheorem a.three\n  show 1 < 4\nproof by b.two\n")
    workspace.write("b.cert", "theorem b.two\n  show 1 < 3\nproof by a.one\ntheorem b.false\n  show pi < 1\n")
    for name in "cdef":
        workspace.write(f"{name}.cert", f"theorem {name}.blocked\n  show pi < 2\nproof by b.false\n")
    verdicts = workspace.run("regenerate", "--json", "--jobs", 2).verdicts
    assert verdicts == workspace.run("regenerate", "--json", "--force").verdicts
    assert (verdicts["a.three"], verdicts["b.false"], verdicts["f.blocked"]) == ("rebuilt", "failed", "blocked")
