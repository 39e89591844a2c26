"""Cutting a formula into boxes changes nothing in it."""

import re
from html import unescape

from certify.library import Library, records
from certify.publish.site import mathml
from certify.syntax import latex


def boxes(formula):
    html = mathml.typeset(formula, None)
    return [unescape(re.sub("<[^>]*>", "", piece)) for piece in re.findall("<math.*?</math>", html, re.S)]


def test_the_boxes_hold_the_whole_formula_in_order():
    stated = [certificate.item.statement() for certificate in records.catalogue(Library.bundled()) if certificate.term]
    formulas = [formula for statement in stated for _, formula in latex.clauses(statement)]
    assert sum(len(boxes(formula)) > 1 for formula in formulas) > 100
    for formula in formulas:
        assert "".join(boxes(formula)) == "".join(mathml.parse(formula).itertext())


def test_a_formula_is_cut_at_its_loosest_operator_first():
    assert boxes(r"a + b + c + d + e \leq (f + g) (h + i + j)") == ["a+b+c+d+e", "≤(f+g)(h+i+j)"]
    assert boxes("a + b") == ["a+b"]


def test_a_fraction_is_never_cut():
    assert len(boxes(r"\frac{a + b + c + d + e + f + g + h + i + j + k}{2}")) == 1
