"""`certify show`."""

import argparse
import os
from collections.abc import Iterable

import msgspec

from certify.cli import options
from certify.cli.output import say, say_json, warn
from certify.library import records
from certify.library.records import Certificate, Defined
from certify.library.results import exit_status
from certify.publish.subjects import CertificateFile, Finder, pin

_FIELDS = ("title", "source", "narrower", "notes", "module", "latex", "outline", "steps", "uses", "used_by")
_DEFINITION_FIELDS = ("name", "title", "statement", "latex", "file", "line")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "id", metavar="ID", help="an ID, a citation, a certificate file, or the name of a definition or a type"
    )
    options.add_allow_conditional(parser)
    options.add_library(parser)
    options.add_json(parser)


def _definitions_json(definitions: Iterable[Defined]) -> list[dict[str, object]]:
    return [{field: getattr(each, field) for field in _DEFINITION_FIELDS} for each in definitions]


def _as_json(certificate: Certificate | CertificateFile) -> dict[str, object]:
    if isinstance(certificate, CertificateFile):
        return {**msgspec.to_builtins(certificate.result), "id": certificate.id, "latex": certificate.latex}
    under = {name: _definitions_json(getattr(certificate, name)) for name in ("definitions", "types")}
    fields = {field: getattr(certificate, field) for field in _FIELDS}
    return {**msgspec.to_builtins(certificate.result), **fields, **under}


def run(arguments: argparse.Namespace) -> int:
    finder = Finder.here(arguments.library)
    if definitions := records.definitions(finder.library, arguments.id):
        if arguments.json:
            say_json({"definitions": _definitions_json(definitions)})
        else:
            say("\n\n".join(map(str, definitions)))
        return 0
    certificate = finder.named(arguments.id)
    if arguments.json:
        say_json(_as_json(certificate))
    else:
        say(str(certificate))
    pinned = arguments.id.partition("@")[2] if not os.path.exists(arguments.id) else ""
    if pinned and certificate.result.verdict != "rejected" and pinned != pin(certificate):
        warn("error: the pin is stale: the citation was not made for this statement")
        return 1
    return exit_status([certificate.result], allow_conditional=arguments.allow_conditional)
