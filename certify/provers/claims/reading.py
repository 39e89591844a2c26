"""From the texts of a request to a claim."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from typing import TypeVar

from certify.errors import InputError, suggestion
from certify.kernel import symbols as s
from certify.kernel.terms import Symbol, Var, lam, subterms, var
from certify.kernel.types import INT, PROP, REAL
from certify.library import Library
from certify.provers.claims.claim import Claim, Let
from certify.provers.claims.evaluation import leaves
from certify.provers.claims.result import ProveResult, Request
from certify.syntax import characters
from certify.syntax.parser import parse_expression, parse_expressions
from certify.syntax.scope import BUILT_IN, Alias, ClaimScope, Scope
from certify.syntax.tree import Expression

_T = TypeVar("_T")
_VARIABLES = 100
_FORMULAS = 200
_LATEX = re.compile(r"[\\$]|(?<!\b1)\{")  # `1{x > 0}` is the plain syntax for an indicator


@cache
def _library_scope() -> Scope:
    return Library.bundled().open_scope()


def _lookup(name: str) -> Symbol | Alias | None:
    return _library_scope().lookup(name)


@contextmanager
def _reading(what: str, text: str) -> Iterator[None]:
    """Say in which formula an error lies."""
    try:
        yield
    except InputError as error:
        shown = text if len(text) <= 60 else f"{text[:57]}..."
        raise InputError(f"in the {what} `{shown}`: {error}") from None


def _refuse_shared_bounds(parts: list[Expression]) -> None:
    """On paper, `0 < p, q < 1` is either two inequalities or four."""
    for before, following in pairwise(parts):
        after = following.args[0] if following.kind == "and" else following
        if before.kind == after.kind == "chain" and {before.name, after.name} <= {"<", "<="}:
            (low, x), (y, _) = before.args, after.args
            if low.kind != "name" and x.kind == y.kind == "name" and x.name != y.name:
                raise x.error(f"the bounds may be meant for both `{x.name}` and `{y.name}`; assume each on its own")


def _spread(parts: list[Expression]) -> Iterator[Expression]:
    """The assumptions in a list, where names may share what follows them, as in `a, b > 0`."""
    names: list[Expression] = []
    for part in parts:
        if part.kind == "name" and part is not parts[-1] and part.name not in BUILT_IN:
            names.append(part)
            continue
        if names and part.kind in ("chain", "in") and part.args[0].kind == "name":
            names = [part.beside(part.kind, part.name, name, *part.args[1:]) for name in names]
        yield from (*names, part)
        names = []


class Reader:
    """Reads the formulas of one request."""

    def __init__(self, request: Request) -> None:
        if len(request.assumptions) + len(request.lets) > _FORMULAS:
            raise InputError(f"there are more assumptions and lets than the limit of {_FORMULAS}")
        self._request = request
        self._functions: list[str] = []
        self._ints = [self._name(name) for name in (*request.ints, *filter(None, [request.start]))]
        self._scope: Scope = ClaimScope(self._ints, _lookup)
        self._scope.names = lambda: _library_scope().names()
        self._lets: list[Let] = []
        for text in request.lets:
            with _reading("let", text):
                self._let(text)
        assumptions = []
        for text in request.assumptions:
            with _reading("assumption", text):
                parts = list(_spread(self._read(text, parse_expressions, several=True)))
                _refuse_shared_bounds(parts)
                assumptions += [self._scope.term(part, PROP) for part in parts]
        with _reading("claim", request.claim):
            conclusion = self._scope.term(self._parse(request.claim), PROP)
        self.claim = Claim(self._lets, assumptions, conclusion)
        self._check()

    def _parse(self, text: str) -> Expression:
        return self._read(text, parse_expression, several=False)

    def _read(self, text: str, parse: Callable[[str], _T], *, several: bool) -> _T:
        if not (self._request.latex or _LATEX.search(text)):
            return parse(text)
        from certify.syntax.manuscript import to_plain

        plain = to_plain(text, self._functions, several)
        with _reading("plain form", plain):
            return parse(plain)

    def _name(self, text: str) -> str:
        with _reading("name", text):
            node = self._parse(text) if self._request.latex or _LATEX.search(text) else None
        name = characters.spelling(node.name if node and node.kind == "name" else text)
        if not characters.is_name(name) or name == "pi":
            raise InputError(f"{text!r} is not the name of a variable")
        return name

    def _let(self, text: str) -> None:
        if head := re.match(r"[\s$]*\\?([^\W\d]\w*)\s*(\\left)?\(", text):
            self._functions.append(head[1])
        node = self._parse(text)
        target = node.args[0] if node.kind == "chain" and node.name in ("=", "==") else node
        names = list(target.args) if target.kind == "call" else [target]
        if target is node or any(name.kind != "name" for name in names):
            raise InputError("expected `name = term` or `f(x, y) = term`")
        name, *parameters = (name.name for name in names)
        if name in BUILT_IN or name in self._scope.locals:
            raise InputError(f"`{name}` already has a meaning")
        scope, bound = self._scope, [var(p, INT if p in self._ints else REAL) for p in parameters]
        if captured := [p for p in bound if any(p in known.free for known in scope.locals.values())]:
            raise InputError(f"`{captured[0].name}` is in use already; give the parameter another name")
        for parameter in bound:
            scope = scope.bind(parameter.name, parameter)
        value = scope.term(node.args[1], INT if name in self._ints else REAL)
        earlier = [value, *[term for _, term in self._lets], *self._scope.locals.values()]
        if any(variable.name == name for term in earlier for variable in term.free):
            raise InputError(f"`{name}` is used before it is defined")
        for parameter in reversed(bound):
            if parameter not in value.free:
                raise InputError(f"the parameter `{parameter.name}` is repeated or does not occur in the term")
            value = lam(parameter, value)
        if not bound:
            self._lets.append((var(name, value.type), value))
        self._scope = self._scope.bind(name, value if bound else self._lets[-1][0])

    def _check(self) -> None:
        claim = self.claim
        for leaf in leaves(*map(claim.expanded, claim.written)):
            if not isinstance(leaf, Var):
                what = "a quantifier" if leaf.symbol in (s.FORALL, s.EXISTS) else f"`{leaf.symbol or 'a function'}`"
                raise InputError(f"{what} is beyond a claim about numbers; state a theorem in a .cert file instead")
        names = {term.name for term in subterms(*claim.written) if isinstance(term, Var)}
        if len(names) > _VARIABLES:
            raise InputError(f"there are more variables than the limit of {_VARIABLES}")
        for letter, name in characters.GREEK.items():
            if {letter, name} <= {*names, *self._scope.locals}:
                raise InputError(f"`{letter}` and `{name}` would be different variables; use one spelling")

    def variable(self, text: str) -> Var:
        """The claim's variable of that name."""
        name, known = self._name(text), {variable.name: variable for variable in self.claim.variables}
        if name not in known:
            raise InputError(f"the claim has no variable `{name}`{suggestion(name, known)}")
        return known[name]

    def slips(self, answer: ProveResult) -> list[str]:
        """Notes on what may have been meant otherwise than it was read."""
        claim = self.claim
        free, named = ([variable.name for variable in some] for some in (claim.variables, dict(claim.lets)))
        used = {variable.name for term in claim.written for variable in term.free}
        notes = [
            f"{name} is declared an integer but does not occur"
            for name in dict.fromkeys(self._ints)
            if name not in (*free, *named)
        ]
        notes += [f"{name} is named by a let but does not occur" for name in named if name not in used]
        if not answer and "e" in free:
            notes.append("e is a variable here; Euler's number is exp(1)")
        return notes
