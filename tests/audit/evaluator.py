"""A model of the logic in mpmath. It reads the fields of terms, and calls nothing in the kernel.

Integers are ints, reals are mpf, pairs and lists are tuples, and functions are curried. A type is a tuple
`(name, *arguments)`. A proposition has one of four values, because a quantifier over an infinite type is only sampled.
"""

import operator
from functools import cache, reduce

import mpmath

FALSE, NO_WITNESS, NO_COUNTEREXAMPLE, TRUE = range(4)  # `and` is min, `or` is max, and `not p` is TRUE - p
INT, REAL, PROP = ("int",), ("real",), ("prop",)
ORDER = {"le": operator.le, "lt": operator.lt, "ge": operator.ge, "gt": operator.gt}

# What 1/0, log(0), sqrt(-1) and the like are worth. Each gives a model, so a theorem must hold under all of them.
UNDEFINED = {
    "zero": lambda *_: 0,
    "positive": lambda *_: 7,
    "negative": lambda *_: -1.5,
    "erratic": lambda *key: hash(key) % 23 / 4 - 2.75,
}


class OutOfReachError(Exception):
    """The value would take too long, or cannot be found by sampling."""


def truth(holds):
    return TRUE if holds else FALSE


def type_of(type, types):
    return types[type.name] if type.name[0] == "'" else (type.name, *[type_of(arg, types) for arg in type.args])


def matched(pattern, type):
    """The values of the type variables that turn `pattern` into `type`."""
    if pattern.name[0] == "'":
        return {pattern.name: type}
    return reduce(operator.or_, map(matched, pattern.args, type[1:]), {})


def kind(term):
    return type(term).__name__


def built_in(term):
    """The name of the built-in constant at the head of `term`, if that is one."""
    return term.symbol.name if term.symbol is not None and term.symbol.definition is None else None


class Function:
    """A function that remembers its values, and so gives the same object for the same arguments."""

    __slots__ = ("body", "key", "model", "values")

    def __init__(self, model, body):
        self.model, self.body, self.values, self.key = model, body, {}, None

    def __repr__(self):
        return "(a function)"

    def __call__(self, argument):
        value = self.values.get(argument)
        if value is None:
            self.model.burn()
            value = self.values[argument] = self.body(argument)
        return value


def call(function, arguments):
    for argument in arguments:
        function = function(argument)
    return function


@cache
def context(digits):
    numbers = mpmath.mp.clone()
    numbers.dps = digits
    return numbers


