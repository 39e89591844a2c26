"""`certify.prove`. This module imports little: the work is done in a child process, which can be stopped."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from certify.errors import InputError
from certify.provers.claims import child
from certify.provers.claims.result import ProveResult, Request

if TYPE_CHECKING:
    from fractions import Fraction

    from sympy import Basic

    Formula: TypeAlias = str | Basic

TIMEOUT = 10.0
SEARCH_TIMEOUT = 30.0  # with `best` or `start`
TOLERANCE = "0.001"
_LONGEST = 10**6


def prove(
    claim: Formula,
    assume: Formula | Iterable[Formula] = (),
    *,
    ints: Formula | Iterable[Formula] = (),
    let: str | Iterable[str] | Mapping[Formula, Formula | int | Fraction] = (),
    latex: bool = False,
    best: Formula | None = None,
    start: Formula | None = None,
    tolerance: str | float | Fraction = TOLERANCE,
    timeout: float | None = None,
    out: str | os.PathLike[str] | None = None,
) -> ProveResult:
    """Prove or refute `claim` for all values that satisfy the assumptions. Raises `InputError` for bad input.

    Formulas are strings or SymPy expressions. Variables are real, but for `ints`. `let` names terms, as
    `"eta = sqrt(2/n)"` or `{"eta": ...}`. With `latex`, all strings are LaTeX; otherwise only those that look it.
    `best` names a constant to optimise, to within `tolerance`; `start` names an integer, and asks for the least value
    from which the claim holds. After `timeout` seconds the verdict is unknown. `out` receives the certificate.
    """
    if timeout is None:
        timeout = TIMEOUT if best is None and start is None else SEARCH_TIMEOUT
    if not 0 < timeout <= _LONGEST:
        raise InputError(f"the timeout must be more than 0 and at most {_LONGEST:,} seconds")
    if best is not None and start is not None:
        raise InputError("ask for a best constant or for a starting integer, not both")
    if isinstance(claim, bool):
        raise InputError(f"Python has already evaluated the claim to {claim}; use sympy.Eq or sympy.Ne, or a string")
    if out is not None:
        _check_target(os.fspath(out))
        if best is not None or start is not None:
            _check_target(refutation_path(os.fspath(out)))
    words = _Words(latex)
    if isinstance(let, Mapping):
        let = [f"{words(name)} = {words(value)}" for name, value in let.items()]
    text, assumptions = words(claim), [words(assumption) for assumption in _each(assume)]
    names = [name.strip() for given in _each(ints) for name in words(given).split(",") if name.strip()]
    constant, index = (None if name is None else words(name).strip() for name in (best, start))
    declared, signs = words.declarations()
    request = Request(
        claim=text,
        assumptions=(*signs, *assumptions),
        ints=(*names, *declared),
        lets=tuple(_each(let)),
        latex=latex,
        best=constant,
        start=index,
        tolerance=str(tolerance),
        deadline=time.monotonic() + timeout,
    )
    result = child.ask(request)
    if out is not None:
        _write(result, os.fspath(out))
    return result


def _each(given: Any) -> list[Any]:
    return [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)


class _Words:
    """Gives the text of a formula, importing SymPy only on meeting something else than a string or a rational."""

    def __init__(self, latex: bool) -> None:
        self._latex = latex
        self._translator: Any = None

    def __call__(self, formula: object) -> str:
        if isinstance(formula, str) or type(formula).__name__ in ("int", "Fraction"):
            return str(formula)
        if self._latex:
            raise InputError("with latex=True, every formula is a string")
        from certify.provers.claims.sympy_bridge import Translator

        self._translator = self._translator or Translator()
        return str(self._translator.text(formula))

    def declarations(self) -> tuple[list[str], list[str]]:
        """The integers and the assumptions that the SymPy symbols carry."""
        return (self._translator.ints, self._translator.assumptions) if self._translator else ([], [])


def refutation_path(out: str) -> str:
    """Where the second certificate of `best` or `start` goes."""
    stem, extension = os.path.splitext(out)
    return f"{stem}.refuted{extension}"


def _check_target(out: str) -> None:
    from pathlib import Path

    from certify.files import check_output

    check_output(Path(out))


def _write(result: ProveResult, out: str) -> None:
    from pathlib import Path

    from certify.files import write_atomically

    refutation = result.threshold.refutation if result.threshold else None
    if result.certificate:
        write_atomically(Path(out), result.certificate)
    if refutation is not None and refutation.certificate:
        write_atomically(Path(refutation_path(out)), refutation.certificate)
