"""Bad input gets a message with its place and its cause, and never another exception."""

import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from certify.errors import InputError
from certify.kernel.types import PROP
from certify.syntax import latex, text
from certify.syntax.parser import parse_expression
from certify.syntax.scope import ClaimScope


def claim(written):
    return ClaimScope(["n"]).term(parse_expression(written), PROP)


CLAIMS = {
    "2x < 1": "`2*x`",
    "x(1 + y) < 1": "`x*(...)`",
    "a != b != c": "whether a and c differ",
    "(x < 1": "`(` is never closed",
    "x < 1)": "no bracket is open",
    "x <": "expected an expression",
    "": "nothing to read",
    "sqrt x < 1": "`sqrt(x)`",
    "sqr(x) < 1": "did you mean sqrt",
    "log(x, 2) < 1": "log(x)/log(b)",
    "max(x) < 1": "2 or more arguments",
    "x =< 1": "`<=`",
    "0,5 < x": "with a point",
    "x + 1": "a proposition is needed",
    "(x < 1) + 1 < 2": "`x < 1` is a proposition",
    "forall k in [k], true": "its own range",
    "x in [n]": "an integer is needed",
    "\u0445 < 1": "CYRILLIC SMALL LETTER HA",
    "\u03bf < 1": "OMICRON",
    "\u0391 < 1": "GREEK CAPITAL LETTER ALPHA",
    "x\u200b < 1": "ZERO WIDTH SPACE",
    "x\u202e < 1": "RIGHT-TO-LEFT OVERRIDE",
    "\u0661 < 2": "ARABIC-INDIC",
    "x \x1b[2J": "U+001B",
    "(fun f => f(f(x)))(exp) > 0": "on the spot",
}


@pytest.mark.parametrize(("written", "cause"), CLAIMS.items())
def test_a_bad_claim(written, cause):
    with pytest.raises(InputError, match=re.escape(cause)) as caught:
        claim(written)
    assert str(caught.value).isprintable()


