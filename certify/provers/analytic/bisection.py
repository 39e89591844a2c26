"""Bisection with mean-value forms, and the cuts that keep it away from touching points, poles and infinity."""

from collections.abc import Iterator
from functools import partial

from flint import arb, fmpq

from certify.kernel import symbols as s
from certify.kernel.errors import RuleError
from certify.kernel.intervals import Box, Comparison, Evaluator, Interval, bounded_box, enclose, working_precision
from certify.kernel.logic import assume
from certify.kernel.terms import Term, Var, number, substitute, subterms
from certify.kernel.theorem import Theorem
from certify.provers.analytic import polynomials as poly
from certify.provers.analytic.agenda import Move, StuckError
from certify.provers.analytic.cases import split
from certify.provers.analytic.constants import is_moderate, magnitude, rounded
from certify.provers.analytic.domain import Domain
from certify.provers.analytic.facts import Fact
from certify.provers.analytic.shapes import is_polynomial, weight
from certify.provers.derived import restate
from certify.provers.rationals import simplest_between

_PRECISION = 128
_DEPTH = 44
_FEW_CELLS, _CELLS = 100, 1500
_NEAR = arb(2) ** -24  # a cell this close to an end shows whether the end is a touching point


class _Cells:
    """A goal, to be tested on parts of the box around a domain."""

    def __init__(self, domain: Domain, goal: Fact) -> None:
        self.domain, self.goal, self.variables = domain, goal, poly.variables_of(goal.term)
        self.limits = [bound for v in self.variables for bound in domain.projected([v]).domain.bounds(v)]
        self.cost = 1 + sum(1 for _ in subterms(goal.term)) * len(self.variables) // 16
        self.comparison, self.evaluator = Comparison(goal.proposition, self.variables), Evaluator(_PRECISION)
        self.premises = [(s.GE if bound.side > 0 else s.LE)(bound.variable, bound.value) for bound in self.limits]
        with working_precision(_PRECISION):
            self.box = bounded_box(self.variables, [assume(premise) for premise in self.premises], self.evaluator)

    def holds(self, cell: Box) -> bool:
        self.domain.search.spend(self.cost)
        with working_precision(_PRECISION):
            try:
                return self.comparison.holds(cell, self.evaluator)
            except RuleError:
                return False

    def is_easy_at(self, variable: Var, side: int) -> bool:
        """Whether bisection gets through at the lower (1) or upper (-1) end of the variable's range."""
        end, other = self.box[variable][::side]
        if not end.is_finite():
            return self.holds({**self.box, variable: Interval(*(end, -side * arb(2) ** 40)[::side])})
        step = _NEAR * (abs(other - end) if other.is_finite() else 1 + abs(end))
        return self.holds({**self.box, variable: Interval(*(end, (end + side * step).mid())[::side])})

    def tree(self, cells: int) -> list[tuple[int, fmpq]] | Box:
        """The cuts, or a cell at which the search gave up."""
        cuts: list[tuple[int, fmpq]] = []
        pending: list[tuple[Box, int]] = [(self.box, 0)]
        while pending:
            cell, depth = pending.pop()
            if self.holds(cell):
                cuts.append((0, fmpq(0)))
                continue
            axis = depth % len(self.variables)
            variable = self.variables[axis]
            cut = middle(cell[variable])
            if cut is None or depth > _DEPTH or len(cuts) > cells:
                return cell
            cuts.append((axis + 1, cut))
            low, high = cell[variable]
            pending += [
                ({**cell, variable: half}, depth + 1) for half in (Interval(arb(cut), high), Interval(low, arb(cut)))
            ]
        return cuts

    def prove(self, cuts: list[tuple[int, fmpq]]) -> Theorem:
        premises = [self.domain.prove_condition(premise) for premise in self.premises]
        stated = [restate(proof, premise) for proof, premise in zip(premises, self.premises, strict=True)]
        return enclose(self.goal.proposition, self.variables, stated, _PRECISION, cuts if len(cuts) > 1 else ())


