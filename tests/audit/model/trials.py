"""Put a statement to the test in many models."""

import math
import random
import sys
from contextlib import suppress
from itertools import cycle
from typing import NamedTuple

from .evaluator import FALSE, NO_WITNESS, UNDEFINED, OutOfReachError
from .instances import Statement
from .quantifiers import Sampler
from .terms import INT, PROP, REAL, clauses, conjuncts, read, type_variables

TYPES = [INT, REAL, INT, REAL, ("list", INT), PROP, ("pair", INT, REAL), ("fun", INT, REAL)]
TONES = [None, "binary", None, "unit", "binary"]
SETTING_UP = 100  # steps charged for each trial


class Outcome(NamedTuple):
    """How many instances met the hypotheses and the conclusion; one at which the conclusion is false; and one at which
    it asks for something that was not found. A sampled `exists` can fail in that second way only."""

    confirmed: int
    counterexample: str | None = None
    unwitnessed: str | None = None

    @property
    def failure(self):
        return self.counterexample or self.unwitnessed

    @property
    def holds(self):
        return self.confirmed > 0 and not self.failure


def _is_plain(conjunction):
    return not any(part.built_in in ("forall", "implies") for part in conjuncts(conjunction))


def _examine_clause(term, number, wanted, fuel, vocabulary):
    names, rng, confirmed, left, room = sorted(type_variables(term)), random.Random(0), 0, fuel, math.inf
    for seed, undefined in enumerate(cycle(UNDEFINED)):
        types = tuple((name, rng.choice(TYPES)) for name in names)
        clause = clauses(read(term, types), _is_plain)[number]
        model = Sampler(undefined, TONES[seed % len(TONES)], clause, vocabulary)
        statement, found = Statement(clause, model, room), None
        is_fixed = not names and not statement.bound  # so only the undefined values can vary
        model.fuel = allowance = fuel if is_fixed else fuel // 3
        with suppress(OutOfReachError):
            found = statement.trial(random.Random(seed))
        if found and found[0] <= NO_WITNESS:
            shown = f"{found[1]}, with the types {dict(types)} and {undefined} values where undefined"
            return Outcome(confirmed, shown) if found[0] == FALSE else Outcome(confirmed, None, shown)
        confirmed += found is not None
        left -= allowance - model.fuel + SETTING_UP
        room = statement.size * 3 // 4 if model.fuel < 0 else room + (not found or model.fuel > allowance * 3 // 4)
        if confirmed == wanted or left <= 0 or (is_fixed and (not model.met_undefined or seed + 1 == len(UNDEFINED))):
            return Outcome(confirmed)


def examine(term, wanted, fuel, vocabulary):
    """Try each clause of a kernel term at `wanted` instances, or for about `fuel` steps, varying the types and the
    undefined values. Nothing counts as confirmed unless each clause is."""
    types = tuple((name, INT) for name in type_variables(term))
    count, depth = len(clauses(read(term, types), _is_plain)), sys.getrecursionlimit()
    sys.setrecursionlimit(20_000)
    try:
        outcomes = [_examine_clause(term, number, wanted, fuel, vocabulary) for number in range(count)]
    finally:
        sys.setrecursionlimit(depth)
    confirmed, *failures = zip(*outcomes, strict=True)
    return Outcome(sum(confirmed) * all(confirmed), *[next(filter(None, found), None) for found in failures])
