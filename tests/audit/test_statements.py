"""The axioms and the library's theorems hold in an independent model, at instances that satisfy their hypotheses."""

import tomllib

from certify.library.folders import BUNDLED

from .model.trials import examine

# Theorems that ask for a witness which the model cannot find at some instances. They do not count as evaluated.
UNWITNESSED = {"experts.no-faster-rate": "a learner may keep to a slow rate for longer than the model can look"}
FLOOR = 0.92  # of the theorems, in the long run


def statements(library, kind):
    items = map(library.item, library.folder.ids())
    return {item.name: item.statement().term for item in items if item.kind == kind}


def test_every_axiom_holds(library, vocabulary, size, report):
    axioms = statements(library, "axiom")
    outcomes = {id: examine(term, size(30, 1000), size(10**5, 300_000), vocabulary) for id, term in axioms.items()}
    assert {id: outcome for id, outcome in outcomes.items() if not outcome.holds} == {}
    report(f"axioms: all {len(outcomes)} hold, at {sum(o.confirmed for o in outcomes.values()):,} instances")


def test_no_theorem_is_false(library, vocabulary, size, report):
    theorems = statements(library, "theorem")
    topics = tomllib.loads((BUNDLED / "catalogue.toml").read_text(encoding="utf-8"))["topics"]
    headlines = theorems.keys() & {id for topic in topics.values() for id in topic.get("headlines", ())}

    def tried(id):
        outcome = examine(theorems[id], size(2, 40), size(1500, 40_000), vocabulary)
        is_scarce = outcome.confirmed < (40 if id in headlines else 3)
        if size(False, is_scarce) and not outcome.failure:
            return examine(theorems[id], 40 if id in headlines else 3, 700_000, vocabulary)
        return outcome

    outcomes = {id: tried(id) for id in theorems}
    failed = [id for id, o in outcomes.items() if o.counterexample or (o.unwitnessed and id not in UNWITNESSED)]
    assert not failed, "\n".join(f"{id}: {outcomes[id]}" for id in failed)
    held = {id: outcome.confirmed for id, outcome in outcomes.items() if outcome.holds}
    report(
        f"theorems: {len(held)} of {len(theorems)} evaluated, at {sum(held.values()):,} instances,"
        f" with {len(headlines & held.keys())} of the {len(headlines)} headlines; none is false"
    )
    if size(False, True):
        report(f"  out of reach: {', '.join(id for id in theorems if id not in held)}")
        assert headlines <= held.keys()
    assert len(held) >= len(theorems) * size(0.5, FLOOR)
