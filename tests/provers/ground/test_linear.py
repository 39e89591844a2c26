import math
import operator
import random
from itertools import product

import pytest

from certify.kernel import symbols as s
from certify.kernel.logic import assume
from certify.kernel.terms import Num, app, number, var
from certify.kernel.types import INT, PROP, function
from certify.library import Library
from certify.library.encoding import Encoder
from certify.provers.ground import solve
from certify.provers.search import Effort, MissingLemmaError, Search
from certify.syntax.parser import parse_expression
from certify.syntax.scope import Scope

from ..lines import read

DECLARED = """forall (i j n : int) (x y z : real) (p q : prop) (f g : int -> real) (P : int -> prop)
    (S : (int -> real) -> real) (h : int -> int -> real) (u v w : list(int)) (L : list(int) -> real), """


def axioms(name):
    if not name.startswith("foundations."):
        raise MissingLemmaError(name)
    return Library.bundled().theorem(name)


def linear(goal, facts=()):
    proof = solve(goal, [assume(fact) for fact in facts], Search(axioms, 5000), Effort.LINEAR)
    assert proof is None or (proof.conclusion is goal and proof.hypotheses <= set(facts))
    return proof


def opened(text):
    term = Scope({}.get).term(parse_expression(DECLARED.replace("\n", " ") + text), PROP)
    count = 0
    while term.symbol is s.FORALL and count < 17:
        term = app(term.args[0], var(f"v{count}", term.args[0].type.args[0]))
        count += 1
    return term


@pytest.mark.parametrize(
    "text",
    [
        "((p -> q) -> p) -> p",
        "(p <-> not q) -> (p or q)",
        "x < y -> y < z -> x < z",
        "0 < x -> x < 1e-40 -> 2*x < 3e-40",
        "x <= y -> x != y -> x < y",
        "i < j -> i + 1 <= j",
        "2*i >= 1 -> i >= 1",
        "2*i != 2*j + 1",
        "n == 2*i - 1 - 2*j -> n != 0",
        "0 <= i -> i < 3 -> i != 0 -> i != 2 -> i == 1",
        "abs(x + y) <= abs(x) + abs(y)",
        "min(i, j) + max(i, j) == i + j",
        "floor(x) <= ceil(x)",
        "floor(x + 1) == floor(x) + 1",
        "i <= n -> i >= n -> f(i) == f(n)",
        "P(i) -> i + 1 == j + 1 -> P(j)",
        "i == j -> h(i, i) == h(i, j)",
        "x == y -> x*z == y*z",
        "1{i == j}*f(i) == 1{i == j}*f(j)",
        "1{p}*x + 1{not p}*x == x",
        "not p -> exp(1{p}*x) == exp(0)",
        "p -> S(fun a => 1{p}*f(a)) == S(f)",
        "i == j -> S(fun a => h(a, i)) == S(fun a => h(a, j))",
        "f == g -> f(i) + S(f) == g(i) + S(g)",
        "u == v -> w == v -> L(u) == L(w)",
        "L(if p then u else v) <= max(L(u), L(v))",
        "(i, x) == (j, y) -> x == y",
        "(forall a : int, f(a) >= 0) -> (forall a : int, not f(a) < 0)",
    ],
)
def test_valid(text):
    assert linear(opened(text))


@pytest.mark.parametrize(
    "text",
    ["x < y -> x + 1 <= y", "f(i) == f(j) -> i == j", "floor(2*x) == 2*floor(x)", "x > 0 -> x > 1e-40", "x*x >= 0"],
)
def test_not_linearly_valid(text):
    assert linear(opened(text)) is None


def test_irrelevant_implications_leave_no_trace():
    noise = "; ".join(f"(n >= {-i} -> u{i} <= u{i + 1} + x)" for i in range(150))
    goal, facts = read(f"x <= z | {noise}; n >= 2; n > 0 -> x <= y; y < z | n")
    proof = linear(goal, facts)
    assert proof.hypotheses == set(facts[-3:])
    encoder = Encoder(str)
    encoder.proof(proof)
    assert len(encoder.steps) <= 10


INTEGERS = [var("i", INT), var("j", INT)]
PREDICATE = var("P", function(INT, PROP))
OPERATIONS = {
    s.ADD: operator.add,
    s.MUL: operator.mul,
    s.DIV: operator.truediv,
    s.ABS: abs,
    s.MIN: min,
    s.MAX: max,
    s.IF: lambda condition, first, second: first if condition else second,
    s.FLOOR: math.floor,
    s.TO_REAL: int,
    s.EQ: operator.eq,
    s.LE: operator.le,
    s.LT: operator.lt,
    s.NOT: operator.not_,
    s.AND: operator.and_,
    s.OR: operator.or_,
}


def random_number(rng, depth):
    if depth == 0 or rng.random() < 0.3:
        return rng.choice([*INTEGERS, number(rng.randrange(-1, 3), INT)])
    a, b, condition = random_number(rng, depth - 1), random_number(rng, depth - 1), random_claim(rng, depth - 1)
    indicator = s.IF(condition, number(1, INT), number(0, INT))
    half = s.FLOOR(s.DIV(s.TO_REAL(a), number(2)))
    return rng.choice([s.ADD(a, b), s.ABS(a), s.MIN(a, b), s.MAX(a, b), s.MUL(indicator, a), half])


def random_claim(rng, depth):
    if rng.random() < 0.15:
        return app(PREDICATE, rng.choice(INTEGERS))
    if depth == 0 or rng.random() < 0.5:
        return rng.choice([s.EQ, s.LE, s.LT])(random_number(rng, depth), random_number(rng, depth))
    return rng.choice([s.AND, s.OR, s.EQ])(s.NOT(random_claim(rng, depth - 1)), random_claim(rng, depth - 1))


def evaluate(term, point, truths):
    if isinstance(term, Num):
        return int(term.value)
    if term in point:
        return point[term]
    values = [evaluate(arg, point, truths) for arg in term.args]
    return OPERATIONS[term.symbol](*values) if term.symbol else truths[values[0]]


def has_countermodel(goal, facts):
    for i, j, first, second in product(range(-3, 4), range(-3, 4), (False, True), (False, True)):
        point, truths = dict(zip(INTEGERS, (i, j), strict=True)), {i: first, j: second}
        if all(evaluate(fact, point, truths) for fact in facts) and not evaluate(goal, point, truths):
            return True
    return False


def test_agrees_with_enumeration_on_a_box():
    rng = random.Random(5)
    box = [s.LE(s.ABS(variable), number(3, INT)) for variable in INTEGERS]
    verdicts = set()
    for _ in range(200):
        goal, facts = random_claim(rng, 2), [random_claim(rng, 2) for _ in range(rng.randrange(4))]
        refuted = has_countermodel(goal, facts)
        assert (linear(goal, [*facts, *box]) is None) == refuted, (goal, facts)
        verdicts.add(refuted)
    assert verdicts == {False, True}


def test_a_sum_of_equations_takes_one_step():
    goal, facts = read("a + c == 3*d | a == b + d; b + c == 2*d")
    proof = solve(goal, [assume(fact) for fact in facts], Search(Library.bundled().theorem, 100), Effort.LINEAR)
    encoder = Encoder(str)
    encoder.proof(proof)
    assert [step[0] for step in encoder.steps] == ["assume", "assume", "combine"]
