"""Sites that the tests share: that of the bundled library, and that of a folder with every kind of verdict."""

from html.parser import HTMLParser
from pathlib import Path
from textwrap import dedent

import pytest

from certify import cli
from certify.library import Library
from certify.publish.site import build

PAPER = r"""
    # A paper's <b>lemmas</b>.
    import experts/signs

    define double(x : real) : real "Twice <img src=x onerror=alert(1)>" = 2*x

    theorem paper.double "</title><script>window.hacked = 1</script> & {{ 7*7 }}"
      source "<i>Folklore</i>"
      narrower "only \"from\" <u>1</u> on"
      note "See cert:paper.guess, and not <a href=//example.org>this</a>."
      for x : real
      assume large: x >= 1
      show double(x) >= 2
    proof by double, large

    theorem paper.signs "The mean absolute sum is positive"
      for T : int
      assume T >= 1
      show (E[s ~ signs(T)] abs(total(s))) > 0
    proof
      have root: √(T/3) > 0
      have forall y > 0, forall z in [0, 1], |y| + z > 0
      by experts.mean-abs-sum(T), root

    postulate paper.guess "A guess"
      for x : real
      show double(x) <= x^2

    theorem paper.hopeful "What the guess gives"
      show double(1) <= 1
    proof by paper.guess(1)

    theorem paper.tampered "Changed after it was proved"
      for x : real
      show x^2 >= 0
"""


class Page(HTMLParser):
    """A page's tags, addresses, anchors and text."""

    def __init__(self, path):
        super().__init__()
        self.source = Path(path).read_text(encoding="utf-8")
        self.tags, self.addresses, self.ids, self.text = [], [], set(), ""
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("href", "src")]
        self.ids |= {value for name, value in attributes if name == "id"}

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="session")
def read():
    return Page


@pytest.fixture(scope="session")
def bundled_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundled")
    built = build(Library.bundled(), folder)
    assert [result.why for result in built.results if not result] == []
    return folder


@pytest.fixture(scope="session")
def paper_site(tmp_path_factory):
    root = tmp_path_factory.mktemp("paper")
    source = root / "certificates" / "paper.cert"
    source.parent.mkdir()
    source.write_text(dedent(PAPER).lstrip(), encoding="utf-8")
    cli.run(["regenerate", str(source)])
    cli.run(["prove", "x^2 + 1 >= 2*x", "--out", str(source.with_name("square.json"))])
    tampered = source.read_text(encoding="utf-8").replace("x^2 >= 0", "x^2 >= 1")
    source.write_text(tampered + '\ntheorem paper.broken "<script>"\n  show 1 <= (\n', encoding="utf-8")
    build(Library.open(source.parent), root / "site")
    return root / "site"
