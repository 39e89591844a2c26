"""From an expression to a term.

One pass goes down the expression with the type that each part must have, and gathers what that says about unknown
types. It leaves a plan for each part: a function that builds the term once the unknowns are solved.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from flint import fmpq, fmpz

from certify.kernel import symbols as s
from certify.kernel.terms import Lam, Symbol, Term, app, binder, bound, const, number
from certify.kernel.types import INT, PROP, REAL, Type, make_type, signature_of
from certify.syntax.notation import Notation
from certify.syntax.tree import Expression, pattern_names, relation
from certify.syntax.unification import MismatchError, Unifier

if TYPE_CHECKING:
    from certify.syntax.scope import Scope

Plan = Callable[[], Term]

RELATIONS = {"==": s.EQ, "<=": s.LE, "<": s.LT, ">=": s.GE, ">": s.GT}
ARITHMETIC = {"+": s.ADD, "-": s.SUB, "*": s.MUL, "neg": s.NEG}
CONNECTIVES = {"and": s.AND, "or": s.OR, "->": s.IMPLIES, "<->": s.EQ, "not": s.NOT}
_LATTICE = (s.MIN, s.MAX, s.ABS)


def numeral_value(text: str) -> fmpq:
    digits, _, exponent = text.lower().partition("e")
    whole, _, decimals = digits.partition(".")
    return fmpq(fmpz(whole + decimals)) * fmpq(10) ** (int(exponent or 0) - len(decimals))


def _apply(symbol: Symbol, plans: Sequence[Plan]) -> Plan:
    return lambda: symbol(*[plan() for plan in plans])


def _fold(symbol: Symbol, plans: Sequence[Plan]) -> Plan:
    """The plans joined by a binary symbol, nested to the right."""

    def build() -> Term:
        terms = [plan() for plan in plans]
        result = terms.pop()
        while terms:
            result = symbol(terms.pop(), result)
        return result

    return build if len(plans) > 1 else plans[0]


class Inference:
    """The elaboration of one expression or statement in a scope."""

    def __init__(self, scope: "Scope", notation: Notation | None = None) -> None:
        self.scope = scope
        self.types = Unifier()
        self.numeric: list[tuple[Expression, Type]] = []  # parts that must turn out to be numbers
        self.notation = notation or Notation(lookup=scope.lookup)
        # For each bound name: how many binders are outside it, its type, and for part of a pair the way to it.
        self.bound: dict[str, tuple[int, Type, Type, tuple[Symbol, ...]]] = {}
        self.depth = 0

    def check(self, node: Expression, expected: Type) -> Plan:
        self.types.spend()
        return _RULES[node.kind](self, node, expected)

    def _is(self, node: Expression, actual: Type, expected: Type) -> None:
        if actual is not expected and not self.types.unify(actual, expected):
            raise MismatchError(node, actual, expected)

    def _cast(self, node: Expression, plan: Plan, actual: Type, expected: Type) -> Plan:
        if actual is expected:
            return plan
        self.types.fit(node, actual, expected)

        def build() -> Term:
            term = plan()
            return s.TO_REAL(term) if term.type is INT and self.types.head(expected) is REAL else term

        return build

    def _arithmetic(self, node: Expression, expected: Type) -> None:
        type = self.types.head(expected)
        if type is not REAL and type is not INT:
            if not type.name.startswith("'"):
                raise MismatchError(node, REAL, type)
            self.numeric.append((node, type))
            if type in self.types.unknowns:
                self.types.numbers.add(type)

    # Names and calls

    def _head(self, node: Expression, called: bool) -> tuple[Plan, Type, Symbol | None]:
        """A name's plan and type, and the symbol that it stands for, if any."""
        if node.name in self.bound:
            level, whole, type, path = self.bound[node.name]
            index = self.depth - level - 1

            def variable() -> Term:
                term = bound(index, self.types.resolve(whole))
                for projection in path:
                    term = projection(term)
                return term

            return variable, type, None
        meaning = self.scope.meaning(node, called, self.bound)
        if isinstance(meaning, Symbol):
            return self._symbol(meaning)
        return lambda: meaning, meaning.type, None

    def _symbol(self, symbol: Symbol) -> tuple[Plan, Type, Symbol]:
        type, solved = self.types.instance(symbol.type)
        return lambda: const(symbol, solved()), type, symbol

    def name(self, node: Expression, expected: Type) -> Plan:
        plan, type, _ = self._head(node, False)
        return self._cast(node, plan, type, expected)

    def call(self, node: Expression, expected: Type) -> Plan:
        head, *arguments = node.args
        if head.kind == "name":
            return self._call(node, *self._head(head, True), arguments, expected)
        type = self.types.fresh()
        plan = self.check(head, type)

        def function() -> Term:
            term = plan()  # reducing functions of functions could take for ever
            if isinstance(term, Lam) and any(domain.name == "fun" for domain in signature_of(term.type)[0]):
                raise head.error("a `fun` that takes a function cannot be applied on the spot; give it a definition")
            return term

        return self._call(node, function, type, None, arguments, expected)

    def builtin(self, node: Expression, expected: Type) -> Plan:
        return self._call(node, *self._symbol(s.BUILT_IN[node.name]), node.args, expected)

    def _call(
        self,
        node: Expression,
        head: Plan,
        type: Type,
        symbol: Symbol | None,
        arguments: Sequence[Expression],
        expected: Type,
    ) -> Plan:
        if symbol in _LATTICE and symbol:
            if (len(arguments) == 1) != (symbol is s.ABS):
                raise node.error(f"`{symbol.name}` takes {'1 argument' if symbol is s.ABS else '2 or more arguments'}")
            self._arithmetic(node, expected)
            operands = [self.check(argument, expected) for argument in arguments]
            return _apply(symbol, operands) if symbol is s.ABS else _fold(symbol, operands)
        domains = []
        for count in range(len(arguments)):
            type = self.types.head(type)
            if type.name != "fun":
                function = make_type("fun", self.types.fresh(), self.types.fresh())
                if node.args[0].kind in ("number", "+", "-", "*", "/", "^") or not self.types.unify(type, function):
                    from certify.syntax.type_errors import not_a_function

                    raise not_a_function(node, count)
                type = function
            domains.append(type.args[0])
            type = type.args[1]
        plans = [self.check(argument, domain) for argument, domain in zip(arguments, domains, strict=True)]
        return self._cast(node, lambda: app(head(), *[plan() for plan in plans]), type, expected)

    def operator(self, node: Expression, expected: Type) -> Plan:
        variable, over, body = node.args
        if node.kind == "big":
            if over.kind != "list" or len(over.args) != 1:
                raise over.error(f"`{node.name}` runs over a range `[k]`, which is 0, ..., k - 1")
            over = over.args[0]
        function = body.beside("fun", "", variable, body)
        return self.call(node.beside("call", "", node.beside("name", node.name), over, function), expected)

    def integral(self, node: Expression, expected: Type) -> Plan:
        return self.builtin(node.beside("builtin", "integral", node.beside("fun", "", *node.args)), expected)

    def typed(self, node: Expression, expected: Type) -> Plan:
        type = self.scope.type(node.args[1], self.notation.aliases)
        return self._cast(node, self.check(node.args[0], type), type, expected)

    # Numbers

    def number(self, node: Expression, expected: Type) -> Plan:
        value = numeral_value(node.name)
        if value.q != 1:
            self._is(node, REAL, expected)
        self._arithmetic(node, expected)
        return lambda: number(value, self.types.head(expected))

    def arithmetic(self, node: Expression, expected: Type) -> Plan:
        self._arithmetic(node, expected)
        return _apply(ARITHMETIC[node.kind], [self.check(operand, expected) for operand in node.args])

    def quotient(self, node: Expression, expected: Type) -> Plan:
        self._is(node, REAL, expected)
        return _apply(s.DIV, [self.check(operand, REAL) for operand in node.args])

    def power(self, node: Expression, expected: Type) -> Plan:
        self._arithmetic(node, expected)
        base, raised = self.check(node.args[0], expected), node.args[1]
        if raised.kind == "number" and numeral_value(raised.name).q == 1:
            return _apply(s.POW, [base, self.check(raised, INT)])
        type = self.types.fresh()
        self.types.exponents.append(type)
        self.types.powers.append(expected)
        exponent = self.check(raised, type)
        self.types.fit(raised, type, expected)
        return lambda: (s.POW if self.types.head(type) is INT else s.RPOW)(base(), exponent())

    def conditional(self, node: Expression, expected: Type) -> Plan:
        branches = node.args[1:] or (node.beside("number", "1"), node.beside("number", "0"))
        return _apply(s.IF, [self.check(node.args[0], PROP), *[self.check(branch, expected) for branch in branches]])

    # Propositions

    def connective(self, node: Expression, expected: Type) -> Plan:
        self._is(node, PROP, expected)
        return _apply(CONNECTIVES[node.kind], [self.check(operand, PROP) for operand in node.args])

    def chain(self, node: Expression, expected: Type) -> Plan:
        self._is(node, PROP, expected)
        links = zip(node.name.split(), node.args, node.args[1:], strict=False)
        return _fold(s.AND, [self._compare(sign, left, right, self.types.fresh()) for sign, left, right in links])

    def _compare(self, sign: str, left: Expression, right: Expression, type: Type) -> Plan:
        if sign not in ("==", "!="):
            self._arithmetic(left, type)
        sides = [self.check(left, type), self.check(right, type)]
        if sign == "!=":
            return _apply(s.NOT, [_apply(s.EQ, sides)])
        return _apply(RELATIONS[sign], sides)

    def member(self, node: Expression, expected: Type) -> Plan:
        self._is(node, PROP, expected)
        element, collection = node.args
        if collection.kind not in ("list", "tuple", "interval"):
            self.notation.sets.add((collection.args[0] if collection.kind == "call" else collection).name)
            return self.call(node.beside("call", "in", collection, element), PROP)
        if len(collection.args) == 1:
            lower = self._compare("<=", node.beside("number", "0"), element, INT)
            return _apply(s.AND, [lower, self._compare("<", element, collection.args[0], INT)])
        if len(collection.args) != 2:
            raise collection.error("after `in` comes a range `[k]`, an interval `[a, b]` or a set")
        brackets = collection.name or ("[]" if collection.kind == "list" else "()")
        signs = " ".join("<=" if bracket in "[]" else "<" for bracket in brackets)
        return self.chain(node.beside("chain", signs, collection.args[0], element, collection.args[1]), PROP)

    def interval(self, node: Expression, expected: Type) -> Plan:
        raise node.error(f"this `{node.name[0]}` is closed by `{node.name[1]}`, as only an interval after `in` may be")

    # Pairs and lists

    def _parts(self, node: Expression, name: str, count: int, expected: Type) -> tuple[Type, ...]:
        """The arguments of `expected`, which must be made by the constructor `name`."""
        type = self.types.head(expected)
        if type.name != name:
            type = make_type(name, *[self.types.fresh() for _ in range(count)])
            self._is(node, type, expected)
        return type.args

    def pairs(self, node: Expression, expected: Type) -> Plan:
        plans = []
        for part in node.args[:-1]:
            first, expected = self._parts(node, "pair", 2, expected)
            plans.append(self.check(part, first))
        return _fold(s.PAIR, [*plans, self.check(node.args[-1], expected)])

    def elements(self, node: Expression, expected: Type) -> Plan:
        (element,) = self._parts(node, "list", 1, expected)
        plans = [self.check(part, element) for part in node.args]

        def build() -> Term:
            result = const(s.NIL, self.types.resolve(expected))
            for plan in plans:
                result = s.APPEND(result, plan())
            return result

        return build

    # Binders

    def _declare(self, pattern: Expression, whole: Type, type: Type, path: tuple[Symbol, ...]) -> None:
        if pattern.kind == "name":
            self.bound[pattern.name] = self.depth, whole, type, path
            return
        for part in pattern.args[:-1]:
            first, type = self._parts(pattern, "pair", 2, type)
            self._declare(part, whole, first, (*path, s.FST))
            path = (*path, s.SND)
        self._declare(pattern.args[-1], whole, type, path)

    def _under(self, variable: Expression, type: Type, body: Callable[[], Plan]) -> Plan:
        """The plan of a function of the binder `variable`; `body` is called with its names in scope."""
        pattern = variable.args[0]
        if variable.name == ":":
            self._is(pattern, self.scope.annotation(pattern.name, variable.args[1], self.notation), type)
        names = pattern_names(pattern)
        if len(names) > 1 and len(set(names) - {"_"}) < len(names) - names.count("_"):
            raise pattern.error("a name stands twice in this pattern")
        hidden = {name: self.bound[name] for name in names if name in self.bound}
        self._declare(pattern, type, type, ())
        self.depth += 1
        plan = body()
        self.depth -= 1
        for name in names:
            self.bound.pop(name, None)
        self.bound.update(hidden)
        hint = pattern_hint(pattern)
        return lambda: binder(self.types.resolve(type), plan(), hint)

    def function(self, node: Expression, expected: Type, index: int = 0) -> Plan:
        variable = node.args[index]
        if index == len(node.args) - 1:
            if variable.kind == "call" and variable.args[-1].kind == "name":
                self.notation.contracted[variable.args[0].name] = variable.args[-1].name
            return self.check(variable, expected)
        if variable.name not in ("", ":"):
            raise variable.error(f"a parameter takes a type, as in `i : int`, and no condition with `{variable.name}`")
        domain, result = self._parts(node, "fun", 2, expected)
        return self._under(variable, domain, lambda: self.function(node, result, index + 1))

    def quantifier(self, node: Expression, expected: Type, index: int = 0) -> Plan:
        self._is(node, PROP, expected)
        variable = node.args[index]
        if index == len(node.args) - 1:
            return self.check(variable, PROP)
        symbol, joint = (s.FORALL, s.IMPLIES) if node.kind == "forall" else (s.EXISTS, s.AND)
        type = self.types.fresh()
        if variable.name in ("", ":"):
            return _apply(symbol, [self._under(variable, type, lambda: self.quantifier(node, PROP, index + 1))])
        pattern, limit = variable.args
        _refuse_mention(limit, pattern_names(pattern))

        def body() -> Plan:
            if variable.name == "in":
                condition = self.member(pattern.beside("in", "", pattern, limit), PROP)
            else:
                condition = self.chain(relation(variable.name, pattern, limit), PROP)
            return _apply(joint, [condition, self.quantifier(node, PROP, index + 1)])

        return _apply(symbol, [self._under(variable, type, body)])

    def let(self, node: Expression, expected: Type) -> Plan:
        """`forall x, x == value -> body`, where the value does not see the new `x`."""
        value, body = node.args
        type = self.types.fresh()
        self.depth += 1
        plan = self.check(value, type)
        self.depth -= 1
        name = value.beside("name", node.name)

        def rest() -> Plan:
            return _apply(s.IMPLIES, [_apply(s.EQ, [self.check(name, type), plan]), self.check(body, PROP)])

        return _apply(s.FORALL, [self._under(name.beside("binder", "", name), type, rest)])


