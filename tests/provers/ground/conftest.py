"""Goals and facts written as claims, run through the solver."""

import pytest

from certify.kernel.logic import assume
from certify.library import Library
from certify.provers.derived import conjuncts_of
from certify.provers.ground import solve
from certify.provers.search import Search

from ..lines import read


@pytest.fixture
def prove():
    """Whether each conjunct of a line is proved, exactly and from its facts alone."""

    def run(line, effort, work=60_000):
        goal, facts = read(line)
        for part in conjuncts_of(goal):
            proof = solve(part, [assume(fact) for fact in facts], Search(Library.bundled().theorem, work), effort)
            if proof is None:
                return False
            assert proof.conclusion is part
            assert proof.hypotheses <= set(facts)
        return True

    return run
