"""The search for a proof of one inequality on one domain.

Each method proposes moves that the sample points do not rule out, and the moves are tried cheapest first. The whole
search is repeated with a growing allowance for straying from the cheapest move.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial

from certify.kernel.errors import RuleError
from certify.kernel.theorem import Theorem
from certify.provers.analytic import bisection, cases, estimates, monotonicity, positivity, reformulation, substitution
from certify.provers.analytic import polynomials as poly
from certify.provers.analytic.constants import by_enclosure
from certify.provers.analytic.domain import Domain, Move, Reason
from certify.provers.analytic.normal_forms import StuckError, trivially
from certify.provers.analytic.samples import Fact
from certify.provers.analytic.shapes import is_affine, is_polynomial, weight
from certify.provers.ground.atoms import value_of
from certify.provers.search import Effort, MissingLemmaError, Search

Method = Callable[[Domain, Fact], Iterator[Move]]
_METHODS: tuple[Method, ...] = (
    positivity.expansions,
    positivity.algebra,
    estimates.facts,
    reformulation.reformulations,
    substitution.roots,
    monotonicity.monotone,
    cases.touching_points,
    estimates.series,
    estimates.extremes,
    substitution.generalizations,
    substitution.arguments,
    bisection.boxes,
    cases.crossings,
)
_FAILURES = (StuckError, RuleError, MissingLemmaError, ZeroDivisionError)
_DEPTH = 16
_ALLOWANCES = 6
_EASY = 9  # a move this cheap is tried before any other is looked for


class Prover:
    """What has been proved, and what has failed, in one call of the analytic solver."""

    def __init__(self, search: Search) -> None:
        self.search = search
        self.tried: dict[str, None] = {}
        self._domains: dict[frozenset[Fact], Domain] = {}
        self._proofs: dict[Fact, list[Theorem]] = {}
        self._failures: dict[tuple[Domain, Fact], int] = {}
        self._agendas: dict[tuple[Domain, Fact], _Agenda] = {}
        self._open: set[tuple[Domain, Fact]] = set()
        self._allowance, self._depth, self._held_back = 0, 0, False

    def domain(self, facts: Iterable[Fact]) -> Domain:
        distinct = tuple(dict.fromkeys(facts))
        key = frozenset(distinct)
        if key not in self._domains:
            self._domains[key] = Domain(self, distinct)
        return self._domains[key]

    def consequences(self, domain: Domain, fact: Fact) -> list[Reason]:
        return reformulation.consequences(domain, fact)

    def persist(self, attempt: Callable[[], Theorem]) -> Theorem | None:
        """Run `attempt` with ever more allowance."""
        for self._allowance in range(_ALLOWANCES):
            self._held_back = False
            with suppress(*_FAILURES):
                return attempt()
            if not self._held_back:
                break
        return None

    def prove(self, domain: Domain, goal: Fact) -> Theorem:
        value = value_of(goal.term)
        if value is not None:
            return trivially(goal.proposition)
        for proof in self._proofs.get(goal, ()):
            if proof.hypotheses <= domain.hypotheses:
                return proof
        key = domain, goal
        if key in self._open or self._failures.get(key, -1) >= self._allowance:
            self._held_back = self._held_back or key not in self._open
            raise StuckError
        self.search.spend(2)
        self._open.add(key)
        try:
            proof = positivity.at_once(domain, goal) or self._reduce(domain, goal)
        except _FAILURES:
            self._failures[key] = self._allowance
            raise
        finally:
            self._open.remove(key)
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
        if [exponent for _, exponent in form.powers] != [1] or not poly.ratio(goal.term, form.powers[0][0]):
            return positivity.by_factors(domain, goal)
        if not goal.term.free:
            if proof := by_enclosure(goal.proposition):
                return proof
            return self._choose(domain, goal)
        smaller = domain.projected(goal.term.free)
        if smaller.domain is not domain and smaller.domain.samples.holds(*goal):
            return smaller.prove(*goal)
        return self._choose(domain, goal)

    def _choose(self, domain: Domain, goal: Fact) -> Theorem:
        if self._depth >= _DEPTH:
            raise StuckError
        agenda = self._agendas.get((domain, goal)) or self._agendas.setdefault((domain, goal), _Agenda(domain, goal))
        allowance, strayed = self._allowance, 0
        self._depth += 1
        try:
            for move in agenda:
                if strayed > allowance:
                    self._held_back = True
                    break
                self.tried[move.name] = None
                self._allowance, before, self._held_back = allowance - strayed, self._held_back, False
                try:
                    return move.run()
                except _FAILURES:
                    if self._held_back:
                        strayed += 1
                    else:
                        agenda.spent.add(move)
                finally:
                    self._held_back |= before
            raise StuckError
        finally:
            self._allowance, self._depth = allowance, self._depth - 1


class _Agenda:
    """The moves for one goal. The easy ones come as they are found, and the others cheapest first."""

    def __init__(self, domain: Domain, goal: Fact) -> None:
        self.spent: set[Move] = set()
        self._moves: list[Move] = []
        self._source = self._find(domain, goal)

    def __iter__(self) -> Iterator[Move]:
        index = 0
        while True:
            if index == len(self._moves):
                move = next(self._source, None)
                if move is None:
                    return
                self._moves.append(move)
            if self._moves[index] not in self.spent:
                yield self._moves[index]
            index += 1

    @staticmethod
    def _find(domain: Domain, goal: Fact) -> Iterator[Move]:
        if len(goal.term.free) == 1 and not is_polynomial(goal.term):
            yield Move(0, "bisection", partial(bisection.by_bisection, domain, goal, 60))
        later: list[Move] = []
        for method in _METHODS:
            found: list[Move] = []
            with suppress(*_FAILURES):
                found.extend(method(domain, goal))
            for move in sorted(found, key=lambda move: move.cost):
                if (
                    move.cost <= _EASY
                    and method is not positivity.algebra
                    or method is positivity.expansions
                    and is_polynomial(goal.term)
                ):
                    yield move
                else:
                    later.append(move)
            if method is positivity.expansions and len(goal.term.free) == 1:
                yield Move(0, "bisection", partial(bisection.by_bisection, domain, goal))
        yield from sorted(
            (move for move in later if move.cost < 2 * weight(goal.term) + 20), key=lambda move: move.cost
        )
