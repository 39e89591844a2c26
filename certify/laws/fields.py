"""Checked reading of the values in an instance, with errors that name the field and its line."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Set
from functools import partial
from numbers import Rational
from typing import Any, NamedTuple, NoReturn, TypeVar

from flint import fmpq, fmpz

from certify.errors import InputError, harmless, suggestion
from certify.laws.reals import Exact, NoValue, Real, Undecided, ball, compare, sign, total

MAX_DIGITS = 10_000
_RATIONAL = re.compile(
    r" *([+-]?)(?:([0-9]+) */ *([0-9]+)|(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?[0-9]+))?) *"
)
_T = TypeVar("_T")


class Origin(NamedTuple):
    """The TOML text that an instance came from, and where that text starts."""

    text: str = ""
    file: str | None = None
    first_line: int = 1

    def line_of(self, path: tuple[str | int, ...]) -> int | None:
        """The line of the innermost key of `path` that can be found."""
        found, position = None, 0
        for key in path:
            pattern = re.compile(rf"(?m)(?:^[ \t]*\[?|[{{,.])[ \t]*[\"']?({re.escape(str(key))})[\"']?[ \t]*[=.\]]")
            if isinstance(key, str) and (match := pattern.search(self.text, position)):
                found = position = match.start(1)
        return None if found is None else self.first_line + self.text.count("\n", 0, found)


def nearest(word: str, candidates: Collection[str]) -> str:
    """The end of a message: names the closest candidate, or all of them if none is close."""
    return suggestion(word, candidates) or "; expected one of " + ", ".join(candidates)


def show(number: Exact) -> str:
    """A number, short enough for a message."""
    return str(number) if isinstance(number, fmpq) and number.height_bits() < 200 else ball(number).str(12, False)


class Field:
    """One value of an instance, at `path`."""

    def __init__(self, value: Any, path: tuple[str | int, ...] = (), origin: Origin | None = None) -> None:
        self.value, self.path, self.origin = value, path, origin or Origin()

    def fail(self, cause: str) -> NoReturn:
        """Raise the error for this field."""
        name = "".join(f"[{key}]" if isinstance(key, int) else f".{harmless(str(key))}" for key in self.path)[1:]
        raise InputError(f"{name}: {cause}" if name else cause, self.origin.file, self.origin.line_of(self.path))

    def line(self) -> int | None:
        """The line of this very value if it is a string that can be found, and otherwise that of its key."""
        line = self.origin.line_of(self.path)
        if line is not None and isinstance(self.value, str):
            following = self.origin.text.split("\n")[line - self.origin.first_line :]
            line += next((i for i, text in enumerate(following) if f'"{self.value}"' in text), 0)
        return line

    def __contains__(self, key: str) -> bool:
        return key in self._mapping()

    def __getitem__(self, key: str) -> Field:
        if key not in self:
            self.fail(f"the key `{key}` is missing")
        return Field(self.value[key], (*self.path, key), self.origin)

    def _mapping(self) -> Mapping[str, Any]:
        if not isinstance(self.value, Mapping):
            self.fail("expected a table of keys")
        return self.value

    def names(self) -> list[str]:
        """The keys of a table."""
        return list(self._mapping())

    def allow(self, keys: Collection[str]) -> None:
        """Refuse any other key."""
        for key in self._mapping():
            if key not in keys:
                self[key].fail(f"unknown key{nearest(str(key), keys)}")

    def choice(self, options: Collection[str]) -> str:
        """One of the strings `options`."""
        if not isinstance(self.value, str) or self.value not in options:
            self.fail(f"unknown value {self.value!a:.60}{nearest(str(self.value), options)}")
        return self.value

    def boolean(self) -> bool:
        """`true` or `false`."""
        if not isinstance(self.value, bool):
            self.fail("expected true or false")
        return self.value

    def text(self) -> str:
        """The value as the text of an expression. A float is read as it prints."""
        if isinstance(self.value, str):
            return self.value
        if isinstance(self.value, Rational) and not isinstance(self.value, bool):  # `str` stops at 4,300 digits.
            return str(fmpq(int(self.value.numerator), int(self.value.denominator)))
        if isinstance(self.value, bool) or not (isinstance(self.value, fmpq) or hasattr(self.value, "__float__")):
            self.fail('expected a number, or an expression in quotes such as "1/3"')
        return str(self.value)

    def rational(self) -> fmpq | None:
        """The value, if it is written as a plain fraction or decimal."""
        text = self.text()
        if not (match := _RATIONAL.fullmatch(text)):
            if text.lstrip("+-") in ("inf", "nan"):
                self.fail("expected a finite number")
            return None
        minus, numerator, denominator, whole, decimals, exponent = match.groups("")
        if len(text) > MAX_DIGITS or abs(fmpz(exponent.lstrip("+") or 0)) > MAX_DIGITS:
            self.fail(f"the number has more than {MAX_DIGITS:,} digits")
        if numerator and fmpz(denominator) == 0:
            self.fail("division by zero")
        if numerator:
            size = fmpq(fmpz(numerator), fmpz(denominator))
        else:
            size = fmpz(whole + decimals) * fmpq(10) ** (int(fmpz(exponent.lstrip("+") or 0)) - len(decimals))
        return -size if minus == "-" else size

    def attempt(self, compute: Callable[[], _T]) -> _T:
        """The result of `compute`, with any fault in an expression laid at this field."""
        try:
            return compute()
        except NoValue as error:
            self.fail(f"the expression has no value: {error}")
        except InputError as error:
            self.fail(error.cause)
        except Undecided as error:
            raise Undecided(f"{'.'.join(map(str, self.path))}: {error}") from None

    def number(self, least: int | None = None, most: int | None = None) -> Exact:
        """A closed expression, within the bounds given."""
        number: Exact | None = self.rational()
        if number is None:
            from certify.laws.expressions import closed

            text = self.text()
            number = self.attempt(lambda: closed(text))
        if isinstance(number, Real) and not (abs(ball(number)) < 10**MAX_DIGITS):
            self.fail("the number is too large, or too close to a singularity, to evaluate")
        for bound, outside, word in ((least, -1, "below"), (most, 1, "above")):
            if bound is None:
                continue
            side = self.attempt(partial(compare, number, bound))
            if side == outside:
                self.fail(f"{show(number)} is {word} {bound:,}")
            if side == 0:  # However it is written, a probability of 0 must be known to be 0.
                return fmpq(bound)
        return number

    def integer(self, least: int, most: int) -> int:
        """A whole number within bounds."""
        number = self.number()
        if not isinstance(number, fmpq) or number.q != 1 or not least <= number <= most:
            self.fail(f"expected a whole number from {least:,} to {most:,}, not {show(number)}")
        return int(number.p)

    def items(self, length: int | None = None) -> list[Field]:
        """The entries of a list that is not empty, and has `length` entries if that is given."""
        if isinstance(self.value, str | Mapping | Set) or not hasattr(self.value, "__len__"):
            self.fail("expected a list")
        if length is not None and len(self.value) != length:
            self.fail(f"expected {length} {'entry' if length == 1 else 'entries'}, found {len(self.value)}")
        if len(self.value) == 0:
            self.fail("the list is empty")
        return [Field(value, (*self.path, i), self.origin) for i, value in enumerate(self.value)]

    def rows(self, count: int | None = None) -> list[Field]:
        """The rows of a table, which are all as long as the first."""
        rows = self.items(count)
        width = len(rows[0].items())
        for row in rows:
            if len(row.items()) != width:
                row.fail(f"the table is ragged: this row has length {len(row.value)}, and the first {width}")
        return rows

    def numbers(self, least: int | None = None, most: int | None = None) -> tuple[Exact, ...]:
        """A list of numbers within bounds."""
        return tuple(item.number(least, most) for item in self.items())

    def distribution(self, length: int | None = None) -> tuple[Exact, ...]:
        """A list of probabilities that sum to 1."""
        chances = tuple(item.number(0, 1) for item in self.items(length))
        if self.attempt(lambda: sign(total(chances) - 1)):
            is_rounded = abs(ball(total(chances)) - 1) < 0.011
            advice = '; decimals are exact, so write a fraction such as "1/3"' if is_rounded else ""
            self.fail(f"the probabilities sum to {show(total(chances))}, not 1{advice}")
        return chances
