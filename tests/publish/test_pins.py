"""A pin follows the meaning of a statement, and nothing else."""

import pytest

import certify
from certify.library import Library, records
from certify.publish.subjects import pin

SOURCE = """
define twice(x : real) : real = 2*x
define total(n : int, f : int -> real) : real
  recursion on n
    case 0 = 0
    case n + 1 = total(n, f) + twice(f(n))
define first(p : 'a * 'b) : 'a = fst(p)

postulate a.b "A title"
  for n : int, x y : real, u : 'a, v : 'b
  assume x >= 0.5
  show total(n, fun i => x) <= y and first((u, v)) == u
"""
INSTANCE = """
instance a.b "A title"
  horizon = 3
  claims = ["forall i in [k], expected_pulls(i) <= 2.5"]
  environment = { kind = "bernoulli", means = ["1/2", "3/5"] }
  policy = { kind = "exp3", eta = "sqrt(2)/3" }
"""


def pin_of(workspace, source, file="a.cert"):
    workspace.write(file, source)
    pinned = pin(records.load(Library.open(), "a.b"))
    (workspace.root / file).unlink()
    return pinned


def test_method_one_never_changes(workspace):
    assert pin_of(workspace, SOURCE) == "11d424a77ec9d75d2ce7a1f50a0dcfc063b5660d6"
    assert pin_of(workspace, INSTANCE) == "1579c8fec572147bdba5e41e2c5e32e3398541744"


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        (SOURCE, "x", "z"),
        (SOURCE, "'a", "'z"),
        (SOURCE, "twice", "double"),
        (SOURCE, "A title", "Another"),
        (SOURCE, "x >= 0.5", "(x  ≥  0.50)  # a half"),
        (SOURCE, "postulate", "theorem"),
        (SOURCE, "\n", "\r\n"),
        (INSTANCE, "i in [k], expected_pulls(i)", "j in [k],  expected_pulls( j )"),
        (INSTANCE, '"1/2"', "0.5"),
        (INSTANCE, "2.5", "2.50"),
        (INSTANCE, "sqrt(2)/3", "(sqrt(2)) / 3"),
    ],
    ids=lambda value: value[:12],
)
def test_it_survives(workspace, source, old, new):
    assert old in source
    assert pin_of(workspace, source.replace(old, new), "moved/b.cert") == pin_of(workspace, source)


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        (SOURCE, "2*x", "3*x"),
        (SOURCE, "case 0 = 0", "case 0 = 1"),
        (SOURCE, "f(n))", "f(n + 1))"),
        (SOURCE, ">= 0.5", "> 0.5"),
        (SOURCE, "0.5", "0.5000000000000000000001"),
        (SOURCE, "=> x", "=> y"),
        (SOURCE, "x y : real", "x : real, y : int"),
        (SOURCE, "v : 'b", "v : 'a"),
        (SOURCE, "  assume x >= 0.5\n", ""),
        (INSTANCE, "= 3", "= 4"),
        (INSTANCE, "2.5", "25"),
        (INSTANCE, "3/5", "4/5"),
        (INSTANCE, "sqrt(2)", "sqrt(3)"),
        (INSTANCE, "exp3", "hedge"),
        (INSTANCE, "pulls(i)", "pulls(0)"),
    ],
    ids=lambda value: value[:12],
)
def test_it_changes(workspace, source, old, new):
    assert pin_of(workspace, source.replace(old, new)) != pin_of(workspace, source)


def test_it_survives_a_new_proof(built):
    before = certify.cite("top.quad")
    built.replace("sub/top.cert", "  have double(x) >= 2 by base.double(x)\n", "  have double(x) >= 2 by double\n")
    built.build()
    assert certify.cite("top.quad") == before


def test_a_long_chain_of_shared_definitions(workspace):
    chain = "".join(f"define f{i + 1}(x : real) : real = f{i}(x) + f{i}(-x)\n" for i in range(300))
    source = f"define f0(x : real) : real = x\n{chain}postulate a.b\n  show f300(1) == 0"
    assert pin_of(workspace, source) != pin_of(workspace, source.replace("= x\n", "= 1\n"))
