"""`certify show`."""

import argparse

import msgspec

from certify.cli import options
from certify.cli.output import say, say_json
from certify.library import Library, records
from certify.library.records import Certificate
from certify.library.results import exit_status

_FIELDS = ("title", "source", "narrower", "notes", "module", "latex", "outline", "steps", "uses", "used_by")
_DEFINITION_FIELDS = ("name", "title", "statement", "latex", "file", "line")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a certificate's ID, as `certify list` gives it")
    options.add_allow_conditional(parser)
    options.add_library(parser)
    options.add_json(parser)


def _as_json(certificate: Certificate) -> dict[str, object]:
    definitions = [{field: getattr(each, field) for field in _DEFINITION_FIELDS} for each in certificate.definitions]
    fields = {field: getattr(certificate, field) for field in _FIELDS}
    return {**msgspec.to_builtins(certificate.result), **fields, "definitions": definitions}


def run(arguments: argparse.Namespace) -> int:
    certificate = records.load(Library.open(arguments.library), arguments.id)
    if arguments.json:
        say_json(_as_json(certificate))
    else:
        say(str(certificate))
    return exit_status([certificate.result], allow_conditional=arguments.allow_conditional)
