"""A product is nonnegative because of the signs of its factors."""

from certify.provers.ground.facts import Fact, Part, deduce
from certify.provers.ground.frame import Poly, number_in
from certify.provers.ground.prover import Prover


def by_factors(prover: Prover, p: Poly, strict: bool) -> Fact[Poly] | None:
    if p.is_constant():
        return None
    _, factors = prover.frame.factor(p)
    if len(factors) == 1 and factors[0][1] == 1:
        return None
    squared = [factor for factor, count in factors if not strict for _ in range(count // 2)]
    needed = [(factor, count if strict else 1) for factor, count in factors if strict or count % 2]
    rest, known, unsettled = p, [], []
    for factor in squared:
        rest /= factor * factor
    for factor, count in needed:
        sign = prover.system.sign(factor)
        if sign and sign.fact.strict >= strict:
            known += [sign.fact] * count
            rest /= sign.fact.polynomial**count
        else:
            unsettled.append((factor, count))
    goals, counts = [], []
    for factor, count in unsettled:
        if factor is unsettled[-1][0] and count % 2 and not prover.varies(factor):
            lead = number_in(rest / factor**count)  # the last factor must make up the sign
            factor = factor if lead > 0 else -factor
        elif prover.varies(factor):
            if count % 2 == 0 or len(unsettled) == 1:
                return None
            return prover.split(factor, p, strict)
        elif -1 in prover.signs(factor):
            factor = -factor
        rest /= factor**count
        goals.append((factor, strict))
        counts.append(count)
    proved = prover.below().prove_all(goals) if number_in(rest) > 0 else None
    if proved is None:
        return None
    known += [fact for fact, count in zip(proved, counts, strict=True) for _ in range(count)]
    return deduce(p, [Part(number_in(rest), known, squared)], prover.frame.write)
