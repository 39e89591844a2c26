"""Every file of a site, from the templates. Jinja escapes all text; only formulas and plots enter as markup."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from certify import __version__
from certify.errors import harmless
from certify.library.modules import Item
from certify.publish import citations
from certify.publish.site import graph, proofs
from certify.publish.site.catalogue import Catalogue, Chapter, Entry, Topic, meaning, prose
from certify.publish.site.figures import all_figures
from certify.publish.site.typeset import Typesetter
from certify.syntax.blocks import ID

_HERE = Path(__file__).parent
_MENTION = re.compile(rf"(?<![\w.-])((?:cert:)?{ID})")


class Pages:
    def __init__(self, catalogue: Catalogue, url: str | None) -> None:
        self.catalogue, self.url = catalogue, url
        self.typesetter = Typesetter(catalogue)
        self.figures = all_figures(catalogue)
        self.headlines = {entry for topic in catalogue.topics for entry in topic.headlines}
        self.templates = Environment(
            loader=FileSystemLoader(_HERE / "templates"),
            autoescape=True,
            finalize=lambda value: harmless(value) if type(value) is str else value,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self.templates.filters["prose"] = prose
        self.templates.globals.update(
            site=catalogue,
            version=__version__,
            headlines=self.headlines,
            statement=cache(self.typesetter.statement),
            plain_statement=Typesetter(catalogue, links=False).statement,
            equations=cache(self.typesetter.definition),
            term=self.typesetter.term,
            declared=_declared,
            mentions=self._mentions,
            box=(graph.WIDTH, graph.HEIGHT),
        )

    def files(self) -> dict[str, bytes]:
        """The contents of each file, by its address. The index comes last, so that it is written last."""
        static = sorted(path for path in (_HERE / "static").rglob("*") if path.is_file())
        files = {path.relative_to(_HERE).as_posix(): path.read_bytes() for path in static}
        return files | {address: text.encode(errors="replace") for address, text in self._texts()}

    def _texts(self) -> Iterator[tuple[str, str]]:
        catalogue = self.catalogue
        for entry in catalogue.entries:
            yield entry.address, self._certificate(entry)
        for chapter in catalogue.chapters.values():
            yield chapter.address, self._render("file.html", chapter=chapter)
        for topic in catalogue.topics:
            yield topic.address, self._topic(topic)
        yield "static/index.js", f"window.certifyIndex = {json.dumps(list(self._searchable()))};\n"
        counts = Counter(entry.status for entry in catalogue.entries if not entry.topic.borrowed)
        yield "index.html", self._render("index.html", root="", counts=counts)

    def _render(self, template: str, root: str = "../", **values: Any) -> str:
        return self.templates.get_template(template).render(root=root, **values)

    def _certificate(self, entry: Entry) -> str:
        item, subject = entry.item, entry.subject
        cited = {}
        if subject and entry.status != "rejected" and entry.address == citations.page(entry.id):
            cited = {format: citations.citation(subject, format, self.url) for format in citations.FORMATS}
        direct, deeper, has_more = self.catalogue.definitions(entry)
        return self._render(
            "certificate.html",
            entry=entry,
            record=subject if item else None,
            chapter=self.catalogue.chapters[item.module] if item else None,
            proof=proofs.outline(item, self.typesetter) if item and entry.kind == "theorem" else [],
            direct=direct,
            deeper=deeper,
            has_more=has_more,
            figures=[f for f in self.figures if entry is f.instance or any(b.theorem is entry for b, _ in f.key)],
            citations=cited,
        )

    def _topic(self, topic: Topic) -> str:
        below = {used.topic for entry in topic.entries for used in entry.uses} - {topic}
        return self._render(
            "topic.html",
            topic=topic,
            graph=graph.layout(topic.entries),
            too_large=len(topic.entries) > graph.LIMIT,
            builds_on=[other for other in self.catalogue.topics if other in below],
            figures=[f for f in self.figures if topic in (f.instance.topic, *[b.theorem.topic for b, _ in f.key])],
        )

    def _mentions(self, text: str) -> Markup:
        """Free text, with each ID in it linked to its page."""
        parts: list[str] = _MENTION.split(prose(text))
        for position in range(1, len(parts), 2):
            id = parts[position].removeprefix("cert:")
            entry = self.catalogue.entry(self.catalogue.folder.claim(id))
            if entry and ("." in id or id != parts[position]):
                parts[position] = Markup('<a class="id" href="../{}">{}</a>').format(entry.address, id)
        return Markup("").join(parts)

    def _searchable(self) -> Iterator[dict[str, str | int]]:
        """What the search box looks through. Among equal matches, a lower rank comes first."""
        for topic in self.catalogue.topics:
            for entry in dict.fromkeys([*topic.headlines, *topic.entries]):
                source = (entry.subject and entry.subject.source) or ""
                notes = getattr(entry.subject, "notes", ())
                yield {
                    "id": entry.id,
                    "title": entry.title,
                    "status": entry.status,
                    "address": entry.address,
                    "text": " ".join([topic.title, source, *notes, entry.result.statement[:2000]]),
                    "rank": (0 if entry in self.headlines else 1 if source else 2) + 3 * topic.borrowed,
                }
            for chapter in topic.chapters:
                yield from self._searchable_definitions(chapter)

    def _searchable_definitions(self, chapter: Chapter) -> Iterator[dict[str, str | int]]:
        for item in chapter.module.names.values():
            yield {
                "id": item.name,
                "title": getattr(_declared(item), "title", "") or item.name,
                "status": "definition",
                "address": self.catalogue.anchor(item),
                "text": chapter.topic.title,
                "rank": 2 + 3 * chapter.topic.borrowed,
            }


def _declared(item: Item) -> object:
    """The declaration of a definition or an alias, or None if it is faulty."""
    return item.declaration() if meaning(item) else None
