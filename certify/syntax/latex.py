r"""The LaTeX printer. Its output goes inside math mode, and needs the packages amsmath and amssymb.

`link(symbol, latex)`, where given, wraps each use of a defined symbol, for instance in `\href`.
"""

import re
from collections.abc import Callable, Sequence
from itertools import groupby

from certify.kernel.terms import Symbol, Term
from certify.syntax import characters, printing
from certify.syntax.declarations import Clause, Clauses, Definition
from certify.syntax.notation import Alias, Notation, Statement
from certify.syntax.scope import BUILT_IN
from certify.syntax.sugar import type_expression
from certify.syntax.text import ATOM, IMPLIES, INFIX, NEGATIVE, NOT, POWER, PRODUCT, RELATION, SUM
from certify.syntax.tree import Expression

Link = Callable[[Symbol, str], str]

_SIGNS = {
    "==": "=",
    "!=": r"\neq",
    "<=": r"\leq",
    ">=": r"\geq",
    "<->": r"\iff",
    "->": r"\implies",
    "and": r"\;\land\;",
    "or": r"\;\lor\;",
    "in": r"\in",
}
_FENCES = {"abs": ("|", "|"), "floor": (r"\lfloor ", r"\rfloor "), "ceil": (r"\lceil ", r"\rceil ")}
_OPERATORS = ("exp", "log", "min", "max", "cosh", "sinh", "tanh")
_BIG = {"maximum": r"\max", "minimum": r"\min", "sum": r"\sum", "prod": r"\prod"}
_LAWS = {"E": (r"\mathbb{E}", "[]"), "Pr": (r"\mathbb{P}", "()")}
_TYPES = {"int": r"\mathbb{Z}", "real": r"\mathbb{R}"}
_LETTERS = {**{name: f"\\{name}" for name in characters.GREEK.values()}, "ell": r"\ell", "epsilon": r"\varepsilon"}
_LETTERS |= {letter: _LETTERS[name] for letter, name in characters.GREEK.items()} | {"ℓ": r"\ell", "eps": r"\epsilon"}
_WIDTH = 90  # past this, a conclusion is set on several lines
_ACCENTS = ("hat", "bar", "tilde")
_TALL = re.compile(r"\\(?:frac|sum|prod|int|begin|left)(?![a-z])")
_LONG_NAME_AT_END = re.compile(r"\\math(?:it|rm)\{(?:[^{}]|\{[^{}]*\})*\}'*$")


def show(term: Term, notation: Notation | None = None, link: Link | None = None) -> str:
    node, symbols = printing.expression(term, notation, identifier)
    return Printer(symbols, link).render(node)


def clauses(stated: Statement | Term, link: Link | None = None) -> list[tuple[str, str]]:
    """The lines of a statement: each is `for`, `assume`, `let` or `show`, with its formula.

    A long conjunction takes several `show` lines.
    """
    written, symbols = printing.statement(stated, identifier)
    return Printer(symbols, link).clauses(written)


def _operands(node: Expression, kind: str) -> list[Expression]:
    """The operands of `a and b and c`, or of another connective that nests to the right."""
    found = []
    while node.kind == kind:
        first, node = node.args
        found.append(first)
    return [*found, node]


def _width(formula: str) -> int:
    """Roughly how many characters wide a formula is when set."""
    return len(re.sub(r"\\href\{[^{}]*\}|\\(?:math\w+|left|right|frac)|[{}_^ ]|(?<=\\)[a-z]+", "", formula))


def statement(stated: Statement | Term, link: Link | None = None) -> str:
    """A statement as one display."""
    lines = clauses(stated, link)
    if len(lines) == 1:
        return lines[0][1]
    words = {"for": "for all", "assume": "if", "let": "let", "show": "then"}
    rows = [
        rf"\text{{{'and' if index else words[kind]}}} & \displaystyle {formula}"
        for kind, run in groupby(lines, key=lambda line: line[0])
        for index, (_, formula) in enumerate(run)
    ]
    return _display(rows, "rl")


