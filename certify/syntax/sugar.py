"""From a term back to an expression, with all the notation that the reader undoes.

Each part is printed in one of three settings, which say what inference will know about its type without looking at it.
A cast or a type is shown only where the part would otherwise be read at another type.
"""

from collections.abc import Callable, Sequence

from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.terms import Bound, Lam, Num, Symbol, Term, Var, app
from certify.kernel.types import INT, PROP, REAL, Type, match_type, signature_of
from certify.syntax import limits
from certify.syntax.inference import ARITHMETIC, CONNECTIVES, RELATIONS
from certify.syntax.naming import Names
from certify.syntax.notation import Notation, written
from certify.syntax.reading import BIG_OPERATORS
from certify.syntax.tree import Expression

KNOWN, OPEN, EXPONENT = "the type is known", "the part decides its type", "the part is an int if it can be"

_SIGNS = {symbol: sign for table in (CONNECTIVES, ARITHMETIC, RELATIONS) for sign, symbol in table.items()}
_SIGNS |= {s.DIV: "/", s.POW: "^", s.RPOW: "^"}
# The symbols that are not written as calls, or that pass their type on to their operands; and how many those are.
_SPECIAL = {
    symbol: len(signature_of(symbol.type)[0])
    for symbol in (*_SIGNS, s.IF, s.PAIR, s.NIL, s.FORALL, s.EXISTS, s.MIN, s.MAX, s.ABS)
}
_OVER_A_LAW = ("E", "Pr", "Var")
# What a piece of arithmetic shows of its type, as bits.
_INT_LEAF, _REAL_LEAF, _POWER, _SHOWN_CAST = 1, 2, 4, 8


def _node(kind: str, *args: Expression, name: str = "") -> Expression:
    return Expression(kind, name, args)


def _is(term: Term, symbol: Symbol) -> bool:
    return term.symbol is symbol and len(term.args) == _SPECIAL.get(symbol, len(term.args))


def _is_numeral(term: Term, value: int) -> bool:
    return isinstance(term, Num) and term.value == value


def _is_arithmetic(term: Term) -> bool:
    """Whether a numeric term takes its type from its setting."""
    return isinstance(term, Num) or (term.symbol is not None and len(term.args) == _SPECIAL.get(term.symbol))


def _says_little(term: Term) -> bool:
    """Whether the term often needs an annotation to show its type."""
    if term.symbol in (s.PAIR, s.APPEND):
        return any(map(_says_little, term.args)) if term.symbol is s.PAIR else all(map(_says_little, term.args))
    return isinstance(term, Lam | Num) or term.symbol in (s.NIL, s.IF, s.TO_REAL)


def same(first: Expression, second: Expression) -> bool:
    if (first.kind, first.name, len(first.args)) != (second.kind, second.name, len(second.args)):
        return False
    return all(map(same, first.args, second.args))


def numeral(value: fmpq) -> Expression:
    """A decimal where there is one that can be read back, and otherwise a quotient."""
    if value < 0:
        return _node("neg", numeral(-value))
    places = 0 if value.q == 1 else value.q.bit_length()
    scaled = value * fmpq(10) ** places
    if scaled.q != 1:
        return _node("/", numeral(fmpq(value.p)), numeral(fmpq(value.q)))
    whole = str(scaled.p)
    digits = whole.rstrip("0")
    shift = len(whole) - len(digits) - places
    if not digits or 0 <= shift <= 9:
        return _node("number", name=str(value.p))
    if shift > 0 or -shift > len(digits) + 5:
        return _node("number", name=f"{digits[0]}.{digits[1:]}".rstrip(".") + f"e{shift + len(digits) - 1}")
    digits = digits.rjust(1 - shift, "0")
    return _node("number", name=f"{digits[:shift]}.{digits[shift:]}")


def type_expression(type: Type, notation: Notation, budget: list[int] | None = None) -> Expression:
    budget = budget or [100 * limits.TYPE_SIZE]
    budget[0] -= 1
    if budget[0] < 0:
        return _node("type", name="...")
    name, args = {"fun": "->", "pair": "*"}.get(type.name, type.name), type.args
    for alias in sorted(notation.aliases.values(), key=lambda alias: (-alias.body.depth, len(alias.parameters))):
        found: dict[Type, Type] = {}
        if alias.body.args and match_type(alias.body, type, found):
            name, args = alias.name, tuple(found[parameter] for parameter in alias.parameters)
            break
    return _node("type", *[type_expression(arg, notation, budget) for arg in args], name=name)


