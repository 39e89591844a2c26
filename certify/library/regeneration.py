"""Bring certificate files into step with their sources."""

import time
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Literal

import msgspec

from certify.errors import Failure, InputError, ProofError
from certify.files import write_atomically
from certify.library import format, reports
from certify.library.checking import Library
from certify.library.entries import Fault
from certify.library.folders import Folder
from certify.library.modules import CLAIMS, Item, Module, Stored
from certify.library.renewal import Renewal, failed_under, named_in
from certify.library.reports import Advance
from certify.library.selection import Job, Selection, items_of

Status = Literal["kept", "rebuilt", "stale", "blocked", "failed", "unreadable"]
Wanted = Mapping[Module, Iterable[str] | None]
_SAVE_EVERY = 2.0  # seconds, so that a run that is killed keeps most of its work


class Change(msgspec.Struct, frozen=True):
    """What became of one block or file. It is `blocked` if its own steps hold but it rests on a theorem that failed."""

    id: str
    status: Status
    kind: str = "theorem"
    reason: str | None = None
    failures: tuple[Failure, ...] = ()
    seconds: float = 0.0
    steps: int = 0


class Regeneration(msgspec.Struct, frozen=True):
    """The changes of one run, and the files that it wrote. It is true if all is now in step."""

    results: tuple[Change, ...]
    written: tuple[str, ...] = ()

    @property
    def exit_status(self) -> int:
        statuses = {change.status for change in self.results}
        return 2 if "unreadable" in statuses else 0 if statuses <= {"kept", "rebuilt"} else 1

    def __bool__(self) -> bool:
        return self.exit_status == 0

    def __str__(self) -> str:
        lines = (f"{each.status} {each.id}{f': {each.reason}' if each.reason else ''}" for each in self.results)
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        from html import escape

        return f"<pre>{escape(str(self))}</pre>"


def _fault(id: str, kind: str, fault: Fault, place: str = "", seconds: float = 0.0) -> Change:
    if isinstance(fault, ProofError):
        return Change(id, "failed", kind, str(fault), tuple(fault.failures), seconds)
    if isinstance(fault, InputError):
        return Change(id, "unreadable", kind, str(fault), seconds=seconds)
    return Change(id, "blocked" if fault.root else "failed", kind, f"{place}: {fault}", seconds=seconds)


def _compose(module: Module, stored: Stored, renewed: Mapping[Item, bytes], *, prune: bool) -> bytes | None:
    """The file with its entries in the order of the source. Unless `prune`, entries that the source lacks stay.

    No file is started for a source that has nothing to put in it.
    """
    new = Stored(None, format.Contents({}, {}))
    for item in module.items:
        if item.kind in (*CLAIMS, "define") and (
            entry := renewed.get(item) or stored.section(item.kind).get(item.name)
        ):
            new.section(item.kind)[item.name] = entry
    for section, old in zip(new.contents, stored.contents, strict=True):
        section.update({} if prune else {name: entry for name, entry in old.items() if name not in section})
    return format.encode_library(new.contents) if any(new.contents) or stored.data is not None else None


class _Run:
    """Regenerates some blocks in this process, and saves them with whatever they needed."""

    def __init__(self, wanted: Wanted, *, force: bool) -> None:
        self.wanted = wanted
        self.items = {item: None for module, ids in wanted.items() for item in items_of(module, ids)}
        self.library = Renewal({module.folder for module in wanted}, self.items, force=force)
        self.faults: dict[str, Change] = {}
        self.written: dict[str, None] = {}
        self._saved: dict[Module, int] = {}

    def run(self, advance: Advance | None = None) -> Regeneration:
        saved = time.monotonic()
        try:
            for done, item in enumerate(self.items, 1):
                self.library.outcome(item)
                if advance:
                    advance(done, len(self.items))
                if time.monotonic() - saved > _SAVE_EVERY:
                    self._save_renewed()
                    saved = time.monotonic()
            for module, ids in self.wanted.items():
                if module.error:
                    self.faults[module.file] = _fault(module.name, "file", module.error)
                elif ids is None:
                    unread = any(isinstance(self.library.outcome(item).fault, InputError) for item in module.items)
                    self._save(module, prune=not unread)
        finally:
            self._save_renewed()
        return Regeneration((*self._changes(), *self.faults.values()), tuple(self.written))

    def _save_renewed(self) -> None:
        for module, renewed in self.library.renewed.items():
            if self._saved.get(module) != len(renewed):
                self._save(module, prune=False)

    def _save(self, module: Module, *, prune: bool) -> None:
        """Write into the file as it is now, since another run may have written other entries meanwhile."""
        stored, renewed, file = module.read_stored(), self.library.renewed.get(module, {}), module.certificate
        self._saved[module] = len(renewed)
        data = _compose(module, stored, renewed, prune=prune)
        try:
            if stored.data and stored.error and format.is_foreign(stored.data):
                raise InputError(f"this is not the certificate file of {module.file}; move it out of the way", file)
            if data and data != stored.data:
                write_atomically(module.certificate_path, data)
                self.written[file] = None
        except InputError as error:
            self.faults[file] = _fault(module.name, "file", error)

    def _changes(self) -> Iterable[Change]:
        """All that was asked for, all else that was rebuilt, and the failures that held anything up."""
        outcomes = self.library.settled()
        under = {item: failed_under(found.theorem) if found.theorem else [] for item, found in outcomes.items()}
        blamed = {id for item in self.items for id in under[item]}
        for item, (_, fault, _) in outcomes.items():
            seconds, steps = round(self.library.seconds[item], 3), self.library.steps.get(item, 0)
            rebuilt = item in self.library.renewed.get(item.module, ())
            if fault and (item in self.items or item.name in blamed):
                yield _fault(item.id, item.kind, fault, item.place, seconds)
            elif under[item] and item in self.items:
                reason = f"{item.place}: it rests on {', '.join(under[item])}, which failed"
                yield Change(item.id, "blocked", item.kind, reason, (), seconds, steps)
            elif not under[item] and (rebuilt or (item in self.items and item in self.library.steps)):
                yield Change(item.id, "rebuilt" if rebuilt else "kept", item.kind, None, (), seconds, steps)


