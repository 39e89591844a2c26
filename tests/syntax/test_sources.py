"""Blocks, declarations and proofs, as typed and as saved by different editors."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from certify.kernel.definitions import unfold
from certify.syntax import blocks, parser, steps, table, text
from certify.syntax.parser import parse_expression

SOURCE = """\
# A comment
import probability/laws

theorem demo.two-step "A # in a title"  # a comment
  source "Someone (2020), Theorem 1"
  automatic simplify
  for k : int, step : real, f : int -> real
  assume k >= 1, positive: step > 0
  let eta = sqrt(2/k)
  show eta*step*
    (f(0) - 1)
    <= sum i in [k], f(i)
      + 1
proof
  let g(x : real) = x - 1
  have key: forall i in [k], f(i) >= 0
    fix i
    by other.first-lemma
  obtain i in [k] with small: f(i) <= 1 by some.lemma(k, _, f := fun j => f(j))
  case k == 1
    by key
  take 3, step
  induction on k from 1 generalizing f by key
  base by small
  step x
    suppose step < 0
  calc step
    >= 1 by key,
      small
    == eta
      have eta > 0

instance demo.small "Two arms"
  horizon = 10
  [policy]
    kind = "ucb1"
"""


def meaning(sources, source):
    """All that the theorem says, apart from columns."""
    block = blocks.split(source, "test.cert")[1]
    declaration = parser.parse_declaration(block)
    printed = text.statement(sources.scope.statement(declaration))
    return declaration.title, printed, repr(parser.parse_proof(block)), blocks.normalise(block.proof)


def test_blocks():
    found = blocks.split(SOURCE, "test.cert")
    assert [(block.kind, block.name, block.line) for block in found] == [
        ("import", "probability/laws", 2),
        ("theorem", "demo.two-step", 4),
        ("instance", "demo.small", 33),
    ]
    instance = parser.parse_declaration(found[2])
    assert (instance.body, instance.body_line) == ('horizon = 10\n[policy]\n  kind = "ucb1"\n', 34)


def test_a_broken_block_leaves_the_others():
    found = blocks.split("theorm a\n  show true\nproof\ntheorem b\n  show true\n", "test.cert")
    assert [block.kind for block in found] == ["error", "theorem"]


def test_a_statement(sources):
    declaration = parser.parse_declaration(blocks.split(SOURCE, "test.cert")[1])
    assert (declaration.title, declaration.automatic) == ("A # in a title", ("simplify",))
    statement = sources.scope.statement(declaration)
    assert statement.variables == ("k", "step", "f", "eta")
    assert statement.hypotheses == (None, "positive", None)
    assert statement.term is sources.scope.term(
        parse_expression(
            "forall (k : int) (s : real) (f : int -> real), k >= 1 -> s > 0 -> "
            "forall e, e == sqrt(2/k) -> e*s*(f(0) - 1) <= sum(k, f) + 1"
        )
    )


def test_a_proof():
    let, have, obtain, case, take, induction, calc = parser.parse_proof(blocks.split(SOURCE, "test.cert")[1])
    assert (let.name, let.value.kind) == ("g", "fun")
    assert have.proof == (steps.Fix(17, ("i",)), steps.By(18, (steps.Hint("other.first-lemma", 18),)))
    (hint,) = obtain.proof[0].hints
    assert (obtain.names, obtain.name, hint.positional[1], hint.named[0][0]) == (("i",), "small", None, "f")
    assert case.proof[0].hints[0].name == "key"
    assert [witness.name for witness in take.witnesses] == ["3", "step"]
    assert (induction.generalizing, induction.step_names, induction.base[0].line) == (("f",), ("x",), 24)
    assert isinstance(induction.step[0], steps.Suppose)
    assert [(link.relation, type(link.proof[0])) for link in calc.links] == [(">=", steps.By), ("==", steps.Have)]
    assert [(hint.name, hint.line) for hint in calc.links[0].proof[0].hints] == [("key", 28), ("small", 29)]


@pytest.mark.parametrize(
    "save",
    [
        lambda source: "\ufeff" + source,
        lambda source: source.replace("\n", "\r\n"),
        lambda source: source.replace("\n", "  \n"),
        lambda source: source.replace("  ", "\t"),
        lambda source: source.replace("    ", "\t"),
        lambda source: source.replace(" ", "\u00a0"),
        lambda source: source.replace("-", "\u2212"),
        lambda source: re.sub('"(.*?)"', r"“\1”", source),
    ],
)
def test_editors_make_no_difference(sources, save):
    assert meaning(sources, save(SOURCE)) == meaning(sources, SOURCE)


@pytest.mark.parametrize(
    ("call", "value"),
    [
        ("pulls([], 3)", "(0 : int)"),
        ("pulls([(2, 0.5)], 3)", "pulls([], 3) + 1{fst(((2 : int), 0.5)) == 3}"),
        ("sum(3, fun i => i)", "if (3 : int) <= 0 then 0 else (sum i in [3 - 1], i) + real(3 - 1)"),
    ],
)
def test_a_recursion_unfolds_as_written(sources, call, value):
    unfolded = unfold(sources.scope.term(parse_expression(call))).conclusion.args[1]
    assert unfolded is sources.scope.term(parse_expression(value))


@pytest.fixture
def folder(tmp_path):
    shutil.copy(Path(table.__file__).with_name("grammar.lark"), tmp_path)
    return tmp_path


def test_a_damaged_or_stale_table_is_rebuilt(folder):
    cache = folder / "__pycache__" / "grammar.table"
    cache.parent.mkdir()
    cache.write_bytes(b"\xdb")
    built = table.load(str(folder))
    assert table.load(str(folder)) == built
    grammar = folder / "grammar.lark"
    grammar.write_text(grammar.read_text(encoding="utf-8").replace('"take"', '"use"'), encoding="utf-8")
    assert any("use" in moves for moves in table.load(str(folder)).moves)


def test_the_table_needs_no_cache(folder):
    (folder / "__pycache__").write_text("a file, so that nothing can be stored here")
    assert set(table.load(str(folder)).starts) == set(table.STARTS)


def test_reading_a_statement_loads_nothing_slow():
    table.load()
    code = "import sys, certify.syntax.parser, certify.syntax.text; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"lark", "certify.syntax.steps"} & set(loaded)


def test_a_body_may_start_on_the_next_line(sources):
    one_line = sources.statement("for P : law(real)\nshow Pr[x ~ P] (x > 0) <= sum i in [2], 1")
    broken = sources.statement("for P : law(real)\nshow\n  Pr[x ~ P]\n  (x > 0) <= sum i\n  in [2],\n  1")
    assert broken.term is one_line.term


def test_the_proof_of_a_link_on_the_calc_line_may_be_deeper_than_the_next_link():
    (block,) = blocks.split("theorem t\n  show true\nproof\n  calc a == b\n      by p\n    <= c by q\n", "test.cert")
    (calc,) = parser.parse_proof(block)
    assert [(link.right.name, link.proof[0].hints[0].name) for link in calc.links] == [("b", "p"), ("c", "q")]
