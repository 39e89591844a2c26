"""Goals and facts written as claims, run through the analytic solver."""

import pytest

from certify.kernel.logic import assume
from certify.library import Library
from certify.provers import analytic
from certify.provers.search import ExhaustedError, Search

from ..lines import read


class Attempt:
    """One line, `goal | fact; fact | integers`, with a budget."""

    def __init__(self, line, work=40_000, lemma=None):
        self.goal, facts = read(line)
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
