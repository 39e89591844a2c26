"""A written proof as an outline to read: a sentence for each step, with its formulas typeset and its reasons linked."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass
from typing import NamedTuple

from markupsafe import Markup

from certify.errors import InputError
from certify.library.modules import Item
from certify.publish.site.mathml import TypesettingError
from certify.publish.site.typeset import Typesetter
from certify.syntax import parser, steps
from certify.syntax.text import RELATION, SUM
from certify.syntax.tree import Expression, pattern_names

_RELATIONS = {"==": "=", "<=": r"\leq", ">=": r"\geq"}


class Reason(NamedTuple):
    """A hint: a `theorem`, a `definition`, a local `fact`, or `evaluate`."""

    kind: str
    name: str
    address: str = ""
    title: str = ""
    arguments: Markup | None = None


class Row(NamedTuple):
    """A step. `parts` are its words and its formulas in turn, and `below` is its own proof."""

    kind: str
    parts: Sequence[str | Markup]
    label: str | None = None
    reasons: Sequence[Reason] = ()
    below: Sequence["Row"] = ()


def _walk(value: object) -> Iterator[object]:
    """All the steps, hints and expressions in a proof."""
    yield value
    inner: Sequence[object] = value if isinstance(value, tuple) else ()
    if isinstance(value, Expression):
        inner = value.args
    elif is_dataclass(value):
        inner = [getattr(value, field.name) for field in fields(value)]
    for part in inner:
        yield from _walk(part)


def _free_names(item: Item, proof: tuple[steps.Step, ...]) -> set[str]:
    """The names in a proof that neither it nor the statement binds."""
    used, bound = set(), set(item.statement().variables)
    for part in _walk(proof):
        match part:
            case Expression(kind="binder"):
                bound.update(pattern_names(part.args[0]))
            case Expression(kind="name" | "over" | "big"):
                used.add(part.name)
            case steps.Let():
                bound.add(part.name)
            case steps.Fix():
                bound.update(part.names)
            case steps.Induction():
                bound.update(part.step_names)
    return used - bound


def outline(item: Item, typesetter: Typesetter) -> list[Row]:
    """The steps of a theorem's proof. There are none if it has no written proof, or one that cannot be typeset."""
    try:
        proof = parser.parse_proof(item.block)
        return _Outline(item, typesetter, _free_names(item, proof)).block(proof)
    except (InputError, TypesettingError):
        return []


class _Outline:
    def __init__(self, item: Item, typesetter: Typesetter, names: set[str]) -> None:
        self.item, self.catalogue, self.formula = item, typesetter.catalogue, typesetter.formula
        self.printer = typesetter.printer(item, names)
        self.labels = {name for name in item.statement().hypotheses if name} | {"ih"}

    def show(self, *nodes: Expression) -> Markup:
        return self.formula(self.printer.listed(nodes))

    def names(self, names: Sequence[str]) -> Markup:
        return self.show(*[Expression("name", name) for name in names])

    def block(self, proof: Sequence[steps.Step]) -> list[Row]:
        return [self.row(step) for step in proof]

    def justified(self, kind: str, parts: list[str | Markup], label: str | None, proof: Sequence[steps.Step]) -> Row:
        """A row whose reasons stand beside it, if they are all its proof."""
        if len(proof) == 1 and isinstance(proof[0], steps.By):
            return Row(kind, parts, label, self.reasons(proof[0].hints))
        return Row(kind, parts, label, (), self.block(proof))

    def row(self, step: steps.Step) -> Row:
        if isinstance(step, steps.Have | steps.Calc | steps.Obtain | steps.Case | steps.Suppose) and step.name:
            self.labels.add(step.name)
        match step:
            case steps.Let():
                return Row("step", ["Let", self.formula(self.printer.equation(step.name, step.value))])
            case steps.Have():
                return self.justified("step", ["We have", self.show(step.claim)], step.name, step.proof)
            case steps.Calc():
                links = [self.justified("link", [self.link(link)], None, link.proof) for link in step.links]
                return Row("calc", ["We have", self.show(step.first)], step.name, (), links)
            case steps.Obtain():
                *binders, claim = step.existence.args
                parts = ["Choose", self.formula(self.printer.binders(binders)), "with", self.show(claim)]
                return self.justified("step", parts, step.name, step.proof)
            case steps.Case():
                parts = ["Settle the case", self.show(step.condition)]
                return self.justified("step", parts, step.name, step.proof)
            case steps.Suppose():
                return Row("step", ["Suppose for a contradiction that", self.show(step.claim)], step.name)
            case steps.Fix():
                return Row("step", ["Fix", self.names(step.names)])
            case steps.Take():
                return Row("step", ["Take", self.show(*step.witnesses)])
            case steps.Induction():
                return self.induction(step)
        hints = step.hints if isinstance(step, steps.By) else ()
        return Row("end", ["The claim follows"], None, self.reasons(hints))

    def link(self, link: steps.Link) -> Markup:
        sign = _RELATIONS.get(link.relation, link.relation)
        return self.formula(f"{{}} {sign} {self.printer.render(link.right, SUM, RELATION)}")

    def induction(self, step: steps.Induction) -> Row:
        parts: list[str | Markup] = ["Use induction on", self.names([step.variable])]
        parts += ["from", self.show(step.start)] if step.start else []
        parts += ["for all", self.names(step.generalizing)] if step.generalizing else []
        entry: list[str | Markup] = ["with the new entry", self.names(step.step_names)] if step.step_names else []
        cases = [(["Base case"], step.base), (["Induction step", *entry], step.step)]
        below = [self.justified("step", words, None, proof) for words, proof in cases if proof]
        return Row("step", parts, None, self.reasons(step.hints), below)

    def reasons(self, hints: Sequence[steps.Hint]) -> list[Reason]:
        return [self.reason(hint)._replace(arguments=self.arguments(hint)) for hint in hints]

    def reason(self, hint: steps.Hint) -> Reason:
        name, module = hint.name, self.item.module
        if name in self.labels:
            return Reason("fact", name)
        if cited := module.folder.claim(name):
            entry = self.catalogue.entry(cited)
            return Reason("theorem", name, entry.address, entry.title) if entry else Reason("theorem", name)
        if found := module.visible(name, self.item.block.line):
            return Reason("definition", name, self.catalogue.anchor(found[0]))
        return Reason("evaluate" if name == "evaluate" else "fact", name)

    def arguments(self, hint: steps.Hint) -> Markup | None:
        values = [self.printer.render(value) if value else r"\_" for value in hint.positional]
        values += [self.printer.equation(name, value) for name, value in hint.named]
        return self.formula(", ".join(values)) if values else None