class Model:
    """Numbers that agree to three fifths of the digits count as equal. `Sampler` supplies `pool` and `candidates`."""

    def __init__(self, undefined="zero", digits=50):
        self.mp, self.fuel = context(digits), 10**6
        self._undefined, self._tolerance = UNDEFINED[undefined], digits * 2
        self.met_undefined = False
        self._constants = {}

    def burn(self):
        self.fuel -= 1
        if self.fuel < 0:
            raise OutOfReachError

    def curried(self, body, count, arguments=()):
        if len(arguments) == count:
            return body(*arguments)
        return Function(self, lambda argument: self.curried(body, count, (*arguments, argument)))

    # Numbers

    def unknown(self, which, *arguments):
        self.met_undefined = True
        return self.mp.mpf(self._undefined(which, *[self.key(self.mp.mpf(x), REAL) for x in arguments]))

    def add(self, x, y):
        total = x + y
        cancels = type(total) is not int and total and self.mp.mag(total) < self.mp.mag(x) - self._tolerance
        return self.mp.zero if cancels else total

    def sub(self, x, y):
        return self.add(x, -y)

    def div(self, x, y):
        return x / y if y else x * self.unknown(0)

    def log(self, x):
        return self.unknown(1, x) if x <= 0 else self.mp.log(x) if self.sub(x, 1) else self.mp.zero

    def sqrt(self, x):
        return self.mp.sqrt(x) if x >= 0 else self.unknown(2, x)

    def moderate(self, x):
        if abs(x) > 10**12:
            raise OutOfReachError
        return x

    def floor(self, x):
        nearest = int(self.mp.nint(self.moderate(x)))
        return int(self.mp.floor(x)) if self.sub(x, nearest) else nearest

    def pow(self, x, n):
        if type(x) is not int:
            return x ** self.moderate(n) if x or n >= 0 else self.unknown(3, n)
        if abs(x).bit_length() * n > 10**4:
            raise OutOfReachError
        return x**n if n >= 0 else int(self.unknown(4, x, n))

    def rpow(self, x, y):
        if not self.sub(y, whole := self.floor(y)):
            return self.pow(x, whole)
        return x**y if x > 0 else x if x == 0 < y else self.unknown(5, x, y)

    def integral(self, f):
        """The trapezoid rule, whose error is below the tolerance for a Gaussian times a tame analytic function."""
        values = [f(self.mp.mpf(i) / 3) for i in range(-54, 55)]
        largest = max(map(abs, values))
        if max(abs(values[0]), abs(values[-1])) > largest * 1e-40:
            raise OutOfReachError
        return self.sub(self.mp.fsum(values) + largest, largest) / 3

    def integrable(self, f):
        return NO_COUNTEREXAMPLE if all(abs(f(self.mp.mpf(x))) < 1e-40 for x in (-30, -18, 18, 30)) else NO_WITNESS

    # Any type

    def key(self, value, type):
        """Plain numbers that are the same for equal values."""
        if type[0] == "fun":
            if value.key is None:
                value.key = hash(tuple(self.key(value(x), type[2]) for x in self.pool(type[1])))
            return value.key
        if type[0] in ("pair", "list"):
            return tuple(map(self.key, value, type[1:] if type[0] == "pair" else type[1:] * len(value)))
        return float(f"{float(value):.11e}") if type == REAL else value > NO_WITNESS if type == PROP else value

    def equal(self, x, y, type):
        if type in (INT, REAL):
            return truth(not self.sub(x, y))
        if type == PROP:
            return min(max(TRUE - x, y), max(x, TRUE - y))
        if x is y:
            return TRUE
        if type[0] == "fun":
            return every((self.equal(x(point), y(point), type[2]) for point in self.pool(type[1])), False)
        types = type[1:] if type[0] == "pair" else type[1:] * len(x)
        return every(map(self.equal, x, y, types), True) if len(x) == len(y) else FALSE

    def choose(self, holds, type):
        for value in self.pool(type):
            if holds(value) > NO_WITNESS:
                return value
        raise OutOfReachError

    def operation(self, name, first):
        """The built-in `name`, where its first argument has the type `first`."""
        if name in ORDER:  # where it has no meaning, any relation will do
            gap = self.sub if first in (INT, REAL) else lambda x, y: hash((self.key(x, first), self.key(y, first)))
            return lambda x, y: truth(ORDER[name](gap(x, y), 0))
        if name in ("add", "sub", "mul", "neg", "pow", "min", "max", "abs") and first not in (INT, REAL):
            below = self.operation("le", first)
            lattice = {"min": lambda x, y: x if below(x, y) else y, "max": lambda x, y: y if below(x, y) else x}
            return lattice.get(name, lambda x, *_: x)
        if name in ("exp", "cosh", "sinh", "tanh"):
            return lambda x: getattr(self.mp, name)(self.moderate(x))
        return {
            "true": lambda: TRUE,
            "false": lambda: FALSE,
            "not": lambda p: TRUE - p,
            "and": min,
            "or": max,
            "implies": lambda p, q: max(TRUE - p, q),
            "eq": lambda x, y: self.equal(x, y, first),
            "forall": lambda holds: every(map(holds, self.pool(first[1])), first[1] == PROP),
            "exists": lambda holds: TRUE - every((TRUE - holds(x) for x in self.pool(first[1])), first[1] == PROP),
            "choose": lambda holds: self.choose(holds, first[1]),
            "if": lambda p, x, y: x if p > NO_WITNESS else y,
            "pair": lambda x, y: (x, y),
            "fst": operator.itemgetter(0),
            "snd": operator.itemgetter(1),
            "nil": tuple,
            "append": lambda items, last: (*items, last),
            "mul": operator.mul,
            "neg": operator.neg,
            "min": min,
            "max": max,
            "abs": abs,
            "real": self.mp.mpf,
            "ceil": lambda x: -self.floor(-x),
            "pi": lambda: +self.mp.pi,
        }.get(name) or getattr(self, name)

    # Terms

    def constant(self, symbol, type):
        if (symbol, type) not in self._constants:
            types, definition = matched(symbol.type, type), symbol.definition
            if definition is None:
                value = self.curried(self.operation(symbol.name, type[1:2] and type[1]), arity(symbol))
            elif isinstance(definition, tuple):
                value = self.recursion(definition[0], *[self.compile(part, types)(()) for part in definition[1:]])
            else:
                value = self.compile(definition, types)(())
            self._constants[symbol, type] = value
        return self._constants[symbol, type]

    def recursion(self, position, base, step):
        def rest(subject):
            if type(subject) is not int:
                return step(subject[:-1])(subject[-1])(at(subject[:-1])) if subject else base
            if subject > 200:
                raise OutOfReachError
            return step(subject - 1)(at(subject - 1)) if subject > 0 else base

        at = Function(self, rest)
        return self.curried(lambda *arguments: call(at(arguments[-1]), arguments[:-1]), position + 1)

    def compile(self, term, types, bound=()):
        """The value of `term` as a function of those of the bound variables, whose types are `bound`, nearest first."""
        type = type_of(term.type, types)
        match kind(term):
            case "Bound":
                return operator.itemgetter(term.index)
            case "Num":
                value = int(term.value.p) if type == INT else self.mp.mpf(int(term.value.p)) / int(term.value.q)
                return lambda _: value
            case "Const":
                return lambda _: self.constant(term.symbol, type)
            case "Lam":
                body = self.compile(term.body, types, (type[1], *bound))
                return lambda values: Function(self, lambda value: body((value, *values)))
        name = built_in(term)
        if name in ("forall", "exists") and kind(term.args[0]) == "Lam":
            return self.quantifier(name == "forall", term.args[0], types, bound)
        parts = [self.compile(arg, types, bound) for arg in term.args]
        if name is None or len(parts) != arity(term.symbol):
            head = self.compile(term.head, types, bound)
            return lambda values: call(head(values), [part(values) for part in parts])
        operation, first = self.operation(name, type_of(term.args[0].type, types)), parts[0]
        if name == "if":
            return lambda values: parts[1 if first(values) > NO_WITNESS else 2](values)
        if name in ("and", "or", "implies"):
            enough, result = TRUE if name == "or" else FALSE, truth(name != "and")
            return lambda values: result if (p := first(values)) == enough else operation(p, parts[1](values))
        return lambda values: operation(*[part(values) for part in parts])

    def quantifier(self, universal, function, types, bound):
        bound = (type_of(function.type.args[0], types), *bound)
        body = self.compile(function.body, types, bound)
        candidates = self.candidates(function.body, universal, types, bound)

        def value(values):
            points, complete = candidates(values)
            for_all = every((self.burn() or flip(body((point, *values))) for point in points), complete)
            return flip(for_all)

        flip = int if universal else lambda p: TRUE - p
        return value


def arity(symbol):
    count, type = 0, symbol.type
    while type.name == "fun":
        count, type = count + 1, type.args[1]
    return count


def every(truths, complete):
    least = TRUE if complete else NO_COUNTEREXAMPLE
    for value in truths:
        if (least := min(least, value)) == FALSE:
            break
    return least
