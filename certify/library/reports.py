"""Check a selection, in this process or in several."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain

from certify.errors import InputError
from certify.library import standalone
from certify.library.checking import Library, judge
from certify.library.entries import stale
from certify.library.folders import BUNDLED
from certify.library.modules import CLAIMS, Item, Module
from certify.library.results import Report, Result
from certify.library.selection import Selection, items_of

Advance = Callable[[int, int], None]  # told the work done and the total


def _results(
    library: Library, module: Module, ids: Iterable[str] | None, known: Mapping[Item, Result], statements: bool
) -> Iterator[list[Result]]:
    """For each block its result, if there is anything to say; then the faults of the file as a whole."""
    for item in items_of(module, ids):
        listed = ids is not None or (item.kind in CLAIMS and item.kind != "axiom")
        result = known[item] if item in known else library.result(item, statements)
        if result.verdict == "rejected" and not listed:
            fault = library.outcome(item).fault
            listed = not (fault and fault is module.stored.error)
        yield [result] if listed else []
    if ids is None and (fault := module.error or module.stored.error):
        yield [judge(module.name, "file", fault=fault, file=module.file)]
    elif ids is None:
        extra = stale("the source has no such block")
        yield [judge(name, "entry", fault=extra, file=module.certificate) for name in module.extras()]


def results_of_sources(
    selection: Selection, jobs: int, advance: Advance | None, statements: bool = False
) -> Iterator[Result]:
    """The results for the selected source files and IDs."""
    if not selection.wanted:
        return
    library, total, known = Library(next(iter(selection.wanted)).folder), len(selection.items()), {}
    if jobs > 1 and total > 1:
        from certify.library.parallel import accepted

        known, advance = accepted(selection, jobs, advance, statements), None
    files = (_results(library, module, ids, known, statements) for module, ids in selection.wanted.items())
    for done, batch in enumerate(chain.from_iterable(files), 1):
        yield from batch
        if advance:
            advance(done, total)


def check(selection: Selection, *, jobs: int = 1, advance: Advance | None = None, statements: bool = True) -> Report:
    """Check all that is selected. A fault in one certificate does not stop the others.

    Unless `statements`, the results of sources lack theirs, which saves printing them.
    """
    results = [judge(word, "target", fault=error) for word, error in selection.errors.items()]
    results += results_of_sources(selection, jobs, advance, statements)
    if selection.files:
        library = Library(selection.open(BUNDLED, True))
        for done, file in enumerate(selection.files, 1):
            results.append(standalone.check(file, library))
            if advance:
                advance(done, len(selection.files))
    if not results:
        raise InputError("there is nothing to check: the sources state no theorem")
    return Report(tuple(results))