def definition(symbol: Symbol, link: Link | None = None) -> str:
    """The equations that define a symbol, and the types of its parameters."""
    declared, symbols = printing.definition(symbol, identifier)
    printer = Printer(symbols, link)
    rows = [rf"\displaystyle {row}" for row in printer.equations(declared)]
    if declared.parameters:
        rows.append(rf"\text{{for }} {printer.binders(declared.parameters)}")
    return _display(rows, "l")


def alias(declared: Alias) -> str:
    return Printer({}, None).alias(declared)


def _display(rows: list[str], columns: str) -> str:
    rows = [row + r" \vphantom{\Bigg|}" if r"\frac" in row else row for row in rows]  # or the fractions would touch
    return f"\\begin{{array}}{{{columns}}}\n" + " \\\\\n".join(rows) + "\n\\end{array}"


def _word(word: str, font: str) -> str:
    if word in _LETTERS:
        return _LETTERS[word]
    if word.isdigit() or (len(word) == 1 and word != "_" and font == "mathit"):
        return word
    spelled = "".join(c if c.isascii() else _LETTERS.get(c, " ?")[1:] for c in word)  # αβ must not read as a product
    return f"\\{font}{{{spelled}}}".replace("_", r"\_")


def identifier(name: str, font: str = "mathit") -> str:
    """`mu_hat_1'` as a mathematician writes it."""
    stem = name.rstrip("'")
    primes = name[len(stem) :]
    if stem in _LETTERS or not (found := re.fullmatch(r"([^\W\d_]+)(\d*)((?:_[^\W_]+)*)", stem)):
        return _word(stem, font) + primes
    base, parts = found[1], [part for part in (found[2], *found[3].split("_")) if part]
    if len(base) > 1 and base not in _LETTERS and (font != "mathit" or not all(len(p) == 1 for p in parts)):
        return _word(stem, font) + primes
    text = _word(base, font)
    if parts and parts[0] in _ACCENTS:
        text = f"\\{parts.pop(0)}{{{text}}}"
    star = "^{*}" if parts and parts[-1] == "star" and not primes and parts.pop() else ""
    if parts:
        text += f"_{{{','.join(_word(part, 'mathit' if len(part) == 1 else 'mathrm') for part in parts)}}}"
    return text + star + primes


def _fenced(text: str, opening: str = "(", closing: str = ")") -> str:
    if _TALL.search(text) or (opening == "|" and "|" in text):
        return rf"\left{opening}{text}\right{closing}"
    return f"{opening}{text}{closing}"


