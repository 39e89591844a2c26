"""The text printer. Reading what it prints gives the same term."""

from collections.abc import Sequence
from itertools import groupby

from certify.kernel.terms import Symbol, Term
from certify.kernel.types import Type
from certify.syntax import printing
from certify.syntax.declarations import Clause
from certify.syntax.notation import Alias, Notation, Statement
from certify.syntax.sugar import type_expression
from certify.syntax.tree import Expression

# How tightly each form binds.
IFF, IMPLIES, OR, AND, NOT, RELATION, SUM, PRODUCT, NEGATIVE, POWER, ATOM = range(1, 12)
# For each infix sign: its own level, and the levels that its left and right operands need.
INFIX = {
    "<->": (IFF, OR, OR),
    "->": (IMPLIES, OR, IMPLIES),
    "or": (OR, AND, OR),
    "and": (AND, NOT, AND),
    "in": (RELATION, SUM, SUM),
    "+": (SUM, SUM, PRODUCT),
    "-": (SUM, SUM, PRODUCT),
    "*": (PRODUCT, PRODUCT, NEGATIVE),
    "/": (PRODUCT, PRODUCT, NEGATIVE),
    "^": (POWER, ATOM, ATOM),
}
_WIDTH = 100  # past this, a `for` or an `assume` starts a new line


def show(term: Term, notation: Notation | None = None) -> str:
    """`term` as one expression. The notation of a statement supplies its aliases and its names."""
    return render(printing.expression(term, notation)[0])


def show_type(type: Type, notation: Notation | None = None) -> str:
    return render(type_expression(type, notation or Notation()))


def statement(stated: Statement | Term) -> str:
    """The `for`, `assume`, `let` and `show` lines of a statement, without indentation."""
    (clauses, conclusion), _ = printing.statement(stated)
    lines: list[str] = []
    for kind, run in groupby(clauses, key=lambda clause: clause.kind):
        for index, item in enumerate(_items(kind, list(run))):
            joined = f"{lines[-1]}, {item}" if index and kind != "let" else ""
            if 0 < len(joined) <= _WIDTH and "forall " not in joined and "exists " not in joined:
                lines[-1] = joined
            else:
                lines.append(f"{kind} {item}")
    return "\n".join([*lines, f"show {render(conclusion)}"])


def _items(kind: str, clauses: list[Clause]) -> list[str]:
    if kind == "for":
        return [_group(group) for group in printing.grouped([clause.expression for clause in clauses])]
    if kind == "assume":
        return [f"{name}: {render(claim)}" if name else render(claim) for _, name, claim in clauses]
    return [
        f"{name}({_parameters(value.args[:-1])}) = {render(value.args[-1])}"
        if value.kind == "fun"
        else f"{name} = {render(value)}"
        for _, name, value in clauses
    ]


def definition(symbol: Symbol) -> str:
    """The `define` block of a defined symbol."""
    declared, _ = printing.definition(symbol)
    heading = f"define {declared.name}" + (f"({_parameters(declared.parameters)})" if declared.parameters else "")
    heading += f" : {render(declared.result)}" if declared.result else ""
    body = render(declared.body)
    if not declared.cases:
        return f"{heading} = {body}" if len(heading) + len(body) < _WIDTH else f"{heading} =\n  {body}"
    cases = [f"    case {render(pattern)} = {render(value)}" for pattern, value in declared.cases]
    return "\n".join([heading, f"  recursion on {body}", *cases])


def alias(declared: Alias) -> str:
    """The `type` line of an alias."""
    parameters = f"({', '.join(parameter.name for parameter in declared.parameters)})" if declared.parameters else ""
    return f"type {declared.name}{parameters} = {show_type(declared.body, Notation(aliases=declared.uses))}"


def _parameters(binders: Sequence[Expression]) -> str:
    return ", ".join(map(_group, printing.grouped(binders)))


