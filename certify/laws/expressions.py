"""The exact values of parsed expressions: closed numbers, symbolic means and claims."""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from typing import Any

from flint import fmpq, fmpq_mpoly

from certify.errors import InputError, suggestion
from certify.laws import reals
from certify.laws.fields import Field
from certify.laws.polynomials import ring
from certify.laws.reals import ONE, ZERO, Exact, NoValue, Real, compare, divide, exp, sign
from certify.syntax.parser import parse_expression
from certify.syntax.tree import Expression

MAX_DEPTH = 200
MAX_SYMBOLS = 12
MAX_MEAN_DEGREE = 8
_MAX_RANGE = 1_000_000

_OPERATORS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": divide,
    "^": reals.power,
    "neg": operator.neg,
}
UNARY: dict[str, Callable[[Exact], Exact]] = {
    "sqrt": lambda x: reals.power(x, fmpq(1, 2)),
    "exp": exp,
    "log": reals.log,
    "ln": reals.log,
    "abs": lambda x: x * sign(x),
    "floor": reals.floor,
    "ceil": lambda x: -reals.floor(-x),
    "cosh": lambda x: (exp(x) + exp(-x)) / 2,
    "sinh": lambda x: (exp(x) - exp(-x)) / 2,
    "tanh": lambda x: divide(exp(2 * x) - 1, exp(2 * x) + 1),
}
_EXTREMES = {"max": 1, "min": -1}
_RELATIONS = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}


def parse(text: str) -> Expression:
    """The tree of an expression in an instance."""
    expression = parse_expression(text)
    if expression.depth > MAX_DEPTH:
        raise InputError(f"the expression is nested deeper than the limit of {MAX_DEPTH} levels")
    return expression


def free_names(node: Expression) -> list[str]:
    """The names in an expression, other than the built-in ones, in order of appearance."""
    if node.kind == "name":
        return [] if node.name == "pi" or node.name in UNARY or node.name in _EXTREMES else [node.name]
    return list(dict.fromkeys(name for part in node.args for name in free_names(part)))


class Evaluator:
    """Gives expressions their values. A name stands for a number, for None (infinity) or for a list of those."""

    def __init__(self, names: Mapping[str, Any]) -> None:
        self.names = names

    def value(self, node: Expression) -> Exact:
        """The value of a finite numeric expression."""
        value = self.extended(node)
        if value is None:
            raise NoValue("an infinite value can only be compared")
        return value

    def extended(self, node: Expression) -> Exact | None:
        """The value of a numeric expression, or None for infinity."""
        match node.kind:
            case "number":
                return Field(node.name).number()
            case "name" if node.name == "pi":
                return reals.pi()
            case "name":
                return self._entry(node, None)
            case "builtin":
                return self._call(node, node.args)
            case "call" if node.args[0].kind == "name":
                return self._call(node.args[0], node.args[1:])
            case "if":
                return self.extended(node.args[1 if self.holds(node.args[0]) else 2])
            case "indicator":
                return ONE if self.holds(node.args[0]) else ZERO
            case kind if kind in _OPERATORS:
                return _bounded(self.operate(kind, [self.value(part) for part in node.args]))
        raise node.error("expected a number here")

    def operate(self, kind: str, operands: list[Any]) -> Any:
        """One arithmetic operation."""
        return _OPERATORS[kind](*operands)

    def _call(self, function: Expression, arguments: Sequence[Expression]) -> Exact | None:
        name = function.name
        values = [self.value(argument) for argument in arguments]
        if any(isinstance(value, fmpq_mpoly) for value in values):
            raise function.error(f"a mean must be a polynomial in its symbols, so it cannot use `{name}` on them")
        if name in _EXTREMES:
            return reduce(lambda best, x: x if compare(x, best) == _EXTREMES[name] else best, values)
        if len(values) != 1 and (name in UNARY or name in self.names):
            raise function.error(f"`{name}` takes one argument")
        return UNARY[name](values[0]) if name in UNARY else self._entry(function, values[0])

    def _entry(self, node: Expression, position: Exact | None) -> Exact | None:
        if node.name not in self.names:
            known = f"; the names here are {', '.join(self.names)}" if self.names else ""
            raise node.error(f"unknown name `{node.name}`{suggestion(node.name, [*self.names, *UNARY, 'pi']) or known}")
        meaning: Exact | list[Exact | None] | None = self.names[node.name]
        if not isinstance(meaning, list):
            if position is not None:
                raise node.error(f"`{node.name}` is not a function; write * to multiply")
            return meaning
        if not isinstance(position, fmpq) or position.q != 1 or not 0 <= position < len(meaning):
            raise node.error(f"`{node.name}` takes a whole number from 0 to {len(meaning) - 1}")
        return meaning[int(position.p)]

    def holds(self, node: Expression) -> bool:
        """Whether a claim is true. Raises `Undecided` where a comparison cannot be settled."""
        match node.kind:
            case "chain":
                sides = [self.extended(part) for part in node.args]
                links = zip(sides, node.name.split(), sides[1:], strict=False)
                return all(reals.order(left, right) in _RELATIONS[relation] for left, relation, right in links)
            case "and":
                return all(map(self.holds, node.args))
            case "or":
                return any(map(self.holds, node.args))
            case "not":
                return not self.holds(node.args[0])
            case "forall" if len(node.args) == 2 and (size := self._range(node.args[0])) is not None:
                name, body = node.args[0].args[0].name, node.args[1]
                if any(part.kind == "forall" for part in parts_of(body)):
                    raise body.error("a claim about an instance can have only one `forall`")
                return all(Evaluator({**self.names, name: fmpq(i)}).holds(body) for i in range(size))
        raise node.error("expected comparisons, joined by and, or, not or `forall i in [k]`")

    def _range(self, binder: Expression) -> int | None:
        if binder.name != "in" or binder.args[0].kind != "name" or not free_names(binder.args[0]):
            return None
        if binder.args[1].kind != "list" or len(binder.args[1].args) != 1:
            return None
        size = self.value(binder.args[1].args[0])
        if isinstance(size, Real):
            raise binder.error("the size of a range must be a whole number")
        return Field(size).integer(0, _MAX_RANGE)


