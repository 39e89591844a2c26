"""Higher-order matching up to arithmetic.

In a pattern, variables whose names start with "?" and type variables that start with "'?" are unknowns.
A match is only a proposal: the kernel compares the instance with the target when it is used.
"""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from certify.kernel import symbols as s
from certify.kernel.normal import ONE, add, is_numeric, meaning, polynomial
from certify.kernel.terms import Const, Lam, Term, Var, app, lam, substitute, substitute_types, var
from certify.kernel.types import INT, REAL, Type, make_type, substitute_type
from certify.provers.auto.shapes import ARITHMETIC, Atoms, divide, factors_of
from certify.provers.expressions import oriented, product_of, replace

Pair = tuple[Term, Term]
LOCAL = "%"  # starts the name of a variable that stands for a bound one while matching under its binder


def unknown_type(variable: Type) -> Type:
    return make_type("'?" + variable.name[1:])


@cache
def unknowns_in(pattern: Term) -> tuple[Var, ...]:
    return tuple(sorted((v for v in pattern.free if v.name[0] == "?"), key=lambda v: v.name))


class Binding(NamedTuple):
    """Values found so far for unknown types, and for unknown variables by name."""

    types: dict[Type, Type]
    values: dict[str, Term]

    def missing(self, pattern: Term) -> list[Var]:
        return [v for v in unknowns_in(pattern) if v.name not in self.values]

    def resolve(self, pattern: Term) -> Term:
        pattern = _at_types(pattern, tuple(self.types.items())) if self.types else pattern
        known = tuple([(v, self.values[v.name]) for v in unknowns_in(pattern) if v.name in self.values])
        return _at_values(pattern, known) if known else pattern

    def typed(self, pattern: Type, type: Type) -> "Binding | None":
        if pattern is type:
            return self
        if pattern in self.types:
            return self if self.types[pattern] is type else None
        if pattern.name.startswith("'?"):
            return Binding({**self.types, pattern: type}, self.values)
        if pattern.name != type.name or not pattern.variables:
            return None
        binding: Binding | None = self
        for part, target in zip(pattern.args, type.args, strict=True):
            binding = binding and binding.typed(part, target)
        return binding

    def type_of(self, pattern: Term) -> Type | None:
        """The pattern's type, if no part of it is still unknown."""
        type = substitute_type(pattern.type, self.types)
        return None if any(v.name.startswith("'?") for v in type.variables) else type

    def bind(self, unknown: Var, value: Term) -> "Binding | None":
        typed = self.typed(unknown.type, value.type)
        if typed is None or (unknown.name[1] != LOCAL and any(v.name[0] == LOCAL for v in value.free)):
            return None
        return Binding(typed.types, {**typed.values, unknown.name: value})


EMPTY = Binding({}, {})


@cache
def _at_types(pattern: Term, types: tuple[tuple[Type, Type], ...]) -> Term:
    return substitute_types(pattern, dict(types))


@lru_cache(4096)
def _at_values(pattern: Term, values: tuple[tuple[Var, Term], ...]) -> Term:
    return substitute(pattern, dict(values))


def match(pattern: Term, target: Term, binding: Binding = EMPTY) -> Iterator[Binding]:
    return _solve([(pattern, target)], binding)


def _is_flexible(pattern: Term, binding: Binding) -> bool:
    return isinstance(pattern.head, Var) and pattern.head.name[0] == "?" and pattern.head.name not in binding.values


def _is_local(term: Term) -> bool:
    return isinstance(term, Var) and term.name.startswith("?" + LOCAL)


def _difficulty(pattern: Term, binding: Binding) -> int:
    """Pairs that leave no choice go first, so that the others have fewer unknowns."""
    if _is_flexible(pattern, binding):
        return 0 if all(map(_is_local, pattern.args)) else 4
    if not binding.missing(pattern):
        return 0
    return 3 if pattern.symbol in ARITHMETIC else 2 if isinstance(pattern, Lam) else 1


def _solve(pairs: Sequence[Pair], binding: Binding) -> Iterator[Binding]:
    if not pairs:
        yield binding
        return
    first = min(range(len(pairs)), key=lambda i: _difficulty(pairs[i][0], binding)) if len(pairs) > 1 else 0
    pattern, target = pairs[first]
    typed = binding.typed(pattern.type, target.type)
    if typed is not None:
        rest = [*pairs[:first], *pairs[first + 1 :]]
        for more, extended in _step(pattern, target, typed):
            yield from _solve([*more, *rest], extended)


