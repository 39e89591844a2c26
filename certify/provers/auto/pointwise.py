"""Comparing sums and expectations by comparing what is under them."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from itertools import combinations

from certify.kernel import symbols as s
from certify.kernel.arithmetic import constraint
from certify.kernel.normal import ONE, Monomial, Polynomial, add, meaning, multiply, polynomial
from certify.kernel.terms import Term, Var, app, lam
from certify.kernel.theorem import Theorem
from certify.kernel.types import REAL
from certify.provers.auto.context import Context
from certify.provers.auto.matching import unknowns_in
from certify.provers.auto.operators import Operator, combination, congruence, everywhere, modus_ponens, operator_of
from certify.provers.auto.shapes import Atoms, divide
from certify.provers.auto.simplify import settle
from certify.provers.auto.telescoping import increments
from certify.provers.derived import conjuncts_of, restate, split
from certify.provers.expressions import ONE_TERM, ZERO_TERM, real
from certify.provers.ground import solve
from certify.provers.search import Effort, MissingLemmaError

Prove = Callable[[Term, Context], Theorem | None]


class _Binder:
    """One operator, opened at a fresh variable."""

    def __init__(self, operator: Operator, function: Term, context: Context, prove: Prove) -> None:
        self.operator, self.context, self._prove = operator, context, prove
        self.variable: Var = context.fresh_for(function)
        self.guard = operator.guard(self.variable, function, context)

    def prove(self, claim: Term) -> Theorem | None:
        inside = self.context.fixing(self.variable)
        if self.guard:
            inside = settle(inside.assuming(self.guard), len(inside.facts))
        return self._prove(claim, inside)

    def lift(self, lemma: str, claim: Term, functions: tuple[Term, ...], *offered: Theorem) -> Theorem | None:
        try:
            rule = self.operator.lemma(lemma, self.context, *functions)
        except MissingLemmaError:
            return None
        proof = self.prove(claim)
        return proof and modus_ponens(rule, self.context, everywhere(proof, self.variable, self.guard), *offered)


def sign(term: Term, context: Context, prove: Prove, *, strict: bool) -> Theorem | None:
    """`term >= 0` or `term > 0`, for a sum or an expectation."""
    operator = operator_of(term, context)
    if operator is None:
        return None
    binder = _Binder(operator, term.args[-1], context, prove)
    claim = (s.GT if strict else s.GE)(app(term.args[-1], binder.variable), ZERO_TERM)
    return binder.lift("positive" if strict else "nonnegative", claim, term.args[-1:])


def termwise(goal: Term, context: Context, prove: Prove) -> Theorem | None:
    """`op(f) == op(g)` or `op(f) <= op(g)`, from the same between `f(x)` and `g(x)`."""
    left, right = goal.args[::-1] if goal.symbol is s.GE else goal.args
    operator, other = operator_of(left, context), operator_of(right, context)
    if operator is None or other is None or meaning(operator.function) != meaning(other.function):
        return None
    f, g = left.args[-1], right.args[-1]
    binder = _Binder(operator, f, context, prove)
    sides = app(f, binder.variable), app(g, binder.variable)
    if goal.symbol is s.EQ:
        proof = binder.prove(s.EQ(*sides))
        proof = proof and congruence(left, proof, binder.variable, binder.guard, context)
    else:
        proof = binder.lift("monotone", s.LE(*sides), (f, g))
    return proof and restate(proof, goal)


def lifts(pattern: Term, operators: Iterable[Operator]) -> Iterator[Term]:
    """The comparisons in a pattern with one unknown, each with both sides put under an operator over that unknown."""
    for claim in conjuncts_of(pattern):
        if claim.symbol in (s.EQ, s.LE, s.GE) and claim.args[0].type is REAL:
            for point in unknowns_in(pattern):
                sides = [lam(point, side) for side in claim.args]
                fitting = [operator for operator in operators if operator.function.type.args[0] is sides[0].type]
                yield from (claim.symbol(*[app(operator.function, side) for side in sides]) for operator in fitting)


def pointwise(goal: Term, context: Context, prove: Prove, helpers: list[Theorem], *, guessing: bool) -> Theorem | None:
    """Bring the goal, or the goal less some of the `helpers`, under one operator, and prove it there.

    With `guessing`, what stands outside a sum may also be shared out evenly among its terms, telescoped or dropped.
    """
    claim = constraint(goal)
    if claim is None or claim.relation == "!=":
        return None
    atoms = Atoms(goal, *[helper.conclusion for helper in helpers])
    operators: dict[int, Operator] = {}
    for term in Atoms(goal).terms.values():
        if operator := operator_of(term, context):
            operators.setdefault(meaning(operator.function), operator)
    simple = (
        goal.symbol in (s.EQ, s.LE, s.GE) and len(operators) == 1 and all(operator_of(a, context) for a in goal.args)
    )
    if simple and (proof := termwise(goal, context, prove)):
        return proof
    plans = [
        (operator, gap, used)
        for operator in operators.values()
        for gap, used in _gaps(claim.polynomial, claim.relation, helpers, operator, atoms, context)
        if used or not simple
    ]
    for operator, gap, used in sorted(plans, key=lambda plan: len(_others(plan[1], plan[0], atoms, context))):
        for parts, rest, more in _arrangements(gap, operator, atoms, context, claim.relation, guessing):
            subtracted = context.subtracted.union(helper.conclusion for helper in used)
            inner = context.but(guessed=True, subtracted=subtracted) if used or more else context
            facts = _under_one(operator, parts, rest, claim.relation, inner, prove)
            if facts and (proof := solve(goal, [*facts, *used, *more], context.search, Effort.PRODUCTS)):
                return proof
    return None


def _others(gap: Polynomial, operator: Operator, atoms: Atoms, context: Context) -> list[Monomial]:
    """The monomials that hold some sum or expectation, but none of this operator."""
    found = [monomial for monomial in gap if any(operator_of(atoms[atom], context) for atom in monomial)]
    return [monomial for monomial in found if not any(_is_of(atoms[atom], operator, context) for atom in monomial)]


def _is_of(term: Term, operator: Operator, context: Context) -> bool:
    found = operator_of(term, context)
    return found is not None and meaning(found.function) == meaning(operator.function)


def _gaps(
    gap: Polynomial, relation: str, helpers: list[Theorem], operator: Operator, atoms: Atoms, context: Context
) -> Iterator[tuple[Polynomial, list[Theorem]]]:
    """What it is enough to compare with zero. Where a helper cancels the part outside the operator, it goes first."""
    gap, used = _without_others(gap, relation, helpers, operator, atoms, context)
    options: list[tuple[Polynomial, list[Theorem]]] = [(gap, used)]

    def outside(p: Polynomial) -> Polynomial:
        return {m: value for m, value in p.items() if not any(_is_of(atoms[atom], operator, context) for atom in m)}

    usable: list[tuple[Polynomial, Theorem]] = []
    for helper in helpers:
        known = constraint(helper.conclusion)
        if not known or outside(known.polynomial) == known.polynomial:
            continue
        if known.relation == "==" or (known.relation != "!=" and relation != "=="):
            factors: list[Polynomial] = [{(): ONE}, {(): -ONE}] if known.relation == "==" else [{(): ONE}]
            if (multiple := divide(outside(gap), outside(known.polynomial))) and multiple not in factors:
                factors.append(multiple)
            options += [(add(gap, multiply(factor, known.polynomial), -ONE), [*used, helper]) for factor in factors]
            usable.append((known.polynomial, helper))
    for (one, first_helper), (other, second_helper) in combinations(usable, 2):
        rest = add(gap, add(one, other, ONE), -ONE)
        if outside(one) and outside(other) and not outside(rest).keys() - {()}:
            options.append((rest, [*used, first_helper, second_helper]))
    first = sorted(options, key=lambda option: len(outside(option[0])))[:3]
    yield from first if options[0] in first else [*first, options[0]]


def _without_others(
    gap: Polynomial, relation: str, helpers: list[Theorem], operator: Operator, atoms: Atoms, context: Context
) -> tuple[Polynomial, list[Theorem]]:
    """Cancel the gap's other sums and expectations against helpers that bound them."""
    others = partial(_others, operator=operator, atoms=atoms, context=context)
    used: list[Theorem] = []
    for helper in helpers:
        known = constraint(helper.conclusion)
        shared = [monomial for monomial in others(gap) if known and monomial in known.polynomial]
        if known and shared and known.relation != "!=":
            factor = gap[shared[0]] / known.polynomial[shared[0]]
            smaller = add(gap, known.polynomial, -factor)
            allowed = known.relation == "==" or (factor > 0 and relation != "==")
            if allowed and len(others(smaller)) < len(others(gap)):
                gap, used = smaller, [*used, helper]
    return gap, used


