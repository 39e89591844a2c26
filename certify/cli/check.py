"""`certify check`."""

import argparse
from collections import Counter

import msgspec

from certify.cli import options
from certify.cli.output import progress, say, say_json, warn
from certify.library import reports
from certify.library.results import Result, exit_status
from certify.library.selection import Selection

_BRIEF = 5  # up to this many results are printed with their statements


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_selection(parser)
    options.add_allow_conditional(parser)
    parser.add_argument("-q", "--quiet", action="store_true", help="print only what is not proved, and the totals")


def _print(result: Result, *, with_statement: bool) -> None:
    say(f"{'axiom' if result and result.kind == 'axiom' else result.verdict:<12}{result.id}")
    if with_statement and result.statement and result.verdict != "rejected":
        say("  " + result.statement.replace("\n", "\n  "))
    if result.assumptions:
        say(f"  assumes {', '.join(result.assumptions)}")
    if "enumerator" in result.trusted and with_statement:
        say("  trusts the enumerator")


def run(arguments: argparse.Namespace) -> int:
    options.warn_if_lost(arguments)
    with progress("checking") as advance:
        selection = Selection(arguments.targets, arguments.library)
        shown = arguments.json or sum(item.kind == "theorem" for item in selection.items()) <= _BRIEF
        report = reports.check(selection, jobs=arguments.jobs, advance=advance, statements=shown)
    if arguments.json:
        say_json(msgspec.to_builtins(report))
    told = set()
    for result in report:
        if not arguments.json and result.kind != "target" and not (arguments.quiet and result):
            _print(result, with_statement=len(report) <= _BRIEF)
        message = f"error: {result.why}" if result.reason else result.warning and f"warning: {result.warning}"
        if message and message not in told:
            told.add(message)
            warn(message)
    if not arguments.json and (len(report) > 1 or arguments.quiet):
        counts = Counter(result.verdict for result in report)
        say(", ".join(f"{number} {verdict}" for verdict, number in counts.most_common()))
    return exit_status(report, allow_conditional=arguments.allow_conditional)
