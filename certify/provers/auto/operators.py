"""Sums, expectations and integrals as linear operators, each described by the library's lemmas about it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from certify.kernel import symbols as s
from certify.kernel.logic import abstract, apply, discharge, generalize, propagate, rewrite
from certify.kernel.normal import ONE, Monomial, Polynomial, constant, meaning, polynomial
from certify.kernel.terms import Symbol, Term, Var, app, lam, number, subterms, transform
from certify.kernel.theorem import Theorem
from certify.kernel.types import REAL
from certify.provers.auto.context import Context
from certify.provers.auto.shapes import Atoms, tidy
from certify.provers.derived import conjuncts_of, restate
from certify.provers.expressions import power, product_of, real, sum_of
from certify.provers.search import MissingLemmaError

# For each operator `op` there are lemmas `prefix.congruence`, `.zero`, `.linear-step`, `.monotone` and
# `.nonnegative`, and there may be `.constant`, `.positive`, `.telescope` and `.split`. They start with the
# operator's own arguments, and take their pointwise premise last.
_PREFIXES = {"sum": "sum", "E": "expectation", "integral": "integral"}
_SQUARES: dict[Symbol | None, int] = {s.SQRT: 1, s.ABS: 2}  # the square of each is this power of its argument


class Operator(NamedTuple):
    """`sum(n, .)`, `E(P, .)` or `integral`."""

    prefix: str
    function: Term

    def lemma(self, name: str, context: Context, *terms: Term) -> Theorem:
        return context.search.use(f"{self.prefix}.{name}", *self.function.args, *terms)

    def guard(self, variable: Var, body: Term, context: Context) -> Term | None:
        """What may be assumed of the variable: that it is in the range, or in the support."""
        premises = context.workshop.pointwise_premises
        if self.function not in premises:
            claim = self.lemma("congruence", context, body, body).conclusion
            while claim.args[1].symbol is s.IMPLIES:
                claim = claim.args[1]
            premises[self.function] = claim.args[0]
        pointwise = app(premises[self.function].args[0], variable)
        return pointwise.args[0] if pointwise.symbol is s.IMPLIES else None

    def opened(self, variable: Var, body: Term, context: Context) -> Context:
        """The context under the operator."""
        guard, inside = self.guard(variable, body, context), context.fixing(variable)
        return inside.assuming(guard) if guard else inside


def operator_of(term: Term, context: Context) -> Operator | None:
    prefix = _PREFIXES.get(term.symbol.name) if term.symbol and term.type is REAL else None
    if prefix is None or not term.args or term.args[-1].type.name != "fun":
        return None
    try:
        context.search.lemma(f"{prefix}.congruence")
    except MissingLemmaError:
        return None
    return Operator(prefix, app(term.head, *term.args[:-1]))


def operators_in(term: Term, context: Context) -> Iterator[tuple[Operator, Term]]:
    """The sums, expectations and integrals in the term that are under no binder."""
    pending, seen = [term], set()
    while pending:
        part = pending.pop()
        if part not in seen:
            seen.add(part)
            if operator := operator_of(part, context):
                yield operator, part
            else:
                pending += reversed(part.args)


def times_one(term: Term, context: Context) -> Term:
    """A sum or an expectation, with what is under it written as a product with 1."""
    variable = context.fresh_for(term.args[-1])
    return app(term.head, *term.args[:-1], lam(variable, s.MUL(app(term.args[-1], variable), number(1))))


def modus_ponens(theorem: Theorem, context: Context, *offered: Theorem) -> Theorem | None:
    """Prove all the theorem's antecedents, from the offered theorems or else as side conditions."""
    proofs, claim = [], theorem.conclusion
    by_meaning = {meaning(proof.conclusion): proof for proof in offered}
    while claim.symbol is s.IMPLIES:
        proof = by_meaning.get(meaning(claim.args[0])) or context.side(claim.args[0])
        if proof is None:
            context.workshop.notes["side"] = "a side condition was not shown", claim.args[0]
            return None
        proofs.append(proof)
        claim = claim.args[1]
    if theorem.rule == "apply":  # one step for the terms and the proofs
        lemma, terms, earlier = theorem.arguments
        if isinstance(lemma, Theorem) and isinstance(terms, tuple) and isinstance(earlier, tuple):
            return apply(lemma, terms, [*earlier, *proofs])
    return apply(theorem, [], proofs) if proofs else theorem


def everywhere(proof: Theorem, variable: Var, guard: Term | None) -> Theorem:
    return generalize(discharge(proof, [guard]) if guard else proof, [variable])


def congruence(term: Term, equation: Theorem, variable: Var, guard: Term | None, context: Context) -> Theorem | None:
    """From `f(x) == g(x)`, where `x` may be assumed to meet the guard, derive `op(f) == op(g)`. `term` is `op(f)`."""
    operator = operator_of(term, context)
    if operator is None or guard not in equation.hypotheses:
        return rewrite(term, [abstract(equation, variable)])
    lemma = operator.lemma("congruence", context, term.args[-1], lam(variable, equation.conclusion.args[1]))
    return modus_ponens(lemma, context, everywhere(equation, variable, guard))


