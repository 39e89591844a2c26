"""The examples in the README and in the pages on commands and on the format."""

import re
import shlex
from pathlib import Path

from certify.kernel.theorem import RULES

ROOT = Path(__file__).parents[2]


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def examples(name, language):
    return [code for tag, code in re.findall(r"^```(\w*)\n(.*?)^```", page(name), re.S | re.M) if tag == language]


def test_the_commands_in_the_readme(workspace):
    for line in examples("README.md", "sh")[1].splitlines():
        run = workspace.run(*shlex.split(line, comments=True)[1:])
        assert run.status == (1 if "# refuted" in line else 0), line


def test_the_theorem_in_the_readme(workspace):
    workspace.write("paper.cert", examples("README.md", "")[0])
    workspace.build()
    assert workspace.run("check", "--json").verdicts == {"paper.width-squared": "proved"}


def test_ci_runs_the_readme_test_command():
    assert examples("README.md", "sh")[0].splitlines()[-1] in page(".ci/run")


def test_the_example_certificate(workspace):
    workspace.write("paper.cert", "theorem paper.same\n  for x : real\n  show x <= x")
    workspace.write("paper.json", examples("docs/format.md", "json")[0])
    assert workspace.run("regenerate", "--check").status == 0


def test_every_rule_is_listed():
    table = page("docs/format.md").partition("## Steps")[2].partition("\n## ")[0]
    assert set(re.findall(r"^\| `(\w+)`", table, re.M)) == {"cite", *RULES}


def test_links_between_pages_lead_somewhere():
    for path in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", path.read_text(encoding="utf-8"), flags=re.S)
        for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", prose):
            assert (path.parent / target).exists(), f"{path} links to {target}"
