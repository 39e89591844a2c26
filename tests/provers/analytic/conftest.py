"""Goals and facts written as claims, in which `f` and `g` are unknown functions."""

import re

import pytest

from certify.kernel.logic import assume
from certify.kernel.terms import var
from certify.kernel.types import PROP, REAL, function
from certify.library import Library
from certify.provers import analytic
from certify.provers.search import ExhaustedError, Search
from certify.syntax.parser import parse_expression
from certify.syntax.scope import ClaimScope


class Attempt:
    """One line, `goal | fact; fact | integers`, with a budget."""

    def __init__(self, line, work=40_000, lemma=None):
        goal, facts, integers = [*line.split("|"), "", ""][:3]
        scope = ClaimScope(integers.split())
        for name in set(re.findall(r"\b([fg])\(", line)):
            scope = scope.bind(name, var(name, function(REAL, REAL)))
        texts = [text.strip() for text in [goal, *facts.split(";")] if text.strip()]
        self.goal, *facts = [scope.term(parse_expression(text), PROP) for text in texts]
        self.facts = [assume(fact) for fact in facts]
        self.search = Search(lemma or Library.bundled().theorem, work)

    def run(self, solve=analytic.solve):
        """The proof, checked to be of exactly the goal from the facts alone, or None."""
        try:
            proof = solve(self.goal, self.facts, self.search)
        except ExhaustedError:
            return None
        if proof is not None:
            assert proof.conclusion is self.goal
            assert proof.hypotheses <= {fact.conclusion for fact in self.facts}
        return proof


@pytest.fixture
def attempt():
    return Attempt
