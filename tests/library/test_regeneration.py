"""`regenerate` rebuilds what is stale and touches nothing else."""

import os

import pytest

from certify.provers import elaborate

FAILING = """
    theorem a.good
      show 1 < 2
    theorem a.bad
      for x : real
      assume x >= 1
      show x >= 2
    proof
      have x >= 3
      have x <= -7
    theorem a.blocked
      show 1 >= 2
    proof by a.bad(1)
    theorem a.worse
      for x : real
      show x >= 1
    proof
      have 1 < 2 by a.good
      have x >= 8
"""


@pytest.fixture
def searches(monkeypatch):
    """The lines of the theorems that the provers are asked for."""
    asked, prove = [], elaborate.prove_theorem

    def counting(*arguments):
        asked.append(f"{arguments[-2]}:{arguments[-1]}")
        return prove(*arguments)

    monkeypatch.setattr(elaborate, "prove_theorem", counting)
    return asked


def test_a_second_run_searches_nothing_and_changes_nothing(built, searches):
    before = built.files()
    run = built.run("regenerate")
    assert (run.status, run.out) == (0, "3 kept, 0 files written\n")
    assert built.run("regenerate", "--check").status == 0
    assert (built.files(), searches) == (before, [])


def test_any_witness_that_checks_is_kept(built):
    built.edit("base.json", lambda d: d["theorems"]["base.square"]["steps"].insert(-1, ["cite", "foundations.fst"]))
    built.build()
    assert b"foundations.fst" in built.files()["certificates/base.json"]
    assert built.run("regenerate", "--force", "base.square").status == 0
    assert b"foundations.fst" not in built.files()["certificates/base.json"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n  ", "\n\t"),
        lambda text: text.replace("\n  ", "\n    ").replace(" >= ", ">="),
        lambda text: text.replace(" >= ", "\u00a0>=\u00a0").replace("2*", "2·"),
        lambda text: text.replace("\n", "  # a remark\n\n"),
    ],
    ids=["CRLF", "BOM", "tabs", "spacing", "typography", "comments"],
)
def test_how_a_source_is_saved_does_not_matter(built, saved):
    for path in built.root.rglob("*.cert"):
        path.write_bytes(saved(path.read_text(encoding="utf-8")).encode())
    assert built.run("regenerate", "--check").status == 0


