"""A small certificate cannot cost much."""

from functools import reduce

import pytest
from flint import fmpq

from certify.kernel import limits
from certify.kernel import symbols as s
from certify.kernel.errors import LimitError
from certify.kernel.logic import assume, propagate
from certify.kernel.normal import meaning, polynomial
from certify.kernel.replay import StepError, Tables
from certify.kernel.terms import app, lam, number, substitute, substitute_types, var
from certify.kernel.types import INT, PROP, REAL, make_type
from certify.kernel.work import WorkError, allowance, spend
from certify.library.encoding import Encoder

x, y, A = var("x", REAL), var("y", REAL), make_type("'a")


def total(prefix, count):
    return reduce(s.ADD, [var(f"{prefix}{i}", REAL) for i in range(count)])


def test_a_shared_type_is_limited_by_its_size():
    with pytest.raises(LimitError, match="parts"):
        reduce(lambda type, _: make_type("pair", type, type), range(60), A)


def test_an_allowance_is_its_own():
    with allowance(5):
        with allowance(100):
            spend(100)
        spend(5)
        with pytest.raises(WorkError):
            spend(1)
    spend(10**12)


def costly(name):
    """Work of one kind, with all that it builds on done beforehand."""
    first, second = total(f"{name}a", 100), total(f"{name}b", 100)
    polynomial(first), polynomial(second)
    clause = assume(reduce(s.AND, [var(f"{name}{i}", PROP) for i in range(100)]))
    tower = reduce(lambda term, _: s.NEG(term), range(100), var("a", A))
    huge = number(fmpq(3**20_000 + len(name)))
    (
        meaning(clause.conclusion),
        substitute_types(tower, {A: INT, make_type("'b"): INT}),
        substitute(first, {var(f"{name}a0", REAL): y}),
    )
    return {
        "sum": lambda: polynomial(s.SUB(first, second)),
        "product": lambda: polynomial(s.MUL(first, second)),
        "digits": lambda: meaning(huge),
        "substitution": lambda: substitute(first, {var(f"{name}a0", REAL): y}),
        "types": lambda: substitute_types(tower, {A: INT}),
        "propagation": lambda: propagate(clause.conclusion, [clause]),
        "variables": lambda: total("fresh", 100),
    }[name]


@pytest.mark.parametrize("name", ["sum", "product", "digits", "substitution", "types", "propagation", "variables"])
def test_each_kind_of_work_is_charged(name):
    work = costly(name)
    with allowance(200), pytest.raises(WorkError):
        work()
    work()


def test_a_few_rows_cannot_stand_for_a_vast_term(monkeypatch):
    monkeypatch.setattr(limits, "WORK", 10_000)
    f = var("f", s.EXP.type)
    encoder = Encoder(lambda symbol: symbol.name)
    doubling = encoder.term(lam(f, lam(x, s.ADD(app(f, s.EXP(x)), app(f, s.LOG(x))))))
    encoder.term(s.SQRT())
    rows = encoder.terms + [[doubling, len(encoder.terms) - 1 + i] for i in range(40)]
    with pytest.raises(WorkError):
        Tables(encoder.types, rows, s.BUILT_IN.__getitem__)


def test_a_few_steps_cannot_expand_a_vast_polynomial(monkeypatch):
    monkeypatch.setattr(limits, "WORK", 10_000)
    product = s.MUL(total("c", 400), total("d", 400))
    encoder = Encoder(lambda symbol: symbol.name)
    goal = encoder.term(s.EQ(product, product))
    tables = Tables(encoder.types, encoder.terms, s.BUILT_IN.__getitem__)
    monkeypatch.setattr(limits, "WORK_PER_ROW", 0)
    with pytest.raises(StepError, match=r"step 0 .*more work"):
        tables.replay(tables.terms[goal], [["propagate", goal, []]], s.BUILT_IN.__getitem__)
