"""Sums of squares times products of facts, found by semidefinite programming and rounded to exact rationals.

Where the inequality is tight the Gram matrices are singular, and rounding would spoil them. Their ranges are then
recognised as rational subspaces, and the program is solved again inside those.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, islice
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from certify.kernel.normal import ONE
from certify.provers.ground.facts import Fact, Part, denied, proved_by
from certify.provers.ground.frame import Frame, Poly, variables
from certify.provers.ground.handelman import connected, monomials_up_to, products_up_to
from certify.provers.ground.prover import Prover

_LARGEST_BLOCK, _MOST_ENTRIES = 45, 2600
_REDUCTIONS = 5


class Block(NamedTuple):
    """`product`, which is `weight` times the factors, times a sum of squares of combinations of the `basis`."""

    product: Poly
    weight: fmpq
    factors: Sequence[Fact[Poly]]
    basis: Sequence[Poly]
    is_anchor: bool = False  # a positive product with a plain weight; those weights must add up to 1

    def entries(self) -> Iterator[tuple[int, int]]:
        return ((i, j) for j in range(len(self.basis)) for i in range(j + 1))


Multiple = tuple[Fact[Poly], Poly]  # an equation and a monomial


def by_squares(prover: Prover, p: Poly, strict: bool) -> Fact[Poly] | None:
    if p.is_constant():
        return None
    facts, equations, held = connected(prover.system, p)
    denial, frame = denied(-p, strict), prover.frame
    own = [fact for fact in facts if set(variables(fact.polynomial)) <= set(variables(p))]
    lowest = int(p.total_degree())
    highest = max([lowest, *[int(fact.polynomial.total_degree()) for fact in (*facts, *equations)]])
    attempts = [
        (own, [], variables(p), lowest, 0),
        *[(facts, equations, held, highest + more, more) for more in range(3)],
    ]
    for index, (inequalities, equalities, names, degree, slack) in enumerate(attempts):
        if index == 1 and (len(own), lowest, equations) == (len(facts), highest, []):
            continue
        polynomials = [fact.polynomial for fact in (denial, *inequalities, *equalities)]
        caps = [max(degrees) + slack for degrees in zip(*[q.degrees() for q in polynomials], strict=True)]
        caps = [cap + cap % 2 for cap in caps]
        blocks = list(_blocks(frame, [denial, *inequalities], names, degree + degree % 2 * (slack > 0), caps))
        multiples = [
            (equation, monomial)
            for equation in equalities
            for monomial in _monomials(frame, names, equation.polynomial, degree, caps, 1)
        ]
        blocks = _pruned(blocks, multiples, prover)
        if sum(len(block.basis) * (len(block.basis) + 1) // 2 for block in blocks) > _MOST_ENTRIES:
            return None
        if parts := _solve(blocks, multiples, prover):
            return proved_by(p, parts, denial, frame.write)
    return None


def _monomials(frame: Frame, names: Sequence[int], p: Poly, degree: int, caps: Sequence[int], times: int) -> list[Poly]:
    """The monomials whose power `times` can multiply `p` within the degrees allowed."""
    room, found = [cap - used for cap, used in zip(caps, p.degrees(), strict=True)], []
    for monomial in islice(monomials_up_to(names, int(degree - p.total_degree()) // times), 3000):
        if all(times * monomial.count(v) <= room[v] for v in names):
            found.append(frame.context.term(ONE, tuple(monomial.count(v) for v in range(frame.size))))
    return found


def _blocks(
    frame: Frame, facts: Sequence[Fact[Poly]], names: Sequence[int], degree: int, caps: Sequence[int]
) -> Iterator[Block]:
    for product, factors in products_up_to(facts, frame.one, degree, 400):
        repeats = len(factors) - len(set(factors))
        long = sum(len(factor.polynomial) > 1 for factor in factors)
        weight = 1 / max(map(abs, product.coeffs()), default=ONE)
        if all(factor.strict for factor in factors) and (not factors or factors[0] is facts[0] or not facts[0].strict):
            yield Block(product * weight, weight, factors, [frame.one], True)
        if not repeats and long <= 2 and len(factors) <= 4:
            yield Block(product * weight, weight, factors, _monomials(frame, names, product, degree, caps, 2)[:200])


def _pruned(blocks: Sequence[Block], multiples: Sequence[Multiple], prover: Prover) -> list[Block]:
    """Drop each basis monomial whose square gives a term that nothing could cancel."""
    free = {exponents for equation, monomial in multiples for exponents in (equation.polynomial * monomial).monoms()}
    blocks = [block for block in blocks if block.basis]
    while True:
        prover.search.spend(sum(len(block.basis) ** 2 * len(block.product) for block in blocks) // 100)
        positive, negative = set(free), set(free)
        for block in blocks:
            for i, j in block.entries():
                for exponents, coefficient in (block.product * block.basis[i] * block.basis[j]).terms():
                    if i != j or coefficient > 0:
                        positive.add(exponents)
                    if i != j or coefficient < 0:
                        negative.add(exponents)
        cancelled = positive & negative
        shorter = [
            block._replace(basis=[m for m in block.basis if cancelled.issuperset((block.product * m * m).monoms())])
            for block in blocks
        ]
        if all(len(new.basis) == len(old.basis) for new, old in zip(shorter, blocks, strict=True)):
            return blocks
        blocks = [block for block in shorter if block.basis]


def _equations(blocks: Sequence[Block], multiples: Sequence[Multiple]) -> tuple[list[dict[int, fmpq]], int]:
    """A sparse column for each unknown, and the number of rows. Row 0 adds up the anchors; the others must be 0."""
    numbering: dict[object, int] = {None: 0}
    columns = []

    def column(p: Poly) -> dict[int, fmpq]:
        return {numbering.setdefault(exponents, len(numbering)): coefficient for exponents, coefficient in p.terms()}

    for block in blocks:
        for i, j in block.entries():
            columns.append(column(block.product * block.basis[i] * block.basis[j] * (1 if i == j else 2)))
            if block.is_anchor:
                columns[-1][0] = ONE
    columns += [column(equation.polynomial * monomial) for equation, monomial in multiples]
    return columns, len(numbering)


def _solve(blocks: Sequence[Block], multiples: Sequence[Multiple], prover: Prover) -> list[Part] | None:
    if not any(block.is_anchor for block in blocks) or any(len(block.basis) > _LARGEST_BLOCK for block in blocks):
        return None
    from certify.provers.ground import semidefinite

    for _ in range(_REDUCTIONS):
        columns, height = _equations(blocks, multiples)
        sizes = [len(block.basis) for block in blocks]
        prover.search.spend(50 + len(columns) + sum(size**2 for size in sizes) * (max(sizes) ** 3 + height) // 8000)
        solution = semidefinite.solve(columns, height, sizes)
        if solution is None:
            return None
        ranges = semidefinite.ranges(solution, sizes)
        digits = max(value.height_bits() for column in columns for value in column.values()) // 4
        full = all(span is None for span in ranges)
        for bits in (6, 12, 24, 36) if full else (24,):
            prover.search.spend(5 + len(columns) * height * (100 + height * digits) // 60_000)
            exact = _corrected(columns, height, solution, bits)
            if exact and (parts := _parts(blocks, multiples, iter(exact))):
                return parts
        if full:
            return None
        blocks = [_restricted(block, span) for block, span in zip(blocks, ranges, strict=True)]
        blocks = [block for block in blocks if block.basis]
        if not any(block.is_anchor for block in blocks):
            return None
    return None


def _restricted(block: Block, span: Sequence[Sequence[fmpq]] | None) -> Block:
    if span is None:
        return block
    zero = block.product * 0
    return block._replace(basis=[sum((c * m for c, m in zip(row, block.basis, strict=True)), zero) for row in span])


def _corrected(
    columns: Sequence[dict[int, fmpq]], height: int, solution: Sequence[float], bits: int
) -> list[fmpq] | None:
    """The solution rounded, then changed in a few places so that the equations hold exactly."""
    values = [fmpq(round(value * 2**bits), 2**bits) for value in solution]
    order = sorted(range(len(columns)), key=lambda index: (len(columns[index]), -abs(values[index])))
    matrix = fmpq_mat(height, len(columns) + 1)
    residue = [ONE] + [fmpq(0)] * (height - 1)
    for position, index in enumerate(order):
        for row, coefficient in columns[index].items():
            matrix[row, position] = coefficient
            residue[row] -= coefficient * values[index]
    for row, value in enumerate(residue):
        matrix[row, len(columns)] = value
    reduced, rank = matrix.rref()
    position = 0
    for row in range(rank):
        while not reduced[row, position]:
            position += 1
        if position == len(columns):
            return None
        values[order[position]] += reduced[row, len(columns)]
    return values


def _parts(blocks: Sequence[Block], multiples: Sequence[Multiple], values: Iterator[fmpq]) -> list[Part] | None:
    """The squares of each Gram matrix, by symmetric elimination, unless one is not semidefinite."""
    parts = []
    for block in blocks:
        gram, size = {entry: next(values) for entry in block.entries()}, len(block.basis)
        for i in range(size):
            pivot = gram[i, i]
            if pivot < 0 or (not pivot and any(gram[i, j] for j in range(i, size))):
                return None
            if pivot:
                root = sum((gram[i, j] / pivot * block.basis[j] for j in range(i + 1, size)), block.basis[i])
                parts.append(Part(pivot * block.weight, block.factors, [] if root.is_one() else [root]))
                for j, k in combinations_with_replacement(range(i + 1, size), 2):
                    gram[j, k] -= gram[i, j] * gram[i, k] / pivot
    weighted = zip(multiples, values, strict=True)
    return parts + [Part(weight, [equation], [monomial]) for (equation, monomial), weight in weighted if weight]
