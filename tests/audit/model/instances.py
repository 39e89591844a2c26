"""Values for the variables of a statement that meet its hypotheses, often on the edge of what they allow."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from .evaluator import NO_WITNESS, OutOfReachError
from .laws import outcome_type
from .terms import INT, REAL, clauses, inside, opened, signature, subterms

SECOND_LOOK = 1_500_000  # steps for going over an instance at which the conclusion fails


class Hypothesis:
    """A clause of a hypothesis, outside the nearest `later` variables. `needs` has the variables that it mentions."""

    def __init__(self, model, term, later, bound):
        self.model, self.term, self.later, self.bound = model, term, later, bound[later:]
        self.needs, self._value = {index + later for index in term.mentioned}, model.compile(term, self.bound)

    def holds(self, values):
        return self._value(values[self.later :]) > NO_WITNESS

    def arguments(self, index):
        """If this is `forall xs, guards -> p`, and the variable occurs only in `p`, as `v(xs)`: the order of `xs`."""
        binders, guards, conclusion = opened(self.term)
        index, count = index - self.later, len(binders)
        uses = {
            tuple(arg.data - depth if arg.kind == "bound" else -1 for arg in term.args[:count])
            for term, depth in subterms(conclusion)
            if term.head.is_variable(index + count + depth)
        }
        if len(uses) != 1 or any(index + depth in guard.mentioned for guard, depth in guards):
            return None
        return places if sorted(places := uses.pop()) == list(range(count)) else None

    def solution(self, rng, index, values):
        """A value for a variable that has `arguments`. A function is solved for at each point, when it is asked for."""
        model, places, (binders, guards, conclusion) = self.model, self.arguments(index), opened(self.term)
        count, bound, index = len(binders), inside(binders, self.bound), index - self.later
        domains, type, values = [bound[place] for place in places], self.bound[index], values[self.later :]
        for _ in places:
            type = type[2]
        guards = [(model.compile(guard, bound[count - depth :]), count - depth) for guard, depth in guards]
        holds, suggest = model.compile(conclusion, bound), model.suggestions(conclusion, index + count, bound, type)

        def at(here, arguments):
            def given(value):
                own = [arguments[places.index(place)] for place in range(count)]
                return (*own, *put(values, index, model.constantly(value, count)))

            if all(guard(given(None)[later:]) > NO_WITNESS for guard, later in guards):
                makers = suggest(here, given)
                for make in here.sample(makers, len(makers)) + [lambda: model.value(here, type)] * 2:
                    if holds(given(value := make())) > NO_WITNESS:
                        return value
            return model.value(here, type)

        return model.pointwise(rng, domains, at)


class Range(NamedTuple):
    """Lists the few values that a hypothesis leaves for a variable, from those of the variables in `needs`."""

    points: Callable
    later: int
    needs: set


def put(values, index, value):
    return (*values[:index], value, *values[index + 1 :])


class Statement:
    """A closed proposition as variables, hypotheses and a conclusion, in one model and at one choice of types.

    Values are kept nearest first, with None for those yet to be chosen. The integers add up to at most `room`.
    """

    def __init__(self, term, model, room):
        binders, guards, conclusion = opened(term)
        self.model, self.room, self.names = model, room, [binder.data for binder in binders]
        self.bound, self.hypotheses, self.ranges = inside(binders), [], {}
        self.conclusion, self.size = model.compile(conclusion, self.bound), 0
        for guard, depth in guards:
            later = len(binders) - depth
            self.hypotheses += [Hypothesis(model, clause, later, self.bound) for clause in clauses(guard)]
            for index in sorted(guard.mentioned):
                if listed := model.confined(guard, index, self.bound[later:]):
                    needs = {other + later for other in guard.mentioned if other > index}
                    self.ranges.setdefault(index + later, Range(listed, later, needs))

    def order(self, rng):
        """The variables from the outermost inwards, except that one which an equation fixes may wait for its data, and
        one with a range, as that of a `let` is, comes as soon as the range is known."""
        order = list(reversed(range(len(self.bound))))
        equations = [h for h in self.hypotheses if opened(h.term)[2].built_in == "eq" and h.needs]
        for equation in equations if rng.random() < 0.5 else ():
            solvable = [index for index in sorted(equation.needs) if equation.arguments(index) is not None]
            if solvable and min(equation.needs) not in self.ranges:
                index, last = rng.choice(solvable), max(map(order.index, equation.needs))
                order.remove(index)
                order.insert(last, index)
        while order:
            ready = [index for index in order if index in self.ranges and self.ranges[index].needs.isdisjoint(order)]
            index = (ready or [index for index in order if index not in self.ranges])[0]
            order.remove(index)
            yield index

    def propose(self, rng, index, values, solvable):
        model, type = self.model, self.bound[index]
        near = [(value, other) for value, other in zip(values, self.bound, strict=True) if value is not None]
        if solvable and rng.random() < 0.3:
            return rng.choice(solvable).solution(rng, index, values)
        is_law = outcome_type(signature(type)[1])  # a finite divergence needs laws that are alike
        if rng.random() < (0.6 if is_law else 0.3) and (makers := list(model.related(rng, type, near))):
            return rng.choice(makers)()
        if rng.random() < 0.1 and (landmarks := list(model.landmarks(type))):
            return rng.choice(landmarks)
        if type == INT and set(self.bound) <= {INT, REAL} and rng.random() < 0.1:
            return rng.choice([5, 9, 49])  # a hypothesis on a function is tried on small integers only
        return model.value(rng, type, near)

    def choose(self, rng, index, values):
        """A value for one more variable that meets the hypotheses which can then be tested, or None."""
        chosen, type = {index} | {i for i, value in enumerate(values) if value is not None}, self.bound[index]
        tests = [h for h in self.hypotheses if index in h.needs and h.needs <= chosen]
        solvable, refused = [h for h in tests if h.arguments(index) is not None], None

        def fits(value):
            return all(test.holds(put(values, index, value)) for test in tests)

        if index in self.ranges:
            points = self.ranges[index].points(values[self.ranges[index].later :])
            return next(filter(fits, rng.sample(points, min(len(points), 3))), None)
        for _ in range(25):
            self.model.burn(10)
            value = self.propose(rng, index, values, solvable)
            if type == INT and self.size + max(value, 0) > self.room:
                continue
            if fits(value):
                break
            refused = value
        else:
            return None
        if type == REAL and refused is not None and rng.random() < 0.3:  # close in on the edge of the region
            for _ in range(16):
                middle = (value + refused) / 2
                value, refused = (middle, refused) if fits(middle) else (value, middle)
        self.size += max(value, 0) if type == INT else 0
        return value

    def instance(self, rng):
        """Values that meet the hypotheses, or None."""
        values, self.size = (None,) * len(self.bound), 0
        for index in self.order(rng):
            if (value := self.choose(rng, index, values)) is None:
                return None
            values = put(values, index, value)
        return values if all(h.holds(values) for h in self.hypotheses if not h.needs) else None

    def trial(self, rng):
        """The conclusion's value at one instance, and the instance in words; or None."""
        values = next((found for _ in range(5) if (found := self.instance(rng)) is not None), None)
        if values is None:
            return None
        value = self.conclusion(values)
        if value <= NO_WITNESS:  # perhaps only because a quantifier was tried at too few points
            self.model.fuel += SECOND_LOOK
            with suppress(OutOfReachError):  # then the failure stands
                self.model.learn(list(zip(values, self.bound, strict=True)))
                if not all(hypothesis.holds(values) for hypothesis in self.hypotheses):
                    value = None
                elif value == NO_WITNESS:
                    value = self.conclusion(values)
            self.model.fuel -= SECOND_LOOK
        shown = ", ".join(f"{name} = {value}" for name, value in zip(self.names, values[::-1], strict=True))
        return None if value is None else (value, shown)
