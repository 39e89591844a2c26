"""The headline theorems check, each with an instance that discharges its hypotheses."""

import pytest

from certify.library import Library, records

WEIGHTS = ["experts.hedge", "exp4.regret", "exp3.regret", "exp3ix.master", "exp3ix.regret-tuned", "exp3ix.regret"]
HEADLINES = [
    *WEIGHTS,
    "bandit.divergence-decomposition",
    "bandit.stopped-divergence",
    "minimax.lower-bound",
    "minimax.lower-bound-sharp",
    "minimax.lower-bound-bernoulli",
    "minimax.value",
    "information.mutual-information",
    "thompson.information-ratio",
    "thompson.information-bound",
    "thompson.regret",
    "thompson.equivalent-views",
]


@pytest.mark.parametrize("id", HEADLINES)
def test_the_theorem_and_its_instance_are_proved_outright(workspace, id):
    run = workspace.run("check", "--json", id, f"{id}-instance")
    assert run.verdicts == {id: "proved", f"{id}-instance": "proved"}


@pytest.mark.parametrize("id", WEIGHTS)
def test_one_potential_argument_serves_every_algorithm(id):
    library = Library.bundled()
    seen, waiting = set(), {id}
    while waiting and "experts.potential-step" not in seen:
        seen |= waiting
        waiting = {used for lemma in waiting for used in records.load(library, lemma).uses} - seen
    assert "experts.potential-step" in seen
