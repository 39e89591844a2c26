"""The wording of errors about names and types. This module is loaded only when there is one to report."""

from certify.errors import InputError, suggestion
from certify.kernel.types import INT, PROP, REAL, Type, make_type, signature_of, substitute_type
from certify.syntax import text
from certify.syntax.inference import Inference
from certify.syntax.messages import quoted
from certify.syntax.reading import BIG_OPERATORS
from certify.syntax.scope import BUILT_IN_TYPES, Scope
from certify.syntax.tree import Expression
from certify.syntax.unification import MismatchError

_MISSING = {
    "log2": "write `log(x)/log(2)`",
    "log_2": "write `log(x)/log(2)`",
    "lg": "write `log(x)/log(2)`",
    "log10": "write `log(x)/log(10)`",
    "log1p": "write `log(1 + x)`",
    "expm1": "write `exp(x) - 1`",
    "pow": "write `x^y`",
    "cbrt": "write `x^(1/3)`",
    "ceiling": "write `ceil`",
    **dict.fromkeys(["sin", "cos", "tan", "arcsin", "arccos", "arctan", "atan"], "there is no trigonometry"),
}


def _shown(node: Expression) -> str:
    return quoted(text.render(node))


def unknown_name(node: Expression, called: bool, known: list[str], elsewhere: str | None) -> InputError:
    name = node.name
    if elsewhere and (called or name in BIG_OPERATORS or name in ("E", "Pr")):
        return node.error(f"`{name}` is not defined here; {elsewhere}")
    if name in BIG_OPERATORS or name in ("E", "Pr"):
        return node.error(f"`{name}` is not defined here; import the file that defines it")
    if not called:
        advice = "; Euler's number is `exp(1)`" if name == "e" else suggestion(name, known)
        declare = f"; declare it, as in `for {name} : real`" + (f", or {elsewhere}" if elsewhere else "")
        return node.error(f"unknown name `{name}`{advice or declare}")
    advice = f"; {_MISSING[name]}" if name in _MISSING else suggestion(name, known)
    return node.error(f"unknown function `{name}`{advice or f'; a product is written `{name}*(...)`'}")


def bad_type(node: Expression, count: int | None, scope: Scope) -> InputError:
    if count is not None:
        return node.error(f"the type `{node.name}` takes {_arguments(count)}, not {len(node.args)}")
    advice = suggestion(node.name, [*BUILT_IN_TYPES, *scope.names()])
    if elsewhere := scope.elsewhere(node.name):
        advice = f"; {elsewhere}"
    if node.name in ("nat", "N"):
        advice = "; use `int`, and assume that the variable is at least 0"
    return node.error(f"unknown type `{node.name}`{advice}")


def _arguments(count: int) -> str:
    return f"{count} argument{'' if count == 1 else 's'}"


def not_a_function(call: Expression, count: int) -> InputError:
    """The head of `call` is no function after `count` arguments."""
    if call.kind != "call":
        return call.error(f"{_shown(call)} has too many arguments")
    head = _shown(call.args[0])
    if call.name == "in":
        return call.error(f"{head} is not a set; the integers below k are written `[k]`")
    if count == 0:
        if call.args[0].kind == "number":
            return call.error(f"{head} is not a function; write a product as `2*(x + 1)`, and a power as `log(x)^2`")
        return call.error(f"{head} is not a function; a product is written with `*`")
    advice = "; write `log(x)/log(b)` for base b" if call.args[0].name in ("log", "ln") else ""
    return call.error(f"{head} takes {_arguments(count)}, not {len(call.args) - 1}{advice}")


def mismatch(error: MismatchError, inference: Inference) -> InputError:
    node, types = error.node, inference.types
    actual, expected = types.resolve(error.actual), types.resolve(error.expected)

    actual, expected = (REAL if type in types.numbers else type for type in (actual, expected))

    def described(type: Type) -> str:
        if type in (PROP, INT, REAL):
            return {PROP: "a proposition", INT: "an integer", REAL: "a real number"}[type]
        type = substitute_type(type, {v: make_type("'_") for v in type.variables if v in types.unknowns})
        shown = text.show_type(type, inference.notation).replace("'_", "_")
        return f"{'a function' if type.name == 'fun' else 'a value'} of type {quoted(shown)}"

    found = "a number" if actual is REAL and expected is not INT else described(actual)
    wanted = "a number" if expected in (INT, REAL) and actual is not REAL else described(expected)
    missing = len(signature_of(actual)[0]) - len(signature_of(expected)[0])
    advice = ""
    if actual is REAL and expected is INT:
        advice = "; `floor` and `ceil` give integers"
    elif actual in (INT, REAL) and expected is PROP:
        advice = "; compare it with something"
    elif actual is PROP and expected in (INT, REAL):
        advice = "; `1{...}` is its indicator"
    elif missing > 0 and node.kind in ("name", "call"):
        advice = f"; it lacks {_arguments(missing)}"
    elif node.kind == "list" and expected in (INT, REAL):
        advice = "; group with round brackets"
    return node.error(f"{_shown(node)} is {found}, but {wanted} is needed here{advice}")
