"""One way for a claim to fail, as a landscape: where its points lie, and how near each comes to a counterexample."""

from collections.abc import Sequence
from functools import cache, cached_property

from flint import arb, fmpq

from certify.kernel import symbols as s
from certify.kernel.normal import ONE, ZERO
from certify.kernel.terms import Num, Term, app, number
from certify.kernel.types import INT, REAL
from certify.provers.claims.evaluation import (
    Number,
    Program,
    evaluate,
    floor,
    is_operation,
    precision,
    scalar_subterms,
    sign,
)
from certify.provers.claims.region import Axis, Comparison, layout
from certify.provers.claims.solving import negative
from certify.provers.expressions import ONE_TERM, replace, value_of

Choice = fmpq | Term  # the value of one unknown: a rational, or a real term in the earlier unknowns
Point = dict[Term, Term]  # a closed term for each unknown
Score = tuple[int, arb]  # higher is nearer to a counterexample: first the tier, then the margin within it

NOWHERE, OUTSIDE, INSIDE = range(3)  # tiers: no value; a constraint fails; all of them hold
HALF = fmpq(1, 2)


class Terrain:
    """The points where `target` holds, sought by satisfying `constraints` and pushing towards `aim`."""

    def __init__(
        self,
        unknowns: Sequence[Term],
        target: Term,
        constraints: Sequence[Comparison],
        domain: Sequence[Comparison],
        aim: Comparison,
        confine: bool,
    ) -> None:
        """`domain` holds constraints that rarely bind. With `confine`, the aim bounds the unknowns too."""
        self.aim = aim
        self.axes: list[Axis] = layout(
            unknowns, [*constraints, aim] if confine else constraints, [aim.gap, *[c.gap for c in domain]]
        )
        self.unknowns = [axis.unknown for axis in self.axes]
        self._constraints = [*constraints, *domain]
        self._target = Program(self.unknowns, [target, aim.gap])
        self._programs: dict[Term, Program] = {}
        self._scores: dict[Term, Program] = {}
        self.cost = 0.08 + self._target.size / 500 + len(unknowns) / 30  # of one evaluation, in units of work
        constants = [value_of(term) for term in scalar_subterms(target) if term.type is REAL and not term.free]
        self.digits = min(1000, max([0, *[value.height_bits() * 3 // 10 for value in constants if value]]))

    def holds(self, values: Sequence[Number]) -> bool:
        return self._target(values)[0] is True

    def gap(self, values: Sequence[Number]) -> Number:
        gap: Number = self._target(values)[1]
        return gap

    def values(self, choices: Sequence[Choice]) -> list[Number] | None:
        """The numbers chosen, unless an integer is given something else."""
        values: list[Number] = []
        for axis, choice in zip(self.axes, choices, strict=True):
            value = self.value(choice, values)
            if axis.integer:
                whole = floor(value + HALF)
                rounded = isinstance(choice, Term) and choice.symbol is s.TO_REAL
                if not rounded and not (isinstance(whole, fmpq) and sign(value - whole) == 0):
                    return None
                value = whole
            values.append(value)
        return values

    def value(self, choice: Choice, earlier: Sequence[Number]) -> Number:
        if isinstance(choice, fmpq):
            return choice
        if choice not in self._programs:
            self._programs[choice] = Program(self.unknowns, [choice])
        value: Number = self._programs[choice](earlier)[0]
        return value

    def bits(self, choices: Sequence[Choice]) -> int:
        """A precision that should tell the two sides apart at this point."""
        height = max([0, *[choice.height_bits() for choice in choices if isinstance(choice, fmpq)]])
        return min(256 + 8 * height + 8 * self.digits, 4096 + 2 * height)

    def accepts(self, choices: Sequence[Choice], ties: bool = False) -> bool:
        """Whether the target seems to hold. With `ties`, it may do so by sides too close to tell apart."""
        with precision(self.bits(choices) * (4 if ties else 1)):
            values = self.values(choices)
            if values is None:
                return False
            holds, gap = self._target(values)
            return holds is True and (ties or sign(gap) != 0 or gap == 0 or self.aim.relation == "==")

    def point(self, choices: Sequence[Choice]) -> Point:
        with precision(self.bits(choices)):
            values = self.values(choices) or []
        point: Point = {}
        for unknown, choice, value in zip(self.unknowns, choices, values, strict=True):
            if isinstance(value, fmpq):
                point[unknown] = number(value, unknown.type)
            elif isinstance(choice, Term):
                term = tidy(replace(choice, point))
                point[unknown] = (
                    term if unknown.type is REAL else term.args[0] if term.symbol is s.TO_REAL else s.FLOOR(term)
                )
        return point

    @cached_property
    def scales(self) -> list[Term]:
        """Things to measure the aim's gap against. The right one turns a narrow failure into a wide valley."""
        high, _, low = self.aim
        parts = [part for side in (high, low) for part in _summands(side)]
        total: Term = s.ABS(parts[0])
        for part in parts[1:]:
            total = s.ADD(total, s.ABS(part))
        gap = self.aim.gap
        constants = [t for t in scalar_subterms(gap) if isinstance(t, Num) and t.type is REAL and t.value]
        constants.sort(key=lambda constant: -constant.value.height_bits())
        nudged = [s.SUB(gap, replace(gap, {c: number(c.value * fmpq(1001, 1000))})) for c in constants[:2]]
        return [s.ADD(s.ABS(high), s.ABS(low)), *nudged, ONE_TERM, total, *[part for part in parts if part.free][:6]]

    def score(self, values: Sequence[Number], scale: Term) -> Score:
        if scale not in self._scores:
            terms = [side for c in (self.aim, *self._constraints) for side in (c.high, c.low)]
            self._scores[scale] = Program(self.unknowns, [scale, *terms])
        size, high, low, *sides = self._scores[scale](values)
        shortfall = None
        for (_, relation, _), a, b in zip(self._constraints, sides[::2], sides[1::2], strict=True):
            if not a > b or relation == "==":
                side = sign(a - b)
                if side is None:
                    return NOWHERE, arb(0)
                if side not in _SIGNS[relation]:
                    shortfall = arb(abs(a - b) / (abs(a) + abs(b) + 1)) + (0 if shortfall is None else shortfall)
        if shortfall is not None:
            return OUTSIDE, (-shortfall).mid()
        gap = arb(high - low)
        margin = {"==": -abs(gap), "!=": abs(gap)}.get(self.aim.relation, gap) / abs(size)
        return (INSIDE, margin.mid()) if margin.is_finite() and margin.rel_accuracy_bits() > 8 else (NOWHERE, arb(0))


_SIGNS = {">=": (0, 1), ">": (1,), "==": (0,), "!=": (-1, 1)}


def _summands(term: Term, levels: int = 6) -> list[Term]:
    if term.symbol not in (s.ADD, s.SUB) or not levels:
        return [term]
    return [part for arg in term.args for part in _summands(arg, levels - 1)]


@cache
def tidy(term: Term) -> Term:
    """A closed term with its rational parts worked out."""
    if not term.args or not is_operation(term):
        return term
    args = [tidy(arg) for arg in term.args]
    if term.symbol is s.IF:
        return args[1] if evaluate(args[0], 1024) else args[2]
    if term.type is INT or all(isinstance(arg, Num) for arg in args):
        value = evaluate(app(term.head, *args), 16384 if term.type is INT else 64)
        if isinstance(value, fmpq):
            return number(value, term.type)
    if term.symbol is s.SUB and (args[1].symbol is s.NEG or (isinstance(args[1], Num) and args[1].value < 0)):
        return tidy(s.ADD(args[0], negative(args[1])))
    if term.symbol is s.SUB and args[0] is number(0):
        return s.NEG(args[1])
    values = [arg.value if isinstance(arg, Num) else None for arg in args]
    if (term.symbol, values[0]) in ((s.ADD, ZERO), (s.MUL, ONE)):
        return args[1]
    if (term.symbol, values[-1]) in ((s.ADD, ZERO), (s.SUB, ZERO), (s.MUL, ONE), (s.DIV, ONE)):
        return args[0]
    return app(term.head, *args)
