"""An answer of `prove` as text, as JSON and as Markdown for notebooks."""

import re
from typing import Any

from certify.provers.claims.result import ProveResult, Value

_LONG = 60


def _compact(text: str) -> str:
    """Long runs of zeros as powers of ten."""

    def power(found: re.Match[str]) -> str:
        slash, lead, zeros = found.groups()
        text = f"10^{len(zeros)}" if lead == "1" else f"{lead}*10^{len(zeros)}"
        return f"/({text})" if slash and lead != "1" else slash + text

    return re.sub(r"(/?)([0-9]*[1-9])(0{7,})(?![0-9])", power, text) if re.fullmatch("[-0-9/]+", text) else text


def _shown(value: Value) -> str:
    from fractions import Fraction

    text = _compact(value.text)
    if len(text) > 6 and "/" in text and value.tree[0] == "number" and Fraction(value.decimal) == value.to_fraction():
        return value.decimal
    return text if value.tree[0] == "number" and (len(text) < 8 or "/" not in text) else f"{text} ~ {value.decimal}"


def _side(value: Value) -> str:
    exact = value.tree[0] == "number" and len(value.text) < _LONG
    return _shown(value) if exact else f"~ {value.decimal}"


def _point(point: dict[str, Value]) -> str:
    return ", ".join(f"{name} = {_shown(value)}" for name, value in point.items())


def _refutation(result: ProveResult) -> list[tuple[str, str]]:
    rows = [("at", _point(result.counterexample))] if result.counterexample else []
    if sides := result.sides:
        rows += [("fails", sides.comparison)] if sides.comparison != result.claim else []
        rows += [("left side", _side(sides.left)), ("right side", _side(sides.right))]
        rows.append(("difference", _side(sides.difference)))
    return rows


def _findings(result: ProveResult) -> list[tuple[str, str]]:
    rows = []
    if threshold := result.threshold:
        if threshold.proved_at:
            rows.append(("proved at", _point({threshold.name: threshold.proved_at})))
        if threshold.refuted_at and threshold.refutation is not None:
            rows.append(("refuted at", _point({threshold.name: threshold.refuted_at})))
            rows += _refutation(threshold.refutation)
    rows += _refutation(result)
    for term, cure, at in result.undefined:
        state = "may be undefined" if at is None else f"is undefined at {_point(at)}" if at else "is undefined"
        rows.append(("undefined", f"{term} {state}" + (f"; assuming {cure} would cure that" if at != {} else "")))
    if result.contradictory:
        rows.append(("warning", f"no values satisfy {', '.join(result.contradictory)}, so the claim says nothing"))
    if result.unused:
        rows.append(("not used", ", ".join(result.unused)))
    return rows + [("note", note) for note in result.notes]


def _table(rows: list[tuple[str, str]]) -> list[str]:
    return [f"  {label:<11} {text}" for label, text in rows]


def as_text(result: ProveResult) -> str:
    given = [("integers", result.ints), ("let", result.lets), ("assuming", result.assumptions)]
    rows = [(label, ", ".join(parts)) for label, parts in given if parts]
    return "\n".join([f"{result.verdict}: {result.claim}", *_table(rows + _findings(result))])


def as_markdown(result: ProveResult) -> str:
    """The formula is printed from a term. All else is indented, so that it stays text."""
    lines = as_text(result).splitlines()
    formula = f": ${result.latex}$" if result.latex else ""
    return "\n".join([f"**{result.verdict}**{formula}", "", *[f"    {line}" for line in lines[bool(formula) :]]])


def _texts(point: dict[str, Value] | None) -> dict[str, str] | None:
    return None if point is None else {name: value.text for name, value in point.items()}


def as_json(result: ProveResult) -> dict[str, Any]:
    document: dict[str, Any] = {
        "verdict": result.verdict,
        "counterexample": _texts(result.counterexample),
        "claim": result.claim,
        "assumptions": list(result.assumptions),
        "let": list(result.lets),
        "ints": list(result.ints),
        "statement": result.statement,
        "undefined": [{"term": term, "cure": cure, "at": _texts(at)} for term, cure, at in result.undefined],
        "unused": list(result.unused),
        "contradictory": list(result.contradictory),
        "notes": list(result.notes),
    }
    if result.sides:
        comparison, *values = result.sides
        document["sides"] = {"comparison": comparison} | {
            key: {"exact": value.text, "decimal": value.decimal}
            for key, value in zip(("left", "right", "difference"), values, strict=True)
        }
    if threshold := result.threshold:
        document["threshold"] = {
            "name": threshold.name,
            "proved_at": threshold.proved_at and threshold.proved_at.text,
            "refuted_at": threshold.refuted_at and threshold.refuted_at.text,
            "refutation": None if threshold.refutation is None else as_json(threshold.refutation),
        }
    return document
