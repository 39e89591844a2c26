"""Instances of a statement that satisfy its hypotheses, and the points at which its quantifiers are tried."""

import random
import sys
from contextlib import suppress
from functools import cache, partial, reduce
from itertools import cycle, product
from typing import NamedTuple

from .evaluator import (
    FALSE,
    INT,
    NO_WITNESS,
    PROP,
    REAL,
    TRUE,
    UNDEFINED,
    Function,
    Model,
    OutOfReachError,
    built_in,
    call,
    kind,
    truth,
    type_of,
)

TYPES = [INT, REAL, INT, REAL, ("list", INT), PROP, ("pair", INT, REAL), ("fun", INT, REAL)]
BOUNDARY = [0, 0, 1, 1, -1, 2, 0.5, 0.25, -0.5, 3]


def law_of(type):
    observable = ("fun", type, REAL)
    return ("pair", ("fun", observable, REAL), ("pair", ("fun", type, PROP), ("fun", observable, PROP)))


def outcome_type(type):
    """What a law is on, if `type` is that of a law."""
    if type[0] == "pair" and type[2][0] == "pair" and type[2][1][0] == "fun" and type == law_of(type[2][1][1]):
        return type[2][1][1]
    return None


def signature(type):
    domains = []
    while type[0] == "fun":
        domains.append(type[1])
        type = type[2]
    return domains, type


@cache
def mentioned(term):
    """The indices of the variables that are bound outside `term`."""
    if kind(term) == "Lam":
        return frozenset(index - 1 for index in mentioned(term.body) if index)
    if term.args:
        return frozenset().union(*map(mentioned, (term.head, *term.args)))
    return frozenset([term.index] if kind(term) == "Bound" else [])


def conjuncts(term):
    return [part for arg in term.args for part in conjuncts(arg)] if built_in(term) == "and" else [term]


