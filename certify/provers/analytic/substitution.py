"""Changes of variable, and new variables for functions of which only some bounds matter."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from flint import fmpq

from certify.kernel import symbols as s
from certify.kernel.terms import Term, Var, number, substitute
from certify.kernel.theorem import Theorem
from certify.kernel.types import REAL
from certify.provers.analytic import polynomials as poly
from certify.provers.analytic.agenda import Move
from certify.provers.analytic.domain import AUXILIARY, Domain, Part
from certify.provers.analytic.facts import Fact
from certify.provers.analytic.shapes import (
    difficulty,
    exponent_of,
    functions,
    is_affine,
    is_exponential,
    logarithms,
    weight,
)
from certify.provers.derived import fresh
from certify.provers.expressions import ONE_TERM, power, replace

_NAMED = 6


def _names(domain: Domain, goal: Fact, values: Sequence[Term]) -> dict[Var, Term]:
    found: dict[Var, Term] = {}
    for index, value in enumerate(values):
        found[fresh(f"{AUXILIARY}u{index}", REAL, goal.term, *domain.hypotheses)] = value
    return found


def _change(
    domain: Domain,
    goal: Fact,
    values: dict[Var, Term],
    replacements: Mapping[Term, Term],
    known: Sequence[Term],
    name: str,
    extra: float = 0,
) -> Iterator[Move]:
    """New variables stand for the `values`. The `known` terms in them are taken to keep the signs they have here."""
    replacements = dict(replacements)
    for atom in poly.ordered(atom for fact in (goal, *domain.facts) for atom in functions(fact.term)):
        if atom not in replacements and atom.symbol is s.EXP and (root := poly.radical(atom)):  # not log's exp
            replacements[atom] = s.EXP(poly.product(((s.LOG(replace(root[0], replacements)), 1),), fmpq(1, root[1])))
    facts = []
    for term in known:
        meant = substitute(term, values)
        if term.free and (sign := domain.samples.sign(meant, strict=False)):
            facts.append(Fact(poly.tidy(term) if sign > 0 else poly.negated(term), domain.sign(meant) != 0))
    changed = [Fact(poly.tidy(replace(fact.term, replacements)), fact.strict) for fact in domain.facts]
    kept = [fact for fact in changed if fact in domain.facts]
    facts += sorted([fact for fact in changed if fact not in kept], key=lambda fact: weight(fact.term))
    other = domain.prover.domain(kept).assuming(*facts)
    term = replace(goal.term, replacements)
    if other.domain.samples.holds(term, goal.strict):

        def run() -> Theorem:
            return domain.derive(goal, [Part([domain.adopt(other.prove(term, goal.strict), values)])])

        yield Move(difficulty(other.domain, term) + 1 + extra, name, run)


def _solving(
    domain: Domain, goal: Fact, variable: Var, value: Term, known: Sequence[Term] = (), extra: float = 0
) -> Iterator[Move]:
    """Make `value`, a quotient of terms linear in the variable, the variable instead."""
    (new,) = values = _names(domain, goal, [value])
    equations = [
        base for base, exponent in poly.factored(s.SUB(value, new)).powers if new in base.free and exponent > 0
    ]
    parts = poly.linear(equations[0], variable) if len(equations) == 1 else None
    if parts and domain.sign(substitute(parts[0], values)):
        signs = [new, *[s.SUB(new, term) for term in known], parts[0]]
        old = poly.factored(s.NEG(s.DIV(parts[1], parts[0]))).term
        yield from _change(domain, goal, values, {variable: old}, signs, "a change of variable", extra)


def _extremes(domain: Domain, new: Var, atom: Term) -> list[Term]:
    """The differences between a new variable for a function of one variable and its values at that one's bounds."""
    variables = poly.variables_of(atom)
    bounds = domain.projected(variables).domain.bounds(variables[0]) if len(variables) == 1 else []
    ends = [substitute(atom, {bound.variable: bound.value}) for bound in bounds]
    return [s.SUB(new, end) for end in ends if domain.sign(end)]