def _arrangements(
    gap: Polynomial, operator: Operator, atoms: Atoms, context: Context, relation: str, guessing: bool
) -> Iterator[tuple[list[tuple[Term, Term]], Term, list[Theorem]]]:
    """Ways to write the gap as the operator at `c1*f1 + ... + rest`, with the facts that show it."""
    coefficients: dict[int, Polynomial] = {}
    rest: Polynomial = {}
    for monomial, value in gap.items():
        inner = next((atom for atom in monomial if _is_of(atoms[atom], operator, context)), None)
        if inner is None:
            rest[monomial] = value
        elif monomial.count(inner) > 1:
            return
        else:
            position = monomial.index(inner)
            coefficients.setdefault(inner, {})[monomial[:position] + monomial[position + 1 :]] = value
    parts = [(atoms.term(coefficients[a]), atoms[a].args[-1]) for a in atoms.terms.copy() if a in coefficients]
    if not parts:
        return
    if not rest or operator.prefix == "expectation":
        yield parts, atoms.term(rest), []
        return
    if operator.prefix == "sum":
        count = real(operator.function.args[0])
        shares = divide(rest, polynomial(count))
        if shares is not None:
            yield parts, atoms.term(shares), []
        for weights, total in _weights(operator, context):
            yield [*parts, (atoms.term(rest), weights)], ZERO_TERM, [total]
            spread = {m: v for m, v in rest.items() if divide({m: v}, polynomial(count)) is not None}
            if spread and shares is None:
                weighted = atoms.term(add(rest, spread, -ONE))
                yield [*parts, (weighted, weights)], atoms.term(divide(spread, polynomial(count)) or {}), [total]
        if guessing and shares is None and (nonempty := context.side(s.GT(count, ZERO_TERM))):
            yield parts, s.DIV(atoms.term(rest), count), [nonempty]
        if guessing and shares is None and (found := increments(atoms.term(rest), operator, relation, context)):
            yield [*parts, (ONE_TERM, found[0])], ZERO_TERM, found[1]
    if guessing and relation != "==" and (alone := context.side(s.GE(atoms.term(rest), ZERO_TERM))):
        yield parts, ZERO_TERM, [alone]


