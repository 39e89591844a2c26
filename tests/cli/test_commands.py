"""What the commands print, and how the program ends."""

import json
import os
import subprocess
import sys

import pytest

import certify
from certify import cli
from certify.cli import output


@pytest.mark.parametrize("command", cli.COMMANDS)
def test_every_command_has_help(workspace, command):
    run = workspace.run(command, "--help")
    assert run.status == 0 and f"usage: certify {command}" in run.out
    assert command in workspace.run("--help").out
    assert workspace.run("help", command) == run
    assert command in workspace.run().err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "usage"),
        (["chekc"], "did you mean check?"),
        (["check", "--jobs", "-1"], "number of processes"),
        (["check", "top.qaud"], "did you mean top.quad?"),
        (["show", "Top.Quad"], "did you mean top.quad?"),
        (["regenerate", "top.q"], "did you mean top.quad?"),
        (["regenerate", "--check", "--force"], "not allowed"),
        (["check", "no/such.json"], "no such file"),
        (["list", "--library", "nowhere"], "no such folder"),
    ],
)
def test_bad_usage(built, words, message):
    run = built.run(*words)
    assert run.status == 2 and message in run.err


def test_a_bad_target_does_not_stop_the_others(built):
    run = built.run("check", "nothing.here", "top.quad")
    assert run.status == 2 and "proved      top.quad" in run.out


def test_list(built):
    assert list(built.run("list", "--json").results) == ["base.double", "base.square", "top.quad"]
    assert list(built.run("list", "--json", "doubling", "AGAIN").results) == ["top.quad"]
    assert "[axiom]" in built.run("list", "--all", "foundations.fst").out
    run = built.run("list", "zebra")
    assert run.status == 1 and "--all" in run.err


def test_files_without_a_source_are_listed_and_typeset(built):
    assert certify.prove("x^2 >= 0", out="certificates/step.json")
    assert "claims\n  claim.step" in built.run("list").out
    assert "claim.step" in json.loads(built.run("latex", "--json").out)["ids"]


def test_options_may_stand_between_targets(built):
    assert [*built.run("check", "base.double", "--json", "top.quad").verdicts] == ["base.double", "top.quad"]


def test_show(built):
    run = built.run("show", "base.double")
    assert run.status == 0 and "rejected" not in run.out
    for part in ("(proved)", "Doubling", "show double(x) >= 2", "Folklore", "only from 1 on", "= 2*x", "by double"):
        assert part in run.out
    shown = json.loads(built.run("show", "--json", "top.quad").out)
    assert [definition["name"] for definition in shown["definitions"]] == ["quad", "double"]


def test_show_explains_the_types_in_a_statement_and_under_it(workspace):
    source = """
        type Point = real * real
        type Path = list(Point)
        define origin : Path = [(0, 0)]
        theorem a.same
          let p = origin
          show p == origin
    """
    workspace.write("a.cert", source)
    workspace.build()
    assert "types:\n  type Path = list(Point)\n  type Point = real * real" in workspace.run("show", "a.same").out
    assert [each["name"] for each in json.loads(workspace.run("show", "--json", "a.same").out)["types"]] == [
        "Path",
        "Point",
    ]
    assert "type Path = list(Point)" in workspace.run("show", "Path").out
    assert workspace.run("check", "--json").results["a.same"]["statement"].startswith("forall p : Path,")


def test_show_names_assumptions_and_axioms(workspace):
    proof = "proof by a.hard, foundations.exp-tangent(pi)"
    workspace.write("a.cert", f"postulate a.hard\n  show pi > 9\ntheorem a.b\n  show exp(pi) > 10\n{proof}")
    workspace.build()
    run = workspace.run("show", "a.b")
    assert run.status == 3 and "a.hard: pi > 9" in run.out and "foundations.exp-tangent: forall x" in run.out


def test_show_says_when_a_certificate_is_rejected(built):
    built.replace("base.cert", "double(x) >= 2", "double(x) >= 9")
    run = built.run("show", "base.double")
    assert run.status == 1 and "(rejected)" in run.out and "(proved)" not in run.out


def test_verbose_gives_seconds_and_steps(built):
    steps = len(json.loads(built.files()["certificates/sub/top.json"])["theorems"]["top.quad"]["steps"])
    assert f" {steps} steps  top.quad" in built.run("regenerate", "--verbose").out


def test_control_characters_never_reach_the_terminal(built):
    trick = "\x1b[2J\r\u202e\x9b"
    built.edit("base.json", lambda d: d["theorems"].update({trick: {}}))
    built.replace("sub/top.cert", "proof\n", f"proof\n  # {trick[:4]}\n")
    for words in (["check"], ["check", "--json"], ["show", "top.quad"], ["show", trick], ["check", f"--{trick}"]):
        run = built.run(*words)
        assert "\\" in run.out + run.err
        assert (run.out + run.err).replace("\n", "").isprintable()


def test_the_progress_bar_waits_for_a_terminal_and_slow_work(capsys, monkeypatch):
    def shown(terminal, patience):
        monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
        monkeypatch.setattr(output, "_PATIENCE", patience)
        with output.progress("working") as advance:
            advance(1, 2)
        return "working" in capsys.readouterr().err

    monkeypatch.setenv("TERM", "xterm")
    assert (shown(True, -1), shown(False, -1), shown(True, 1e9)) == (True, False, False)


def program(*words, **options):
    return subprocess.run([sys.executable, "-m", "certify", *words], stderr=subprocess.PIPE, text=True, **options)


def test_the_version():
    assert program("--version", stdout=subprocess.PIPE).stdout == f"certify {certify.__version__}\n"


def test_a_closed_pipe_is_no_error(built):
    reader, writer = os.pipe()
    os.close(reader)
    done = program("list", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


def test_a_terminal_that_knows_only_ascii(built):
    built.replace("base.cert", "Doubling", "Hölder")
    done = program("list", stdout=subprocess.PIPE, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0 and "lder" in done.stdout
