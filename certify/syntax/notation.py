"""What a source says about appearance and the kernel forgets: names of bound variables, aliases of types, layout."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from certify.kernel.terms import Lam, Symbol, Term, subterms
from certify.kernel.types import Type


class Alias(NamedTuple):
    """`type name(parameters) = body`. `uses` holds the aliases that its body was written with."""

    name: str
    parameters: tuple[Type, ...]
    body: Type
    uses: tuple["Alias", ...] = ()


Lookup = Callable[[str], Symbol | Alias | None]


class Notation:
    """How some terms were written. It guides the printers and never changes what the printed text means."""

    def __init__(
        self,
        terms: Iterable[Term] = (),
        aliases: Iterable[Alias] = (),
        contracted: dict[str, str] | None = None,
        lookup: Lookup | None = None,
    ) -> None:
        self.hints = {term: term.hint for term in subterms(*terms) if isinstance(term, Lam)}
        self.aliases = tuple(aliases)
        self.contracted = contracted or {}  # for a function `f`, the `t` of a written `fun t => f(t)`
        self.lookup = lookup

    def restore(self) -> None:
        """Give the functions their written names again: terms are shared, so a later source may have changed them."""
        for term, hint in self.hints.items():
            term.hint = hint


class Statement(NamedTuple):
    """An elaborated theorem, axiom or postulate.

    `variables` names the `for` and `let` variables in order, and `hypotheses` has a name or None for each implication
    before the `show`. `shape` lists the clauses: `for`, `assume`, and the two that stand for a variable with an
    implication, `let` and `for-in`.
    """

    term: Term
    variables: tuple[str, ...]
    hypotheses: tuple[str | None, ...]
    shape: tuple[str, ...]
    notation: Notation


class Written(NamedTuple):
    """How a definition was written: the names of its parameters and, for a recursion, those in its second case."""

    parameters: tuple[str, ...]
    case: tuple[str, ...]
    notation: Notation


written: dict[Symbol, Written] = {}
