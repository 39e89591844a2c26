"""The instances of the laws of exp, log and powers that bear on the atoms at hand."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import permutations

from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.logic import chain, propagate, rewrite
from certify.kernel.normal import ONE, Monomial, Polynomial, add, is_numeric, meaning, polynomial
from certify.kernel.terms import Term, number
from certify.kernel.theorem import Theorem
from certify.kernel.types import INT, PROP, REAL
from certify.provers.analytic import polynomials as poly
from certify.provers.analytic.constants import rational_bounds
from certify.provers.analytic.normal_forms import DEFINITIONS, prime_powers
from certify.provers.atoms import atoms_of, content
from certify.provers.derived import symmetric, trivially
from certify.provers.expressions import ONE_TERM, TWO_TERM, ZERO_TERM, real, sum_of, value_of
from certify.provers.search import MissingLemmaError, Search

Oracle = Callable[[Term], Theorem | None]
_PAIRED = 10  # atoms of one kind that are compared two by two
_LARGEST_POWER = 16


def is_transcendental(atom: Term) -> bool:
    if atom.symbol is s.POW or atom.symbol is s.RPOW:
        return len(atom.args) == 2 and is_numeric(atom) and value_of(atom.args[1]) is None
    return atom.symbol in (s.EXP, s.LOG, s.PI, *DEFINITIONS) and atom.type is REAL


@cache
def _numbers(term: Term) -> tuple[Term, ...]:
    """The numbers in a proposition or under an atom, outside binders, innermost first."""
    if is_numeric(term):
        inner = [arg for atom in atoms_of(term).values() for arg in atom.args]
        return tuple(dict.fromkeys([*[part for arg in inner for part in _numbers(arg)], term]))
    return tuple(part for arg in term.args for part in _numbers(arg)) if term.type is PROP else ()


@cache
def transcendental_atoms(term: Term) -> tuple[Term, ...]:
    return tuple(atom for part in _numbers(term) for atom in atoms_of(part).values() if is_transcendental(atom))


def instances(terms: Sequence[Term], prove: Oracle, search: Search) -> list[Theorem]:
    """Comparisons and equations about the atoms of `terms`. `prove` settles the side conditions cheaply."""
    laws = _Laws(prove, search)
    for term in terms:
        laws.include(term)
    if laws.atoms:
        for term in terms:
            laws.add(laws.merged_exponentials(term))
        for group in (laws.dependent_exponentials, laws.monotonicity, laws.related_powers):
            laws.add(group())
    return laws.found


class _Laws:
    def __init__(self, prove: Oracle, search: Search) -> None:
        self.prove, self.search, self.use = cache(prove), search, search.use
        self.atoms: dict[int, Term] = {}
        self.found: list[Theorem] = []

    def include(self, term: Term) -> None:
        for atom in transcendental_atoms(term):
            if meaning(atom) not in self.atoms:
                self.atoms[meaning(atom)] = atom
                if not atom.free:
                    self.found += rational_bounds(atom)
                self.add(self._about(atom))

    def add(self, theorems: Iterator[Theorem]) -> None:
        with suppress(MissingLemmaError):
            for theorem in theorems:
                self.search.spend()
                self.found.append(theorem)
                self.include(theorem.conclusion)

    def _of(self, symbol: object) -> list[Term]:
        return [atom for atom in self.atoms.values() if atom.symbol is symbol]

    def _positive(self, term: Term) -> Theorem | None:
        return (
            self.use("analysis.exp-positive", term.args[0])
            if term.symbol is s.EXP
            else self.prove(s.GT(term, ZERO_TERM))
        )

    def _about(self, atom: Term) -> Iterator[Theorem]:
        symbol, args = atom.symbol, atom.args
        if symbol in DEFINITIONS:
            yield self.use(DEFINITIONS[symbol], *args)
        elif symbol is s.EXP:
            yield self.use("analysis.exp-positive", *args)
            if powers := [
                (log, poly.coefficients(args[0], log)[1]) for log in poly.atoms(args[0]) if log.symbol is s.LOG
            ]:
                rest = s.SUB(args[0], sum_of(s.MUL(c, log) for log, c in powers if value_of(c) is not None))
                if not poly.is_zero(rest) and meaning(rest) != meaning(args[0]):
                    yield self.use("analysis.exp-positive", poly.tidy(rest))
            if atom.free:
                yield from self._compare(s.EXP, ZERO_TERM, args[0], args[0], ZERO_TERM)
        elif symbol is s.LOG:
            yield from self._logarithm(args[0])
            if atom.free:
                yield from self._compare(s.LOG, TWO_TERM, args[0])
                yield from self._compare(s.LOG, ONE_TERM, args[0], args[0], ONE_TERM)
        elif symbol is s.POW and atom.type is INT:
            if natural := self._natural(args[1]):
                yield self.use("foundations.pow-int", *args, natural)
        elif args and args[0] is not ONE_TERM and (positive := self._positive(args[0])):
            yield self.use("foundations.rpow" if symbol is s.RPOW else "analysis.power-as-exp", *args, positive)
        if symbol is s.POW and atom.type is REAL and args[0] is not ONE_TERM:
            yield from self._natural_power(*args)

    def _compare(self, symbol: object, *pairs: Term) -> Iterator[Theorem]:
        """Monotonicity of exp or log, for each pair of arguments that is shown to be in order."""
        name = "analysis.exp" if symbol is s.EXP else "analysis.log"
        for low, high in zip(pairs[::2], pairs[1::2], strict=True):
            if weak := self.prove(s.LE(low, high)):
                domain = [] if symbol is s.EXP else [self._positive(low)]
                if all(domain):
                    strong = self.prove(s.LT(low, high))
                    law = f"{name}-increasing" if strong else f"{name}-monotone"
                    yield self.use(law, low, high, *filter(None, domain), strong or weak)

    def _logarithm(self, u: Term) -> Iterator[Theorem]:
        value = value_of(u)
        if value is not None and value > 0:
            u = poly.product(prime_powers(value))
        elif u.symbol in (s.ADD, s.SUB, s.TO_REAL) and meaning(form := poly.factored(u).term) == meaning(u):
            u = form
        symbol, args = u.symbol, u.args
        if u is ONE_TERM:
            yield self.use("analysis.log-one")
        elif symbol is s.EXP:
            yield self.use("analysis.log-exp", *args)
        elif symbol is s.MUL or symbol is s.DIV:
            if (first := self._positive(args[0])) and (second := self._positive(args[1])):
                yield self.use(
                    "analysis.log-product" if symbol is s.MUL else "analysis.log-quotient", *args, first, second
                )
        elif symbol in (s.POW, s.RPOW, s.SQRT) and (first := self._positive(args[0])):
            name = "sqrt" if symbol is s.SQRT else "power" if symbol is s.POW else "real-power"
            yield self.use(f"analysis.log-{name}", *args, first)

    def _exponential_of_sum(self, summands: Sequence[tuple[Term, int]]) -> Theorem:
        """`exp(n1*u1 + ...) == exp(u1)^n1*...`, with `v` for `exp(log(v))`."""
        if not summands:
            return self.use("analysis.exp-zero")
        (u, count), rest = summands[0], summands[1:]
        first = (
            self.use("analysis.exp-multiple", u, number(count, INT))
            if count > 1
            else trivially(s.EQ(s.EXP(u), s.EXP(u)))
        )
        if u.symbol is s.LOG and (positive := self._positive(u.args[0])):
            inverse = self.use("foundations.log", u.args[0], positive)
            first = chain(first, (rewrite(first.conclusion.args[1], (inverse,)),)) if count > 1 else inverse
        if not rest:
            return first
        second = self._exponential_of_sum(rest)
        both = self.use("foundations.exp-add", *[part.conclusion.args[0].args[0] for part in (first, second)])
        changing = tuple(part for part in (first, second) if part.conclusion.args[0] is not part.conclusion.args[1])
        return chain(both, (rewrite(both.conclusion.args[1], changing),)) if changing else both

    def merged_exponentials(self, term: Term) -> Iterator[Theorem]:
        """Each product of exponentials as one exponential, to be compared with the others."""
        for part in _numbers(term):
            for powers in poly.monomials(part):
                summands = [(atom.args[0], count) for atom, count in powers if atom.symbol is s.EXP]
                if sum(count for _, count in summands) > 1:
                    yield self._exponential_of_sum(summands)

    def dependent_exponentials(self) -> Iterator[Theorem]:
        """An identity between products for each argument of exp that is a combination of the earlier ones."""
        arguments = [atom.args[0] for atom in self._of(s.EXP)]
        inside = {meaning(real(atom)) for u in arguments for atom in atoms_of(u).values()}
        logarithms = [log for log in self._of(s.LOG) if meaning(log) in inside and self._positive(log.args[0])]
        for log in logarithms:
            if any(meaning(u) == meaning(log) for u in arguments):
                yield self._exponential_of_sum([(log, 1)])
        arguments = [*logarithms, *sorted(arguments, key=lambda u: len(polynomial(u)))]
        basis: list[tuple[Monomial, Polynomial, Polynomial]] = []
        for index, u in enumerate(arguments):
            rest = polynomial(u)
            weights: Polynomial = {(index,): ONE}
            for pivot, row, origin in basis:
                if pivot in rest:
                    factor = -rest[pivot] / row[pivot]
                    rest, weights = add(rest, row, factor), add(weights, origin, factor)
            if rest:
                basis.append((next(iter(rest)), rest, weights))
                continue
            unit = content(weights.values())
            counts = [(arguments[i], int((weight / unit).p)) for (i,), weight in weights.items()]
            if all(abs(count) <= _LARGEST_POWER for _, count in counts):
                left, right = ([(v, sign * count) for v, count in counts if sign * count > 0] for sign in (1, -1))
                yield chain(symmetric(self._exponential_of_sum(left)), (self._exponential_of_sum(right),))

    def monotonicity(self) -> Iterator[Theorem]:
        for symbol in (s.EXP, s.LOG):
            atoms = sorted(self._of(symbol), key=lambda atom: not atom.free)[:_PAIRED]
            for low, high in permutations(atoms, 2):
                if low.free or high.free:
                    yield from self._compare(symbol, low.args[0], high.args[0])

    def related_powers(self) -> Iterator[Theorem]:
        for low, high in permutations([atom for atom in self._of(s.POW) if atom.type is REAL][:_PAIRED], 2):
            (base, exponent), step = low.args, value_of(s.SUB(high.args[1], low.args[1]))
            successive = step == fmpq(1) and meaning(base) == meaning(high.args[0])
            if successive and (natural := self._natural(exponent)):
                yield self.use("foundations.pow-succ", base, exponent, natural)
            if step == fmpq(0):
                yield from self._compare_powers(base, high.args[0], exponent)

    def _natural(self, exponent: Term) -> Theorem | None:
        return self.prove(s.GE(exponent, number(0, INT)))

    def _compare_powers(self, low: Term, high: Term, exponent: Term) -> Iterator[Theorem]:
        proofs = self.prove(s.LE(ZERO_TERM, low)), self.prove(s.LE(low, high)), self._natural(exponent)
        if all(proofs):
            yield _given(self.use("algebra.power-monotone", low, high, exponent), proofs)

    def _natural_power(self, base: Term, exponent: Term) -> Iterator[Theorem]:
        """What holds of a power whose base may be zero."""
        proofs = self.prove(s.GE(base, ZERO_TERM)), self._natural(exponent)
        if all(proofs):
            yield _given(self.use("algebra.power-nonnegative", base, exponent), proofs)
            yield _given(self.use("algebra.power-of-one", exponent), proofs)
            yield from self._compare_powers(base, ONE_TERM, exponent)
            yield from self._compare_powers(ONE_TERM, base, exponent)


def _given(implication: Theorem, proofs: Sequence[Theorem | None]) -> Theorem:
    """The last consequent, from proofs of the antecedents or their parts, in any order."""
    consequent = implication.conclusion
    while consequent.symbol is s.IMPLIES:
        consequent = consequent.args[1]
    return propagate(consequent, (implication, *filter(None, proofs)))
