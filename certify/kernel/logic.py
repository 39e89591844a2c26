"""Deduction: hypotheses, quantifiers, the propositional connectives and equality.

Where a rule needs two terms to agree, it is enough that they have the same `meaning`.
"""

from collections.abc import Sequence

from certify.kernel.errors import RuleError
from certify.kernel.normal import TRUTH, conjuncts, meaning
from certify.kernel.symbols import EQ, FORALL, IMPLIES
from certify.kernel.terms import (
    Lam,
    Term,
    Var,
    app,
    binder,
    close_binders,
    lam,
    open_binders,
    substitute_types,
    transform,
)
from certify.kernel.theorem import Theorem, derive, rule
from certify.kernel.types import Type
from certify.kernel.work import spend


@rule("term")
def assume(proposition: Term) -> Theorem:
    """Derive `p |- p`."""
    return derive("assume", (proposition,), proposition, assuming=frozenset([proposition]))


@rule("step", ["term"])
def discharge(premise: Theorem, hypotheses: Sequence[Term]) -> Theorem:
    """From `H, p1, ..., pn |- q` derive `H |- p1 -> ... -> pn -> q`."""
    conclusion = premise.conclusion
    for hypothesis in reversed(hypotheses):
        conclusion = IMPLIES(hypothesis, conclusion)
    return derive("discharge", (premise, tuple(hypotheses)), conclusion, [premise], discharging=hypotheses)


def _require_arbitrary(rule: str, premise: Theorem, variable: Var) -> None:
    spend(len(premise.hypotheses))
    for hypothesis in premise.hypotheses:
        if variable in hypothesis.free:
            raise RuleError(rule, f"{variable.name} is free in a hypothesis", hypothesis)


@rule("step", ["variable"])
def generalize(premise: Theorem, variables: Sequence[Var]) -> Theorem:
    """From `H |- p`, with no `xi` free in `H`, derive `H |- forall x1 ... xn, p`."""
    conclusion = close_binders(premise.conclusion, variables)
    for variable in reversed(variables):
        _require_arbitrary("generalize", premise, variable)
        conclusion = FORALL(binder(variable.type, conclusion, variable.name))
    return derive("generalize", (premise, tuple(variables)), conclusion, [premise])


@rule("step", ["term"], ["step"])
def apply(premise: Theorem, terms: Sequence[Term], proofs: Sequence[Theorem]) -> Theorem:
    """Use up `terms` on the leading `forall`s of the premise and `proofs` on its antecedents, as they come."""
    statement, used, proved = premise.conclusion, 0, 0
    values: list[Term] = []  # for the binders passed so far; put in once, at the end
    while used < len(terms) or proved < len(proofs):
        if statement.symbol is FORALL and used < len(terms):
            predicate, value = statement.args[0], terms[used]
            if value.type is not predicate.type.args[0] or value.loose:
                raise RuleError("apply", f"expected a term of type {predicate.type.args[0]}", value)
            if isinstance(predicate, Lam):
                statement, values = predicate.body, [*values, value]
            else:
                statement, values = app(open_binders(predicate, values), value), []
            used += 1
        elif statement.symbol is IMPLIES and proved < len(proofs):
            needed, offered = open_binders(statement.args[0], values), proofs[proved].conclusion
            if needed is not offered and meaning(needed) != meaning(offered):
                raise RuleError("apply", "a proof does not show the antecedent", needed)
            statement, proved = statement.args[1], proved + 1
        elif values:
            statement, values = open_binders(statement, values), []
        else:
            raise RuleError("apply", "more terms or proofs than the statement takes", statement)
    conclusion = open_binders(statement, values)
    return derive("apply", (premise, tuple(terms), tuple(proofs)), conclusion, [premise, *proofs])


