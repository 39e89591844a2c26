"""`certify links`."""

import argparse
from textwrap import indent

import msgspec

from certify.cli import options
from certify.cli.output import progress, say, say_json, warn
from certify.kernel.terms import Symbol
from certify.library.entries import defined_under
from certify.publish import links
from certify.publish.subjects import Subject
from certify.syntax import text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="Markdown, LaTeX, BibTeX, reST and Python files, or folders of them")
    add("--update", action="store_true", help="show each statement whose pin is stale, and pin it again")
    add("--pin", action="store_true", help="show each statement that is cited without a pin, and pin it")
    add("--require-pins", action="store_true", help="fail on a citation without a pin")
    options.add_allow_conditional(parser)
    options.add_library(parser, "the nearest folder called certificates above each document, else as for check")
    options.add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    shown: set[Subject | Symbol] = set()

    def announce(subject: Subject) -> None:
        """Show a statement once, with the definitions under it that have not been shown."""
        if subject not in shown:
            symbols = list(defined_under(subject.term, shown))
            body = "\n".join([subject.statement, *map(text.definition, symbols)])
            (warn if arguments.json else say)(f"{subject.id} now states\n{indent(body, '  ')}")
            shown.update([subject, *symbols])

    with progress("checking") as advance:
        report = links.check(
            arguments.paths,
            arguments.library,
            update=arguments.update,
            add_pins=arguments.pin,
            require_pins=arguments.require_pins,
            announce=announce,
            advance=advance,
        )
    if arguments.json:
        say_json(msgspec.to_builtins(report))
    else:
        for link in report:
            if link.updated:
                say(f"{link.file}:{link.line}:{link.column}: pinned {link.id}")
            if not link:
                say(str(link))
        if report.files:
            say(report.totals)
    for warning in dict.fromkeys(link.warning for link in report if link.warning):
        warn(f"warning: {warning}")
    for error in report.errors:
        warn(f"error: {error}")
    if not (arguments.json or arguments.update) and any(link.status == "stale" for link in report):
        warn("`certify links --update` shows the new statements and pins them")
    return report.exit_status(allow_conditional=arguments.allow_conditional)