def test_certificates_checked_out_with_crlf(built):
    for path in built.root.rglob("*.json"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert built.run("regenerate", "--check").status == 0


def test_an_edit_is_searched_alone(built, searches):
    built.replace("base.cert", "proof by double", "proof\n  have x > 0\n  by double")
    before = built.files()
    run = built.run("regenerate", "--check", "--json")
    assert (run.status, run.verdicts["base.double"], built.files()) == (1, "stale", before)
    built.build()
    assert searches == ["certificates/base.cert:4"]
    assert built.files()["certificates/sub/top.json"] == before["certificates/sub/top.json"]


def test_a_false_step_added_to_a_finished_proof_is_reported(built):
    before = built.files()
    built.replace("sub/top.cert", "proof\n", "proof\n  have x >= 2\n")
    run = built.run("regenerate")
    assert run.status == 1 and "certificates/sub/top.cert:8" in run.err
    assert built.files() == before


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_folder_is_rebuilt_from_its_sources_alone(built, jobs):
    before = built.files()
    for name in before:
        os.unlink(name)
    assert built.run("regenerate", "--force", "--jobs", jobs).status == 0
    assert built.files() == before
    assert built.run("check", "--json", "--jobs", jobs) == built.run("check", "--json")


def test_an_id_brings_only_what_it_needs(built, searches):
    for name in built.files():
        os.unlink(name)
    assert built.run("regenerate", "top.quad").status == 0
    assert searches == ["certificates/base.cert:4", "certificates/sub/top.cert:3"]
    assert built.run("check", "top.quad").status == 0
    assert built.run("check", "base.square").status == 1


def test_a_path_writes_only_its_own_file(built, searches):
    built.replace("base.cert", "2*x + 1", "2*x + 2")
    built.write("junk.cert", "theorem (")
    assert built.run("regenerate", "--force", "certificates/sub").status == 0
    assert searches == ["certificates/sub/top.cert:3"]


def test_every_failing_step_is_listed_and_the_rest_is_written(workspace):
    workspace.write("a.cert", FAILING)
    run = workspace.run("regenerate", "--json")
    assert run.status == 1
    assert run.verdicts == {"a.good": "rebuilt", "a.bad": "failed", "a.blocked": "blocked", "a.worse": "failed"}
    failures = [failure for result in run.results.values() for failure in result["failures"]]
    assert [(f["line"], f["goal"]) for f in failures] == [(8, "x >= 3"), (9, "x <= -7"), (18, "x >= 8")]
    assert "x >= 1" in failures[0]["facts"] and "certificates/a.cert:8" in run.err
    verdicts = workspace.run("check", "--json").verdicts
    assert [id for id, verdict in verdicts.items() if verdict != "rejected"] == ["a.good"]


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        ({"a": "a.one by a.two; a.two"}, "comes later"),
        ({"a": "a.one by a.one"}, "being proved"),
        ({"a": "a.one by b.one", "b": "b.one by a.one"}, "cycle"),
        ({"a": "a.one by foundations.fts"}, "did you mean foundations.fst"),
    ],
)
def test_what_a_proof_may_not_cite(workspace, sources, message):
    for name, theorems in sources.items():
        parts = [theorem.strip().partition(" ") for theorem in theorems.split(";")]
        text = "".join(f"theorem {id}\n  show 1 > 2\n" + (f"proof {by}\n" if by else "") for id, _, by in parts)
        workspace.write(f"{name}.cert", text)
    run = workspace.run("regenerate")
    assert run.status == 1 and message in run.err
    assert set(workspace.run("check", "--json").verdicts.values()) == {"rejected"}


def test_a_removed_theorem_leaves_the_file(built):
    built.write("sub/top.cert", "theorem top.other\n  show 1 < 2")
    built.build()
    assert b"top.quad" not in built.files()["certificates/sub/top.json"]


def test_a_typing_slip_loses_no_witness(built, searches):
    built.replace("base.cert", "theorem base.square", "theorme base.square")
    assert built.run("regenerate").status == 2
    built.replace("base.cert", "theorme", "theorem")
    built.build()
    assert searches == []


def test_a_file_that_is_not_ours_is_not_overwritten(workspace):
    workspace.write("a.cert", "theorem a.one\n  show 1 < 2")
    workspace.write("a.json", '{"measurements": [1, 2]}')
    assert workspace.run("regenerate").status == 2
    assert workspace.files() == {"certificates/a.json": b'{"measurements": [1, 2]}'}


def test_a_full_disk_loses_no_file(built, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    before, names = built.files(), set(built.root.rglob("*"))
    built.replace("base.cert", "2*x + 1", "1 + 2*x")
    monkeypatch.setattr(os, "fsync", full)
    run = built.run("regenerate")
    assert run.status == 2 and "No space left" in run.err
    assert (built.files(), set(built.root.rglob("*"))) == (before, names)


@pytest.mark.parametrize(("error", "status"), [(KeyboardInterrupt, 130), (ZeroDivisionError, 1)])
def test_an_interrupt_or_a_broken_prover_keeps_what_was_proved(workspace, monkeypatch, error, status):
    prove = elaborate.prove_theorem

    def breaking(*arguments):
        if arguments[-1] > 1:
            raise error
        return prove(*arguments)

    monkeypatch.setattr(elaborate, "prove_theorem", breaking)
    workspace.write("a.cert", "theorem a.one\n  show 1 < 2\ntheorem a.two\n  show 2 < 3")
    assert workspace.run("regenerate").status == status
    assert workspace.run("check", "--json").verdicts == {"a.one": "proved", "a.two": "rejected"}
