"""Small derived rules of logic, and ways to take propositions apart."""

from collections.abc import Iterable, Sequence
from functools import reduce

from certify.kernel.logic import apply, assume, discharge, generalize, propagate
from certify.kernel.symbols import AND, CHOOSE, EQ, FALSE, IMPLIES, NOT, TRUE, forall
from certify.kernel.terms import Lam, Term, Var, app, var
from certify.kernel.theorem import Theorem
from certify.kernel.types import Type
from certify.provers.search import Search


def fresh(name: str, type: Type, *avoiding: Term | Theorem) -> Var:
    """A variable called `name`, with primes if need be, that is free in none of these terms and theorems."""
    terms = [t for a in avoiding for t in ([a] if isinstance(a, Term) else [a.conclusion, *a.hypotheses])]
    taken = {variable.name for term in terms for variable in term.free}
    while name in taken:
        name += "'"
    return var(name, type)


def negate(proposition: Term) -> Term:
    return proposition.args[0] if proposition.symbol is NOT else NOT(proposition)


def conjunction(parts: Iterable[Term]) -> Term:
    parts = list(parts)
    return reduce(lambda rest, part: AND(part, rest), reversed(parts[:-1]), parts[-1]) if parts else TRUE


def implication(antecedents: Sequence[Term], consequent: Term) -> Term:
    return reduce(lambda rest, part: IMPLIES(part, rest), reversed(antecedents), consequent)


def conjuncts_of(proposition: Term) -> list[Term]:
    if proposition.symbol is not AND:
        return [proposition]
    return [part for half in proposition.args for part in conjuncts_of(half)]


def split(theorem: Theorem) -> list[Theorem]:
    """A theorem for each conjunct."""
    parts = conjuncts_of(theorem.conclusion)
    return [theorem] if len(parts) == 1 else [propagate(part, [theorem]) for part in parts]


def restate(theorem: Theorem, proposition: Term) -> Theorem:
    """`proposition`, which has the same meaning as the theorem's conclusion."""
    return theorem if theorem.conclusion is proposition else propagate(proposition, [theorem])


def trivially(proposition: Term) -> Theorem:
    """A proposition with the same meaning as `true`."""
    return propagate(proposition, ())


def same(left: Term, right: Term) -> Theorem:
    """`left == right`, for terms with the same meaning."""
    return trivially(EQ(left, right))


def symmetric(equation: Theorem) -> Theorem:
    return propagate(EQ(*reversed(equation.conclusion.args)), [equation])


def transport(theorem: Theorem, equation: Theorem) -> Theorem:
    """From `p` and either `p == q` or `q == p`, derive `q`."""
    left, right = equation.conclusion.args
    return propagate(left if right is theorem.conclusion else right, [theorem, equation])


def by_contradiction(goal: Term, absurd: Theorem) -> Theorem:
    """From a proof of `false` that may assume `negate(goal)`, derive `goal`."""
    return propagate(goal, [discharge(absurd, [negate(goal)])])


def by_cases(goal: Term, condition: Term, when_true: Theorem, when_false: Theorem) -> Theorem:
    """Join proofs of `goal` (or of `false`) that may assume `condition` and `negate(condition)`."""
    for branch, hypothesis in ((when_true, condition), (when_false, negate(condition))):
        if hypothesis not in branch.hypotheses:
            return restate(branch, goal)
    return propagate(goal, [discharge(when_true, [condition]), discharge(when_false, [negate(condition)])])


def exists_intro(goal: Term, witnesses: Sequence[Term], proof: Theorem) -> Theorem:
    """From a proof that the witnesses will do for its leading variables, derive the existential `goal`."""
    never = _denial(goal, len(witnesses))
    absurd = propagate(FALSE, [apply(assume(never), witnesses, []), proof])
    return propagate(goal, [discharge(absurd, [never])])


def _denial(goal: Term, count: int) -> Term:
    """`not goal`, with the negation moved inside the first `count` of its `exists`."""
    if not count:
        return NOT(goal)
    predicate = goal.args[0]
    variable = fresh(predicate.hint if isinstance(predicate, Lam) else "x", predicate.type.args[0], goal)
    return forall(variable, _denial(app(predicate, variable), count - 1))


def exists_elim(existence: Theorem, variable: Var, proof: Theorem, search: Search) -> Theorem:
    """From `exists x, P(x)` and a proof that may assume `P(variable)`, of something without `variable`, derive that."""
    predicate = existence.conclusion.args[0]
    hypothesis = app(predicate, variable)
    if hypothesis not in proof.hypotheses:
        return proof
    chosen = search.use("foundations.choice", predicate, existence)
    return apply(generalize(discharge(proof, [hypothesis]), [variable]), [CHOOSE(predicate)], [chosen])
