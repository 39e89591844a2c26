"""Proofs as plain data: one fault each."""

import pytest

from certify.kernel import limits
from certify.kernel import symbols as s
from certify.kernel.errors import LimitError, RuleError
from certify.kernel.replay import StepError, Tables
from certify.kernel.theorem import Premise, given

TYPES = [["prop"], ["fun", 0, 0], ["fun", 0, 1], ["real"], ["fun", 1, 0]]
TERMS = [
    ["var", "p", 0],
    ["const", "implies", 2],
    [1, 0, 0],
    ["const", "false", 0],
    ["const", "not", 1],
    [4, 0],
    ["bound", 0, 0],
    [1, 6, 6],
    ["fun", "p", 0, 7],
    ["const", "forall", 4],
    [9, 8],
]
P, FALSE, ALWAYS = 0, 3, 10
PROOF = [["assume", P], ["discharge", 0, [P]], ["generalize", 1, [P]]]


def replay(steps, statement=ALWAYS):
    tables = Tables(TYPES, TERMS, s.BUILT_IN.__getitem__)
    return tables.replay(tables.terms[statement], steps, lambda name: given("postulate", name, s.FALSE))


def test_a_proof_replays():
    theorem = replay(PROOF)
    assert theorem.conclusion.symbol is s.FORALL
    assert not theorem.hypotheses and not theorem.rests_on


def test_a_cited_lemma_passes_on_what_it_rests_on():
    assert replay([["cite", "t.a"], ["propagate", ALWAYS, [0]]]).rests_on == {Premise("postulate", "t.a")}


BAD_STEPS = {
    "its own index": (["discharge", 1, [P]], "earlier step"),
    "a later index": (["discharge", 2, [P]], "earlier step"),
    "a negative index": (["discharge", -1, [P]], "earlier step"),
    "true as an index": (["discharge", 0, [True]], "earlier term"),
    "false as an index": (["discharge", False, [P]], "earlier step"),
    "a float as an index": (["discharge", 0.0, [P]], "earlier step"),
    "a string as an index": (["discharge", "0", [P]], "earlier step"),
    "an argument too few": (["discharge", 0], "shape"),
    "an argument too many": (["discharge", 0, [P], 0], "shape"),
    "an index for a list": (["discharge", 0, P], "shape"),
    "a term for a variable": (["generalize", 0, [FALSE]], "shape variable"),
    "true as a factor": (["combine", P, [], [["1", [True], []]]], "shape natural"),
    "a negative factor": (["combine", P, [], [["1", [-1], []]]], "shape natural"),
    "a float as a weight": (["combine", P, [], [[0.5, [], []]]], "not a rational"),
    "an unknown rule": (["trust", P], "no such rule"),
    "an axiom as a step": (["given", "axiom", "t.a", FALSE], "no such rule"),
    "the kernel's own constructor": (["derive", FALSE], "no such rule"),
    "an empty row": ([], "no such rule"),
    "a row that is an object": ({"assume": P}, "no such rule"),
    "a variable that is assumed": (["generalize", 0, [P]], "free in a hypothesis"),
}


@pytest.mark.parametrize("case", BAD_STEPS)
def test_a_bad_step_is_named(case):
    row, message = BAD_STEPS[case]
    with pytest.raises(StepError, match=f"step 1 .*{message}") as caught:
        replay([PROOF[0], row, PROOF[2]])
    assert caught.value.step == 1


@pytest.mark.parametrize("steps", [[], PROOF[:2], [*PROOF, ["assume", P]]], ids=["empty", "cut short", "overrun"])
def test_the_last_step_must_be_the_statement(steps):
    with pytest.raises(RuleError, match="does not end in the statement"):
        replay(steps)


def test_a_hypothesis_cannot_be_cited_from_a_closed_branch():
    with pytest.raises(RuleError, match="hypothesis is left over"):
        replay([["assume", FALSE], ["discharge", 0, [FALSE]], ["propagate", ALWAYS, [0, 1]]])


def test_a_case_cannot_be_left_out():
    with pytest.raises(StepError, match=r"step 2 .*does not follow"):
        replay([["assume", P], ["discharge", 0, [P]], ["propagate", P, [1]]], P)


def test_the_number_of_steps_is_limited():
    with pytest.raises(LimitError, match="steps"):
        replay([PROOF[0]] * (limits.STEPS + 1))


BAD_TERMS = [
    ([len(TERMS), 0], "earlier term"),
    ([4, -1], "earlier term"),
    ([True, 0, 0], "earlier term"),
    ([4], "malformed"),
    ("var", "malformed"),
    (["var", 1, 0], "malformed"),
    (["var", "x", 99], "earlier type"),
    (["bound", True, 0], "shape natural"),
    (["const", "not", 0], "no instance"),
    (["number", "9" * (limits.BITS + 1), 3], "too many digits"),
    *[(["number", text, 3], "not a rational") for text in (1, "1/0", "1/-2", "0.5", "1 2/3", "1_0", "١٢", "12\n", "")],
]


@pytest.mark.parametrize(("row", "message"), BAD_TERMS, ids=range(len(BAD_TERMS)))
def test_a_bad_term(row, message):
    with pytest.raises(RuleError, match=message):
        Tables(TYPES, [*TERMS, row], s.BUILT_IN.__getitem__)


@pytest.mark.parametrize(("row", "message"), [(["list", 0], "earlier type"), ([0], "malformed"), (["set"], "no type")])
def test_a_bad_type(row, message):
    with pytest.raises(RuleError, match=message):
        Tables([row], [], s.BUILT_IN.__getitem__)
