"""Mutants of the bundled certificates: none crashes the checker, and none that the kernel accepts is false.

The comparison with the source would stop any change of a statement at once, so the kernel is also asked without it,
as if the source had been changed to match.
"""

import random
from collections import Counter
from functools import cache, partial

from certify.kernel.errors import RuleError
from certify.kernel.theorem import cite
from certify.library import entries
from certify.library.entries import FAULTS
from certify.library.expectations import expected

from .certificate_mutants import Original, Redefined
from .model.trials import examine


def accepted(check, *arguments):
    try:
        return check(*arguments)
    except (*FAULTS, RuleError):
        return None


def test_no_mutant_crashes_the_checker_or_proves_a_falsehood(library, vocabulary, size, report):
    original = cache(partial(Original, library))
    ids = library.folder.ids()
    theorems = [original(item) for item in map(library.item, ids) if item.kind == "theorem"]
    rng, count = random.Random(0), size(1500, 100_000)
    seen, statements = Counter(), {}

    def by_the_kernel(subject, how):
        entry, names = subject.entry, subject.names
        if how == "definition":
            definition = original(rng.choice(subject.definitions))
            mutant = definition.mutant(rng, "term", ids)
            names = Redefined(names, definition, mutant)
            assert names.new is names.old or not accepted(library.verify, definition.item, mutant)
        else:
            entry = subject.mutant(rng, how, ids)
        tables, parts = entries.read_tables(entry, names)
        if len(parts) != 1:
            return None
        changed = parts != expected(subject.item).parts
        if changed and how != "definition":
            assert not accepted(library.verify, subject.item, entry)
        theorem = cite("mutant", entries.replay(tables, parts[0], entry, partial(library.lemma, library.folder)))
        if changed:
            statements.setdefault(theorem.conclusion, f"a mutant of {subject.item.name}")
        return theorem

    for subject in rng.choices(theorems, [len(theorem.data) ** -0.8 for theorem in theorems], k=count):
        how = rng.choice(["statement", "term", "step", "step", "ending", "junk", "definition"])
        how = "statement" if how == "definition" and not subject.definitions else how
        seen[bool(accepted(by_the_kernel, subject, how))] += 1

    outcomes = {term: examine(term, 8, 3000, vocabulary) for term in statements}
    assert [(statements[term], term, o.counterexample) for term, o in outcomes.items() if o.counterexample] == []
    confirmed = sum(outcome.holds for outcome in outcomes.values())
    assert confirmed > 0
    assert seen[False] > seen[True]
    report(
        f"certificate mutants: {count:,}; {seen[True]:,} replay, and prove {len(statements):,} new statements,"
        f" of which {confirmed:,} were evaluated and none is false"
    )
