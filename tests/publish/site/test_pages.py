"""What the pages say."""

import json
import re
from pathlib import Path

import pytest

from certify.library import Library, records
from certify.publish.citations import FORMATS, citation, page

INSTANCE = '  horizon = 2\n  claims = ["n == 2"]\n  environment.kind = "signs"\n  policy.kind = "ftl"\n'


@pytest.mark.parametrize("site", ["bundled_site", "paper_site"])
def test_every_address_leads_to_a_file_of_the_site(site, request, read):
    root = request.getfixturevalue(site)
    pages = {path: read(path) for path in root.rglob("*.html")}
    for folder, address in {(path.parent, address) for path in pages for address in pages[path].addresses}:
        file, _, anchor = address.partition("#")
        if address != "data:,":
            target = (folder / file).resolve()
            assert target.is_file() and target.is_relative_to(root), address
            assert not anchor or anchor in pages[target].ids, address


def test_every_certificate_has_its_page(bundled_site):
    written = {path.relative_to(bundled_site).as_posix() for path in bundled_site.glob("cert/*")}
    assert written == {page(id) for id in Library.bundled().folder.ids()}


def test_a_page_has_all_that_a_reader_needs(bundled_site, read):
    certificate = records.load(Library.bundled(), "thompson.regret")
    shown = read(bundled_site / page(certificate.id))
    assert certificate.source in shown.text and certificate.narrower in shown.text
    assert {"msqrt", "mfrac", "svg"} <= set(shown.tags)
    assert "../file/thompson.algorithm.html#thompson" in shown.addresses
    for id in (*certificate.uses, *certificate.used_by, *certificate.axioms):
        assert f"../{page(id)}" in shown.addresses
    for format in FORMATS:
        assert citation(certificate, format) in shown.text


@pytest.mark.parametrize(
    ("id", "status", "words"),
    [
        ("paper.double", "proved", "The kernel replayed"),
        ("paper.guess", "postulate", "assumed without proof"),
        ("paper.hopeful", "conditional", "conditional on paper.guess"),
        ("paper.tampered", "rejected", "holds another statement"),
        ("paper.broken", "rejected", "show 1 <= ("),
        ("claim.square", "proved", "cert:claim.square@"),
        ("experts.mean-abs-sum", "proved", "in the bundled library"),
        ("foundations.induction", "axiom", "taken on trust"),
    ],
)
def test_verdicts_come_from_a_check(paper_site, read, id, status, words):
    shown = read(paper_site / page(id))
    assert f'<p class="verdict"><span class="badge {status}">' in shown.source and words in shown.text
    assert ("cite" in shown.ids) == (status != "rejected")


def test_only_the_bundled_results_that_are_used_get_pages(paper_site):
    assert (paper_site / page("experts.second-moment")).exists() and not (paper_site / page("exp4.regret")).exists()


def test_no_page_names_a_folder_of_this_computer(paper_site):
    assert not [path for path in paper_site.rglob("*.html") if str(paper_site.parent).encode() in path.read_bytes()]


def test_users_text_stays_text(paper_site, read):
    for path in ("index.html", "cert/paper.double.html", "topic/paper.html", "file/paper.html"):
        shown = read(paper_site / path)
        assert "</title><script>window.hacked = 1</script> & {{ 7*7 }}" in shown.text
        assert shown.tags.count("script") == 2 and not {"img", "b", "i", "u"} & set(shown.tags)
        assert "//example.org" not in shown.addresses


def test_control_characters_are_spelled_out(workspace, read):
    workspace.write("a.cert", "# x \u202e y\ntheorem a.b\n  show 1 < 2  # \u202e\n")
    assert workspace.run("site", "out").status == 2
    for path in ("out/file/a.html", "out/cert/a.b.html"):
        assert "\u202e" not in read(path).text and r"\u202e" in read(path).text


def test_a_proof_is_typeset_as_it_was_written(paper_site, read):
    shown = read(paper_site / page("paper.signs"))
    assert "∀y>0" in shown.text and "z∈[0,1]" in shown.text and "|y|+z>0" in shown.text
    assert "by experts.mean-abs-sum at T; (root)" in " ".join(shown.text.split())


