"""The command line. Only the chosen command's module is imported, since start-up is part of every timing.

A command is a module here with `add_arguments(parser)` and `run(arguments) -> int`, its exit status.
"""

import argparse
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from certify import __version__
from certify.cli.output import say_json, warn
from certify.errors import InputError, suggestion

COMMANDS = {
    "check": "replay certificates in the kernel",
    "regenerate": "rebuild certificates from their sources",
    "prove": "prove or refute one claim",
    "law": "compute the exact history law of a finite instance",
    "list": "list the catalogue",
    "show": "show one statement, its proof outline and all that it rests on",
    "cite": "print a citation pinned to a statement",
    "links": "check the citations in documents",
    "latex": "write a LaTeX package with the checked statements",
    "site": "write the browsable catalogue",
    "init": "start a folder of your own",
}
_EXIT_STATUS = "exit status: 0 holds; 1 rejected, refuted or stale; 2 bad input or usage; 3 undecided"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        warn(self.format_usage().rstrip())
        raise InputError(message)

    def _parse_optional(self, word: str) -> Any:
        """A claim such as `-x^2<=0` or `-h<1` is not an option."""
        is_claim = self.prog == "certify prove" and word != "-h" and not word.startswith("--")
        return None if is_claim else super()._parse_optional(word)

    def read(self, words: Sequence[str]) -> argparse.Namespace:
        arguments, extra = self.parse_known_args(words)
        if extra:  # options may stand between the targets
            arguments, extra = self.parse_known_intermixed_args(words)
        if extra and extra[0].startswith("-"):
            option = extra[0].partition("=")[0]
            self.error(f"there is no option {option}{suggestion(option, self._option_string_actions)}")
        if extra:
            self.error(f"unexpected argument `{extra[0]}`; give just one, in quotes if it has spaces")
        return arguments


def _overview() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="certify",
        description="An exact certificate checker for bandit and online-learning theory.",
        epilog=_EXIT_STATUS,
    )
    parser.add_argument("--version", action="version", version=f"certify {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def _run(words: Sequence[str]) -> int:
    if not words:
        warn(_overview().format_help().rstrip())
        return 2
    if words[0] == "help":
        return _run([*words[1:2], "--help"])
    if words[0] not in COMMANDS:
        if not words[0].startswith("-"):
            raise InputError(f"there is no command {words[0]!r}{suggestion(words[0], COMMANDS)}")
        _overview().parse_args(words)
        return 2
    name, summary = words[0], COMMANDS[words[0]]
    command = importlib.import_module(f"certify.cli.{name}")
    parser = _Parser(
        prog=f"certify {name}",
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog=_EXIT_STATUS,
    )
    command.add_arguments(parser)
    status: int = command.run(parser.read(words[1:]))
    return status


def _run_reporting_errors(words: Sequence[str]) -> int:
    try:
        return _run(words)
    except InputError as error:
        warn(f"error: {error}")
        if "--json" in words:
            say_json({"error": {"cause": error.cause, "file": error.file, "line": error.line, "column": error.column}})
        return 2
    except KeyboardInterrupt:
        warn("interrupted")
        return 130


def run(words: Sequence[str]) -> int:
    """Run one command line and give its exit status."""
    try:
        status = _run_reporting_errors(words)
        sys.stdout.flush()
        return status
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again as it exits
        if isinstance(error, BrokenPipeError):
            return 141
        warn(f"error: {error}")
        return 2


def main() -> int:
    """The `certify` program."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Terms are interned and live to the end, so collecting finds little, and next to nothing where there is no search.
    gc.set_threshold(0 if sys.argv[1:2] == ["check"] else 1_000_000, 50, 100)
    status = run(sys.argv[1:])
    gc.freeze()  # spares the collection at exit
    return status
