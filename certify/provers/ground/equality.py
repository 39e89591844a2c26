"""Equality at every type: congruence and transitivity where the model breaks them, and substitution under binders."""

from collections.abc import Hashable, Sequence
from functools import cache, lru_cache, partial

from certify.kernel import symbols as s
from certify.kernel.arithmetic import combine
from certify.kernel.logic import apply, assume, chain, discharge, generalize, rewrite
from certify.kernel.normal import ONE, ZERO, Monomial, Polynomial, is_numeric, meaning
from certify.kernel.terms import Term, Var, app, number, subterms
from certify.kernel.theorem import Theorem
from certify.kernel.types import PROP, REAL
from certify.provers.atoms import atom_number, difference, quotient
from certify.provers.derived import fresh
from certify.provers.expressions import real
from certify.provers.ground.facts import DENIAL, Part, refute, stated
from certify.provers.ground.reasons import Belief
from certify.provers.ground.solver import Solver

_INTERPRETED = (s.IF, s.ABS, s.MIN, s.MAX, s.EQ, s.FORALL, s.EXISTS)
_SUBSTITUTIONS = 40
_ALIKE = 6


@lru_cache(maxsize=1 << 14)
def replaced(term: Term, old: Term, new: Term) -> Term:
    """What the kernel's `rewrite` makes of `term`."""
    return rewrite(term, (assume(s.EQ(old, new)),)).conclusion.args[1]


def equal_from_bounds(equation: Term, below: Theorem, above: Theorem) -> Theorem:
    """`a == b` from `a <= b` and `a >= b`."""
    return combine(equation, (below, above), [(ONE, (0, 1), ()), (ONE, (2,), ())])


def split_disequalities(solver: Solver) -> None:
    for belief, comparison in solver.comparisons():
        if comparison.relation != "!=":
            continue
        gap = abs(solver.value(comparison.polynomial))
        if (not gap and not _add_equations(solver, belief, comparison.polynomial)) or 0 < gap < comparison.step:
            split_equation(solver, belief.literal.core)


def _add_equations(solver: Solver, denial: Belief, p: Polynomial) -> bool:
    """State a denied equation outright if it is a sum of multiples of those believed: one step instead of a split."""
    weights = dict(solver.linear.probe(solver.linear.form(p), -p.get((), ZERO), True, denial) or ())
    own = weights.pop(denial, None)
    if own is None or not all(belief.literal.is_equation for belief in weights):
        return False
    terms = [belief.literal.term for belief in weights]

    def build(*proofs: Theorem) -> Theorem:
        rows = zip(weights.values(), terms, proofs, strict=True)
        parts = [Part(weight / own, [stated(term, proof)], [p]) for weight, term, proof in rows]
        return refute(denial.literal.core, [Part(ONE, [DENIAL]), *parts], solver.atoms.term)

    solver.add(terms, denial.literal.core, build)
    return True


def split_equation(solver: Solver, equation: Term) -> None:
    solver.add([s.LE(*equation.args), s.GE(*equation.args)], equation, partial(equal_from_bounds, equation))


class _Classes:
    """The terms, other than numbers and propositions, that the equations believed make equal."""

    def __init__(self, solver: Solver) -> None:
        self.solver = solver
        self.neighbours: dict[int, list[tuple[Term, Term]]] = {}
        self.unequal: list[Term] = []
        self._values: dict[Term, Hashable] = {}
        for belief in solver.beliefs.values():
            believed = belief.literal
            if believed.core.symbol is s.EQ and believed.is_atomic and not believed.comparison:
                left, right = believed.core.args
                if believed.holds:
                    self.neighbours.setdefault(meaning(left), []).append((left, right))
                    self.neighbours.setdefault(meaning(right), []).append((right, left))
                else:
                    self.unequal.append(believed.core)

    def paths(self, start: Term) -> dict[int, tuple[Term, ...]]:
        """A shortest chain of equations from `start` to each term of its class."""
        paths: dict[int, tuple[Term, ...]] = {meaning(start): ()}
        queue = list(paths)
        for node in queue:
            for left, right in self.neighbours.get(node, ()):
                if meaning(right) not in paths:
                    paths[meaning(right)] = (*paths[node], s.EQ(left, right))
                    queue.append(meaning(right))
        return paths

    def value(self, term: Term) -> Hashable:
        found = self._values.get(term)
        if found is None:
            solver = self.solver
            if is_numeric(term):
                found = str(solver.value(solver.atoms.polynomial(term)))
            elif term.type is PROP:
                key = meaning(term)
                found = "true" if key in solver.beliefs else "false" if -key in solver.beliefs else key
            else:
                found = min(self.paths(term)) if meaning(term) in self.neighbours else meaning(term)
            self._values[term] = found
        return found


