"""The errors that users see: bad input, and proofs that fail."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

# C0 and C1 controls but for tab and newline, and the marks that reorder or break a line.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


class InputError(Exception):
    """Input that cannot be read or is past a limit. The command line prints it and exits 2."""

    def __init__(self, cause: str, file: str | None = None, line: int | None = None, column: int | None = None) -> None:
        super().__init__(cause, file, line, column)
        self.cause = cause
        self.file = file
        self.line = line
        self.column = column

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)
        return f"{place}: {self.cause}" if place else self.cause


class Failure(NamedTuple):
    """A step of a proof that did not go through. `counterexample` maps variables to printed values."""

    file: str
    line: int
    message: str
    goal: str = ""
    facts: Sequence[str] = ()
    counterexample: Mapping[str, str] | None = None

    def __str__(self) -> str:
        lines = [f"{self.file}:{self.line}: {self.message}"]
        if self.goal:
            lines.append(f"  goal: {self.goal}")
        if self.counterexample:
            lines.append("  false at: " + ", ".join(f"{name} = {value}" for name, value in self.counterexample.items()))
        if self.facts:
            lines += ["  facts:", *[f"    {fact}" for fact in self.facts]]
        return "\n".join(lines)


class ProofError(Exception):
    """A proof has steps that fail."""

    def __init__(self, failures: list[Failure]) -> None:
        super().__init__(failures)
        self.failures = failures

    def __str__(self) -> str:
        return "\n".join(map(str, self.failures))


class RejectedError(Exception):
    """A certificate that does not check was to be cited."""


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The end of a message about a mistyped `word`: the nearest choices, or nothing if none is near."""
    import difflib

    choices = list(choices)
    near = difflib.get_close_matches(word[:200].lower(), choices, n=3, cutoff=0.75)
    near = near or [choice for choice in choices if len(word) > 2 and word.lower() in choice][:3]
    return f"; did you mean {' or '.join(near)}?" if near else ""


def harmless(text: str) -> str:
    """`text` with each control character spelled out."""
    return text if text.isprintable() else _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)
