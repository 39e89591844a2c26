"""What is known about an instance's law, and its text, JSON and notebook forms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from certify.laws.values import Value

if TYPE_CHECKING:
    from certify.laws.histories import History
    from certify.laws.instance import Instance
    from certify.laws.polynomials import Piecewise, Polynomial
    from certify.laws.worst_case import WorstCase

# The quantities that a report lists, and that claims may speak of, with their labels.
QUANTITIES = {
    "expected_regret": "expected regret",
    "expected_reward": "expected reward",
    "expected_pulls": "expected pulls of arm {}",
    "tail": "P(regret >= threshold)",
    "kl": "KL between the laws",
    "kl_decomposition": "sum of pulls * arm KL",
    "arm_kl": "KL of arm {}",
    "total_variation": "total variation",
    "information_ratio": "information ratio after {} rounds",
}


class Law:
    """The answers about one instance. A query that was not asked is None."""

    expected_regret: Value | Piecewise
    expected_reward: Value | Polynomial
    expected_pulls: Sequence[Value | Polynomial]
    tail: Value | None = None
    kl: Value | None = None
    total_variation: Value | None = None
    arm_kl: Sequence[Value] | None = None
    kl_decomposition: Value | None = None  # The sum over arms of expected observations times arm KL.
    information_ratio: Sequence[Value] | None = None  # For each round, the largest over its histories.
    worst_case: WorstCase | None = None
    histories: Sequence[History] | None = None
    growth: Sequence[tuple[int, Value]] | None = None  # The expected regret of the first t rounds.
    tails: Sequence[tuple[Value, Value]] | None = None  # Pairs (r, P(regret >= r)), by increasing r.

    def __init__(self, instance: Instance) -> None:
        self.instance = instance

    def quantities(self) -> Iterator[tuple[str, int | None, Any]]:
        """Each answer, with its name, and its position if it is one of a list."""
        for name in QUANTITIES:
            answer = getattr(self, name)
            if isinstance(answer, Sequence):
                yield from ((name, position, value) for position, value in enumerate(answer))
            elif answer is not None:
                yield name, None, answer

    def to_json(self) -> dict[str, Any]:
        """The document that `certify law --json` prints."""
        document: dict[str, Any] = {}
        for name, position, value in self.quantities():
            if position is None:
                document[name] = value.to_json()
            else:
                document.setdefault(name, []).append(value.to_json())
        if self.worst_case:
            document["worst_case"] = {
                **self.worst_case.regret.to_json(),
                "means": [m.exact for m in self.worst_case.means],
            }
        if self.histories is not None:
            document["histories"] = [history.to_json() for history in self.histories]
        return document

    @property
    def title(self) -> str:
        """The instance in a line."""
        environment = self.instance.environment
        return f"{self.instance.policy_kind} in {environment.kind}, k = {environment.arms}, n = {self.instance.horizon}"

    def _rows(self) -> list[tuple[str, str]]:
        rows = [(QUANTITIES[name].format(position), str(value)) for name, position, value in self.quantities()]
        if self.instance.policy.sees_all:
            rows = [(label.replace("sum of pulls", "sum of n"), text) for label, text in rows]
        if self.worst_case:
            near = ", ".join(f"{float(mean):.10g}" for mean in self.worst_case.means)
            rows += [("worst-case regret", str(self.worst_case.regret)), ("worst-case means", f"near {near}")]
        return rows

    def __str__(self) -> str:
        rows = self._rows()
        width = max(len(label) for label, _ in rows) + 2
        lines = (label.ljust(width) + text.replace("\n", "\n" + " " * width) for label, text in rows)
        return "\n".join([self.title, *lines])

    __repr__ = __str__

    def _repr_html_(self) -> str:
        from html import escape

        cell = 'style="text-align: left; white-space: pre-wrap"'
        body = "".join(f"<tr><th {cell}>{escape(a)}</th><td {cell}>{escape(b)}</td></tr>" for a, b in self._rows())
        return f"<table><caption>{escape(self.title)}</caption>{body}</table>"
