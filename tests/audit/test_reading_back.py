"""What is printed reads back as what was checked, and a certificate does not depend on how it is printed."""

import random

from flint import fmpq

import certify
from certify.kernel import symbols as s
from certify.kernel.logic import propagate
from certify.kernel.terms import number
from certify.kernel.types import PROP
from certify.library import standalone
from certify.library.modules import LEMMAS
from certify.syntax import blocks, parser, text

from ..syntax.conftest import Sources
from ..syntax.test_round_trip import Generator


def test_every_bundled_statement_and_definition_reads_back(library):
    for item in (item for module in library.folder.modules.values() for item in module.items):
        scope = item.scope()
        if item.kind in LEMMAS:
            statement = item.statement()
            (block,) = blocks.split("theorem t\n  " + text.statement(statement).replace("\n", "\n  "), "")
            assert scope.statement(parser.parse_declaration(block)).term is statement.term
            assert scope.term(parser.parse_expression(text.show(statement.term)), PROP) is statement.term
        elif item.kind == "define":
            (block,) = blocks.split(text.definition(symbol := item.module.meaning(item)), "")
            assert scope.define(parser.parse_declaration(block)) is symbol


def test_random_statements_read_back(size, report):
    sources, count = Sources(), size(200, 10_000)
    for seed in range(count):
        term = Generator(random.Random(f"audit {seed}"), sources).statement()
        assert sources.scope.term(parser.parse_expression(text.show(term))) is term
    report(f"round trip: {count:,} random statements read back as the same term")


def test_a_file_cannot_state_what_no_text_can_say(tmp_path):
    """The order has no meaning on propositions, so the parser refuses it, and a reader would guess one."""
    odd = s.LE(s.TRUE, s.FALSE)
    standalone.write(tmp_path / "odd.json", propagate(s.OR(odd, s.NOT(odd)), []))
    assert "reads as what was proved" in certify.check(tmp_path / "odd.json")[0].reason
    standalone.write(tmp_path / "plain.json", propagate(s.LT(number(fmpq(-1, 3)), number(0)), []))
    assert certify.check(tmp_path / "plain.json")


INSTANCE = """instance a.law
  horizon = 2
  threshold = "1 + log(2)"
  claims = ["{}"]
  environment.kind = "signs"
  policy.kind = "ftl"
"""


def test_a_range_that_is_nearly_whole_is_not_rounded(workspace):
    workspace.write("a.cert", INSTANCE.format("forall i in [2 + exp(-100)], i < 2"))
    assert "whole number" in workspace.run("regenerate").err


def test_certificates_and_pins_outlive_a_change_of_the_printer(built, monkeypatch):
    built.write("law.cert", INSTANCE.format("expected_regret <= 1 + 1/2"))
    built.build()
    certify.prove("x^2 + 1 >= 2*x", out="certificates/claim.json", timeout=60)
    ids = ["top.quad", "a.law", "claim.claim"]
    before, pins, render = certify.check(), [certify.cite(id).pin for id in ids], text.render

    def bracketed(node, *levels):
        return f"( {render(node)} )" if node.kind == "+" or node.kind == "chain" else render(node, *levels)

    monkeypatch.setattr(text, "render", bracketed)
    after = certify.check()
    assert after and len(after) == 5
    assert all(old.statement != new.statement for old, new in zip(before, after, strict=True))
    assert [certify.cite(id).pin for id in ids] == pins