def _group(binders: Sequence[Expression]) -> str:
    names = " ".join(render(binder.args[0]) for binder in binders)
    sign = binders[0].name
    return f"{names} {sign} {render(binders[0].args[1], SUM if sign != ':' else 0)}" if sign else names


def _binders(binders: Sequence[Expression]) -> str:
    groups = printing.grouped(binders)
    if len(groups) == 1:
        return _group(groups[0])
    return " ".join(f"({_group(group)})" if group[0].name else _group(group) for group in groups)


def _listed(nodes: Sequence[Expression]) -> str:
    return ", ".join([render(node) for node in nodes])


def _operand(node: Expression, needed: int, following: int) -> str:
    """A right operand, which does not start with a bare minus."""
    text = render(node, needed, following)
    return f"({text})" if text[0] == "-" else text


def render(node: Expression, needed: int = 0, following: int = 0) -> str:
    """`node` where a form of level `needed` may stand and an operator of level `following` comes next, if any."""
    kind, name, args = node.kind, node.name, node.args
    if _needs_brackets(node, needed, following):
        return f"({render(node)})"
    if kind in INFIX:
        level, left, right = INFIX[kind]
        first = render(args[0], left, SUM if kind == "in" else level)
        second = (_operand if level >= SUM else render)(args[1], POWER if kind == "/" else right, following)
        return f"{first}{kind}{second}" if level >= PRODUCT else f"{first} {kind} {second}"
    match kind:
        case "name" | "number":
            return name
        case "chain":
            sides = [render(arg, SUM, RELATION) for arg in args[:-1]] + [render(args[-1], SUM, following)]
            return " ".join(f"{side} {sign}" for side, sign in zip(sides, [*name.split(), ""], strict=True)).rstrip()
        case "neg":
            return "-" + _operand(args[0], NEGATIVE, following)
        case "not":
            return "not " + render(args[0], NOT, following)
        case "call":
            return f"{render(args[0], ATOM, ATOM)}({_listed(args[1:])})"
        case "builtin":
            return f"{name}({_listed(args)})"
        case "tuple" | "list" | "interval":
            brackets = name or ("()" if kind == "tuple" else "[]")
            return brackets[0] + _listed(args) + brackets[1]
        case "indicator":
            return f"1{{{render(args[0])}}}"
        case "typed":
            return f"({render(args[0])} : {render(args[1])})"
        case "if":
            return f"if {render(args[0])} then {render(args[1])} else {render(args[2])}"
        case "forall" | "exists" | "fun":
            return f"{kind} {_binders(args[:-1])}{' =>' if kind == 'fun' else ','} {render(args[-1])}"
        case "big":
            return f"{name} {_group(args[:1])} in {render(args[1])}, {render(args[2], PRODUCT, following)}"
        case "over":
            body = render(args[2], ATOM if name == "Pr" else PRODUCT, following)
            return f"{name}[{_group(args[:1])} ~ {render(args[1])}] {body}"
        case "integral":
            return f"integral {_group(args[:1])}, {render(args[1], PRODUCT, following)}"
        case "type" if name in ("->", "*"):
            level = IMPLIES if name == "->" else PRODUCT
            return f"{render(args[0], level + 1)} {name} {render(args[1], level)}"
        case "type":
            return f"{name}({_listed(args)})" if args else name
    return _group([node])


def _needs_brackets(node: Expression, needed: int, following: int) -> bool:
    kind = node.kind
    if kind in INFIX:
        return INFIX[kind][0] < needed
    if kind in ("forall", "exists", "fun", "if"):
        return following > 0 or needed > NOT
    if kind == "over" and node.name == "Pr":
        return needed > POWER
    if kind in ("big", "integral", "over"):  # after a comma, `f(i) + c` would look like one body
        return needed > NEGATIVE or following >= (PRODUCT if kind == "over" else SUM)
    if kind == "type":
        return {"->": IMPLIES, "*": PRODUCT}.get(node.name, ATOM) < needed
    return {"not": NOT, "chain": RELATION, "neg": NEGATIVE}.get(kind, ATOM) < needed
