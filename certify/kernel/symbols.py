"""The built-in constants. The rules and `certificates/foundations/axioms.cert` say all that is known of them.

Arithmetic and order symbols exist at every type but have a meaning only at `int` and `real`.
"""

from certify.kernel.terms import Symbol, Term, Var, lam
from certify.kernel.types import INT, PROP, REAL, Type, function, make_type

BUILT_IN: dict[str, Symbol] = {}
_A, _B = make_type("'a"), make_type("'b")


def _declare(names: str, *types: Type) -> list[Symbol]:
    return [BUILT_IN.setdefault(name, Symbol(name, function(*types))) for name in names.split()]


TRUE, FALSE = (symbol() for symbol in _declare("true false", PROP))
(NOT,) = _declare("not", PROP, PROP)
AND, OR, IMPLIES = _declare("and or implies", PROP, PROP, PROP)
EQ, LE, LT, GE, GT = _declare("eq le lt ge gt", _A, _A, PROP)  # `eq` on propositions is "if and only if"
FORALL, EXISTS = _declare("forall exists", function(_A, PROP), PROP)
(CHOOSE,) = _declare("choose", function(_A, PROP), _A)
(IF,) = _declare("if", PROP, _A, _A, _A)

(PAIR,) = _declare("pair", _A, _B, make_type("pair", _A, _B))
(FST,) = _declare("fst", make_type("pair", _A, _B), _A)
(SND,) = _declare("snd", make_type("pair", _A, _B), _B)
(NIL,) = _declare("nil", make_type("list", _A))
(APPEND,) = _declare("append", make_type("list", _A), _A, make_type("list", _A))  # lists grow at the end

ADD, SUB, MUL, MIN, MAX = _declare("add sub mul min max", _A, _A, _A)
NEG, ABS = _declare("neg abs", _A, _A)
(POW,) = _declare("pow", _A, INT, _A)
DIV, RPOW = _declare("div rpow", REAL, REAL, REAL)  # `rpow` has a real exponent
(TO_REAL,) = _declare("real", INT, REAL)
FLOOR, CEIL = _declare("floor ceil", REAL, INT)
SQRT, EXP, LOG, COSH, SINH, TANH = _declare("sqrt exp log cosh sinh tanh", REAL, REAL)
(PI,) = _declare("pi", REAL)
(INTEGRAL,) = _declare("integral", function(REAL, REAL), REAL)
_declare("integrable", function(REAL, REAL), PROP)


def forall(variable: Var, body: Term) -> Term:
    return FORALL(lam(variable, body))


def exists(variable: Var, body: Term) -> Term:
    return EXISTS(lam(variable, body))
