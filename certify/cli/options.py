"""Options that several commands share."""

import argparse
import os


def add_library(
    parser: argparse.ArgumentParser, default: str = "./certificates if it exists, else the bundled library"
) -> None:
    parser.add_argument("--library", metavar="DIR", help=f"the folder in which IDs are looked up (default: {default})")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def add_allow_conditional(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--allow-conditional", action="store_true", help="exit 0 even if results rest on postulates")


def add_url(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--url", help="link to the catalogue that `certify site` wrote, at this address")


def warn_if_lost(arguments: argparse.Namespace) -> None:
    """Say so if the bundled library is taken by default although the user's own folder is at hand."""
    from certify.cli.output import warn
    from certify.library.folders import overlooked

    if not arguments.targets and not arguments.library and (folder := overlooked()):
        warn(f"warning: there is no ./certificates, so this is about the bundled library; for your own, name {folder}")


def _processes(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 5):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of processes")
    return int(text) or os.cpu_count() or 1


def add_selection(parser: argparse.ArgumentParser) -> None:
    """The targets, `--library`, `--jobs` and `--json`."""
    parser.add_argument(
        "targets", nargs="*", metavar="ID|PATH", help="IDs, files or folders (default: the whole library)"
    )
    add_library(parser)
    parser.add_argument(
        "-j", "--jobs", type=_processes, default=1, metavar="N", help="use N processes; 0 is one a core (default: 1)"
    )
    add_json(parser)
