"""Goals and facts written as claims, run through the solver."""

import pytest

from certify.kernel.logic import assume
from certify.kernel.types import PROP
from certify.library import Library
from certify.provers.derived import conjuncts_of
from certify.provers.ground import solve
from certify.provers.search import Search
from certify.syntax.parser import parse_expression
from certify.syntax.scope import ClaimScope


def _read(line):
    goal, facts, integers = [*line.split("|"), "", ""][:3]
    scope = ClaimScope(integers.split())
    terms = [scope.term(parse_expression(text.strip()), PROP) for text in [goal, *facts.split(";")] if text.strip()]
    return terms[0], terms[1:]


@pytest.fixture
def read():
    """Turns `goal | fact; fact | integers` into a goal and facts."""
    return _read


@pytest.fixture
def prove():
    """Whether each conjunct of such a line is proved, exactly and from its facts alone."""

    def run(line, effort, work=60_000):
        goal, facts = _read(line)
        for part in conjuncts_of(goal):
            proof = solve(part, [assume(fact) for fact in facts], Search(Library.bundled().theorem, work), effort)
            if proof is None:
                return False
            assert proof.conclusion is part
            assert proof.hypotheses <= set(facts)
        return True

    return run
