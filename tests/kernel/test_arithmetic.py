"""The rule `combine`."""

import pytest
from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.arithmetic import combine, constraint
from certify.kernel.errors import RuleError
from certify.kernel.logic import assume
from certify.kernel.terms import bound, var
from certify.kernel.types import REAL, function
from certify.syntax.parser import parse_expression
from certify.syntax.scope import ClaimScope


def term(text):
    return ClaimScope(ints=["n"]).term(parse_expression(text))


def derive(goal, premises, *summands):
    """Each summand is a weight, the indices of its factors, and then its multipliers."""
    witness = [(fmpq(weight), factors, [term(text) for text in texts]) for weight, factors, *texts in summands]
    return combine(term(goal), [assume(term(premise)) for premise in premises], witness)


ACCEPTED = {
    "transitivity": ("x < z", ["x < y", "y <= z"], (1, [0]), (1, [1]), (1, [2])),
    "a square": ("2*x*y <= x^2 + y^2", [], (1, [0]), (1, [], "x - y")),
    "a product": ("x*y > 0", ["x > 0", "y > 0"], (1, [0, 1]), (1, [2])),
    "an equation times anything": ("x*z <= y*z", ["x == y"], (-1, [0], "z"), (1, [1])),
    "the square of a nonzero number": ("x^2 > 0", ["x != 0"], (1, [0]), (1, [1])),
    "an equation as the goal": ("x == 0", ["x^2 <= 0"], (1, [0]), (1, [1])),
    "no integer between 0 and 1": ("n >= 1", ["n > 0"], (1, [0]), (1, [1])),
    "a contradiction": ("false", ["x <= 0", "not x < 1"], (1, [0]), (1, [1])),
}
REFUSED = {
    "no summand": ("contradiction", "x > 0", []),
    "a negative weight": ("not positive", "x <= 0", ["x >= 0"], (-1, [0]), (1, [1])),
    "a zero weight": ("not positive", "false", ["x > 0"], (0, [0])),
    "strict from weak": ("contradiction", "x > 0", ["x >= 0"], (1, [0]), (1, [1])),
    "a weak factor in a product": ("contradiction", "x*y > 0", ["x > 0", "y >= 0"], (1, [0, 1]), (1, [2])),
    "a square taken for positive": ("contradiction", "x^2 > 0", [], (1, [], "x"), (1, [0])),
    "a multiplier left unsquared": ("contradiction", "x >= 0", [], (1, [], "x"), (1, [0])),
    "a nonzero number taken for positive": ("contradiction", "x > 0", ["x != 0"], (1, [0]), (1, [1])),
    "an equation taken for positive": ("contradiction", "x > 0", ["x == 0"], (1, [0]), (1, [1])),
    "a real number rounded": ("contradiction", "x >= 1", ["x > 0"], (1, [0]), (1, [1])),
    "a positive total": ("contradiction", "false", [], (1, [])),
    "a variable left over": ("contradiction", "false", ["x >= 1"], (1, [0])),
    "a factor past the end": ("factor 2", "x > 0", ["x > 0"], (1, [0]), (1, [2])),
    "a negative factor index": ("factor -1", "x > 0", ["x > 0"], (1, [0]), (1, [-1])),
    "a disjunction as a factor": ("factor 0", "x > 0", ["x > 0 or x > 0"], (1, [0]), (1, [1])),
    "a proposition as a multiplier": ("not a number", "x > 0", [], (1, [], "x > 0")),
}


@pytest.mark.parametrize("case", ACCEPTED)
def test_accepted(case):
    goal, premises, *summands = ACCEPTED[case]
    theorem = derive(goal, premises, *summands)
    assert theorem.conclusion is term(goal)
    assert theorem.hypotheses == set(map(term, premises))


@pytest.mark.parametrize("case", REFUSED)
def test_refused(case):
    message, *arguments = REFUSED[case]
    with pytest.raises(RuleError, match=message):
        derive(*arguments)


def test_a_loose_multiplier_is_refused():
    with pytest.raises(RuleError, match="not a number"):
        combine(s.TRUE, [], [(fmpq(1), [], [bound(0, REAL)])])


def test_a_negative_exponent_keeps_its_sign():
    with pytest.raises(RuleError, match="contradiction"):
        derive("x^(-2) >= x^2", [], (1, [0]))
    with pytest.raises(RuleError, match="contradiction"):
        derive("x^(-1)*x >= 1", [], (1, [0]))


def test_only_numbers_are_ordered():
    f = var("f", function(REAL, REAL))
    assert constraint(s.LT(f, f)) is None
    assert constraint(s.LT(var("x", REAL))) is None
