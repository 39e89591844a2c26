"""A set of assumed inequalities between real terms, and the ways from one such set to another."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial, reduce
from typing import NamedTuple, Protocol

from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.arithmetic import combine
from certify.kernel.logic import apply, assume, discharge, generalize
from certify.kernel.normal import ONE
from certify.kernel.terms import Term, Var, number, substitute
from certify.kernel.theorem import Theorem
from certify.provers.analytic import polynomials as poly
from certify.provers.analytic.facts import Fact, Reason, fact_of, release
from certify.provers.analytic.normal_forms import Normalizer
from certify.provers.analytic.samples import Samples, draw
from certify.provers.expressions import power, sum_of, value_of
from certify.provers.search import Search

AUXILIARY = "_"  # begins the name of each variable that the user did not write
_PAIRS = 12  # of bounds, when a variable is eliminated


class Prover(Protocol):
    """What a domain needs of the search that it belongs to."""

    search: Search
    cofactors: dict[Term, Term]  # what each polynomial was first divided by, in a goal that it came from

    def domain(self, facts: Iterable[Fact]) -> "Domain": ...

    def prove(self, domain: "Domain", goal: Fact) -> Theorem: ...

    def consequences(self, domain: "Domain", fact: Fact) -> list[Reason]: ...


class Part(NamedTuple):
    """A positive weight times the gaps of some inequalities times some squares."""

    factors: Sequence[Theorem]
    weight: fmpq = ONE
    squares: Sequence[Term] = ()


class Bound(NamedTuple):
    """A fact that is linear in a variable. It puts the variable above `value` if `side` is 1, and below if -1."""

    fact: Fact
    variable: Var
    slope: Term
    value: Term
    side: int


class Extension(NamedTuple):
    """A domain, with the reasons for those of its facts that are derived."""

    domain: "Domain"
    reasons: Sequence[Reason]

    def prove(self, term: Term, strict: bool) -> Theorem:
        return release(self.domain.prove(term, strict), self.reasons)


class Domain:
    """The theorems that a domain proves may have its facts as hypotheses."""

    def __init__(self, prover: Prover, facts: tuple[Fact, ...]) -> None:
        self.prover, self.facts = prover, facts
        self.hypotheses = frozenset(fact.proposition for fact in facts)
        self.variables = poly.variables_of(*[fact.term for fact in facts])
        self.normalizer = Normalizer(self)
        self._bounds: dict[Var, list[Bound]] = {}
        self._projections: dict[Var, Extension] = {}
        self._extensions: dict[Fact, Extension] = {}

    @property
    def search(self) -> Search:
        return self.prover.search

    @cached_property
    def samples(self) -> Samples:
        self.search.spend(4 + 5 * len(self.facts))
        return draw(self.facts, self.search.spend)

    def note(self, text: str, *about: Var) -> None:
        """Tell the user, once, unless it is about variables of our own."""
        if text not in self.search.notes and not any(variable.name.startswith(AUXILIARY) for variable in about):
            self.search.notes.append(text)

    def sign(self, term: Term, strict: bool = True) -> int:
        return self.samples.sign(term, strict)

    def prove(self, term: Term, strict: bool = False) -> Theorem:
        return self.prover.prove(self, Fact(poly.tidy(term), strict))

    def prove_condition(self, condition: Term) -> Theorem:
        """An inequality, or `term != 0`."""
        if condition.symbol is s.NOT:
            return self.normalizer.nonzero(condition.args[0].args[0])
        return self.prove(*fact_of(condition))

    def derive(self, goal: Fact, parts: Sequence[Part], scale: Sequence[Theorem] = ()) -> Theorem:
        """The goal, whose term times the positive `scale` has the normal form of the parts' sum, or a constant more."""
        premises = list(dict.fromkeys([*scale, *[factor for part in parts for factor in part.factors]]))

        def times(first: Term, factors: Sequence[Theorem]) -> Term:
            return reduce(s.MUL, [fact_of(factor.conclusion).term for factor in factors], first)

        addends = [
            reduce(s.MUL, [power(square, 2) for square in squares], times(number(weight), factors))
            for factors, weight, squares in parts
        ]
        equations = self.normalizer.cancel(s.SUB(sum_of(addends), times(goal.term, scale)))
        summands = [
            *[(weight, tuple(map(premises.index, factors)), tuple(squares)) for factors, weight, squares in parts],
            *[(-ONE, (len(premises) + index,), (multiple,)) for index, (_, multiple) in enumerate(equations)],
            (ONE, (*map(premises.index, scale), len(premises) + len(equations)), ()),
        ]
        return combine(goal.proposition, (*premises, *[equation for equation, _ in equations]), summands)

    def adopt(self, theorem: Theorem, values: Mapping[Var, Term], pending: Sequence[Reason] = ()) -> Theorem:
        """Put values for some variables of a theorem from another domain, and prove here what it assumed.

        The `pending` facts are left for the caller to release.
        """
        allowed = self.hypotheses.union(fact.proposition for fact, _ in pending)
        needed = poly.ordered(h for h in theorem.hypotheses if h not in allowed or not h.free.isdisjoint(values))
        general = generalize(discharge(theorem, needed) if needed else theorem, tuple(values))
        proofs = [self.prove_condition(substitute(hypothesis, values)) for hypothesis in needed]
        return apply(general, tuple(values.values()), proofs)

    def assuming(self, *facts: Fact) -> Extension:
        """The part of the domain where the facts hold too. They are simplified, and solved for variables."""
        domain = self
        reasons: list[Reason] = []
        for fact in facts:
            if fact not in domain._extensions:
                domain._extensions[fact] = domain._with(fact)
            domain, more = domain._extensions[fact]
            reasons += more
        return Extension(domain, reasons)

    def _with(self, fact: Fact) -> Extension:
        if fact in self.facts:
            return Extension(self, ())
        reasons = [reason for reason in self.prover.consequences(self, fact) if reason[0] not in self.facts]
        return Extension(self.prover.domain([*self.facts, *[derived for derived, _ in reasons]]), reasons)

    def _every_bound(self, variable: Var) -> list[Bound]:
        return [
            Bound(fact, variable, parts[0], poly.tidy(s.NEG(s.DIV(parts[1], parts[0]))), side)
            for fact in sorted(self.facts, key=lambda fact: (not fact.strict, poly.order(fact.term)))
            if variable in fact.term.free and (parts := poly.linear(fact.term, variable))
            if (side := self.sign(parts[0]))
        ]

    def bounds(self, variable: Var) -> list[Bound]:
        """Those that no other bound makes idle."""
        if variable not in self._bounds:
            found: list[Bound] = []
            for new in self._every_bound(variable):
                if not any(self._covers(old, new) for old in found):
                    found = [*[old for old in found if not self._covers(new, old)], new]
            self._bounds[variable] = found
        return self._bounds[variable]

    def _covers(self, tight: Bound, loose: Bound) -> bool:
        low, high = (loose.value, tight.value)[:: tight.side]
        return tight.side == loose.side and self.samples.holds(s.SUB(high, low))

    def without(self, variable: Var) -> Extension:
        """The facts about the other variables, and those that follow from pairs of bounds on this one."""
        if variable not in self._projections:
            kept = [fact for fact in self.facts if variable not in fact.term.free]
            bounds = self._every_bound(variable)
            reasons: list[Reason] = []
            for low, high in [(a, b) for a in bounds if a.side > 0 for b in bounds if b.side < 0][:_PAIRS]:
                term = s.SUB(s.MUL(low.slope, high.fact.term), s.MUL(high.slope, low.fact.term))
                fact = Fact(poly.tidy(term), low.fact.strict or high.fact.strict)
                if fact.term.free and fact not in kept:
                    reasons.append((fact, partial(self._between, fact, low, high)))
            domain, more = self.prover.domain(kept).assuming(*[fact for fact, _ in reasons])
            self._projections[variable] = Extension(domain, [*reasons, *more])
        return self._projections[variable]

    def _between(self, goal: Fact, low: Bound, high: Bound) -> Theorem:
        pairs = (low.slope, high.fact), (s.NEG(high.slope), low.fact)
        return self.derive(goal, [self.multiple(slope, assume(fact.proposition), True) for slope, fact in pairs])

    def multiple(self, coefficient: Term, theorem: Theorem, strict: bool = False) -> Part:
        """A nonnegative, or positive, coefficient times an inequality."""
        value = value_of(coefficient)
        return Part((theorem,), value) if value else Part((self.prove(coefficient, strict), theorem))

    def projected(self, variables: Iterable[Term]) -> Extension:
        """What the facts say of these variables alone."""
        domain = self
        reasons: list[Reason] = []
        for variable in reversed([variable for variable in self.variables if variable not in variables]):
            domain, more = domain.without(variable)
            reasons += more
        return Extension(domain, reasons)
