"""Printing a random well-typed term and reading it again gives the same term."""

import random
import re

from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from certify.kernel import symbols as s
from certify.kernel.definitions import define
from certify.kernel.terms import Symbol, app, binder, const, lam, number, var
from certify.kernel.types import INT, PROP, REAL, function, make_type, match_type, substitute_type
from certify.syntax import latex, text
from certify.syntax.parser import parse_expression

HISTORY = make_type("list", make_type("pair", INT, REAL))
TYPES = [REAL, REAL, INT, INT, PROP, HISTORY, make_type("pair", INT, REAL), function(INT, REAL), make_type("'a")]
# Hints that clash with each other, with symbols and with keywords, and some that cannot be typed at all.
HINTS = ["x", "x", "i", "k", "sum", "E", "pi", "in", "if", "gap", "Δ", "Delta", "x!1", "", "(a, x)", "_", "a b", "%$"]
ORDERED = [s.ADD, s.SUB, s.MUL, s.NEG, s.MIN, s.MAX, s.ABS, s.POW, s.LE, s.LT, s.GE, s.GT]


class Generator:
    """Builds terms with the kernel alone, so that it knows nothing of the notation."""

    def __init__(self, rng, sources):
        self.rng = rng
        self.symbols = [*s.BUILT_IN.values(), *(v for v in sources.names.values() if isinstance(v, Symbol))]
        self.symbols += [s.TO_REAL, s.AND, s.IMPLIES, s.LE, s.IF] * 2

    def function(self, domain, variables, body):
        variable = var(f"v{len(variables)}", domain)
        made = lam(variable, body([*variables, variable]))
        return binder(domain, made.body, self.rng.choice(HINTS)) if hasattr(made, "body") else made

    def leaf(self, type, variables):
        fitting = [v for v in variables if v.type is type]
        if fitting and self.rng.random() < 0.75:
            return self.rng.choice(fitting)
        if type in (INT, REAL):
            return number(
                self.rng.choice([0, 0, 1, 1, 2, 10**12] + [fmpq(1, 4), fmpq(3, 10**9)] * (type is REAL)), type
            )
        if type is PROP:
            return s.TRUE
        if type.name == "fun":
            return self.function(type.args[0], variables, lambda inner: self.leaf(type.args[1], inner))
        if type.name == "pair":
            return s.PAIR(*[self.leaf(arg, variables) for arg in type.args])
        return const(s.NIL, type) if type.name == "list" else s.CHOOSE(self.leaf(function(type, PROP), variables))

    def term(self, type, variables, depth):
        if depth == 0 or self.rng.random() < 0.1:
            return self.leaf(type, variables)
        if type.name == "fun" and self.rng.random() < 0.8:
            return self.function(type.args[0], variables, lambda inner: self.term(type.args[1], inner, depth - 1))
        if type is PROP and self.rng.random() < 0.15:
            return self.bounded(variables, depth)
        while True:
            head = self.rng.choice(self.symbols + variables)
            domains, result, found = [], head.type, {}
            while result.name == "fun" and self.rng.random() < 0.97:
                domains.append(result.args[0])
                result = result.args[1]
            if not isinstance(head, Symbol):
                if result is type:
                    break
            elif match_type(result, type, found):
                for unknown in sorted(head.type.variables - set(found), key=repr):
                    found[unknown] = self.rng.choice(TYPES)
                if head not in ORDERED or set(found.values()) <= {INT, REAL}:
                    head = const(head, substitute_type(head.type, found))
                    break
        return app(head, *[self.term(substitute_type(domain, found), variables, depth - 1) for domain in domains])

    def bounded(self, variables, depth):
        type = self.rng.choice([INT, REAL])
        quantifier, joint = self.rng.choice([(s.FORALL, s.IMPLIES), (s.EXISTS, s.AND)])

        def body(inner):
            low = number(0, type) if self.rng.random() < 0.7 else self.term(type, inner, 1)
            inside = s.AND(s.LE(low, inner[-1]), s.LT(inner[-1], self.term(type, inner, 1)))
            return joint(inside, self.term(PROP, inner, depth - 1))

        return quantifier(self.function(type, variables, body))

    def statement(self, variables=()):
        if len(variables) < 4:
            return s.FORALL(self.function(self.rng.choice(TYPES), list(variables), self.statement))
        claim = self.term(PROP, variables, self.rng.randint(1, 4))
        if self.rng.random() < 0.3:
            return s.IMPLIES(s.EQ(variables[-1], self.term(variables[-1].type, variables[:-1], 2)), claim)
        return claim


seeds = given(seed=st.integers(0, 2**32))
seeded = settings(max_examples=600, derandomize=True, database=None, deadline=None)


@seeded
@seeds
def test_a_statement_reads_back(shared_sources, seed):
    term = Generator(random.Random(seed), shared_sources).statement()
    assert shared_sources.scope.term(parse_expression(text.show(term))) is term
    stated = shared_sources.statement(text.statement(term))
    assert stated.term is term
    assert shared_sources.statement(text.statement(stated)).term is term


@seeded
@seeds
def test_a_definition_reads_back(shared_sources, seed):
    generator = Generator(random.Random(seed), shared_sources)
    type = generator.rng.choice(TYPES)
    symbol = define("made", generator.term(function(make_type("'a"), INT, type), [], 4))
    assert shared_sources.read(text.definition(symbol)) is symbol
    del shared_sources.names["made"]


@settings(seeded, max_examples=200)
@seeds
def test_latex_is_balanced_ascii_whatever_the_names(shared_sources, seed):
    printed = latex.statement(Generator(random.Random(seed), shared_sources).statement())
    bare = re.sub(r"\\[\\{}]", "", printed)
    assert printed.isascii()
    assert not set("$%#") & set(printed)
    assert bare.count("{") == bare.count("}")
    assert printed.count(r"\left") == printed.count(r"\right")
