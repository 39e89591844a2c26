"""What is asked of `prove` and what it answers, as plain data that passes between processes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from fractions import Fraction

Verdict = Literal["proved", "refuted", "unknown"]
Tree = tuple[Any, ...]  # ("number", numerator, denominator), or the name of a built-in symbol and its arguments


class Request(NamedTuple):
    """`deadline` is on the `time.monotonic` clock."""

    claim: str
    assumptions: tuple[str, ...]
    ints: tuple[str, ...]
    lets: tuple[str, ...]
    latex: bool
    best: str | None
    start: str | None
    tolerance: str
    deadline: float


class Value:
    """An exact real number. `text` is in the claim syntax, and `decimal` is rounded, for reading."""

    def __init__(self, text: str, latex: str, decimal: str, tree: Tree) -> None:
        self.text, self.latex, self.decimal, self.tree = text, latex, decimal, tree

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return self.text

    def __float__(self) -> float:
        return float(self.decimal)

    def __format__(self, spec: str) -> str:
        return format(float(self), spec) if spec else str(self)

    def __eq__(self, other: object) -> bool:
        """True for the same `Value`, and for any number that equals it as a fraction."""
        if isinstance(other, Value):
            return self.tree == other.tree
        return self.tree[0] == "number" and self.to_fraction() == other

    def __hash__(self) -> int:
        return hash(self.to_fraction() if self.tree[0] == "number" else self.tree)

    def to_fraction(self) -> Fraction:
        """Raises `ValueError` unless the value is a written-out rational."""
        from fractions import Fraction

        if self.tree[0] != "number":
            raise ValueError(f"{self.text} is not a fraction")
        return Fraction(*self.tree[1:])

    def to_sympy(self) -> Any:
        from certify.provers.claims.sympy_bridge import from_tree

        return from_tree(self.tree)

    def _sympy_(self) -> Any:
        return self.to_sympy()

    def _repr_latex_(self) -> str:
        return f"${self.latex}$"


class Sides(NamedTuple):
    """The comparison that fails at a counterexample, and the values there of its sides and of `left - right`."""

    comparison: str
    left: Value
    right: Value
    difference: Value


class Undefined(NamedTuple):
    """A term that may have no value. Assuming `cure` gives it one; at the point `at`, if any, it has none."""

    term: str
    cure: str
    at: dict[str, Value] | None


class Threshold(NamedTuple):
    """For `best` and `start`: a value of `name` at which the claim is proved, and one at which it is refuted."""

    name: str
    proved_at: Value | None = None
    refuted_at: Value | None = None
    refutation: ProveResult | None = None


class ProveResult(NamedTuple):
    """The answer to one claim. It is true, as a condition, only if the claim is proved.

    `claim`, `assumptions`, `lets` and `ints` are the input as it was understood. `statement` is the theorem that the
    kernel checked, whether it proves the claim or refutes it, and `certificate` is the file that holds its proof.
    """

    verdict: Verdict
    claim: str
    assumptions: tuple[str, ...] = ()
    lets: tuple[str, ...] = ()
    ints: tuple[str, ...] = ()
    latex: str | None = None
    statement: str | None = None
    certificate: bytes | None = None
    counterexample: dict[str, Value] | None = None
    sides: Sides | None = None
    undefined: tuple[Undefined, ...] = ()
    unused: tuple[str, ...] = ()
    contradictory: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    threshold: Threshold | None = None

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __str__(self) -> str:
        from certify.provers.claims.report import as_text

        return as_text(self)

    def __repr__(self) -> str:
        return str(self)

    def to_json(self) -> dict[str, Any]:
        """The object that `certify prove --json` prints."""
        from certify.provers.claims.report import as_json

        return as_json(self)

    def _repr_markdown_(self) -> str:
        from certify.provers.claims.report import as_markdown

        return as_markdown(self)
