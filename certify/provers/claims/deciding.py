"""Deciding one claim: the search for a proof and the search for a counterexample take turns."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from flint import arb

from certify.kernel import limits
from certify.kernel import symbols as s
from certify.kernel.errors import RuleError
from certify.kernel.terms import Term, number
from certify.kernel.theorem import Theorem
from certify.library import Library, standalone
from certify.provers.claims.claim import Claim
from certify.provers.claims.definedness import Condition
from certify.provers.claims.describing import sides_at, understood, values_of
from certify.provers.claims.evaluation import evaluate, scalar_subterms
from certify.provers.claims.hunt import Hunt
from certify.provers.claims.proving import Attempt
from certify.provers.claims.refuting import refute
from certify.provers.claims.result import ProveResult, Undefined
from certify.provers.claims.terrain import Point
from certify.provers.derived import conjunction, conjuncts_of, negate
from certify.provers.search import Effort, ExhaustedError, MissingLemmaError, Search
from certify.syntax import text

_T = TypeVar("_T")

# Amounts of work, in the units of `Search`.
_ENDLESS = 10**12
_FIRST_HUNT = 120  # before any proof is tried
_TURN, _HUNT_TURN = 1500, 250  # after that much proving, this much hunting
_LAST_HUNT = 20_000  # once the provers have given up
_GLANCE = 400  # for a question on the side
_ASIDE = 5000  # for a proof on the side
_CHECK = 10_000  # for the proof that a point is a counterexample
_POINTS = 8  # that are tried in vain before the hunt is given up


def within(deadline: float, work: int, method: Callable[[Search], _T]) -> _T | None:
    """Run `method` on a budget of its own."""
    try:
        return method(Search(Library.bundled().theorem, work, deadline))
    except (ExhaustedError, MissingLemmaError, RuleError):
        return None


def counterexample_hunt(claim: Claim) -> Hunt:
    domain = [claim.expanded(condition.proposition) for condition in claim.conditions]
    return Hunt(negate(claim.expanded(claim.conclusion)), [claim.expanded(a) for a in claim.assumptions], domain)


def undefined_hunt(claim: Claim, condition: Condition) -> Hunt:
    """For a point where the assumptions hold or are undefined, and `condition` is the first of its term to fail."""
    inner = [claim.expanded(c.proposition) for c in claim.conditions_of(condition.proposition)]
    hypotheses = [claim.expanded(claim.hypothesis(assumption)) for assumption in claim.assumptions]
    return Hunt(negate(claim.expanded(condition.proposition)), hypotheses, inner)


def _oversized(claim: Claim) -> Term | None:
    """A constant power whose exponent alone is too long to write down."""
    whole = claim.expanded(conjunction([*claim.assumptions, claim.conclusion]))
    for term in reversed(scalar_subterms(whole)):
        growing = term.symbol in (s.POW, s.RPOW, s.EXP, s.COSH, s.SINH) and not term.free
        if growing and abs(arb(evaluate(term.args[-1]))) > arb(2) ** limits.BITS:
            return term
    return None


class _RefutedError(Exception):
    """Ends the search for a proof."""

    def __init__(self, theorem: Theorem, point: Point) -> None:
        self.theorem, self.point = theorem, point


class _Alternating(Search):
    """A budget that hands over to `other` now and then."""

    def __init__(self, deadline: float, work: int, other: Callable[[], None]) -> None:
        super().__init__(Library.bundled().theorem, work, deadline)
        self._other, self._turn = other, work - _TURN

    def spend(self, work: int = 1) -> None:
        super().spend(work)
        if self.work < self._turn:
            self._turn = self.work - _TURN
            self._other()


class _Decision:
    def __init__(self, claim: Claim, deadline: float) -> None:
        self._claim, self._deadline = claim, deadline
        self._answer = understood(claim)
        self._attempt = Attempt(claim)
        self._hunt = counterexample_hunt(claim)
        self._unchecked: list[Point] = []
        self._notes: list[str] = []

    def answers(self) -> Iterator[ProveResult]:
        yield self._answer
        try:
            yield from self._search()
        except _RefutedError as found:
            answer = self._settled(found.theorem)._replace(verdict="refuted", counterexample=values_of(found.point))
            yield answer
            yield answer._replace(sides=sides_at(self._claim, found.point))

    def _search(self) -> Iterator[ProveResult]:
        if oversized := _oversized(self._claim):
            self._deadline = min(self._deadline, time.monotonic() + 0.3)
            self._notes.append(
                f"refused to evaluate {text.show(oversized)}: its exponent is past the limit of {limits.BITS:,} bits"
            )
            yield self._unknown()
        self._look(_FIRST_HUNT)
        search = _Alternating(self._deadline, _ENDLESS, lambda: self._look(_HUNT_TURN))
        undefined: list[Undefined] = []
        missing, left = self._claim.conditions, conjuncts_of(self._claim.conclusion)
        try:
            if missing := self._attempt.define(search, Effort.PRODUCTS):
                undefined = [found for condition in missing if (found := self._undefined_at(condition))]
            if missing and not undefined:
                missing = self._attempt.define(search, Effort.FULL)
            if not missing:
                search.notes.clear()
                left = self._attempt.conclude(search, Effort.FULL)
        except (ExhaustedError, MissingLemmaError, RuleError) as error:
            search.notes.append(str(error) or "time ran out")
        if not missing and not left:
            yield from self._proved()
            return
        if not oversized:
            if missing:
                undefined = undefined or [Undefined(text.show(c.culprit), text.show(_cure(c)), None) for c in missing]
                self._answer = self._answer._replace(undefined=tuple(undefined))
            else:
                self._notes.append(f"every term is defined, but no proof was found of {text.show(left[0])}")
                self._notes += search.notes[-8:]
            yield self._unknown()
            self._look(_LAST_HUNT // 10 if missing else _LAST_HUNT)
            self._notes += self._hunt_notes() + self._cure_notes(missing, undefined)
        if not self._claim.variables and not self._unchecked:  # the sides may be too close for the hunt to tell
            self._check({})
        yield self._unknown()

    def _unknown(self) -> ProveResult:
        return self._answer._replace(notes=tuple(dict.fromkeys(self._notes)))

    def _settled(self, theorem: Theorem) -> ProveResult:
        answer = understood(self._claim)
        return answer._replace(statement=text.show(theorem.conclusion), certificate=standalone.encode(theorem))

    def _look(self, work: int) -> None:
        """Hunt for about that much work. Raises `_RefutedError` on success."""
        while len(self._unchecked) < _POINTS:
            point = within(self._deadline, _ENDLESS, partial(self._hunt.next, work))
            if point is None:
                return
            self._check(point)
            self._unchecked.append(point)
            work //= 2

    def _check(self, point: Point) -> None:
        claim = self._claim
        point = {v: point.get(v, number(0, v.type)) for v in claim.variables}
        work = _CHECK if claim.variables else _ENDLESS
        if theorem := within(self._deadline, work, lambda search: refute(claim, point, search)):
            raise _RefutedError(theorem, point)

    def _undefined_at(self, condition: Condition) -> Undefined | None:
        point = within(
            self._deadline, _ENDLESS, lambda share: undefined_hunt(self._claim, condition).next(_GLANCE, share)
        )
        if point is None:
            return None
        return Undefined(text.show(condition.culprit), text.show(_cure(condition)), values_of(point))

    def _hunt_notes(self) -> list[str]:
        if self._unchecked:
            where = ", ".join(f"{name} = {value}" for name, value in values_of(self._unchecked[0]).items())
            return [f"the sides seem to touch or cross{where and f' at {where}'}, but that could not be checked"]
        return [f"no counterexample among {self._hunt.tries:,} points"] if self._claim.variables else []

    def _cure_notes(self, missing: list[Condition], undefined: list[Undefined]) -> list[str]:
        named = {entry.cure for entry in undefined if entry.at != {}}
        cures = [_cure(condition) for condition in missing if text.show(_cure(condition)) in named]
        if not cures:
            return []
        attempt = Attempt(self._claim.assuming(*cures))

        def works(search: Search) -> bool:
            defined = not attempt.define(search, Effort.PRODUCTS) or not attempt.define(search, Effort.FULL)
            return defined and not attempt.conclude(search, Effort.FULL)

        if not self._is_satisfiable(attempt.claim) or not within(self._deadline, _ASIDE, works):
            return []
        return [f"the claim is proved if one also assumes {', '.join(dict.fromkeys(map(text.show, cures)))}"]

    def _is_satisfiable(self, claim: Claim) -> bool:
        *others, last = (claim.expanded(assumption) for assumption in claim.assumptions)
        domain = [claim.expanded(c.proposition) for a in claim.assumptions for c in claim.conditions_of(a)]
        return (
            within(self._deadline, _ENDLESS, lambda share: Hunt(last, others, domain).next(_GLANCE, share)) is not None
        )

    def _proved(self) -> Iterator[ProveResult]:
        claim, attempt = self._claim, self._attempt
        used = attempt.used()
        answer = self._settled(attempt.theorem())._replace(verdict="proved")
        answer = answer._replace(unused=tuple(text.show(a) for a in claim.assumptions if a not in used))
        yield answer
        if claim.assumptions and not self._is_satisfiable(claim):
            if absurd := within(self._deadline, _ASIDE, attempt.contradiction):
                yield answer._replace(unused=(), contradictory=tuple(map(text.show, attempt.used(absurd))))
            else:
                yield answer._replace(
                    notes=("no values were found that satisfy the assumptions; they may be contradictory",)
                )


def _cure(condition: Condition) -> Term:
    """The condition, or the first of the ways to meet it."""
    proposition = condition.proposition
    return proposition.args[0] if proposition.symbol is s.OR else proposition


def decide(claim: Claim, deadline: float) -> Iterator[ProveResult]:
    """Ever fuller answers, of which the last is final. `deadline` is on the `time.monotonic` clock."""
    return _Decision(claim, deadline).answers()
