"""All that commands print goes through here, so that no control character from a file reaches the terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from certify.errors import harmless

_PATIENCE = 1.0  # seconds before a progress bar appears


def say(text: str = "") -> None:
    """Print to standard output."""
    print(harmless(text))


def warn(text: str) -> None:
    """Print to standard error, after all that was said before."""
    sys.stdout.flush()
    print(harmless(text), file=sys.stderr)


def say_json(document: object) -> None:
    """Print one JSON document, in ASCII."""
    import json

    print(json.dumps(document, indent=2))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Give a function to call with the work done and the total. A bar appears on a terminal, once the work is slow."""
    start, terminal = time.monotonic(), sys.stderr.isatty()
    bar = None
    with ExitStack() as stack:

        def advance(done: int, total: int) -> None:
            nonlocal bar
            if bar is None and terminal and time.monotonic() - start > _PATIENCE:
                from rich.console import Console
                from rich.progress import Progress

                bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True, redirect_stdout=False))
                bar.add_task(label)
            if bar is not None:
                bar.update(bar.task_ids[0], completed=done, total=total)

        yield advance
