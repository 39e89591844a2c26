"""Conditionals, `abs`, `min` and `max`: their bounds first, then a split on the condition and substitution."""

from functools import cache, partial

from certify.kernel import symbols as s
from certify.kernel.logic import chain, propagate, rewrite
from certify.kernel.normal import is_numeric
from certify.kernel.terms import Lam, Term, app, number
from certify.kernel.theorem import Theorem
from certify.kernel.types import REAL
from certify.provers.derived import negate
from certify.provers.expressions import value_of
from certify.provers.ground.equality import replaced
from certify.provers.ground.solver import Solver
from certify.provers.search import ExhaustedError, MissingLemmaError, Search

_SUMMARIES: dict[object, str] = {s.ABS: "algebra.abs", s.MIN: "algebra.min", s.MAX: "algebra.max"}


@cache
def first_conditional(term: Term) -> Term | None:
    """The outermost conditional without bound variables, unless it stands under a quantifier."""
    symbol, args = term.symbol, term.args
    if symbol is s.IF and len(args) >= 3 and not any(arg.loose for arg in args[:3]):
        return app(term.head, *args[:3])
    if symbol in (s.ABS, s.MIN, s.MAX) and is_numeric(term) and args[0].type is term.type and not term.loose:
        return term
    if symbol is s.FORALL or symbol is s.EXISTS:
        return None
    return next(filter(None, map(first_conditional, [term.body] if isinstance(term, Lam) else args)), None)


@cache
def branches(conditional: Term) -> tuple[Term, Term, Term]:
    """The condition, and the values when it holds and when it fails."""
    symbol, args = conditional.symbol, conditional.args
    if symbol is s.IF:
        return args[0], args[1], args[2]
    x, y = (args[0], s.NEG(args[0])) if symbol is s.ABS else args
    return (s.LE(x, y), x, y) if symbol is s.MIN else (s.LE(x, y), y, x)


def _summary(conditional: Term, search: Search) -> Theorem | None:
    """The bounds and the cases of a real `abs`, `min` or `max`, unless the library has yet to prove them."""
    if conditional.symbol not in _SUMMARIES or conditional.type is not REAL:
        return None
    try:
        return search.use(_SUMMARIES[conditional.symbol], *conditional.args)
    except MissingLemmaError:
        return None


def resolve(conditional: Term, holds: bool, case: Theorem, search: Search) -> Theorem:
    """`conditional == its value`, from a proof of its condition or of the negation."""
    if summary := _summary(conditional, search):
        return propagate(s.EQ(conditional, branches(conditional)[1 if holds else 2]), [summary, case])
    steps = [search.use("foundations.if-true" if holds else "foundations.if-false", *branches(conditional), case)]
    symbol, args = conditional.symbol, conditional.args
    if symbol is s.ABS:
        steps[:0] = [search.use("foundations.abs", *args), search.use("foundations.max", args[0], s.NEG(args[0]))]
    elif symbol is not s.IF:
        steps.insert(0, search.use("foundations.min" if symbol is s.MIN else "foundations.max", *args))
    return chain(steps[0], steps[1:]) if steps[1:] else steps[0]


@cache
def _bounds(term: Term) -> tuple[Term, ...]:
    if first_conditional(term) is not term or not is_numeric(term):
        return ()
    _, first, second = branches(term)
    if term.symbol is not s.IF:
        return tuple((s.LE if term.symbol is s.MIN else s.GE)(term, side) for side in (first, second))
    values = [value for value in (value_of(first), value_of(second)) if value is not None]
    if len(values) < 2:
        return ()
    return s.GE(term, number(min(values), term.type)), s.LE(term, number(max(values), term.type))


def bound_conditionals(solver: Solver) -> None:
    """Add the bounds that hold in both cases, which often spare the split."""
    for term in solver.objects():
        for bound in _bounds(term):
            if solver.once(bound):
                solver.add((), bound, partial(_by_cases, bound, solver.search))


def _by_cases(bound: Term, search: Search) -> Theorem:
    if summary := _summary(bound.args[0], search):
        return propagate(bound, [summary])
    proof = Solver(bound, (), search).run([lambda solver: split_on(solver, bound.args[0])])
    if proof is None:
        raise ExhaustedError
    return proof


def split_conditionals(solver: Solver) -> None:
    """Equate each monomial or atom that holds a conditional with what it is in the case at hand."""
    found: dict[Term, None] = {}
    for belief in solver.beliefs.values():
        believed = belief.literal
        if believed.comparison is None:
            if believed.is_atomic and first_conditional(believed.core):
                found[believed.core] = None
        elif first_conditional(believed.core):
            for monomial in believed.comparison.form:
                if any(first_conditional(solver.atoms[atom]) for atom in monomial):
                    found[solver.atoms[monomial[0]] if len(monomial) == 1 else solver.atoms.product(monomial)] = None
    for term in found:
        split_on(solver, term)


def split_on(solver: Solver, term: Term) -> None:
    """Settle the condition of the first conditional in a term, and equate the term with what it then is."""
    conditional = first_conditional(term)
    if conditional is None:
        return
    condition, when_true, when_false = branches(conditional)
    holds = solver.settle(condition)
    if solver.once(term, holds):

        def build(case: Theorem) -> Theorem:
            equation = resolve(conditional, holds, case, solver.search)
            return equation if term is conditional else rewrite(term, (equation,))

        result = replaced(term, conditional, when_true if holds else when_false)
        solver.add([condition if holds else negate(condition)], s.EQ(term, result), build)
