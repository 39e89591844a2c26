"""`certify list`."""

import argparse

from certify.cli import options
from certify.cli.output import say, say_json, warn
from certify.errors import InputError, suggestion
from certify.library import Library
from certify.library.records import Certificate
from certify.publish.subjects import Finder, Subject


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="WORD", help="list only what has every word in its ID or title")
    parser.add_argument("--all", action="store_true", help="in a folder of your own, list the bundled library too")
    options.add_library(parser)
    options.add_json(parser)


def _read(library: Library, ids: list[str]) -> tuple[list[Subject], list[InputError]]:
    modules = library.folder.modules.values()
    errors = [module.error for module in modules if module.error]
    errors += [item.error(item.block.problem) for module in modules for item in module.items if item.kind == "error"]
    certificates: list[Subject] = []
    for id in ids:
        try:
            certificates.append(Certificate(library, library.item(id)))
        except InputError as error:
            errors.append(error)
    return [*certificates, *Finder(library).standalone()], errors


def run(arguments: argparse.Namespace) -> int:
    library = Library.open(arguments.library)
    ids = library.folder.ids() if arguments.all else [*library.folder.claims]
    certificates, errors = _read(library, ids)
    words = [word.lower() for word in arguments.words]
    found = [entry for entry in certificates if all(word in f"{entry.id} {entry.title}".lower() for word in words)]
    if arguments.json:
        fields = ("id", "kind", "title", "source", "module", "file", "line")
        say_json({"results": [{field: getattr(entry, field) for field in fields} for entry in found]})
    else:
        width, module = max((len(entry.id) for entry in found), default=0), None
        for entry in found:
            if entry.module != module:
                say(f"\n{entry.module}" if module else entry.module)
                module = entry.module
            kind = "" if entry.kind == "theorem" else f"[{entry.kind}] "
            say(f"  {entry.id:<{width}}  {kind}{entry.title}".rstrip())
    for error in errors:
        warn(f"error: {error}")
    if not found and not words:
        warn("the folder has no certificate")
    elif not found:
        wider = "; --all searches the bundled library too" if library.folder.parent and not arguments.all else ""
        warn(f"no certificate matches{suggestion(' '.join(words), ids) or wider}")
    return 2 if errors else 0 if found else 1
