"""A small library for the tests of the source language."""

import pytest

from certify.syntax import blocks, parser
from certify.syntax.scope import Scope

DEFINITIONS = """\
type history = list(int * real)
type law('a) = (('a -> real) -> real) * ('a -> prop)

define E(P : law('a), f : 'a -> real) : real = fst(P)(f)
define support(P : law('a)) : 'a -> prop = snd(P)
define Pr(P : law('a), A : 'a -> prop) : real = E[x ~ P] 1{A(x)}
define point(x : 'a) : law('a) = (fun f => f(x), fun y => y == x)
define gap(m n : real) : real "The tuned gap" =
  sqrt(m/(4*n))

define sum(n : int, f : int -> real) : real
  recursion on n
    case 0 = 0
    case n + 1 = sum(n, f) + f(n)

define argmax(n : int, f : int -> real) : int
  recursion on n
    case 0 = 0
    case n + 1 = if f(n) > f(argmax(n, f)) then n else argmax(n, f)

define pulls(h : history, i : int) : int
  recursion on h
    case [] = 0
    case append(h, (a, x)) = pulls(h, i) + 1{a == i}

define run(p : history -> int -> real, n : int, f : history -> real) : real
  recursion on n
    case 0 = f([])
    case n + 1 = run(p, n, fun h => sum a in [2], p(h, a)*f(append(h, (a, 1))))
"""


class Sources:
    """Reads sources into one growing scope."""

    def __init__(self):
        self.names = {}
        self.scope = Scope(self.names.get, self.names.keys)
        self.read(DEFINITIONS)

    def read(self, text):
        """What the last block declares."""
        result = None
        for block in blocks.split(text, "test.cert"):
            result = parser.parse_declaration(block)
            if block.kind in ("type", "define"):
                result = self.names[block.name] = (self.scope.alias if block.kind == "type" else self.scope.define)(
                    result
                )
            elif block.kind in ("theorem", "axiom", "postulate"):
                result = self.scope.statement(result)
            parser.parse_proof(block)
        return result

    def statement(self, lines):
        return self.read("theorem t\n" + "".join(f"  {line}\n" for line in lines.split("\n")))


@pytest.fixture
def sources():
    return Sources()


@pytest.fixture(scope="session")
def shared_sources():
    """For tests that define nothing."""
    return Sources()
