"""Solving for unknown types, where an int may stand for a real."""

from collections.abc import Callable
from functools import cache

from certify.kernel.errors import LimitError
from certify.kernel.types import INT, PROP, REAL, Type, make_type, substitute_type
from certify.syntax import limits
from certify.syntax.tree import Expression


class MismatchError(Exception):
    """The expression `node`, of type `actual`, stands where `expected` is needed."""

    def __init__(self, node: Expression, actual: Type, expected: Type) -> None:
        self.node, self.actual, self.expected = node, actual, expected


@cache
def _filled(type: Type, values: tuple[Type, ...]) -> Type:
    """`type` with these values for its variables, in the order of their names."""
    return substitute_type(type, dict(zip(sorted(type.variables, key=lambda v: v.name), values, strict=True)))


class Unifier:
    """The unknown types of one statement. An unknown is a type variable whose name cannot be written."""

    def __init__(self) -> None:
        self.unknowns: dict[Type, Type | None] = {}
        self.exponents: list[Type] = []  # ints if they can be
        self.powers: list[Type] = []  # reals unless they must be ints
        self.numbers: set[Type] = set()  # unknowns that arithmetic is done in
        self.work = 0
        self._fits: list[tuple[Expression, Type, Type]] = []
        self._waiting: dict[Type, list[tuple[Expression, Type, Type]]] = {}
        self._woken: list[tuple[Expression, Type, Type]] = []

    def spend(self, depth: int = 0) -> None:
        """Count one step, taken `depth` levels inside a type."""
        self.work += 1
        if depth > limits.TYPE_SIZE:
            raise LimitError("types", f"a type has more parts than the limit of {limits.TYPE_SIZE}")
        if self.work > limits.WORK:
            raise LimitError("types", f"working out its types takes more than the limit of {limits.WORK:,} steps")

    def fresh(self) -> Type:
        unknown = make_type(f"'?{len(self.unknowns)}")
        self.unknowns[unknown] = None
        return unknown

    def instance(self, type: Type) -> tuple[Type, Callable[[], Type]]:
        """`type` with a fresh unknown for each of its variables, and a way to get it once those are solved."""
        if not type.variables:
            return type, lambda: type
        unknowns = tuple([self.fresh() for _ in type.variables])
        return _filled(type, unknowns), lambda: _filled(type, tuple(map(self.resolve, unknowns)))

    def head(self, type: Type) -> Type:
        """`type`, or what it is known to be if it is an unknown."""
        found = type
        while known := self.unknowns.get(found):
            found = known
        while type is not found:
            following = self.unknowns[type]
            self.unknowns[type], type = found, following or found
        return found

    def resolve(self, type: Type, depth: int = 0) -> Type:
        """`type` with all that is known filled in."""
        if not type.variables:
            return type
        self.spend(depth)
        type = self.head(type)
        if not type.args or not type.variables:
            return type
        return make_type(type.name, *[self.resolve(arg, depth + 1) for arg in type.args])

    def unify(self, first: Type, second: Type, depth: int = 0) -> bool:
        first, second = self.head(first), self.head(second)
        if first is second:
            return True
        if first not in self.unknowns:
            if second not in self.unknowns:
                self.spend(depth)
                pairs = zip(first.args, second.args, strict=True)
                return first.name == second.name and all(self.unify(a, b, depth + 1) for a, b in pairs)
            first, second = second, first
        if first in self.numbers:
            if second.args or second is PROP:
                return False
            if second in self.unknowns:
                self.numbers.add(second)
        if second.args and first in self.resolve(second).variables:
            return False
        self.unknowns[first] = second
        self._woken += self._waiting.pop(first, ())
        return True

    def fit(self, node: Expression, actual: Type, expected: Type) -> None:
        """Require that the types are equal, or that they are int and real."""
        actual, expected = self.head(actual), self.head(expected)
        if actual is expected or (actual is INT and expected is REAL):
            return
        if (actual is INT or actual in self.unknowns) and (expected is REAL or expected in self.unknowns):
            self.spend()
            fit = node, actual, expected
            self._fits.append(fit)
            for type in (actual, expected):
                if type in self.unknowns:
                    self._waiting.setdefault(type, []).append(fit)
        elif not self.unify(actual, expected):
            raise MismatchError(node, actual, expected)

    def propagate(self) -> None:
        while self._woken:
            self.fit(*self._woken.pop())

    def _settle(self, types: list[Type], value: Type) -> None:
        for type in types:
            if self.head(type) in self.unknowns:
                self.unify(type, value)
                self.propagate()

    def finish(self) -> None:
        """Choose what is still open: int for exponents and for what only ints flow into, otherwise real."""
        self.propagate()
        self._settle(self.powers, REAL)
        flows: dict[Type, list[Type]] = {INT: [self.head(exponent) for exponent in self.exponents]}
        for _, actual, expected in self._fits:
            flows.setdefault(self.head(actual), []).append(self.head(expected))
        whole: set[Type] = set()
        pending = [INT]
        while pending:
            for type in flows.pop(pending.pop(), ()):
                if type in self.unknowns:
                    whole.add(type)
                    pending.append(type)
        undecided = [unknown for unknown, known in self.unknowns.items() if not known]
        self._settle([unknown for unknown in undecided if unknown not in whole], REAL)
        self._settle(undecided, INT)
