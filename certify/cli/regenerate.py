"""`certify regenerate`."""

import argparse
from collections import Counter

import msgspec

from certify.cli import options
from certify.cli.output import count, progress, say, say_json, warn
from certify.library import regeneration
from certify.library.regeneration import Change
from certify.library.selection import Selection


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_selection(parser)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--check", action="store_true", help="write nothing; name what is stale and fail if anything is")
    mode.add_argument("--force", action="store_true", help="search afresh, even where a witness still checks")
    parser.add_argument("-v", "--verbose", action="store_true", help="give each theorem's seconds and kernel steps")


def _as_json(change: Change) -> dict[str, object]:
    failures = [failure._asdict() for failure in change.failures]
    return msgspec.structs.asdict(change) | {"failures": failures}


def run(arguments: argparse.Namespace) -> int:
    options.warn_if_lost(arguments)
    selection = Selection(arguments.targets, arguments.library)
    with progress("checking" if arguments.check else "regenerating") as advance:
        if arguments.check:
            report = regeneration.find_stale(selection, jobs=arguments.jobs, advance=advance)
        else:
            report = regeneration.regenerate(selection, force=arguments.force, jobs=arguments.jobs, advance=advance)
    changes = [change for change in report.results if change.reason or change.kind not in ("define", "axiom")]
    told = set()
    for change in changes:
        if not arguments.json and change.kind != "target" and (arguments.verbose or change.reason):
            cost = f"{change.seconds:7.2f} s {change.steps:7,} steps  " if arguments.verbose else ""
            say(f"{change.status:<12}{cost}{change.id}")
        if change.reason and change.reason not in told:
            told.add(change.reason)
            warn(f"error: {change.reason}" if change.status == "unreadable" else change.reason)
    if arguments.json:
        say_json({"results": [_as_json(change) for change in changes], "written": report.written})
    else:
        totals = [f"{number} {status}" for status, number in Counter(c.status for c in changes).most_common()]
        say(", ".join(totals if arguments.check else [*totals, f"{count(len(report.written), 'file')} written"]))
    return report.exit_status
