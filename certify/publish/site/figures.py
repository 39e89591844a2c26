"""Plots of an instance's exact regret beside the theorems that its `bounds` name."""

from itertools import cycle
from typing import NamedTuple

from markupsafe import Markup

from certify.errors import InputError, suggestion
from certify.laws import plot
from certify.laws.certificates import read_block
from certify.laws.reals import Undecided
from certify.laws.solve import plotted_rounds, solve
from certify.library.checking import judge
from certify.library.modules import Item
from certify.publish.site.bounds import Curve, curve
from certify.publish.site.catalogue import Catalogue, Entry


class Bound(NamedTuple):
    theorem: Entry
    curve: Curve
    given: str  # the values that the instance gives to the theorem's variables


class Figure(NamedTuple):
    """`key` pairs each bound with its colour."""

    instance: Entry
    is_tail: bool
    svg: Markup
    key: list[tuple[Bound, str]]
    exact_colour: str = plot.EXACT_COLOUR


def figures_of(entry: Entry, item: Item, catalogue: Catalogue) -> list[Figure]:
    """The plots of an instance that checks. A theorem that is not proved is left out."""
    block = read_block(item.block)
    if not block.bounds:
        return []
    bounds = []
    for field in block.bounds:
        id = field["theorem"].text()
        theorem = next(iter(catalogue.cited(entry, [id])), None)
        if theorem is None or theorem.item is None or theorem.kind == "instance":
            field["theorem"].fail(f"there is no theorem {id:.200}{suggestion(id, catalogue.folder.ids())}")
        if theorem.status == "proved":
            found = curve(theorem.item.statement(), field, block.instance, plotted_rounds(block.instance.horizon))
            values = ", ".join(f"{name} = {field[name].text()}" for name in field.names() if name != "theorem")
            bounds.append(Bound(theorem, found, values))
    instance = block.instance._replace(threshold=None, alternative=None, information_ratio=False)
    try:
        law = solve(instance, block.budget, growth=True, tails=any(bound.curve.kind == "tail" for bound in bounds))
    except Undecided as error:
        raise item.error(f"the regret cannot be plotted: {error}") from None
    figures = []
    for is_tail, exact in ((False, law.growth), (True, law.tails)):
        if drawn := [bound for bound in bounds if (bound.curve.kind == "tail") == is_tail]:
            svg = plot.inline_svg(plot.points(exact), [bound.curve.points for bound in drawn], tail=is_tail)
            figures.append(Figure(entry, is_tail, Markup(svg), list(zip(drawn, cycle(plot.BOUND_COLOURS)))))
    return figures


def all_figures(catalogue: Catalogue) -> list[Figure]:
    """Every plot. A `bounds` entry that is at fault is added to the catalogue's problems."""
    figures = []
    for entry in catalogue.entries:
        if entry.item and entry.kind == "instance" and entry.result:
            try:
                figures += figures_of(entry, entry.item, catalogue)
            except InputError as error:
                catalogue.problems.append(judge(entry.id, "plot", fault=error))
    return figures
