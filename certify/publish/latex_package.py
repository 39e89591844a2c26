"""The LaTeX package: the macros of `macros.tex`, and an entry for each checked statement."""

import os
import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from certify.kernel.terms import Symbol
from certify.library.entries import defined_under
from certify.publish import tex
from certify.publish.citations import caveat, citation, page, site_address
from certify.publish.documents import SUFFIXES, Document, documents_in
from certify.publish.links import Checker, Checkers, Finding
from certify.publish.subjects import Finder, Subject
from certify.syntax import latex

HEADING = "% Written by `certify latex` from checked statements. Do not edit.\n"
_UNBROKEN = re.compile(r"\d{20}(?=\d)")


def findings(targets: list[str], library: str | None) -> list[tuple[str, Finding]]:
    """What the targets name or cite, each with its place; without targets, all of the library."""
    finder = Finder.here(library)
    words = [word for word in targets if not (os.path.isdir(word) or word.lower().endswith(SUFFIXES))]
    paths, errors = documents_in(word for word in targets if word not in words)
    if errors:
        raise errors[0]
    checker, checkers = Checker(finder), Checkers(library)
    subjects = [finder.named(word) for word in words] if targets else Finder(finder.library).everything()
    found = [(subject.id, checker.judge(subject, None)) for subject in subjects]
    for document in map(Document, paths):
        checker = checkers.of(document.path)
        found += [
            (f"{document.file}:{mention.line}: {mention.id}", checker.check(mention.id, mention.pin))
            for mention in document.mentions()
        ]
    return found


def _display(formula: str) -> str:
    return f"\\certify@display{{{formula}}}"


def _statement(subject: Subject) -> str:
    if subject.latex is not None:
        return _display(subject.latex)
    lines = [_UNBROKEN.sub(r"\g<0>\\allowbreak%\n", tex.escaped(line)) for line in subject.statement.split("\n")]
    return "\\certify@lines{" + "\\par\n".join(lines) + "}"


def _entry(subject: Subject, definition: Callable[[Symbol], str]) -> str:
    definitions = "\n".join(_display(definition(symbol)) for symbol in defined_under(subject.term))
    names = f"{{{subject.id}}}{{{citation(subject).pin}}}{{{page(subject.id)}}}{{{caveat(subject)}}}"
    return f"\\certify@entry{names}%\n{{{_statement(subject)}}}%\n{{{definitions}}}\n"


def package(subjects: Iterable[Subject], url: str | None = None) -> str:
    """The text of a package that holds these statements. Raises `RejectedError` if one of them is rejected."""
    macros = Path(__file__).with_name("macros.tex").read_text(encoding="utf-8")
    address = site_address(url).replace("%", r"\@percentchar ").replace("~", r"\string~") if url else ""
    site = [f"\\certify@site{{{address}}}\n"] if address else []
    definition = cache(latex.definition)
    entries = [_entry(subject, definition) for subject in sorted(subjects, key=lambda subject: subject.id)]
    return "\n".join([HEADING + macros, *site, *entries])
