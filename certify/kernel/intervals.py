"""Rigorous enclosures of numeric terms, and the rule that proves a comparison from them.

An interval has exact ends, and balls are used on points only. A ball that is not finite gives an infinite end,
which says nothing. Every operation checks that its arguments lie wholly in its domain.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from flint import arb, ctx, fmpq

from certify.kernel import limits
from certify.kernel import symbols as s
from certify.kernel.calculus import derivative
from certify.kernel.errors import LimitError, RuleError
from certify.kernel.normal import constant, is_numeric, polynomial
from certify.kernel.terms import Num, Symbol, Term, Var
from certify.kernel.theorem import Theorem, derive, rule
from certify.kernel.types import INT, PROP
from certify.kernel.work import spend

_ZERO, _ONE, _BELOW_ALL, _ABOVE_ALL = arb(0), arb(1), arb("-inf"), arb("inf")


class Interval(NamedTuple):
    """The real numbers from `low` to `high`. The ends are exact, so they compare like numbers, or infinite."""

    low: arb
    high: arb


LINE = Interval(_BELOW_ALL, _ABOVE_ALL)
Box = Mapping[Term, Interval]


class DomainError(RuleError):
    """`term` has no enclosure: it is unknown, or an argument is not shown to lie in its operation's domain."""


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Set FLINT's one global precision, and restore it. It decides how tight a ball is, never whether it holds."""
    if not 2 <= bits <= limits.PRECISION:
        raise LimitError("enclose", f"the precision must be from 2 to {limits.PRECISION} bits")
    before, ctx.prec = ctx.prec, bits
    try:
        yield
    finally:
        ctx.prec = before


def _between(low: arb, high: arb) -> Interval:
    return Interval(low.lower() if low.is_finite() else _BELOW_ALL, high.upper() if high.is_finite() else _ABOVE_ALL)


def _add(a: Interval, b: Interval) -> Interval:
    return _between(a.low + b.low, a.high + b.high)


def _negate(a: Interval) -> Interval:
    return _between(-a.high, -a.low)


def _product(x: arb, y: arb) -> arb:
    return _ZERO if x.is_zero() or y.is_zero() else x * y


def _multiply(a: Interval, b: Interval) -> Interval:
    if a.low >= _ZERO:
        low, high = a.low if b.low >= _ZERO else a.high, a.high if b.high >= _ZERO else a.low
        return _between(_product(low, b.low), _product(high, b.high))
    if a.high <= _ZERO:
        low, high = a.low if b.high >= _ZERO else a.high, a.high if b.low >= _ZERO else a.low
        return _between(_product(low, b.high), _product(high, b.low))
    left, right = _multiply(Interval(a.low, _ZERO), b), _multiply(Interval(_ZERO, a.high), b)
    return Interval(min(left.low, right.low), max(left.high, right.high))


def _invert(a: Interval) -> Interval:
    return _between(*[_ONE / end if end.is_finite() else _ZERO for end in (a.high, a.low)])


def _magnitude(a: Interval) -> Interval:
    mirror = _negate(a)
    return Interval(max(a.low, mirror.low, _ZERO), max(a.high, mirror.high))


def _rising(function: Callable[[arb], arb], a: Interval, values: Interval = LINE) -> Interval:
    """The image of `a` under a nondecreasing function whose values all lie in `values`."""
    low, high = _between(*[function(end) if end.is_finite() else end for end in a])
    return Interval(max(low, values.low), min(high, values.high))


_NONNEGATIVE = Interval(_ZERO, _ABOVE_ALL)
_TOTAL: dict[Symbol | None, Callable[..., Interval]] = {
    s.ADD: _add,
    s.SUB: lambda a, b: _between(a.low - b.high, a.high - b.low),
    s.MUL: _multiply,
    s.NEG: _negate,
    s.ABS: _magnitude,
    s.MIN: lambda a, b: Interval(min(a.low, b.low), min(a.high, b.high)),
    s.MAX: lambda a, b: Interval(max(a.low, b.low), max(a.high, b.high)),
    s.TO_REAL: lambda a: a,
    s.FLOOR: lambda a: _rising(arb.floor, a),
    s.CEIL: lambda a: _rising(arb.ceil, a),
    s.EXP: lambda a: _rising(arb.exp, a, _NONNEGATIVE),
    s.SINH: lambda a: _rising(arb.sinh, a),
    s.COSH: lambda a: _rising(arb.cosh, _magnitude(a), Interval(_ONE, _ABOVE_ALL)),
    s.TANH: lambda a: _rising(arb.tanh, a, Interval(arb(-1), _ONE)),
    s.PI: lambda: _between(arb.pi(), arb.pi()),
}
_KNOWN = {*_TOTAL, s.DIV, s.POW, s.RPOW, s.SQRT, s.LOG}
_RATIONAL = (s.ADD, s.SUB, s.MUL, s.NEG, s.DIV, s.POW, s.TO_REAL)


