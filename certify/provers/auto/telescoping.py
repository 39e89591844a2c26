"""What only sums over a range allow: telescoping, in both directions, and splitting the range."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import permutations

from certify.kernel import symbols as s
from certify.kernel.normal import Monomial, meaning, polynomial
from certify.kernel.terms import Term, Var, app, lam, number, substitute
from certify.kernel.theorem import Theorem
from certify.kernel.types import INT
from certify.provers.auto.context import Context
from certify.provers.auto.operators import Operator, modus_ponens, operators_in
from certify.provers.auto.shapes import tidy
from certify.provers.auto.simplify import simplifier
from certify.provers.expressions import RELATIONS, ZERO_TERM
from certify.provers.search import MissingLemmaError


def telescopes(found: Sequence[tuple[Operator, Term]], context: Context) -> Iterator[Theorem]:
    """`sum (f(i + 1) - f(i)) == f(n) - f(0)`, for each sum of `f` whose shift consists of others among these sums.

    Only fully expanded sums count, whose term is one product: a difference of potentials falls apart into those.
    """
    groups: dict[object, list[tuple[Operator, Term]]] = {}
    for operator, term in found:
        if operator.prefix == "sum":
            groups.setdefault((meaning(operator.function), term.free), []).append((operator, term))
    for (operator, first), *rest in (group for group in groups.values() if len(group) > 1):
        index = context.fresh("t", INT, first)
        functions = {}
        for function in (first.args[-1], *[term.args[-1] for _, term in rest]):
            if list((shape := polynomial(app(function, index))).values()) == [1]:
                functions[next(iter(shape))] = function
        for own, function in functions.items() if len(functions) > 1 else ():
            later = _shifted(function, index, operator, context) - {own, ()}
            fits = later and later <= functions.keys()
            if fits and (theorem := modus_ponens(operator.lemma("telescope", context, function), context)):
                yield theorem


def _shifted(function: Term, index: Var, operator: Operator, context: Context) -> set[Monomial]:
    later = app(function, s.ADD(index, number(1, INT)))
    equation = simplifier(operator.opened(index, function, context)).equation(later)
    return set(polynomial(equation.conclusion.args[1] if equation else later))


def increments(total: Term, operator: Operator, relation: str, context: Context) -> tuple[Term, list[Theorem]] | None:
    """For a formula `F(n)` in the sum's length, `fun i => F(i + 1) - F(i)`, if `F(0)` has this relation to zero.

    The theorems say that, and what the increments add up to.
    """
    (count,) = operator.function.args
    if len(count.free) != 1 or not count.free <= total.free or any(operators_in(total, context)):
        return None
    (length,) = count.free
    if length.type is not INT or (offset := tidy(s.SUB(count, length))).free:
        return None
    index = context.fresh("t", INT, total)
    formula = lam(index, substitute(total, {length: tidy(s.SUB(index, offset))}))
    try:
        telescope = modus_ponens(operator.lemma("telescope", context, formula), context)
    except MissingLemmaError:
        return None
    start = telescope and context.side(RELATIONS[relation](app(formula, number(0, INT)), ZERO_TERM))
    return (telescope.conclusion.args[0].args[-1], [telescope, start]) if telescope and start else None


def splits(
    own: Sequence[tuple[Operator, Term]], others: Sequence[tuple[Operator, Term]], context: Context
) -> Iterator[Theorem]:
    """`sum(n, f) == sum(m, f) + ` the rest, where `0 <= m <= n` and both sums occur, one of them among `own`."""
    sums = [found for found in dict.fromkeys([*own, *others]) if found[0].prefix == "sum"]
    for short, long in permutations(sums, 2):
        (m, f), (n, g) = short[1].args, long[1].args
        if (short not in own and long not in own) or meaning(f) != meaning(g):
            continue
        extra = tidy(s.SUB(n, m))
        if extra.free and context.side(s.GE(extra, number(0, INT))):
            with suppress(MissingLemmaError):
                if theorem := modus_ponens(short[0].lemma("split", context, extra, f), context):
                    yield theorem
