"""Sign reasoning: the rules for products and powers over linear arithmetic, with what defines inverses and roots."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial

from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.arithmetic import constraint
from certify.kernel.normal import ONE, TRUTH, Polynomial, add, constant, is_numeric, meaning, multiply, polynomial
from certify.kernel.terms import Term, number
from certify.kernel.theorem import Theorem
from certify.kernel.types import INT, REAL
from certify.provers.atoms import Atoms, atoms_of, scaled
from certify.provers.derived import conjuncts_of, restate, same, trivially
from certify.provers.expressions import ONE_TERM, RING, ZERO_TERM, inverse, real, value_of
from certify.provers.ground.facts import (
    DENIAL,
    AbsurdError,
    Fact,
    Part,
    Sign,
    by_denial,
    check_constant,
    conclude,
    contradiction,
    deduce,
    refute,
    rounded,
    sign_of_product,
    stated,
)
from certify.provers.ground.linear import Linear, entailed
from certify.provers.ground.literals import literal
from certify.provers.ground.roots import root_exponent, root_facts
from certify.provers.search import Search

_LARGEST_POWER = 64
TRANSCENDENTAL = (s.EXP, s.LOG, s.COSH, s.SINH, s.TANH, s.PI, s.RPOW, s.POW)


Harder = Callable[[Term, bool], Sign | None]  # finds the sign of a term, which may have to be strict


def _nothing(term: Term, strict: bool) -> None:
    return None


class Signs:
    """Facts, to which those about the inverses, roots and products that are asked about are added.

    Raises `AbsurdError` if the facts clash.
    """

    def __init__(self, atoms: Atoms, facts: Iterable[Fact[Polynomial]], search: Search) -> None:
        self.atoms, self.search = atoms, search
        self.facts: list[Fact[Polynomial]] = []
        self._harder: Harder = _nothing
        self.laws: Callable[[Term], object] = lambda _: None
        self._linear: Linear[Fact[Polynomial]] = Linear(search.spend, atoms.rank.__getitem__)
        self._signs: dict[Term, Sign | None] = {}
        self._defined: set[Term] = set()
        self._postponed: list[Term] = []  # atoms whose side conditions are still open
        self._stated: set[int] = set()
        self.add(*facts)

    def add(self, *facts: Fact[Polynomial]) -> None:
        for fact in facts:
            value = constant(fact.polynomial)
            if value is None:
                self.facts.append(fact)
                self._linear.require(fact.polynomial, fact.relation, fact)
            else:
                check_constant(fact, value)
        self.search.spend(len(facts) // 8)
        self._check()

    def _check(self) -> None:
        if blocks := self._linear.check():
            raise AbsurdError(contradiction([Part(weight, [fact]) for fact, weight in blocks]))

    def add_theorems(self, theorems: Iterable[Theorem]) -> None:
        """Add the comparisons among the conjuncts of these theorems."""
        new = []
        for theorem in theorems:
            for claim in conjuncts_of(theorem.conclusion):
                comparison = literal(claim).comparison
                if comparison and meaning(claim) not in self._stated:
                    self._stated.add(meaning(claim))
                    self.atoms.include(comparison.atoms)
                    new.append(
                        (comparison, stated(literal(claim).term, partial(restate, theorem, literal(claim).term)))
                    )
        self.add(*[fact for _, fact in new])
        if new:
            self._reconsider()
        for comparison, _ in new:
            for atom in comparison.atoms.values():
                self.define(atom)

    def _reconsider(self) -> None:
        self._signs = {term: sign for term, sign in self._signs.items() if sign and sign.fact.strict}

    def retry(self, harder: Harder) -> bool:
        """Return to the definitions whose side conditions failed, with more facts and `harder`. True if any went in."""
        waiting = len(self._postponed)
        for method in (_nothing, harder) if waiting else ():
            self._harder = method
            atoms, self._postponed = self._postponed, []
            self._defined.difference_update(atoms)
            for atom in atoms:
                self._reconsider()
                self.define(atom)
        self._harder = _nothing
        return len(self._postponed) < waiting

    def prove(self, goal: Term) -> Theorem | None:
        """A comparison, from the sign of the difference of its sides."""
        case = literal(goal)
        if abs(case.key) == TRUTH:
            return trivially(goal) if case.key > 0 else None
        denial = constraint(s.NOT(goal))
        if case.comparison is None or denial is None or denial.relation == "!=":
            return None
        left, right = case.core.args
        gap = left if value_of(right) == 0 else s.SUB(left, right)
        if denial.relation == "==":
            sign = self.of(gap)
            return conclude(goal, sign.fact, weight=fmpq(-sign.direction)) if sign and sign.fact.strict else None
        wanted = 1 if (case.core.symbol in (s.GE, s.GT)) == case.holds else -1
        strict = (case.core.symbol in (s.LT, s.GT)) == case.holds
        sign = self.of(gap)
        if sign and sign.direction != wanted and not sign.fact.strict:
            opposite = self.of(s.SUB(right, left))
            sign = Sign(-opposite.direction, opposite.fact) if opposite else None
        return conclude(goal, sign.fact) if sign and sign.direction == wanted and sign.fact.strict >= strict else None

    def of(self, term: Term) -> Sign | None:
        """The sign of a number: strict if that can be seen."""
        if term not in self._signs:
            self._signs[term] = None
            self.search.spend()
            self._signs[term] = self._find(term)
        return self._signs[term]

    def explore(self, term: Term) -> None:
        """Define the atoms of a term, and note the signs of the products of sums in it."""
        if term.symbol in (s.MUL, s.POW, s.DIV) and len(polynomial(term)) > 1 and _is_nonlinear(term):
            self.of(term)
        elif term.symbol in RING:
            for arg in term.args:
                self.explore(arg)
        else:
            for atom in atoms_of(term).values():
                self.define(atom)

    def _find(self, term: Term) -> Sign | None:
        p = self.atoms.polynomial(term)
        if (value := constant(p)) is not None:
            return self._product(term, -1 if value < 0 else 1, Part(abs(value), []) if value else None)
        for atom in atoms_of(term).values():
            self.define(atom)
        found = self._by_structure(term) if _is_nonlinear(term) else None
        if found is None or not found.fact.strict:
            linear = entailed(self._linear, p, lambda target: _signed(term, target == p))
            if linear and (found is None or linear.fact.strict):
                return linear
        if found and term.symbol not in (s.NEG, s.TO_REAL):
            self.add(found.fact)
        return found

    def _by_structure(self, term: Term) -> Sign | None:
        symbol, args = term.symbol, term.args
        if symbol is s.NEG or symbol is s.TO_REAL:
            inner = self.of(args[0])
            return inner and Sign(-inner.direction if symbol is s.NEG else inner.direction, inner.fact)
        if symbol is s.ADD or symbol is s.SUB:
            for arg in args:
                self.of(arg)
            return None
        found = sign_of_product(Counter(_factors(term)).items(), lambda base: None if base is term else self.of(base))
        if found is None:
            return None
        direction, known, squared = found
        return self._product(term, direction, Part(ONE, known, list(map(polynomial, squared))))

    def _product(self, term: Term, direction: int, part: Part | None) -> Sign:
        target = scaled(polynomial(term), fmpq(direction))

        def write(p: Polynomial) -> Term:
            return _signed(term, direction > 0) if p is target else self.atoms.term(p)

        return Sign(direction, deduce(target, [part] if part else [], write))

    def define(self, atom: Term) -> None:
        """Add what defines an atom, if its side conditions can be shown."""
        if atom in self._defined:
            return
        self._defined.add(atom)
        self.atoms.include(atoms_of(atom))
        symbol, args = atom.symbol, atom.args
        exponent = root_exponent(atom)
        if symbol is s.DIV:
            self._define_inverse(atom)
        elif exponent is not None and exponent.q == 1:
            whole = number(exponent, INT)
            self.add_theorems([self.search.use("foundations.rpow-int", *args, whole, same(args[1], real(whole)))])
        elif symbol is s.SQRT or exponent is not None:
            self._define_root(atom, exponent)
        elif symbol is s.POW and atom.type is REAL and (power := value_of(args[1])) is not None:
            if -_LARGEST_POWER <= power < 0 and (nonzero := self._nonzero(args[0])):
                count = number(-power, INT)
                self.add_theorems(
                    [self.search.use("foundations.pow-neg", args[0], count, trivially(s.TRUE), nonzero())]
                )
        elif symbol is s.FLOOR or symbol is s.CEIL:
            self._round_sign(atom)
        elif symbol in TRANSCENDENTAL:
            for arg in args:
                if is_numeric(arg):
                    self.explore(arg)
            self.laws(atom)

    def _round_sign(self, atom: Term) -> None:
        """Pass the sign of a number on to its floor or ceiling, for which the facts already hold the bounds."""
        x = atom.args[0]
        if self.of(x) and atom.symbol is s.FLOOR and not self._side(s.SUB(x, ONE_TERM), False):
            self._postponed.append(atom)
        for term in (atom, s.ADD(atom, number(1, INT))):
            sign = entailed(self._linear, polynomial(term), self.atoms.term)
            if sign and sign.fact.strict:
                self.add(rounded(sign.fact, self.atoms))
                return

    def _side(self, term: Term, strict: bool) -> Sign | None:
        sign = self.of(term)
        if sign and sign.fact.strict >= strict:
            return sign
        if better := self._harder(term, strict):
            self._signs[term] = better
            self.add(better.fact)
        return better or sign

    def _nonzero(self, term: Term) -> Callable[[], Theorem] | None:
        goal, p = s.NOT(s.EQ(term, ZERO_TERM)), polynomial(term)
        sign = self.of(term)
        if (sign is None or not sign.fact.strict) and (squares := self._squares(term)):
            return lambda: refute(goal, [Part(ONE, squares), Part(-ONE, [DENIAL], [term])])
        sign = self._side(term, True)
        if sign and sign.fact.strict and p:
            return partial(conclude, goal, sign.fact, weight=fmpq(-sign.direction))
        return None

    def _squares(self, term: Term) -> list[Fact[Polynomial]] | None:
        """Positive facts whose product is the square of the term."""
        found = []
        for factor in _factors(term):
            sign, p = self.of(factor), polynomial(factor)
            if sign and sign.fact.strict:
                found += [sign.fact, sign.fact]
            elif (
                constant(p) is None
                and (square := entailed(self._linear, multiply(p, p), self.atoms.term))
                and square.direction > 0
            ):
                found.append(square.fact)
            else:
                return None
        return found if all(fact.strict and fact.polynomial for fact in found) else None

    def _define_inverse(self, atom: Term) -> None:
        divisor = atom.args[1]
        nonzero = self._nonzero(divisor)
        if nonzero is None:
            self._postponed.append(atom)
            return
        claim = s.EQ(s.MUL(divisor, atom), ONE_TERM)
        equation = stated(claim, lambda: self.search.use("foundations.inverse", divisor, nonzero()))
        self.add(equation)
        sign = self.of(divisor)
        if sign:
            target = scaled(polynomial(atom), fmpq(sign.direction))
            self.add(deduce(target, [Part(ONE, []), Part(ONE, [equation])], self.atoms.term, [sign.fact]))
        if sign is None or not sign.fact.strict:
            p, q = polynomial(atom), polynomial(divisor)
            parts = [Part(ONE, [DENIAL], [q]), Part(ONE, [equation], [add(multiply(p, q), {(): ONE})])]
            square = by_denial(multiply(p, p), ">", parts, self.atoms.term)
            self.add(stated(s.NOT(s.EQ(divisor, ZERO_TERM)), nonzero), square)

    def _define_root(self, atom: Term, exponent: fmpq | None) -> None:
        strict = exponent is not None and exponent < 0
        base = self._side(atom.args[0], strict)
        if base is None or base.direction < 0 or base.fact.strict < strict:
            self._postponed.append(atom)
            return
        sign, equation = root_facts(atom, base, self.search)
        if base.fact.strict:
            m, n = (1, 2) if exponent is None else (int(exponent.p), int(exponent.q))
            parts = [Part(ONE, [base.fact] * max(m, 0)), Part(ONE, [equation])]
            sign = deduce(sign.polynomial, parts, self.atoms.term, [sign] * (n - 1) + [base.fact] * max(-m, 0))
        self.add(sign, equation)


def _signed(term: Term, positive: bool) -> Term:
    return real(term) if positive else s.NEG(real(term))


@cache
def _is_nonlinear(term: Term) -> bool:
    return any(len(monomial) > 1 for monomial in polynomial(term))


@cache
def _factors(term: Term) -> Sequence[Term]:
    symbol, args = term.symbol, term.args
    if symbol is s.MUL:
        return (*_factors(args[0]), *_factors(args[1]))
    if symbol is s.DIV and args[0] is not ONE_TERM:
        return (*_factors(args[0]), inverse(args[1]))
    if symbol is s.POW and (count := value_of(args[1])) is not None and 0 <= count <= _LARGEST_POWER:
        return tuple(_factors(args[0])) * int(count.p)
    return (term,)
