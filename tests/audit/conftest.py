"""The audit's size, and the figures that it reports. `pytest tests/audit --long` runs it in full."""

import pytest

from certify.library import Library

from .model.terms import type_of

_figures = []


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="run the audit in full")


@pytest.fixture(scope="session")
def size(request):
    """`size(quick, long)` is the one that this run asks for."""
    return lambda quick, long: long if request.config.getoption("--long", False) else quick


@pytest.fixture(scope="session")
def library():
    return Library.bundled()


@pytest.fixture(scope="session")
def vocabulary(library):
    """The library's definitions that have no type variable, by type."""
    found = {}
    for module in map(library.folder.module, library.folder.module_names()):
        for symbol in (module.meaning(item) for item in module.items if item.kind == "define"):
            if not symbol.type.variables:
                found.setdefault(type_of(symbol.type, {}), []).append(symbol)
    return found


@pytest.fixture(scope="session")
def report():
    """`report(line)` adds a figure to those that end the run."""
    return _figures.append


def pytest_terminal_summary(terminalreporter):
    if _figures:
        terminalreporter.section("audit")
        terminalreporter.line("\n".join(_figures))
