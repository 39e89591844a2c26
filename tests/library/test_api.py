"""`certify.check`, `certify.regenerate` and `certify.load`."""

import pytest

import certify


def test_check_reads_the_files_afresh(built):
    report = certify.check()
    assert report and len(report) == 3 and report["top.quad"].verdict == "proved"
    built.replace("base.cert", "double(x) >= 2", "double(x) >= 1.5")
    assert not certify.check("top.quad")
    assert not certify.regenerate(check=True)
    assert [change.id for change in certify.regenerate("base.double").results if change.status == "rebuilt"] == [
        "base.double"
    ]
    assert certify.check(built.root / "base.cert")


def test_load(built):
    certificate = certify.load("top.quad")
    assert (certificate.title, certificate.verdict, certificate.module) == ("Doubling again", "proved", "sub/top")
    assert certificate.statement == "for x : real\nassume x >= 1\nshow quad(x) >= 4"
    assert [definition.name for definition in certificate.definitions] == ["quad", "double"]
    assert certificate.outline.startswith("have double(x) >= 2 by base.double(x)\n")
    assert "base.double" in certificate.uses
    assert certify.load("cert:base.double").used_by == ("top.quad",)


def test_a_loaded_certificate_survives_a_change_of_directory(built, monkeypatch):
    certificate = certify.load("top.quad")
    monkeypatch.chdir(built.root)
    assert certificate.verdict == "proved"


def test_an_unknown_id(built):
    with pytest.raises(certify.InputError, match=r"did you mean top\.quad"):
        certify.load("top.qaud")


def test_notebooks_get_text_as_text(built):
    built.replace("sub/top.cert", "Doubling again", "<script>alert(1)</script>")
    html = certify.load("top.quad")._repr_html_()
    assert "<script>" not in html and "&lt;script&gt;" in html
    assert "&gt;=" in certify.check()._repr_html_()


def test_every_public_name_exists():
    assert all(callable(getattr(certify, name)) for name in certify.__all__)


def test_a_statement_prints_the_same_after_its_folder_is_read_again(workspace):
    source = "type Point = real * real\ndefine o : Point = (0, 0)\ntheorem a.b\n  let p = o\n  show p == o\n"
    workspace.write("a.cert", source)
    workspace.build()
    first = certify.load("a.b")
    assert first.term is certify.load("a.b").term
    assert first.result.statement.startswith("forall p : Point,")