def roots(domain: Domain, goal: Fact) -> Iterator[Move]:
    """Make the roots the variables: at once all those of variables, or of any atoms; or one of something linear."""
    found = [(atom, *root) for atom in functions(goal.term) if (root := poly.radical(atom))]
    plain = tuple(row for row in found if isinstance(row[1], Var))
    atomic = tuple(row for row in found if poly.atoms(row[1]) == (row[1],))
    for chosen in filter(None, dict.fromkeys([atomic, plain, *[(row,) for row in found if row not in atomic]])):
        values = _names(domain, goal, [atom for atom, _, _ in chosen])
        replacements: dict[Term, Term] = {}
        known: list[Term] = list(values)
        for new, (atom, base, index) in zip(values, chosen, strict=True):
            if (atom, base, index) in atomic:
                replacements |= {atom: new, base: power(new, index)}
                known += [] if isinstance(base, Var) else _extremes(domain, new, atom)
                continue
            for variable in poly.variables_of(base):
                parts = poly.linear(s.SUB(base, power(new, index)), variable)
                if parts and domain.sign(parts[0]):
                    replacements |= {atom: new, variable: poly.tidy(s.NEG(s.DIV(parts[1], parts[0])))}
                    break
        if replacements:
            yield from _change(domain, goal, values, replacements, known, "a root as the variable")


def arguments(domain: Domain, goal: Fact) -> Iterator[Move]:
    """Make the argument of a function a variable, or bring infinity to zero.

    That must leave a simpler goal, except for a first linear change, which gives new directions to differentiate in.
    """
    variables = poly.variables_of(goal.term)
    if len(variables) == 1:
        if len(domain.bounds(variables[0])) == 1 and domain.sign(variables[0]):
            yield from _solving(domain, goal, variables[0], s.DIV(ONE_TERM, variables[0]), extra=5)
        return
    is_first = not any(variable.name.startswith(AUXILIARY) for variable in variables)
    candidates = [group.argument for group in logarithms(goal.term)]
    candidates += [poly.factored(exponent_of(powers)).term for powers in poly.collect(goal.term, is_exponential)]
    for value in dict.fromkeys(candidates):
        for variable in poly.variables_of(value) if len(value.free) > 1 else ():
            for move in _solving(domain, goal, variable, value, [ONE_TERM], 1):
                if move.cost < weight(goal.term):
                    yield move
                    break
                if is_first and is_affine(value):
                    yield move


def exponentials(domain: Domain, goal: Fact) -> Iterator[Move]:
    """Make the exponential of a variable the variable, or its inverse."""
    for atom in filter(is_exponential, functions(goal.term)):
        variable, *others = poly.variables_of(atom)
        if not others and (rate := poly.ratio(atom.args[0], variable)):
            for sign in (1, -1):
                (new,) = values = _names(domain, goal, [s.EXP(s.MUL(number(sign), atom.args[0]))])
                old = s.MUL(number(sign / rate), s.LOG(new))
                yield from _change(domain, goal, values, {variable: old}, [new], "a change of variable", 3)


def _mean_values(domain: Domain, difference: Term, high: Term, low: Term) -> list[Term]:
    """How a difference of logarithms exceeds its midpoint rule and falls short of its trapezoid rule."""
    step = s.SUB(high, low)
    if not domain.sign(step, strict=False):
        return [s.SUB(s.MUL(side, difference), step) for side in (high, low)]
    midpoint = s.SUB(s.MUL(s.ADD(high, low), difference), s.MUL(number(2), step))
    return [midpoint, s.SUB(s.MUL(s.MUL(s.MUL(number(2), high), low), difference), s.MUL(step, s.ADD(high, low)))]


def generalizations(domain: Domain, goal: Fact) -> Iterator[Move]:
    """Forget all about the exponentials and logarithms but their signs, order, extreme values and differences."""
    atoms = [atom for atom in functions(goal.term) if not poly.radical(atom)]
    if not 0 < len(atoms) <= _NAMED:
        return
    values = _names(domain, goal, atoms)
    known: list[Term] = [*values, *[s.SUB(new, ONE_TERM) for new, atom in values.items() if atom.symbol is s.EXP]]
    known += [gap for new, atom in values.items() for gap in _extremes(domain, new, atom)]
    pairs = [(a, b) for a, b in combinations(values, 2) if values[a].symbol is values[b].symbol]
    known += [s.SUB(a, b) for a, b in pairs]
    replacements: dict[Term, Term] = {atom: new for new, atom in values.items()}
    extra = 6 * (len(goal.term.free) == 1)
    moves = list(_change(domain, goal, values, replacements, known, "functions as variables", extra))
    if not moves and len(pairs) == 1 and all(atom.symbol is s.LOG for atom in atoms):
        known += _mean_values(domain, s.SUB(*values), *[atom.args[0] for atom in atoms])
        moves += _change(domain, goal, values, replacements, known, "functions as variables", extra + 10)
    yield from moves
