"""`certify cite`."""

import argparse

from certify.cli import options
from certify.cli.output import say, say_json, warn
from certify.errors import RejectedError
from certify.library.results import exit_status
from certify.publish.citations import FORMATS, caveat, citation
from certify.publish.subjects import Finder, Subject


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="ID|FILE", help="an ID, or a file that `prove --out` or `law --out` wrote")
    parser.add_argument(
        "--format",
        choices=FORMATS,
        default="markdown",
        help="latex needs the package from `certify latex`, and rst the Sphinx extension (default: markdown)",
    )
    options.add_url(parser)
    options.add_allow_conditional(parser)
    options.add_library(parser)
    options.add_json(parser)


def _warnings(subject: Subject, finder: Finder) -> list[str]:
    warnings = [subject.result.warning or ""]
    if subject.result.verdict == "conditional":
        warnings.append(f"{subject.id} is {caveat(subject)}")
    if subject.file not in [found.file for found in finder.candidates(subject.id)]:
        warnings.append(f"`certify links` will not find {subject.file} from here; move it into ./certificates")
    return [warning for warning in warnings if warning]


def run(arguments: argparse.Namespace) -> int:
    finder = Finder.here(arguments.library)
    subject = finder.named(arguments.target)
    result = subject.result
    document: dict[str, object] = {"id": subject.id, "verdict": result.verdict, "assumptions": result.assumptions}
    try:
        cited = citation(subject, arguments.format, arguments.url)
    except RejectedError as error:
        warn(f"error: {error}")
        document |= {"pin": None, "citation": None, "statement": result.statement, "reason": result.why}
    else:
        document |= {"pin": cited.pin, "citation": cited, "statement": result.statement, "reason": None}
        if not arguments.json:
            say(cited)
        for warning in _warnings(subject, finder):
            warn(f"warning: {warning}")
    if arguments.json:
        say_json(document)
    return exit_status([result], allow_conditional=arguments.allow_conditional)
