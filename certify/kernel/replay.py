"""Replay a proof given as plain data: tables of types and terms, and a list of steps.

Every entry refers only to earlier entries, by index. `docs/format.md` describes the rows.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any, NoReturn, TypeVar

from flint import fmpq, fmpz

from certify.kernel import limits
from certify.kernel.errors import LimitError, RuleError
from certify.kernel.terms import Symbol, Term, Var, app, binder, bound, const, number, var
from certify.kernel.theorem import RULES, Shape, Theorem
from certify.kernel.types import Type, make_type
from certify.kernel.work import allowance

_RATIONAL = re.compile(r"(-?[0-9]+)(?:/([1-9][0-9]*))?")
_T = TypeVar("_T")
Reader = Callable[["Tables", object], Any]


class StepError(RuleError):
    """A step failed; `step` is its index."""

    def __init__(self, step: int, cause: RuleError) -> None:
        super().__init__(f"step {step} ({cause.rule})", cause.reason, cause.term)
        self.step = step


def _earlier(table: list[_T], index: object, what: str) -> _T:
    if type(index) is not int or not 0 <= index < len(table):
        raise RuleError("read", f"{index!r:.40} is not the index of an earlier {what}")
    return table[index]


def _all_earlier(table: list[_T], indices: Sequence[object], what: str) -> list[_T]:
    size, found = len(table), []
    for index in indices:
        found.append(table[index] if type(index) is int and 0 <= index < size else _earlier(table, index, what))
    return found


def _rational(text: object) -> fmpq:
    if isinstance(text, str) and len(text) > limits.BITS:
        raise LimitError("read", "a number has too many digits")
    value = _parsed(text) if isinstance(text, str) else None
    if value is None:
        raise RuleError("read", f"{text!r:.40} is not a rational number")
    return value


@lru_cache(1024)
def _parsed(text: str) -> fmpq | None:
    found = _RATIONAL.fullmatch(text)
    return fmpq(fmpz(found[1]), fmpz(found[2] or 1)) if found else None


def _misshapen(data: object, shape: Shape) -> NoReturn:
    raise RuleError("read", f"{data!r:.40} does not have the shape {shape}")


def _natural(data: object) -> int:
    return data if type(data) is int and data >= 0 else _misshapen(data, "natural")


def _variable(tables: "Tables", data: object) -> Term:
    term = tables.term(data)
    return term if isinstance(term, Var) else _misshapen(data, "variable")


_READERS: dict[str, Reader] = {
    "type": lambda tables, data: _earlier(tables.types, data, "type"),
    "term": lambda tables, data: tables.term(data),
    "step": lambda tables, data: _earlier(tables.steps, data, "step"),
    "variable": _variable,
    "natural": lambda _, data: _natural(data),
    "rational": lambda _, data: _rational(data),
}


def _reader(shape: Shape) -> Reader:
    """The function that gives the value of this shape which some data stands for."""
    if isinstance(shape, str):
        return _READERS[shape]
    parts, is_row = [_reader(part) for part in shape], isinstance(shape, tuple)

    def read(tables: Tables, data: object) -> list[Any]:
        if type(data) is not list or (is_row and len(data) != len(parts)):
            _misshapen(data, shape)
        values: list[Any] = []
        for item in data:
            values.append(parts[len(values) if is_row else 0](tables, item))
        return values

    return read


@cache
def _arguments_of(rule: str) -> Reader:
    return _reader(RULES[rule][1])


class Tables:
    """The types and terms of one certificate. `symbol` finds a constant by the name the certificate uses."""

    def __init__(self, types: Sequence[Any], terms: Sequence[Any], symbol: Callable[[str], Symbol]) -> None:
        self.types: list[Type] = []
        self.terms: list[Term] = []
        self.steps: list[Theorem] = []
        with allowance(limits.WORK + limits.WORK_PER_ROW * (len(types) + len(terms))):
            for row in types:
                self.types.append(self._type(row))
            for row in terms:
                if type(row) is list and len(row) > 1 and isinstance(row[0], int):
                    self.terms.append(app(*_all_earlier(self.terms, row, "term")))
                else:
                    self.terms.append(self._other_term(row, symbol))

    def term(self, index: object) -> Term:
        return _earlier(self.terms, index, "term")

    def _type(self, row: object) -> Type:
        match row:
            case [str(name), *args]:
                return make_type(name, *_all_earlier(self.types, args, "type"))
        raise RuleError("read", f"type {len(self.types)} is malformed")

    def _other_term(self, row: object, symbol: Callable[[str], Symbol]) -> Term:
        match row:
            case ["const", str(name), sort]:
                return const(symbol(name), _earlier(self.types, sort, "type"))
            case ["fun", str(hint), sort, body]:
                return binder(_earlier(self.types, sort, "type"), self.term(body), hint)
            case ["bound", index, sort]:
                return bound(_natural(index), _earlier(self.types, sort, "type"))
            case ["number", value, sort]:
                return number(_rational(value), _earlier(self.types, sort, "type"))
            case ["var", str(name), sort]:
                return var(name, _earlier(self.types, sort, "type"))
        raise RuleError("read", f"term {len(self.terms)} is malformed")

    def _step(self, row: object, lemma: Callable[[str], Theorem]) -> Theorem:
        if type(row) is list and row and type(name := row[0]) is str and name in RULES:
            return RULES[name][0](*_arguments_of(name)(self, row[1:]))
        match row:
            case ["cite", str(name)]:
                return lemma(name)
        raise RuleError("read", "there is no such rule")

    def replay(self, statement: Term, steps: Sequence[Any], lemma: Callable[[str], Theorem]) -> Theorem:
        """Run the steps. The last must prove exactly `statement`, from no hypothesis. `lemma` finds a cited ID."""
        if len(steps) > limits.STEPS:
            raise LimitError("read", f"a proof has more than {limits.STEPS} steps")
        self.steps.clear()
        try:
            with allowance(limits.WORK + limits.WORK_PER_ROW * (len(self.terms) + len(steps))):
                for row in steps:
                    self.steps.append(self._step(row, lemma))
        except RuleError as error:
            raise StepError(len(self.steps), error) from None
        if not self.steps or self.steps[-1].conclusion is not statement:
            raise RuleError("last step", "the proof does not end in the statement")
        if self.steps[-1].hypotheses:
            raise RuleError("last step", "a hypothesis is left over", next(iter(self.steps[-1].hypotheses)))
        return self.steps[-1]
