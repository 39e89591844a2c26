"""From a written definition to the kernel's symbol."""

from certify.kernel import definitions
from certify.kernel.errors import RuleError
from certify.kernel.symbols import FST, SND
from certify.kernel.terms import Symbol, Term, Var, app, lam, transform, var
from certify.kernel.types import INT, function
from certify.syntax.declarations import Definition
from certify.syntax.inference import Inference, pattern_hint
from certify.syntax.notation import Notation, Written
from certify.syntax.scope import Scope, elaborate
from certify.syntax.tree import Expression, pattern_names


def define(scope: Scope, declaration: Definition) -> tuple[Symbol, Written]:
    names = tuple(pattern_hint(parameter.args[0]) for parameter in declaration.parameters)
    for index, name in enumerate(names):
        if name in names[:index] and name != "_":
            raise declaration.parameters[index].error(f"there is already a parameter `{name}`")
    try:
        if declaration.cases:
            return _Recursion(scope, declaration, names).define()
        body = declaration.body
        inference = Inference(scope)
        if declaration.result:
            scope.annotation(declaration.name, declaration.result, inference.notation)
            body = body.beside("typed", "", body, declaration.result)
        term = elaborate(inference, body.beside("fun", "", *declaration.parameters, body), inference.types.fresh())
        symbol = definitions.define(declaration.name, term)
    except RuleError as error:
        raise declaration.body.error(error.reason) from None
    return symbol, Written(names, (), inference.notation.remember(term))


def abstract(variables: list[Var], body: Term) -> Term:
    for variable in reversed(variables):
        body = lam(variable, body)
    return body


class _Recursion:
    """The two cases of a recursive definition become the base and the step of the kernel's recursor."""

    def __init__(self, scope: Scope, declaration: Definition, names: tuple[str, ...]) -> None:
        self.declaration, self.names = declaration, names
        self.notation = Notation(lookup=scope.lookup)
        subject = declaration.body
        if subject.name not in names:
            raise subject.error(f"`{subject.name}` is not a parameter of `{declaration.name}`")
        if not declaration.result or any(p.name != ":" or p.args[0].args for p in declaration.parameters):
            raise subject.error("a recursive definition states the type of each parameter and of its result")
        types = [scope.annotation(p.args[0].name, p.args[1], self.notation) for p in declaration.parameters]
        self.result = scope.annotation(declaration.name, declaration.result, self.notation)
        self.position = names.index(subject.name)
        self.subject = types[self.position]
        if self.subject is not INT and self.subject.name != "list":
            raise subject.error(f"recursion is on an integer or a list, and `{subject.name}` is neither")
        self.others = [var(name, type) for name, type in zip(names, types, strict=True) if name != subject.name]
        self.itself = var(f"{declaration.name} itself", function(*types, self.result))
        self.scope = scope.bind(declaration.name, self.itself)
        for variable in self.others:
            self.scope = self.scope.bind(variable.name, variable)

    def define(self) -> tuple[Symbol, Written]:
        (_, first), (pattern, second) = self._cases()
        base = self._value(self.scope, first)
        if self.itself in base.free:
            raise first.error(f"the first case cannot use `{self.declaration.name}` itself")
        parts = pattern.args[:1] if self.subject is INT else pattern.args[1:]
        taken = [variable.name for variable in self.others]
        for name in [name for part in parts for name in pattern_names(part) if name != "_"]:
            if name in taken:
                raise pattern.error(f"the name `{name}` is already in use in this definition")
            taken.append(name)
        case = tuple(map(pattern_hint, parts))
        types = (self.subject, *self.subject.args)
        variables = [var(f"{name} {i}", type) for i, (name, type) in enumerate(zip(case, types, strict=True))]
        scope = self.scope
        for part, variable in zip(parts, variables, strict=True):
            scope = _destructure(scope, part, variable)
        base = abstract(self.others, base)
        earlier = var("the earlier value", base.type)
        value = self._recurse(self._value(scope, second), variables[0], earlier, second, case[0])
        step = abstract([*variables, earlier, *self.others], value)
        symbol = definitions.define_recursive(self.declaration.name, self.position, base, step)
        return symbol, Written(self.names, case, self.notation.remember(base, step))

    def _cases(self) -> list[tuple[Expression, Expression]]:
        name = self.declaration.body.name
        cases = sorted(self.declaration.cases, key=lambda case: len(case[0].args))
        shapes = [[(part.kind, part.name) for part in (pattern, *pattern.args)] for pattern, _ in cases]
        if self.subject is INT:
            wanted = f"`case 0` and `case {name} + 1`"
            valid = (
                len(cases) == 2 and shapes[0] == [("number", "0")] and shapes[1][::2] == [("+", ""), ("number", "1")]
            )
        else:
            wanted = f"`case []` and `case append({name}, x)`"
            valid = len(cases) == 2 and shapes[0] == [("list", "")] and len(shapes[1]) == 4
            valid = valid and shapes[1][1] == ("name", "append") and shapes[1][2][0] == "name"
        if not valid:
            raise self.declaration.body.error(f"the recursion needs exactly two cases, {wanted}")
        return cases

    def _value(self, scope: Scope, node: Expression) -> Term:
        return elaborate(Inference(scope, self.notation), node, self.result)

    def _recurse(self, value: Term, smaller: Var, earlier: Var, node: Expression, name: str) -> Term:
        """Put `earlier` for the calls of the function itself, which must all be at `smaller`."""

        def replace(term: Term, level: int) -> Term | None:
            if self.itself not in term.free:
                return term
            if term.head is not self.itself:
                return None
            if term.args[self.position : self.position + 1] != (smaller,):
                raise node.error(f"argument {self.position + 1} of each recursive call must be exactly `{name}`")
            others = term.args[: self.position] + term.args[self.position + 1 :]
            return app(earlier, *[transform(other, replace) for other in others])

        return transform(value, replace)


def _destructure(scope: Scope, pattern: Expression, value: Term) -> Scope:
    """Bind the names of `pattern` to the parts of `value`."""
    if not pattern.args:
        return scope.bind(pattern.name, value)
    for part in pattern.args[:-1]:
        if value.type.name != "pair":
            raise pattern.error("the elements of the list do not have the parts that this pattern names")
        scope, value = _destructure(scope, part, FST(value)), SND(value)
    return _destructure(scope, pattern.args[-1], value)
