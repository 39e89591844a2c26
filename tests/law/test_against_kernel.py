"""The enumerator against the kernel, which evaluates the library's own definitions on small instances."""

import pytest
from flint import arb, ctx

import certify
from certify.kernel.intervals import enclosure
from certify.kernel.types import REAL
from certify.library import Library
from certify.provers.auto.simplify import simplifier
from certify.provers.auto.step import start
from certify.syntax.parser import parse_expression

IMPORTS = [
    "bandit/history",
    "exp4/algorithm",
    "exp3ix/algorithm",
    "experts/hedge",
    "experts/lower-bound",
    "bandit/tables",
]
ROWS = [["9/10", "1/5"], ["1/3", "3/4"], [0, 1]]
ADVICE = [[[1, 0], ["1/3", "2/3"], [0, 1]], [["1/2", "1/2"], [0, 1], [1, 0]]]
TABLE = {"kind": "table", "rewards": ROWS}
COINS = {"kind": "bernoulli", "means": ["1/3", "3/4"]}
SIGNS = {"kind": "signs"}


def function(entries, *names):
    """Nested lists as a function of their positions."""

    def lookup(entry, names):
        if not names:
            return str(entry)
        *others, last = (f"({lookup(part, names[1:])})" for part in entry)
        return "".join(f"if {names[0]} == {i} then {part} else " for i, part in enumerate(others)) + last

    return f"(fun {' '.join(names)} : int => ({lookup(entries, names)} : real))"


PAYS = f"table({function(ROWS, 't', 'a')})"
FLIPS = "(fun h a => bernoulli(if a == 0 then 1/3 else 3/4))"
EXP3IX = {"kind": "exp3ix", "eta": "1/2", "gamma": "1/4"}
EXP4 = {"kind": "exp4", "eta": "3/5", "advice": ADVICE}
CASES = {
    "uniform on a table": (3, TABLE, PAYS, {"kind": "uniform"}, "uniform(2)"),
    "uniform on coins": (3, COINS, FLIPS, {"kind": "uniform"}, "uniform(2)"),
    "exp3ix on a table": (3, TABLE, PAYS, EXP3IX, "exp3ix(2, 1/2, 1/4)"),
    "exp3 on coins": (2, COINS, FLIPS, {"kind": "exp3", "eta": 1}, "exp3(2, 1)"),
    "exp4 on a table": (2, TABLE, PAYS, EXP4, f"exp4(2, 3, 3/5, {function(ADVICE, 't', 'm', 'i')})"),
    "hedge on a table": (
        3,
        TABLE,
        PAYS,
        {"kind": "hedge", "eta": 2},
        f"hedge(2, 2, fun t a => 1 - {function(ROWS, 's', 'i')}(t, a))",
    ),
}


@pytest.fixture(scope="module")
def evaluate():
    """From the text of a term to an enclosure of it, through a kernel theorem that unfolds every definition."""
    library = Library.bundled()
    scope = library.scope(*IMPORTS)

    def enclose(text):
        term = scope.term(parse_expression(text), REAL)
        context = start(library.theorem, []).but(evaluating=True)
        theorem = simplifier(context).equation(term)
        assert not theorem.hypotheses and theorem.conclusion.args[0] is term
        return enclosure(theorem.conclusion.args[1], 200)

    return enclose


def agrees(interval, value):
    with ctx.workprec(300):
        return interval.high - interval.low < 1e-50 and abs(interval.low - arb(value.number)) < 1e-30


@pytest.mark.parametrize("name", CASES)
def test_the_history_law(name, evaluate):
    n, environment, rewards, policy, rule = CASES[name]
    law = certify.law({"horizon": n, "environment": environment, "policy": policy})
    term = f"E[h ~ histories(2, {rule}, {rewards}, {n})] collected(h)"
    assert agrees(evaluate(term), law.expected_reward)


def test_a_tail(evaluate):
    law = certify.law({"horizon": 3, "threshold": "5/6", "environment": COINS, "policy": {"kind": "uniform"}})
    term = f"Pr[h ~ histories(2, uniform(2), {FLIPS}, 3)] ((3/4 - 1/3)*pulls(h, 0) >= 5/6)"
    assert agrees(evaluate(term), law.tail)


def test_the_tail_of_exp3ix(evaluate):
    law = certify.law({"horizon": 3, "threshold": "11/20", "environment": TABLE, "policy": EXP3IX})
    event = f"random_regret(2, 3, {function(ROWS, 't', 'a')}, h) >= 11/20"
    assert agrees(evaluate(f"Pr[h ~ histories(2, exp3ix(2, 1/2, 1/4), {PAYS}, 3)] ({event})"), law.tail)


def test_two_experts(evaluate):
    law = certify.law({"horizon": 3, "environment": SIGNS, "policy": {"kind": "fixed", "arm": 0}})
    assert agrees(evaluate("E[s ~ signs(3)] learner_regret(first_expert, s)"), law.expected_regret)