def close_congruences(solver: Solver) -> None:
    classes = _Classes(solver)
    for equation in classes.unequal:
        if path := classes.paths(equation.args[0]).get(meaning(equation.args[1])):
            solver.add(path, equation, lambda first, *rest: chain(first, rest))
    by_head: dict[Hashable, list[Term]] = {}
    for term in solver.objects():
        if term.args and term.symbol not in _INTERPRETED:
            by_head.setdefault((term.head, len(term.args)), []).append(term)
        if term.symbol in (s.FST, s.SND, s.EQ):
            _project(solver, term.args)
    for terms in by_head.values():
        if len(terms) > 1:
            solver.search.spend(len(terms) // 20)
            seen: dict[Hashable, list[Term]] = {}
            for term in terms:
                alike = seen.setdefault(tuple(map(classes.value, term.args)), [])
                other = next((other for other in alike[:_ALIKE] if _may_match(solver, term, other)), None)
                if other is None:
                    alike.append(term)
                elif classes.value(other) != classes.value(term):
                    add_congruence(solver, term, other)


def _may_match(solver: Solver, left: Term, right: Term) -> bool:
    """Real arguments are equal in every model or can all be told apart in one, so they never call for a split."""
    pairs = zip(left.args, right.args, strict=True)
    gaps = [difference(a, b) for a, b in pairs if a.type is REAL and a is not b]
    return all(all(map(solver.atoms.is_integer, gap)) or solver.forces(gap) for gap in gaps)


def _project(solver: Solver, terms: Sequence[Term]) -> None:
    for term in terms:
        if term.symbol is s.PAIR and solver.once(s.PAIR, term):
            solver.add_theorem(solver.search.use("foundations.fst", *term.args))
            solver.add_theorem(solver.search.use("foundations.snd", *term.args))


def add_congruence(solver: Solver, left: Term, right: Term) -> None:
    differing = [i for i, (a, b) in enumerate(zip(left.args, right.args, strict=True)) if meaning(a) != meaning(b)]
    equations = [s.EQ(left.args[index], right.args[index]) for index in differing]

    def build(*proofs: Theorem) -> Theorem:
        direct = rewrite(left, proofs)
        if meaning(direct.conclusion.args[1]) == meaning(right):
            return direct
        # An argument also occurs where it must stay, so go through variables.
        holes = [fresh(f"x{i}", left.args[i].type, left, right, *proofs) for i in differing]
        args = dict(enumerate(left.args)) | dict(zip(differing, holes, strict=True))
        hypotheses = [s.EQ(hole, right.args[index]) for hole, index in zip(holes, differing, strict=True)]
        general = discharge(rewrite(app(left.head, *args.values()), tuple(map(assume, hypotheses))), hypotheses)
        return apply(generalize(general, holes), [left.args[index] for index in differing], proofs)

    solver.add(equations, s.EQ(left, right), build)


def equate_products(solver: Solver) -> None:
    """Congruence for monomials: a factor may be replaced by an atom that equals it, or by its fixed value."""
    seen: dict[Hashable, Monomial] = {}
    atoms = solver.atoms
    for monomial in solver.monomials():
        if len(monomial) < 2:
            continue
        values = {atom: solver.value({(atom,): ONE}) for atom in atoms.ordered(monomial)}
        own = solver.value({monomial: ONE})
        for atom, value in values.items():
            may_vanish = len(monomial) > 2 and own and not value  # products of two facts settle the shorter ones
            if solver.linear.is_fixed((atom,)) or (may_vanish and solver.forces({(atom,): ONE})):
                rest = quotient(monomial, (atom,)) or ()
                _multiply_equation(solver, real(atoms[atom]), number(value), atoms.product(rest))
                break
        else:
            other = seen.setdefault(tuple(sorted(str(values[atom]) for atom in monomial)), monomial)
            if solver.value({other: ONE}) != own:
                _match_factors(solver, monomial, other)


def _match_factors(solver: Solver, monomial: Monomial, other: Monomial) -> None:
    atoms = solver.atoms
    for atom in atoms.ordered(monomial):
        if monomial.count(atom) > other.count(atom):
            for twin in atoms.ordered(other):
                gap: Polynomial = {(atom,): ONE, (twin,): -ONE}
                if other.count(twin) > monomial.count(twin) and not solver.value(gap) and solver.forces(gap):
                    rest = atoms.product(quotient(monomial, (atom,)) or ())
                    _multiply_equation(solver, real(atoms[atom]), real(atoms[twin]), rest)
                    return


def _multiply_equation(solver: Solver, left: Term, right: Term, factor: Term) -> None:
    goal = s.EQ(s.MUL(left, factor), s.MUL(right, factor))
    solver.add([s.EQ(left, right)], goal, partial(multiple_of, goal, factor))


def multiple_of(goal: Term, factor: Term, equation: Theorem) -> Theorem:
    """The equation `goal`, whose sides differ by `factor` times the difference of the sides of `equation`."""
    return combine(goal, (equation,), [(-ONE, (0,), (factor, s.SUB(*goal.args))), (ONE, (1,), ())])


@cache
def _hidden(term: Term) -> frozenset[Term]:
    """What congruence cannot reach in an application: its head, and the closed terms under its binders."""
    inner = subterms(*[arg for arg in term.args if arg.type is PROP or arg.type.name == "fun"])
    heads = [app(term.head, *term.args[:count]) for count in range(len(term.args))]
    return frozenset([*[part for part in inner if not part.loose], *heads])


@cache
def _orientation(equation: Term) -> tuple[Term, Term] | None:
    """A side that can be replaced by the other without coming back."""
    sides = [
        (old, new)
        for old, new in (equation.args, equation.args[::-1])
        if (not is_numeric(old) or atom_number(old)) and old not in set(subterms(new))
    ]
    return min(sides, key=lambda pair: (not isinstance(pair[0], Var), repr(pair[0])), default=None)


def substitute_equations(solver: Solver) -> None:
    """Use equations under binders and on the heads of applications."""
    rules = [
        rule
        for belief in solver.beliefs.values()
        if (believed := belief.literal).is_equation and believed.is_atomic
        if (belief.lemma is None or not belief.lemma.antecedents) and (rule := _orientation(believed.core))
    ]
    for term in solver.objects() if rules else ():
        for old, new in rules:
            if old in _hidden(term) and term.symbol is not s.EQ and solver.once(term, old, new):
                if not solver.allow(substitute_equations, _SUBSTITUTIONS):
                    return
                solver.add([s.EQ(old, new)], s.EQ(term, replaced(term, old, new)), partial(_rewrite, term))


def _rewrite(term: Term, equation: Theorem) -> Theorem:
    return rewrite(term, (equation,))
