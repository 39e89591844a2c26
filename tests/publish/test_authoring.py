"""Real runs of LaTeX, Sphinx and pre-commit."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import certify

ROOT = Path(__file__).parents[2]
CONDITIONAL = "postulate c.given\n  show 1 <= 0\n\ntheorem c.rests\n  show 2 <= 0\nproof by c.given"


def needs(program):
    return pytest.mark.skipif(not shutil.which(program) and not os.environ.get("CI"), reason=f"needs {program}")


def run(*words):
    environment = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment |= {"PRE_COMMIT_HOME": os.path.abspath(".cache"), "max_print_line": "1000"}
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(words, **streams, env=environment, errors="replace", timeout=300)
    return done.returncode, done.stdout


def typeset(body, preamble=""):
    """The status and the output of pdflatex. The PDF is not compressed, so that its text can be read."""
    head = r"\documentclass{article}\pdfcompresslevel=0 \pdfobjcompresslevel=0 \usepackage{certify}"
    Path("paper.tex").write_text(rf"{head}{preamble}\begin{{document}}{body}\end{{document}}")
    return run("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex")


@needs("pdflatex")
def test_latex_sets_references_statements_and_the_bibliography(built):
    built.write("c.cert", CONDITIONAL)
    built.replace("base.cert", '"Doubling"', '"100% of $x_1^2 & {#η ≤ Hölder ~ 中"')
    built.build()
    Path("refs.bib").write_text(certify.cite("base.double", "bibtex"))
    body = rf"\section{{On {certify.cite('top.quad', 'latex')}}} \certstatement{{top.quad}}\certdefinitions{{top.quad}}"
    body += certify.cite("c.rests", "latex") + r"\cite{base.double}\bibliographystyle{plain}\bibliography{refs}"
    Path("paper.tex").write_text(body)
    assert built.run("latex", "paper.tex", "--url", "https://example.org/~a b").status == 3
    assert typeset(body, r"\usepackage{hyperref}")[0] == run("bibtex", "paper")[0] == 0
    status, log = typeset(body, r"\usepackage{hyperref}")
    assert status == 0, log
    pdf = Path("paper.pdf").read_bytes()
    assert b"https://example.org/~a%20b/cert/top.quad.html" in pdf and b"double" in pdf and b"100" in pdf
    assert pdf.count(b"conditional") == 1


@needs("pdflatex")
def test_latex_stops_at_a_bad_citation(built):
    cited = certify.cite("base.square", "latex")
    built.replace("base.cert", "2*x + 1", "1 + 2*x")
    built.replace("base.cert", "double(x) >= 2", "double(x) >= 3")
    built.run("regenerate")
    assert built.run("latex").status == 1
    assert typeset(r"\certref{base.square}")[0] == 0
    for body, cause in {
        cited: "The pin of 'base.square'",
        r"\certstatement{base.double}": "not in the package",
    }.items():
        status, log = typeset(body)
        assert status != 0 and cause in log


@needs("pdflatex")
def test_latex_sets_the_whole_library(workspace):
    ids = json.loads(workspace.run("latex", "--json").out)["ids"]
    assert "minimax.lower-bound" in ids and "instances.thompson-mixture" in ids
    status, log = typeset("\n\n".join(rf"\certstatement{{{id}}}\certdefinitions{{{id}}}" for id in ids))
    assert status == 0, log[-2000:]


def test_the_package_is_checked_and_replaces_no_other_file(built):
    assert [built.run("latex", "top.quad", *more).status for more in (["--check"], [], ["--check"])] == [1, 0, 0]
    assert built.run("latex", "base.double", "--check").status == 1
    Path("mine.sty").write_text("mine")
    assert built.run("latex", "--out", "mine.sty").status == 2 and Path("mine.sty").read_text() == "mine"


def test_sphinx_fails_once_a_statement_drifts(built):
    Path("docs").mkdir()
    Path("docs/conf.py").write_text(
        'extensions = ["certify.publish.sphinx", "myst_parser"]\ncertify_url = "https://example.org"'
    )
    Path("docs/index.rst").write_text(
        f"Title\n=====\n\nSee {certify.cite('top.quad', 'rst')} and :cert:`base.square`.\n\n"
        ".. certstatement:: top.quad\n   :definitions:\n\n.. toctree::\n\n   other\n"
    )
    Path("docs/other.md").write_text("# Other\n\n{certref}`cert:base.square`")
    build = (sys.executable, "-m", "sphinx", "-q", "-j2", "docs", "out")
    assert run(*build) == (0, "")
    page = Path("out/index.html").read_text(encoding="utf-8")
    assert 'href="https://example.org/cert/top.quad.html"' in page and r"\mathrm{double}(x) = 2 x" in page
    built.replace("base.cert", "= 2*x", "= x + x")
    built.build()
    status, log = run(*build)
    assert status == 1 and "index.rst:4: ERROR: stale top.quad" in log
    assert certify.links("docs", update=True)
    assert run(*build) == (0, "")


@needs("git")
def test_the_hooks_fail_when_only_a_source_changes(built):
    manifest = ROOT / ".pre-commit-hooks.yaml"
    assert run("pre-commit", "validate-manifest", manifest)[0] == 0
    hooks = [hook | {"language": "system"} for hook in yaml.safe_load(manifest.read_text())]  # certify is installed
    Path(".pre-commit-config.yaml").write_text(yaml.dump({"repos": [{"repo": "local", "hooks": hooks}]}))
    Path("a.md").write_text(certify.cite("top.quad"))
    assert run("git", "init")[0] == run("git", "add", ".pre-commit-config.yaml")[0] == 0
    assert run("pre-commit", "run")[0] == 0
    built.replace("base.cert", "= 2*x", "= x + x")
    built.build()
    status, log = run("pre-commit", "run")
    assert status == 1 and "a.md:1:2: stale top.quad" in log
