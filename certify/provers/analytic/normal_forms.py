"""Normal forms under the laws of exp, log and powers.

In a normal form, a logarithm is of an irreducible polynomial or a prime, an exponential is of one monomial, a root of
a positive base is `exp(log(base)/index)`, and exponentials of multiples of one monomial are powers of one atom.
"""

from collections.abc import Iterator
from functools import cache, partial
from typing import Protocol

from flint import fmpq, fmpz

from certify.kernel import symbols as s
from certify.kernel.arithmetic import combine
from certify.kernel.logic import propagate
from certify.kernel.normal import ONE
from certify.kernel.terms import Term, number, subterms
from certify.kernel.theorem import Theorem
from certify.kernel.types import INT, REAL
from certify.provers.analytic import polynomials as poly
from certify.provers.analytic.agenda import StuckError
from certify.provers.analytic.polynomials import Factored, Powers
from certify.provers.analytic.rewritings import Rewriting, inside, sum_of_equations, unchanged
from certify.provers.atoms import content
from certify.provers.derived import same, trivially
from certify.provers.expressions import ONE_TERM, ZERO_TERM, power, sum_of, value_of
from certify.provers.search import Search

_LARGEST_POWER = 64
DEFINITIONS = {s.COSH: "foundations.cosh", s.SINH: "foundations.sinh", s.TANH: "foundations.tanh"}


class Signs(Protocol):
    """What is known of the values that terms can take."""

    @property
    def search(self) -> Search: ...

    def sign(self, term: Term, strict: bool = True) -> int:
        """1 or -1 if the term seems always to have that sign or, unless `strict`, to be zero; otherwise 0."""

    def prove(self, term: Term, strict: bool) -> Theorem:
        """`term >= 0` or `term > 0`. Raises `StuckError`."""


@cache
def _special(term: Term) -> tuple[Term, ...]:
    """The outermost subterms that are not sums, products or quotients."""
    symbol = term.symbol
    if not term.args or term.type is not REAL or term.args[0].type is not REAL:
        return ()
    if symbol is s.POW and (exponent := value_of(term.args[1])) is not None and exponent >= 0:
        return _special(term.args[0])
    if symbol in (s.ADD, s.SUB, s.MUL, s.NEG, s.DIV):
        return tuple(dict.fromkeys(part for arg in term.args for part in _special(arg)))
    return (term,)


def prime_powers(value: fmpq) -> Powers:
    """A positive rational as powers of small primes and of what remains."""
    found = []
    for whole, sign in ((value.p, 1), (value.q, -1)):
        factors = whole.factor() if whole.bit_length() <= 80 else fmpz(whole).factor_smooth(12, 0)
        found += [(int(prime), sign * int(exponent)) for prime, exponent in factors]
    return tuple((number(prime), exponent) for prime, exponent in sorted(found))


@cache
def _common_powers(term: Term) -> tuple[tuple[Term, Term, int], ...]:
    """Each exponential that should be written as a power of another: itself, the other's argument, the exponent."""
    families: dict[Term, list[tuple[fmpq, Term]]] = {}
    for part in subterms(term):
        if part.symbol is s.EXP and part.args:
            multiple, powers = poly.factored(part.args[0])
            families.setdefault(poly.product(powers), []).append((multiple, part))
    found = []
    for members in families.values():
        unit = content(multiple for multiple, _ in members)
        if unit and all(0 < multiple <= unit * _LARGEST_POWER for multiple, _ in members):
            for multiple, part in members:
                if multiple != unit:
                    argument = poly.tidy(s.MUL(number(unit / multiple), part.args[0]))
                    found.append((part, argument, int((multiple / unit).p)))
    return tuple(found)