class Sampler(Model):
    def __init__(self, undefined="zero", digits=50):
        super().__init__(undefined, digits)
        self._pools, self._learnt = {}, {}

    # Random values

    def real(self, rng, style=None):
        style = style or rng.choice(["boundary", "boundary", "unit", "unit", "signed", "signed", "positive", "scale"])
        draw = {
            "boundary": lambda: rng.choice(BOUNDARY),
            "binary": lambda: rng.randrange(2),
            "unit": lambda: rng.choice([0, 1, 0.5, rng.random(), rng.random(), rng.random()]),
            "positive": lambda: rng.randint(1, 48) / 16,
            "signed": lambda: rng.randint(-48, 48) / 16,
            "scale": lambda: rng.choice([1, 1, -1]) * 2 ** rng.uniform(-7, 5),
        }
        return self.mp.mpf(draw[style]())

    def weights(self, rng, count, least=0):
        weights = [rng.randint(least, 4) for _ in range(count - 1)] + [rng.randint(1, 4)]
        rng.shuffle(weights)
        return [self.mp.mpf(weight) / sum(weights) for weight in weights]

    def law(self, rng, type, near):
        points = [self.value(rng, type, near) for _ in range(rng.randint(1, 3))]
        if rng.random() < 0.5:
            points = self.pool(type)[:2]  # so that two laws often have one support
        masses = list(zip(points, self.weights(rng, len(points), 1), strict=True))
        return (
            Function(self, lambda f: reduce(self.add, [mass * f(point) for point, mass in masses])),
            (
                Function(self, lambda x: max(self.equal(x, point, type) for point in points)),
                Function(self, lambda f: TRUE),
            ),
        )

    def value(self, rng, type, near=()):
        """A random value. `near` holds the values and types of the variables in scope."""
        if outcome := outcome_type(type):
            return self.law(rng, outcome, near)
        match type[0]:
            case "int":
                return rng.choice([-2, -1, 0, 0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4])
            case "real":
                return self.real(rng)
            case "prop":
                return truth(rng.random() < 0.5)
            case "pair":
                return self.value(rng, type[1], near), self.value(rng, type[2], near)
            case "list":
                return tuple(self.value(rng, type[1], near) for _ in range(rng.randrange(4)))
        return self.function(rng, type, near)

    def function(self, rng, type, near):
        domains, result = signature(type)
        seed, styles = rng.getrandbits(60), ["any", "any", "constant"]
        if result == REAL:
            styles += ["unit", "unit", "binary", "positive"] + ["distribution"] * 3 * (domains[-1] == INT)
        style = rng.choice(styles + ["range"] * 2 * (result == INT))
        size = max(1, rng.choice([value for value, other in near if other == INT] or [2]))
        least = rng.randrange(2)
        if type == ("fun", REAL, REAL):
            return self.analytic(rng)

        def at(*arguments):
            keys = () if style == "constant" else tuple(map(self.key, arguments, domains))
            if style == "distribution":
                weights = self.weights(random.Random(hash((seed, keys[:-1]))), size, least)
                return weights[arguments[-1]] if 0 <= arguments[-1] < size else self.mp.zero
            here = random.Random(hash((seed, keys, tuple(key == -1 for key in keys))))  # -1 and -2 have one hash
            if style in ("any", "constant"):
                return self.value(here, result, near)
            return here.randrange(size) if style == "range" else self.real(here, style)

        return self.curried(at, len(domains))

    def analytic(self, rng):
        a, b, mp = self.real(rng, "signed"), self.real(rng, "unit"), self.mp
        shapes = [
            lambda x: a * x + b,
            lambda x: b + mp.cos(x) * a,
            lambda x: a * mp.exp(-((x - b) ** 2) / 2),
            lambda x: (a * x + b) * mp.exp(-(x**2) / 2),
        ]
        return Function(self, rng.choice(shapes))

    def atoms(self, law):
        """The points at which a law looks when it takes an expectation. A finite law has no others in its support."""
        points = []
        law[0](Function(self, lambda point: points.append(point) or self.mp.zero))
        return points

    def ratio(self, first, second, type):
        """The likelihood ratio of two laws on `type`."""

        def masses(law):
            keys = Function(self, lambda point: self.key(point, type))
            return Function(self, lambda key: law[0](Function(self, lambda x: self.mp.mpf(keys(x) == key))))

        above, below = masses(first), masses(second)
        return Function(self, lambda x: above(key) / below(key) if below(key := self.key(x, type)) else self.mp.zero)

    def divergence(self, first, second, type):
        ratio = self.ratio(first, second, type)
        return first[0](Function(self, lambda x: self.log(ratio(x)) if ratio(x) > 0 else self.mp.zero))

    def related(self, rng, type, near):
        """What hypotheses often demand, built from the variables in scope: a bound, a density, a divergence."""
        domains, result = signature(type)
        for value, other in near:
            if other == type:
                yield lambda value=value: value
            if other == type and result == REAL:
                change = rng.choice([lambda x: abs(x) * 2, lambda x: x + 1, lambda x: x / 2])
                yield lambda f=value, change=change: self.curried(lambda *xs: change(call(f, xs)), len(domains))
        for (first, one), (second, other) in product(near, repeat=2):
            indices, law = signature(one)
            if result == REAL and one == other and first is not second and (outcome := outcome_type(law)):
                for measure, rest in ((self.divergence, []), (self.ratio, [outcome])):
                    if domains == indices + rest:

                        def at(*xs, first=first, second=second, measure=measure, outcome=outcome):
                            return measure(call(first, xs), call(second, xs), outcome)

                        yield partial(self.curried, at, len(indices))

    # Quantifiers

    def pool(self, type):
        """The points that stand for a whole type."""
        if type not in self._pools:
            rng = random.Random(1)
            if type in (INT, REAL, PROP):
                reals = [0, 1, -1, 0.5, 2.75]
                known = {
                    INT: [0, 1, -1, 2, 3, 4, -2],
                    REAL: map(self.mp.mpf, reals),
                    PROP: [FALSE, TRUE],
                }
                points = list(known[type])
            elif type == ("list", INT):
                points = [signs for length in range(5) for signs in product([1, -1], repeat=length)] + [(0,), (2,)]
            elif type[0] == "list":
                points = [items for length in range(2) for items in product(self.pool(type[1])[:3], repeat=length)]
            else:
                points = [self.value(rng, type, [(2, INT)]) for _ in range(3)]
            self._pools[type] = points
        return self._pools[type]

    def learn(self, values, types):
        """From now on, try quantifiers at the parts of these values too, and at more points besides."""
        self._constants.clear()
        pending, rng = list(zip(values, types, strict=True)), random.Random(2)
        pending += [(self.real(rng), REAL) for _ in range(8)]
        vector = ("fun", INT, REAL)  # these agree on every range
        pending += [(Function(self, lambda i, c=c: self.mp.mpf(c * (i < 0))), vector) for c in range(20)]
        for value, type in pending:
            self._learnt.setdefault(type, {})[value] = None
            if outcome := outcome_type(type):
                pending += [(atom, outcome) for atom in self.atoms(value)]
            elif type[0] == "pair":
                pending += zip(value, type[1:], strict=True)
            elif type[0] == "list" and value:
                pending += [(value[:-1], type), (value[-1], type[1])]

    def confined(self, guard, index, types, bound):
        """If `guard` confines the variable `index` to a few values: a function that lists them, from the outer ones."""

        def is_it(term):
            return kind(term) == "Bound" and term.index == index

        def outer(term):
            return all(other > index for other in mentioned(term)) and self.compile(term, types, bound)

        parts = conjuncts(guard)
        for part in parts:
            name, args = part.symbol and part.symbol.name, part.args
            for left, right in (args, args[::-1]) if built_in(part) == "eq" else ():
                if is_it(left) and (value := outer(right)):
                    return lambda values: [value(values)]
            if name == "support" and len(args) == 2 and is_it(args[1]) and (law := outer(args[0])):
                return lambda values: self.atoms(law(values))
        lows = [outer(p.args[0]) for p in parts if built_in(p) == "le" and is_it(p.args[1])]
        highs = [outer(p.args[1]) for p in parts if built_in(p) == "lt" and is_it(p.args[0])]
        if bound[index] == INT and any(lows) and any(highs):
            low, high = next(filter(None, lows)), next(filter(None, highs))
            return lambda values: range(self.moderate(low(values)), self.moderate(high(values)))
        return None

    def candidates(self, body, universal, types, bound):
        """A function from the outer variables to the points to try, and whether no other point can matter."""
        type, guard = bound[0], (built_in(body) == "implies" and body.args[0]) if universal else body
        if listed := guard and self.confined(guard, 0, types, bound):
            return lambda values: (listed((None, *values)), True)

        def points(values):
            near = [pair for pair in zip(values, bound[1:], strict=True) if pair[0] is not None]
            found = [value for value, other in near if other == type] + self.pool(type)
            found += self._learnt.get(type, ())
            for (law, one), (variable, other) in product(near, repeat=2) if type[0] == "fun" else ():
                if other == ("fun", outcome_type(one), type):  # the values of a random vector
                    found += map(variable, self.atoms(law))
            if not universal:
                found = [make() for make in self.related(random.Random(0), type, near)] + found
                found += [self.mp.mpf(10**11)] * (type == REAL)
            return found, type == PROP

        return points