def pattern_hint(pattern: Expression) -> str:
    """A pattern as text, to serve as the hint of its binder."""
    return f"({', '.join(map(pattern_hint, pattern.args))})" if pattern.args else pattern.name


def _refuse_mention(limit: Expression, names: list[str]) -> None:
    """In `forall k in [k], ...` the two `k` would be taken for one."""
    if limit.kind == "name" and limit.name in names:
        raise limit.error(f"`{limit.name}` stands in its own range; give the new variable another name")
    for part in limit.args:
        if part.kind == "binder":
            names = [name for name in names if name not in pattern_names(part.args[0])]
        elif names:
            _refuse_mention(part, names)


_RULES: dict[str, Callable[[Inference, Expression, Type], Plan]] = {
    **dict.fromkeys(ARITHMETIC, Inference.arithmetic),
    **dict.fromkeys(CONNECTIVES, Inference.connective),
    **dict.fromkeys(["big", "over"], Inference.operator),
    **dict.fromkeys(["if", "indicator"], Inference.conditional),
    **dict.fromkeys(["forall", "exists"], Inference.quantifier),
    "/": Inference.quotient,
    "^": Inference.power,
    "builtin": Inference.builtin,
    "call": Inference.call,
    "chain": Inference.chain,
    "fun": Inference.function,
    "in": Inference.member,
    "integral": Inference.integral,
    "interval": Inference.interval,
    "let": Inference.let,
    "list": Inference.elements,
    "name": Inference.name,
    "number": Inference.number,
    "tuple": Inference.pairs,
    "typed": Inference.typed,
}
