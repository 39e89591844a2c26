"""Citations, in the formats that authors write."""

import re
from collections.abc import Callable
from urllib.parse import quote

from certify.errors import InputError, RejectedError, suggestion
from certify.library.results import Result
from certify.publish import tex
from certify.publish.subjects import Subject, pin


class Citation(str):
    """The text to paste into a document, with the `id`, the `pin` and the `result` of the check behind it."""

    id: str
    pin: str
    result: Result
    _markdown: str

    @property
    def verdict(self) -> str:
        return self.result.verdict

    def _repr_markdown_(self) -> str:
        return self._markdown


def page(id: str) -> str:
    """Where a certificate's page lies in the folder that `certify site` writes."""
    return f"cert/{id}.html"


def site_address(url: str) -> str:
    """The address of a site, ending in a slash, with nothing in it that Markdown, reST or HTML would act on."""
    if re.match(r"(?!https?:|file:)[^/]*:", url, re.I):
        raise InputError(f"{url!r:.200} is neither a web address nor a relative path")
    return quote(url.rstrip("/"), safe="/:%@+") + "/"


def address(url: str, id: str) -> str:
    """The address of a certificate's page on the site at `url`."""
    return site_address(url) + page(id)


def caveat(subject: Subject) -> str:
    """What must be said wherever a statement is cited that is not simply proved."""
    if subject.kind == "postulate":
        return "a postulate, not proved"
    if subject.result.assumptions:
        return f"conditional on {', '.join(subject.result.assumptions)}"
    return "an axiom" if subject.kind == "axiom" else ""


def _with_caveat(text: str, subject: Subject) -> str:
    return f"{text} ({remark})" if (remark := caveat(subject)) else text


def _markdown(subject: Subject, token: str, link: str | None) -> str:
    return _with_caveat(f"[`{token}`]({link})" if link else f"`{token}`", subject)


def _rst(subject: Subject, token: str, link: str | None) -> str:
    return f":certref:`{_with_caveat(token, subject)}`"


def _latex(subject: Subject, token: str, link: str | None) -> str:
    return rf"\certref{{{_with_caveat(token, subject)}}}"


def _bibtex(subject: Subject, token: str, link: str | None) -> str:
    checker = "exact enumeration" if subject.kind == "instance" else "its kernel"
    title = tex.escaped(subject.title or subject.id).replace("cert:", "cert{}:")  # a title cites nothing
    fields = {
        "key": subject.id,
        "title": f"{{{title}}}",
        "howpublished": rf"\texttt{{{token}}}",
        "note": (caveat(subject) or f"checked in certify by {checker}").capitalize(),
        "url": link,
    }
    return (
        f"@misc{{{subject.id},\n" + "".join(f"  {key} = {{{value}}},\n" for key, value in fields.items() if value) + "}"
    )


FORMATS: dict[str, Callable[[Subject, str, str | None], str]] = {
    "markdown": _markdown,
    "latex": _latex,
    "rst": _rst,
    "bibtex": _bibtex,
}


def citation(subject: Subject, format: str = "markdown", url: str | None = None) -> Citation:
    """Check `subject` and cite it, linked to the site at `url` if one is given. Raises `RejectedError` if it fails."""
    if format not in FORMATS:
        raise InputError(f"there is no format {format!r:.80}{suggestion(str(format), FORMATS)}")
    if subject.result.unreadable:
        raise InputError(subject.result.why)
    if subject.result.verdict == "rejected":
        raise RejectedError(f"{subject.id} is rejected, so it cannot be cited: {subject.result.why}")
    pinned = pin(subject)
    token, link = f"cert:{subject.id}@{pinned}", address(url, subject.id) if url else None
    cited = Citation(FORMATS[format](subject, token, link))
    cited.id, cited.pin, cited.result = subject.id, pinned, subject.result
    cited._markdown = _markdown(subject, token, link)
    return cited
