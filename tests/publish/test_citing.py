"""`certify cite`, `certify links` and `certify init`."""

import json
from pathlib import Path

import pytest

import certify
from certify.publish.documents import Document

CONDITIONAL = "postulate c.given\n  show 1 <= 0\n\ntheorem c.rests\n  show 2 <= 0\nproof by c.given"
INSTANCE = 'horizon = 3\n[environment]\nkind = "bernoulli"\nmeans = ["1/2", "3/5"]\n[policy]\nkind = "ucb1"\n'
SUFFIXES = {"markdown": "md", "latex": "tex", "rst": "rst", "bibtex": "bib"}
WRONG = "1" + "0" * 40


def found(tmp_path, text, suffix="md"):
    path = tmp_path / f"a.{suffix}"
    path.write_text(text, encoding="utf-8")
    return [(mention.id, mention.pin) for mention in Document(path).mentions()]


@pytest.mark.parametrize(
    "form",
    [
        *[f"X{mark}" for mark in (".", ",", ";", ":", "!", "?", "'s", "...and", "--so", "—so", "。", "\r\n", "-")],
        *["(X).", "`X`", "_X_", "**X**", "“X”", "[a](X)", "[X](https://example.org)", "<X>", "|X|", "see--X"],
        *[r"\href{X}{a}", r"\texttt{X}\@.", r"\certref{X}", r"\certstatement{ X}", r'"a\nX"', "\ufeffX", "\u00a0X"],
        *[":certref:`X`", ".. certstatement:: X", "{certref}`X`", "https://example.org/#X"],
        *["a line that ends in a word\nX", "or in a number, 1\nX", "a-\nX", "\\a\nX", "a\r\nX", "a\rX"],
        r"\papercertref{X}",
    ],
)
def test_a_citation_among_punctuation(tmp_path, form):
    assert found(tmp_path, form.replace("X", "cert:a.b-c")) == [("a.b-c", None)]
    assert found(tmp_path, form.replace("X", "cert:a.b-c@1f")) == [("a.b-c", "1f")]


@pytest.mark.parametrize(
    ("text", "suffix"),
    [
        (r"cert{:}a.\allowbreak b{-}c{@}1\-f", "tex"),
        (r"cert:a.b-\-c\@1f", "tex"),
        (r"\certref{a.b-c@1f}", "tex"),
        (r"cert\:a\.b\-c\@1f", "md"),
        ("Cert:a.b\u2011c@1f", "md"),
        ("cert:a.b\u2013c@1f", "md"),
        ("cert%3Aa.b-c%401f", "md"),
        (":cert:`a.b-c@1f`", "rst"),
        (".. certstatement:: a.b-c@1f", "rst"),
        ("f = lambda cert:cert.id  # cert:a.b-c@1f", "py"),
        ('def f(cert:str):\n    """cert:a.b-c@1f"""', "py"),
        ("<!-- certify: off -->\ncert:x\n<!-- certify: on -->\n`<!-- certify: off -->`\ncert:a.b-c@1f", "md"),
    ],
)
def test_other_spellings(tmp_path, text, suffix):
    assert found(tmp_path, text, suffix) == [("a.b-c", "1f")]


def test_a_whole_pin_makes_a_citation_also_inside_a_word(tmp_path):
    assert found(tmp_path, f"see%20cert:a@{WRONG} lemma-cert:b@{WRONG}") == [("a", WRONG), ("b", WRONG)]


def test_what_is_no_citation(tmp_path):
    assert not found(tmp_path, "concert:hall ssl-cert:latest ca_cert:x cert: a cert:ID@HASH certref{a}")


@pytest.mark.parametrize("url", [None, "https://example.org/a b"])
@pytest.mark.parametrize("format", SUFFIXES)
def test_links_finds_what_cite_prints(built, format, url):
    built.replace("base.cert", '"Doubling"', '"As in cert:other"')
    run = built.run("cite", "base.double", "--format", format, *(["--url", url] if url else []))
    cited = certify.cite("cert:base.double", format, url=url)
    assert (run.status, run.out) == (0, cited + "\n")
    Path(f"a.{SUFFIXES[format]}").write_text(run.out)
    assert [(link.id, link.pin, link.status) for link in certify.links()] == [("base.double", cited.pin, "ok")]


def test_each_fault_has_its_place(built):
    built.write("c.cert", CONDITIONAL)
    built.build()
    built.edit("sub/top.json", lambda file: file["theorems"]["top.quad"]["steps"].pop())
    lines = ["cert:base.square", " cert:base.doubel", f"cert:base.double@{WRONG}", "cert:c.rests", "cert:top.quad"]
    Path("a.md").write_bytes("\r\n".join([*lines, "cert:base.square@", "cert:base.square_two"]).encode())
    run = built.run("links", "a.md", "--json")
    statuses = ["ok", "unknown", "stale", "conditional", "rejected", "stale", "unknown"]
    assert [(link["line"], link["status"]) for link in json.loads(run.out)["results"]] == [*enumerate(statuses, 1)]
    run = built.run("links", "a.md")
    assert run.status == 1
    assert "a.md:2:2: unknown base.doubel: there is no certificate base.doubel; did you mean base.double" in run.out