def parts_of(node: Expression) -> list[Expression]:
    """An expression and all that is in it."""
    return [node, *(inner for part in node.args for inner in parts_of(part))]


def _bounded(value: Exact) -> Exact:
    if isinstance(value, fmpq) and value.height_bits() > reals.MAX_BITS:
        raise NoValue(f"a number has more than {reals.MAX_BITS:,} bits")
    return value


def closed(text: str) -> Exact:
    """The value of an expression without variables."""
    node = parse(text)
    for name in free_names(node):
        advice = "; Euler's number is exp(1)" if name == "e" else suggestion(name, [*UNARY, "pi"])
        raise InputError(f"unknown name `{name}`{advice or '; this is a fixed number, so write its value out'}")
    return Evaluator({}).value(node)


class _PolynomialEvaluator(Evaluator):
    def operate(self, kind: str, operands: list[Any]) -> Any:
        if not any(isinstance(operand, fmpq_mpoly) for operand in operands):
            return super().operate(kind, operands)
        left, right = operands[0], operands[-1]
        if not any(isinstance(operand, Real) for operand in operands):
            if kind == "/" and isinstance(right, fmpq):
                return left * divide(ONE, right)
            if (
                kind == "^"
                and isinstance(right, fmpq)
                and right in range(MAX_MEAN_DEGREE // max(1, left.total_degree()) + 1)
            ):
                return left ** int(right.p)
            if kind not in "/^" and (result := super().operate(kind, operands)).total_degree() <= MAX_MEAN_DEGREE:
                return result
        symbols = ", ".join(self.names)
        raise InputError(
            f"expected a polynomial in {symbols} with rational coefficients, of degree at most {MAX_MEAN_DEGREE}"
            + ("; Euler's number is exp(1)" if "e" in self.names else "")
        )

    def holds(self, node: Expression) -> bool:
        raise node.error("a symbolic mean cannot hold a comparison")


def read_means(field: Field) -> tuple[Sequence[Any], tuple[str, ...]]:
    """Bernoulli means, and the symbols in them. With symbols, every mean is a polynomial or a rational number."""
    items = [(item, item.text()) for item in field.items()]
    trees = [item.attempt(partial(parse, text)) for item, text in items]
    symbols = tuple(dict.fromkeys(name for tree in trees for name in free_names(tree)))
    if not symbols:
        return field.numbers(0, 1), ()
    if len(symbols) > MAX_SYMBOLS:
        field.fail(f"there are more than {MAX_SYMBOLS} symbols")
    evaluator = _PolynomialEvaluator(dict(zip(symbols, ring(len(symbols)).gens(), strict=True)))
    means = []
    for (item, _), tree in zip(items, trees, strict=True):
        mean = item.attempt(partial(evaluator.value, tree)) if free_names(tree) else item.number(0, 1)
        if isinstance(mean, Real):
            item.fail("beside symbolic means, the others must be rational")
        means.append(mean)
    return means, symbols
