"""From the texts of a request to a claim."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from certify.errors import InputError, suggestion
from certify.kernel import symbols as s
from certify.kernel.terms import Symbol, Term, Var, lam, subterms, var
from certify.kernel.types import INT, PROP, REAL
from certify.library import Library
from certify.provers.claims.claim import Claim, Let
from certify.provers.claims.evaluation import leaves
from certify.provers.claims.result import Request
from certify.syntax import characters
from certify.syntax.parser import parse_expression
from certify.syntax.scope import BUILT_IN, Alias, ClaimScope, Scope
from certify.syntax.tree import Expression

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
        assumptions = [self._proposition("assumption", text) for text in request.assumptions]
        self.claim = Claim(self._lets, assumptions, self._proposition("claim", request.claim))
        self._check()

    def _parse(self, text: str, several: bool = False) -> Expression:
        if not (self._request.latex or _LATEX.search(text)):
            return parse_expression(text)
        from certify.syntax.manuscript import to_plain

        plain = to_plain(text, self._functions, several)
        with _reading("plain form", plain):
            return parse_expression(plain)

    def _name(self, text: str) -> str:
        with _reading("name", text):
            node = self._parse(text) if self._request.latex or _LATEX.search(text) else None
        name = characters.spelling(node.name if node and node.kind == "name" else text)
        if not characters.is_name(name) or name == "pi":
            raise InputError(f"{text!r} is not the name of a variable")
        return name

    def _proposition(self, what: str, text: str) -> Term:
        with _reading(what, text):
            return self._scope.term(self._parse(text, what == "assumption"), PROP)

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
        written = [*claim.assumptions, *[value for _, value in claim.lets], claim.conclusion]
        for leaf in leaves(*map(claim.expanded, written)):
            if not isinstance(leaf, Var):
                what = "a quantifier" if leaf.symbol in (s.FORALL, s.EXISTS) else f"`{leaf.symbol or 'a function'}`"
                raise InputError(f"{what} is beyond a claim about numbers; state a theorem in a .cert file instead")
        names = {term.name for term in subterms(*written) if isinstance(term, Var)}
        if len(names) > _VARIABLES:
            raise InputError(f"there are more variables than the limit of {_VARIABLES}")
        for letter, name in characters.GREEK.items():
            if {letter, name} <= names:
                raise InputError(f"`{letter}` and `{name}` would be different variables; use one spelling")

    def variable(self, text: str) -> Var:
        """The claim's variable of that name."""
        name, known = self._name(text), {variable.name: variable for variable in self.claim.variables}
        if name not in known:
            raise InputError(f"the claim has no variable `{name}`{suggestion(name, known)}")
        return known[name]

    def unused_ints(self) -> list[str]:
        used = [*self.claim.variables, *[variable for variable, _ in self.claim.lets]]
        return [name for name in dict.fromkeys(self._ints) if all(name != variable.name for variable in used)]