_LATEST: dict[tuple[Path, bool], Renewal] = {}  # in a worker: its last job in each folder


def _work(force: bool, job: Job) -> Regeneration:
    earlier = _LATEST.get((job.root, job.deep))
    folder = earlier.folder if earlier else Folder(job.root, deep=job.deep)
    for module in folder.modules.values():  # other workers may have written since
        vars(module).pop("stored", None)
    run = _Run({folder.add(job.path): job.ids}, force=force)
    if earlier:
        run.library.take_over(earlier)
    _LATEST[job.root, job.deep] = run.library
    return run.run()


def _order(jobs: Mapping[Module, Job]) -> dict[Job, list[Job]]:
    """For each file, those that it imports or cites."""
    order = {}
    for module, job in jobs.items():
        needed = {*module.imports, *[lemma.module for item in module.items for lemma in named_in(item)]} - {module}
        order[job] = [jobs[other] for other in needed if other in jobs]
    return order


def _is_tidy(module: Module) -> bool:
    """Whether the certificate file holds just the entries that it should, laid out as they would be written."""
    return _compose(module, module.stored, {}, prune=True) == module.stored.data


def _in_workers(selection: Selection, force: bool, processes: int, advance: Advance | None) -> Iterator[Regeneration]:
    """Check first, which needs no order and so keeps every process busy; then give out the files that need work."""
    from certify.library.parallel import accepted
    from certify.library.workers import in_parallel

    sound, jobs = {} if force else accepted(selection, processes, advance), {}
    for (module, ids), job in zip(selection.wanted.items(), selection.jobs(), strict=True):
        items = items_of(module, ids)
        if items and all(item in sound for item in items) and _is_tidy(module):
            library, stored = Library(module.folder), [item for item in items if item.kind in (*CLAIMS, "define")]
            yield Regeneration(tuple(Change(i.id, "kept", i.kind, steps=len(library.entry(i).steps)) for i in stored))
        else:
            jobs[module] = job
    for done, run in enumerate(in_parallel(partial(_work, force), _order(jobs), processes) if jobs else (), 1):
        yield run
        if advance:
            advance(done, len(jobs))


def _refusals(selection: Selection) -> list[Change]:
    errors = dict(selection.errors)
    for file, named in selection.files.items():
        if named:
            errors[file] = InputError("there is no source, ending in .cert, to regenerate this file from", file)
    if not errors and not selection.wanted:
        raise InputError("there is no source to regenerate from")
    return [_fault(word, "target", error) for word, error in errors.items()]


def regenerate(
    selection: Selection, *, force: bool = False, jobs: int = 1, advance: Advance | None = None
) -> Regeneration:
    """Rebuild what is selected and no longer checks, or all of it if `force`, and whatever that needs."""
    runs = [Regeneration(tuple(_refusals(selection)))]
    if jobs > 1 and len(selection.wanted) > 1:
        runs += _in_workers(selection, force, jobs, advance)
    elif selection.wanted:
        runs.append(_Run(selection.wanted, force=force).run(advance))
    changes: dict[tuple[str, str | None], Change] = {}
    for change in (change for run in runs for change in run.results):
        if (change.id, change.reason) not in changes or change.status == "rebuilt":
            changes[change.id, change.reason] = change
    return Regeneration(tuple(changes.values()), tuple({file: None for run in runs for file in run.written}))


def find_stale(selection: Selection, *, jobs: int = 1, advance: Advance | None = None) -> Regeneration:
    """What `regenerate` would change, found without searching or writing."""
    changes, files = _refusals(selection), set()
    for result in reports.results_of_sources(selection, jobs, advance):
        if result.verdict == "rejected":
            files.add(result.file)
            changes.append(Change(result.id, "unreadable" if result.unreadable else "stale", result.kind, result.why))
        else:
            changes.append(Change(result.id, "kept", result.kind))
    for module, ids in selection.wanted.items():
        reported = ids is not None or not files.isdisjoint([module.file, module.certificate])
        if not reported and not _is_tidy(module):
            changes.append(Change(module.name, "stale", "file", f"{module.certificate} would be written anew"))
    return Regeneration(tuple(changes))