def middle(side: Interval) -> fmpq | None:
    """A short dyadic number well inside the interval, on a logarithmic scale if that is wide."""
    low, high = side
    if low < 0 < high and not (low.is_finite() and high.is_finite()):
        return fmpq(0)
    if high <= 0:
        mirrored = middle(Interval(-high, -low))
        return mirrored and -mirrored
    if not is_moderate(low) or (high.is_finite() and not is_moderate(high)):
        return None
    if not high.is_finite():
        return rounded(2 * low + 1 + low * low / 4, 2, up=True)
    centre = (low * high).sqrt() if low > 0 and high > 16 * low else (low + high) / 2
    spread = magnitude(centre) - magnitude(high - low) if not centre.is_zero() else 0
    cut = rounded(centre, max(spread, 0) + 4)
    return cut if low < arb(cut) < high and cut.height_bits() < _PRECISION // 2 else None


def _region(cell: Box) -> str:
    ends = {variable: [f"{float(end):.5g}" for end in side] for variable, side in cell.items()}
    if all(low == high for low, high in ends.values()):
        return "a neighbourhood of " + ", ".join(f"{variable} = {low}" for variable, (low, _) in ends.items())
    return ", ".join(f"{variable} in [{low}, {high}]" for variable, (low, high) in ends.items())


def by_bisection(domain: Domain, goal: Fact, budget: int) -> Theorem:
    """In one variable, a rational touching point at which bisection stalls becomes a split."""
    cells = _Cells(domain, goal)
    variable, single = cells.variables[0], len(cells.variables) == 1
    for side in (1, -1) if single else ():
        if not cells.is_easy_at(variable, side):
            end = cells.box[variable][::side][0]
            domain.note(f"bisection left {_region({variable: Interval(end, end)})} open", variable)
            raise StuckError
    found = cells.tree(budget if single or all(end.is_finite() for side in cells.box.values() for end in side) else 0)
    if isinstance(found, list):
        return cells.prove(found)
    if budget > _FEW_CELLS and found is not cells.box:
        domain.note(f"bisection left {_region(found)} open", *cells.variables)
    if single and all(map(is_moderate, found[variable])):
        centre = rounded(found[variable].low, 60)
        for digits in (1, 2, 4, 6):
            point = number(simplest_between(centre - fmpq(1, 10**digits), centre + fmpq(1, 10**digits)))
            if domain.samples.vanishes(substitute(goal.term, {variable: point})):
                return split(domain, goal, s.SUB(variable, point))
    raise StuckError


def briefly(domain: Domain, goal: Fact) -> Iterator[Move]:
    if len(goal.term.free) == 1 and not is_polynomial(goal.term):
        yield Move(0, "bisection", partial(by_bisection, domain, goal, _FEW_CELLS))


def thoroughly(domain: Domain, goal: Fact) -> Iterator[Move]:
    """In several variables, only where the sides stay apart."""
    if len(goal.term.free) == 1:
        yield Move(0 if is_polynomial(goal.term) else 14, "bisection", partial(by_bisection, domain, goal, _CELLS))
    elif 1 < len(goal.term.free) <= 3 and all(value > 1e-5 for value in domain.samples.values(goal.term)):
        yield Move(weight(goal.term) + 4, "bisection", partial(by_bisection, domain, goal, _CELLS // 3))


def cut_near_end(domain: Domain, goal: Fact, function: Term, slope: Term) -> Iterator[Term]:
    """For each end at which bisection fails: a cut, between which and the end the function is usefully monotone."""
    cells, samples = _Cells(domain, goal), domain.samples
    (variable,) = cells.variables
    rows = zip(samples.values(variable), samples.signs(slope), strict=True)
    points = sorted(((x.mid(), sign) for x, sign in rows if sign), key=lambda row: row[0])
    for side in (1, -1):
        inward = points[::side]
        run = next((index for index, (_, sign) in enumerate(inward) if sign != inward[0][1]), 0)
        if run == 0 or cells.is_easy_at(variable, side):
            continue
        ends = [bound.value for bound in cells.limits if bound.side == side]
        if inward[0][1] == side and not any(samples.holds(substitute(function, {variable: end})) for end in ends):
            continue
        end, last = cells.box[variable][::side][0], inward[run - 1][0]
        safe = end + (last - end) * 0.8 if end.is_finite() else last - side * (abs(last) + 1) / 4
        if (cut := middle(Interval(*sorted((safe.mid(), last))))) is not None:
            yield s.SUB(variable, number(cut))
