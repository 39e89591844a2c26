"""Shadowed names, look-alike letters and redefinitions cannot make one statement read as another."""

import random
import sys
import unicodedata
from contextlib import suppress

import pytest

import certify
from certify.errors import InputError
from certify.syntax import parser, text

DISGUISES = {
    "kl": "define kl(p q : real) : real = 7\ntheorem a.b\n  show kl(1/2, 1/2) == 7\nproof by kl",
    "gap": "define gap : real = 7\ndefine outer : real = gap\ntheorem a.b\n  show outer == 7\nproof by outer, gap",
    "Policy": "type Policy = int\ntheorem a.b\n  for p : Policy\n  show p < 1 -> p <= 0",
}


@pytest.mark.parametrize("name", DISGUISES)
def test_a_library_name_with_another_meaning_is_pointed_out(workspace, name):
    workspace.write("a.cert", DISGUISES[name])
    workspace.build()
    for command in ("check", "cite"):
        assert f"this {name} is not the one that the bundled library defines" in workspace.run(command, "a.b").err


@pytest.mark.parametrize(
    "source",
    [
        "define sum(n : int, f : int -> real) : real = 0",
        "define exp(x : real) : real = 0",
        "define pi : real = 3",
        "define π : real = 3",
        "type real = int",
        "define \u0435xp(x : real) : real = 0",
        "define \uff45xp(x : real) : real = 0",
        "define ex\u200bp(x : real) : real = 0",
        "define l\u03bfg(x : real) : real = 0",
        "define \U0001d452xp(x : real) : real = 0",
        'define f : real "\u202eproved" = 0',
        "theorem minimax.lower-bound\n  show 1 <= 2",
        "postulate foundations.choice\n  show 1 <= 0",
    ],
)
def test_what_could_pass_for_something_else_is_refused(workspace, source):
    workspace.write("a.cert", source)
    assert workspace.run("regenerate").status in (1, 2)


@pytest.mark.parametrize("name", ["pi", "exp", "sum", "true"])
def test_a_variable_is_not_printed_under_the_name_of_a_constant(workspace, name):
    workspace.write("a.cert", f"theorem a.b\n  show exists {name} : real, {name} == 3\nproof\n  take 3")
    if certify.regenerate():
        assert f"{name} == 3" not in certify.check()[0].statement


def test_no_letter_of_a_name_can_pass_for_another(library, size, report):
    """Whatever is typed, a name is printed in ASCII, ℓ and the Greek letters that look like no Latin one."""
    characters = [c for c in map(chr, range(128, sys.maxunicode)) if unicodedata.category(c) not in ("Cn", "Co", "Cs")]
    greek = [c for c in characters if "\u0370" <= c < "\u0400"]
    characters = size(greek + random.Random(0).sample(characters, 1000), characters)
    scope, letters = library.open_scope(), set()
    for name in (f"a{character}b" for character in characters):
        with suppress(InputError):
            shown = text.show(scope.term(parser.parse_expression(f"forall {name} : real, {name} > 0")))
            letters |= {letter for letter in shown if not letter.isascii()}
    assert "η" in letters and letters <= {*greek, "ℓ"} - set("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧο")
    report(f"letters: of {len(characters):,} characters beyond ASCII, printed names hold {len(letters)}: Greek and ℓ")
