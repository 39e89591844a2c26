"""Certificates with no source."""

import json

import pytest

from certify.kernel import symbols as s
from certify.kernel.logic import apply, generalize, propagate
from certify.kernel.terms import number, var
from certify.kernel.theorem import given
from certify.kernel.types import REAL
from certify.library import Library, standalone

x = var("x", REAL)
FILE = "certificates/claim.json"


@pytest.fixture
def claim(workspace):
    workspace.root.mkdir()
    tangent = Library.bundled().theorem("foundations.exp-tangent")
    standalone.write(FILE, generalize(apply(tangent, [s.MUL(number(2), x)], []), [x]))
    return workspace


def test_the_statement_is_printed_from_the_term(claim):
    run = claim.run("check", "--json", FILE)
    assert (run.status, run.verdicts) == (0, {FILE: "proved"})
    assert run.results[FILE]["statement"] == "forall x : real, 1 + 2*x <= exp(2*x)"
    assert run.results[FILE]["axioms"] == ["foundations.exp-tangent"]
    assert claim.run("check", "--json") == run


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("<= exp", "< exp", 1),
        ('"number","2"', '"number","3"', 1),
        ("foundations.exp-tangent", "foundations.exp-add", 1),
        ('"kind": "theorem"', '"kind": "axiom"', 1),
        ('"parts": [', '"parts": [0, ', 1),
        ('"kind"', '"imports": ["../elsewhere"], "kind"', 2),
        ('"version": 1', '"version": 0', 2),
        ("certify-claim", "certify-library", 2),
    ],
)
def test_an_edited_file(claim, old, new, status):
    claim.replace("claim.json", old, new)
    assert claim.run("check", FILE).status == status


def test_a_file_cannot_bring_its_own_assumption(claim):
    standalone.write(FILE, given("axiom", "mine.anything", s.FALSE))
    assert claim.run("check", FILE).status == 1
    standalone.write(FILE, given("axiom", "foundations.fst", s.FALSE))
    assert claim.run("check", FILE).status == 1


def test_a_variable_name_cannot_change_how_the_statement_reads(claim):
    claim.replace("claim.json", '["fun","x"', f'["fun",{json.dumps("y : real, 1 > 2 or " + chr(27))}')
    assert claim.run("check", "--json", FILE).results[FILE]["statement"] == "forall x : real, 1 + 2*x <= exp(2*x)"


def test_a_statement_too_large_to_print_is_refused(claim):
    standalone.write(FILE, propagate(s.EQ(number(1), number(1)), []))

    def double(document):
        entry = document["theorem"]
        terms, real = entry["terms"], entry["types"].index(["real"])
        entry["types"] += [["fun", real, real], ["fun", real, len(entry["types"])]]
        terms += [["const", "max", len(entry["types"]) - 1], ["number", "1", real]]
        larger = len(terms) - 2
        terms += [[larger, index, index] for index in range(len(terms) - 1, len(terms) + 99)]
        terms.append([0, len(terms) - 1, len(terms) - 1])
        entry.update(parts=[len(terms) - 1], steps=[["propagate", len(terms) - 1, []]])

    claim.edit("claim.json", double)
    run = claim.run("check", FILE)
    assert run.status == 2 and "limit" in run.err


def test_there_is_nothing_to_regenerate_it_from(claim):
    run = claim.run("regenerate", FILE)
    assert run.status == 2 and "no source" in run.err