def combination(operator: Operator, parts: Sequence[tuple[Term, Term]], rest: Term, context: Context) -> Theorem | None:
    """For `g` the function `c1*f1 + ... + rest`, a conjunction that ends in `op(g) == c1*op(f1) + ...`."""
    nothing = constant(polynomial(rest)) == 0
    lemma = operator.lemma("zero", context) if nothing else operator.lemma("constant", context, rest)
    total = modus_ponens(lemma, context)
    for coefficient, function in reversed(parts):
        if total is not None:
            so_far, value = conjuncts_of(total.conclusion)[-1].args
            step = operator.lemma("linear-step", context, function, so_far.args[-1], coefficient, value)
            total = modus_ponens(step, context, total)
    return total


def expand(term: Term, operator: Operator, context: Context) -> Theorem | None:
    """`term == ` a combination of the operator at products that all depend on its variable; None if it is one."""
    variable = context.fresh_for(term.args[-1])
    body = app(term.args[-1], variable)
    if operator.prefix == "sum" and (picked := _pick_out(term, operator, variable, body, context)):
        return picked
    atoms = Atoms(body)
    if (rootless := _without_squared_roots(body, atoms)) and (
        equation := operator.opened(variable, term.args[-1], context).side(s.EQ(body, rootless))
    ):
        return congruence(term, equation, variable, operator.guard(variable, term.args[-1], context), context)
    groups: dict[Monomial, Polynomial] = {}
    for monomial, value in polynomial(body).items():
        varying = tuple(atom for atom in monomial if variable in atoms[atom].free)
        groups.setdefault(varying, {})[tuple(atom for atom in monomial if atom not in varying)] = value
    countable = () not in groups or _has_constants(operator, context)
    rest = groups.pop((), {}) if countable else {}
    if not rest and list(groups.values()) == [{(): ONE}]:
        return None
    context.search.spend(4 * len(groups))
    parts = [(atoms.term(groups[m]), lam(variable, atoms.product(m))) for m in atoms.in_order(groups)]
    total = combination(operator, parts, atoms.term(rest), context)
    if total is None:
        return None
    return propagate(s.EQ(term, tidy(conjuncts_of(total.conclusion)[-1].args[1])), [total])


def _without_squared_roots(body: Term, atoms: Atoms) -> Term | None:
    """The body with `x` for each `sqrt(x)^2` and `x^2` for each `abs(x)^2`, if its expansion has one."""
    shape = polynomial(body)
    if not any(atoms[atom].symbol in _SQUARES and monomial.count(atom) > 1 for monomial in shape for atom in monomial):
        return None
    parts = []
    for monomial in atoms.in_order(shape):
        pairs = {a: monomial.count(a) // 2 for a in atoms.ordered(monomial) if atoms[a].symbol in _SQUARES}
        left = Counter(monomial) - Counter({atom: 2 * count for atom, count in pairs.items()})
        radicands = [power(real(atoms[a].args[0]), n * _SQUARES[atoms[a].symbol]) for a, n in pairs.items() if n]
        parts.append(product_of([atoms.term({tuple(left.elements()): shape[monomial]}), *radicands]))
    return tidy(sum_of(parts))


def _has_constants(operator: Operator, context: Context) -> bool:
    try:
        return modus_ponens(operator.lemma("constant", context, number(1)), context) is not None
    except MissingLemmaError:
        return False


def _pick_out(term: Term, operator: Operator, variable: Var, body: Term, context: Context) -> Theorem | None:
    """Take out of a sum the one index that a condition `i == a` in it singles out."""
    for part in subterms(body):
        test = part.args[0] if part.symbol is s.IF and part.args else part
        test = test.args[0] if test.symbol is s.NOT and test.args else test
        if part.symbol is s.IF and test.symbol is s.EQ and variable in test.args and not test.loose:
            index = test.args[1] if test.args[0] is variable else test.args[0]
            if variable not in index.free:
                elsewhere = lam(variable, _otherwise(body, meaning(test)))
                lemma = operator.lemma("update", context, term.args[-1], elsewhere, index)
                if found := modus_ponens(lemma, context):
                    return restate(found, s.EQ(term, found.conclusion.args[1]))
    return None


def _otherwise(term: Term, condition: int) -> Term:
    """The term where the condition with this meaning fails."""

    def replace(part: Term, _: int) -> Term | None:
        if part.symbol is not s.IF or len(part.args) != 3 or part.args[0].loose:
            return None
        found = meaning(part.args[0])
        return (
            _otherwise(part.args[2 if found == condition else 1], condition) if abs(found) == abs(condition) else None
        )

    return transform(term, replace)
