"""The value of a term, in mpmath.

Integers are ints, reals are mpf, pairs and lists are tuples, and functions are curried. A proposition has one of four
values, because a quantifier over an infinite type is only sampled. Work is counted in steps, and never in seconds.
"""

import operator
from functools import cache, reduce

import mpmath

from .terms import INT, PROP, REAL, arity, matched, read

FALSE, NO_WITNESS, NO_COUNTEREXAMPLE, TRUE = range(4)  # `and` is min, `or` is max, and `not p` is TRUE - p
ORDER = {"le": operator.le, "lt": operator.lt, "ge": operator.ge, "gt": operator.gt}

LONGEST = 200  # of the recursions on an integer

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
    numbers.mpf.__hash__ = lambda x: hash(x._mpf_)  # mpmath's own agrees with that of floats, at ten times the cost
    return numbers


class Model:
    """Numbers that agree to three fifths of the digits count as equal. Subclasses supply `pool` and `candidates`."""

    def __init__(self, undefined="zero", digits=50):
        self.mp, self.fuel = context(digits), 10**6
        self._undefined, self._tolerance = UNDEFINED[undefined], digits * 2
        self.met_undefined = False
        self.in_definition = False  # while one is being compiled
        self.known = {}  # the value of each constant, and of each function term at the values that it mentions

    def burn(self, steps=1):
        self.fuel -= steps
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
        if type(total) is self.mp.mpf and total and x:
            (_, _, exponent, bits), (_, _, first_exponent, first_bits) = total._mpf_, x._mpf_
            if exponent + bits < first_exponent + first_bits - self._tolerance:
                return self.mp.zero
        return total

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
        if any(type(value) is not self.mp.mpf for value in values):  # formal sums, which `laws.py` sends through
            return reduce(operator.add, values) / 3
        largest = max(map(abs, values))
        if max(abs(values[0]), abs(values[-1])) > largest * 1e-40:
            raise OutOfReachError
        return self.sub(self.mp.fsum(values) + largest, largest) / 3

    def integrable(self, f):
        near, far = (max(abs(f(self.mp.mpf(x))) for x in xs) < 1e-40 for xs in ((-30, -18, 18, 30), (-9999, 9999)))
        if far and not near:  # its mass lies where `integral` does not look
            raise OutOfReachError
        return NO_COUNTEREXAMPLE if far else NO_WITNESS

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
        if (symbol, type) not in self.known:
            types, definition = tuple(matched(symbol.type, type).items()), symbol.definition
            if definition is None:
                value = self.curried(self.operation(symbol.name, type[1:2] and type[1]), arity(symbol))
            elif isinstance(definition, tuple):
                value = self.recursion(definition[0], *[self.defined(part, types) for part in definition[1:]])
            else:
                value = self.defined(definition, types)
            self.known[symbol, type] = value
        return self.known[symbol, type]

    def defined(self, term, types):
        self.in_definition = True
        value = self.compile(read(term, types))
        self.in_definition = False
        return value(())

    def recursion(self, position, base, step):
        def rest(subject):
            if type(subject) is not int:
                return step(subject[:-1])(subject[-1])(at(subject[:-1])) if subject else base
            if subject > LONGEST:
                raise OutOfReachError
            return step(subject - 1)(at(subject - 1)) if subject > 0 else base

        at = Function(self, rest)
        return self.curried(lambda *arguments: call(at(arguments[-1]), arguments[:-1]), position + 1)

    def compile(self, term, bound=()):
        """The value of `term` as a function of those of the bound variables, whose types are `bound`, nearest first."""
        match term.kind:
            case "bound":
                return operator.itemgetter(term.data)
            case "number":
                value = term.data[0] if term.type == INT else self.mp.mpf(term.data[0]) / term.data[1]
                return lambda _: value
            case "constant":
                return lambda _: self.constant(term.data, term.type)
            case "function":
                return self.shared(term, self.closure(term, bound))
        if term.binds("forall", "exists"):
            return self.quantifier(term, bound)
        name, parts = term.built_in, [self.compile(arg, bound) for arg in term.args]
        if name is None or len(parts) != arity(term.head.data):
            head = self.compile(term.head, bound)
            return lambda values: call(head(values), [part(values) for part in parts])
        operation, first, last = self.operation(name, term.args[0].type), parts[0], parts[-1]
        if name == "if":
            return lambda values: parts[1 if first(values) > NO_WITNESS else 2](values)
        if name in ("and", "or", "implies"):
            enough, result = TRUE if name == "or" else FALSE, truth(name != "and")
            return lambda values: result if (p := first(values)) == enough else operation(p, last(values))
        if name == "mul" and term.type == REAL:  # so that a branch of probability 0 costs nothing
            return lambda values: (x := first(values)) and x * last(values)
        if len(parts) == 1:
            return lambda values: operation(first(values))
        return lambda values: operation(first(values), last(values))

    def closure(self, function, bound):
        (body,) = function.parts
        body = (self.closure if body.kind == "function" else self.compile)(body, (function.type[1], *bound))
        return lambda values: Function(self, lambda value: body((value, *values)))

    def shared(self, function, make):
        """One object for all occurrences of a function term, so that what was worked out from it is found again."""
        indices = sorted(function.mentioned)

        def value(values):
            key = (function, *[values[index] for index in indices])
            return self.known.get(key) or self.known.setdefault(key, make(values))

        return value

    def quantifier(self, term, bound):
        bound = (term.args[0].type[1], *bound)
        body, candidates = self.compile(term.args[0].parts[0], bound), self.candidates(term, bound)
        flip = int if term.built_in == "forall" else lambda p: TRUE - p
        enough = FALSE if term.built_in == "forall" else NO_WITNESS  # one witness with no counterexample will do

        def value(values):
            points, complete = candidates(values)
            least = TRUE if complete else NO_COUNTEREXAMPLE
            for point in points:
                self.burn()
                if (least := min(least, flip(body((point, *values))))) <= enough:
                    break
            return flip(least)

        return value


def every(truths, complete):
    least = TRUE if complete else NO_COUNTEREXAMPLE
    for value in truths:
        if (least := min(least, value)) == FALSE:
            break
    return least
