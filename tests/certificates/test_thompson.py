"""Thompson sampling: the theorems check, their definitions have the usual values, and false versions fail."""

import pytest

import certify

HEADLINES = [
    "information.mutual-information",
    "thompson.information-ratio",
    "thompson.information-bound",
    "thompson.regret",
    "thompson.equivalent-views",
]

# The theorem, its file, and the edit that makes it false. One round on `coin_tables` refutes the edited constants,
# and `thompson.example-dependent-means` the last edit.
EDITS = [
    (
        "information.mutual-information",
        "information/finite",
        "== E[w ~ P] relative_entropy(given(P, fun v => X(v) == X(w)), P, Y)\nproof",
        "== E[w ~ P] relative_entropy(P, given(P, fun v => X(v) == X(w)), Y)\nproof",
    ),
    ("thompson.information-ratio", "thompson/ratio", "<= k/2*", "<= k/8*"),
    ("thompson.information-bound", "thompson/regret", "<= sqrt(n*G*", "<= sqrt(n*G/3*"),
    ("thompson.regret", "thompson/regret", "log(k)/2)", "log(k)/23)"),
    ("thompson.regret", "thompson/regret", ", forall x in support(prior), is_unit_table(k, n, x)", ""),
    ("thompson.equivalent-views", "thompson/views", "are_independent(P, k, arm_mean(n)) ->", "true ->"),
]

# Worked on paper: the best arm has the law (3/4, 1/4), and either arm's reward settles it half of the time.
MEANINGS = """
    import thompson/examples

    theorem meaning.entropy
      show entropy(coin_tables, best_arm(2, 1)) == 3/4*log(4/3) + 1/4*log(4)
    proof by evaluate

    theorem meaning.round
      let p : int -> real = fun a => if a == 0 then 3/4 else 1/4
      show round_regret(2, coin_tables, best_arm(2, 1), fun x => x(0), p) == 1/4
        and information_gain(2, coin_tables, best_arm(2, 1), fun x => x(0), p) == 3/4*log(4/3)
    proof by evaluate

    theorem meaning.posterior
      show thompson(2, 2, coin_tables, [(0, 0)], 1) == 1/2 and thompson(2, 2, coin_tables, [(0, 1)], 1) == 0
    proof by evaluate

    theorem meaning.impossible-history
      show thompson(2, 2, coin_tables, [(0, 7)], 1) == 1/4
    proof by evaluate
"""


@pytest.mark.parametrize("id", HEADLINES)
def test_the_theorem_and_its_instance_are_proved_outright(workspace, id):
    run = workspace.run("check", "--json", id, f"{id}-instance")
    assert run.verdicts == {id: "proved", f"{id}-instance": "proved"}


def test_the_definitions_have_their_usual_values(workspace):
    workspace.write("meaning.cert", MEANINGS)
    workspace.build()


def test_the_kernel_and_the_enumerator_agree_on_two_rounds(workspace):
    environment = {"kind": "mixture", "weights": ["1/4"] * 4, "means": [[0, 0], [0, 1], [1, 0], [1, 1]]}
    law = certify.law({"horizon": 2, "environment": environment, "policy": {"kind": "posterior-sampling"}})
    claim = f"bayesian_regret(2, 2, coin_tables, thompson(2, 2, coin_tables)) == {law.expected_regret.number}"
    workspace.write("two.cert", f"import thompson/examples\n\ntheorem two.rounds\n  show {claim}\nproof by evaluate\n")
    workspace.build()


@pytest.mark.parametrize(("id", "module"), dict.fromkeys(edit[:2] for edit in EDITS))
def test_an_unedited_copy_is_proved(reprove, id, module):
    assert reprove(id, module) == "rebuilt"


@pytest.mark.parametrize(("id", "module", "old", "new"), EDITS)
def test_an_edited_copy_is_not_proved(reprove, id, module, old, new):
    assert reprove(id, module, old, new) == "failed"
