"""Check a selection, in this process or in several."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path

from certify.errors import InputError
from certify.library import standalone
from certify.library.checking import Library, judge
from certify.library.entries import stale
from certify.library.folders import BUNDLED, Folder
from certify.library.modules import CLAIMS, Module
from certify.library.results import Report, Result
from certify.library.selection import Job, Selection, items_of

Advance = Callable[[int, int], None]  # told the work done and the total


def _results(library: Library, module: Module, ids: Iterable[str] | None) -> Iterator[list[Result]]:
    """For each block its result, if there is anything to say; then the faults of the file as a whole."""
    for item in items_of(module, ids):
        listed = ids is not None or (item.kind in CLAIMS and item.kind != "axiom")
        result, fault = library.result(item), library.outcome(item).fault
        its_own_fault = result.verdict == "rejected" and not (fault and fault is module.stored.error)
        yield [result] if listed or its_own_fault else []
    if ids is None and (fault := module.error or module.stored.error):
        yield [judge(module.name, "file", fault=fault, file=module.file)]
    elif ids is None:
        extra = stale("the source has no such block")
        yield [judge(name, "entry", fault=extra, file=module.certificate) for name in module.extras()]


@cache
def _library(root: Path, deep: bool) -> Library:
    """A worker's own library, kept from one job to the next."""
    return Library(Folder(root, deep=deep))


def _work(job: Job) -> list[Result]:
    library = _library(job.root, job.deep)
    return [result for batch in _results(library, library.folder.add(job.path), job.ids) for result in batch]


def results_of_sources(selection: Selection, jobs: int, advance: Advance | None) -> Iterator[Result]:
    """The results for the selected source files and IDs."""
    if jobs > 1 and len(selection.wanted) > 1:
        from certify.library.workers import in_parallel

        batches, total = in_parallel(_work, dict.fromkeys(selection.jobs(), ()), jobs), len(selection.wanted)
    elif selection.wanted:
        library, total = Library(next(iter(selection.wanted)).folder), len(selection.items())
        batches = (batch for module, ids in selection.wanted.items() for batch in _results(library, module, ids))
    else:
        return
    for done, batch in enumerate(batches, 1):
        yield from batch
        if advance:
            advance(done, total)


def check(selection: Selection, *, jobs: int = 1, advance: Advance | None = None) -> Report:
    """Check all that is selected. A fault in one certificate does not stop the others."""
    results = [judge(word, "target", fault=error) for word, error in selection.errors.items()]
    results += results_of_sources(selection, jobs, advance)
    if selection.files:
        library = Library(selection.open(BUNDLED, True))
        for done, file in enumerate(selection.files, 1):
            results.append(standalone.check(file, library))
            if advance:
                advance(done, len(selection.files))
    if not results:
        raise InputError("there is nothing to check: the sources state no theorem")
    return Report(tuple(results))
