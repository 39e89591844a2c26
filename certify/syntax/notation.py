"""What a source says about appearance and the kernel forgets: names of bound variables, aliases of types, layout."""

from collections.abc import Callable, Iterable
from copy import copy
from typing import NamedTuple

from certify.errors import InputError
from certify.kernel.terms import Lam, Symbol, Term, subterms
from certify.kernel.types import Type
from certify.syntax.tree import Expression


class Alias(NamedTuple):
    """`type name(parameters) = body`. `uses` holds the aliases that its body was written with."""

    name: str
    parameters: tuple[Type, ...]
    body: Type
    uses: tuple["Alias", ...] = ()


Lookup = Callable[[str], Symbol | Alias | None]


class Notation:
    """How some terms were written. It guides the printers and never changes what the printed text means."""

    def __init__(self, aliases: Iterable[Alias] = (), lookup: Lookup | None = None) -> None:
        self.aliases = {alias.name: alias for alias in aliases}
        self.lookup = lookup
        self.annotations: dict[tuple[str, Type], Expression] = {}  # the type of a variable, as it was written
        self.contracted: dict[str, str] = {}  # for a function `f`, the `t` of `fun t => f(t)`, which is just `f`
        self.sets: set[str] = set()  # the names that stood after `in`
        self.hints: dict[Lam, str] = {}

    def remember(self, *terms: Term) -> "Notation":
        """Note the names that the bound variables of `terms` have now, unless they are noted already."""
        for term in subterms(*terms):
            if isinstance(term, Lam):
                self.hints.setdefault(term, term.hint)
        return self

    def with_aliases_under(self, term: Term) -> "Notation":
        """A copy that also has the aliases, if they are in force, that the symbols in `term` were defined with."""
        wider = copy(self)
        used = [written[part.symbol].notation.aliases for part in subterms(term) if part.symbol in written]
        inherited = {name: alias for aliases in used for name, alias in aliases.items()}
        wider.aliases = self.aliases | {name: alias for name, alias in inherited.items() if self.find(name) == alias}
        return wider

    def find(self, name: str) -> Symbol | Alias | None:
        """What `name` means where the terms were written, if that is known and not at fault."""
        try:
            return self.lookup(name) if self.lookup else None
        except InputError:
            return None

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
