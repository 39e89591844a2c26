"""Figures of a law: the regret's distribution, and its growth beside any bounds. Floats are used only to draw."""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle, pairwise
from pathlib import Path
from typing import Any, SupportsFloat

from certify.errors import InputError
from certify.files import write_atomically
from certify.laws.result import Law

FORMATS = ("svg", "png", "pdf")
_INK, EXACT_COLOUR = "#222222", "#2b7bba"
BOUND_COLOURS = ("#d1603d", "#3f9d6b", "#9a6fc4")
_METADATA: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None},
    "png": {},
}

# A label for the legend, and the bound's value at a horizon.
Bounds = Mapping[str, Callable[[int], float]]
Points = Sequence[tuple[float, float]]


def format_of(path: Path) -> str:
    """The picture format that a file's name asks for."""
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in FORMATS:
        raise InputError("a plot's name must end in .svg, .png or .pdf", str(path))
    return suffix


def save_plot(law: Law, path: str | Path, bounds: Bounds | None = None) -> None:
    """Write the figure of a law that was computed with `curves=True`."""
    write_atomically(Path(path), _render(law, format_of(Path(path)), bounds))


def inline_svg(exact: Points, bounds: Sequence[Points], *, tail: bool = False) -> str:
    """An `<svg>` element for a web page: the regret's growth, or its tail function, beside some bounds.

    It is transparent and its ink is the page's text colour. It has no legend; the bounds take `BOUND_COLOURS` in turn.
    """
    with _figure((5.2, 3.3), {"svg.fonttype": "none", "svg.hashsalt": repr(exact), "font.size": 12}) as figure:
        axes = figure.add_axes((0.16, 0.17, 0.82, 0.78))
        if tail:
            axes.step(*zip(*exact, strict=True), color=EXACT_COLOUR, where="pre")
            axes.set(xlabel="r", ylabel="P(regret ≥ r)")
        else:
            _draw_growth(axes, exact)
        for bound, colour in zip(bounds, cycle(BOUND_COLOURS)):
            marker = "D" if len(bound) == 1 else ""
            axes.plot(*zip(*bound, strict=True), color=colour, linestyle="--", marker=marker)
        text = _saved(figure, "svg", transparent=True).decode()
    return text[text.index("<svg") :].replace(_INK, "currentColor")


def _render(law: Law, format: str, bounds: Bounds | None = None) -> bytes:
    """The figure's file: the distribution of the regret, and to its right the growth of its expectation."""
    with _figure((10, 3.8), {"svg.hashsalt": law.title}) as figure:
        figure.set_layout_engine("constrained")
        left, right = figure.subplots(1, 2)
        _draw_distribution(left, law)
        growth = points(law.growth)
        _draw_growth(right, growth)
        rounds = [int(t) for t, _ in growth[1:]]
        for (label, bound), colour in zip((bounds or {}).items(), cycle(BOUND_COLOURS)):
            right.plot(rounds, [bound(t) for t in rounds], color=colour, linestyle="--", label=label)
        if bounds:
            right.legend(frameon=False)
        figure.suptitle(law.title)
        return _saved(figure, format)


@contextmanager
def _figure(size: tuple[float, float], style: dict[Any, Any]) -> Iterator[Any]:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    style |= dict.fromkeys(("text.color", "axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"), _INK)
    style |= {"axes.spines.top": False, "axes.spines.right": False, "text.parse_math": False}
    with rc_context(style):
        yield Figure(figsize=size, dpi=150)


def _saved(figure: Any, format: str, *, transparent: bool = False) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format=format, transparent=transparent, metadata=_METADATA[format])
    return stream.getvalue()


def points(curve: Sequence[tuple[SupportsFloat, SupportsFloat]] | None) -> list[tuple[float, float]]:
    """A law's `growth` or `tails`, as floats."""
    if curve is None:
        raise ValueError("the law was computed without curves=True")
    return [(float(x), float(y)) for x, y in curve]


def _draw_distribution(axes: Any, law: Law) -> None:
    tails, growth = points(law.tails), points(law.growth)
    if law.instance.environment.kind == "beta":
        axes.plot(*zip(*tails, strict=True), color=EXACT_COLOUR)
        axes.set(xlabel="r", ylabel="P(regret ≥ r)")
    else:
        regrets = [regret for regret, _ in tails]
        masses = [here - above for (_, here), (_, above) in pairwise([*tails, (0, 0)])]
        axes.vlines(regrets, 0, masses, color=EXACT_COLOUR, linewidth=min(6, max(0.6, 120 / len(regrets))))
        axes.set(xlabel="regret", ylabel="probability")
    axes.axvline(growth[-1][1], color=_INK, linestyle=":", linewidth=1, label="expected regret")
    axes.set_ylim(0, 1.12 * axes.get_ylim()[1])  # room for the legend
    axes.legend(frameon=False, loc="upper right", borderaxespad=0)


def _draw_growth(axes: Any, growth: Points) -> None:
    from matplotlib.ticker import MaxNLocator

    axes.plot(*zip(*growth, strict=True), color=EXACT_COLOUR, marker="o", markersize=3, label="exact")
    axes.set(xlabel="rounds played", ylabel="expected regret")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
