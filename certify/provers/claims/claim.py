"""A claim as terms, and the two statements that can settle it."""

from collections.abc import Sequence
from functools import cached_property

from certify.kernel import symbols as s
from certify.kernel.definitions import unfold
from certify.kernel.logic import assume, chain, rewrite
from certify.kernel.normal import meaning
from certify.kernel.terms import Term, Var, subterms
from certify.kernel.theorem import Theorem
from certify.provers.claims.definedness import Condition, conditions
from certify.provers.derived import conjunction, conjuncts_of, implication, negate

Let = tuple[Var, Term]


def _is_unfoldable(term: Term) -> bool:
    return term.symbol is not None and isinstance(term.symbol.definition, Term) and term.type.name != "fun"


class Claim:
    """`conclusion`, for all values that satisfy the assumptions. Each of `lets` may use those before it."""

    def __init__(self, lets: Sequence[Let], assumptions: Sequence[Term], conclusion: Term) -> None:
        self.lets, self.conclusion = tuple(lets), conclusion
        self.assumptions = tuple(dict.fromkeys(part for whole in assumptions for part in conjuncts_of(whole)))
        self.written = [*self.assumptions, *[value for _, value in lets], conclusion]
        named = {variable for variable, _ in lets}
        self.variables = [term for term in subterms(*self.written) if isinstance(term, Var) and term not in named]
        self._expansions: dict[Term, Theorem] = {}

    def assuming(self, *more: Term) -> "Claim":
        return Claim(self.lets, [*self.assumptions, *more], self.conclusion)

    def fixing(self, variable: Var, value: Term) -> "Claim":
        return Claim([(variable, value), *self.lets], self.assumptions, self.conclusion)

    def expansion(self, term: Term) -> Theorem:
        """`term == ` itself with the lets and the definitions written out, assuming the lets' equations."""
        if term not in self._expansions:
            steps, current = [], term
            for variable, value in reversed(self.lets):
                if variable in current.free:
                    steps.append(rewrite(current, [assume(s.EQ(variable, value))]))
                    current = steps[-1].conclusion.args[1]
            while calls := [call for call in subterms(current) if _is_unfoldable(call) and not call.loose]:
                steps.append(rewrite(current, [unfold(call) for call in calls]))
                current = steps[-1].conclusion.args[1]
            self._expansions[term] = chain(steps[0], steps[1:]) if steps else rewrite(term, [])
        return self._expansions[term]

    def expanded(self, term: Term) -> Term:
        return self.expansion(term).conclusion.args[1]

    def conditions_of(self, term: Term) -> list[Condition]:
        """What makes `term` defined, through the lets that it uses."""
        parts = [term]
        for variable, value in reversed(self.lets):
            if any(variable in part.free for part in parts):
                parts.insert(0, value)
        return conditions(*parts)

    @cached_property
    def conditions(self) -> list[Condition]:
        """What makes everything defined, each after what makes the condition itself defined."""
        return conditions(*[value for _, value in self.lets], *self.assumptions, self.conclusion)

    @cached_property
    def guards(self) -> dict[Term, list[Term]]:
        """For each assumption, what must hold before it says anything, apart from what is assumed outright."""
        guards = {a: [condition.proposition for condition in self.conditions_of(a)] for a in self.assumptions}
        outright = {meaning(assumption) for assumption, guard in guards.items() if not guard}
        return {a: [p for p in guard if meaning(p) not in outright] for a, guard in guards.items()}

    def hypothesis(self, assumption: Term) -> Term:
        """The assumption holds or is undefined."""
        guard = self.guards[assumption]
        return s.IMPLIES(conjunction(guard), assumption) if guard else assumption

    @cached_property
    def success(self) -> Term:
        """Everything is defined, and the conclusion holds."""
        return conjunction([*[condition.proposition for condition in self.conditions], self.conclusion])

    @cached_property
    def holds(self) -> Term:
        """What a proof shows of all values."""
        return implication([self.hypothesis(assumption) for assumption in self.assumptions], self.success)

    @cached_property
    def fails(self) -> list[Term]:
        """What a refutation shows of some values: all is defined, the assumptions hold and the conclusion does not."""
        parts = [*[condition.proposition for condition in self.conditions], *self.assumptions]
        return [*{meaning(part): part for part in parts}.values(), negate(self.conclusion)]