class Normalizer:
    """Brings terms to normal form, as far as the signs of their parts allow."""

    def __init__(self, signs: Signs) -> None:
        self.signs = signs
        self._atoms: dict[Term, Rewriting] = {}
        self._expansions: dict[Term, Rewriting] = {}
        self._forms: dict[Term, Factored] = {}

    def factored(self, term: Term) -> Factored:
        """The normal form. Each factor that has a sign is positive."""
        if term not in self._forms:
            self.signs.search.spend(2 + len(poly.monomials(term)) // 2)
            try:
                coefficient, powers = poly.factored(self._expand(poly.tidy(term)).result)
            except ZeroDivisionError:
                raise StuckError from None
            oriented = []
            for base, exponent in powers:
                if base.symbol is not s.EXP and self.signs.sign(base, strict=False) < 0:
                    base, coefficient = poly.negated(base), -coefficient if exponent % 2 else coefficient
                oriented.append((base, exponent))
            self._forms[term] = Factored(coefficient, tuple(oriented))
        return self._forms[term]

    def cancel(self, term: Term) -> list[tuple[Theorem, Term]]:
        """Equations, with multiples of the differences of their sides that add up to `term` less a constant."""
        if value_of(term) is not None:
            return []
        expansion = self._expand(poly.tidy(term))
        ring = poly.Ring(expansion.result)
        numerator, denominators, relations = ring.clear(ring.element(expansion.result))
        if not numerator.is_zero() and (denominators or not numerator.is_constant()):
            raise StuckError
        self.signs.search.spend(2 + sum(len(multiple) for _, multiple in relations) // 2)
        found = [(self._relation(atom), ring.term(multiple)) for atom, multiple in relations if not multiple.is_zero()]
        return [(expansion.proof(), ONE_TERM), *found] if expansion.changes else found

    def equal(self, left: Term, right: Term) -> Rewriting:
        return Rewriting(left, right, cache(lambda: sum_of_equations(left, right, self.cancel(s.SUB(left, right)))))

    def _use(self, name: str, *arguments: Term | Theorem) -> Theorem:
        return self.signs.search.use(name, *arguments)

    def _positive(self, term: Term) -> Theorem:
        return self.signs.prove(term, True)

    def nonzero(self, term: Term) -> Theorem:
        sign = self.signs.sign(term)
        known = self._positive(term if sign >= 0 else s.NEG(term))
        summands = [(ONE, (0,), ()), (fmpq(-1 if sign >= 0 else 1), (1,), ())]
        return combine(s.NOT(s.EQ(term, ZERO_TERM)), (known,), summands)

    def _relation(self, atom: Term) -> Theorem:
        root = poly.radical(atom)
        if root is None:
            return self._use("foundations.inverse", atom.args[1], self.nonzero(atom.args[1]))
        base, index = root[0], number(root[1], INT)
        if atom.symbol is s.EXP:
            return self._use("analysis.root-power", base, index, self._positive(base), _at_least(index, 1))
        both = self._use("foundations.sqrt", base, self.signs.prove(base, False))
        return propagate(both.conclusion.args[1], (both,))

    def _expand(self, term: Term) -> Rewriting:
        if term not in self._expansions:
            found = self._expand_atoms(term)
            for _ in range(3):
                if powers := _common_powers(found.result):
                    found = found.then(inside(found.result, [self._as_power(*row) for row in powers]))
            self._expansions[term] = found
        return self._expansions[term]

    def _expand_atoms(self, term: Term) -> Rewriting:
        parts = [self._atom(part) for part in _special(term)]
        return inside(term, [part for part in parts if part.result is not part.source])

    def _as_power(self, source: Term, argument: Term, exponent: int) -> Rewriting:
        whole = number(exponent, INT)
        proof = partial(self._use, "analysis.exp-multiple", argument, whole)
        return Rewriting(source, power(s.EXP(argument), exponent), proof)

    def _atom(self, atom: Term) -> Rewriting:
        if atom not in self._atoms:
            self.signs.search.spend()
            self._atoms[atom] = unchanged(atom)
            step = self._step(atom)
            self._atoms[atom] = step.then(self._expand_atoms(step.result))
        return self._atoms[atom]

    def _step(self, atom: Term) -> Rewriting:
        """One step towards the normal form of a function's value."""
        symbol, u = atom.symbol, atom.args[0]
        if symbol is s.LOG:
            return self._logarithm(atom)
        if symbol is s.EXP:
            return self._exponential(atom)
        if symbol in DEFINITIONS:
            equation = self._use(DEFINITIONS[symbol], u)
            return Rewriting(atom, equation.conclusion.args[1], lambda: equation)
        if symbol is s.POW or symbol is s.RPOW:
            return self._power(atom, u, atom.args[1])
        if symbol is s.SQRT:
            form = self.factored(u)
            if not form.coefficient:
                zero = Rewriting(s.SQRT(ZERO_TERM), ZERO_TERM, partial(self._use, "analysis.root-of-zero"))
                return inside(atom, [self.equal(u, ZERO_TERM)]).then(zero)
            if self.signs.sign(form.term) > 0:
                result = s.EXP(s.DIV(s.LOG(u), number(2)))
                return Rewriting(atom, result, lambda: self._use("analysis.sqrt-as-exp", u, self._positive(u)))
            return inside(atom, [self.equal(u, poly.tidy(form.term))])
        return unchanged(atom)

    def _power(self, atom: Term, base: Term, exponent: Term) -> Rewriting:
        value = value_of(exponent)
        if atom.symbol is s.POW and value is not None:
            opposite = number(-value, INT)
            return Rewriting(
                atom,
                s.DIV(ONE_TERM, s.POW(base, opposite)),
                lambda: self._use("foundations.pow-neg", base, opposite, _at_least(opposite, 0), self.nonzero(base)),
            )
        if atom.symbol is s.RPOW and value is not None and value.q == 1:
            whole = number(value, INT)
            proof = partial(self._use, "foundations.rpow-int", base, exponent, whole)
            return Rewriting(atom, s.POW(base, whole), lambda: proof(same(exponent, s.TO_REAL(whole))))
        if atom.symbol is s.RPOW and poly.is_zero(base):
            return Rewriting(
                atom, ZERO_TERM, lambda: self._use("foundations.rpow-zero", exponent, self._positive(exponent))
            )
        if self.signs.sign(base) <= 0:
            return unchanged(atom) if self.factored(base).coefficient else inside(atom, [self.equal(base, ZERO_TERM)])
        name = "foundations.rpow" if atom.symbol is s.RPOW else "analysis.power-as-exp"
        result = s.EXP(s.MUL(exponent if atom.symbol is s.RPOW else s.TO_REAL(exponent), s.LOG(base)))
        return Rewriting(atom, result, lambda: self._use(name, base, exponent, self._positive(base)))

    def _logarithm(self, atom: Term) -> Rewriting:
        u = atom.args[0]
        if u.symbol is s.EXP:
            return Rewriting(atom, u.args[0], partial(self._use, "analysis.log-exp", u.args[0]))
        form = self.factored(u)
        if form.coefficient <= 0 or any(self.signs.sign(base) <= 0 for base, _ in form.powers):
            return inside(atom, [self.equal(u, poly.tidy(form.term))])
        powers = (*prime_powers(form.coefficient), *form.powers)
        whole = poly.product(powers)
        first = inside(atom, [self.equal(u, whole)])
        if not powers:
            return first.then(Rewriting(s.LOG(whole), ZERO_TERM, partial(self._use, "analysis.log-one")))
        result = sum_of(poly.product(((s.LOG(base), 1),), exponent) for base, exponent in powers)

        def proof() -> Theorem:
            laws = list(self._log_laws(whole, {base for base, _ in powers}, 1))
            return laws[0][0] if len(laws) == 1 else sum_of_equations(s.LOG(whole), result, laws)

        return first.then(Rewriting(s.LOG(whole), result, cache(proof)))

    def _log_laws(self, term: Term, bases: set[Term], sign: int) -> Iterator[tuple[Theorem, Term]]:
        """The laws that take apart the logarithm of a product of powers of the bases."""
        if term is ONE_TERM:
            yield self._use("analysis.log-one"), number(sign)
        elif term not in bases:
            first, second = term.args
            if term.symbol is s.POW:
                yield self._use("analysis.log-power", first, second, self._positive(first)), number(sign)
            else:
                name = "analysis.log-product" if term.symbol is s.MUL else "analysis.log-quotient"
                yield self._use(name, first, second, self._positive(first), self._positive(second)), number(sign)
                yield from self._log_laws(first, bases, sign)
                yield from self._log_laws(second, bases, sign if term.symbol is s.MUL else -sign)

    def _exponential(self, atom: Term) -> Rewriting:
        u = atom.args[0]
        form = self.factored(u)
        parts = poly.fractions(form)
        argument = sum_of(parts)
        first = inside(atom, [self.equal(u, argument)])
        source = first.result
        if not parts:
            return first.then(Rewriting(source, ONE_TERM, partial(self._use, "analysis.exp-zero")))
        if len(parts) > 1:
            result = s.MUL(*map(s.EXP, argument.args))
            return first.then(Rewriting(source, result, partial(self._use, "foundations.exp-add", *argument.args)))
        ((powers, coefficient),) = poly.monomials(argument).items()
        if coefficient < 0:
            opposite = poly.negated(argument)
            result = s.DIV(ONE_TERM, s.EXP(opposite))
            return first.then(Rewriting(source, result, partial(self._use, "analysis.exp-negative", opposite)))
        if len(powers) == 1 and powers[0][0].symbol is s.LOG and powers[0][1] == 1:
            logarithm, base = powers[0][0], powers[0][0].args[0]
            if coefficient == 1 and self.signs.sign(base) > 0:
                return first.then(
                    Rewriting(source, base, lambda: self._use("foundations.log", base, self._positive(base)))
                )
            if coefficient.q <= poly.LARGEST_ROOT and 1 < coefficient.p <= _LARGEST_POWER:
                unit = poly.product(((logarithm, 1),), fmpq(1, coefficient.q))
                return first.then(self._as_power(source, unit, int(coefficient.p)))
        return first


def _at_least(whole: Term, bound: int) -> Theorem:
    return trivially(s.GE(whole, number(bound, INT)))
