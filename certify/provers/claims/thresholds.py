"""The value of one variable at which a claim turns from false to true: `--best` and `--from`.

The search for counterexamples, which is fast, locates the turn. The provers are then asked on either side of it.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.terms import Term, Var, number
from certify.kernel.types import INT
from certify.provers.claims.budget import advance
from certify.provers.claims.claim import Claim
from certify.provers.claims.deciding import counterexample_hunt, decide
from certify.provers.claims.describing import understood, value_of
from certify.provers.claims.diagnosis import undefined_hunt
from certify.provers.claims.evaluation import evaluate
from certify.provers.claims.result import ProveResult, Threshold
from certify.provers.claims.sampling import TEN
from certify.provers.claims.terrain import HALF
from certify.provers.rationals import simplest_between

_GLANCE, _LOOK = 150, 1000  # work of one hunt while bisecting, and of the one that confirms the result
_FARTHEST = TEN**300
_SCAN = [fmpq(1), fmpq(2), fmpq(1, 2), *[TEN**power for power in (1, -1, 3, -3, 6, -6)]]


class _Family:
    """The claims `member(value)`, which are taken to be false on one side of some value and true on the other."""

    def __init__(self, claim: Claim, variable: Var, member: Callable[[Term], Claim], deadline: float) -> None:
        self.claim, self.variable, self._member, self.deadline = claim, variable, member, deadline
        self.integer = variable.type is INT

    def member(self, value: fmpq) -> Claim:
        return self._member(number(value, self.variable.type))

    @property
    def late(self) -> bool:
        return time.monotonic() > self.deadline

    def fails(self, value: fmpq, work: int = _GLANCE) -> bool:
        """Whether a point turns up at which the member is false or undefined."""
        claim = self.member(value)
        hunts = [
            (counterexample_hunt(claim, plain=False), work),
            *[(undefined_hunt(claim, c), 15) for c in claim.conditions],
        ]
        return any(advance(hunt, share, self.deadline) is not None for hunt, share in hunts)

    def narrow(self, bad: fmpq, good: fmpq, unit: fmpq) -> tuple[fmpq, fmpq]:
        """Bisect on the multiples of `unit`. If a value passed a glance and fails a longer look, go back one."""
        passed = [good]
        while not self.late:
            good = passed[-1]
            middle = ((good + bad) / 2 / unit + HALF).floor() * unit
            if min(good, bad) < middle < max(good, bad):
                if self.fails(middle, _GLANCE if len(passed) < 20 else _GLANCE // 4):
                    bad = middle
                else:
                    passed.append(middle)
            elif len(passed) > 1 and self.fails(good, _LOOK):
                bad = passed.pop()
            else:
                break
        return bad, passed[-1]

    def decide(self, claim: Claim, share: float = 1) -> ProveResult:
        """The final answer to `claim`, in that share of the time left."""
        now = time.monotonic()
        *_, answer = decide(claim, now + (self.deadline - now) * share)
        return answer

    def unknown(self, *notes: str) -> ProveResult:
        return understood(self.claim)._replace(notes=notes, threshold=Threshold(self.variable.name))

    def with_refutation(self, answer: ProveResult, bad: fmpq) -> ProveResult:
        value = number(bad, self.variable.type)
        refutation = self.decide(self.claim.fixing(self.variable, value), 0.3)
        if refutation.verdict == "refuted":
            return answer._replace(threshold=Threshold(self.variable.name, None, value_of(value), refutation))
        state = f"{refutation.undefined[0].term} is undefined" if refutation.undefined else "it seems to fail"
        return answer._replace(notes=(*answer.notes, f"at {self.variable.name} = {bad}, {state}"))

    def with_proof(self, answer: ProveResult, good: fmpq, proof: ProveResult) -> ProveResult:
        threshold = answer.threshold or Threshold(self.variable.name)
        return answer._replace(
            verdict="proved",
            statement=proof.statement,
            certificate=proof.certificate,
            contradictory=proof.contradictory,
            threshold=threshold._replace(proved_at=value_of(number(good))),
        )


def best_constant(claim: Claim, constant: Var, tolerance: fmpq, deadline: float) -> Iterator[ProveResult]:
    """Ever fuller answers, ending with a proved and a refuted value of `constant` at most `tolerance` apart."""
    family = _Family(claim, constant, partial(claim.fixing, constant), deadline)
    tolerance = max(tolerance, fmpq(1)) if family.integer else tolerance
    yield family.unknown()

    def allowed(value: fmpq) -> bool:
        member = family.member(value)
        closed = [part for part in map(member.expanded, (*member.assumptions, *member.fails[:-1])) if not part.free]
        return all(evaluate(part) for part in closed)

    verdicts: dict[fmpq, bool] = {}
    turn = None
    for value in [*_SCAN, fmpq(0), *[-value for value in _SCAN]]:
        if (value.q == 1 or not family.integer) and allowed(value) and not turn:
            verdicts[value] = family.fails(value, _LOOK // 2)
            turn = next(((a, b) for a, b in pairwise(sorted(verdicts)) if verdicts[a] != verdicts[b]), None)
    if turn is None:
        state = "fails at every" if any(verdicts.values()) else "has no counterexample at any"
        span = f", from {min(verdicts)} to {max(verdicts)}" if verdicts else ""
        yield family.unknown(f"the claim {state} value of {constant.name} that was tried{span}")
        return
    bad, good = turn if verdicts[turn[0]] else turn[::-1]
    unit = fmpq(1) if family.integer else fmpq(1, 10)
    while unit * 10 > tolerance and not family.integer:
        unit /= 10
    bad, good = family.narrow(bad, good, unit)
    step = tolerance if good > bad else -tolerance
    answer = family.with_refutation(family.unknown(), bad)
    yield answer
    # A short fraction is often the exact constant. Failing that, room to spare makes a proof easier.
    short = simplest_between(bad + (good - bad) / 2**20, good)
    values = [short if short.q**2 * unit * 10 < 1 and not family.fails(short, _LOOK) else good]
    values += [bad + step * room for room in (1, 10, 100, 1000)]
    for value in filter(allowed, dict.fromkeys(v for v in values if v.q == 1 or not family.integer)):
        proof = family.decide(family.member(value), 0.3)
        if proof.verdict == "refuted":
            bad, answer = value, family.with_refutation(family.unknown(), value)
        elif proof.verdict == "proved":
            answer = family.with_proof(answer, value, proof)
            if abs(value - bad) > tolerance or not (answer.threshold and answer.threshold.refuted_at):
                note = (
                    f"the values in between are open, and the turn seems to lie near {value_of(number(good)).decimal}"
                )
                answer = answer._replace(verdict="unknown", notes=(*answer.notes, note))
            yield answer
            return
    yield answer._replace(
        notes=(*answer.notes, f"no proof was found; the claim seems to hold at {constant.name} = {good}")
    )


def least_start(claim: Claim, index: Var, deadline: float) -> Iterator[ProveResult]:
    """Ever fuller answers, ending with a proof for all `index >= N` and a refutation at `N - 1`."""
    family = _Family(claim, index, lambda value: claim.assuming(s.GE(index, value)), deadline)
    yield family.unknown()
    bad, good, step = fmpq(0), fmpq(0), fmpq(1)
    if family.fails(bad, _LOOK):
        while family.fails(good := bad + step, _LOOK // 2):
            if good > _FARTHEST:
                yield family.unknown(
                    f"the claim fails at values of {index.name} beyond 10^300, and perhaps without end"
                )
                return
            bad, step = good, max(2 * step, step * step)
    else:
        while not family.fails(bad := good - step):
            if bad < -_FARTHEST or family.late:
                answer = family.decide(claim)
                yield answer._replace(notes=(*answer.notes, f"no value of {index.name} was found to leave out"))
                return
            good, step = bad, max(2 * step, step * step)
    bad, good = family.narrow(bad, good, fmpq(1))
    answer = family.with_refutation(family.unknown(), bad)
    yield answer
    proof = family.decide(family.member(good))
    if proof.verdict == "proved" and good - bad == 1:
        yield family.with_proof(answer, good, proof)._replace(assumptions=proof.assumptions)
    else:
        note = f"the claim seemed to hold from {index.name} = {good} on, but the verdict on that is {proof.verdict}"
        yield answer._replace(notes=(*answer.notes, note, *proof.notes))
