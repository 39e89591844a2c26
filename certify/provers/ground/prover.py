"""Proving that a polynomial is nonnegative, by methods that reduce it to simpler ones while samples agree."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy

from certify.kernel.normal import ONE
from certify.provers.ground.facts import AbsurdError, Fact, Part, Split, by_denial, deduce
from certify.provers.ground.frame import Poly, degree_in, primitive
from certify.provers.ground.samples import Samples
from certify.provers.ground.system import System
from certify.provers.ground.tidying import tidy

Method = Callable[["Prover", Poly, bool], Fact[Poly] | None]
_DEEPEST = 24


class Prover:
    """`spent` holds the variables already eliminated on the way here; `guesses` is how many blind splits remain."""

    def __init__(self, system: System, samples: Samples, methods: Sequence[Method], guesses: int = 0) -> None:
        self.system, self.frame, self.search = system, system.frame, system.search
        self.samples, self.methods, self.guesses = samples, methods, guesses
        self.spent: frozenset[int] = frozenset()
        self.depth = 0
        self._results: dict[tuple[str, bool, frozenset[int], int], Fact[Poly] | None] = {}

    def prove(self, p: Poly, strict: bool = False) -> Fact[Poly] | None:
        """`p >= 0`, or `p > 0` if `strict`."""
        for rule in self.system.radicals:
            if degree_in(p, rule.variable) >= rule.degree and self.depth < _DEEPEST:
                scale, quotient, remainder = rule.divide(p, self.frame)
                found = self.below().prove(remainder, strict)
                parts = [Part(ONE, [rule.equation], [quotient])]
                return found and deduce(p, [Part(ONE, [found]), *parts], self.frame.write, scale)
        if evident := self.evident(p, strict):
            return evident
        if absurd := self.system.absurdity():
            return by_denial(p, ">", absurd, self.frame.write)
        key = str(p), strict, self.spent, self.guesses
        if key not in self._results and self.depth < _DEEPEST:
            self._results[key] = None
            if self.allows(p, strict):
                self._results[key] = next(filter(None, (method(self, p, strict) for method in self.methods)), None)
        return self._results.get(key)

    def prove_all(self, goals: Sequence[tuple[Poly, bool]]) -> list[Fact[Poly]] | None:
        """Every goal or none. No work goes into one before the samples allow all."""
        if not all(self.evident(*goal) or self.allows(*goal) for goal in goals):
            return None
        found = []
        for goal in goals:
            fact = self.prove(*goal)
            if fact is None:
                return None
            found.append(fact)
        return found

    def evident(self, p: Poly, strict: bool = False) -> Fact[Poly] | None:
        sign = self.system.sign(p)
        return sign.fact if sign and sign.direction > 0 and sign.fact.strict >= strict else None

    def signs(self, p: Poly) -> set[int]:
        """The signs that `p` is seen to take."""
        return self.samples.signs(p, self.search)

    def varies(self, p: Poly) -> bool:
        return not p.is_constant() and self.signs(p) >= {-1, 1}

    def allows(self, p: Poly, strict: bool = False) -> bool:
        return self.samples.against(p, strict, self.search) is None

    def below(self, *spent: int, guess: bool = False) -> "Prover":
        """The prover for subgoals."""
        result = copy(self)
        result.spent, result.depth, result.guesses = self.spent.union(spent), self.depth + 1, self.guesses - guess
        return result

    def knowing(self, facts: Sequence[Fact[Poly]], assumed: bool = False) -> "Prover":
        """The prover with more facts: consequences of its own, unless they are `assumed`."""
        result, added = self.below(), list(map(primitive, facts))
        with suppress(AbsurdError):
            added = [new for fact in added for new in tidy(fact, self.system)]
        result.system, result._results = self.system.extended(*added), {}
        if assumed:
            result.samples = Samples(result.system, self.samples, added)
        return result

    def within(self, system: System) -> "Prover":
        """The prover for the same problem in other variables."""
        result = self.below()
        result.system, result.samples, result._results = system, Samples(system), {}
        return result

    def by_cases(self, condition: Poly, method: Callable[["Prover"], Fact[Poly] | None]) -> Fact[Poly] | None:
        """What `method` shows both where `condition` is positive and where it is not."""
        split = Split(condition, -condition, self.frame.write)
        first = method(self.knowing([split.positive], assumed=True))
        second = first and method(self.knowing([split.otherwise], assumed=True))
        return first and second and split.join(first, second)

    def split(self, condition: Poly, p: Poly, strict: bool) -> Fact[Poly] | None:
        return self.by_cases(condition, lambda case: case.prove(p, strict))