class Outcome(NamedTuple):
    """How many instances satisfied the hypotheses and the conclusion, and one that satisfied only the hypotheses."""

    confirmed: int
    counterexample: str | None


class Statement:
    """A closed proposition as variables, hypotheses and a conclusion, in one model and at one choice of types."""

    def __init__(self, term, model, types):
        self.model, self.bound, self.names, guards = model, (), [], []
        while built_in(term) == "implies" or (built_in(term) == "forall" and kind(term.args[0]) == "Lam"):
            if built_in(term) == "implies":
                guards.append((term.args[0], self.bound))
                term = term.args[1]
            else:
                self.names.append(term.args[0].hint)
                self.bound, term = (type_of(term.args[0].type.args[0], types), *self.bound), term.args[0].body
        self.conclusion = model.compile(term, types, self.bound)
        # For each number of variables chosen: the hypotheses that can then be tested, and what confines the last.
        self.tests = [[] for _ in range(len(self.bound) + 1)]
        self.ranges = [[] for _ in self.tests]
        for guard, bound in guards:
            for part in conjuncts(guard):
                later = min(mentioned(part), default=len(bound))
                self.tests[len(bound) - later].append((model.compile(part, types, bound), (None,) * later))
            for later in mentioned(guard):
                if listed := model.confined(guard, later, types, bound):
                    self.ranges[len(bound) - later].append((listed, (None,) * (later + 1)))

    def satisfied(self, values):
        return all(test(padding + values) > NO_WITNESS for test, padding in self.tests[len(values)])

    def propose(self, rng, values):
        type, *outer = self.bound[-len(values) - 1 :]
        near = list(zip(values, outer, strict=True))
        for listed, padding in self.ranges[len(values) + 1]:
            return rng.choice(listed(padding + values) or [None])
        if rng.random() < 0.3 and (makers := list(self.model.related(rng, type, near))):
            return rng.choice(makers)()
        if type == INT and set(self.bound) <= {INT, REAL} and rng.random() < 0.1:
            return rng.choice([5, 9, 49])  # a hypothesis on a function is tried on small integers only
        return self.model.value(rng, type, near)

    def instance(self, rng):
        """Values that satisfy the hypotheses, nearest variable first, or None."""
        values = ()
        while len(values) < len(self.bound):
            for _ in range(1 if self.ranges[len(values) + 1] else 25):
                self.model.burn()
                value = self.propose(rng, values)
                if value is not None and self.satisfied((value, *values)):
                    values = (value, *values)
                    break
            else:
                return None
        return values if self.satisfied(()) else None


