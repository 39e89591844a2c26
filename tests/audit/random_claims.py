"""Random claims, and what the model and Z3 make of them.

A claim is a tree here, and reaches certify as text, so its parser and its conditions of definedness are audited too.
"""

import operator
from fractions import Fraction

import z3

from .model.evaluator import FALSE, TRUE, Model, OutOfReachError
from .model.terms import REAL

SIGNS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "rpow": "^"}
SIGNS |= {"le": "<=", "lt": "<", "ge": ">=", "gt": ">", "eq": "==", "ne": "!="}
RING = ["add", "add", "sub", "mul", "mul", "power"]
UNARY = ["sqrt", "exp", "log", "sqrt", "exp", "log", "abs", "floor", "ceil", "cosh", "sinh", "tanh"]
NUMBERS = [Fraction(text) for text in ("0", "1", "1", "2", "2", "3", "-1", "-2", "1/2", "1/3", "-1/2", "3/2", "10")]
INTEGER = "n"


def written(tree):
    if not isinstance(tree, tuple):
        return tree if isinstance(tree, str) else f"({tree})"
    name, *args = tree[0], *map(written, tree[1:])
    return f"({args[0]} {SIGNS[name]} {args[1]})" if name in SIGNS else f"{name}({', '.join(args)})"


def value(model, tree, point):
    if isinstance(tree, str):
        return point[tree]
    if isinstance(tree, Fraction) or tree[0] == "number":
        fraction = tree if isinstance(tree, Fraction) else Fraction(*tree[1:])
        return model.mp.mpf(fraction.numerator) / fraction.denominator
    if tree[0] == "ne":
        return TRUE - value(model, ("eq", *tree[1:]), point)
    result = model.operation(tree[0], REAL)(*[value(model, arg, point) for arg in tree[1:]])
    return model.mp.mpf(result) if tree[0] in ("floor", "ceil") else result


def known(tree, point, digits):
    """The value, or None if some part is undefined."""
    model = Model(digits=digits)
    result = value(model, tree, {name: value(model, exact, {}) for name, exact in point.items()})
    return None if model.met_undefined else result


class Claim:
    """Often nearly tight, nearly an identity, or undefined at the edge of its region."""

    def __init__(self, rng, polynomial):
        self.rng, self.polynomial = rng, polynomial
        self.variables = rng.choice(["x", "x", "xy", "xy", "n", "xn", "xyz" if polynomial else "x"])
        self.assumptions = []
        for name in self.variables:
            low = rng.choice(NUMBERS[:8])
            self.assumptions += [(rng.choice(["ge", "gt"]), name, low)] * (rng.random() < 0.75)
            self.assumptions += [(rng.choice(["le", "lt"]), name, low + rng.choice([1, 2, 5]))] * (rng.random() < 0.5)
        if rng.random() < 0.3:
            self.assumptions.append((rng.choice(["le", "gt", "ne", "eq"]), self.term(2), self.term(1)))
        self.points = [{name: self.coordinate(name) for name in self.variables} for _ in range(60)]
        self.conclusion = rng.choice([self.comparison, self.bound, self.bound, self.near_identity])()

    def coordinate(self, name):
        ends = [bound for _, side, bound in self.assumptions if side == name and isinstance(bound, Fraction)]
        start = self.rng.choice(ends or NUMBERS)
        number = start + self.rng.choice([0, 1, 8]) * Fraction(self.rng.randint(-64, 64), 64)
        return Fraction(round(number)) if name == INTEGER else number

    def term(self, depth):
        rng = self.rng
        if depth == 0 or rng.random() < 0.15:
            return rng.choice(self.variables) if rng.random() < 0.7 else rng.choice(NUMBERS)
        name = rng.choice(
            RING if self.polynomial else [*RING, *RING, *UNARY, "div", "div", "div", "rpow", "min", "max"]
        )
        if name == "power":
            return "rpow", self.term(depth - 1), Fraction(rng.choice([2, 2, 3, 0]))
        if name == "rpow":
            return name, self.term(depth - 1), self.term(0)
        return (name, *[self.term(depth - 1) for _ in range(1 if name in UNARY else 2)])

    def comparison(self):
        return self.rng.choice(["le", "lt", "ge", "ne"]), self.term(2), self.term(2)

    def bound(self):
        term, values = self.term(3), []
        for point in self.points:
            try:
                if self.admits(point, 20) and (found := known(term, point, 20)) is not None and abs(found) < 10**6:
                    values.append(found)
            except OutOfReachError:
                continue
        least = Fraction(round(float(min(values, default=0)) * 16), 16) - self.rng.choice([0, 0, Fraction(1, 16), 1])
        return self.rng.choice(["ge", "ge", "gt"]), term, least

    def near_identity(self):
        a, b, two = self.term(1), self.term(1), Fraction(2)
        sides = [
            (("add", ("rpow", a, two), ("rpow", b, two)), ("mul", self.rng.choice(NUMBERS[2:7]), ("mul", a, b))),
            (("rpow", a, two), a),
            (("sub", a, a), ("mul", Fraction(0), b)),
            (("div", ("mul", a, b), b), a),
            (("exp", ("log", a)), a),
            (("rpow", ("sqrt", a), two), a),
            (("sqrt", ("rpow", a, two)), a),
            (("log", ("mul", a, b)), ("add", ("log", a), ("log", b))),
            (("rpow", ("rpow", a, b), two), ("rpow", a, ("mul", b, two))),
            (("floor", ("add", a, b)), ("add", ("floor", a), ("floor", b))),
        ]
        return (self.rng.choice(["eq", "ge", "ge", "gt"]), *self.rng.choice(sides[:3] if self.polynomial else sides))

    def admits(self, point, digits):
        """An assumption that is undefined excludes nothing."""
        return all(known(assumption, point, digits) != FALSE for assumption in self.assumptions)

    def agrees(self, result, digits):
        if result.verdict == "refuted":
            point = dict.fromkeys(self.variables, Fraction(0)) | {n: v.tree for n, v in result.counterexample.items()}
            values = [known(tree, point, digits) for tree in (*self.assumptions, self.conclusion)]
            return values == [TRUE] * len(self.assumptions) + [FALSE] and known(
                ("eq", ("floor", point.get(INTEGER, NUMBERS[0])), point.get(INTEGER, NUMBERS[0])), {}, digits
            )
        for point in self.points:
            try:
                trees = (*self.assumptions, self.conclusion)
                if self.admits(point, digits) and any(known(tree, point, digits) != TRUE for tree in trees):
                    return False
            except OutOfReachError:
                continue
        return True

    def by_z3(self):
        def convert(tree):
            if isinstance(tree, str):
                return z3.ToReal(z3.Int(tree)) if tree == INTEGER else z3.Real(tree)
            if isinstance(tree, Fraction):
                return z3.RealVal(tree)
            if tree[0] == "rpow":
                return z3.Product([z3.RealVal(1)] + [convert(tree[1])] * int(tree[2]))
            return getattr(operator, tree[0])(*map(convert, tree[1:]))

        solver = z3.Solver()
        solver.set(timeout=1000)
        solver.add(*map(convert, self.assumptions), z3.Not(convert(self.conclusion)))
        return {"unsat": "proved", "sat": "refuted"}.get(str(solver.check()))
