"""The points at which a quantifier is tried."""

import random
from functools import partial
from itertools import cycle, islice

from . import laws
from .evaluator import LONGEST, ORDER, Function
from .terms import INT, PROP, REAL, conjuncts, opened, subterms, without
from .values import Values

VECTOR = ("fun", INT, REAL)


class Sampler(Values):
    """A whole model. The quantifiers of `statement` get more points than those inside definitions do, and among them
    the defined symbols in `vocabulary`, which lists them by type."""

    def __init__(self, undefined, tone, statement, vocabulary):
        super().__init__(undefined, tone)
        terms = [term for term, _ in subterms(statement)]
        self._lengths = sorted({t.data[0] for t in terms if t.kind == "number" and 4 < t.data[0] <= LONGEST})
        self._vocabulary, self._learnt, self._rng = vocabulary, {}, random.Random(2)

    def landmarks(self, type):
        """Values that chance seldom finds: the corners of a cube, and what the library has given a name."""
        if type == VECTOR:
            yield from (self.indicator(j) for j in range(4))
        for symbol in self._vocabulary.get(type, ()):
            yield self.constant(symbol, type)

    def indicator(self, j):
        return self.known.setdefault(("indicator", j), Function(self, lambda i: self.mp.mpf(i == j)))

    def learn(self, near):
        """From now on, try quantifiers at the parts of these values too, and at more points besides."""
        self.known.clear()
        pending = near + [(self.real(self._rng), REAL) for _ in range(8)]
        # These agree on every range.
        pending += [(Function(self, lambda i, c=c: self.mp.mpf(c * (i < 0))), VECTOR) for c in range(20)]
        for value, type in pending:
            if value in self._learnt.setdefault(type, {}):
                continue
            self._learnt[type][value] = None
            if outcome := laws.outcome_type(type):
                pending += [(atom, outcome) for atom in laws.masses(self, value)]
            elif type[0] == "pair":
                pending += zip(value, type[1:], strict=True)
            elif type[0] == "list" and value:
                pending += [(value[:-1], type), (value[-1], type[1])]
            elif type[0] == "fun" and type[1][0] == "list":  # the histories that it was asked about
                pending += [(argument, type[1]) for argument in value.values]

    def confined(self, guard, index, bound):
        """If `guard` confines the variable `index` to a few values: a function that lists them, from the outer ones."""

        def outer(term):
            return all(other > index for other in term.mentioned) and self.compile(term, bound)

        parts = conjuncts(guard)
        for part in parts:
            for left, right in (part.args, part.args[::-1]) if part.built_in == "eq" else ():
                if left.is_variable(index) and (value := outer(right)):
                    return lambda values: [value(values)]
            is_support = part.name == "support" and len(part.args) == 2 and part.args[1].is_variable(index)
            if is_support and (law := outer(part.args[0])):
                return lambda values: list(laws.masses(self, law(values)))
        lows = [outer(p.args[0]) for p in parts if p.built_in == "le" and p.args[1].is_variable(index)]
        highs = [outer(p.args[1]) for p in parts if p.built_in == "lt" and p.args[0].is_variable(index)]
        if bound[index] == INT and any(lows) and any(highs):
            low, high = next(filter(None, lows)), next(filter(None, highs))
            return lambda values: range(self.moderate(low(values)), self.moderate(high(values)))
        return None

    def suggestions(self, term, index, bound, type):
        """Ways to make a value of `type` at which `term` may hold, if the variable `index` has or returns that value.

        The result is a function of a generator, and of a function from such a value to those of all the variables.
        """
        parts = [
            (self.compile(part, (None,) * depth + bound), (None,) * depth, part.type)
            for part, depth in dict.fromkeys(without(term, index))
        ]
        comparisons = [
            [self.compile(side, bound) for side in part.args]
            for part in conjuncts(term)
            if part.built_in in ("eq", *ORDER) and type == part.args[0].type == REAL and index in part.mentioned
        ]

        def meeting(left, right, given):
            """Where the sides are equal, if they are linear."""
            first, second = [self.sub(left(at), right(at)) for at in map(given, map(self.mp.mpf, (1, 2)))]
            return self.sub(self.mp.one, first / slope) if (slope := self.sub(second, first)) else self.mp.zero

        def suggest(rng, given):
            near = list(dict.fromkeys((value(padding + given(None)), type) for value, padding, type in parts))
            return [*self.related(rng, type, near), *[partial(meeting, *sides, given) for sides in comparisons]]

        return suggest

    def candidates(self, term, bound):
        """A function from the outer variables to the points to try, and whether no other point can matter."""
        type, body, universal = bound[0], term.args[0].parts[0], term.built_in == "forall"
        for guard, depth in opened(body)[1] if universal else [(body, 0)]:
            if listed := self.confined(guard, depth, (None,) * depth + bound):
                return lambda values, padding=(None,) * (depth + 1): (listed(padding + values), True)
        suggest = None if universal else self.suggestions(body, 0, bound, type)
        is_stated = not self.in_definition
        is_innermost = not any(part.binds("forall", "exists") for part, _ in subterms(body))

        def points(values):
            near = [(value, other) for value, other in zip(values, bound[1:], strict=True) if value is not None]
            if suggest:
                yield from (make() for make in suggest(self._rng, lambda value: (value, *values)))
            yield from (value for value, other in near if other == type)
            if is_stated:
                yield from self.landmarks(type)
                if self._learnt and type == REAL and universal and is_innermost:
                    yield from (self.mp.sinh(i / 48) for i in range(-512, 512))
            yield from self.pool(type)
            yield from self._learnt.get(type, ())
            yield from self.images(type, near)
            if not universal:
                yield from self.far(type)

        return lambda values: (points(values), type == PROP)

    def images(self, type, near):
        """The values that the random vectors in sight take."""
        for law, one in near if type[0] == "fun" else ():
            for variable, other in near:
                if other == ("fun", laws.outcome_type(one), type):
                    yield from map(variable, laws.masses(self, law))

    def far(self, type):
        """Witnesses beyond the pool: vast numbers, and periodic lists as long as an integer in the statement."""
        if type in (INT, REAL):
            yield 10**11 if type == INT else self.mp.ldexp(1, 10**6)
        for length in self._lengths if type[0] == "list" else ():
            yield from (tuple(islice(cycle(period), length)) for period in self.pool(type) if period)
