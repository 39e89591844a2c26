"""Run jobs in several processes."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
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
    waiting = dict(after)
    futures: dict[_Job, Future[_Result]] = {}
    pool = ProcessPoolExecutor(min(processes, len(after)), initializer=_start_worker)
    try:
        for wanted in after:
            while wanted not in futures or not futures[wanted].done():
                done = {job for job, future in futures.items() if future.done()}
                ready = [job for job, needs in waiting.items() if done.issuperset(needs)]
                if not ready and len(done) == len(futures):
                    ready = list(waiting)[:1]
                for job in ready:
                    del waiting[job]
                    futures[job] = pool.submit(work, job)
                wait([future for job, future in futures.items() if job not in done], return_when=FIRST_COMPLETED)
            yield futures[wanted].result()
    except BrokenProcessPool:
        raise InputError("a worker process was killed, perhaps for want of memory; try --jobs 1") from None
    finally:
        pool.shutdown(cancel_futures=True)