class Sugar:
    """Prints some terms. If `explicit`, no part relies on its setting."""

    def __init__(self, terms: Sequence[Term], notation: Notation, look: Callable[[str], str], explicit: bool) -> None:
        self.names, self.notation, self.explicit = Names(terms, notation, look), notation, explicit
        self.defining: Symbol | None = None  # in its own definition, a big operator is a call
        self._shows: dict[Term, int] = {}
        self._budget = 2 * limits.WORK

    def type(self, type: Type, owner: str | None = None) -> Expression:
        """A type; that of the variable `owner` is shown as it was written."""
        return (owner and self.notation.annotations.get((owner, type))) or type_expression(type, self.notation)

    def term(self, term: Term, setting: str = KNOWN) -> Expression:
        return self.alike([term], setting)[0]

    def alike(self, terms: Sequence[Term], setting: str) -> list[Expression]:
        """Terms that inference gives one type, such as the sides of a comparison."""
        type = terms[0].type
        if self.explicit and setting == KNOWN:
            setting = OPEN
        if type is not INT and type is not REAL:
            anchor = None if setting == KNOWN else min(range(len(terms)), key=lambda i: _says_little(terms[i]))
            return [self._part(term, OPEN if i == anchor else KNOWN, False) for i, term in enumerate(terms)]
        shows = 0
        for term in terms:
            shows |= self._evidence(term)
        casts = self.explicit or bool(shows & _SHOWN_CAST) or (setting != KNOWN and not shows & (_REAL_LEAF | _POWER))
        nodes = [self._part(term, KNOWN, casts) for term in terms]
        if setting == KNOWN:
            misread = []
        elif not shows:
            misread = [0] if self.explicit or (type is REAL) == (setting == EXPONENT) else []
        else:
            misread = [index for index, term in enumerate(terms) if type is INT and self._evidence(term) & _POWER]
        for index in misread:
            nodes[index] = _node("typed", nodes[index], self.type(type))
        return nodes

    def _evidence(self, term: Term) -> int:
        if term not in self._shows:
            if isinstance(term, Num):
                shows = 0 if term.value.q == 1 else _REAL_LEAF
            elif term.symbol is s.TO_REAL:
                shows = _SHOWN_CAST if _is_arithmetic(term.args[0]) else _INT_LEAF
            elif not _is_arithmetic(term) or term.symbol in (s.DIV, s.RPOW):
                shows = _INT_LEAF if term.type is INT else _REAL_LEAF
            elif term.symbol is s.POW:
                exponent = term.args[1]
                is_literal = isinstance(exponent, Num) and exponent.value >= 0
                shows = self._evidence(term.args[0]) | (0 if is_literal else _POWER)
            else:
                shows = 0
                for arg in term.args[term.symbol is s.IF :]:
                    shows |= self._evidence(arg)
            self._shows[term] = shows
        return self._shows[term]

    def _part(self, term: Term, setting: str, casts: bool) -> Expression:
        """One node. `casts` says whether the casts in this piece of arithmetic are shown."""
        self._budget -= 1
        if self._budget < 0:
            return _node("name", name="...")  # only a term that shares its parts many times over gets here
        if name := self.names.of_term.get(term):
            return _node("name", name=name)
        symbol, args = term.symbol, term.args
        if isinstance(term, Num):
            return numeral(term.value)
        if isinstance(term, Bound):
            return _node("name", name=f"outer_{term.index}")
        if symbol is s.TO_REAL and args and not casts and not _is_arithmetic(args[0]):
            return self._part(args[0], KNOWN, False)
        count = _SPECIAL.get(symbol) if symbol else None
        if isinstance(term, Lam) or (count and len(args) < count):
            return self._function(term, setting)
        if symbol is s.NIL or symbol is s.APPEND:
            return self._list(term, setting)
        if symbol and count == len(args):
            return self._special(term, symbol, setting, casts)
        if count is not None:
            return _node("call", self.term(app(term.head, *args[:count]), OPEN), *map(self.term, args[count:]))
        if symbol in (s.FST, s.SND) and len(args) > 1 and (name := self.names.of_term.get(app(term.head, args[0]))):
            return _node("call", _node("name", name=name), *map(self.term, args[1:]))
        if symbol:
            return self._application(term, symbol, setting)
        return _node("call", self._part(term.head, KNOWN, False), *map(self.term, args))

    def _special(self, term: Term, symbol: Symbol, setting: str, casts: bool) -> Expression:
        args = term.args
        is_number = term.type is INT or term.type is REAL

        def operands(terms: Sequence[Term]) -> list[Expression]:
            return [self._part(each, KNOWN, casts) for each in terms] if is_number else self.alike(terms, setting)

        if symbol in (s.FORALL, s.EXISTS):
            return self._quantifier(term)
        if symbol is s.IF:
            if _is_numeral(args[1], 1) and _is_numeral(args[2], 0):
                return _node("indicator", self.term(args[0]))
            return _node("if", self.term(args[0]), *operands(args[1:]))
        if symbol is s.PAIR:
            first, rest = self.term(args[0], setting), self.term(args[1], setting)
            return _node("tuple", first, *(rest.args if rest.kind == "tuple" else [rest]))
        if symbol in (s.MIN, s.MAX, s.ABS):
            return _node("call", _node("name", name=symbol.name), *operands(args))
        sign = _SIGNS[symbol]
        if sign == "^":
            return _node(sign, *operands(args[:1]), self.term(args[1], EXPONENT))
        if sign in ARITHMETIC:
            return _node(sign, *operands(args))
        if symbol is s.EQ and args[0].type is PROP:
            sign = "<->"
        elif sign in RELATIONS:
            return _node("chain", *self.alike(args, OPEN), name=sign)
        elif symbol is s.AND and (membership := _range(term)):
            return _node("in", self.term(membership[0]), _node("list", self.term(membership[1])))
        node = _node(sign, *map(self.term, args))
        if sign == "not" and (node.args[0].kind, node.args[0].name) == ("chain", "=="):
            return _node("chain", *node.args[0].args, name="!=")
        return _chained(node) if sign == "and" else node

    def _list(self, term: Term, setting: str) -> Expression:
        elements, start = [], term
        while start.symbol is s.APPEND and len(start.args) == 2:
            start, element = start.args
            elements.append(element)
        if start.symbol is not s.NIL:
            return self._application(term, s.APPEND, setting)
        if elements:
            return _node("list", *self.alike(elements[::-1], setting))
        is_known = setting == KNOWN and not self.explicit
        return _node("list") if is_known else _node("typed", _node("list"), self.type(term.type))

    def _application(self, term: Term, symbol: Symbol, setting: str) -> Expression:
        name, args = self.names.of_symbol.get(symbol, symbol.name), term.args
        domains: list[Type] = []
        result = symbol.type
        while result.name == "fun" and len(domains) < len(args):
            domains.append(result.args[0])
            result = result.args[1]
        count, is_set = len(domains), self._is_membership(term)
        if symbol in written and 0 < len(written[symbol].parameters) < count:
            count = len(written[symbol].parameters)
        is_told = setting == KNOWN and not self.explicit and term.type not in (INT, REAL) and len(domains) == len(args)
        known = set(result.variables) if is_told else set()
        settings = [KNOWN] * len(args)
        is_operator = (
            len(args) == 2 and args[1].type.name == "fun" and not self.explicit and symbol is not self.defining
        )
        is_big = is_operator and name in BIG_OPERATORS and args[0].type is INT and args[1].type.args[0] is INT
        is_operator = is_big or (is_operator and name in _OVER_A_LAW)
        for index in sorted(range(len(domains)), key=lambda i: not (is_operator or is_set) and _says_little(args[i])):
            if not domains[index].variables <= known:
                settings[index] = OPEN
                known |= domains[index].variables
        head = _node("name", name=name)
        if not symbol.type.variables <= known:
            return _call(_node("typed", head, self.type(term.head.type)), list(map(self.term, args)))
        if is_operator and settings[1] == KNOWN:
            over = self.term(args[0], settings[0])
            variable, body = self._bound(args[1], KNOWN)
            return _node(
                "big" if is_big else "over", variable, _node("list", over) if is_big else over, body, name=name
            )
        if symbol is s.INTEGRAL and args:
            return _node("integral", *self._bound(args[0], KNOWN))
        nodes = list(map(self.term, args, settings))
        if is_set:
            return _node("in", nodes[-1], _call(head, nodes[:-1]))
        return _call(_call(head, nodes[:count]), nodes[count:])

    def open(self, function: Term, hint: str | None = None) -> tuple[Var, Expression, Term]:
        """A named variable for the argument of `function`, its pattern, and the value there."""
        if hint is None:
            head = self.names.of_term.get(function.head) or (function.symbol and function.symbol.name) or ""
            hint = function.hint if isinstance(function, Lam) else self.notation.contracted.get(head, "")
        variable = self.names.variable(function.type.args[0])
        body = app(function, variable)
        return variable, self.names.declare(variable, hint, body), body

    def _bound(self, function: Term, setting: str) -> tuple[Expression, Expression]:
        """The binder and the body of `function`."""
        variable, pattern, body = self.open(function)
        node = self.term(body, setting)
        self.names.release(pattern)
        if setting == KNOWN and not self.explicit:
            return _node("binder", pattern), node
        return _node("binder", pattern, self.type(variable.type, pattern.name), name=":"), node

    def _function(self, term: Term, setting: str) -> Expression:
        variable, body = self._bound(term, setting)
        return _node("fun", variable, *(body.args if body.kind == "fun" else [body]))

    def binder(self, variable: Var, pattern: Expression, body: Term, joint: Symbol | None) -> tuple[Expression, Term]:
        """The binder of a quantifier, which takes in a leading membership under `joint`, and the rest of the body."""
        if joint and _is(body, joint) and not self.explicit:
            condition, rest = body.args
            collection = None
            if (found := _range(condition)) and found[0] is variable and variable not in found[1].free:
                collection = _node("list", self.term(found[1]))
            elif (ends := _interval(condition, variable)) and variable.type is REAL:
                brackets = ("[" if condition.args[0].symbol is s.LE else "(") + (
                    "]" if condition.args[1].symbol is s.LE else ")"
                )
                collection = _node("interval", *map(self.term, ends), name=brackets)
            elif self._is_membership(condition) and condition.args[-1] is variable:
                members = app(condition.head, *condition.args[:-1])
                collection = None if variable in members.free else self.term(members, OPEN)
            if collection:
                return _node("binder", pattern, collection, name="in"), rest
        return _node("binder", pattern, self.type(variable.type, pattern.name), name=":"), body

    def _is_membership(self, term: Term) -> bool:
        """Whether `term` applies a defined set: written after `in`, or taking its member after its parameters."""
        symbol = term.symbol
        if term.type is not PROP or not term.args or symbol is None or symbol.definition is None:
            return False
        if len(term.args) != len(signature_of(symbol.type)[0]):
            return False
        if symbol.name == "support" or symbol.name in self.notation.sets:
            return True
        return symbol in written and len(written[symbol].parameters) == len(term.args) - 1 > 0

    def _quantifier(self, term: Term) -> Expression:
        kind, joint = ("forall", s.IMPLIES) if term.symbol is s.FORALL else ("exists", s.AND)
        variable, pattern, body = self.open(term.args[0])
        binder, body = self.binder(variable, pattern, body, joint)
        node = self.term(body)
        self.names.release(pattern)
        return _node(kind, binder, *(node.args if node.kind == kind else [node]))


