"""Equations between terms, whose proofs are built only when asked for."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from certify.kernel import symbols as s
from certify.kernel.arithmetic import combine
from certify.kernel.logic import chain, propagate, rewrite
from certify.kernel.normal import ONE, meaning
from certify.kernel.terms import Term
from certify.kernel.theorem import Theorem
from certify.provers.derived import same
from certify.provers.expressions import replace


class Rewriting(NamedTuple):
    """`proof()` shows `source == result`, up to the meaning of each side."""

    source: Term
    result: Term
    proof: Callable[[], Theorem]

    @property
    def changes(self) -> bool:
        return self.source is not self.result and meaning(self.source) != meaning(self.result)

    def equation(self) -> Theorem:
        """The proof, with exactly `source` on the left."""
        proof = self.proof()
        return proof if proof.conclusion.args[0] is self.source else propagate(s.EQ(self.source, self.result), (proof,))

    def then(self, other: "Rewriting") -> "Rewriting":
        if not other.changes or not self.changes:
            return Rewriting(self.source, other.result, other.proof if other.changes else self.proof)
        return Rewriting(self.source, other.result, cache(lambda: chain(self.proof(), (other.proof(),))))


def unchanged(term: Term) -> Rewriting:
    return Rewriting(term, term, partial(same, term, term))


def inside(term: Term, parts: Sequence[Rewriting]) -> Rewriting:
    """The term with some of its parts rewritten."""
    result = replace(term, {part.source: part.result for part in parts}) if parts else term
    return Rewriting(term, result, cache(lambda: rewrite(term, tuple(p.equation() for p in parts if p.changes))))


def sum_of_equations(left: Term, right: Term, multiples: Sequence[tuple[Theorem, Term]]) -> Theorem:
    """`left == right`, where the difference of the sides is the sum of these multiples of those of the equations."""
    gap = s.SUB(left, right)
    summands = [(-ONE, (index,), (multiple, gap)) for index, (_, multiple) in enumerate(multiples)]
    equations = tuple(equation for equation, _ in multiples)
    return combine(s.EQ(left, right), equations, [*summands, (ONE, (len(equations),), ())])