def _power(base: Interval, exponent: Interval, integral: bool) -> Interval | None:
    if exponent.low == exponent.high and abs(exponent.low) < 1 << limits.EXPONENT_BITS:
        whole = exponent.low.unique_fmpz() if exponent.low.is_integer() else None
        if whole == 0:
            return Interval(_ONE, _ONE)
        if whole is not None and (whole > 0 or base.low > _ZERO or base.high < _ZERO):
            spend(whole.bit_length() * (ctx.prec // 64))
            result = _rising(lambda end: end ** abs(whole), base if whole % 2 else _magnitude(base))
            if whole > 0:
                return result if whole % 2 else Interval(max(result.low, _ZERO), result.high)
            return _invert(result) if result.low > _ZERO or result.high < _ZERO else LINE
    if base.low > _ZERO:
        return _TOTAL[s.EXP](_multiply(exponent, _rising(arb.log, base)))
    if base.low >= _ZERO and exponent.low > _ZERO:
        top = _power(Interval(min(base.high, _ONE), base.high), exponent, False) if base.high > _ZERO else base
        return top and Interval(_ZERO, top.high)
    return LINE if integral and (exponent.low >= _ZERO or base.high < _ZERO) else None


def _operate(term: Term, args: list[Interval]) -> Interval | None:
    symbol = term.symbol
    if symbol in _TOTAL:
        return _TOTAL[symbol](*args)
    if symbol is s.DIV:
        return _multiply(args[0], _invert(args[1])) if args[1].low > _ZERO or args[1].high < _ZERO else None
    if symbol is s.SQRT:
        return _rising(arb.sqrt, args[0], _NONNEGATIVE) if args[0].low >= _ZERO else None
    if symbol is s.LOG:
        return _rising(arb.log, args[0]) if args[0].low > _ZERO else None
    return _power(args[0], args[1], symbol is s.POW) if term.type is not INT or args[1].low >= _ZERO else None


class Evaluator:
    """Encloses terms over one box after another, at one working precision. Closed subterms are enclosed once."""

    def __init__(self, precision: int) -> None:
        self._cost = 2 * (1 + precision // 512) ** 2
        self._closed: dict[Term, Interval] = {}
        self._rational: set[Term] = set()

    def interval(self, term: Term, known: dict[Term, Interval]) -> Interval:
        """Enclose `term`. `known` starts as the box, and collects the enclosures of subterms."""
        found = known.get(term) or self._closed.get(term)
        if found is None:
            spend(self._cost)
            found = self._compute(term, known)
            (known if term.free else self._closed)[term] = found
        return found

    def _compute(self, term: Term, known: dict[Term, Interval]) -> Interval:
        if isinstance(term, Num):
            return self._exactly(term, term.value)
        if term.symbol not in _KNOWN or not is_numeric(term) or (term.args and not is_numeric(term.args[0])):
            raise DomainError("enclose", "nothing is known about a term", term)
        found = _operate(term, [self.interval(arg, known) for arg in term.args])
        if found is None:
            raise DomainError("enclose", "an argument may lie outside the domain of its operation", term)
        if not term.free and term.symbol in _RATIONAL and self._rational.issuperset(term.args):
            value = constant(polynomial(term))
            return found if value is None else self._exactly(term, value)
        return found

    def _exactly(self, term: Term, value: fmpq) -> Interval:
        self._rational.add(term)
        ball = arb(value)
        return _between(ball, ball)


def enclosure(term: Term, precision: int = 64, box: Box | None = None) -> Interval:
    """An interval that holds `term` whenever the open terms in `box` lie in theirs. Raises `DomainError`."""
    with working_precision(precision):
        return Evaluator(precision).interval(term, dict(box or {}))


class Comparison:
    """A comparison of numbers, possibly under `not`s, as `gap relation 0`, to be tested on boxes."""

    def __init__(self, proposition: Term, variables: Sequence[Var] = ()) -> None:
        holds, inner = True, proposition
        while inner.symbol is s.NOT:
            holds, inner = not holds, inner.args[0]
        symbol, args = inner.symbol, inner.args
        if inner.type is not PROP or symbol not in (s.EQ, s.LE, s.LT, s.GE, s.GT) or not is_numeric(args[0]):
            raise RuleError("enclose", "not a comparison of numbers", proposition)
        self.low, self.high = args if (symbol in (s.LE, s.LT)) == holds else args[::-1]
        self.gap = s.SUB(self.high, self.low)
        self.relation = (
            ("==" if holds else "!=") if symbol is s.EQ else ">=" if (symbol in (s.LE, s.GE)) == holds else ">"
        )
        try:
            self.derivatives = {variable: derivative(self.gap, variable) for variable in variables}
        except RuleError:
            self.derivatives = {}
        self._conditions = [Comparison(c) for d in self.derivatives.values() for c in (*d.continuous, *d.smooth)]

    def _decides(self, gap: Interval) -> bool:
        if self.relation == "==":
            return gap.low.is_zero() and gap.high.is_zero()
        if self.relation == ">=":
            return gap.low >= _ZERO
        return gap.low > _ZERO or (self.relation == "!=" and gap.high < _ZERO)

    def holds(self, box: Box, evaluator: Evaluator) -> bool:
        """Whether the comparison is shown on all of `box`, directly or by the mean value theorem."""
        spend(len(box) + len(self._conditions))
        known = dict(box)
        if self._decides(evaluator.interval(self.gap, known)):
            return True
        if self.derivatives.keys() != box.keys():
            return False
        if not all(condition._decides(evaluator.interval(condition.gap, known)) for condition in self._conditions):
            return False
        centre: dict[Term, Interval] = {}
        change = Interval(_ZERO, _ZERO)
        for variable, (slope, _, _) in self.derivatives.items():
            side, rate = box[variable], evaluator.interval(slope, known)
            point = side.low if rate.low >= _ZERO else side.high if rate.high <= _ZERO else (side.low + side.high) / 2
            point = min(max(point.mid(), side.low), side.high)
            if not point.is_finite():
                return False
            centre[variable] = Interval(point, point)
            change = _add(change, _multiply(rate, _between(side.low - point, side.high - point)))
        return self._decides(_add(evaluator.interval(self.gap, centre), change))


def bounded_box(variables: Sequence[Var], premises: Sequence[Theorem], evaluator: Evaluator) -> dict[Term, Interval]:
    """The box that premises such as `1/2 <= x` and `x < log(3)` give to the variables."""
    box: dict[Term, Interval] = dict.fromkeys(variables, LINE)
    for premise in premises:
        bound = Comparison(premise.conclusion)
        if bound.relation not in (">=", ">") or (bound.low in box) == (bound.high in box):
            raise RuleError("enclose", "a premise does not bound one of the variables", premise.conclusion)
        if bound.high in box:
            side = box[bound.high]
            box[bound.high] = Interval(max(side.low, evaluator.interval(bound.low, {}).low), side.high)
        else:
            side = box[bound.low]
            box[bound.low] = Interval(side.low, min(side.high, evaluator.interval(bound.high, {}).high))
    if not all(side.low <= side.high for side in box.values()):
        raise RuleError("enclose", "the box is empty")
    return box


@rule("term", ["variable"], ["step"], "natural", [("natural", "rational")])
def enclose(
    goal: Term,
    variables: Sequence[Var] = (),
    premises: Sequence[Theorem] = (),
    precision: int = 64,
    tree: Sequence[tuple[int, fmpq]] = (),
) -> Theorem:
    """Derive the comparison `goal` if it holds on each cell of the box that the premises give to the variables.

    `tree` lists the cuts in preorder, lower half first: `(i, c)` cuts at `c` along the `i`-th variable, counted
    from 1, and `(0, 0)` leaves a cell whole. Cells past the end of the list are left whole.
    """
    comparison, evaluator = Comparison(goal, variables), Evaluator(precision)
    cuts = iter(tree)
    with working_precision(precision):
        cells = [bounded_box(variables, premises, evaluator)]
        while cells:
            cell, (axis, position) = cells.pop(), next(cuts, (0, fmpq(0)))
            if axis:
                side, cut = cell[variables[axis - 1]] if 0 < axis <= len(variables) else None, arb(position).mid()
                if side is None or not side.low < cut < side.high:
                    raise RuleError("enclose", "a cut does not pass through its cell")
                spend(4 * len(cell))
                for half in (Interval(cut, side.high), Interval(side.low, cut)):
                    cells.append({**cell, variables[axis - 1]: half})
            elif not comparison.holds(cell, evaluator):
                raise RuleError("enclose", "the enclosure of a cell does not show the comparison", goal)
    return derive("enclose", (goal, tuple(variables), tuple(premises), precision, tuple(tree)), goal, premises)
