"""Run jobs in several processes."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from queue import SimpleQueue
from typing import TypeVar

from certify.errors import InputError

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


def _start_worker() -> None:
    """Let Ctrl-C end the worker silently, since the parent reports it, and let it not outlive a killed parent."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def in_parallel(
    work: Callable[[_Job], _Result], after: Mapping[_Job, Collection[_Job]], processes: int
) -> Iterator[_Result]:
    """The result of each job, in order. A job starts once those in `after[job]` are done, unless they form a cycle."""
    waiting = {job: set(needs) for job, needs in after.items()}
    dependents: dict[_Job, list[_Job]] = {job: [] for job in after}
    for job, needs in waiting.items():
        for need in needs:
            dependents[need].append(job)
    running: dict[Future[_Result], _Job] = {}
    finished: SimpleQueue[Future[_Result]] = SimpleQueue()
    results: dict[_Job, _Result] = {}
    ready = [job for job, needs in waiting.items() if not needs]
    pool = ProcessPoolExecutor(min(processes, len(after)), initializer=_start_worker)
    try:
        for wanted in after:
            while wanted not in results:
                for job in ready if ready or running else [next(iter(waiting))]:
                    del waiting[job]
                    running[future := pool.submit(work, job)] = job
                    future.add_done_callback(finished.put)
                done = running.pop(future := finished.get())
                results[done] = future.result()
                freed = [job for job in dependents[done] if job in waiting]
                for job in freed:
                    waiting[job].remove(done)
                ready = [job for job in freed if not waiting[job]]
            yield results.pop(wanted)
    except BrokenProcessPool:
        raise InputError("a worker process was killed, perhaps for want of memory; try --jobs 1") from None
    finally:
        pool.shutdown(cancel_futures=True)
