"""`certify site`."""

import argparse
from pathlib import Path

from certify.cli import options
from certify.cli.output import count, progress, say, say_json, warn
from certify.library import Library
from certify.library.results import exit_status
from certify.publish.site import build


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="where to write; other files in it are left alone")
    parser.add_argument("--url", help="where the site will be published; its citations then link to their pages")
    options.add_allow_conditional(parser)
    options.add_library(parser)
    options.add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    with progress("checking") as advance:
        built = build(Library.open(arguments.library), arguments.folder, arguments.url, advance)
    for reason in dict.fromkeys(result.why for result in built.results if result.reason):
        warn(f"error: {reason}")
    rejected, conditional = ([r.id for r in built.results if r.verdict == kind] for kind in ("rejected", "conditional"))
    index = arguments.folder / "index.html"
    if arguments.json:
        summary = {"index": str(index), "pages": built.pages, "removed": built.removed}
        say_json({**summary, "rejected": rejected, "conditional": conditional})
    else:
        remarks = {"stale removed": built.removed, "rejected": rejected, "conditional": conditional}
        details = ", ".join(f"{len(found)} {label}" for label, found in remarks.items() if found)
        say(f"wrote {count(built.pages, 'page')}{f' ({details})' if details else ''}; open {index}")
    return exit_status(built.results, allow_conditional=arguments.allow_conditional)