class Printer:
    """Typesets expressions, whether `printing` built them or a person wrote them. `symbols` are the defined names."""

    def __init__(self, symbols: printing.Symbols, link: Link | None) -> None:
        self.symbols, self.link = symbols, link

    def linked(self, name: str, text: str) -> str:
        return self.link(self.symbols[name], text) if self.link and name in self.symbols else text

    def name(self, name: str) -> str:
        if name in self.symbols:
            return self.linked(name, _LAWS[name][0] if name in _LAWS else identifier(name, "mathrm"))
        if name in BUILT_IN and name != "pi":
            return f"\\{name}" if name in _OPERATORS else rf"\mathrm{{{name}}}"
        return r"\dots" if name == "..." else identifier(name)

    def listed(self, nodes: Sequence[Expression]) -> str:
        return ", ".join([self.render(node) for node in nodes])

    def clauses(self, written: Clauses) -> list[tuple[str, str]]:
        lines = []
        for kind, group in groupby(written.clauses, key=lambda clause: clause.kind):
            run = list(group)
            if kind == "for":
                lines.append((kind, self.binders([clause.expression for clause in run])))
            elif kind == "let":
                lines += [(kind, self.equation(name or "", value)) for _, name, value in run]
            else:
                lines += [(kind, line) for line in self.hypotheses(run)]
        conclusion = written.conclusion
        parts = _operands(conclusion, "and") if _width(self.render(conclusion)) > _WIDTH else [conclusion]
        return [*lines, *[("show", self.broken(part)) for part in parts]]

    def hypotheses(self, run: Sequence[Clause]) -> list[str]:
        """Lines of hypotheses, on which short ones stand three together."""
        lines = []
        formulas = [self.render(clause.expression) for clause in run]
        for is_short, alike in groupby(formulas, key=lambda formula: _width(formula) < _WIDTH / 3):
            rest = list(alike)
            size = 3 if is_short else 1
            lines += [r", \quad ".join(rest[i : i + size]) for i in range(0, len(rest), size)]
        return lines

    def equations(self, declared: Definition) -> list[str]:
        """A definition's equation, or the two of a recursion."""
        names = [parameter.args[0] for parameter in declared.parameters]
        rows = []
        for pattern, value in declared.cases or [(None, declared.body)]:
            is_base = pattern is not None and pattern.kind == "number"
            arguments = [pattern if pattern and name is declared.body and not is_base else name for name in names]
            head = Expression("name", declared.name)
            row = self.render(Expression("call", "", (head, *arguments)) if arguments else head)
            if declared.result and declared.result.name == "prop":
                row += f" {_SIGNS['<->']} {self.render(value, NOT if value.kind in ('->', '<->') else 0)}"
            else:
                row += f" = {self.render(value, SUM if value.kind in ('chain', 'in', '<->') else 0)}"
            if pattern and pattern.kind in ("number", "+"):
                row += rf" \quad ({self.render(declared.body)} {_SIGNS['<=' if is_base else '>=']} 0)"
            rows.append(row)
        return rows

    def alias(self, declared: Alias) -> str:
        parameters = tuple(Expression("type", parameter.name) for parameter in declared.parameters)
        body = type_expression(declared.body, Notation(aliases=declared.uses))
        return f"{self.render(Expression('type', declared.name, parameters))} = {self.render(body)}"

    def broken(self, node: Expression) -> str:
        """A formula, with a line for each side if it is a long comparison."""
        whole = self.render(node)
        if node.kind != "chain" or _width(whole) <= _WIDTH:
            return whole
        signs = ["", *[rf"\qquad {{}} {_SIGNS.get(sign, sign)} " for sign in node.name.split()]]
        sides = [self.render(side, SUM, RELATION) for side in node.args]
        return _display([rf"\displaystyle {sign}{side}" for sign, side in zip(signs, sides, strict=True)], "l")

    def equation(self, name: str, value: Expression) -> str:
        if value.kind != "fun":
            return f"{identifier(name)} = {self.render(value, SUM)}"
        *binders, body = value.args
        head = identifier(name) + _fenced(self.listed([binder.args[0] for binder in binders]))
        return rf"{head} = {self.render(body, SUM)} \quad ({self.binders(binders)})"

    def binders(self, binders: Sequence[Expression]) -> str:
        groups = []
        for group in printing.grouped(binders):
            text, first = self.listed([binder.args[0] for binder in group]), group[0]
            if first.name == "in":
                text += rf" \in {self.collection(first.args[1])}"
            elif first.name not in ("", ":"):
                text += f" {_SIGNS.get(first.name, first.name)} {self.render(first.args[1], SUM)}"
            elif first.name:
                text += f" {':' if first.args[1].name == '->' else _SIGNS['in']} {self.render(first.args[1])}"
            groups.append(text)
        return r",\; ".join(groups)

    def last(self, count: Expression) -> str:
        """The last index of the range `[count]`."""
        one = Expression("number", "1")
        if count.kind == "number" and count.name.isdigit() and len(count.name) < 20:
            return str(int(count.name) - 1)
        if count.kind == "+" and (count.args[1].kind, count.args[1].name) == ("number", "1"):
            return self.render(count.args[0])
        return self.render(Expression("-", "", (count, one)))

    def collection(self, node: Expression) -> str:
        if node.kind != "list":
            return self.render(node, SUM)
        if len(node.args) != 1:
            return _fenced(self.listed(node.args), "[", "]")
        last = self.last(node.args[0])
        members = ", ".join(map(str, range(int(last) + 1))) if last in ("0", "1", "2") else rf"0, \dots, {last}"
        return _fenced(members, r"\{", r"\}")

    def render(self, node: Expression, needed: int = 0, following: int = 0) -> str:
        """As `text.render`."""
        kind, name, args = node.kind, node.name, node.args
        if _needs_brackets(node, needed, following):
            return _fenced(self.render(node))
        match kind:
            case "name":
                return self.name(name)
            case "number":
                digits, _, exponent = name.partition("e")
                return (rf"{digits} \cdot " if digits != "1" else "") + f"10^{{{exponent}}}" if exponent else name
            case "/":
                return rf"\frac{{{self.render(args[0])}}}{{{self.render(args[1])}}}"
            case "*":
                return self.product(args[0], args[1], following)
            case "^":
                return self.power(*args)
            case "in":
                return rf"{self.render(args[0], SUM, RELATION)} \in {self.collection(args[1])}"
            case "chain":
                signs = [f" {_SIGNS.get(sign, sign)} " for sign in name.split()] + [""]
                return "".join(self.render(arg, SUM, RELATION) + sign for arg, sign in zip(args, signs, strict=True))
            case "neg":
                return "-" + self.operand(args[0], PRODUCT, following)
            case "not":
                return r"\lnot " + self.render(args[0], ATOM, following)
            case "call":
                return self.call(args[0], args[1:], needed)
            case "builtin":
                return self.call(Expression("name", name), args, needed)
            case "tuple" | "interval":
                return _fenced(self.listed(args), *(name or "()"))
            case "list":
                return _fenced(self.listed(args), r"\langle ", r"\rangle ")
            case "indicator":
                return r"\mathbf{1}" + _fenced(self.render(args[0]), r"\{", r"\}")
            case "typed":
                return _fenced(f"{self.render(args[0])} : {self.render(args[1])}")
            case "if":
                return self.cases(node)
            case "forall" | "exists":
                return rf"\{kind} {self.binders(args[:-1])} :\; {self.render(args[-1])}"
            case "fun":
                variables = self.binders(args[:-1])
                variables = _fenced(variables) if len(args) > 2 or args[0].name else variables
                return rf"{variables} \mapsto {self.render(args[-1], SUM)}"
            case "big" | "over" | "integral":
                return self.operator(node, following)
            case "type":
                return self.type(node)
            case "->" if args[1].kind == "->":  # a row of arrows would read as a chain of deductions
                *premises, conclusion = _operands(node, "->")
                joined = f" {_SIGNS['and']} ".join(self.render(premise, NOT, IMPLIES) for premise in premises)
                return f"{joined} {_SIGNS['->']} {self.render(conclusion, IMPLIES, following)}"
        level, left, right = INFIX[kind]
        if kind == "or":  # readers differ on whether `and` binds more tightly
            left, right = NOT, right if args[1].kind == "or" else NOT
        second = (self.operand if level == SUM else self.render)(args[1], right, following)
        return f"{self.render(args[0], left, level)} {_SIGNS.get(kind, kind)} {second}"

    def operand(self, node: Expression, needed: int, following: int) -> str:
        text = self.render(node, needed, following)
        return _fenced(text) if text[0] == "-" else text

    def product(self, first: Expression, second: Expression, following: int) -> str:
        left, right = self.render(first, PRODUCT, PRODUCT), self.operand(second, NEGATIVE, following)
        needs_dot = right[0].isdigit() or (left[-1].isdigit() and right.startswith((r"\frac", r"\mathbf{1}")))
        if needs_dot or _LONG_NAME_AT_END.search(left[-220:]) or right.startswith(r"\mathit"):
            return rf"{left} \cdot {right}"
        is_apart = not left[-1].isdigit() and right.startswith(("(", r"\left(", r"\math", "|"))
        return rf"{left} \, {right}" if is_apart else f"{left} {right}"

    def power(self, base: Expression, exponent: Expression) -> str:
        text = self.render(base, ATOM, POWER)
        if (
            base.kind == "call"
            and base.args[0].name in ("sqrt", *_OPERATORS)
            and base.args[0].name not in ("min", "max")
        ):
            text = _fenced(text)
        elif base.kind == "name" and text.endswith(("'", "^{*}")):
            text = f"{{{text}}}"
        return f"{text}^{{{self.small(exponent)}}}"

    def small(self, node: Expression) -> str:
        """An exponent, where a simple fraction reads better with a slash."""
        if node.kind == "/" and node.args[1].kind in ("name", "number") and "e" not in node.args[1].name:
            return f"{self.render(node.args[0], PRODUCT, PRODUCT)}/{self.render(node.args[1])}"
        return self.render(node)

    def call(self, head: Expression, arguments: Sequence[Expression], needed: int) -> str:
        name = head.name if head.kind == "name" and len(arguments) == 1 else ""
        if name == "exp" and needed < ATOM and arguments[0].depth <= 4:
            text = self.small(arguments[0])
            if not _TALL.search(text):
                return rf"\mathrm{{e}}^{{{text}}}"
        inner = self.listed(arguments)
        if name == "sqrt":
            return rf"\sqrt{{{inner}}}"
        if name in _FENCES:
            return _fenced(inner, *_FENCES[name])
        return self.render(head, ATOM, ATOM) + _fenced(inner)

    def cases(self, node: Expression) -> str:
        rows = []
        while node.kind == "if":
            rows.append(rf"{self.render(node.args[1])} & \text{{if }} {self.render(node.args[0])}")
            node = node.args[2]
        rows.append(rf"{self.render(node)} & \text{{otherwise}}")
        return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"

    def operator(self, node: Expression, following: int) -> str:
        name, variable, body = node.name, self.render(node.args[0].args[0]), node.args[-1]
        if node.kind == "integral":
            return rf"\int_{{-\infty}}^{{\infty}} {self.render(body, PRODUCT, PRODUCT)} \, \mathrm{{d}}{variable}"
        if node.kind == "over":
            brackets = _LAWS[name][1] if name in _LAWS else "[]"
            law = rf"{variable} \sim {self.render(node.args[1])}"
            return f"{self.name(name)}_{{{law}}}{_fenced(self.render(body), *brackets)}"
        sign, count = self.linked(name, _BIG.get(name, rf"\operatorname{{{name}}}")), node.args[1].args[0]
        if name in ("sum", "prod"):
            sign += f"_{{{variable}=0}}^{{{self.last(count)}}}"
        else:
            sign += rf"_{{0 \leq {variable} < {self.render(count)}}}"
        return f"{sign} {self.operand(body, PRODUCT, following)}"

    def type(self, node: Expression) -> str:
        name, args = node.name, node.args
        if name in ("->", "*"):
            level, sign = (IMPLIES, r"\to") if name == "->" else (PRODUCT, r"\times")
            return f"{self.render(args[0], level + 1)} {sign} {self.render(args[1], level)}"
        return self.type_name(name) + (_fenced(self.listed(args)) if args else "")

    def type_name(self, name: str) -> str:
        return _TYPES.get(name) or (_word(name[1:], "mathsf") if name[0] == "'" else _word(name, "mathrm"))


def _needs_brackets(node: Expression, needed: int, following: int) -> bool:
    kind = node.kind
    if kind == "/" or (kind == "number" and "e" in node.name):
        return needed > POWER
    if kind in INFIX:
        return INFIX[kind][0] < needed
    if kind in ("forall", "exists", "fun"):
        return following > 0 or needed > NOT
    if kind == "if":
        return following > 0 or needed > POWER
    if kind in ("big", "integral"):
        return needed > NEGATIVE or following >= (SUM if node.name.endswith(("mum", "max", "min")) else PRODUCT)
    if kind == "type":
        return {"->": IMPLIES, "*": PRODUCT}.get(node.name, ATOM) < needed
    return {"not": NOT, "chain": RELATION, "neg": NEGATIVE}.get(kind, ATOM) < needed
