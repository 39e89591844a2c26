"""The static catalogue that `certify site` writes."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from certify.errors import InputError
from certify.files import is_source, shown
from certify.library import Library
from certify.library.folders import NAME
from certify.library.results import Result
from certify.publish.citations import site_address
from certify.publish.site import output
from certify.publish.site.catalogue import Catalogue
from certify.publish.site.pages import Pages


class Built(NamedTuple):
    """`results` has the verdict of each certificate, and then each fault that belongs to none."""

    results: list[Result]
    pages: int
    removed: list[str]


def build(
    library: Library,
    folder: Path,
    url: str | None = None,
    advance: Callable[[int, int], None] = lambda done, total: None,
) -> Built:
    """Check `library` and write its site into `folder`. With `url`, the citations on it link to that address."""
    other = folder / NAME
    if any(map(is_source, folder.glob("*.cert"))) or (other.is_dir() and not other.samefile(library.folder.root)):
        advice = f"name a folder for the pages, and show this one with --library {shown(folder)}"
        raise InputError(f"this folder holds sources; {advice}", shown(folder))
    url = site_address(url) if url else None
    catalogue = Catalogue(library, advance)
    if not catalogue.entries and not catalogue.problems:
        raise InputError("there is nothing to show: the sources state no theorem", shown(library.folder.root))
    files = Pages(catalogue, url).files()
    removed = output.write(folder, files)
    results = [entry.result for entry in catalogue.entries] + catalogue.problems
    return Built(results, sum(name.endswith(".html") for name in files), removed)
