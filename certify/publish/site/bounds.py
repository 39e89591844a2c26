"""The bound that a theorem gives for a finite instance, computed from the theorem's own term.

A variable takes the value that the instance's `bounds` entry gives it. Failing that, `n` is the number of rounds, `k`
the number of arms, and a parameter of the policy, such as `eta`, has its value. A point is kept only if every
hypothesis that those values decide holds. Floats are used only to draw.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.terms import Symbol, Term, Var, app, var
from certify.kernel.types import INT, PROP, REAL
from certify.laws import reals
from certify.laws.expressions import Evaluator, parse
from certify.laws.fields import Field
from certify.laws.instance import Instance
from certify.provers.claims import evaluation
from certify.provers.claims.evaluation import Number, Program, is_operation
from certify.provers.derived import conjuncts_of
from certify.syntax.notation import Statement

_SIDES: dict[Symbol | None, str] = {s.LE: "upper", s.LT: "upper", s.GE: "lower", s.GT: "lower"}
_OPPOSITE = {"upper": "lower", "lower": "upper"}
_LEVELS = [fmpq(i, 100) for i in range(1, 100)]  # of the probability in a tail bound
_BITS = 128
_UNFOLDINGS = 200


class Curve(NamedTuple):
    """An `upper` or a `lower` bound on the expected regret by rounds, or a `tail` bound: pairs of r and P(regret >= r).

    `formula` is the bound, or the regret that a tail bound speaks of, as the theorem has it.
    """

    kind: str
    formula: Term
    points: list[tuple[float, float]]


class _Opened(NamedTuple):
    variables: dict[str, Var]
    hypotheses: list[Term]
    conclusion: Term


def _opened(statement: Statement) -> _Opened:
    variables, hypotheses, term = {}, [], statement.term
    names = iter(statement.variables)
    while True:
        if term.symbol is s.IMPLIES:
            hypothesis, term = term.args
            hypotheses += conjuncts_of(hypothesis)
        elif term.symbol is s.FORALL and (name := next(names, None)):
            variables[name] = var(name, term.args[0].type.args[0])
            term = app(term.args[0], variables[name])
        else:
            return _Opened(variables, hypotheses, term)


def _body(function: Term) -> Term:
    """A function's value at a variable that no source can name."""
    return app(function, var("?", function.type.args[0]))


def _comparisons(term: Term) -> Iterator[Term]:
    """The comparisons that a conclusion asserts."""
    if term.symbol in _SIDES:
        yield term
    elif term.symbol is s.EXISTS:
        yield from _comparisons(_body(term.args[0]))
    elif term.symbol is s.AND:
        for part in term.args:
            yield from _comparisons(part)


def _formula(term: Term) -> Term | None:
    """`term` in operations on variables alone, with its definitions written out, if it is such a formula."""
    budget = iter(range(_UNFOLDINGS))

    def expanded(term: Term) -> Term | None:
        if isinstance(term, Var):
            return term if term.name != "?" and term.type in (INT, REAL) else None
        if is_operation(term):
            parts = [part for part in map(expanded, term.args) if part is not None]
            return None if len(parts) < len(term.args) else app(term.head, *parts) if parts else term
        body = term.symbol.definition if term.symbol else None
        is_scalar = all(part.type in (INT, REAL, PROP) for part in (term, *term.args))
        if is_scalar and isinstance(body, Term) and body.type is term.head.type and next(budget, None) is not None:
            return expanded(app(body, *term.args))
        return None

    return expanded(term)


def _bound_in(conclusion: Term) -> tuple[str, Term, Term] | None:
    """The first comparison of a formula with what is none: its side, the formula, and the other term."""
    for comparison in _comparisons(conclusion):
        left, right = comparison.args
        side = _SIDES[comparison.symbol]
        for kind, formula, quantity in ((side, right, left), (_OPPOSITE[side], left, right)):
            if _formula(formula) is not None and _formula(quantity) is None:
                return kind, formula, quantity
    return None


