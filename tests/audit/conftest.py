"""The audit's size, and the figures that it reports. `pytest tests/audit --long` runs it in full."""

import pytest

from certify.library import Library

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


@pytest.fixture
def report():
    return _figures.append


def pytest_terminal_summary(terminalreporter):
    if _figures:
        terminalreporter.section("audit")
        terminalreporter.line("\n".join(_figures))