def test_a_rejected_certificate_is_neither_cited_nor_pinned(built):
    built.replace("base.cert", "double(x) >= 2", "double(x) >= 3")
    assert built.run("cite", "top.quad")[:2] == (1, "")
    with pytest.raises(certify.RejectedError):
        certify.cite("base.double")
    Path("a.md").write_text(text := f"cert:base.double@{WRONG} cert:top.quad")
    assert built.run("links", "a.md", "--update", "--pin").status == 1
    assert Path("a.md").read_text() == text


@pytest.mark.parametrize("format", SUFFIXES)
def test_a_conditional_citation_says_so(workspace, format):
    workspace.write("c.cert", CONDITIONAL)
    workspace.build()
    run = workspace.run("cite", "c.rests", "--format", format)
    assert run.status == 3 and "conditional on c.given" in run.out.lower()
    Path(f"a.{SUFFIXES[format]}").write_text(run.out)
    assert workspace.run("links", ".").status == 3
    assert workspace.run("links", ".", "--allow-conditional").status == 0


def test_update_shows_the_statement_and_changes_only_pins(built):
    old = certify.cite("top.quad").pin.encode()
    data = b"\xef\xbb\xbfcaf\xe9 \r\n[a](cert:top.quad@%s).\rcert:base.square\t\ncert:top.quad@%s" % (old, old)
    path = Path("a.tex")
    path.write_bytes(data)
    path.chmod(0o640)
    built.replace("base.cert", "= 2*x", "= x + x")
    built.build()
    assert built.run("links", path).status == 1
    assert path.read_bytes() == data
    run = built.run("links", path, "--update")
    assert run.status == 0 and run.out.index("show quad(x) >= 4") < run.out.index("x + x") < run.out.index("pinned")
    data = data.replace(old, certify.cite("top.quad").pin.encode())
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (data, 0o640)
    assert built.run("links", path, "--require-pins").status == 1
    assert built.run("links", path, "--require-pins", "--pin").status == 0
    assert path.read_bytes() == data.replace(b"square", b"square@" + certify.cite("base.square").pin.encode())


def test_bad_input(built):
    Path("empty").mkdir()
    Path("wide.md").write_text("cert:base.double", encoding="utf-16")
    Path("off.md").write_text("<!-- certify: off -->\ncert:none")
    for target, cause in {"empty": "no document", "no.md": "no such", "wide.md": "UTF-8", "off.md": "off.md:1"}.items():
        run = built.run("links", target)
        assert run.status == 2 and cause in run.err
    for words in (["base.doubel"], ["certificates/base.cert"], ["off.md"], ["base.double", "--url", "javascript:x"]):
        assert built.run("cite", *words)[:2] == (2, "")


@pytest.mark.parametrize(
    ("command", "id", "change"),
    [
        (["prove", "x^2 + 1 >= 2*x"], "claim.my-step", (">= 2*x", ">= 3*x")),
        (["law", "a.toml"], "law.my-step", ('"horizon": 3', '"horizon": 4')),
    ],
)
def test_files_without_a_source(workspace, command, id, change):
    Path("a.toml").write_text(INSTANCE)
    path = Path("My step.json")
    assert workspace.run(*command, "--out", path).status == 0
    run = workspace.run("cite", path)
    assert (run.status, run.err) == (0, "") and f"cert:{id}@" in run.out
    Path("a.md").write_text(run.out)
    assert certify.links("a.md")
    path.write_text(path.read_text(encoding="utf-8").replace(*change), encoding="utf-8")
    assert [link.status for link in certify.links("a.md")] == ["rejected"]
    Path("a.toml").write_text(INSTANCE.replace("3/5", "4/5"))
    workspace.run(*[word.replace("1", "2") for word in command], "--out", path)
    assert [link.status for link in certify.links("a.md")] == ["stale"]


def test_init_works_and_never_overwrites(workspace):
    assert workspace.run("init", "new/paper").status == 0
    assert workspace.run("regenerate", "--check", "new/paper").status == 0
    assert [link.status for link in certify.links("new", require_pins=True)] == ["ok"]
    Path("notes.md").write_text("mine")
    assert workspace.run("init", ".").status == workspace.run("init", "notes.md").status == 2
    assert Path("notes.md").read_text() == "mine" and not Path("certificates").exists()


def test_the_pin_decides_between_files_of_one_name(workspace):
    for folder, claim in {"a": "x^2 >= 0", "b": "x^2 >= -1"}.items():
        Path(folder).mkdir()
        assert certify.prove(claim, out=f"{folder}/step.json")
    Path("a.md").write_text(f"{certify.cite('b/step.json')} cert:claim.step cert:claim.step@{WRONG}")
    assert [link.status for link in certify.links("a.md", update=True)] == ["ok", "unknown", "unknown"]
