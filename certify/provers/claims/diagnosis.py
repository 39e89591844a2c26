"""What to tell the user besides the verdict: undefined terms and their cures, empty assumptions, oversized numbers."""

from collections.abc import Sequence
from functools import partial

from flint import arb

from certify.kernel import limits
from certify.kernel import symbols as s
from certify.kernel.terms import Term
from certify.provers.claims.budget import advance, within
from certify.provers.claims.claim import Claim
from certify.provers.claims.definedness import Condition
from certify.provers.claims.describing import values_of
from certify.provers.claims.evaluation import evaluate, scalar_subterms
from certify.provers.claims.hunt import Hunt
from certify.provers.claims.proving import Attempt
from certify.provers.claims.refuting import prove_closed
from certify.provers.claims.result import Undefined
from certify.provers.claims.terrain import Point
from certify.provers.derived import conjunction, negate
from certify.provers.expressions import replace
from certify.provers.search import Effort, Search
from certify.syntax import text

_GLANCE = 400  # work of a hunt on the side
ASIDE = 5000  # work of a proof on the side


def undefined_hunt(claim: Claim, condition: Condition) -> Hunt:
    """For a point where the assumptions hold or are undefined, and `condition` is the first of its term to fail."""
    inner = [claim.expanded(c.proposition) for c in claim.conditions_of(condition.proposition)]
    hypotheses = [claim.expanded(claim.hypothesis(assumption)) for assumption in claim.assumptions]
    return Hunt(negate(claim.expanded(condition.proposition)), hypotheses, inner)


class Doubts:
    """Conditions that are not proved yet, and a search for points at which they fail."""

    def __init__(self, claim: Claim, conditions: Sequence[Condition], deadline: float) -> None:
        self._claim, self._deadline = claim, deadline
        self._hunts = {condition: undefined_hunt(claim, condition) for condition in conditions}
        self.failures: dict[Condition, Point] = {}

    def keep(self, conditions: Sequence[Condition]) -> None:
        self._hunts = {condition: self._hunts[condition] for condition in conditions}

    def look(self, work: int) -> None:
        """Hunt for about that much work in all."""
        for condition, hunt in self._hunts.items():
            share = max(work // len(self._hunts), 40)
            point = None if condition in self.failures else advance(hunt, share, self._deadline)
            if point is not None:
                failure = negate(replace(self._claim.expanded(condition.proposition), point))
                if within(self._deadline, ASIDE, partial(prove_closed, failure)):
                    self.failures[condition] = point

    def report(self) -> tuple[Undefined, ...]:
        """The terms that are undefined somewhere; if none is known to be, those that may be."""
        points = {condition: values_of(point) for condition, point in self.failures.items()}
        return tuple(
            Undefined(text.show(condition.culprit), text.show(_cure(condition)), points.get(condition))
            for condition in points or self._hunts
        )

    def remedy(self) -> list[str]:
        """A note, if the cures that `report` names are enough for a proof."""
        cures = [_cure(condition) for condition in self.failures or self._hunts]
        attempt = Attempt(self._claim.assuming(*cures))

        def works(search: Search) -> bool:
            defined = not attempt.define(search, Effort.PRODUCTS) or not attempt.define(search, Effort.FULL)
            return defined and not attempt.conclude(search, Effort.FULL)

        if cures and seems_satisfiable(attempt.claim, self._deadline) and within(self._deadline, ASIDE, works):
            return [f"the claim is proved if one also assumes {', '.join(map(text.show, cures))}"]
        return []


def _cure(condition: Condition) -> Term:
    """The condition, or the first of the ways to meet it."""
    proposition = condition.proposition
    return proposition.args[0] if proposition.symbol is s.OR else proposition


def seems_satisfiable(claim: Claim, deadline: float) -> bool:
    """Whether a short hunt finds values at which all the assumptions, of which there is at least one, hold."""
    *others, last = (claim.expanded(assumption) for assumption in claim.assumptions)
    domain = [claim.expanded(c.proposition) for a in claim.assumptions for c in claim.conditions_of(a)]
    return advance(Hunt(last, others, domain, plain=False), _GLANCE, deadline) is not None


def oversized(claim: Claim) -> Term | None:
    """A constant power whose exponent alone is too long to write down."""
    whole = claim.expanded(conjunction([*claim.assumptions, claim.conclusion]))
    for term in reversed(scalar_subterms(whole)):
        growing = term.symbol in (s.POW, s.RPOW, s.EXP, s.COSH, s.SINH) and not term.free
        if growing and abs(arb(evaluate(term.args[-1]))) > arb(2) ** limits.BITS:
            return term
    return None
