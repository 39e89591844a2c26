"""The Sphinx extension: the role `certref` and the directive `certstatement`. A bad citation fails the build."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.errors import ConfigError
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective, SphinxRole

from certify import __version__
from certify.errors import InputError, harmless
from certify.library.entries import defined_under
from certify.publish.citations import address, caveat, site_address
from certify.publish.links import Checker, Checkers
from certify.publish.subjects import Subject
from certify.syntax import latex

if TYPE_CHECKING:
    from sphinx.application import Sphinx
    from sphinx.environment import BuildEnvironment

_logger = logging.getLogger(__name__)
_checkers: "WeakKeyDictionary[BuildEnvironment, Checker]" = WeakKeyDictionary()


def _faults(env: "BuildEnvironment") -> dict[str, int]:
    """The documents that cite, each with its number of bad citations. Sphinx keeps this between builds."""
    faults: dict[str, int] = vars(env).setdefault("certify_faults", {})
    return faults


def _check(markup: SphinxRole | SphinxDirective, written: str) -> Subject | None:
    """What is cited, or None after reporting why the citation is bad. A caveat written in brackets is passed over."""
    id, at, pin = written.partition("(")[0].strip().removeprefix("cert:").partition("@")
    env, place = markup.env, markup.get_location()
    status, reason, subject, _ = _checkers[env].check(id, pin if at else None)
    is_good = status == "ok" or (status == "conditional" and env.config.certify_allow_conditional)
    _faults(env)[env.docname] = _faults(env).get(env.docname, 0) + (not is_good)
    if not is_good:
        _logger.error("%s", harmless(f"{status} {id}: {reason}"), location=place)
    elif subject and subject.result.warning:
        _logger.warning("%s", harmless(subject.result.warning), location=place, once=True)
    return subject if is_good else None


def _reference(subject: Subject, url: str | None) -> list[nodes.Node]:
    label: nodes.Node = nodes.literal(text=f"cert:{subject.id}", classes=["certref"])
    if url:
        label = nodes.reference("", "", label, refuri=address(url, subject.id), reftitle=subject.title)
    return [label, nodes.Text(f" ({remark})")] if (remark := caveat(subject)) else [label]


class Reference(SphinxRole):
    """The ID, linked to its page, with the caveat of a statement that is not simply proved."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        subject = _check(self, self.text)
        if subject is None:
            return [nodes.problematic(self.rawtext, self.rawtext)], []
        return _reference(subject, self.config.certify_url), []


class Statement(SphinxDirective):
    """The checked statement, typeset, and with the option `definitions` all the definitions under it."""

    required_arguments = 1
    final_argument_whitespace = True
    option_spec = {"definitions": directives.flag}  # noqa: RUF012

    def run(self) -> list[nodes.Node]:
        subject = _check(self, self.arguments[0])
        if subject is None:
            return [nodes.paragraph("", "", nodes.problematic(text=self.arguments[0]))]
        formulas = [subject.latex] if subject.latex else []
        if "definitions" in self.options:
            formulas += [latex.definition(symbol) for symbol in defined_under(subject.term)]
        body: list[nodes.Node] = [] if subject.latex else [nodes.literal_block(text=subject.statement, language="text")]
        body += [self._display(formula) for formula in formulas]
        label = nodes.paragraph("", "", *_reference(subject, self.config.certify_url))
        return [nodes.container("", label, *body, classes=["certstatement"])]

    def _display(self, formula: str) -> nodes.Node:
        """Sphinx would wrap a formula with line breaks in an environment of its own."""
        text = f"\\[{formula}\\]"
        return nodes.math_block(text, text, docname=self.env.docname, number=None, nowrap=True, **{"no-wrap": True})


def _start(app: "Sphinx", env: "BuildEnvironment", *changes: Iterable[str]) -> list[str]:
    """Read the library afresh, and with it every document that cites: a statement may change while they do not."""
    config, home = app.config, Path(app.confdir)
    try:
        site_address(config.certify_url or "")
        library = None if config.certify_library is None else home / config.certify_library
        _checkers[env] = Checkers(library, require_pins=config.certify_require_pins).of(home / "conf.py")
    except InputError as error:
        raise ConfigError(f"certify: {error}") from None
    return [name for name in _faults(env) if name in env.found_docs]


def _forget(app: "Sphinx", env: "BuildEnvironment", name: str) -> None:
    _faults(env).pop(name, None)


def _merge(app: "Sphinx", env: "BuildEnvironment", names: Iterable[str], other: "BuildEnvironment") -> None:
    _faults(env).update({name: _faults(other)[name] for name in names if name in _faults(other)})


def _finish(app: "Sphinx", env: "BuildEnvironment") -> None:
    if any(_faults(env).values()):
        app.statuscode = 1


def setup(app: "Sphinx") -> dict[str, Any]:
    app.add_config_value("certify_library", None, "env")
    app.add_config_value("certify_url", None, "env")
    app.add_config_value("certify_allow_conditional", False, "env")
    app.add_config_value("certify_require_pins", False, "env")
    for name in ("certref", "cert"):
        app.add_role(name, Reference())
    app.add_directive("certstatement", Statement)
    app.connect("env-get-outdated", _start)
    app.connect("env-purge-doc", _forget)
    app.connect("env-merge-info", _merge)
    app.connect("env-updated", _finish)
    return {"version": __version__, "env_version": 1, "parallel_read_safe": True, "parallel_write_safe": True}