def _step(pattern: Term, target: Term, binding: Binding) -> Iterator[tuple[list[Pair], Binding]]:
    head = pattern.head
    if not binding.missing(pattern):
        instance = binding.resolve(pattern)
        if instance is target or meaning(instance) == meaning(target):
            yield [], binding
    elif isinstance(head, Var) and _is_flexible(pattern, binding):
        yield from _flexible(head, pattern, target, binding)
    elif isinstance(pattern, Lam) or (pattern.type.name == "fun" and isinstance(target, Lam)):
        level = len(binding.values)
        inner, outer = var(f"?{LOCAL}{level}", pattern.type.args[0]), var(f"{LOCAL}{level}", target.type.args[0])
        if opened := binding.bind(inner, outer):
            yield [(app(pattern, inner), app(target, outer))], opened
    elif isinstance(head, Var) and head.name in binding.values:
        yield [(binding.resolve(pattern), target)], binding
    else:
        pattern, target = oriented(pattern), oriented(target)
        yield from _rigid(pattern, target, binding)
        if pattern.symbol in ARITHMETIC and is_numeric(pattern):
            yield from _arithmetic(pattern, target, binding)


def _flexible(head: Var, pattern: Term, target: Term, binding: Binding) -> Iterator[tuple[list[Pair], Binding]]:
    """An unknown function, applied: abstract the target over the arguments, or else line up the applications."""
    if not binding.missing(app(var("_", head.type), *pattern.args)):
        value = target
        for position, arg in reversed(list(enumerate(pattern.args))):
            value = _abstract(value, binding.resolve(arg), position)
        if bound := binding.bind(head, value):
            yield [], bound
        return
    kept = len(target.args) - len(pattern.args)
    if (
        kept >= 0
        and target.symbol not in ARITHMETIC
        and (bound := binding.bind(head, app(target.head, *target.args[:kept])))
    ):
        yield list(zip(pattern.args, target.args[kept:], strict=True)), bound


def _abstract(term: Term, part: Term, position: int) -> Term:
    hole = var(f"x{'_' * position}{LOCAL}", part.type)
    function = lam(hole, replace(term, {part: hole}))
    if isinstance(function, Lam):
        function.hint = "i" if part.type is INT else "h" if part.type.name == "list" else "x"
    return function


def _rigid(pattern: Term, target: Term, binding: Binding) -> Iterator[tuple[list[Pair], Binding]]:
    agree = pattern.symbol is target.symbol if isinstance(pattern.head, Const) else pattern.head is target.head
    if (
        agree
        and len(pattern.args) == len(target.args)
        and (typed := binding.typed(pattern.head.type, target.head.type))
    ):
        yield list(zip(pattern.args, target.args, strict=True)), typed
        if pattern.symbol in (s.EQ, s.ADD, s.MUL, s.AND, s.OR):
            yield list(zip(pattern.args, reversed(target.args), strict=True)), typed


def _arithmetic(pattern: Term, target: Term, binding: Binding) -> Iterator[tuple[list[Pair], Binding]]:
    """Solve for the one unknown atom; or pin an atom to one of the target's; or regroup a product."""
    pattern = binding.resolve(pattern)
    atoms = Atoms(target, pattern)
    shape = polynomial(pattern)
    open_atoms = [a for a in atoms.terms if binding.missing(atoms[a]) and any(a in monomial for monomial in shape)]
    if len(open_atoms) == 1 and atoms[open_atoms[0]] is not pattern:
        (atom,) = open_atoms
        slope = divide({m: c for m, c in shape.items() if atom in m}, {(atom,): ONE}) or {}
        offset = {m: c for m, c in shape.items() if atom not in m}
        value = divide(add(polynomial(target), offset, -ONE), slope)
        unknown = atoms[atom]
        if (
            value is not None
            and not any(atom in m for m in slope)
            and (unknown.type is REAL or atoms.is_integral(value))
        ):
            yield [(unknown, atoms.term(value, unknown.type))], binding
        return
    rigid = [atoms[a] for a in open_atoms if not _is_flexible(atoms[a], binding) and atoms[a] is not pattern]
    if rigid:
        for candidate in Atoms(target).terms.values():
            if candidate.symbol is rigid[0].symbol:
                for pinned in match(rigid[0], candidate, binding):
                    yield [(pattern, target)], pinned
    elif pattern.symbol is s.MUL and len(factors := factors_of(target)) > 1 + (target.symbol is s.MUL):
        for i, factor in enumerate(factors):
            others = product_of(factors[:i] + factors[i + 1 :], target.type)
            yield list(zip(pattern.args, (factor, others), strict=True)), binding
            yield list(zip(pattern.args, (others, factor), strict=True)), binding