PAST_A_LIMIT = {
    "length": "x" + " " * 100_000 + "< 1",
    "brackets": "(" * 5000 + "x" + ")" * 5000,
    "operators": "+".join("x" * 2000),
    "items": "(" + ",".join("x" * 2000) + ") == y",
    "chain": "<".join("x" * 2000),
    "digits": "1" * 5000,
    "exponent": "1e99999999999",
    "name": "x" * 300,
    "doubling": "0 < 1{" * 40 + "x < 1" + "} < 1" * 40,
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_past_a_limit(name):
    with pytest.raises(InputError, match="the limit of"):
        claim(PAST_A_LIMIT[name])


def test_deep_but_within_the_limits():
    term = claim("exp(" * 800 + "x" + ")" * 800 + " > " + "9" * 4000)
    assert claim(text.show(term)) is term


def test_a_type_cannot_be_too_deep(sources):
    with pytest.raises(InputError, match="the limit of"):
        sources.statement("let y = " + ("(" + "1, " * 800) * 30 + "1" + ")" * 30 + "\nshow true")


def test_aliases_cannot_grow_without_bound(sources):
    doubling = "".join(f"type t{i + 1}('a) = t{i}(t{i}('a))\n" for i in range(30))
    with pytest.raises(InputError, match="the limit of"):
        sources.read("type t0('a) = 'a * 'a\n" + doubling)


RECURSION = "define f(n : int) : int\n  recursion on n\n    case 0 = {}\n    case n + {} = {}"


@pytest.mark.parametrize(
    ("source", "place", "cause"),
    [
        ("theorm a\n  show true", "1", "did you mean theorem"),
        ("theorem Main\n  show true", "1", "lower-case"),
        ("import ../secret", "1", "a file of the library"),
        ("theorem a\n  for x : real", "1:1", "no `show`"),
        ("theorem a\n  asume true\n  show true", "2:3", "did you mean assume"),
        ("theorem a\n  show true\n  assume false", "3:3", "before `show`"),
        ("theorem a\n  show true\n  show false", "3:3", "only one `show`"),
        ("theorem a\n  for delta : real\n  show 0 < detla", "3:12", "did you mean delta"),
        ("theorem a\n  for x : real, x : int\n  show true", "2:17", "already has a variable"),
        ("theorem a\n  for h : histroy\n  show true", "2:11", "did you mean history"),
        ("theorem a\n  for h : history\n  show pulls(h, 1/2) > 0", "3:17", "an integer is needed"),
        ("theorem a\n  for x : 'a, y : 'b\n  show x == y", "3:13", "`y` is a value of type `'b`"),
        ("theorem a\n  show (1 < 2\n  note 2", "2:8", "never closed"),
        ("theorem a\n  show true\nproof\n    have true\n  have true", "5:3", "indentation"),
        ('theorem a "\x1b[2J"\n  show true', "1:12", "U+001B"),
        ("theorem a\n  show true # \u202e", "2:15", "RIGHT-TO-LEFT"),
        ("theorem a\n  show true\n  proof", "3:3", "no indentation"),
        ("postulate a\n  show true\nproof", "3", "after a theorem"),
        ("theorem a\n  show true\nproof\n  base", "4:3", "`induction`"),
        ("theorem a\n  show true\nproof\n  calc 1", "4:8", "no link"),
        ("theorem a\n  show true\nproof\n  calc 1 != 2", "4:3", "cannot be a link"),
        ("define log(x : real) : real = x", "1:31", "built in"),
        ("define f(x : real) : real = f(x)", "1:29", "unknown function `f`"),
        ("define f : prop = forall x y : 'a, x == y", "1:19", "hides a type variable"),
        ("type t = list('a)", "1:10", "exactly the parameters"),
        (RECURSION.format("f(0)", 1, 0), "3:14", "first case"),
        (RECURSION.format("n", 1, 0), "3:14", "unknown name `n`"),
        (RECURSION.format(0, 1, "f(n + 1)"), "4:18", "exactly `n`"),
        (RECURSION.format(0, 2, 0), "2:16", "exactly two cases"),
    ],
)
def test_a_bad_source(sources, source, place, cause):
    with pytest.raises(InputError, match=f"^test.cert:{place}: .*{re.escape(cause)}"):
        sources.read(source)


PIECES = re.findall(
    r"\S+",
    "x y n f 0 1 2.5 1e3 + - * / ^ ( ( ) ) [ ] { } 1{ , : ~ | < <= == = != -> <-> => := and or not in if then else "
    "forall exists fun sum E Pr integral sqrt max abs fst append pulls point real int list history 'a √ ² − π \\ \" # "
    "by with calc have case step base let for assume show take obtain induction recursion on define theorem proof _",
)
SAMPLE = """define f(h : history, n : int) : real "t"
  recursion on h
    case [] = n^2
    case append(h, (a, x)) = f(h, n - 1) + 1{a == n}*x
type t('a) = list('a) -> prop
theorem a.b "t"
  for n : int, P : law(real), i in [n]
  assume p: 0 < n <= 3, forall (x : real) y, x in support(P) -> max(x, y) >= 0
  let g(x : real) = E[y ~ P] abs(x - y)
  show sum j in [n], g(j) >= (if n == 1 then fst((1, [2])) else 0.5)
proof
  obtain x with q: x > 0 by a.c(1, _, f := fun z => z)
  induction n from 1
  step y
    calc 1 < 2 by q
      <= 3
"""
fuzzed = settings(max_examples=700, derandomize=True, database=None, deadline=None)


@fuzzed
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=9))
def test_any_claim_is_read_or_refused(pieces):
    with suppress(InputError):
        term = claim(" ".join(pieces))
        assert term.type is PROP
        assert latex.show(term)


@fuzzed
@given(
    st.lists(
        st.tuples(st.integers(0, 999), st.integers(0, 2), st.sampled_from([*PIECES, "", "\n", "\n  "])), max_size=2
    )
)
def test_any_edit_of_a_source_is_read_or_refused(shared_sources, edits):
    pieces = re.findall(r"\w+|\n *|[^\w\s]+| ", SAMPLE)
    for place, removed, inserted in edits:
        place %= len(pieces)
        pieces[place : place + removed] = [inserted]
    try:
        type(shared_sources)().read("".join(pieces))
    except InputError as error:
        assert edits
        assert error.file == "test.cert"
        assert error.line >= 1
