"""An instance as canonical text: the same for any layout, order of keys or spelling of a rational number."""

from collections.abc import Mapping
from typing import Any

from certify.laws.fields import Field
from certify.laws.instance import ENVIRONMENTS, POLICIES, Instance


def expression_text(text: str) -> str:
    """An expression as the project's printer writes it."""
    from certify.laws.expressions import parse
    from certify.syntax.text import render

    return render(parse(text))


def _plain(field: Field) -> Any:
    if not isinstance(field.value, str) and hasattr(field.value, "__len__"):
        return [_plain(item) for item in field.items()]
    rational = field.rational()
    return expression_text(field.text()) if rational is None else str(rational)


def canonical_fields(instance: Instance) -> dict[str, Any]:
    """The instance's keys in a fixed order, with every number as text."""
    fields = instance.fields
    if not isinstance(fields["policy"].value, Mapping):
        fields["policy"].fail("a Python policy cannot be stated in a certificate, because checking runs no code")
    result: dict[str, Any] = {"horizon": instance.horizon}
    if "threshold" in fields:
        result["threshold"] = _plain(fields["threshold"])
    if instance.information_ratio:
        result["information_ratio"] = True
    for name, kinds in (("environment", ENVIRONMENTS), ("alternative", ENVIRONMENTS), ("policy", POLICIES)):
        if name in fields:
            kind = fields[name]["kind"].value
            result[name] = {"kind": kind, **{key: _plain(fields[name][key]) for key in kinds[kind]}}
    return result


def _text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]"
    if isinstance(value, dict):
        arguments = ", ".join(f"{key} = {_text(part)}" for key, part in value.items() if key != "kind")
        return f"{value['kind']}({arguments})" if arguments else str(value["kind"])
    return str(value)


def statement(instance: Instance, claims: list[str]) -> str:
    """The instance, a `with` line for each key, and then a `show` line for each claim."""
    keys = canonical_fields(instance)
    keys.pop("information_ratio", None)
    return "\n".join([*(f"with {key} = {_text(value)}" for key, value in keys.items()), *(f"show {c}" for c in claims)])
