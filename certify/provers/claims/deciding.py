"""Deciding one claim: the search for a proof and the search for a counterexample take turns."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from certify.kernel import limits
from certify.kernel.terms import number
from certify.kernel.theorem import Theorem
from certify.library import standalone
from certify.provers.claims.budget import SETBACKS, Alternating, advance, within
from certify.provers.claims.claim import Claim
from certify.provers.claims.describing import sides_at, understood, values_of
from certify.provers.claims.diagnosis import ASIDE, Doubts, oversized, seems_satisfiable
from certify.provers.claims.hunt import Hunt
from certify.provers.claims.proving import Attempt
from certify.provers.claims.refuting import refute
from certify.provers.claims.result import ProveResult
from certify.provers.claims.terrain import Point
from certify.provers.derived import negate
from certify.provers.search import Effort, ExhaustedError
from certify.syntax import text

Progress = Callable[[ProveResult], None]

# Amounts of work.
_FIRST_HUNT = 100  # before any proof is tried
_TURN, _HUNT_TURN = 1500, 250  # after that much proving, this much hunting
_LAST_HUNT = 20_000  # once the provers have given up
_CHECK = 10_000  # for the proof that a point is a counterexample

_POINTS = 8  # that are tried in vain before the hunt is given up
_REFUSAL = 0.3  # seconds for a claim with an oversized number, which signs alone may settle


def counterexample_hunt(claim: Claim, plain: bool = True) -> Hunt:
    domain = [claim.expanded(condition.proposition) for condition in claim.conditions]
    assumptions = [claim.expanded(assumption) for assumption in claim.assumptions]
    return Hunt(negate(claim.expanded(claim.conclusion)), assumptions, domain, plain=plain)


class _RefutedError(Exception):
    """Ends the search for a proof."""

    def __init__(self, theorem: Theorem, point: Point) -> None:
        self.theorem, self.point = theorem, point


class _UndefinedError(Exception):
    """Ends the search for a proof that every term is defined."""


class _Decision:
    def __init__(self, claim: Claim, deadline: float, progress: Progress | None) -> None:
        self._claim, self._deadline, self._progress = claim, deadline, progress
        self._budget = Alternating(deadline, _TURN, self._take_turn)
        self._understood = understood(claim)
        self._attempt = Attempt(claim)
        self._hunt = counterexample_hunt(claim)
        self._doubts = Doubts(claim, (), deadline)
        self._unchecked: list[Point] = []
        self._turns = 0
        self._notes: list[str] = []

    def answers(self) -> Iterator[ProveResult]:
        yield self._understood
        try:
            yield from self._search()
        except _RefutedError as found:
            answer = self._settled(found.theorem)._replace(verdict="refuted", counterexample=values_of(found.point))
            yield answer
            yield answer._replace(sides=sides_at(self._claim, found.point))

    def _search(self) -> Iterator[ProveResult]:
        refusal = None
        if power := oversized(self._claim):
            self._budget.deadline = self._deadline = min(self._deadline, time.monotonic() + _REFUSAL)
            note = f"refused to evaluate {text.show(power)}: its exponent is past the limit of {limits.BITS:,} bits"
            self._progress = None
            yield (refusal := self._understood._replace(notes=(note,)))
        self._look(_FIRST_HUNT)
        search = self._budget
        proved = False
        try:
            if self._define(search):
                self._notes.append("every term is defined")
                search.notes.clear()
                yield self._unknown() if refusal is None else refusal
                left = self._attempt.conclude(search, Effort.FULL)
                self._notes += [f"the provers gave up on {text.show(part)}" for part in left[:1]]
                proved = not left
        except SETBACKS as error:
            self._notes.append("time ran out" if isinstance(error, ExhaustedError) else f"a prover failed: {error!r}")
        if proved:
            yield from self._proved()
        elif refusal is None:
            self._notes += self._tried()
            yield self._unknown()
            self._look(_LAST_HUNT // 10 if self._doubts.failures else _LAST_HUNT)
            if not self._claim.variables and not self._unchecked:
                self._check({})
            self._notes += self._doubts.remedy() or self._hunt_notes()
            yield self._unknown()

    def _define(self, search: Alternating) -> bool:
        """Whether every term is shown to be defined."""
        missing = self._attempt.define(search, Effort.PRODUCTS)
        self._doubts = Doubts(self._claim, missing, self._deadline)
        self._doubts.look(_FIRST_HUNT)
        if missing and not self._doubts.failures:
            with suppress(_UndefinedError):
                missing = self._attempt.define(search, Effort.FULL)
                self._doubts.keep(missing)
                self._doubts.look(_LAST_HUNT // 10)
        return not missing

    def _take_turn(self) -> None:
        self._turns += 1
        if self._progress:
            self._progress(self._unknown(*self._tried()))
        self._look(_HUNT_TURN)
        self._doubts.look(_HUNT_TURN)
        if self._doubts.failures:
            raise _UndefinedError
        if self._turns == 2 and not self._claim.variables and not self._unchecked:
            self._check({})  # the sides may be too close for the hunt to tell apart

    def _look(self, work: int) -> None:
        """Hunt for about that much work. Raises `_RefutedError` on success."""
        while len(self._unchecked) < _POINTS and (point := advance(self._hunt, work, self._deadline)) is not None:
            self._check(point)
            self._unchecked.append(point)
            work //= 2

    def _check(self, point: Point) -> None:
        point = {variable: point.get(variable, number(0, variable.type)) for variable in self._claim.variables}
        work = _CHECK if point else 5 * _CHECK
        if theorem := within(self._deadline, work, partial(refute, self._claim, point)):
            raise _RefutedError(theorem, point)

    def _hunt_notes(self) -> list[str]:
        if self._unchecked:
            where = ", ".join(f"{name} = {value}" for name, value in values_of(self._unchecked[0]).items())
            return [f"the sides seem to touch or cross{where and f' at {where}'}, but that could not be checked"]
        near = ", ".join(f"{text.show(unknown)} = {round(float(x), 4):g}" for unknown, x in self._hunt.closest.items())
        note = f"no counterexample among {self._hunt.tries:,} points{near and f'; the sides nearly meet around {near}'}"
        return [note] if self._claim.variables else []

    def _tried(self) -> list[str]:
        return [] if self._doubts.failures else list(dict.fromkeys(self._budget.notes))[-8:]

    def _unknown(self, *more: str) -> ProveResult:
        return self._understood._replace(undefined=self._doubts.report(), notes=(*self._notes, *more))

    def _settled(self, theorem: Theorem) -> ProveResult:
        return self._understood._replace(
            statement=text.show(theorem.conclusion), certificate=standalone.encode(theorem)
        )

    def _proved(self) -> Iterator[ProveResult]:
        claim, attempt = self._claim, self._attempt
        used = attempt.used()
        answer = self._settled(attempt.theorem())._replace(verdict="proved")
        yield answer._replace(unused=(unused := tuple(text.show(a) for a in claim.assumptions if a not in used)))
        if claim.assumptions and not seems_satisfiable(claim, self._deadline):
            if absurd := within(self._deadline, ASIDE, attempt.contradiction):
                yield answer._replace(contradictory=tuple(map(text.show, attempt.used(absurd))))
            else:
                note = "no values were found that satisfy the assumptions; they may be contradictory"
                yield answer._replace(unused=unused, notes=(note,))


def decide(claim: Claim, deadline: float, progress: Progress | None = None) -> Iterator[ProveResult]:
    """Ever fuller answers, of which the last is final. `progress` hears those that arise in the middle of a proof."""
    return _Decision(claim, deadline, progress).answers()
