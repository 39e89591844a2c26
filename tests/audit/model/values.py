"""Random values of every type, and values that stand in some relation to those in sight.

`near` is always a list of the values in sight, each with its type.
"""

import random
from functools import partial
from itertools import product

from . import laws
from .evaluator import FALSE, TRUE, Function, Model, call, truth
from .terms import INT, PROP, REAL, signature

BOUNDARY = [0, 0, 1, 1, -1, 2, 0.5, 0.25, -0.5, 3]
INTEGERS = [-2, -1, 0, 0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4]


def pieces(value, type):
    """A value and, if it is a pair, all its parts."""
    yield value, type
    if type[0] == "pair":
        yield from pieces(value[0], type[1])
        yield from pieces(value[1], type[2])


class Values(Model):
    """With a `tone`, most tables of numbers have that style, most integers are above 1 and laws have several outcomes.

    Otherwise, of the instances that meet many hypotheses at once, nearly all would be degenerate.
    """

    def __init__(self, undefined, tone):
        super().__init__(undefined)
        self.tone, self._pools = tone, {}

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

    def law_on(self, rng, points, type):
        return laws.finite(self, points, self.weights(rng, len(points), 1), type)

    def value(self, rng, type, near=(), fixed=None):
        """A random value. `fixed` gives the value of each part that has one of its types."""
        if fixed and type in fixed:
            return fixed[type]
        part = partial(self.value, rng, near=near, fixed=fixed)
        if outcome := laws.outcome_type(type):
            if not fixed and rng.random() < (0.2 if self.tone else 0.5):  # so that two laws often have one support
                return self.law_on(rng, self.pool(outcome)[:2], outcome)
            return self.law_on(rng, [part(outcome) for _ in range(rng.randint(1, 3) + bool(self.tone))], outcome)
        match type[0]:
            case "int":
                return rng.choice([2, 2, 3] if self.tone and rng.random() < 0.7 else INTEGERS)
            case "real":
                return self.real(rng)
            case "prop":
                return truth(rng.random() < 0.5)
            case "pair":
                return part(type[1]), part(type[2])
            case "list":
                return tuple(part(type[1]) for _ in range(rng.randrange(4)))
        return self.analytic(rng) if type == ("fun", REAL, REAL) else self.function(rng, type, near)

    def pointwise(self, rng, domains, make):
        """The function whose value is `make(generator, arguments)`, with one generator for equal arguments."""
        seed = rng.getrandbits(60)

        def at(*arguments):
            keys = tuple(map(self.key, arguments, domains))
            return make(random.Random(repr((seed, keys))), arguments)

        return self.curried(at, len(domains))

    def function(self, rng, type, near):
        domains, result = signature(type)
        styles = ["any", "any", "constant"]
        if result == REAL:
            styles += ["unit", "unit", "binary", "positive"]
            styles = [self.tone] * 12 + ["any"] if self.tone else styles
            styles += ["distribution"] * (len(styles) // 2) * (domains[-1] == INT)
        else:
            styles += ["echo"] * (result != PROP) + ["range"] * 2 * (result == INT)
        style, least = rng.choice(styles), rng.randrange(2)
        size = max(1, rng.choice([value for value, other in near if other == INT] or [2]))

        def distribution(here, _):
            weights = self.weights(here, size, least)
            return Function(self, lambda i: weights[i] if 0 <= i < size else self.mp.zero)

        def make(here, arguments):
            if style == "echo":  # projections, injections, and laws whose outcomes tell the argument
                parts = [piece for pair in zip(arguments, domains, strict=True) for piece in pieces(*pair)]
                return self.value(here, result, near, {type: value for value, type in parts})
            if style == "any":
                return self.value(here, result, near)
            return here.randrange(size) if style == "range" else self.real(here, style)

        if style == "constant":
            return self.constantly(self.value(rng, result, near), len(domains))
        if style == "distribution":
            return self.pointwise(rng, domains[:-1], distribution)
        return self.pointwise(rng, domains, make)

    def constantly(self, value, count):
        return self.curried(lambda *_: value, count)

    def analytic(self, rng):
        a, b, mp = self.real(rng, "signed"), self.real(rng, "unit"), self.mp
        shapes = [
            lambda x: a * x + b,
            lambda x: x,
            lambda x: b + mp.cos(x) * a,
            lambda x: a * mp.exp(-((x - b) ** 2) / 2),
            lambda x: (a * x + b) * mp.exp(-(x**2) / 2),
        ]
        return Function(self, rng.choice(shapes))

    def pool(self, type):
        """The points that stand for a whole type."""
        if type not in self._pools:
            if type in (INT, REAL, PROP):
                reals = map(self.mp.mpf, [0, 1, -1, 0.5, 2.75])
                points = list({INT: [0, 1, -1, 2, 3, 4, -2], REAL: reals, PROP: [FALSE, TRUE]}[type])
            elif type == ("list", INT):
                points = [signs for length in range(5) for signs in product([1, -1], repeat=length)] + [(0,), (2,)]
            elif type[0] == "list":
                points = [items for length in range(2) for items in product(self.pool(type[1])[:3], repeat=length)]
            else:
                rng = random.Random(1)
                points = [self.value(rng, type, [(2, INT)]) for _ in range(3)]
                if type[0] == "fun" and type[2] == REAL:  # one that tells any two laws apart
                    erratic = self.pointwise(rng, [type[1]], lambda here, _: self.mp.mpf(here.random()))
                    points[0] = Function(self, lambda x: self.mp.cos(x + 1)) if type[1] == REAL else erratic
            self._pools[type] = points
        return self._pools[type]

    def related(self, rng, type, near):
        """Ways to make what hypotheses and conclusions often demand: a divergence, a density, a bound, a like law."""
        domains, result = signature(type)
        for (first, one), (second, other) in product(near, repeat=2) if result == REAL else ():
            if one == other and (outcome := laws.outcome_type(one)) and domains in ([], [outcome]):
                yield partial(laws.ratio if domains else laws.divergence, self, first, second, outcome)
        for value, other in near:
            if other == type:
                yield partial(lambda value: value, value)
            if other == type and (result == REAL or laws.outcome_type(result)):
                yield partial(self.altered, rng, value, type)
            if other == REAL and type == laws.law_of(REAL):
                yield partial(self.with_mean, value)
        if result == REAL:
            yield partial(self.constantly, self.mp.mpf(1000), len(domains))

    def altered(self, rng, value, type):
        """Other numbers in a fixed relation to those of `value`, or other laws with the supports of its laws."""
        domains, result = signature(type)
        if outcome := laws.outcome_type(result):
            return self.pointwise(
                rng, domains, lambda here, xs: self.law_on(here, list(laws.masses(self, call(value, xs))), outcome)
            )
        change = rng.choice([lambda x: abs(x) * 2, lambda x: x + 1, lambda x: x / 2])
        return self.curried(lambda *xs: change(call(value, xs)), len(domains))

    def with_mean(self, mean):
        """A law on two points, which are the same for means that are close."""
        low, high = map(self.mp.mpf, (0, 1) if 0 < mean < 1 else (-(end := 8 * (int(abs(mean)) // 8 + 1)), end))
        upper = (mean - low) / (high - low)
        return laws.finite(self, [low, high], [1 - upper, upper], REAL)
