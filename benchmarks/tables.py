"""Results as the Markdown of docs/benchmarks.md."""

import re
from collections.abc import Iterator


def row(*cells: object) -> str:
    return f"| {' | '.join(map(_cell, cells))} |"


def _cell(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:.{3 if value < 0.1 else 2 if value < 10 else 1 if value < 100 else 0}f}"


def heading(*titles: str) -> Iterator[str]:
    yield row(*titles)
    yield row(*["---"] * len(titles))


def insert(page: str, topic: str, lines: list[str]) -> str:
    """The page with these lines between `<!-- topic -->` and `<!-- end -->`."""
    place = re.compile(rf"(<!-- {topic} -->\n).*?(<!-- end -->)", re.DOTALL)
    return place.sub(lambda found: "\n".join([found[1], *lines, "", found[2]]), page)
