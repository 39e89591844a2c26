"""Laws as the library has them: an expectation, a support and a test of integrability."""

from functools import reduce

from .evaluator import TRUE, Function, OutOfReachError
from .terms import PROP, REAL


def law_of(type):
    observable = ("fun", type, REAL)
    return ("pair", ("fun", observable, REAL), ("pair", ("fun", type, PROP), ("fun", observable, PROP)))


def outcome_type(type):
    """What a law is on, if `type` is that of a law."""
    if type[0] == "pair" and type[2][0] == "pair" and type[2][1][0] == "fun" and type == law_of(type[2][1][1]):
        return type[2][1][1]
    return None


def finite(model, points, weights, type):
    def expectation(f):
        return reduce(model.add, [weight * f(point) for point, weight in zip(points, weights, strict=True)])

    support = Function(model, lambda x: max(model.equal(x, point, type) for point in points))
    return Function(model, expectation), (support, Function(model, lambda f: TRUE))


class FormalSum:
    """Points with weights. An expectation is linear, so that of `x => the point x` is the table of its masses."""

    def __init__(self, weights):
        self.weights = weights

    def __add__(self, other):
        if not isinstance(other, FormalSum):
            return NotImplemented if other else self
        return FormalSum(self.weights | {x: self.weights.get(x, 0) + weight for x, weight in other.weights.items()})

    def __mul__(self, factor):
        return FormalSum({x: weight * factor for x, weight in self.weights.items()})

    def __truediv__(self, divisor):
        return FormalSum({x: weight / divisor for x, weight in self.weights.items()})

    __radd__, __rmul__ = __add__, __mul__


def masses(model, law):
    """The mass of each point at which a law looks when it takes an expectation. A finite law has no other outcome."""
    if ("masses", law) not in model.known:
        try:
            total = FormalSum({}) + law[0](Function(model, lambda point: FormalSum({point: model.mp.one})))
        except (TypeError, AttributeError) as error:  # it is not linear
            raise OutOfReachError from error
        model.known["masses", law] = total.weights
    return model.known["masses", law]


def ratio(model, first, second, type):
    """The likelihood ratio of two laws on `type`."""
    above, below = {}, {}
    for merged, law in ((above, first), (below, second)):
        for point, mass in masses(model, law).items():
            model.burn()
            merged[key] = merged.get(key := model.key(point, type), 0) + mass
    ratios = {key: above.get(key, 0) / mass for key, mass in below.items() if mass}
    return Function(model, lambda x: ratios.get(model.key(x, type), model.mp.zero))


def divergence(model, first, second, type):
    density = ratio(model, first, second, type)
    return first[0](Function(model, lambda x: model.log(density(x)) if density(x) > 0 else model.mp.zero))
