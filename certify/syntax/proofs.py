"""From the indented lines of a proof to its steps."""

from dataclasses import replace
from typing import Any

from certify.syntax import steps
from certify.syntax.layout import Line
from certify.syntax.reading import read
from certify.syntax.steps import Step
from certify.syntax.tree import Expression, pattern_names


def read_proof(top: Line) -> tuple[Step, ...]:
    return _justification(top, read(top.source, "opening"), top.children)


def _hints(written: list[Any]) -> tuple[steps.Hint, ...]:
    hints = []
    for name, line, arguments in written:
        positional: list[Expression | None] = []
        named: dict[str, Expression] = {}
        for key, value in arguments:
            if key in named:
                raise value.error(f"`{key}` is given twice")
            if key:
                named[key] = value
            elif named:
                raise value.error("an argument without a name cannot follow one with `:=`")
            else:
                positional.append(None if (value.kind, value.name) == ("name", "_") else value)
        hints.append(steps.Hint(name, line, tuple(positional), tuple(named.items())))
    return tuple(hints)


def _justification(line: Line, hints: list[Any], below: list[Line]) -> tuple[Step, ...]:
    """The indented steps, and then the `by` of the line itself."""
    return _block(below) + ((steps.By(line.number, _hints(hints)),) if hints else ())


def _block(lines: list[Line]) -> tuple[Step, ...]:
    done: list[Step] = []
    seen: set[str] = set()  # the parts of the last induction
    for line in lines:
        keyword, *parts = read(line.source, "step")
        last = done[-1] if done else None
        if keyword in ("base", "step"):
            if not isinstance(last, steps.Induction) or keyword in seen:
                raise line.fail(f"`{keyword}` may stand only once, after an `induction` line")
            seen.add(keyword)
            done[-1] = _induction_part(last, keyword, line, parts)
        elif keyword == "link":
            if not isinstance(last, steps.Calc):
                raise line.fail("a line that starts with a relation must belong to a `calc`")
            done[-1] = replace(last, links=last.links + _links(line, parts[0], parts[1], line.children))
        elif keyword == "induction":
            variable, start, generalizing, hints = parts
            if len(line.children) == 1 and (below := read(line.children[0].source, "step"))[0] == "by":
                line.children[0].refuse_children()
                hints, line.children = hints + below[1], []
            done.append(steps.Induction(line.number, variable, start, _names(generalizing), _hints(hints), (), (), ()))
            seen = set()
            for child in line.children:
                word, *rest = read(child.source, "step")
                if word not in ("base", "step") or word in seen:
                    raise child.fail("only one `base` and one `step` may be indented under `induction`")
                seen.add(word)
                done[-1] = _induction_part(done[-1], word, child, rest)
        else:
            done += _steps(line, keyword, parts)
    for step in done:
        if isinstance(step, steps.Calc) and not step.links:
            raise step.first.error("the `calc` has no link, such as `<= b`")
    return tuple(done)


def _names(written: list[Expression]) -> tuple[str, ...]:
    return tuple(name.name for name in written)


def _induction_part(induction: Any, keyword: str, line: Line, parts: list[Any]) -> Step:
    proof = _justification(line, parts[-1], line.children)
    changes = (
        {"base": proof} if keyword == "base" else {"step": proof, "step_names": _names(parts[0]) if parts[1:] else ()}
    )
    changed: Step = replace(induction, **changes)
    return changed


def _steps(line: Line, keyword: str, parts: list[Any]) -> list[Step]:
    number = line.number
    if keyword == "calc":
        return [_calc(line, *(parts if len(parts) == 4 else [None, *parts]))]
    if keyword in ("have", "case"):
        (name, claim), hints = parts
        kind = steps.Have if keyword == "have" else steps.Case
        return [kind(number, name, claim, _justification(line, hints, line.children))]
    if keyword == "obtain":
        binders, (name, claim), hints = parts
        names = tuple("_".join(pattern_names(binder.args[0])) for binder in binders)
        existence = binders[0].beside("exists", "", *binders, claim)
        return [steps.Obtain(number, names, name, existence, _justification(line, hints, line.children))]
    line.refuse_children()
    (value,) = parts
    match keyword:
        case "let":
            return [steps.Let(number, target.name, expression) for target, expression in value]
        case "fix":
            return [steps.Fix(number, _names(value))]
        case "suppose":
            return [steps.Suppose(number, *value)]
        case "take":
            return [steps.Take(number, tuple(value))]
    return [steps.By(number, _hints(value))]


def _calc(line: Line, name: str | None, first: Expression, written: list[Any], hints: list[Any]) -> Step:
    starts = [child.is_link for child in line.children]
    own = starts.index(True) if True in starts else len(starts)
    if not written and (hints or own):
        raise line.fail("a proof belongs to a link of the `calc`, such as `<= b by fact`")
    links = _links(line, written, hints, line.children[:own])
    for child in line.children[own:]:
        keyword, *parts = read(child.source, "step")
        if keyword != "link":
            raise child.fail("expected a link of the `calc`; indent the proof of a link more deeply than the link")
        links += _links(child, parts[0], parts[1], child.children)
    return steps.Calc(line.number, name, first, links)


def _links(line: Line, written: list[Any], hints: list[Any], below: list[Line]) -> tuple[steps.Link, ...]:
    proof = _justification(line, hints, below)
    if any(sign == "!=" for sign, _ in written):
        raise line.fail("`!=` cannot be a link of a `calc`")
    return tuple(steps.Link(line.number, sign, right, proof) for sign, right in written)