def test_the_statement_is_the_checked_term_and_not_the_source_text(workspace, read):
    workspace.write("a.cert", "theorem a.b\n  for x : real\n  show ((x*x)) ≥ ((0))\n")
    workspace.build()
    assert workspace.run("site", "out").status == 0
    assert "xx≥0" in read("out/cert/a.b.html").text


def test_a_formula_too_deep_for_a_browser_is_given_as_text(workspace, read):
    deep = "sqrt(" * 400 + "x" + ")" * 400
    workspace.write("a.cert", f"define f(x : real) = {deep}\npostulate a.b\n  for x : real\n  show {deep} >= f(x)\n")
    workspace.run("regenerate")
    assert workspace.run("site", "out", "--allow-conditional").status == 0
    assert read("out/file/a.html").text.count(deep) == 2


def test_a_page_links_the_nearest_definitions_and_says_if_there_are_more(workspace, read, monkeypatch):
    monkeypatch.setattr("certify.publish.site.catalogue._DEEPER", 2)
    chain = "".join(f"define f{i + 1} : real = f{i}\n" for i in range(3))
    workspace.write(
        "a.cert", f"define f0 : real = 0\n{chain}theorem a.all\n  show f2 == f2\ntheorem a.cut\n  show f3 == f3"
    )
    workspace.build()
    assert workspace.run("site", "out").status == 0
    assert "rest on f1, f0." in read("out/cert/a.all.html").text
    assert "rest on f2, f1, and on more" in read("out/cert/a.cut.html").text


def test_exit_status_and_report(built):
    run = built.run("site", "out", "--json", "--url", "https://example.org/certs")
    assert run.status == 0 and json.loads(run.out)["rejected"] == []
    assert "https://example.org/certs/cert/top.quad.html" in Path("out/cert/top.quad.html").read_text(encoding="utf-8")
    built.replace("base.cert", "double(x) >= 2", "double(x) >= 3")
    run = built.run("site", "out", "--json")
    assert run.status == 1 and json.loads(run.out)["rejected"] == ["base.double", "top.quad"]


def test_faults_outside_any_certificate_are_shown(built, read):
    built.write("Odd name #1.cert", "define f(x : real) = nowhere\nlemma x\n")
    run = built.run("site", "out")
    assert run.status == 2 and "nowhere" in run.err and "nowhere" in read("out/index.html").text


def test_an_id_that_hides_a_bundled_one_does_not_take_its_links(workspace, read):
    workspace.write("experts/rates.cert", "theorem experts.rate-constant\n  show 1 < 2\n")
    bound = '{ theorem = "experts.no-faster-rate" }'
    workspace.write("b.cert", f"instance b.c\n{INSTANCE}  bounds = [{bound}]\n")
    workspace.build()
    workspace.run("site", "out")
    assert "not the statement that the bundled library has" in read("out/cert/experts.rate-constant.html").text
    addresses = read("out/cert/experts.no-faster-rate.html").addresses
    assert "../cert/bundled_experts.rate-constant.html" in addresses
    assert "../cert/experts.rate-constant.html" not in addresses


def test_settings_name_the_topics_and_their_headlines(built, read):
    built.write(
        "catalogue.toml", 'title = "<My> paper"\n[topics.base]\ntitle = "Basics"\nheadlines = ["base.square"]\n'
    )
    assert built.run("site", "out").status == 0
    text = read("out/index.html").text
    assert "<My> paper" in text and text.index("Basics") < text.index("base.square") < text.index("base.double")
    built.replace("catalogue.toml", "base.square", "top.quad")
    run = built.run("site", "out")
    assert run.status == 2 and "catalogue.toml:4" in run.err and "no certificate top.quad" in run.err


def test_the_examples_in_the_manual(workspace, read):
    manual = (Path(__file__).parents[3] / "docs" / "site.md").read_text(encoding="utf-8")
    examples = dict(re.findall(r"^```(\w*)\n(.*?)^```", manual, re.S | re.M))
    workspace.write("paper.cert", "theorem paper.width-squared\n  show 1 < 2\n" + examples[""])
    workspace.write("catalogue.toml", examples["toml"])
    workspace.build()
    for line in examples["sh"].splitlines():
        assert workspace.run(*line.split()[1:]).status == 0
    assert "Confidence widths" in read("public/index.html").text
    assert "svg" in read("public/cert/experts.lower-bound.html").tags
