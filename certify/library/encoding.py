"""Turn terms and theorems into the rows that `kernel.replay` reads."""

from collections.abc import Callable, Iterator
from typing import Any

from certify.kernel.terms import Bound, Const, Lam, Num, Symbol, Term, Var
from certify.kernel.theorem import RULES, Shape, Theorem
from certify.kernel.types import Type

Row = list[Any]


def premises_of(theorem: Theorem) -> Iterator[Theorem]:
    """The theorems that the last step of `theorem` takes. A cited lemma has none."""
    for argument in theorem.arguments:
        for part in argument if isinstance(argument, tuple | list) else [argument]:
            if isinstance(part, Theorem):
                yield part


def in_order(theorem: Theorem) -> Iterator[Theorem]:
    """The steps that `theorem` needs, each once and after its premises, ending with its own."""
    pending, seen = [theorem], set()
    while pending:
        missing = [premise for premise in premises_of(pending[-1]) if premise not in seen]
        if missing:
            pending += reversed(missing)
        elif (step := pending.pop()) not in seen:
            seen.add(step)
            yield step


class Encoder:
    """Collects the tables of one certificate. `name_of` gives the name under which a constant is stored."""

    def __init__(self, name_of: Callable[[Symbol], str]) -> None:
        self.types: list[Row] = []
        self.terms: list[Row] = []
        self.steps: list[Row] = []
        self._name_of = name_of
        self._indices: dict[Type | Term | Theorem, int] = {}
        self._rows: dict[str, int] = {}

    def type(self, type: Type) -> int:
        if type not in self._indices:
            self.types.append([type.name, *[self.type(arg) for arg in type.args]])
            self._indices[type] = len(self.types) - 1
        return self._indices[type]

    def term(self, term: Term) -> int:
        if term not in self._indices:
            self.terms.append(self._term_row(term))
            self._indices[term] = len(self.terms) - 1
        return self._indices[term]

    def _term_row(self, term: Term) -> Row:
        if isinstance(term, Lam):
            return ["fun", term.hint, self.type(term.type.args[0]), self.term(term.body)]
        if isinstance(term, Const):
            return ["const", self._name_of(term.symbol), self.type(term.type)]
        if isinstance(term, Var):
            return ["var", term.name, self.type(term.type)]
        if isinstance(term, Bound):
            return ["bound", term.index, self.type(term.type)]
        if isinstance(term, Num):
            return ["number", str(term.value), self.type(term.type)]
        return [self.term(part) for part in (term.head, *term.args)]

    def proof(self, theorem: Theorem) -> None:
        """Add the steps of `theorem`."""
        for step in in_order(theorem):
            arguments = step.arguments if step.rule == "cite" else self._write(RULES[step.rule][1], step.arguments)
            row = [step.rule, *arguments]
            self._indices[step] = self._rows.setdefault(repr(row), len(self.steps))
            if self._indices[step] == len(self.steps):
                self.steps.append(row)

    def _write(self, shape: Shape, value: Any) -> Any:
        if isinstance(shape, list):
            return [self._write(shape[0], item) for item in value]
        if isinstance(shape, tuple):
            return [self._write(part, item) for part, item in zip(shape, value, strict=True)]
        if shape in ("term", "variable"):
            return self.term(value)
        if shape == "step":
            return self._indices[value]
        return self.type(value) if shape == "type" else str(value) if shape == "rational" else value
