"""Checking, regenerating and loading certificates from Python."""

from certify.errors import InputError
from certify.kernel.lock import exclusive
from certify.library import Library, records, regeneration, reports
from certify.library.folders import Target
from certify.library.records import Certificate
from certify.library.regeneration import Regeneration
from certify.library.results import Report
from certify.library.selection import Selection


@exclusive
def check(*targets: Target, library: Target | None = None, jobs: int = 1) -> Report:
    """Replay the certificates with these IDs or under these paths; with none, those of the whole library.

    `library` is the folder in which IDs are looked up: by default `./certificates` if it exists, else the bundled
    library. Every call reads the files afresh. The report is true only if all in it is proved.
    """
    return reports.check(Selection(targets, library), jobs=jobs)


@exclusive
def regenerate(
    *targets: Target, library: Target | None = None, check: bool = False, force: bool = False, jobs: int = 1
) -> Regeneration:
    """Rebuild the certificates that no longer check, or all the selected ones if `force`.

    With `check`, write nothing and report what is stale. The report is true only if all is in step.
    """
    selection = Selection(targets, library)
    if check:
        return regeneration.find_stale(selection, jobs=jobs)
    return regeneration.regenerate(selection, force=force, jobs=jobs)


@exclusive
def load(id: str, *, library: Target | None = None) -> Certificate:
    """One certificate with its statement, its verdict and all that it rests on.

    `id` may be a citation. An unknown ID or a stale pin raises `InputError`.
    """
    name, _, pinned = id.partition("@")
    certificate = records.load(Library.open(library), name)
    if pinned:
        from certify.publish.subjects import pin

        if pinned != pin(certificate):
            raise InputError(f"the pin is stale: the citation was not made for the statement of {certificate.id}")
    return certificate
