"""FLINT polynomials whose generators stand for the atoms of one problem."""

from collections.abc import Mapping, Sequence

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from certify.kernel.normal import Polynomial
from certify.kernel.terms import Term
from certify.provers.atoms import Atoms, content, to_flint
from certify.provers.ground.facts import Fact

Poly = fmpq_mpoly
_SPARE = 6  # generators left for terms that turn up later


class Frame:
    """`atoms` numbers the generators' terms from 0."""

    def __init__(self, atoms: Atoms, used: Sequence[int]) -> None:
        self.size = len(used) + _SPARE
        self.context = fmpq_mpoly_ctx.get(("x", self.size), "degrevlex")
        self.generators = self.context.gens()
        self.atoms = Atoms()
        self.atoms.include({index: atoms[atom] for index, atom in enumerate(used)})
        self.index = {atom: index for index, atom in enumerate(used)}
        self.zero, self.one = self.context.constant(0), self.context.constant(1)
        self._factored: dict[str, tuple[fmpq, list[tuple[Poly, int]]]] = {}

    def adjoin(self, atom: int, term: Term) -> int | None:
        """The generator for one more atom, if there is room."""
        if atom not in self.index and len(self.index) < self.size:
            self.atoms.include({len(self.index): term})
            self.index[atom] = len(self.index)
        return self.index.get(atom)

    def read(self, p: Polynomial) -> Poly:
        """A polynomial in the kernel's atoms."""
        return to_flint(p, self.context, self.index)

    def adopt(self, fact: Fact[Polynomial]) -> Fact[Poly]:
        return Fact(self.read(fact.polynomial), fact.relation, fact.proof, fact.unit)

    def write(self, p: Poly | Polynomial) -> Term:
        """A term for a polynomial in the generators, in either form."""
        return self.atoms.term(p if isinstance(p, dict) else sparse(p))

    def coefficients(self, p: Poly, variable: int) -> list[Poly]:
        """`p` as a polynomial in one variable, lowest power first."""
        found, generator = [], self.generators[variable]
        while not p.is_zero():
            p, rest = divmod(p, generator)
            found.append(rest)
        return found or [self.zero]

    def substitute(self, p: Poly, values: Mapping[int, Poly]) -> Poly:
        return p.compose(*[values.get(index, generator) for index, generator in enumerate(self.generators)])

    def factor(self, p: Poly) -> tuple[fmpq, list[tuple[Poly, int]]]:
        if p.total_degree() == 1:
            return fmpq(1), [(p, 1)]
        key = str(p)
        if key not in self._factored:
            unit, factors = p.factor()
            self._factored[key] = unit, sorted(((f, int(e)) for f, e in factors), key=lambda f: (len(f[0]), str(f[0])))
        return self._factored[key]


def sparse(p: Poly) -> Polynomial:
    """The kernel's form of a polynomial, with the numbers of the generators for atoms."""
    return {
        tuple([index for index, count in enumerate(exponents) if count for _ in range(count)]): coefficient
        for exponents, coefficient in p.terms()
    }


def sparse_fact(fact: Fact[Poly]) -> Fact[Polynomial]:
    return Fact(sparse(fact.polynomial), fact.relation, fact.proof, fact.unit)


def variables(p: Poly) -> list[int]:
    return [index for index, degree in enumerate(p.degrees()) if degree > 0]


def degree_in(p: Poly, variable: int) -> int:
    return max(0, int(p.degrees()[variable]))


def number_in(p: Poly) -> fmpq:
    """The value of a constant polynomial."""
    return fmpq(0) if p.is_zero() else p.leading_coefficient()


def primitive(fact: Fact[Poly]) -> Fact[Poly]:
    """The fact with coprime integer coefficients."""
    scale = content(fact.polynomial.coeffs())
    return fact if scale in (0, 1) else fact.turned(fact.polynomial / scale, 1 / scale)