def _call(head: Expression, arguments: list[Expression]) -> Expression:
    return _node("call", head, *arguments) if arguments else head


def _range(term: Term) -> tuple[Term, Term] | None:
    """`i` and `k`, if `term` is `i in [k]`."""
    if _is(term, s.AND) and _is(term.args[0], s.LE) and _is(term.args[1], s.LT):
        (zero, element), (again, end) = term.args[0].args, term.args[1].args
        if element is again and element.type is INT and _is_numeral(zero, 0):
            return element, end
    return None


def _interval(term: Term, variable: Var) -> tuple[Term, Term] | None:
    """The ends, if `term` puts `variable` between two others."""
    if _is(term, s.AND) and all(link.symbol in (s.LE, s.LT) for link in term.args):
        (low, element), (again, high) = term.args[0].args, term.args[1].args
        if element is variable and again is variable and variable not in low.free | high.free:
            return low, high
    return None


def _chained(conjunction: Expression) -> Expression:
    """`a <= b < c` for `a <= b and b < c`."""
    first, rest = conjunction.args
    if first.kind == rest.kind == "chain" and len(first.args) == 2 and same(first.args[1], rest.args[0]):
        signs = f"{first.name} {rest.name}"
        if "!" not in signs and not ("<" in signs and ">" in signs):
            return _node("chain", first.args[0], *rest.args, name=signs)
    return conjunction
