"""One variable: the line is cut until on each piece the goal or a fact is refuted by its Bernstein coefficients."""

from flint import fmpq, fmpq_poly

from certify.kernel.normal import ONE
from certify.provers.ground.facts import DENIAL, Fact, Part, Split, by_denial, deduce, is_positive, vanishing
from certify.provers.ground.frame import Poly, number_in, variables
from certify.provers.ground.prover import Prover
from certify.provers.rationals import simplest_between

End = tuple[fmpq, Fact[Poly]] | None  # the lower end of a piece is open, and the upper one closed
_PIECES = 400


class _Line:
    def __init__(self, prover: Prover, variable: int, p: Poly, strict: bool) -> None:
        self.prover, self.p, self.relation = prover, p, ">" if strict else ">="
        self.x, self.pieces = prover.frame.generators[variable], 0
        system = prover.system
        facts = [fact for fact in (*system.facts, *system.equations) if variables(fact.polynomial) == [variable]]
        facts += [fact.turned(-fact.polynomial) for fact in facts if fact.relation == "=="]
        self.claims = [
            (fact, fmpq_poly([-number_in(c) for c in prover.frame.coefficients(q, variable)]), is_strict)
            for fact, q, is_strict in [*[(f, f.polynomial, f.strict) for f in facts], (DENIAL, -p, not strict)]
        ]
        self.corners = sorted({-q[0] / q[1] for _, q, _ in self.claims if q.degree() == 1})

    def _refuted(self, low: End, high: End) -> list[Part] | None:
        """A contradiction on a piece, where the opposite `q` of some claim has no negative coefficient."""
        for fact, q, strict in self.claims:
            degree = q.degree()
            if low and high:
                inside = q(fmpq_poly([low[0], high[0] - low[0]]))
                flipped = fmpq_poly([inside[degree - i] for i in range(degree + 1)])(fmpq_poly([1, 1]))
                series = [flipped[degree - i] / (high[0] - low[0]) ** degree for i in range(degree + 1)]
                terms = [(c, [low[1]] * i + [high[1]] * (degree - i)) for i, c in enumerate(series)]
            elif end := low or high:
                shifted = q(fmpq_poly([end[0], 1 if low else -1]))
                terms = [(shifted[i], [end[1]] * i) for i in range(degree + 1)]
            else:
                return None
            parts = [Part(weight, factors) for weight, factors in terms if weight]
            if all(part.weight > 0 for part in parts) and (strict or is_positive(parts)):
                return [Part(ONE, [fact]), *parts]
        return None

    def _cut(self, low: End, high: End) -> fmpq:
        corners = [c for c in self.corners if (not low or low[0] < c) and (not high or c < high[0])]
        if corners:
            return corners[0]
        if low and high:
            return simplest_between((2 * low[0] + high[0]) / 3, (low[0] + 2 * high[0]) / 3)
        if low:
            return fmpq(max(2 * low[0], low[0] + 1).floor()) if low[0] >= 0 else fmpq(0)
        return fmpq(min(2 * high[0], high[0] - 1).ceil()) if high and high[0] <= 0 else fmpq(0)

    def prove(self, low: End, high: End) -> Fact[Poly] | None:
        write = self.prover.frame.write
        self.pieces += 1
        self.prover.search.spend(1 + len(self.claims) // 4)
        if parts := self._refuted(low, high) or (high and self._at_end(high)):
            return by_denial(self.p, self.relation, parts, write)
        if self.pieces > _PIECES:
            return None
        cut = self._cut(low, high)
        if all(q(cut) < 0 or (not strict and not q(cut)) for _, q, strict in self.claims):
            return None
        split = Split(self.x - cut, cut - self.x, write)
        right = self.prove((cut, split.positive), high)
        left = right and self.prove(low, (cut, split.otherwise))
        return right and left and split.join(right, left)

    def _at_end(self, high: tuple[fmpq, Fact[Poly]]) -> list[Part] | None:
        """A contradiction where a fact allows only the upper end of the piece, and another claim fails there."""
        gap = high[1].polynomial
        pin = next(
            (f for f, q, _ in self.claims if f is not DENIAL and q.degree() == 1 and q[1] < 0 and not q(high[0])), None
        )
        for fact, q, strict in self.claims if pin else ():
            if pin and ((value := q(high[0])) > 0 or (strict and not value)):
                ratio = -number_in(pin.polynomial / gap)
                back = deduce(-gap, [Part(1 / ratio, [pin])], self.prover.frame.write)
                claim = -self.p if fact is DENIAL else fact.polynomial
                zero = vanishing(high[1], back, self.prover.frame.write)
                return [Part(ONE, [fact]), Part(-ONE, [zero], [(claim + value) / gap])]
        return None


def by_subdivision(prover: Prover, p: Poly, strict: bool) -> Fact[Poly] | None:
    held = variables(p)
    if len(held) != 1:
        return None
    return _Line(prover, held[0], p, strict).prove(None, None)
