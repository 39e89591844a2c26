"""SymPy expressions to the claim syntax and back, by walking their trees. Nothing is parsed or run by SymPy."""

import operator
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import sympy
from flint import fmpz

from certify.errors import InputError
from certify.provers.claims.result import Tree
from certify.syntax import characters

_FUNCTIONS = {
    "exp": sympy.exp,
    "log": sympy.log,
    "abs": sympy.Abs,
    "min": sympy.Min,
    "max": sympy.Max,
    "floor": sympy.floor,
    "ceil": sympy.ceiling,
    "cosh": sympy.cosh,
    "sinh": sympy.sinh,
    "tanh": sympy.tanh,
}
_NAMES = {function: name for name, function in _FUNCTIONS.items()}
_JOINS = {sympy.Add: " + ", sympy.And: " and ", sympy.Or: " or ", sympy.Implies: " -> ", sympy.Equivalent: " <-> "}
_CONSTANTS = {sympy.pi: "pi", sympy.E: "exp(1)", sympy.true: "true", sympy.false: "false"}
_BUILDERS: dict[str, Callable[..., Any]] = _FUNCTIONS | {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    "pow": operator.pow,
    "rpow": operator.pow,
    "sqrt": sympy.sqrt,
    "real": lambda x: x,
    "pi": lambda: sympy.pi,
}
# What a symbol was declared to be. SymPy simplifies with these, so they are assumptions of the claim.
_SIGNS = {"zero": "==", "positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}
_PARITIES = {"even": "==", "odd": "!="}


def from_tree(tree: Tree) -> Any:
    name, *args = tree
    return sympy.Rational(*args) if name == "number" else _BUILDERS[name](*map(from_tree, args))


class Translator:
    """Turns expressions into text, and gathers the integers and the assumptions that their symbols carry."""

    def __init__(self) -> None:
        self._symbols: dict[str, Any] = {}
        self.ints: list[str] = []
        self.assumptions: list[str] = []

    def text(self, node: Any) -> str:
        if not isinstance(node, sympy.Basic):
            raise InputError(f"expected a string or a SymPy expression, not {type(node).__name__}")
        if node in _CONSTANTS:
            return _CONSTANTS[node]
        if node.is_Symbol:
            return self._symbol(node)
        if node.is_Rational:
            return f"({fmpz(node.p)})" if node.q == 1 else f"({fmpz(node.p)}/{fmpz(node.q)})"
        if node.is_Float:
            raise InputError(f"the float {node} is not exact; use sympy.Rational, or give the claim as a string")
        if isinstance(node, sympy.Piecewise) and node.args[-1].cond is sympy.true:
            *cases, last = node.args
            return (
                f"({''.join(f'if {self.text(c)} then {self.text(e)} else ' for e, c in cases)}{self.text(last.expr)})"
            )
        if node.is_Mul or node.is_Pow:
            return self._product(node.args if node.is_Mul else [node])
        if node.is_Relational:
            return f"({self.text(node.lhs)} {node.rel_op} {self.text(node.rhs)})"
        if node.func in _JOINS:
            return f"({_JOINS[node.func].join(map(self.text, node.args))})"
        if node.func is sympy.Not:
            return f"(not {self.text(node.args[0])})"
        if node.func is sympy.log and len(node.args) == 2:
            return f"(log({self.text(node.args[0])})/log({self.text(node.args[1])}))"
        if node.func in _NAMES or isinstance(node, sympy.core.function.AppliedUndef):
            name = _NAMES.get(node.func) or _checked(node.func.__name__)
            return f"{name}({', '.join(map(self.text, node.args))})"
        raise InputError(f"SymPy's {type(node).__name__} has no counterpart in a claim")

    def _product(self, factors: Any) -> str:
        above, below = [], []
        for factor in factors:
            base, exponent = factor.args if factor.is_Pow else (factor, sympy.S.One)
            if exponent.is_Rational and exponent < 0:
                below.append(self._power(base, -exponent))
            else:
                above.append(self._power(base, exponent))
        return f"({'/'.join(['*'.join(above) or '1', *below])})"

    def _power(self, base: Any, exponent: Any) -> str:
        if exponent is sympy.S.Half:
            return f"sqrt({self.text(base)})"
        return self.text(base) if exponent is sympy.S.One else f"({self.text(base)}^{self.text(exponent)})"

    def _symbol(self, symbol: Any) -> str:
        name = _checked(symbol.name)
        if name in ("pi", "true", "false") or symbol.is_real is False:
            raise InputError(f"the symbol {name} cannot be a real variable")
        if name not in self._symbols:
            qualities = _qualities(symbol)
            self.ints += [name] if "integer" in qualities else []
            self.assumptions += [f"{name} {sign} 0" for quality, sign in _SIGNS.items() if quality in qualities][:1]
            self.assumptions += [f"{name} {sign} 2*floor({name}/2)" for q, sign in _PARITIES.items() if q in qualities]
        if self._symbols.setdefault(name, symbol) != symbol:
            raise InputError(f"two different symbols are both called {name}")
        return name


def _qualities(symbol: Any) -> set[str]:
    """What a symbol is declared to be, as a real number. Raises `InputError` unless a claim can say all of it."""
    declared = sympy.Dummy(**{**symbol.assumptions0, "real": True}).assumptions0
    qualities = {quality for quality in ("integer", *_SIGNS, *_PARITIES) if declared.get(quality)}
    implied = sympy.Dummy(real=True, **dict.fromkeys(qualities, True)).assumptions0
    if lost := [f"{quality}={value}" for quality, value in sorted(declared.items()) if implied.get(quality) != value]:
        raise InputError(f"the symbol {symbol.name} has {', '.join(lost)}, which a claim cannot express")
    return qualities


def _checked(name: str) -> str:
    """The name in a claim. SymPy's names are often LaTeX, such as `\\Delta_i`."""
    if "\\" in name or "{" in name:
        from certify.syntax.manuscript import to_plain

        with suppress(InputError):
            name = plain if characters.is_name(plain := to_plain(name)) else name
    if not characters.is_name(characters.spelling(name)):
        raise InputError(f"{name!r} cannot be a name in a claim")
    return name
