"""Formulas in LaTeX, as they stand in a manuscript, rewritten in the plain syntax.

Where readers could take a formula in two ways, it is refused with the ways spelled out.
"""

import re
from collections.abc import Callable, Collection

from certify.errors import InputError, suggestion
from certify.syntax import characters, limits
from certify.syntax.manuscript_tokens import (
    ACCENTS,
    CLOSERS,
    END,
    FUNCTIONS,
    LETTERS,
    RELATIONS,
    UNSUPPORTED,
    WORDS,
    Token,
    tokenize,
)
from certify.syntax.tree import Source

_NESTING = 100
_FENCES = {"|": "abs", r"\lvert": "abs", r"\lfloor": "floor", r"\lceil": "ceil"}
_ORDERS = ("O", "o", "Omega", "Theta", "O_tilde")


def to_plain(text: str, functions: Collection[str] = (), several: bool = False) -> str:
    """The formula in the plain syntax. `functions` are the letters that name one; `several` allows a list."""
    source = Source(text)
    if len(text) > limits.CHARACTERS:
        raise InputError(f"the formula is longer than the limit of {limits.CHARACTERS:,} characters")
    return _Reader(source, functions).formula(several)


class _Reader:
    """Recursive descent. Each method gives plain text that is safe as an operand at its own level."""

    def __init__(self, source: Source, functions: Collection[str]) -> None:
        self._source, self._functions = source, functions
        self._tokens = tokenize(source)[::-1]
        self._open: list[str] = []

    @property
    def _next(self) -> str:
        return self._tokens[-1].text

    def _take(self) -> str:
        return self._tokens.pop().text if self._next != END else END

    def _accept(self, *texts: str) -> str | None:
        return self._take() if self._next in texts else None

    def _expect(self, *texts: str) -> str:
        if self._next not in texts:
            raise self._unexpected(" or ".join(f"`{text}`" for text in texts))
        return self._take()

    def _error(self, cause: str) -> InputError:
        return self._source.error(cause, self._tokens[-1].offset)

    def _unexpected(self, wanted: str) -> InputError:
        found = self._next
        if found in UNSUPPORTED:
            return self._error(f"`{found}` {UNSUPPORTED[found]}")
        known = [*FUNCTIONS, *LETTERS, *ACCENTS, *WORDS, *RELATIONS, *CLOSERS, *CLOSERS.values(), r"\frac", r"\sqrt"]
        if found[1:].isalpha() and found[0] == "\\" and found not in (*known, r"\in"):
            return self._error(f"unknown command `{found}`; expand your own macros{suggestion(found, known)}")
        return self._error(f"expected {wanted}, found {found if found == END else f'`{found}`'}")

    def formula(self, several: bool) -> str:
        parts = [self._relation()]
        while self._next == ",":
            if not several:
                raise self._error("a claim is one formula; give its conditions as assumptions")
            self._take()
            parts.append(self._relation())
        if self._next != END:
            raise self._unexpected("an operator or the end")
        return ", ".join(parts)

    def _relation(self) -> str:
        subjects = self._list(self._sum)
        if self._accept(r"\in"):
            closed = self._expect("[", "(") == "["
            low = None if self._infinity() else f"{self._sum()} {'<=' if closed else '<'} "
            self._expect(",")
            high = None if self._infinity() else self._sum()
            sign = "<=" if self._expect("]", ")") == "]" else "<"
            return " and ".join(f"{low or ''}{subject}{f' {sign} {high}' if high else ''}" for subject in subjects)
        rest = ""
        while self._next in RELATIONS:
            rest += f" {RELATIONS[self._take()]} {self._sum()}"
        if len(subjects) > 1 and not (rest and all(map(characters.is_name, subjects))):
            raise self._error("only a list of variables can share a relation, as in `a, b > 0`")
        return " and ".join(subject + rest for subject in subjects)

    def _infinity(self) -> bool:
        if self._next in ("+", "-") and self._tokens[-2].text == r"\infty":
            self._take()
        return self._accept(r"\infty") is not None

    def _list(self, item: Callable[[], str]) -> list[str]:
        items = [item()]
        while self._accept(","):
            items.append(item())
        return items

    def _sum(self) -> str:
        text = self._term()
        while sign := self._accept("+", "-"):
            text += f" {sign} {self._term()}"
        return text

    def _term(self) -> str:
        text = self._product()
        while sign := self._accept("*", "/"):
            text += sign + (self._product() if sign == "*" else self._signed())
            if sign == "/" and self._factor_follows():
                raise self._error(r"`a/bc` may mean a/(bc) or (a/b)c; add brackets or use \frac")
        return text

    def _signed(self) -> str:
        sign = self._accept("+", "-")
        return f"(-{self._power()})" if sign == "-" else self._power()

    def _product(self) -> str:
        text = last = self._signed()
        while self._factor_follows():
            if self._next[0].isdigit():
                raise self._error(r"a number follows a factor; write \cdot for a product, or braces as in x^{23}")
            fraction = self._next == r"\frac"
            before, last = last, self._power()
            if fraction and re.fullmatch(r"[-(]*[0-9]+\)?", before) and re.fullmatch(r"[0-9()/]+", last):
                raise self._error(r"`2\frac{1}{2}` may be a product or a mixed number; write \cdot or +")
            text += f"*{last}"
        return text

    def _factor_follows(self) -> bool:
        found = self._next
        if found == "|":
            return self._open[-1:] != ["|"]
        starts = (FUNCTIONS, LETTERS, ACCENTS, WORDS, CLOSERS, (r"\frac", r"\sqrt"))
        return found != END and (found[0].isalnum() or any(found in texts for texts in starts))

    def _power(self) -> str:
        base = self._atom()
        if not self._accept("^"):
            return "exp(1)" if base == "e" else base
        exponent = self._argument()
        if self._next == "^":
            raise self._error("a double superscript; use braces to say which power comes first")
        return f"exp({exponent})" if base == "e" else f"{base}^{exponent}"

    def _split_digit(self) -> None:
        """TeX takes one digit of a number as an argument."""
        text, offset = self._tokens[-1]
        if text[0].isdigit() and len(text) > 1:
            if text[1] == ".":
                raise self._error(f"TeX takes only the first digit of {text} here; put the number in braces")
            self._tokens[-1:] = [Token(text[1:], offset + 1), Token(text[0], offset)]

    def _argument(self) -> str:
        """A group in braces, or one token."""
        self._split_digit()
        if self._next in LETTERS or (len(self._next) == 1 and self._next.isalpha()):
            letter = self._letter()
            return "exp(1)" if letter == "e" else letter
        if self._next in CLOSERS and self._next != "{":
            raise self._error(f"TeX takes only `{self._next}` as the argument here; use braces")
        return self._atom()

    def _bracketed(self) -> list[str]:
        opener = self._take()
        self._open.append(opener)
        if len(self._open) > _NESTING:
            raise self._error(f"brackets are nested deeper than the limit of {_NESTING}")
        items = self._list(self._sum)
        self._expect(CLOSERS[opener])
        self._open.pop()
        return items

    def _atom(self) -> str:
        found = self._next
        if found[0].isdigit():
            return self._take()
        if found in CLOSERS:
            items = self._bracketed()
            if len(items) > 1:
                raise self._error(
                    r"a list in brackets is not a number; write a function's name as in \mathrm{kl}(p, q)"
                )
            if found in ("(", "[") and self._positive_part():
                return f"max({items[0]}, 0)"
            return f"{_FENCES.get(found, '')}({items[0]})"
        if self._accept(r"\frac"):
            return f"({self._argument()}/{self._argument()})"
        if self._accept(r"\sqrt"):
            degree = self._atom() if self._next == "[" else None
            return f"({self._argument()}^(1/{degree}))" if degree else f"sqrt({self._argument()})"
        if found in FUNCTIONS:
            return self._function(FUNCTIONS[self._take()])
        return self._variable()

    def _positive_part(self) -> bool:
        """Take the mark of `(x)_+` or `[x]^{+}`, if it is there."""
        mark = re.match(r"[_^](\+|\{\+\})", "".join(token.text for token in self._tokens[:-5:-1]))
        if mark:
            del self._tokens[-len(mark[0]) :]
        return mark is not None

    def _letter(self) -> str:
        if self._next in LETTERS:
            return LETTERS[self._take()]
        if len(self._next) != 1 or not self._next.isalpha():
            raise self._unexpected("a number, a variable or a bracket")
        return self._take()

    def _label(self) -> str:
        """A subscript or an upright word, as part of a name."""
        self._split_digit()
        if self._accept(*WORDS) or self._next == "{":
            self._expect("{")
            text = ""
            while not self._accept("}"):
                if self._next in ("+", "-", ",", "_"):
                    text += {"+": "_plus_", "-": "_minus_"}.get(self._take(), "_")
                else:
                    text += self._label()
            return text
        if self._next in FUNCTIONS or self._next[0].isdigit():
            return self._take().lstrip("\\")
        return "star" if self._accept("*", r"\star") else self._letter()

    def _variable(self) -> str:
        upright = self._next in WORDS
        if accent := self._accept(*ACCENTS):
            letter, mark, index = self._label().partition("_")  # \hat{\mu_i} is \hat{\mu}_i
            name = f"{letter}_{accent[1:].removeprefix('wide').removeprefix('math')}{mark}{index}"
        else:
            name = self._label() if upright else self._letter()
        if upright and f"\\{name}" in FUNCTIONS:
            return self._function(FUNCTIONS[f"\\{name}"])
        star = primes = ""
        while True:
            upcoming = "".join(token.text for token in self._tokens[:-9:-1])
            if self._accept("_"):
                name += f"_{self._label()}"
            elif self._accept("'"):
                primes += "'"
            elif re.match(r"\^(\*|\\star|\{\*\}|\{\\star\})", upcoming):
                self._take()
                star += f"_{self._label()}"
            elif re.match(r"\^\{\([a-z]([-+][0-9]+)?\)\}", upcoming):
                raise self._error("a superscript in brackets may be an index or a power; use a subscript for an index")
            else:
                break
        name += star + primes
        if self._next != "(":
            return name
        if name in self._functions or (upright and len(name) > 1):
            return f"{name}({', '.join(self._bracketed())})"
        if name in _ORDERS:
            raise self._error(rf"`{name}(...)` hides a constant; name the constant, or write \cdot for a product")
        lone = self._tokens[-3].text == ")" if len(self._tokens) > 2 else False
        at_a_round = "_" in name and re.match(r"\([a-z][-+][0-9]+\)", "".join(t.text for t in self._tokens[:-6:-1]))
        if lone or at_a_round or name in ("f", "g", "h"):
            raise self._error(rf"`{name}(...)` may be a function's value or a product; define `{name}`, or write \cdot")
        return name

    def _function(self, name: str) -> str:
        base = power = None
        while mark := self._accept("_", "^"):
            if mark == "^" and power is None:
                power = self._argument()
            elif mark == "_" and name == "log" and base is None:
                base = self._argument()
            else:
                raise self._error(f"`{name}` takes no such index in a claim")
        if power and "-" in power:
            raise self._error(f"`{name}^{{-1}}` may be an inverse or a reciprocal; write a fraction")
        if self._next in ("(", "[", "{", r"\{"):
            arguments = self._bracketed()
        else:
            arguments = [self._power()]
            if self._next == "/" or (self._factor_follows() and self._next not in FUNCTIONS):
                raise self._error(f"it is not clear where the argument of `{name}` ends; put it in brackets")
        text = f"{name}({', '.join(arguments)})"
        text = f"({text}/log({base}))" if base else text
        return f"({text}^{power})" if power else text
