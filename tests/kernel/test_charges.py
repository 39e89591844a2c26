"""Each place where the kernel charges for work: a job that costs little else runs out of a small allowance."""

from functools import reduce
from itertools import count

import pytest
from flint import fmpq

from certify.kernel import limits
from certify.kernel import symbols as s
from certify.kernel.calculus import derivative
from certify.kernel.errors import LimitError
from certify.kernel.intervals import LINE, Comparison, Evaluator, enclose, enclosure
from certify.kernel.logic import assume, generalize, propagate
from certify.kernel.normal import add, multiply
from certify.kernel.terms import app, bound, number, open_binders, substitute, var
from certify.kernel.types import INT, PROP, REAL, function, make_type
from certify.kernel.work import WorkError, allowance

x, ONE = var("x", REAL), fmpq(1)
_names = (f"charged{i}" for i in count())


def fresh(how_many, type=REAL):
    return [var(next(_names), type) for _ in range(how_many)]


def hypotheses(how_many):
    return propagate(s.TRUE, [assume(p) for p in fresh(how_many, PROP)])


def new_types():
    return lambda: [make_type(f"'{next(_names)}") for _ in range(300)]


def a_union_of_variables():
    total, (other,) = reduce(s.ADD, fresh(600)), fresh(1)
    return lambda: s.ADD(total, other)


def many_applications():
    numbers, (f,) = [number(i) for i in range(2000)], fresh(1, function(REAL, REAL))
    return lambda: [app(f, value) for value in numbers]


def carrying_hypotheses():
    premise = hypotheses(600)
    return lambda: propagate(s.TRUE, [premise])


def generalizing_past_hypotheses():
    premise, variables = hypotheses(100), fresh(20)
    return lambda: generalize(premise, variables)


def a_product_that_is_refused():
    wide = {(i,): ONE for i in range(1000)}
    return lambda: multiply(wide, wide)


def a_long_sum():
    wide = {(i,): ONE for i in range(1000)}
    return lambda: add(wide, wide)


def a_long_product():
    wide = {(i,): ONE for i in range(100)}
    return lambda: multiply(wide, wide)


def substituting_again():
    tower = reduce(lambda term, _: s.EXP(term), range(400), x)
    substitute(tower, {x: number(1)})
    return lambda: substitute(tower, {x: number(1)})


def opening_again():
    tower = reduce(lambda term, _: s.EXP(term), range(400), bound(0, REAL))
    open_binders(tower, [x])
    return lambda: open_binders(tower, [x])


def differentiating_again():
    tower = reduce(lambda term, _: s.EXP(term), range(400), x)
    derivative(tower, x)
    return lambda: derivative(tower, x)


def a_wide_cell():
    comparison, box = Comparison(s.LE(number(0), number(1))), dict.fromkeys(fresh(2000), LINE)
    return lambda: comparison.holds(box, Evaluator(64))


def cuts():
    variables = fresh(100)
    return lambda: enclose(s.LT(number(1), number(0)), variables, [], 64, [(1, fmpq(-i)) for i in range(50)])


def a_large_exponent():
    power = s.POW(s.PI(), number(2**60, INT))
    return lambda: enclosure(power, 2048)


JOBS = [new_types, a_union_of_variables, many_applications, carrying_hypotheses, generalizing_past_hypotheses]
JOBS += [a_product_that_is_refused, differentiating_again, a_wide_cell, cuts, a_large_exponent]
JOBS += [a_long_sum, a_long_product, substituting_again, opening_again]


@pytest.mark.parametrize("prepare", JOBS)
def test_it_is_charged(prepare):
    job = prepare()
    with allowance(1000), pytest.raises(WorkError):
        job()


def test_a_sum_cannot_grow_past_the_limit_on_digits():
    first, second = ({(): fmpq(1, base ** (limits.BITS // 3))} for base in (3, 5))
    with pytest.raises(LimitError, match="digits"):
        add(first, second)
