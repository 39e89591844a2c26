"""A conjunction of comparisons, laid out so that points can be drawn in it, on its edges and at its landmarks.

The unknowns are put in an order. Each then has, as functions of the earlier ones, bounds from the constraints that are
linear in it, or values from an equation, and landmarks: where some other constraint or subterm changes its nature.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

from certify.kernel import symbols as s
from certify.kernel.normal import is_numeric, meaning
from certify.kernel.terms import Term, number
from certify.kernel.types import INT
from certify.provers.claims.evaluation import (
    Number,
    Program,
    ceil,
    floor,
    is_finite,
    is_operation,
    leaves,
    scalar_subterms,
    sign,
)
from certify.provers.claims.solving import as_real, linear, minus, occurs, roots
from certify.provers.expressions import COMPARISONS, ONE_TERM, ZERO_TERM, replace, value_of

_BRANCHES = 24
_CONSTRAINTS = 40
_FEATURES = 100
_LANDMARKS = 16


class Comparison(NamedTuple):
    """`high relation low` between real terms, where `relation` is one of `>=`, `>`, `==` and `!=`."""

    high: Term
    relation: str
    low: Term

    @property
    def gap(self) -> Term:
        return self.high if self.low is ZERO_TERM else s.SUB(self.high, self.low)


def branches(proposition: Term) -> list[list[Comparison]]:
    """Some of the ways in which the proposition can hold."""
    return _branches(proposition, True)


def _branches(proposition: Term, holds: bool) -> list[list[Comparison]]:
    symbol, args = proposition.symbol, proposition.args
    if symbol is s.NOT:
        return _branches(args[0], not holds)
    if symbol in (s.AND, s.OR, s.IMPLIES):
        left, right = _branches(args[0], holds != (symbol is s.IMPLIES)), _branches(args[1], holds)
        joined = (p + q for p in left for q in right) if (symbol is s.AND) == holds else iter(left + right)
        return list(islice(joined, _BRANCHES))
    if symbol not in COMPARISONS or not is_numeric(args[0]):
        return [[]] if (proposition is not s.FALSE) == holds else []
    first, second = map(as_real, args)
    if symbol is s.EQ:
        return [[Comparison(first, "==" if holds else "!=", second)]]
    high, low = (first, second) if (symbol in (s.GE, s.GT)) == holds else (second, first)
    return [[Comparison(high, ">=" if (symbol in (s.GE, s.LE)) == holds else ">", low)]]


def _pieces(comparison: Comparison) -> Iterator[Comparison]:
    """An equivalent conjunction, with an outer `abs`, `min` or `max` taken apart."""
    high, relation, low = comparison
    if relation in (">=", ">") and high.symbol is s.MIN:
        for arg in high.args:
            yield from _pieces(Comparison(arg, relation, low))
    elif relation in (">=", ">") and low.symbol in (s.MAX, s.ABS):
        for arg in low.args if low.symbol is s.MAX else (low.args[0], s.NEG(low.args[0])):
            yield from _pieces(Comparison(high, relation, arg))
    else:
        yield comparison


class Mark(NamedTuple):
    """A value, and a real term in the earlier unknowns that has it."""

    value: Number
    term: Term


class Range(NamedTuple):
    """Where one unknown may lie. An end that is None is infinite."""

    low: Mark | None
    high: Mark | None
    landmarks: list[Mark]


class _Bound(NamedTuple):
    slope: Term
    root: Term
    strict: bool


class Axis:
    """One unknown. If it is `solved`, its landmarks are the solutions of an equation."""

    def __init__(
        self, unknown: Term, earlier: Sequence[Term], bounds: list[_Bound], landmarks: list[Term], solved: bool
    ) -> None:
        self.unknown, self.solved, self.integer = unknown, solved, unknown.type is INT
        self._bounds, self._landmarks = bounds, landmarks
        self._bounds_at = Program(earlier, [term for bound in bounds for term in (bound.slope, bound.root)])
        self._landmarks_at = Program(earlier, landmarks)

    def range(self, earlier: Sequence[Number], landmarks: bool = False) -> Range:
        low = high = None
        values = self._bounds_at(earlier)
        for bound, slope, root in zip(self._bounds, values[::2], values[1::2], strict=True):
            side = sign(slope)
            if not side or not is_finite(root):
                continue
            if self.integer:
                root = side * (floor(side * root) + 1 if bound.strict else ceil(side * root))
            if side > 0 and (low is None or root > low.value):
                low = Mark(root, bound.root)
            elif side < 0 and (high is None or root < high.value):
                high = Mark(root, bound.root)
        marks = zip(self._landmarks_at(earlier), self._landmarks, strict=True) if landmarks or self.solved else ()
        inside = [
            Mark(value, term)
            for value, term in marks
            if is_finite(value) and not (low and value < low.value) and not (high and value > high.value)
        ]
        return Range(low, high, inside)


def layout(unknowns: Sequence[Term], constraints: Sequence[Comparison], features: Sequence[Term]) -> list[Axis]:
    """The axes of the region where `constraints` hold. The roots of `features` become landmarks."""
    pending = [piece for constraint in constraints for piece in _pieces(constraint)]
    features = [*features, *[constraint.gap for constraint in pending]]
    features += [kink for subterm in scalar_subterms(*features) for kink in _kinks(subterm)]
    features = list({meaning(feature): feature for feature in features}.values())[:_FEATURES]
    left = list(unknowns)
    found: list[tuple[Term, list[_Bound], list[Term], bool]] = []
    while left:  # the last unknown is chosen first, and eliminated
        unknown = min(reversed(left), key=lambda candidate: _awkwardness(candidate, pending))
        left.remove(unknown)
        own = [constraint for constraint in pending if occurs(unknown, constraint.gap)]
        pending = [constraint for constraint in pending if constraint not in own]
        bounds = [bound for constraint in own if (bound := _bound(constraint, unknown))]
        equations = [c for c in own if c.relation == "==" and roots(c.gap, unknown)]
        equation = min(equations, key=lambda c: len(roots(c.gap, unknown)), default=None)
        solutions = roots(equation.gap, unknown) if equation else []
        if len(solutions) == 1 or len(equations) > 1:
            value = {as_real(unknown): solutions[0]}
            moved = [c._replace(high=replace(c.high, value), low=replace(c.low, value)) for c in own if c != equation]
            pending += [constraint for constraint in moved if not occurs(unknown, constraint.gap)]
            features = [replace(feature, value) for feature in features]
        elif not solutions:
            pending += _shadow(bounds)
        pending = [constraint for constraint in pending if value_of(constraint.gap) is None][:_CONSTRAINTS]
        found.append((unknown, bounds, solutions or _landmarks(unknown, features), bool(solutions)))
        features = [feature for feature in features if not occurs(unknown, feature)]
    axes: list[Axis] = []
    for unknown, bounds, landmarks, solved in reversed(found):
        axes.append(Axis(unknown, [axis.unknown for axis in axes], bounds, landmarks, solved))
    return axes


def _bound(constraint: Comparison, unknown: Term) -> _Bound | None:
    line = linear(constraint.gap, as_real(unknown)) if constraint.relation in (">=", ">") else None
    return line and _Bound(*line, constraint.relation == ">")


def _awkwardness(unknown: Term, constraints: Sequence[Comparison]) -> tuple[int, ...]:
    """Least for the unknown that is best fixed after all the others."""
    own = [constraint for constraint in constraints if occurs(unknown, constraint.gap)]
    for equation in (constraint for constraint in own if constraint.relation == "=="):
        if found := roots(equation.gap, unknown):
            rarely_whole = found[0].symbol is not s.TO_REAL and any(u.type is not INT for u in leaves(equation.gap))
            return 0, unknown.type is INT and rarely_whole, not linear(equation.gap, as_real(unknown))
    shared = [c for c in own if c.relation != "!=" and len(leaves(c.gap)) > 1]
    return 1, sum(not _bound(constraint, unknown) for constraint in shared), unknown.type is INT


def _shadow(bounds: Sequence[_Bound]) -> Iterator[Comparison]:
    """What the other unknowns must satisfy to leave room between the bounds."""
    signed = [(slope > 0, bound) for bound in bounds if (slope := value_of(bound.slope))]
    for (rising, first), (also_rising, second) in combinations(signed, 2):
        if rising != also_rising:
            low, high = (first, second) if rising else (second, first)
            yield Comparison(high.root, ">" if low.strict or high.strict else ">=", low.root)


def _kinks(term: Term) -> list[Term]:
    """Real terms at whose roots `term` does something special."""
    if not is_operation(term) or not term.args or not is_numeric(term.args[0]):
        return []
    symbol, first, last = term.symbol, as_real(term.args[0]), as_real(term.args[-1])
    if symbol in (s.MIN, s.MAX, *COMPARISONS):
        return [minus(first, last)]
    if symbol in (s.FLOOR, s.CEIL):
        return [minus(first, number(whole)) for whole in (0, 1, 2, 100)]
    if symbol is s.LOG:
        return [minus(first, ONE_TERM), first]
    return [last] if symbol is s.DIV else [first] if symbol in (s.ABS, s.SQRT, s.POW, s.RPOW, s.EXP) else []


def _landmarks(unknown: Term, features: Sequence[Term]) -> list[Term]:
    found = [root for feature in features if occurs(unknown, feature) for root in roots(feature, unknown)]
    return list({meaning(root): root for root in found}.values())[:_LANDMARKS]
