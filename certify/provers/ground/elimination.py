"""Solving the equations away: inverses are cleared, tuned parameters substituted and roots made the variables."""

from collections.abc import Iterator, Sequence
from math import gcd

from flint import fmpq, fmpz

from certify.kernel import symbols as s
from certify.kernel.normal import ONE, Polynomial
from certify.kernel.terms import number
from certify.provers.atoms import atom_number
from certify.provers.expressions import real
from certify.provers.ground.conditionals import first_conditional
from certify.provers.ground.facts import Fact, Part, Sign, compare_roots, deduce, deduce_zero, vanishing
from certify.provers.ground.frame import Frame, Poly, degree_in, number_in, primitive, variables
from certify.provers.ground.roots import LARGEST_ROOT, root_facts
from certify.provers.ground.system import Rule, System
from certify.provers.ground.tidying import distinct, tidy, tidy_all
from certify.provers.search import ExhaustedError, MissingLemmaError, Search

_UNDER_ROOT = 3  # the last tier of substitutions
_LONGEST = 3000  # terms in a polynomial
_PRECISION = 1 << 24  # of the bounds given to roots of constants


class Elimination:
    """Reduces facts, and a `denial` that is kept apart from them, to `system`. Raises `AbsurdError` if they clash.

    With `keep_roots`, the root of a sum stays a root; `has_opened` tells whether one was made a variable instead.
    """

    def __init__(
        self,
        frame: Frame,
        facts: Sequence[Fact[Polynomial]],
        denial: Fact[Polynomial],
        search: Search,
        keep_roots: bool,
    ) -> None:
        self.frame, self.search, self.keep_roots, self.has_opened = frame, search, keep_roots, False
        self.denial = frame.adopt(denial)
        self.rules: list[Rule] = []  # the substitutions made, in order
        self._roots: list[int] = []
        self.system = System(frame, [], search)
        self._update([frame.adopt(fact) for fact in facts], thorough=False)
        while self._substitute(plain=True):
            pass
        self._update(self._facts())
        while self._substitute() or self._take_root() or self._lower_powers():
            pass
        radicals: dict[int, Rule] = {}
        for equation in self.system.equations:
            rule = next((rule for rule in self._pure_rules(equation) if rule.variable not in radicals), None)
            if rule:
                radicals[rule.variable] = rule
        bounds = [bound for rule in radicals.values() for bound in self._enclosure(rule)]
        self.system = System(frame, [*self.system.facts, *bounds], search, self.system.equations, [*radicals.values()])

    def _update(self, facts: Sequence[Fact[Poly]], thorough: bool = True) -> None:
        if not thorough:
            self.system = distinct(self.frame, facts, self.search)
            return
        self.system = tidy_all(self.frame, facts, self.search)
        self.denial, *more = tidy(self.denial, self.system) or [self.denial]
        if more:
            self.system = tidy_all(self.frame, [*self._facts(), *more], self.search)

    def _facts(self) -> list[Fact[Poly]]:
        return [*self.system.facts, *self.system.equations]

    def _apply(
        self, rule: Rule, facts: Sequence[Fact[Poly]], keeping: Sequence[Fact[Poly]] = (), thorough: bool = True
    ) -> None:
        facts = [rule.applied(fact, self.frame) for fact in facts]
        self.denial = rule.applied(self.denial, self.frame)
        size = sum(len(fact.polynomial) for fact in (*facts, self.denial))
        self.search.spend(2 + size // 6)
        self._update([*keeping, *[fact for fact in facts if len(fact.polynomial) <= _LONGEST]], thorough)

    def _rule(self, equation: Fact[Poly], variable: int) -> Rule | None:
        """The equation as a rule for a variable that it holds in one power only."""
        rest, *middle, lead = self.frame.coefficients(equation.polynomial, variable)
        if any(not coefficient.is_zero() for coefficient in middle):
            return None
        if lead.is_constant():
            factor = 1 / number_in(lead)
            turned = equation.turned(equation.polynomial * factor, factor)
            return Rule(variable, len(middle) + 1, turned, self._known(self.frame.one), -rest * factor)
        if sign := self.system.positive(lead):
            turned = equation.turned(equation.polynomial * sign.direction, fmpq(sign.direction))
            return Rule(variable, len(middle) + 1, turned, sign.fact, -rest * sign.direction)
        if (square := self.system.positive(lead * lead)) and square.direction > 0:
            turned = deduce_zero(equation.polynomial * lead, [Part(ONE, [equation], [lead])], self.frame.write)
            return Rule(variable, len(middle) + 1, turned, square.fact, -rest * lead)
        return None

    def _is_root(self, variable: int) -> bool:
        return self.frame.atoms[variable].symbol in (s.SQRT, s.RPOW)

    def _defining(self, variable: int) -> Sequence[Fact[Poly]]:
        """The equations that must stay as they are if the variable is a root: those that are no binomials in others."""
        equations = self.system.equations if self._is_root(variable) else ()
        return [e for e in equations if len(e.polynomial) > 2 or len(variables(e.polynomial)) == 1]

    def _cost(self, equation: Fact[Poly], variable: int) -> tuple[int, ...] | None:
        atoms, p = self.frame.atoms, equation.polynomial
        term, lead = atoms[variable], p.derivative(variable)
        held = variables(p)
        under_root = any(self._is_root(other) and degree_in(p, other) > 1 for other in held)
        is_constant = not term.free and term.symbol is not s.DIV and not first_conditional(term)
        if is_constant and any(atoms[other].free for other in held):
            return None
        is_kept = self.keep_roots and len(p) > 2
        if first_conditional(term) and p.total_degree() == 1:
            tier = 0
        elif term.symbol is s.DIV:
            tier = 1
        elif under_root and (is_kept or any(degree_in(e.polynomial, variable) > 1 for e in self._defining(variable))):
            return None
        else:
            tier = _UNDER_ROOT if under_root else 2
        others = sum(degree_in(other.polynomial, variable) for other in self.system.equations)
        uses = sum(degree_in(fact.polynomial, variable) for fact in self.system.facts)
        return (
            tier,
            len(p),
            len(held),
            len(lead),
            others if tier else -term.depth,
            int(lead.total_degree()),
            uses,
            -variable,
        )

    def _substitute(self, plain: bool = False) -> bool:
        """Solve one equation away: if `plain`, a linear one, for which no sign is needed."""
        options = []
        for index, equation in enumerate(self.system.equations):
            if plain and equation.polynomial.total_degree() > 1:
                continue
            for variable, degree in enumerate(equation.polynomial.degrees()):
                if degree == 1 and (cost := self._cost(equation, variable)):
                    options.append((cost, index, variable))
        for cost, index, variable in sorted(options):
            equation = self.system.equations[index]
            if rule := self._rule(equation, variable):
                self.has_opened |= cost[0] == _UNDER_ROOT and len(equation.polynomial) > 2
                self.rules.append(rule)
                self._apply(rule, [fact for fact in self._facts() if fact is not equation], thorough=not plain)
                return True
        return False

    def _pure_rules(self, equation: Fact[Poly]) -> Iterator[Rule]:
        """The ways to read an equation as giving a power of a nonnegative variable, outermost roots first."""
        held = variables(equation.polynomial)
        for variable in sorted(held, key=lambda v: (not self._is_root(v), -self.frame.atoms[v].depth, -v)):
            sign = self.system.sign_of_variable(variable)
            if sign and sign.direction > 0 and (rule := self._rule(equation, variable)) and rule.degree > 1:
                yield rule

    def _lower_powers(self) -> bool:
        for equation in self.system.equations:
            rule = next(self._pure_rules(equation), None)
            if rule and rule.variable not in self._roots:
                self._roots.append(rule.variable)
                others = [fact for fact in self._facts() if fact is not equation]
                if bounds := list(self._passed_on(rule)):  # they may be factors that lowering would hide
                    self._update([equation, *others, *bounds])
                self._apply(rule, [*others, *bounds], [equation])
                return True
        return False

    def _take_root(self) -> bool:
        """Turn `lead*x^q == value` into a linear equation, where that needs roots of variables and numbers only."""
        for equation in self.system.equations:
            for rule in sorted(self._pure_rules(equation), key=lambda rule: rule.degree):
                if facts := self._extracted(rule):
                    linear = degree_in(facts[0].polynomial, rule.variable) == 1 and facts[0].relation == "=="
                    self._update([*[fact for fact in self._facts() if fact is not equation or not linear], *facts])
                    return True
        return False

    def _extracted(self, rule: Rule) -> list[Fact[Poly]] | None:
        """The linear equation, or the facts about a root that must be adjoined first."""
        frame, degree, lead = self.frame, rule.degree, rule.lead.polynomial
        power = rule.value * lead ** (degree - 1)
        if power.is_zero():
            return None
        unit, factors = frame.factor(power)
        root, known, missing = frame.one, [], None
        for factor, count in factors:
            sign = self.system.sign(factor)
            if sign is None or (count % degree and len(factor) > 1):
                return None
            unit *= sign.direction**count
            root *= (factor * sign.direction) ** (count // degree)
            known += [sign.fact] * (count // degree)
            if count % degree:
                missing = missing or (sign.fact, degree // gcd(degree, count))
        if unit <= 0 or (root.is_one() and lead.is_one() and missing):
            return None
        if missing:
            return self._adjoin(*missing)
        whole, radicand = _split_power(unit, degree)
        left, parts = lead * frame.generators[rule.variable], [Part(ONE, [rule.equation], [lead ** (degree - 1)])]
        root *= whole
        if radicand != 1:
            other = self._constant_root(radicand, degree)
            if other is None:
                is_plain = root.is_one() and lead.is_one()
                return None if is_plain else self._adjoin(self._known(frame.one * radicand), degree)
            if other.variable == rule.variable:
                return None
            parts.append(Part(-ONE, [other.equation], [root**degree]))
            root *= frame.generators[other.variable]
            known.append(self._known(frame.generators[other.variable]))
        gap, opposite = left**degree - root**degree, [part._replace(weight=-part.weight) for part in parts]
        right = deduce(root, [Part(whole, known)], frame.write)
        above = compare_roots(left - root, self._known(left), deduce(gap, parts, frame.write), degree, frame.write)
        below = compare_roots(root - left, right, deduce(-gap, opposite, frame.write), degree, frame.write)
        return [primitive(vanishing(above, below, frame.write))]

    def _known(self, p: Poly) -> Fact[Poly]:
        """A product of factors that are known to be nonnegative."""
        sign = self.system.sign(p)
        if sign is None or sign.direction < 0:
            raise ExhaustedError
        return sign.fact

    def _constant_root(self, radicand: fmpz, degree: int) -> Rule | None:
        for equation in self.system.equations:
            if len(variables(equation.polynomial)) == 1:
                for rule in self._pure_rules(equation):
                    if rule.degree == degree and rule.value == radicand:
                        return rule
        return None

    def _adjoin(self, base: Fact[Poly], degree: int) -> list[Fact[Poly]] | None:
        p = base.polynomial
        inner = self.frame.write(p) if p.is_constant() else real(self.frame.atoms[variables(p)[0]])
        if not p.is_constant() and (p != self.frame.generators[variables(p)[0]] or not inner.free):
            return None
        term = s.SQRT(inner) if degree == 2 else s.RPOW(inner, number(fmpq(1, degree)))
        atom = atom_number(term)
        if atom is None or degree > LARGEST_ROOT or atom in self.frame.index:
            return None
        try:
            facts = root_facts(term, Sign(1, base), self.search)
        except MissingLemmaError:
            return None
        return None if self.frame.adjoin(atom, term) is None else [self.frame.adopt(fact) for fact in facts]

    def _passed_on(self, rule: Rule) -> Iterator[Fact[Poly]]:
        """Bounds on a root from those on its radicand, where they have rational roots."""
        for fact in self.system.facts if len(rule.value) > 1 else ():
            multiple, rest = divmod(fact.polynomial, rule.value)
            if multiple.is_constant() and rest.is_constant() and not rest.is_zero():
                parts = [Part(ONE, [fact]), Part(number_in(multiple), [rule.equation])]
                folded = deduce(fact.polynomial + multiple * rule.equation.polynomial, parts, self.frame.write)
                yield from (bound for bound in tidy(folded, self.system) if bound.polynomial.total_degree() == 1)

    def _enclosure(self, rule: Rule) -> list[Fact[Poly]]:
        """Close rational bounds on the root of a constant."""
        if not rule.value.is_constant() or not rule.lead.polynomial.is_one() or number_in(rule.value) <= 0:
            return []
        frame, degree, value = self.frame, rule.degree, number_in(rule.value)
        below = fmpq((value * _PRECISION**degree).floor().root(degree), _PRECISION)
        above, root = below + fmpq(1, _PRECISION), frame.generators[rule.variable]
        if below**degree == value:
            return []
        low = deduce(
            root**degree - below**degree, [Part(value - below**degree, []), Part(ONE, [rule.equation])], frame.write
        )
        high = deduce(
            above**degree - root**degree, [Part(above**degree - value, []), Part(-ONE, [rule.equation])], frame.write
        )
        return [
            compare_roots(root - below, self._known(root), low, degree, frame.write),
            compare_roots(above - root, self._known(frame.one * above), high, degree, frame.write),
        ]


def _split_power(value: fmpq, degree: int) -> tuple[fmpq, fmpz]:
    """`whole` and an integer `radicand` with `value == whole^degree * radicand`."""
    rest, whole = value.p * value.q ** (degree - 1), fmpq(1, value.q)
    for prime, count in rest.factor_smooth(12):
        whole *= prime ** (count // degree)
        rest //= prime ** (count - count % degree)
    root = rest.root(degree)
    return (whole * root, fmpz(1)) if root**degree == rest else (whole, rest)
