"""`certify init`."""

import argparse
import shlex
from pathlib import Path

from certify.cli import options
from certify.cli.output import say, say_json
from certify.files import shown
from certify.publish import starter


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a new or an existing folder; no file in it is overwritten")
    options.add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    folder = Path(arguments.folder)
    written = [shown(path) for path in starter.create(folder)]
    if arguments.json:
        say_json({"written": written})
        return 0
    steps = [] if folder.resolve() == Path.cwd() else [f"cd {shlex.quote(str(folder))}"]
    steps += ["certify check", f"certify links {starter.NOTES}"]
    say("\n".join([*(f"wrote {file}" for file in written), "", "Next:", *(f"  {step}" for step in steps)]))
    return 0
