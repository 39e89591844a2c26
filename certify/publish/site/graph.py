"""The dependency graph of a topic, laid out in columns: results on the left, and what they use to the right.

The method is Sugiyama's. An arrow that a longer path implies is left out, and a long arrow gets a waypoint in each
column that it crosses.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from itertools import combinations, pairwise
from statistics import fmean
from textwrap import wrap
from typing import NamedTuple

from certify.publish.site.catalogue import Entry

LIMIT = 250  # certificates in one graph
WIDTH, HEIGHT = 124, 40  # of a box
_COLUMN, _GAP, _LANE, _MARGIN = 176, 10, 7, 4
_LETTERS = 17  # on a line of a label
_SWEEPS = 12


@dataclass(eq=False)
class Node:
    """A certificate, or without an `entry` a waypoint."""

    entry: Entry | None
    column: int
    y: float = 0
    left: list["Node"] = field(default_factory=list)
    right: list["Node"] = field(default_factory=list)

    @property
    def x(self) -> int:
        return _MARGIN + self.column * _COLUMN

    @property
    def room(self) -> int:
        return HEIGHT + _GAP if self.entry else _LANE

    @property
    def label(self) -> list[str]:
        """The ID without the topic's name, on at most three lines."""
        name = self.entry.id.removeprefix(f"{self.entry.topic.name}.") if self.entry else ""
        words = name.replace(".", ". ")  # so that a line may end after a dot
        return [line.replace(" ", "") for line in wrap(words, _LETTERS, max_lines=3, placeholder="…")]


class Arrow(NamedTuple):
    used: str
    user: str
    path: str


class Graph(NamedTuple):
    """`apart` holds the certificates that have no arrow."""

    nodes: list[Node]
    arrows: list[Arrow]
    width: int
    height: int
    apart: list[Entry]


def _reduced(entries: Sequence[Entry]) -> dict[Entry, list[Entry]]:
    """What each uses and reaches in no other way, each after all that it uses. A rejected proof uses nothing."""
    members = set(entries)
    uses = {e: [u for u in e.uses if u in members and e.result.verdict != "rejected"] for e in entries}
    below: dict[Entry, set[Entry]] = {}
    reduced = {}
    for entry in TopologicalSorter(uses).static_order():
        indirect = {deeper for used in uses[entry] for deeper in below[used]}
        reduced[entry] = [used for used in uses[entry] if used not in indirect]
        below[entry] = indirect | set(uses[entry])
    return reduced


def _columns_of(uses: dict[Entry, list[Entry]]) -> dict[Entry, int]:
    column = dict.fromkeys(uses, 0)
    for entry in reversed(uses):
        for used in uses[entry]:
            column[used] = max(column[used], column[entry] + 1)
    used_ones = {used for others in uses.values() for used in others}
    for entry in uses:  # what nothing uses moves up to what it uses
        if entry not in used_ones and uses[entry]:
            column[entry] = min(column[used] for used in uses[entry]) - 1
    return column


def _crossings(columns: list[list[Node]]) -> int:
    spans = ([(node.y, other.y) for node in column for other in node.right] for column in columns)
    return sum((a - c) * (b - d) < 0 for span in spans for (a, b), (c, d) in combinations(span, 2))


def _stack(column: list[Node], wanted: list[float]) -> None:
    """Put the nodes, in their order and without overlap, as near as can be to where they are wanted."""
    runs: list[list[float]] = []  # adjacent violators are pooled
    offsets = [0.0]
    for above, below in pairwise(column):
        offsets.append(offsets[-1] + (above.room + below.room) / 2)
    for offset, y in zip(offsets, wanted, strict=False):
        runs.append([y - offset])
        while len(runs) > 1 and fmean(runs[-2]) > fmean(runs[-1]):
            runs[-2:] = [runs[-2] + runs[-1]]
    for node, offset, base in zip(column, offsets, [fmean(run) for run in runs for _ in run], strict=False):
        node.y = base + offset


def _sweep(columns: list[list[Node]], side: str) -> None:
    """Move each node towards its neighbours on one side, or on both."""
    for column in reversed(columns) if side == "right" else columns:
        near = {n: (n.left if side != "right" else []) + (n.right if side != "left" else []) for n in column}
        wanted = {node: fmean(other.y for other in near[node] or [node]) for node in column}
        if side != "both":
            column.sort(key=wanted.__getitem__)
        _stack(column, [wanted[node] for node in column])


def _arrange(columns: list[list[Node]]) -> None:
    for column in columns:
        _stack(column, [0] * len(column))
    trials = []
    for sweep in range(_SWEEPS):
        _sweep(columns, "right" if sweep % 2 else "left")
        trials.append((_crossings(columns), [list(column) for column in columns]))
    columns[:] = min(trials, key=lambda trial: trial[0])[1]
    for column in columns:
        _stack(column, [0] * len(column))
    for _ in range(_SWEEPS // 2):
        _sweep(columns, "both")


def _path(route: list[Node]) -> Iterator[str]:
    """From the box that is used, leftwards to the box that uses it."""
    yield f"M{route[-1].x} {route[-1].y:.0f}"
    for start, end in pairwise(reversed(route)):
        middle, edge = (start.x + end.x + WIDTH) / 2, end.x + WIDTH
        yield f"C{middle:.0f} {start.y:.0f} {middle + 3:.0f} {end.y:.0f} {edge + 7} {end.y:.0f}"
        yield f"H{edge + 1 if end.entry else end.x}"


def layout(entries: Sequence[Entry]) -> Graph | None:
    """The graph of these certificates, or None if it has no arrow or is past the limit."""
    uses = _reduced(entries) if len(entries) <= LIMIT else {}
    pairs = [(entry, used) for entry in entries for used in uses.get(entry, ())]
    if not pairs:
        return None
    column_of = _columns_of(uses)
    nodes = {entry: Node(entry, column_of[entry]) for pair in pairs for entry in pair}
    waypoints: dict[tuple[Entry, int], Node] = {}  # arrows from one certificate run together
    routes = []
    for entry, used in pairs:
        crossed = range(column_of[entry] + 1, column_of[used])
        routes.append([nodes[entry], *[waypoints.setdefault((used, c), Node(None, c)) for c in crossed], nodes[used]])
    for left, right in dict.fromkeys(pair for route in routes for pair in pairwise(route)):
        left.right.append(right)
        right.left.append(left)
    everything = [*nodes.values(), *waypoints.values()]
    last = max(node.column for node in everything)
    _arrange([[node for node in everything if node.column == column] for column in range(last + 1)])
    top = min(node.y for node in everything) - HEIGHT / 2 - _MARGIN
    for node in everything:
        node.y = round(node.y - top)
    arrows = [Arrow(used.id, user.id, "".join(_path(route))) for (user, used), route in zip(pairs, routes, strict=True)]
    width, height = last * _COLUMN + WIDTH + 2 * _MARGIN, max(node.y for node in everything) + HEIGHT / 2 + _MARGIN
    return Graph(list(nodes.values()), arrows, width, round(height), [e for e in entries if e not in nodes])
