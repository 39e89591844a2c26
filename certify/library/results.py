"""What checking finds."""

from collections.abc import Iterable, Iterator
from typing import Literal

import msgspec

Verdict = Literal["proved", "conditional", "rejected"]


class Result(msgspec.Struct, frozen=True):
    """The verdict on one certificate. `statement` is printed from the term that was checked.

    `assumptions` and `axioms` are all that it rests on, through every lemma. `trusted` names the code relied on.
    A rejected result has a `reason`, and is `unreadable` if the fault is bad input rather than a failed check.
    """

    id: str
    verdict: Verdict
    statement: str = ""
    assumptions: tuple[str, ...] = ()
    axioms: tuple[str, ...] = ()
    kind: str = "theorem"
    trusted: tuple[str, ...] = ()
    file: str = ""
    line: int | None = None
    reason: str | None = None
    unreadable: bool = False
    warning: str | None = None

    @property
    def why(self) -> str:
        """The reason, behind the place that it concerns."""
        if not self.reason or self.unreadable or not self.file or self.reason.startswith(self.file):
            return self.reason or ""
        return f"{self.file}{f':{self.line}' if self.line else ''}: {self.reason}"

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __str__(self) -> str:
        return f"{self.verdict} {self.id}: {self.reason or self.statement}"

    def _repr_html_(self) -> str:
        from html import escape

        detail = escape(self.reason or self.statement)
        return f"<p><b>{self.verdict}</b> <code>{escape(self.id)}</code>: <code>{detail}</code></p>"


def resting_on(result: Result, premises: Iterable[tuple[str, str]]) -> Result:
    """The result of a certificate that checks and rests on these premises, each a kind and a name."""
    premises = sorted(premises)
    assumptions = tuple(name for kind, name in premises if kind != "axiom")
    axioms = tuple(name for kind, name in premises if kind == "axiom")
    verdict = "conditional" if assumptions else "proved"
    return msgspec.structs.replace(result, verdict=verdict, assumptions=assumptions, axioms=axioms)


def exit_status(results: Iterable[Result], *, allow_conditional: bool = False) -> int:
    """2 if anything was unreadable, else 1 if anything was rejected, else 3 if anything is conditional, else 0."""
    results = list(results)
    if any(result.unreadable for result in results):
        return 2
    verdicts = {result.verdict for result in results}
    return 1 if "rejected" in verdicts else 3 if "conditional" in verdicts and not allow_conditional else 0


class Report(msgspec.Struct, frozen=True):
    """The results of one check. It is true only if everything is proved."""

    results: tuple[Result, ...]

    def __bool__(self) -> bool:
        return bool(self.results) and exit_status(self.results) == 0

    def __len__(self) -> int:
        return len(self.results)

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __getitem__(self, key: int | str) -> Result:
        """A result by its position or its ID."""
        return self.results[key] if isinstance(key, int) else {result.id: result for result in self.results}[key]

    def __str__(self) -> str:
        return "\n".join(map(str, self.results))

    def _repr_html_(self) -> str:
        return "".join(result._repr_html_() for result in self.results)
