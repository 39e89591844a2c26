"""Law certificates: `instance` blocks with claims, and the files of `certify law --out`. Checking enumerates again."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq

from certify.errors import Failure, InputError, ProofError
from certify.files import slug, write_atomically
from certify.laws import reals
from certify.laws.budget import DEFAULT_STATES, Budget
from certify.laws.fields import Field, Origin
from certify.laws.instance import KEYS, Instance, read_instance
from certify.laws.reals import Undecided
from certify.laws.result import Law
from certify.laws.solve import PRECISIONS, solve
from certify.laws.statement import canonical_fields, expression_text, statement
from certify.laws.toml import parse_toml
from certify.laws.values import Value
from certify.syntax import limits
from certify.syntax.blocks import ID, Block

FORMAT, VERSION = "certify-law", 1
MAX_STATES = 100 * DEFAULT_STATES  # The largest budget that a certificate may ask of its checker.


class InstanceBlock(NamedTuple):
    """What an `instance` block of a source holds."""

    title: str
    source: str | None
    note: str | None
    instance: Instance
    claims: list[Field]
    budget: Budget
    bounds: list[Field]  # theorems to plot beside it, each with values for its variables; no part of what is checked


def _budget(fields: Field) -> Budget:
    return Budget(fields["max_states"].integer(1, MAX_STATES) if "max_states" in fields else DEFAULT_STATES)


def read_block(block: Block) -> InstanceBlock:
    """Read an `instance` block without enumerating it."""
    from certify.syntax import declarations
    from certify.syntax.parser import parse_declaration

    declared = parse_declaration(block)
    if not isinstance(declared, declarations.Instance):
        raise InputError("expected an `instance` block", block.file, block.line)
    fields = parse_toml(declared.body, block.file, declared.body_line)
    own = ("claims", "source", "note", "max_states", "bounds")
    try:
        fields.allow((*KEYS, *own))
        instance = read_instance(Field({k: v for k, v in fields.value.items() if k not in own}, (), fields.origin))
        source, note = (fields[key].text() if key in fields else None for key in ("source", "note"))
        bounds = fields["bounds"].items() if "bounds" in fields else []
        for bound in bounds:
            bound["theorem"].text()
        return InstanceBlock(declared.title, source, note, instance, fields["claims"].items(), _budget(fields), bounds)
    except InputError as error:
        raise InputError(error.cause, block.file, error.line or block.line, error.column) from None


def check_block(block: Block) -> str:
    """Enumerate an `instance` block and decide its claims. Returns its statement, or raises `ProofError`."""
    from certify.laws.expressions import Evaluator, free_names, parse

    try:
        _, _, _, instance, claims, budget, _ = read_block(block)
        trees = [claim.attempt(partial(parse, claim.text())) for claim in claims]
        law = solve(instance, budget, worst_case=any("worst_case" in free_names(tree) for tree in trees))
    except Undecided as error:
        raise ProofError([Failure(block.file, block.line, f"undecided: {error}")]) from None
    values = dict(_named_values(law))
    evaluator = Evaluator({name: _meaning(value) for name, value in values.items()})
    failures = []
    for claim, tree in zip(claims, trees, strict=True):
        try:
            verdict = None if claim.attempt(partial(evaluator.holds, tree)) else "the claim is false"
        except Undecided:
            verdict = "the claim is undecided: the enclosures of its two sides overlap"
        if verdict:
            found = [f"{name} = {values[name]}" for name in free_names(tree) if name in values]
            failures.append(Failure(block.file, claim.line() or block.line, verdict, claim.text(), found))
    if failures:
        raise ProofError(failures)
    return statement(instance, [expression_text(claim.text()) for claim in claims])


def _named_values(law: Law) -> Iterator[tuple[str, Value | list[Value]]]:
    """What a claim may mention."""
    instance = law.instance
    yield from (("n", Value(instance.horizon)), ("k", Value(instance.environment.arms)), ("inf", Value(None)))
    if instance.threshold is not None:
        yield "threshold", Value(instance.threshold)
    if law.worst_case:
        yield "worst_case", law.worst_case.regret
    if not instance.symbols:
        for name in dict.fromkeys(name for name, _, _ in law.quantities()):
            yield name, getattr(law, name)


def _meaning(value: Value | list[Value]) -> Any:
    return [entry.meaning for entry in value] if isinstance(value, list) else value.meaning


def write_certificate(law: Law, path: Path, max_states: int = DEFAULT_STATES) -> None:
    """Write the instance and its values, under the ID `law.` and the file's name.

    A name that ends in .cert gets a source with one `instance` block, and any other a certificate in JSON.
    """
    id = f"law.{slug(path)}"
    budget = {"max_states": min(max_states, MAX_STATES)} if max_states > DEFAULT_STATES else {}
    if path.suffix == ".cert":
        write_atomically(path, _source(law, id, budget).encode())
        return
    values = law.to_json()
    values.pop("histories", None)
    instance = canonical_fields(law.instance)
    document = {"format": FORMAT, "version": VERSION, "id": id, "instance": instance, **budget, "values": values}
    write_atomically(path, json.dumps(document, indent=1).encode() + b"\n")


def _source(law: Law, id: str, budget: dict[str, int]) -> str:
    if law.instance.symbols:
        law.instance.fields["environment"].fail("claims in a source need numbers for the means; write a .json file")
    values = [(name if position is None else f"{name}({position})", v) for name, position, v in law.quantities()]
    values += [("worst_case", law.worst_case.regret)] if law.worst_case else []
    keys: dict[str, Any] = canonical_fields(law.instance) | budget
    tables = {name: keys.pop(name) for name in list(keys) if isinstance(keys[name], dict)}
    toml = partial(json.dumps, ensure_ascii=False)
    lines = [f"{key} = {toml(value)}" for key, value in keys.items()]
    lines += ["claims = [", *(f"  {toml(_short_claim(name, value))}," for name, value in values), "]"]
    for name, table in tables.items():
        lines += [f"[{name}]", *(f"{key} = {toml(value)}" for key, value in table.items())]
    return "\n  ".join([f'instance {id} "{law.title}"', *lines]) + "\n"


def _short_claim(name: str, value: Value) -> str:
    """A claim that pins a value down, with numerals that a source may hold and that its enclosure is well inside."""
    if value.exact and len(value.exact) <= limits.DIGITS:
        return f"{name} == {value.exact}"
    with ctx.workprec(PRECISIONS[-1]):
        enclosure = reals.ball(value.number)
        margin = min(abs(enclosure).upper(), arb(1)) * arb("1e-22") + 2 * enclosure.rad() + arb("1e-9000")
        wider = Value(arb(enclosure.mid(), margin) if abs(enclosure) > margin else arb(0, 2 * margin))
    return f"{wider.lower} < {name} < {wider.upper}"


def _distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return dict(pairs)


def check_file(data: bytes, file: str) -> str:
    """Enumerate the instance in a certificate file and compare. Returns its statement, or raises `ProofError`."""
    try:
        parsed = json.loads(data.decode("utf-8-sig"), parse_float=str, object_pairs_hook=_distinct)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not a law certificate: {error!s:.200}", file) from None
    fields = Field(parsed, (), Origin(file=file))
    fields.allow(("format", "version", "id", "instance", "max_states", "values"))
    fields["format"].choice([FORMAT])
    fields["version"].integer(VERSION, VERSION)
    if not re.fullmatch(ID, fields["id"].text()):
        fields["id"].fail("expected lower-case words joined by dots and hyphens")
    stated = fields["values"]
    try:
        instance = read_instance(fields["instance"])
        for precisions in (PRECISIONS, PRECISIONS[1:]):  # The writer's run may have needed more precision.
            law = solve(instance, _budget(fields), worst_case="worst_case" in stated, precisions=precisions)
            wrong = list(_disagreements(stated.value, law.to_json(), "values"))
            if not wrong or all(isinstance(getattr(v, "number", fmpq()), fmpq) for _, _, v in law.quantities()):
                break
    except Undecided as error:
        raise ProofError([Failure(file, 1, f"undecided: {error}")]) from None
    if wrong:
        raise ProofError([Failure(file, 1, message) for message in wrong])
    return statement(instance, [claim for name, value in law.to_json().items() for claim in _claims(name, value)])


def _disagreements(stated: Any, found: Any, place: str) -> Iterator[str]:
    """Where the stated values do not follow from those found."""
    if stated == found or _encloses(stated, found):
        return
    if isinstance(stated, list) and isinstance(found, list) and len(stated) == len(found):
        for position, pair in enumerate(zip(stated, found, strict=True)):
            yield from _disagreements(*pair, f"{place}[{position}]")
    elif isinstance(stated, dict) and isinstance(found, dict) and stated.keys() == found.keys():
        for key in found:
            yield from _disagreements(stated[key], found[key], f"{place}.{key}")
    else:
        yield f"{place} is stated as {stated!r:.120}, but enumerating gives {found!r:.120}"


def _encloses(stated: Any, found: Any) -> bool:
    try:
        bounds = [Decimal(side[end]) for end in ("lower", "upper") for side in (stated, found)]
        rest = stated | {"lower": found["lower"], "upper": found["upper"]}
        return bool(rest == found and bounds[0] <= bounds[1] and bounds[3] <= bounds[2])
    except (KeyError, TypeError, ValueError, InvalidOperation):
        return False


def _claims(name: str, value: Any) -> list[str]:
    """The claims that a value of the JSON report makes."""
    if isinstance(value, list):
        return [claim for position, entry in enumerate(value) for claim in _claims(f"{name}({position})", entry)]
    if "pieces" in value:
        return [f"{piece['where']} -> {name} == {piece['polynomial']}" for piece in value["pieces"]]
    exact = value.get("polynomial") or value["exact"]
    return [f"{name} == {exact}" if exact else f"{value['lower']} <= {name} <= {value['upper']}"]
