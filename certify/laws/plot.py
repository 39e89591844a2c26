"""Figures of a law: the regret's distribution, and its growth beside any bounds. Floats are used only to draw."""

import io
from collections.abc import Callable, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

from certify.errors import InputError
from certify.files import write_atomically
from certify.laws.result import Law

FORMATS = ("svg", "png", "pdf")
_INK, _EXACT = "#222222", "#2b7bba"
_BOUNDS = ("#d1603d", "#3f9d6b", "#9a6fc4")
_METADATA: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None},
    "png": {},
}

# A label for the legend, and the bound's value at a horizon.
Bounds = Mapping[str, Callable[[int], float]]


def format_of(path: Path) -> str:
    """The picture format that a file's name asks for."""
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in FORMATS:
        raise InputError("a plot's name must end in .svg, .png or .pdf", str(path))
    return suffix


def save_plot(law: Law, path: Path, bounds: Bounds | None = None) -> None:
    """Write the figure of a law that was computed with `curves=True`."""
    write_atomically(path, render(law, format_of(path), bounds))


def inline_svg(law: Law, bounds: Bounds | None = None, *, distribution: bool = False) -> str:
    """An `<svg>` element for a web page. It is transparent, and its ink is the page's text colour."""
    text = render(law, "svg", bounds, distribution=distribution, transparent=True).decode()
    return text[text.index("<svg") :].replace(_INK, "currentColor")


def render(
    law: Law, format: str, bounds: Bounds | None = None, *, distribution: bool = True, transparent: bool = False
) -> bytes:
    """The figure's file: the growth of the expected regret, and to its left the distribution if asked for."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    style: dict[Any, Any] = dict.fromkeys(
        ("text.color", "axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"), _INK
    )
    style |= {"axes.spines.top": False, "axes.spines.right": False, "text.parse_math": False, "svg.hashsalt": law.title}
    stream = io.BytesIO()
    with rc_context(style):
        figure = Figure(figsize=(10 if distribution else 5.5, 3.8), dpi=150, layout="constrained")
        panels = figure.subplots(1, 1 + distribution, squeeze=False)[0]
        if distribution:
            _draw_distribution(panels[0], law)
        _draw_growth(panels[-1], law, bounds or {})
        figure.suptitle(law.title)
        figure.savefig(stream, format=format, transparent=transparent, metadata=_METADATA[format])
    return stream.getvalue()


def _curves(law: Law) -> tuple[list[tuple[float, float]], list[tuple[int, float]]]:
    if law.tails is None or law.growth is None:
        raise ValueError("the law was computed without curves=True")
    return [(float(r), float(p)) for r, p in law.tails], [(t, float(regret)) for t, regret in law.growth]


def _draw_distribution(axes: Any, law: Law) -> None:
    tails, growth = _curves(law)
    if law.instance.environment.kind == "beta":
        axes.plot(*zip(*tails, strict=True), color=_EXACT)
        axes.set(xlabel="r", ylabel="P(regret ≥ r)")
    else:
        regrets = [regret for regret, _ in tails]
        masses = [here - above for (_, here), (_, above) in pairwise([*tails, (0, 0)])]
        axes.vlines(regrets, 0, masses, color=_EXACT, linewidth=min(6, max(0.6, 120 / len(regrets))))
        axes.set(xlabel="regret", ylabel="probability")
    axes.axvline(growth[-1][1], color=_INK, linestyle=":", linewidth=1, label="expected regret")
    axes.set_ylim(bottom=0)
    axes.legend(frameon=False)


def _draw_growth(axes: Any, law: Law, bounds: Bounds) -> None:
    from matplotlib.ticker import MaxNLocator

    rounds, regrets = zip(*_curves(law)[1], strict=True)
    axes.plot(rounds, regrets, color=_EXACT, marker="o", markersize=3, label="exact")
    for position, (label, bound) in enumerate(bounds.items()):
        colour = _BOUNDS[position % len(_BOUNDS)]
        axes.plot(rounds[1:], [bound(t) for t in rounds[1:]], color=colour, linestyle="--", label=label)
    axes.set(xlabel="rounds played", ylabel="expected regret")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if bounds:
        axes.legend(frameon=False)
