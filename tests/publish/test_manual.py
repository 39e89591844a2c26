"""The examples of the tutorial and of the pages on citing and on Python, run as they are written."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import certify

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"(?:[Pp]ut this in `(?P<file>[^`]+)`:\n\n)?^```(?P<language>\w*)\n(?P<text>.*?)^```", re.S | re.M)


def blocks(page):
    return BLOCK.finditer((ROOT / "docs" / page).read_text(encoding="utf-8"))


def follow(page, folder, certify_command, environment=None):
    """Write each file and run each command of a page. A line `...` in its output stands for any lines."""
    commands = 0
    for block in blocks(page):
        if block["file"]:
            (folder / block["file"]).parent.mkdir(exist_ok=True)
            (folder / block["file"]).write_text(block["text"], encoding="utf-8")
        for step in re.split(r"^\$ ", block["text"], flags=re.M)[1:] if block["language"] == "console" else ():
            command, *lines = step.splitlines()
            program, *words = shlex.split(command)
            if program == "cd":
                folder = folder / words[0]
                continue
            start = {"certify": certify_command, "python": [sys.executable]}[program]
            done = subprocess.run([*start, *words], cwd=folder, env=environment, capture_output=True, encoding="utf-8")
            expected = "".join(r"(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in lines)
            assert re.fullmatch(expected, done.stdout), f"{command}\n{done.stdout}{done.stderr}"
            assert done.returncode == bool(re.search("^refuted|: stale", step, re.M)), f"{command}\n{done.stderr}"
            commands += 1
    assert commands > 5


def test_the_tutorial_from_an_installed_wheel(tmp_path):
    site, work = tmp_path / "site", tmp_path / "work"
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    subprocess.run([sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "-t", site, wheel], check=True)
    work.mkdir()
    environment = os.environ | {"PYTHONPATH": str(site)}
    where = [sys.executable, "-c", "from certify.library.folders import BUNDLED; print(BUNDLED)"]
    assert subprocess.check_output(where, cwd=work, env=environment, text=True).startswith(str(site.resolve()))
    assert (site / "certify/py.typed").exists() and (site / "certify/publish/macros.tex").exists()
    follow("tutorial.md", work, [site / "bin" / "certify"], environment)


def test_the_page_on_citing(workspace, tmp_path):
    assert workspace.run("init", ".").status == 0
    follow("citing.md", tmp_path, [sys.executable, "-m", "certify"])


def test_the_page_on_python(workspace):
    names = {}
    for block in blocks("python.md"):
        exec(block["text"], names)
    results = [names[name] for name in ("report", "certificate", "result", "law", "citation")]
    for result in (*results, certify.links("draft.tex")):
        assert (getattr(result, "_repr_html_", None) or result._repr_markdown_)()


def test_every_public_name_is_documented():
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    for name in certify.__all__:
        assert f"`{name}" in page and getattr(certify, name).__doc__
