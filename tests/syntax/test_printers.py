"""What the printers show."""

import pytest
from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.definitions import define
from certify.kernel.terms import Symbol, bound, number, var
from certify.kernel.types import INT, REAL
from certify.syntax import latex, text
from certify.syntax.parser import parse_expression
from certify.syntax.scope import ClaimScope


@pytest.mark.parametrize(
    "lines",
    [
        "for T k : int, mu : int -> real\nassume T >= 1, enough: k >= 2\nlet eta = sqrt(2/T)\nshow (k - 1)/T <= eta",
        "for k : int, i in [k], x in [0, 1)\nshow forall j in [k], exists y : real, -x^2 <= y < j",
        "for P : law(history)\nassume forall h in support(P), pulls(h, 0) > 0\nshow E[h ~ P] pulls(h, 1) + 1 > 0",
        "for P : law(real), c : real\nshow Pr[x ~ P] (x > c)*c <= E[x ~ P] 1{x != c}",
        "for n : int, f : int -> real\nshow (sum t in [n], f(t)) + 1 <= 2*sum t in [n], f(t)^2",
        "for m n : int\nshow real(m^n) == real(m)^n",
        "for x : real\nlet f(y : real) = x + y\nshow f(0.25) <= x^(2 : real) - (-1e-9)",
        "for x : real\nassume x == 2\nshow x > 0",
    ],
)
def test_a_statement_prints_as_written(sources, lines):
    assert text.statement(sources.statement(lines)) == lines


def test_a_definition_prints_in_case_form(sources):
    assert text.definition(sources.names["pulls"]) == (
        "define pulls(h : history, i : int) : int\n"
        "  recursion on h\n"
        "    case [] = 0\n"
        "    case append(h, (a, x)) = pulls(h, i) + 1{a == i}"
    )


def test_every_definition_reads_back(sources):
    symbols = [symbol for symbol in sources.names.values() if isinstance(symbol, Symbol)]
    assert [sources.read(text.definition(symbol)) for symbol in symbols] == symbols


def test_names_survive_a_later_statement_with_the_same_term(sources):
    first = sources.statement("show forall a : real, a^2 >= 0")
    sources.statement("show forall b : real, b^2 >= 0")
    assert text.statement(first) == "show forall a : real, a^2 >= 0"


def test_no_name_is_shadowed(sources):
    stated = sources.statement("for pi gap a : real\nshow forall a : int, pi > gap + a")
    assert text.statement(stated) == "for pi' gap' a : real\nshow forall a' : int, pi' > gap' + a'"


def test_different_things_get_different_names():
    x = var("x", REAL)
    assert text.show(s.LT(x, s.TO_REAL(var("x", INT)))) == "x < x'"
    assert text.show(s.EQ(define("log", s.SQRT())(x), s.LOG(x))) == "log'(x) == log(x)"
    assert text.show(s.LT(define("c", number(1))(), define("c", number(2))())) == "c < c'"


def test_every_type_is_shown_where_the_plain_form_would_be_misread(sources):
    sources.read("define same(x y : 'a) : prop = x == y")
    stated = sources.statement("for m n : int\nshow same(n, (m^n : int))")
    assert sources.statement(text.statement(stated)).term is stated.term


def test_terms_that_no_source_holds():
    term = s.LE(s.POW(number(fmpq(-1, 3)), number(-2, INT)), s.MUL(var("h!\x1b1", REAL), bound(0, REAL)))
    assert text.show(term) == "(-(1/3))^(-2) <= h1*outer_0"


@pytest.mark.parametrize(
    ("written", "typeset"),
    [
        ("sqrt(2*log(k)/(n*k))", r"\sqrt{\frac{2 \log(k)}{n k}}"),
        ("Δ_1*mu_hat_i + eta_star", r"\Delta_{1} \hat{\mu}_{i} + \eta^{*}"),
        ("(x/2)^2*3", r"\left(\frac{x}{2}\right)^{2} \cdot 3"),
        ("2*(1/3)", r"2 \cdot \frac{1}{3}"),
        ("x - (y - 1)", "x - (y - 1)"),
        ("(-x)^2 - x^(2/3)", "(-x)^{2} - x^{2/3}"),
        ("exp(-x) + e^x", r"\mathrm{e}^{-x} + e^{x}"),
        ("log(x)^2*regret", r"(\log(x))^{2} \cdot \mathit{regret}"),
        ("Delta + Δ", r"\Delta + \Delta'"),
        ("(sum i in [n + 1], i)*x", r"\left(\sum_{i=0}^{n} i\right) x"),
        ("E[y ~ point(x)] abs(y)", r"\mathbb{E}_{y \sim \mathrm{point}(x)}[|y|]"),
        ("forall i in [k], i >= 0", r"\forall i \in \{0, \dots, k - 1\} :\; i \geq 0"),
    ],
)
def test_latex(sources, written, typeset):
    assert latex.show(ClaimScope(["k", "n"], sources.names.get).term(parse_expression(written))) == typeset


def test_latex_links_defined_symbols_only(sources):
    term = sources.scope.term(parse_expression("gap(1, log(2))"))
    linked = latex.show(term, link=lambda symbol, shown: rf"\href{{{symbol.name}}}{{{shown}}}")
    assert linked == r"\href{gap}{\mathrm{gap}}(1, \log(2))"


def test_a_type_is_shown_by_an_alias_only_where_it_was_written_so(sources):
    sources.read("type policy = history -> int -> real")
    lines = "for p : policy, cost : history -> int -> real\nshow p == cost"
    assert text.statement(sources.statement(lines)) == lines


def test_latex_gives_each_part_of_a_long_conclusion_a_line(sources):
    stated = sources.statement("for x : real\nshow " + " and ".join(f"gap(x, {i}) <= x + {i}" for i in range(9)))
    assert [kind for kind, _ in latex.clauses(stated)] == ["for"] + 9 * ["show"]
