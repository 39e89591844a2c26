"""Fast evaluation of scalar terms at a point, in exact rationals where it can and in balls elsewhere.

This only guides the search. A ball that holds zero is guessed to be zero, and the kernel checks what is found.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from flint import arb, ctx, fmpq

from certify.kernel import symbols as s
from certify.kernel.normal import ONE, ZERO
from certify.kernel.terms import Num, Symbol, Term
from certify.kernel.types import INT, PROP, REAL

Number = fmpq | arb
Truth = bool | None  # None where a value is undefined or too large to tell

NO_VALUE = arb("nan")
_EXACT_BITS = 4096  # a power with more bits than this is taken in balls
_LARGE = arb(2) ** 100_000
precision = ctx.workprec  # `with precision(bits):`


def sign(x: Number) -> int | None:
    if x > 0:
        return 1
    if x < 0:
        return -1
    return 0 if isinstance(x, fmpq) or x.is_finite() else None


def is_finite(x: Number) -> bool:
    return isinstance(x, fmpq) or x.is_finite()


def rational(x: Number) -> fmpq | None:
    """The midpoint of `x`, unless it is too large or too small to write out."""
    if isinstance(x, fmpq):
        return x
    if not x.is_finite():
        return None
    mantissa, exponent = x.mid().man_exp()
    return mantissa * fmpq(2) ** int(exponent) if abs(exponent) < 50_000 else None


def floor(x: Number) -> Number:
    if isinstance(x, fmpq):
        return fmpq(x.floor())
    if not abs(x) < _LARGE or not x.rad() < 0.25:
        return x + arb(0, 1)
    return fmpq(x.upper().floor().unique_fmpz() or 0)


def ceil(x: Number) -> Number:
    return -floor(-x)


def _divide(x: Number, y: Number) -> Number:
    return NO_VALUE if isinstance(y, fmpq) and not y else x / y


def _power(x: Number, y: Number) -> Number:
    side = sign(x)
    if side is None:
        return NO_VALUE
    if side == 0:
        growth = sign(y)
        return ONE if growth == 0 else x * ZERO if growth == 1 else NO_VALUE
    if isinstance(x, fmpq) and isinstance(y, fmpq) and y.q < 64 and x.height_bits() * abs(y.p) < _EXACT_BITS:
        if y.q == 1:
            return x ** int(y.p)
        if side > 0 and (root := fmpq(x.p.root(int(y.q)), x.q.root(int(y.q)))) ** int(y.q) == x:
            return root ** int(y.p)
    return arb(x) ** y


def _sqrt(x: Number) -> Number:
    if isinstance(x, fmpq):
        return x.sqrt() if x.p.is_square() and x.q.is_square() else arb(x).sqrt()
    return x.sqrt() if x > 0 or sign(x) != 0 else x.nonnegative_part().sqrt()


def _smooth(function: Callable[[arb], arb], at: fmpq, value: fmpq) -> Callable[[Number], Number]:
    """`function`, whose one rational value at a rational point is `value`."""
    return lambda x: (value if x == at else function(arb(x))) if isinstance(x, fmpq) else function(x)


def _maximum(x: Number, y: Number) -> Number:
    return x if x >= y else y if y >= x else arb(x).max(arb(y))


def _comparison(*signs: int) -> Callable[[Number, Number], Truth]:
    def holds(x: Number, y: Number) -> Truth:
        side = sign(x - y)
        return None if side is None else side in signs

    return holds


def _not(p: Truth) -> Truth:
    return None if p is None else not p


def _and(p: Truth, q: Truth) -> Truth:
    return False if p is False or q is False else p and q


_OPERATIONS: dict[Symbol | None, Callable[..., Any]] = {
    s.ADD: operator.add,
    s.SUB: operator.sub,
    s.MUL: operator.mul,
    s.NEG: operator.neg,
    s.ABS: abs,
    s.DIV: _divide,
    s.POW: _power,
    s.RPOW: _power,
    s.MAX: _maximum,
    s.MIN: lambda x, y: -_maximum(-x, -y),
    s.FLOOR: floor,
    s.CEIL: ceil,
    s.TO_REAL: lambda x: x,
    s.SQRT: _sqrt,
    s.EXP: _smooth(arb.exp, ZERO, ONE),
    s.LOG: _smooth(arb.log, ONE, ZERO),
    s.COSH: _smooth(arb.cosh, ZERO, ONE),
    s.SINH: _smooth(arb.sinh, ZERO, ZERO),
    s.TANH: _smooth(arb.tanh, ZERO, ZERO),
    s.PI: arb.pi,
    s.IF: lambda condition, x, y: NO_VALUE if condition is None else x if condition else y,
    s.EQ: _comparison(0),
    s.LE: _comparison(-1, 0),
    s.LT: _comparison(-1),
    s.GE: _comparison(0, 1),
    s.GT: _comparison(1),
    s.NOT: _not,
    s.AND: _and,
    s.OR: lambda p, q: _not(_and(_not(p), _not(q))),
    s.IMPLIES: lambda p, q: _not(_and(p, _not(q))),
    s.TRUE.symbol: lambda: True,
    s.FALSE.symbol: lambda: False,
}


def is_operation(term: Term) -> bool:
    """Whether the value of `term` follows from those of its arguments."""
    scalar = all(part.type in (REAL, INT, PROP) for part in (term, *term.args))
    return scalar and (isinstance(term, Num) or term.symbol in _OPERATIONS)


def scalar_subterms(*terms: Term) -> list[Term]:
    """The distinct subterms that evaluation meets, outermost and leftmost first."""
    found: dict[Term, None] = {}
    pending = list(reversed(terms))
    while pending:
        term = pending.pop()
        if term not in found:
            found[term] = None
            pending += reversed(term.args) if is_operation(term) else ()
    return list(found)


def leaves(*terms: Term) -> list[Term]:
    """The variables and the opaque subterms, in order of appearance."""
    return [term for term in scalar_subterms(*terms) if not is_operation(term)]


class Program:
    """Evaluates `outputs` from the values of `inputs`, each shared subterm once."""

    def __init__(self, inputs: Sequence[Term], outputs: Sequence[Term]) -> None:
        self._slots = {term: slot for slot, term in enumerate(inputs)}
        self._start: list[Any] = [NO_VALUE] * len(inputs)
        self._steps: list[Callable[[list[Any]], None]] = []
        self._outputs = [self._slot(term) for term in outputs]
        self.size = len(self._steps)

    def _slot(self, term: Term) -> int:
        if term.symbol is s.TO_REAL:
            return self._slot(term.args[0])
        if term not in self._slots:
            sources = [self._slot(arg) for arg in term.args]
            target = self._slots[term] = len(self._start)
            self._start.append(term.value if isinstance(term, Num) else NO_VALUE)
            if not isinstance(term, Num):
                self._steps.append(_step(_operation(term), target, sources))
        return self._slots[term]

    def __call__(self, inputs: Sequence[Number]) -> list[Any]:
        values = self._start.copy()
        values[: len(inputs)] = inputs
        for step in self._steps:
            step(values)
        return [values[slot] for slot in self._outputs]


def _operation(term: Term) -> Callable[..., Any]:
    if term.symbol is s.EQ and term.args[0].type is PROP:
        return lambda p, q: None if None in (p, q) else p == q
    if term.symbol is s.IF and term.type is PROP:
        return lambda condition, p, q: None if condition is None else p if condition else q
    return _OPERATIONS[term.symbol]


def _step(operation: Callable[..., Any], target: int, sources: list[int]) -> Callable[[list[Any]], None]:
    first, second = [*sources, 0, 0][:2]

    def unary(values: list[Any]) -> None:
        values[target] = operation(values[first])

    def binary(values: list[Any]) -> None:
        values[target] = operation(values[first], values[second])

    def other(values: list[Any]) -> None:
        values[target] = operation(*[values[source] for source in sources])

    return {1: unary, 2: binary}.get(len(sources), other)


def evaluate(term: Term, bits: int = 256) -> Any:
    """The number or the truth value of a closed term."""
    with precision(bits):
        return Program((), [term])(())[0]