def type_variables(term):
    inner = [term.body] if kind(term) == "Lam" else term.args
    return {variable.name for variable in term.head.type.variables}.union(*map(type_variables, inner))


def _trial(term, model, types, rng):
    """The conclusion's value at one instance, if there is one, and the instance in words."""
    statement = Statement(term, model, types)
    values = next((found for _ in range(10) if (found := statement.instance(rng)) is not None), None)
    if values is None:
        return None, ""
    value = statement.conclusion(values)
    if value == FALSE:  # perhaps only because a false hypothesis was tried at too few points
        model.fuel = sys.maxsize
        model.learn(values, statement.bound)
        if not all(statement.satisfied(values[start:]) for start in range(len(values) + 1)):
            return None, ""
    return value, ", ".join(f"{name} = {value}" for name, value in zip(statement.names, values[::-1], strict=True))


def examine(term, trials, fuel):
    """Try up to `trials` instances, for about `fuel` steps in all, varying the types and the undefined values."""
    names, rng, confirmed, left = sorted(type_variables(term)), random.Random(0), 0, fuel
    for seed, undefined in zip(range(trials), cycle(UNDEFINED)):
        types, model = {name: rng.choice(TYPES) for name in names}, Sampler(undefined)
        model.fuel = fuel // 2
        with suppress(OutOfReachError):
            value, shown = _trial(term, model, types, random.Random(seed))
            if value == FALSE:
                return Outcome(confirmed, f"{shown}, with the types {types} and {undefined} values where undefined")
            confirmed += value is not None and value > NO_WITNESS
        if (left := left - max(fuel // 2 - model.fuel, 0)) <= 0:
            break
    return Outcome(confirmed, None)