@rule("step", [("type", "type")])
def specialize_types(premise: Theorem, types: Sequence[tuple[Type, Type]]) -> Theorem:
    """From `|- p`, with no hypotheses, derive `|- p` with types put for its type variables."""
    if premise.hypotheses:
        raise RuleError("specialize_types", "the premise has a hypothesis", next(iter(premise.hypotheses)))
    for variable, _ in types:
        if variable not in variable.variables:
            raise RuleError("specialize_types", f"{variable} is not a type variable")
    conclusion = substitute_types(premise.conclusion, dict(types))
    return derive("specialize_types", (premise, tuple(types)), conclusion, [premise])


@rule("term", ["step"])
def propagate(goal: Term, premises: Sequence[Theorem]) -> Theorem:
    """Derive `goal` if the premises and its negation clash by unit propagation through the connectives.

    With no premise this proves what holds by `meaning` alone, such as an identity between polynomials.
    """
    theorem = derive("propagate", (goal, tuple(premises)), goal, premises)
    if not clashes([TRUTH, -meaning(goal), *[meaning(premise.conclusion) for premise in premises]]):
        raise RuleError("propagate", "the goal does not follow by propagation", goal)
    return theorem


def clashes(literals: list[int]) -> bool:
    """Whether unit propagation shows that propositions with these meanings cannot all hold."""
    around: dict[int, list[int]] = {}  # for each proposition, the conjunctions that it is, or is a half of
    nodes, seen = [*map(abs, literals)], set()
    while nodes:
        node = nodes.pop()
        if node in conjuncts and node not in seen:
            seen.add(node)
            p, q = conjuncts[node]
            nodes += (abs(p), abs(q))
            for part in (node, abs(p), abs(q)):
                around.setdefault(part, []).append(node)
    spend(4 * len(seen))
    true: set[int] = set()
    pending = list(literals)
    while pending:
        literal = pending.pop()
        if -literal in true:
            return True
        if literal not in true:
            true.add(literal)
            for both in around.get(abs(literal), ()):
                p, q = conjuncts[both]
                if both in true:
                    pending += (p, q)
                elif -p in true or -q in true:
                    pending.append(-both)
                elif p in true and q in true:
                    pending.append(both)
                elif -both in true and (p in true or q in true):
                    pending.append(-q if p in true else -p)
    return False


def _sides(rule: str, equation: Theorem) -> tuple[Term, ...]:
    if equation.conclusion.symbol is not EQ:
        raise RuleError(rule, "a premise is not an equation", equation.conclusion)
    return equation.conclusion.args


@rule("term", ["step"])
def rewrite(term: Term, equations: Sequence[Theorem]) -> Theorem:
    """From equations `li == ri` derive `term == term'`, where `term'` has `ri` for each outermost `li`."""
    replacements = {left: right for left, right in (_sides("rewrite", equation) for equation in equations)}
    functions = any(left.type.name == "fun" for left in replacements)

    def replace(subterm: Term, _: int) -> Term | None:
        if functions and subterm not in replacements:
            for count in range(len(subterm.args) - 1, 0, -1):  # `f(a)` also occurs in `f(a, b)`
                if function := replacements.get(app(subterm.head, *subterm.args[:count])):
                    return app(function, *subterm.args[count:])
        return replacements.get(subterm)

    return derive("rewrite", (term, tuple(equations)), EQ(term, transform(term, replace, replacements)), equations)


@rule("step", ["step"])
def chain(first: Theorem, rest: Sequence[Theorem]) -> Theorem:
    """From `a == b`, `b == c`, ..., `y == z` derive `a == z`."""
    start, end = _sides("chain", first)
    for equation in rest:
        left, right = _sides("chain", equation)
        if left is not end and meaning(left) != meaning(end):
            raise RuleError("chain", "an equation does not start where the one before it ends", left)
        end = right
    return derive("chain", (first, tuple(rest)), EQ(start, end), [first, *rest])


@rule("step", "variable")
def abstract(equation: Theorem, variable: Var) -> Theorem:
    """From `H |- a == b`, with `x` not free in `H`, derive `H |- (x => a) == (x => b)`."""
    left, right = _sides("abstract", equation)
    _require_arbitrary("abstract", equation, variable)
    return derive("abstract", (equation, variable), EQ(lam(variable, left), lam(variable, right)), [equation])