def _weights(operator: Operator, context: Context) -> Iterator[tuple[Term, Theorem]]:
    """Functions known to sum to 1 over the operator's range."""
    found = 0
    for fact in reversed(context.facts):
        claim = fact.conclusion
        if claim.symbol is s.EQ and claim.args[1] is ONE_TERM and _is_of(claim.args[0], operator, context):
            yield claim.args[0].args[-1], fact
            if (found := found + 1) == 2:
                return


def _under_one(
    operator: Operator, parts: list[tuple[Term, Term]], rest: Term, relation: str, context: Context, prove: Prove
) -> list[Theorem] | None:
    total = combination(operator, parts, rest, context)
    if total is None:
        return None
    merged = conjuncts_of(total.conclusion)[-1].args[0]
    binder = _Binder(operator, parts[0][1], context, prove)
    sides: dict[bool, list[Term]] = {True: [], False: []}
    atoms = Atoms(rest, *[coefficient for coefficient, _ in parts])
    for coefficient, value in [*[(c, app(f, binder.variable)) for c, f in parts], (rest, None)]:
        if p := polynomial(coefficient):
            positive = any(weight > 0 for weight in p.values())
            size = atoms.term(p if positive else add({}, p, -ONE))
            sides[positive].append(size if value is None else value if size is ONE_TERM else s.MUL(size, value))
    high, low = (reduce(s.ADD, sides[positive]) if sides[positive] else ZERO_TERM for positive in (True, False))
    if relation == "==":
        nothing = lam(binder.variable, ZERO_TERM)
        vanishes = binder.lift("congruence", s.EQ(high, low), (merged.args[-1], nothing))
        zero = modus_ponens(operator.lemma("zero", context), context)
        return [total, vanishes, zero] if vanishes and zero else None
    lemma, compare = ("positive", s.GT) if relation == ">" else ("nonnegative", s.GE)
    signed = binder.lift(lemma, compare(high, low), merged.args[-1:], *split(total)[:-1])
    return [total, signed] if signed else None
