"""`certify latex`."""

import argparse
import os
from pathlib import Path

from certify.cli import options
from certify.cli.output import count, say, say_json, warn
from certify.errors import InputError
from certify.files import read_bytes, write_atomically
from certify.library.results import exit_status
from certify.publish.documents import SIZE_LIMIT
from certify.publish.latex_package import HEADING, findings, package
from certify.publish.subjects import Subject


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("targets", nargs="*", metavar="ID|PATH", help="IDs, or documents that cite them (default: the whole library)")
    add("--out", default="certify.sty", metavar="FILE", help="where to write the package (default: %(default)s)")
    add("--check", action="store_true", help="write nothing, and fail if the package would change")
    options.add_url(parser)
    options.add_allow_conditional(parser)
    options.add_library(parser)
    options.add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    out = Path(arguments.out)
    old = read_bytes(out, SIZE_LIMIT).replace(b"\r\n", b"\n") if os.path.isfile(out) else None
    if old and not old.startswith(HEADING.encode()):
        raise InputError("this file was not written by `certify latex`; name another with --out", str(out))
    subjects: dict[str, Subject] = {}
    failed = False
    for place, finding in findings(arguments.targets, arguments.library):
        if finding.subject and finding.current:
            subjects[finding.subject.id] = finding.subject
        if finding.status != "ok":
            failed |= finding.status != "conditional"
            warn(f"{'warning' if finding.status == 'conditional' else 'error'}: {place}: {finding.reason}")
    new = package(subjects.values(), arguments.url).encode()
    if new != old and not arguments.check:
        write_atomically(out, new)
    state = "up to date" if new == old else "stale" if arguments.check else "written"
    if arguments.json:
        say_json({"file": str(out), "status": state, "ids": sorted(subjects)})
    else:
        say(f"{out}: {state}, with {count(len(subjects), 'statement')}")
    results = [subject.result for subject in subjects.values()]
    return 1 if failed or state == "stale" else exit_status(results, allow_conditional=arguments.allow_conditional)