def _value(term: Term, values: dict[Var, Number]) -> Any:
    """The number or the truth value of a term; None if the values do not decide it."""
    formula = _formula(term)
    if formula is None or not formula.free <= values.keys():
        return None
    return Program(list(values), [formula])(list(values.values()))[0]


def _number(field: Field, rounds: int, arms: int) -> Number:
    value = field.attempt(lambda: Evaluator({"n": fmpq(rounds), "k": fmpq(arms)}).value(parse(field.text())))
    return value if isinstance(value, fmpq) else reals.ball(value)


def _given(theorem: _Opened, entry: Field, instance: Instance, rounds: int) -> dict[Var, Number]:
    policy, values = instance.fields["policy"], {}
    for name, variable in theorem.variables.items():
        default = Field(name) if name in ("n", "k") else policy[name] if name in policy and name != "kind" else None
        field = entry[name] if name in entry and name != "theorem" else default
        if field is not None and variable.type in (INT, REAL):
            value = values[variable] = _number(field, rounds, instance.environment.arms)
            if variable.type is INT and not (isinstance(value, fmpq) and value.q == 1):
                field.fail(f"the theorem's {name} is an integer")
    return values


def _admitted(theorem: _Opened, values: dict[Var, Number]) -> bool:
    """Whether no hypothesis fails. One that defines a variable without a value gives it one."""
    for hypothesis in theorem.hypotheses:
        subject = hypothesis.args[0] if hypothesis.symbol is s.EQ else None
        if isinstance(subject, Var) and subject not in values:
            if (value := _value(hypothesis.args[1], values)) is not None:
                values[subject] = value
        elif _value(hypothesis, values) is False:
            return False
    return True


def curve(statement: Statement, entry: Field, instance: Instance, rounds: Sequence[int]) -> Curve:
    """The bound of a theorem, as an entry of `bounds` applies it. Raises `InputError` if there is none to draw."""
    theorem = _opened(statement)
    entry.allow(["theorem", *[name for name, variable in theorem.variables.items() if variable.type in (INT, REAL)]])
    found = _bound_in(theorem.conclusion)
    if found is None:
        entry["theorem"].fail("the theorem compares nothing with a formula in its numeric variables")
    kind, formula, quantity = found
    with evaluation.precision(_BITS):
        if quantity.symbol and quantity.symbol.name == "Pr":
            event = _bound_in(_body(quantity.args[-1]))
            if kind != "upper" or event is None or event[0] != "lower":
                entry["theorem"].fail("a bound on a probability must have the form Pr(regret >= formula) <= formula")
            given = _given(theorem, entry, instance, instance.horizon)
            cases = [given]
            if isinstance(formula, Var) and formula not in given:
                cases = [given | {formula: level} for level in _LEVELS]
            pairs = [_point(theorem, entry, values, event[1], formula) for values in cases]
            result = Curve("tail", event[1], [(pair[0], pair[1]) for pair in pairs if pair])
        else:
            heights = {t: _point(theorem, entry, _given(theorem, entry, instance, t), formula) for t in rounds}
            result = Curve(kind, formula, [(t, height[0]) for t, height in heights.items() if height])
    if not result.points:
        entry["theorem"].fail("the theorem's hypotheses do not hold for this instance")
    return result


def _point(theorem: _Opened, entry: Field, values: dict[Var, Number], *terms: Term) -> list[float] | None:
    if not _admitted(theorem, values):
        return None
    if missing := sorted(variable.name for term in terms for variable in term.free if variable not in values):
        entry["theorem"].fail(f"the bound needs a value for {missing[0]}")
    numbers = [_value(term, values) for term in terms]
    is_drawable = all(evaluation.is_finite(number) and abs(number) < 10**100 for number in numbers)
    return [float(number) for number in numbers] if is_drawable else None
