"""Check a selection in several processes, replaying each proof once.

A worker takes the selected theorems that a proof cites on loan, as premises. A result counts only when all its loans
are paid: by results that count themselves, so that no cycle can. Anything else is left to the ordinary check.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from certify.kernel.theorem import Premise, Theorem, given
from certify.library.checking import Library
from certify.library.expectations import expected
from certify.library.folders import Folder
from certify.library.format import Entry
from certify.library.modules import Item
from certify.library.results import Result, resting_on
from certify.library.selection import Job, Selection, items_of
from certify.library.workers import in_parallel

_LOAN = "loan"  # the kind of premise
_SHARES_A_PROCESS = 8


class _Provisional(NamedTuple):
    """A result that holds if the blocks with the keys in `loans` do."""

    result: Result
    premises: frozenset[Premise]
    loans: frozenset[str]


class _Borrowing(Library):
    def __init__(self, selected: Collection[Item]) -> None:
        super().__init__(next(iter(selected)).module.folder)
        self._lent = {item for item in selected if item.kind == "theorem"}
        self._loans: set[str] = set()

    def _needs(self, item: Item, entry: Entry | None) -> Iterator[Item]:
        return (needed for needed in super()._needs(item, entry) if needed not in self._lent)

    def lemma(self, folder: Folder, id: str) -> Theorem:
        item = folder.claim(id)
        if item is None or item not in self._lent:
            return super().lemma(folder, id)
        self._loans.add(item.key)
        return given(_LOAN, item.key, expected(item).parts[0])

    def provisional(self, item: Item, statements: bool) -> _Provisional:
        self._loans.clear()
        result, theorem = self.result(item, statements), self.outcome(item).theorem
        premises = theorem.rests_on if theorem else frozenset()
        return _Provisional(result, premises, frozenset(self._loans | {p.name for p in premises if p.kind == _LOAN}))


@cache
def _opened(jobs: tuple[Job, ...]) -> tuple[_Borrowing, list[Item]]:
    """A worker's own library and the selected blocks, kept from one share to the next."""
    folders = {place: Folder(place[0], deep=place[1]) for place in {(job.root, job.deep) for job in jobs}}
    items = [item for job in jobs for item in items_of(folders[job.root, job.deep].add(job.path), job.ids)]
    return _Borrowing(items), items


def _work(jobs: tuple[Job, ...], statements: bool, share: range) -> dict[str, _Provisional]:
    library, items = _opened(jobs)
    found = {item.key: library.provisional(item, statements) for item in items[share.start : share.stop]}
    return {key: each for key, each in found.items() if each.result.verdict != "rejected"}


def _repaid(found: Mapping[str, _Provisional]) -> dict[str, frozenset[Premise]]:
    """What each block really rests on, if all its loans can be paid."""
    order = TopologicalSorter({key: each.loans for key, each in found.items()})
    with suppress(CycleError):  # the blocks on a cycle are then never ready
        order.prepare()
    settled: dict[str, frozenset[Premise]] = {}
    while ready := [key for key in order.get_ready() if key in found]:
        for key in ready:
            parts = [settled[p.name] if p.kind == _LOAN else [p] for p in found[key].premises]
            settled[key] = frozenset[Premise]().union(*parts)
        order.done(*ready)
    return settled


def accepted(
    selection: Selection, processes: int, advance: Callable[[int, int], None] | None, statements: bool = False
) -> dict[Item, Result]:
    """The results of those selected blocks that are found to check."""
    items, found = selection.items(), {}
    if not items:
        return {}
    size = -(-len(items) // (processes * _SHARES_A_PROCESS))
    shares = [range(start, start + size) for start in range(0, len(items), size)]
    work = partial(_work, tuple(selection.jobs()), statements)
    for done, share in enumerate(in_parallel(work, dict.fromkeys(shares, ()), processes), 1):
        found.update(share)
        if advance:
            advance(done, len(shares))
    settled = _repaid(found)
    return {item: resting_on(found[item.key].result, settled[item.key]) for item in items if item.key in settled}
