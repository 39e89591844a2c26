"""Refuting polynomial facts: eliminate the equations, then prove the opposite of one inequality from the others."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from flint import fmpq

from certify.kernel.normal import ONE, Polynomial
from certify.kernel.terms import Term
from certify.kernel.theorem import Theorem
from certify.provers.atoms import Atoms
from certify.provers.ground.elimination import Elimination
from certify.provers.ground.expansions import by_expansion, by_projection
from certify.provers.ground.factoring import by_factors
from certify.provers.ground.facts import AbsurdError, Fact, Part, contradiction
from certify.provers.ground.frame import Frame
from certify.provers.ground.guesses import by_guess
from certify.provers.ground.handelman import by_aimed_products, by_all_products
from certify.provers.ground.prover import Method, Prover
from certify.provers.ground.quadratics import by_discriminant, by_vertex
from certify.provers.ground.radicals import by_powering
from certify.provers.ground.samples import Point, Samples
from certify.provers.ground.squares import by_squares
from certify.provers.ground.symmetry import by_symmetry
from certify.provers.ground.system import System
from certify.provers.ground.univariate import by_subdivision
from certify.provers.search import Search


class Pass(NamedTuple):
    methods: Sequence[Method]
    guesses: int
    work: int
    note: str = ""  # what to tell the user has been tried
    keep_roots: bool = False


_EXACT = (by_factors, by_subdivision, by_powering, by_expansion, by_discriminant, by_projection, by_aimed_products)
_SPLITTING = (*_EXACT, by_symmetry, by_vertex, by_guess)
QUICK = (Pass(_EXACT, 0, 200),)
MODERATE = (
    Pass((*_EXACT, by_symmetry), 0, 2000, "clearing denominators and roots, factoring, and expanding at the bounds"),
    Pass(_EXACT, 0, 800, keep_roots=True),
    Pass(_SPLITTING, 1, 1200),
)
THOROUGH = (
    *MODERATE,
    Pass((by_factors, by_squares), 0, 5000, "sums of squares"),
    Pass((by_factors, by_all_products), 0, 2000, "products of the assumptions"),
    Pass(_SPLITTING, 3, 3000, "up to three case splits on the order of the variables"),
    Pass((by_factors, by_subdivision, by_powering, by_squares, by_all_products), 0, 6000),
    Pass((*_SPLITTING, by_squares), 1, 4000, keep_roots=True),
    Pass((*_EXACT, by_symmetry, by_vertex, by_squares, by_all_products), 2, 12_000),
)


class Problem:
    """`denial` and the facts, to be shown absurd. After a failure, `witness` may hold values that satisfy them."""

    def __init__(self, denial: Fact[Polynomial], facts: Sequence[Fact[Polynomial]], atoms: Atoms) -> None:
        self.denial, self.facts, self.atoms = denial, facts, atoms
        self.witness: dict[Term, fmpq] | None = None

    def refute(self, passes: Sequence[Pass], search: Search) -> Theorem | None:
        polynomials = [fact.polynomial for fact in (self.denial, *self.facts)]
        search.spend(sum(len(p) * (10 + max(map(len, p), default=0)) for p in polynomials) // 200)
        frame = Frame(self.atoms, self.atoms.within(*polynomials))

        @cache
        def reduce(keep_roots: bool) -> tuple[Elimination, Samples]:
            reduced = Elimination(frame, self.facts, self.denial, search, keep_roots)
            return reduced, Samples(reduced.system)

        try:
            opened, samples = reduce(False)
            for stage in passes:
                if stage.note and f"tried {stage.note}" not in search.notes:
                    search.notes.append(f"tried {stage.note}")
                if stage.keep_roots and not opened.has_opened:
                    continue
                if proof := search.attempt(stage.work, partial(_run, stage, *reduce(stage.keep_roots))):
                    return proof
                if point := samples.against(-opened.denial.polynomial, not opened.denial.strict, search):
                    self.witness = _values(point, opened)
                    break
        except AbsurdError as absurd:
            return absurd.proof
        return None


def _run(stage: Pass, reduced: Elimination, samples: Samples, search: Search) -> Theorem | None:
    system, denial = reduced.system, reduced.denial
    own = System(system.frame, system.facts, search, system.equations, system.radicals)
    found = Prover(own, samples, stage.methods, stage.guesses).prove(-denial.polynomial, not denial.strict)
    return contradiction([Part(ONE, [found]), Part(ONE, [denial])]) if found else None


def _values(point: Point, reduced: Elimination) -> dict[Term, fmpq]:
    values = list(point.values)
    for rule in reversed(reduced.rules):
        values[rule.variable] = rule.value(*values) / (rule.lead.polynomial(*values) or ONE)
    return {term: values[variable] for variable, term in reduced.frame.atoms.terms.items()}
