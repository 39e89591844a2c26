"""The LaTeX package: the macros of `macros.tex`, and an entry for each checked statement."""

import re
from collections.abc import Iterable
from pathlib import Path

from certify.publish import tex
from certify.publish.citations import caveat, citation, page, site_address
from certify.publish.subjects import Subject, symbols_under
from certify.syntax import latex

HEADING = "% Written by `certify latex` from checked statements. Do not edit.\n"
_UNBROKEN = re.compile(r"\d{20}(?=\d)")


def _display(formula: str) -> str:
    return f"\\certify@display{{{formula}}}"


def _statement(subject: Subject) -> str:
    if subject.latex is not None:
        return _display(subject.latex)
    lines = [_UNBROKEN.sub(r"\g<0>\\allowbreak%\n", tex.escaped(line)) for line in subject.statement.split("\n")]
    return "\\certify@lines{" + "\\par\n".join(lines) + "}"


def _entry(subject: Subject) -> str:
    definitions = "\n".join(_display(latex.definition(symbol)) for symbol in symbols_under(subject))
    names = f"{{{subject.id}}}{{{citation(subject).pin}}}{{{page(subject.id)}}}{{{caveat(subject)}}}"
    return f"\\certify@entry{names}%\n{{{_statement(subject)}}}%\n{{{definitions}}}\n"


def package(subjects: Iterable[Subject], url: str | None = None) -> str:
    """The text of a package that holds these statements. Raises `RejectedError` if one of them is rejected."""
    macros = Path(__file__).with_name("macros.tex").read_text(encoding="utf-8")
    address = site_address(url).replace("%", r"\@percentchar ").replace("~", r"\string~") if url else ""
    site = [f"\\certify@site{{{address}}}\n"] if address else []
    entries = [_entry(subject) for subject in sorted(subjects, key=lambda subject: subject.id)]
    return "\n".join([HEADING + macros, *site, *entries])
