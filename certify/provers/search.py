"""What every prover is handed: the lemmas it may cite and a budget."""

import time
from collections.abc import Callable
from enum import IntEnum
from typing import TypeVar

from certify.kernel.logic import apply, specialize_types
from certify.kernel.symbols import FORALL
from certify.kernel.terms import Lam, Term
from certify.kernel.theorem import Theorem
from certify.kernel.types import Type, match_type

_T = TypeVar("_T")
ENDLESS = 10**12  # more work than any search does


class Effort(IntEnum):
    """How hard the quantifier-free provers try."""

    LINEAR = 0  # connectives, conditionals, abs, min, max, congruence, linear arithmetic
    PRODUCTS = 1  # also signs, inverses, roots, the laws of exp and log, and products of a few facts
    FULL = 2  # everything


class ExhaustedError(Exception):
    """The budget is spent."""


class MissingLemmaError(LookupError):
    """The lemma is not available here, for instance because it is proved later."""


class Search:
    """`lemma` finds a theorem by ID or raises `MissingLemmaError`.

    `work` is counted in units of roughly 0.1 ms, so that a search ends at the same point on every machine.
    `deadline`, on the `time.monotonic` clock, serves `--timeout` alone.
    """

    def __init__(self, lemma: Callable[[str], Theorem], work: int, deadline: float | None = None) -> None:
        self.lemma = lemma
        self.work = work
        self.deadline = deadline
        self.notes: list[str] = []  # what was tried and where it stuck, for the user
        self._parent: Search | None = None

    def spend(self, work: int = 1) -> None:
        self.work -= work
        if self._parent is not None:
            self._parent.spend(work)
        elif self.deadline is not None and time.monotonic() > self.deadline:
            raise ExhaustedError
        if self.work < 0:
            raise ExhaustedError

    def attempt(self, work: int, method: Callable[["Search"], _T | None]) -> _T | None:
        """Run `method` on at most `work` of this budget. Running out of that share, or of lemmas, gives None."""
        share = Search(self.lemma, work, self.deadline)
        share.notes, share._parent = self.notes, self
        try:
            return method(share)
        except (ExhaustedError, MissingLemmaError):
            self.spend(0)
            return None

    def use(self, name: str, *arguments: Term | Theorem) -> Theorem:
        """The lemma `name` at these values of its variables, with these proofs of its assumptions."""
        return instance(self.lemma(name), *arguments)


def instance(theorem: Theorem, *arguments: Term | Theorem) -> Theorem:
    """`apply`, after specializing the theorem's type variables to the types of the terms given."""
    terms = [argument for argument in arguments if isinstance(argument, Term)]
    types: dict[Type, Type] = {}
    statement = theorem.conclusion
    for term in terms if not theorem.hypotheses else ():
        if statement.symbol is not FORALL:
            break
        predicate = statement.args[0]
        match_type(predicate.type.args[0], term.type, types)
        if not isinstance(predicate, Lam):
            break
        statement = predicate.body
    if changed := [(variable, type) for variable, type in types.items() if variable is not type]:
        theorem = specialize_types(theorem, changed)
    return apply(theorem, terms, [proof for proof in arguments if isinstance(proof, Theorem)]) if arguments else theorem
