"""Verdicts on random claims agree with the evaluator, and with Z3 on polynomials."""

import random
from collections import Counter

import pytest

import certify

from .model.evaluator import OutOfReachError
from .random_claims import INTEGER, Claim, written


@pytest.mark.parametrize("polynomial", [True, False], ids=["polynomial", "general"])
def test_verdicts_are_right(polynomial, size, report, tmp_path):
    verdicts, compared, wrong = Counter(), 0, []
    for seed in range(size(25, 1000)):
        claim = Claim(random.Random(seed), polynomial)
        texts = written(claim.conclusion), [written(assumption) for assumption in claim.assumptions]
        ints = [INTEGER] * (INTEGER in claim.variables)
        result = certify.prove(*texts, ints=ints, timeout=size(3, 1), out=tmp_path / f"{seed}.json")
        verdicts[result.verdict] += 1
        if result.verdict == "unknown":
            continue
        try:
            is_right = claim.agrees(result, 30) or claim.agrees(result, 3000)
        except OutOfReachError:
            is_right = True
            verdicts["out of the evaluator's reach"] += 1
        other = claim.by_z3() if polynomial else None
        compared += other is not None
        if not is_right or other not in (None, result.verdict):
            wrong.append((result.verdict, *texts))
    assert wrong == []
    assert verdicts["proved"] and verdicts["refuted"]
    assert [str(result) for result in certify.check(tmp_path) if not result] == []
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in sorted(verdicts.items()))
    report(
        f"{'polynomial' if polynomial else 'general'} claims: {counts}" + f"; Z3 agrees on {compared:,}" * polynomial
    )
