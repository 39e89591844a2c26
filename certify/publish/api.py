"""Citing, and checking citations, from Python."""

from typing import Literal

from certify.kernel.lock import exclusive
from certify.library.folders import Target
from certify.publish.citations import Citation, citation
from certify.publish.links import Links, check
from certify.publish.subjects import Finder


@exclusive
def cite(
    target: Target,
    format: Literal["markdown", "latex", "rst", "bibtex"] = "markdown",
    *,
    url: str | None = None,
    library: Target | None = None,
) -> Citation:
    """Check the certificate with this ID, or in this file, and give a citation pinned to its statement.

    `url` is the address of a catalogue to link to. A conditional result is cited with what it assumes. A rejected one
    raises `RejectedError`, and an unknown or unreadable one `InputError`.
    """
    return citation(Finder.here(library).named(target), format, url)


@exclusive
def links(
    *paths: Target, library: Target | None = None, update: bool = False, pin: bool = False, require_pins: bool = False
) -> Links:
    """Check the citations in these documents and folders; with none, in those under the working directory.

    `update` renews stale pins in place, and `pin` adds missing ones. The report is true only if every citation holds.
    """
    return check(paths or ["."], library, update=update, add_pins=pin, require_pins=require_pins)
