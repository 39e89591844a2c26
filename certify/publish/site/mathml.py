"""From LaTeX to MathML that wraps.

Browsers do not break a formula. So a long one is cut at its loosest operators into boxes, each of which is cut in the
same way, and the browser wraps the boxes as it does words: an inner cut is used only if its box fits no line.
"""

import html
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cache
from xml.etree.ElementTree import Element, fromstring, tostring

from markupsafe import Markup
from math_core import LatexError, LatexToMathML

Nodes = list[Element]

_CONVERTER = LatexToMathML(fancy_error=False)
_ENTITY = re.compile(r"&(?!lt;|gt;|amp;|quot;)\w+;")
_NARROW = 24  # characters that fit the narrowest line, and are never cut
_NESTING = 7  # of boxes
_DEPTH = 200  # of elements; browsers rearrange what lies far deeper
_OPENING, _CLOSING = set("([{⟨⌊⌈"), set(")]}⟩⌋⌉")
_BRACKETS = _OPENING | _CLOSING
_QUAD = "quad"
# Where to cut, from the loosest level to the tightest: the signs, and whether they stay with what comes before them.
_CUTS = (
    ({_QUAD}, True),
    ({":"}, True),
    (set("⟺⟹"), False),
    ({"∨"}, False),
    ({"∧"}, False),
    ({","}, True),
    (set("↦=≠≤≥<>∈→"), False),
    (set("+−×"), False),
    ({"⋅"}, False),
)


class TypesettingError(Exception):
    """The formula has no MathML that a browser would show faithfully."""


def reference(number: int) -> str:
    """LaTeX that stands for the element with this number."""
    return rf"\mathrm{{\text{{{number}}}}}"


def parse(latex: str) -> Element:
    """The `math` element for a formula."""
    try:
        text = _CONVERTER.convert_with_local_state(latex, displaystyle=True)
    except LatexError as error:
        raise TypesettingError(str(error)) from None
    root = fromstring(_ENTITY.sub(lambda found: html.unescape(found[0]), text))
    root.attrib = {}
    for node in list(root.iter()):
        content = node.text or ""
        if node.tag == "mi" and len(content) > 1 and not content.isascii():  # a word, which needs a text italic
            node.text, node.attrib = unicodedata.normalize("NFKC", content), {"class": "word"}
        elif node.tag == "mo" and content in _BRACKETS:
            node.attrib |= {"lspace": "0", "rspace": "0"}
        elif node.tag in ("msup", "msubsup") and _sign(node[-1]).startswith(tuple("′″‴⁗")):
            _lower_prime(node)
    return root


def _lower_prime(node: Element) -> None:
    """Set a prime beside its letter. The font's prime is raised already, and not every browser allows for that."""
    *base, prime = node
    if len(base) > 1:
        subscripted = Element("msub")
        subscripted.extend(base)
        base = [subscripted]
    prime.attrib = {"lspace": "0", "rspace": "0"}
    node.tag, node[:] = "mrow", [*base, prime]


def _depth(root: Element) -> int:
    depth, level = 0, [root]
    while level := [child for node in level for child in node]:
        depth += 1
    return depth


def typeset(latex: str, referent: Callable[[int], Element]) -> Markup:
    """HTML for a formula, with each `reference` replaced by the element that `referent` gives."""
    root = parse(latex)
    if _depth(root) > _DEPTH:
        raise TypesettingError("the formula is nested too deeply")
    for node in list(root.iter("mtext")):
        if node.text and node.text.isdigit():
            node.append(referent(int(node.text)))
            node.text = None
    return Markup(tostring(_Cutter().boxes(list(root), [], [], 0), encoding="unicode"))


def _sign(node: Element) -> str:
    """The operator that a node is, or that bears its scripts."""
    if node.tag == "mspace" and node.get("width") == "1em":
        return _QUAD
    base = node[0] if node.tag in ("msup", "msub", "msubsup") else node
    return (base.text or "") if base.tag == "mo" else ""


def _is_fenced(node: Element) -> bool:
    return node.tag == "mrow" and len(node) > 2 and _sign(node[0]) in _OPENING and _sign(node[-1]) in _CLOSING


def _units(nodes: Nodes) -> Iterator[Nodes]:
    """The nodes one by one, but for those in a pair of brackets, which come together."""
    unit: Nodes = []
    depth = 0
    for node in nodes:
        unit.append(node)
        sign = _sign(node)
        depth += (sign in _OPENING) - (sign in _CLOSING)
        if depth <= 0:
            yield unit
            unit, depth = [], 0
    if unit:
        yield unit


