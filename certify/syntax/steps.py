"""The steps of a proof as written. Expressions stay unresolved until the elaborator gives them a scope."""

from dataclasses import dataclass

from certify.syntax.tree import Expression


@dataclass(frozen=True)
class Hint:
    """After `by`: a certificate ID, a local fact, a definition to unfold or `evaluate`; `name(e1, _, x := e)`."""

    name: str
    line: int
    positional: tuple[Expression | None, ...] = ()
    named: tuple[tuple[str, Expression], ...] = ()


@dataclass(frozen=True)
class Step:
    line: int


@dataclass(frozen=True)
class Let(Step):
    """`let a = e`, or `let f(x : real) = e`, whose value is then a `fun`."""

    name: str
    value: Expression


@dataclass(frozen=True)
class Have(Step):
    """`have [name:] claim`, then `by hints` (a proof of one `By`), an indented proof, or nothing."""

    name: str | None
    claim: Expression
    proof: tuple[Step, ...]


@dataclass(frozen=True)
class Link:
    line: int
    relation: str  # one of == <= < >= >
    right: Expression
    proof: tuple[Step, ...]


@dataclass(frozen=True)
class Calc(Step):
    """`calc [name:] first` and its links."""

    name: str | None
    first: Expression
    links: tuple[Link, ...]


@dataclass(frozen=True)
class Fix(Step):
    """`fix x y`: names for the goal's next universally quantified variables."""

    names: tuple[str, ...]


@dataclass(frozen=True)
class Suppose(Step):
    """`suppose [name:] claim`: the rest of the block derives a contradiction from the claim, the goal's negation."""

    name: str | None
    claim: Expression


@dataclass(frozen=True)
class Obtain(Step):
    """`obtain binders with [name:] claim`. `existence` is `exists binders, claim`, which `proof` proves."""

    names: tuple[str, ...]
    name: str | None
    existence: Expression
    proof: tuple[Step, ...]


@dataclass(frozen=True)
class Take(Step):
    """`take e1, e2`: witnesses for an existential goal."""

    witnesses: tuple[Expression, ...]


@dataclass(frozen=True)
class Case(Step):
    """`case [name:] condition`, then its proof of the goal. The rest of the block has the negated condition."""

    name: str | None
    condition: Expression
    proof: tuple[Step, ...]


@dataclass(frozen=True)
class Induction(Step):
    """`induction n [from e] [generalizing f g] [by hints]`, then optional `base` and `step [x]` at the same depth.

    Each of those takes `by hints` or an indented proof. `hints` serve both.
    """

    variable: str
    start: Expression | None
    generalizing: tuple[str, ...]
    hints: tuple[Hint, ...]
    base: tuple[Step, ...]
    step_names: tuple[str, ...]
    step: tuple[Step, ...]


@dataclass(frozen=True)
class By(Step):
    """`by hints`: prove the goal now."""

    hints: tuple[Hint, ...]
