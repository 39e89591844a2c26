"""Running claims in a child process. Python cannot interrupt a long call into FLINT or a solver, but it can end one.

A child serves one request after another, so that imports and lemmas are paid for once. For each it sends ever better
answers and then None; if time runs out, the last answer stands.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

from certify.errors import InputError
from certify.provers.claims.result import ProveResult, Request

_GRACE = 0.25  # seconds for a search that stopped by itself to report
_REQUESTS = 500  # terms are never freed, so a child retires after this many
_START = "import sys; sys.path[:] = sys.argv[1:]; from certify.provers.claims.child import serve; serve()"


class _Child:
    def __init__(self) -> None:
        home = os.path.abspath(os.path.join(os.path.dirname(__file__), "..", "..", ".."))
        path = [*filter(None, sys.path), home]  # without "", the working directory
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-S", "-c", _START, *path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.owner, self.served = os.getpid(), 0

    def close(self) -> None:
        if self.owner == os.getpid():
            self.process.kill()
            with suppress(OSError), self.process:
                pass


_idle: list[_Child] = []


@atexit.register
def _close_idle() -> None:
    while _idle:
        _idle.pop().close()


def _available() -> _Child:
    with suppress(IndexError):
        while child := _idle.pop():
            if child.owner == os.getpid() and child.process.poll() is None:
                return child
            child.close()
    return _Child()


def ask(request: Request) -> ProveResult:
    """The best answer that arrives by the request's deadline."""
    child = _available()
    requests, answers = child.process.stdin, child.process.stdout
    if requests is None or answers is None:
        raise OSError("the child process has no pipes")
    timer = threading.Timer(request.deadline + _GRACE - time.monotonic(), child.process.kill)
    timer.start()
    answer: ProveResult | InputError = ProveResult("unknown", request.claim, request.assumptions, request.lets)
    finished = False
    try:
        with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
            pickle.dump(request, requests)
            requests.flush()
            while (message := pickle.load(answers)) is not None:
                answer = message
            finished = True
    finally:
        timer.cancel()
        timer.join()
        child.served += 1
        if finished and child.served < _REQUESTS:
            _idle.append(child)
        else:
            child.close()
    if isinstance(answer, InputError):
        raise answer
    if finished or answer.verdict != "unknown":
        return answer
    late = time.monotonic() > request.deadline
    return answer._replace(notes=(*answer.notes, "time ran out" if late else "the search process ended unexpectedly"))


def serve() -> None:
    """The child's loop. It ends when the parent closes its input."""
    import gc

    gc.set_threshold(200_000, 50, 100)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears it too, and ends this process
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a solver prints must not pass for an answer
    alarm = getattr(signal, "alarm", int)  # ends a search whose parent was killed

    def send(message: ProveResult | InputError | None) -> None:
        pickle.dump(message, answers)
        answers.flush()

    from certify.provers.claims.answering import answers_to

    with suppress(EOFError, BrokenPipeError):
        while request := pickle.load(sys.stdin.buffer):
            alarm(max(0, int(request.deadline - time.monotonic())) + 2)
            try:
                for result in answers_to(request, send):
                    send(result)
            except InputError as error:
                send(error)
            alarm(0)
            send(None)
