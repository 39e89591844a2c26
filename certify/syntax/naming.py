"""The names that printed variables and symbols get. No two things in sight share one."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count

from certify.errors import InputError
from certify.kernel.symbols import BUILT_IN as KERNEL
from certify.kernel.symbols import FST, SND
from certify.kernel.terms import Const, Lam, Symbol, Term, Var, subterms, var
from certify.kernel.types import Type
from certify.syntax import characters, limits
from certify.syntax.notation import Notation
from certify.syntax.reading import INFIX_WORDS, RESERVED, read
from certify.syntax.scope import BUILT_IN, BUILT_IN_TYPES
from certify.syntax.tree import Expression, Source, pattern_names

_USUAL = {"int": "ijlmn", "real": "xyzuvw", "list": "h", "fun": "fg", "prop": "pq", "pair": "z"}


def _cleaned(name: str) -> str:
    """The nearest name that can be typed, or nothing."""
    if characters.is_name(name):
        return name
    return characters.spelling("".join(re.findall(f"{characters.NAME}|(?<=.)[0-9]+", name))[:40].lstrip("0123456789"))


class Names:
    """The names in sight while some terms are printed. Two names with the same `look` count as one."""

    def __init__(self, terms: Sequence[Term], notation: Notation, look: Callable[[str], str]) -> None:
        self.notation, self.look = notation, look
        self.taken: set[str] = set()
        self.of_symbol: dict[Symbol, str] = {}
        self.of_term: dict[Term, str] = {}  # variables, and the parts of those that a pattern takes apart
        self.free: dict[str, Term] = {}
        self._numbers = count()
        parts = list(subterms(*terms))
        symbols = dict.fromkeys(part.symbol for part in parts if isinstance(part, Const))
        for symbol in symbols:
            if KERNEL.get(symbol.name) is not symbol:
                self.of_symbol[symbol] = self._take(_cleaned(symbol.name) or "f", None, {*BUILT_IN, *BUILT_IN_TYPES})
            elif symbol.name in BUILT_IN:
                self.taken.add(look(symbol.name))
        variables = [part for part in parts if isinstance(part, Var)]
        for variable in sorted(variables, key=lambda variable: not characters.is_name(variable.name)):
            name = self.of_term[variable] = self._take(_cleaned(variable.name) or "x", None, {"pi", "true", "false"})
            self.free[name] = variable

    def _candidates(self, name: str, type: Type | None) -> Iterator[str]:
        usual = _USUAL.get(type.name, "xyz") if type else ""
        if name:
            yield name
        if not name or name in usual:
            yield from usual
        stem = (name or usual[0]).rstrip("'")[: limits.NAME - 10]
        yield from (stem + "'", stem + "''")
        yield from (f"{stem}_{number}" for number in self._numbers if number > 1)

    def _is_defined(self, name: str) -> bool:
        try:
            return self.notation.lookup is not None and isinstance(self.notation.lookup(name), Symbol)
        except InputError:
            return True

    def _take(self, wanted: str, type: Type | None, avoid: set[str]) -> str:
        """A new name; `type` is given for a bound variable."""
        for name in self._candidates(wanted, type):
            if self.look(name) in self.taken or name in RESERVED or name in avoid:
                continue
            if not type or not (name in BUILT_IN or name in INFIX_WORDS or self._is_defined(name)):
                break
        self.taken.add(self.look(name))
        return name

    def variable(self, type: Type) -> Var:
        """A variable that no printed term holds."""
        return var(f"printed {len(self.of_term)}", type)

    def declare(self, variable: Var, hint: str, *bodies: Term) -> Expression:
        """Name `variable`, by the pattern `hint` if `bodies` use only the parts that it names."""
        self.of_term[variable] = ""
        if hint.startswith("(") and (pattern := _pattern(hint)) and (parts := _parts(pattern, variable)):
            named = set(parts)
            if not any(_used_whole(body, variable, named, set()) for body in bodies):
                return self._declare_parts(pattern, iter(parts))
        name = "" if hint.startswith("(") or hint == "_" else _cleaned(hint)
        self.of_term[variable] = self._take(name, variable.type, set())
        return Expression("name", self.of_term[variable])

    def _declare_parts(self, pattern: Expression, parts: Iterator[Term]) -> Expression:
        if pattern.args:
            return Expression("tuple", "", tuple(self._declare_parts(part, parts) for part in pattern.args))
        part = next(parts)
        self.of_term[part] = self._take(pattern.name.strip("_"), part.type, set())
        return Expression("name", self.of_term[part])

    def release(self, pattern: Expression) -> None:
        self.taken.difference_update(map(self.look, pattern_names(pattern)))


def _pattern(hint: str) -> Expression | None:
    try:
        pattern: Expression = read(Source(hint), "formula")
    except InputError:
        return None
    return pattern


def _parts(pattern: Expression, value: Term) -> list[Term] | None:
    """The parts of `value` that the names of `pattern` stand for, if it fits."""
    if pattern.kind != "tuple":
        return [value] if pattern.kind == "name" else None
    found: list[Term] = []
    for part in pattern.args[:-1]:
        if value.type.name != "pair" or not (inner := _parts(part, FST(value))):
            return None
        found, value = found + inner, SND(value)
    last = _parts(pattern.args[-1], value)
    return last and found + last


def _used_whole(term: Term, variable: Var, parts: set[Term], seen: set[Term]) -> bool:
    if variable not in term.free or term in parts or term in seen:
        return False
    seen.add(term)
    if term is variable:
        return True
    inner = (term.body,) if isinstance(term, Lam) else term.args
    if term.symbol in (FST, SND) and term.symbol and term.symbol(inner[0]) in parts:
        inner = inner[1:]
    return any(_used_whole(each, variable, parts, seen) for each in inner)
