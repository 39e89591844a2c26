"""Theorems, and the table of the rules that make them."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from certify.kernel.errors import RuleError
from certify.kernel.terms import Term
from certify.kernel.types import PROP
from certify.kernel.work import spend

# The shape of a rule's argument in a certificate: "term", "variable", "type", "step" (an earlier theorem),
# "natural", "rational"; a list of one shape for any number of those; or a tuple of shapes for a row.
Shape = str | list["Shape"] | tuple["Shape", ...]


class Premise(NamedTuple):
    """Something taken without proof: `kind` is "axiom" or "postulate"."""

    kind: str
    name: str


class Theorem:
    """`hypotheses |- conclusion`, true in every model of `rests_on`. It records the rule call that made it."""

    __slots__ = ("arguments", "conclusion", "hypotheses", "rests_on", "rule")
    hypotheses: frozenset[Term]
    conclusion: Term
    rests_on: frozenset[Premise]
    rule: str
    arguments: tuple[object, ...]

    def __init__(self) -> None:
        raise RuleError("theorem", "only a rule can make a theorem")

    def __repr__(self) -> str:
        return f"|- {self.conclusion!r}"


RULES: dict[str, tuple[Callable[..., Theorem], tuple[Shape, ...]]] = {}
_Rule = TypeVar("_Rule", bound=Callable[..., Theorem])
_NOTHING: frozenset[Term] = frozenset()
_NO_PREMISES: frozenset[Premise] = frozenset()


def rule(*shapes: Shape) -> Callable[[_Rule], _Rule]:
    """Let certificates call the decorated function, with arguments of these shapes."""

    def register(function: _Rule) -> _Rule:
        RULES[function.__name__] = function, shapes
        return function

    return register


def derive(
    rule: str,
    arguments: tuple[object, ...],
    conclusion: Term,
    premises: Iterable[Theorem] = (),
    *,
    assuming: frozenset[Term] = _NOTHING,
    discharging: Sequence[Term] = (),
    resting_on: frozenset[Premise] = _NO_PREMISES,
) -> Theorem:
    """Make a theorem that carries forward what its premises rest on. For the kernel's rules alone."""
    if conclusion.type is not PROP or conclusion.loose:
        raise RuleError(rule, "the result is not a proposition", conclusion)
    for premise in premises:
        if premise.hypotheses:
            spend(len(assuming) + 2 * len(premise.hypotheses))
        if not premise.hypotheses <= assuming:
            assuming = assuming | premise.hypotheses if assuming else premise.hypotheses
        if not premise.rests_on <= resting_on:
            resting_on = resting_on | premise.rests_on if resting_on else premise.rests_on
    theorem = object.__new__(Theorem)
    theorem.hypotheses = assuming.difference(discharging) if discharging else assuming
    theorem.conclusion, theorem.rests_on, theorem.rule, theorem.arguments = conclusion, resting_on, rule, arguments
    return theorem


def given(kind: str, name: str, statement: Term) -> Theorem:
    """An axiom or a postulate. No proof step can call this; whatever uses the result names it in `rests_on`."""
    if statement.free:
        raise RuleError(kind, "the statement has a free variable", statement)
    return derive("cite", (name,), statement, resting_on=frozenset([Premise(kind, name)]))


def cite(name: str, theorem: Theorem) -> Theorem:
    """The same theorem, recorded under its ID so that proofs refer to it instead of repeating its steps."""
    if theorem.hypotheses or theorem.conclusion.free:
        culprit = next(iter(theorem.hypotheses), theorem.conclusion)
        raise RuleError("cite", "a hypothesis or a free variable is left over", culprit)
    return derive("cite", (name,), theorem.conclusion, [theorem])
