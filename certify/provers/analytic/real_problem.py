"""Refute comparisons between smooth functions of real variables: remove equations, then prove that one fact fails."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, reduce

from certify.kernel import symbols as s
from certify.kernel.logic import assume, propagate, rewrite
from certify.kernel.normal import TRUTH, meaning
from certify.kernel.terms import Term, Var, number, substitute, subterms
from certify.kernel.theorem import Theorem
from certify.provers import ground
from certify.provers.analytic import polynomials as poly
from certify.provers.analytic.agenda import Move, Source, StuckError, required
from certify.provers.analytic.constants import is_moderate, rounded
from certify.provers.analytic.domain import Domain, Extension
from certify.provers.analytic.facts import Fact, fact_of, release
from certify.provers.analytic.prover import Prover
from certify.provers.analytic.samples import PRECISION
from certify.provers.analytic.shapes import functions, is_affine, weight
from certify.provers.derived import by_cases, negate, restate, transport
from certify.provers.expressions import ZERO_TERM, value_of
from certify.provers.search import Effort, Search

_SPLITS = 8
_FIRST_VALUES = 12  # of an integer, that may be tried one by one
_RESTRICTED = (s.SQRT, s.RPOW, s.LOG)


def linearly(goal: Term, facts: Sequence[Theorem], search: Search) -> Theorem | None:
    return ground.solve(goal, facts, search, Effort.LINEAR)


def rewritten(problem: Sequence[Theorem], equation: Theorem) -> list[Theorem]:
    changes = [rewrite(theorem.conclusion, (equation,)) for theorem in problem]
    return [
        theorem if change.conclusion.args[1] is theorem.conclusion else transport(theorem, change)
        for theorem, change in zip(problem, changes, strict=True)
    ]


@dataclass(frozen=True)
class RealProblem:
    """The `integers` may be assumed not to be fractional. The first theorem `denies` a goal, or is one more fact."""

    prover: Prover
    integers: Sequence[Var]
    denies: bool
    splits: int = 0  # that this problem lies under

    def refute(self, problem: Sequence[Theorem]) -> Theorem:
        """The first theorem is the likeliest to be the one at fault."""
        for theorem in problem:
            if meaning(theorem.conclusion) == -TRUTH:
                return propagate(s.FALSE, (theorem,))
        problem = [theorem for theorem in problem if meaning(theorem.conclusion) != TRUTH]
        for index, theorem in reversed(list(enumerate(problem))):
            if theorem.conclusion.symbol is s.EQ:
                return self._with_equation(problem[:index], theorem, problem[index + 1 :])
        return self._with_disequality(problem) or self._with_inequalities(problem)

    def _with_disequality(self, problem: Sequence[Theorem]) -> Theorem | None:
        """Split the first `!=`, if there is one."""
        for index, theorem in enumerate(problem):
            if theorem.conclusion.symbol is s.NOT:
                left, right = theorem.conclusion.args[0].args
                rest = problem[:index], problem[index + 1 :]
                return self._one_of([s.GT(left, right), s.LT(left, right)], [theorem], *rest)
        return None

    def _one_of(
        self,
        cases: Sequence[Term],
        reasons: Sequence[Theorem],
        before: Sequence[Theorem],
        after: Sequence[Theorem] = (),
    ) -> Theorem:
        """Refute each case, put between the other theorems. The reasons show linearly that some case holds."""
        if self.splits >= _SPLITS:
            raise StuckError
        excluded, inner = [], replace(self, splits=self.splits + 1)
        for case in self.prover.in_turn(cases):
            problem = [*before, assume(case), *after]
            absurd = linearly(s.FALSE, problem, self.prover.search) or inner.refute(problem)
            if case not in absurd.hypotheses:
                return absurd
            excluded.append(by_cases(negate(case), case, absurd, assume(negate(case))))
        return required(linearly(s.FALSE, [*reasons, *excluded], self.prover.search))

    def _with_equation(self, before: Sequence[Theorem], equation: Theorem, after: Sequence[Theorem]) -> Theorem:
        left, right = equation.conclusion.args
        gap = poly.tidy(s.SUB(left, right))
        if cleared := not poly.solvable(gap):  # as in 1/p + 1/q == 1
            gap = poly.tidy(poly.factored(gap).numerator)
        options = [(variable, parts[0]) for variable in poly.variables_of(gap) if (parts := poly.linear(gap, variable))]
        options.sort(key=lambda option: (value_of(option[1]) is None, option[0] in self.integers))
        for variable, slope in options[:2]:
            solved = s.EQ(variable, poly.root_of(gap, variable) or variable)
            effort = Effort.PRODUCTS if value_of(slope) is None or cleared else Effort.LINEAR
            if proof := ground.solve(solved, [equation, *before, *after], self.prover.search, effort):
                return self.refute(rewritten([*before, *after], proof))
        if absurd := self._with_disequality([*before, equation, *after]):
            return absurd
        halves = [required(linearly(half(left, right), [equation], self.prover.search)) for half in (s.GE, s.LE)]
        if before or not self.denies:
            return self.refute([*before, *halves, *after])
        with suppress(StuckError):
            return self.refute([halves[0], *after])
        return self.refute([halves[1], *after])

    def _extension(self, facts: Sequence[Fact]) -> Extension:
        return self.prover.domain(()).assuming(*sorted(facts, key=lambda f: (not is_affine(f.term), weight(f.term))))

    def _with_inequalities(self, problem: Sequence[Theorem]) -> Theorem:
        stated = {fact_of(theorem.conclusion): theorem for theorem in problem}
        if not stated:
            raise StuckError
        suspect, *others = stated if self.denies else sorted(stated, key=lambda fact: -weight(fact.term))
        extension = self._extension(others)
        while not extension.domain.samples.count:
            *others, suspect = sorted(others, key=lambda fact: weight(fact.term))
            extension = self._extension(others)
        if edge := _edge(extension.domain, [suspect, *others]):
            cases = [relation(edge, ZERO_TERM) for relation in (s.GT, s.LT, s.EQ)]
            return self._one_of(cases, [], problem)
        if suspect.term.free and not extension.domain.samples.holds(*suspect.negation):
            return self._between_integers(problem, extension.domain, suspect.negation)
        facts = [suspect, *others]
        moves = [Move(0, "", partial(self._contradict, facts, suspect))]
        for fact in others:
            if weight(fact.term) > weight(suspect.term) - 5 and functions(fact.term):
                tangled = not poly.solvable(fact.term)
                tangled = tangled or any(poly.linear(suspect.term, v) for f in functions(fact.term) for v in f.free)
                cost = -1 if tangled and weight(fact.term) > weight(suspect.term) - 3 else 8
                moves.append(Move(cost, "the contrapositive", partial(self._contrapose, extension, facts, fact)))
        sources = [Source(lambda: moves), Source(partial(self._special_values, extension.domain, facts))]
        absurd = self.prover.choose(tuple(stated), sources)
        return release(
            absurd, [(fact, partial(restate, theorem, theorem.conclusion)) for fact, theorem in stated.items()]
        )

    def _special_values(self, domain: Domain, facts: Sequence[Fact]) -> Iterator[Move]:
        """Set apart the first values of an integer, or an edge of the domain on which a logarithm vanishes."""
        problem, term = [assume(fact.proposition) for fact in facts], facts[0].term
        logarithms = [atom for atom in functions(term) if atom.symbol is s.LOG]
        for variable in poly.variables_of(term) if self.splits <= 2 else ():
            for bound in [bound for bound in domain.bounds(variable) if not bound.fact.strict]:
                start = value_of(bound.value)
                if variable in self.integers and len(term.free) == 1 and start is not None and start.q == 1:
                    *values, last = (number(start + bound.side * step) for step in range(_FIRST_VALUES + 1))
                    cases = [(s.GE if bound.side > 0 else s.LE)(variable, last), *[s.EQ(variable, v) for v in values]]
                    reasons = [
                        *problem,
                        assume(reduce(s.OR, [*cases, (s.LT if bound.side > 0 else s.GT)(variable, bound.value)])),
                    ]
                    yield Move(12, "small integers one by one", partial(self._one_of, cases, reasons, problem))
                elif any(domain.samples.vanishes(substitute(log, {variable: bound.value})) for log in logarithms):
                    cases = [relation(bound.fact.term, ZERO_TERM) for relation in (s.GT, s.EQ, s.LT)]
                    yield Move(10, "an edge by itself", partial(self._one_of, cases, [], problem))

    def _contrapose(self, extension: Extension, facts: Sequence[Fact], suspect: Fact) -> Theorem:
        """Contradict another fact than the first, keeping what it tells of the signs of the first one's arguments."""
        domain = extension.domain
        arguments = [part.args[0] for part in subterms(facts[0].term) if part.args and part.symbol in _RESTRICTED]
        bases = [base for argument in arguments for base, _ in domain.normalizer.factored(argument).powers]
        signs = [Fact(base, True) for base in bases if base.free and not functions(base) and domain.sign(base) > 0]
        absurd = self._contradict([*facts, *signs], suspect)
        return release(absurd, [(fact, partial(extension.prove, *fact)) for fact in signs if fact not in facts])

    def _contradict(self, facts: Sequence[Fact], suspect: Fact) -> Theorem:
        extension = self._extension([fact for fact in facts if fact != suspect])
        return propagate(s.FALSE, (extension.prove(*suspect.negation), assume(suspect.proposition)))

    def _between_integers(self, problem: Sequence[Theorem], domain: Domain, goal: Fact) -> Theorem:
        """Cut away a point where the goal fails but an integer is fractional."""
        signs = domain.samples.signs(goal.term)
        failing = [index for index, sign in enumerate(signs) if sign == -1 or (sign == 0 and goal.strict)]
        values = {variable: [domain.samples.values(variable)[index] for index in failing] for variable in self.integers}
        if all(any(not x.is_integer() for x in row) for row in zip(*values.values(), strict=True)):
            for variable, column in values.items():
                floors = {rounded(x, PRECISION).floor() for x in column if is_moderate(x) and not x.is_integer()}
                if 0 < len(floors) <= 3 and all(map(is_moderate, column)):
                    floor = int(sorted(floors)[len(floors) // 2])
                    cases = [s.GE(variable, number(floor + 1)), s.LE(variable, number(floor))]
                    return self._one_of(cases, [assume(s.OR(*cases))], problem)
        if self.integers and failing:
            domain.note("the comparison seems to fail if its integers may be any real numbers")
        raise StuckError


def _edge(domain: Domain, facts: Sequence[Fact]) -> Term | None:
    """A factor that has no sign and is linear in a variable: of a base, an exponent of zero, or an assumed product."""
    parts = [part for part in subterms(*[fact.term for fact in facts]) if part.args]
    terms = [part.args[0] for part in parts if part.symbol in (s.SQRT, s.RPOW)]
    terms += [part.args[1] for part in parts if part.symbol is s.RPOW and domain.samples.vanishes(part.args[0])]
    terms += [f.term for f in domain.facts if len(f.term.free) == 1 and len(poly.factored(f.term).powers) > 1]
    for term in terms:
        for base, _ in domain.normalizer.factored(term).powers if term.free else ():
            if not domain.sign(base) and poly.solvable(base):
                return base
    return None
