"""The search for a proof of one inequality on one domain.

Each method proposes moves that the sample points do not rule out. The search follows the cheapest ones depth first.
After a slice of work it starts again from the top, with all that it has learnt, so that no one move takes it all.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from math import inf
from typing import TypeVar

from certify.kernel.terms import Term
from certify.kernel.theorem import Theorem
from certify.provers.analytic import (
    bisection,
    cases,
    estimates,
    matching,
    monotonicity,
    positivity,
    reformulation,
    substitution,
)
from certify.provers.analytic import polynomials as poly
from certify.provers.analytic.agenda import EASY, FAILURES, Agenda, Move, Source, StuckError
from certify.provers.analytic.consequences import consequences
from certify.provers.analytic.constants import by_enclosure
from certify.provers.analytic.domain import Domain
from certify.provers.analytic.facts import Fact, Reason
from certify.provers.analytic.shapes import is_affine, weight
from certify.provers.derived import trivially
from certify.provers.expressions import value_of
from certify.provers.search import Effort, Search

Method = Callable[[Domain, Fact], Iterator[Move]]
# Each method is asked only if no move is known that costs less than this share of the goal's own weight.
_METHODS: tuple[tuple[Method, float], ...] = (
    (positivity.summands, 0),
    (bisection.briefly, 0),
    (positivity.expansions, 0),
    (bisection.thoroughly, 0),
    (matching.lemmas, 0),
    (estimates.facts, 0.3),
    (reformulation.reformulations, 0.3),
    (substitution.roots, 0.3),
    (cases.touching_points, 0.3),
    (estimates.series, 0.4),
    (monotonicity.monotone, 0.5),
    (positivity.algebra, 0.5),
    (substitution.generalizations, 0.6),
    (estimates.extremes, 0.7),
    (substitution.arguments, 0.8),
    (substitution.exponentials, 0.9),
    (monotonicity.turning_points, 1),
    (cases.crossings, 1),
)
_DEPTH, _NOTED_DEPTH = 20, 3
_FIRST_SLICE = 1500
_T = TypeVar("_T")


class _PauseError(Exception):
    """The slice of work is spent. `outlook` is the cost of the move that was to come next."""

    def __init__(self, outlook: float) -> None:
        self.outlook = outlook


class Prover:
    """What has been proved, and what has failed, in one call of the analytic solver."""

    def __init__(self, search: Search) -> None:
        self.search = search
        self.cofactors: dict[Term, Term] = {}
        self._domains: dict[frozenset[Fact], Domain] = {}
        self._proofs: dict[Fact, list[Theorem]] = {}
        self._barred: set[tuple[Domain, Fact]] = set()  # what has failed, or is being tried further up
        self._agendas: dict[Hashable, Agenda] = {}
        self._depth, self._pause_at, self._slices = 0, 0, 0

    def domain(self, facts: Iterable[Fact]) -> Domain:
        distinct = tuple(dict.fromkeys(facts))
        key = frozenset(distinct)
        if key not in self._domains:
            self._domains[key] = Domain(self, distinct)
        return self._domains[key]

    def consequences(self, domain: Domain, fact: Fact) -> list[Reason]:
        return consequences(domain, fact)

    def persist(self, attempt: Callable[[], Theorem]) -> Theorem | None:
        """Run `attempt`, slice by slice, until it succeeds or has no move left."""
        work = _FIRST_SLICE
        while True:
            self._pause_at = self.search.work - work
            try:
                return attempt()
            except FAILURES:
                return None
            except _PauseError:
                work, self._slices = work + work // 8, self._slices + 1

    def in_turn(self, cases: Sequence[_T]) -> list[_T]:
        """The cases, starting from another one in each slice, so that one that fails is soon found."""
        start = self._slices % len(cases)
        return [*cases[start:], *cases[:start]]

    def choose(self, key: Hashable, sources: Sequence[Source], ceiling: float = inf) -> Theorem:
        """Try the moves that the sources offer. `key` names the goal, so that a later call goes on from this one."""
        agenda = self._agendas.get(key) or self._agendas.setdefault(key, Agenda(sources, ceiling))
        while self._depth < _DEPTH:
            move = agenda.best()
            if move is None:
                break
            if self.search.work < self._pause_at - (_FIRST_SLICE if move.cost <= EASY else 0):
                raise _PauseError(move.cost)
            if move.name and self._depth <= _NOTED_DEPTH and (note := f"tried {move.name}") not in self.search.notes:
                self.search.notes.append(note)
            before, self._depth = self.search.work, self._depth + 1
            try:
                return move.run()
            except FAILURES:
                agenda.discard(move)
            except _PauseError as pause:
                agenda.charge(move, before - self.search.work, pause.outlook if ceiling < inf else move.cost)
                raise
            finally:
                self._depth -= 1
        raise StuckError

    def prove(self, domain: Domain, goal: Fact) -> Theorem:
        if value_of(goal.term) is not None:
            return trivially(goal.proposition)
        for proof in self._proofs.get(goal, ()):
            if proof.hypotheses <= domain.hypotheses:
                return proof
        if (domain, goal) in self._barred:
            raise StuckError
        self.search.spend(2)
        self._barred.add((domain, goal))
        try:
            proof = positivity.at_once(domain, goal) or self._reduce(domain, goal)
        except _PauseError:
            self._barred.remove((domain, goal))
            raise
        self._proofs.setdefault(goal, []).append(proof)
        return proof

    def _reduce(self, domain: Domain, goal: Fact) -> Theorem:
        if not goal.term.free and (proof := by_enclosure(goal.proposition, (64, 256))):
            return proof
        if is_affine(goal.term):
            with suppress(StuckError):
                return positivity.by_algebra(domain, goal, Effort.LINEAR)
        if goal.term.free and not domain.samples.holds(*goal):
            raise StuckError
        form = domain.normalizer.factored(goal.term)
        if form.powers not in (((goal.term, 1),), ((poly.negated(goal.term), 1),)):
            return positivity.by_factors(domain, goal)
        if not goal.term.free and (proof := by_enclosure(goal.proposition)):
            return proof
        smaller = domain.projected(goal.term.free)
        if smaller.domain is not domain and smaller.domain.samples.holds(*goal):
            with suppress(*FAILURES):
                return smaller.prove(*goal)
        own = weight(goal.term)
        sources = [Source(partial(method, domain, goal), max(EASY, share * own)) for method, share in _METHODS]
        return self.choose((domain, goal), sources, 2 * own + 30)