def _split(units: Sequence[Nodes], signs: set[str], trailing: bool) -> list[Nodes]:
    pieces: list[Nodes] = [[]]
    started = False  # whether the last piece has more than signs and spaces
    quantified = enclosed = False  # a quantifier opens the nodes; one stands further in, and holds all that follows
    for unit, following in zip(units, [*units[1:], units[-1]], strict=True):
        first, sign = unit[0], _sign(unit[0])
        is_cut = sign in signs and started and first.get("lspace") != "0" and (sign == _QUAD or not enclosed)
        if sign == ":":  # a quantifier's colon has a space after it, and a type's has none
            is_cut &= quantified and following[0].tag == "mspace"
        if sign in ("∀", "∃"):
            enclosed |= started or len(pieces) > 1
            quantified = True
        if is_cut and not trailing:
            first.set("form", "infix")
            pieces.append([])
        pieces[-1] += unit
        started = not is_cut and (started or not (first.tag == "mspace" or (first.tag == "mo" and len(unit) == 1)))
        if is_cut and trailing:
            pieces.append([])
    return [piece for piece in pieces if piece]


def _math(nodes: Nodes) -> Element:
    root = Element("math", displaystyle="true")
    root.extend(nodes)
    return root


class _Cutter:
    def __init__(self) -> None:
        self.size = cache(self._size)

    def _size(self, node: Element) -> float:
        """Roughly how many characters wide a node is."""
        if node.tag in ("mfrac", "mtable", "munder", "mover", "munderover"):
            return max(map(self.size, node), default=0)
        if node.tag in ("msub", "msup", "msubsup"):
            return self.size(node[0]) + 0.7 * max(map(self.size, node[1:]))
        spacing = node.tag == "mo" and node.text not in _BRACKETS
        return len(node.text or "") + spacing + sum(map(self.size, node))

    def width(self, nodes: Nodes) -> float:
        return sum(map(self.size, nodes))

    def boxes(self, nodes: Nodes, before: Nodes, after: Nodes, depth: int) -> Element:
        """`before` and `after` are brackets and signs that must not be parted from the ends of `nodes`."""
        if depth >= _NESTING or self.width(before + nodes + after) <= _NARROW or not nodes:
            return _math(before + nodes + after)
        units = list(_units(list(self._flat(nodes))))
        present = {_sign(unit[0]) for unit in units}
        for signs, trailing in _CUTS:
            if signs & present and len(pieces := _split(units, signs, trailing)) > 1:
                return self._row(pieces, before, after, depth)
        widest = max(range(len(units)), key=lambda position: self.width(units[position]))
        head, tail = ([node for unit in part for node in unit] for part in (units[:widest], units[widest + 1 :]))
        if self.width(tail) > _NARROW / 4:
            return self._row([head + units[widest], tail], before, after, depth)
        if self.width(head) > _NARROW * 2 / 3:
            return self._row([head, units[widest] + tail], before, after, depth)
        inside = self._opened(units[widest])
        if len(inside) < 3:
            return _math(before + nodes + after)
        return self.boxes(inside[1:-1], before + head + inside[:1], inside[-1:] + tail + after, depth)

    def _row(self, pieces: list[Nodes], before: Nodes, after: Nodes, depth: int) -> Element:
        if len(pieces) == 2 and self.width(before + pieces[0]) <= _NARROW / 4:  # too little for a line of its own
            return self.boxes(pieces[1], before + pieces[0], after, depth)
        box = Element("span", {"class": "box"})
        for piece in pieces:
            ends = (before if piece is pieces[0] else [], after if piece is pieces[-1] else [])
            box.append(self.boxes(piece, *ends, depth + 1))
        return box

    def _flat(self, nodes: Nodes) -> Iterator[Element]:
        """The nodes, with wide groups that have no brackets of their own taken apart."""
        for node in nodes:
            is_group = node.tag == "mrow" and self.size(node) > _NARROW / 2
            if is_group and not any(_stretches(child) for child in node):
                yield from self._flat(list(node))
            else:
                yield node

    def _opened(self, unit: Nodes) -> Nodes:
        """The nodes of a bracketed unit. Brackets that would stretch get a size, as they lose what they enclosed."""
        if len(unit) > 1:
            return unit if _sign(unit[-1]) in _CLOSING else []
        if not _is_fenced(unit[0]):
            return []
        opening, closing = copy(unit[0][0]), copy(unit[0][-1])
        for bracket in (opening, closing):
            bracket.attrib = {"minsize": "2.3em", "maxsize": "2.3em", "symmetric": "true", "stretchy": "true"}
        return [opening, *unit[0][1:-1], closing]


def _stretches(node: Element) -> bool:
    return node.tag == "mo" and (node.text in _BRACKETS or node.text == "|") and node.get("stretchy") != "false"
