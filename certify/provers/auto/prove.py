"""The main loop: take a goal apart by its connectives, and work backwards from it through the rules."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, product

from certify.kernel import symbols as s
from certify.kernel.definitions import unfold
from certify.kernel.logic import abstract, discharge, generalize, propagate
from certify.kernel.normal import TRUTH, meaning
from certify.kernel.terms import Term, Var, app, lam, number, var
from certify.kernel.theorem import Theorem
from certify.kernel.types import INT, REAL
from certify.provers.auto.context import Context
from certify.provers.auto.instances import BACKGROUND, GOAL, Index, completions
from certify.provers.auto.matching import EMPTY, Binding, match
from certify.provers.auto.problem import GLANCE, Depth, Problem
from certify.provers.auto.rules import Rule, bound_name, written_name
from certify.provers.auto.shapes import is_equivalence, is_predicate, is_quantified, is_transparent
from certify.provers.auto.simplify import settle, simplifier
from certify.provers.derived import by_contradiction, exists_intro, negate, restate, transport, trivially
from certify.provers.expressions import oriented

_NESTING = 28  # of goals under goals
_PREMISE_WORK = 6_000


def side(goal: Term, context: Context) -> Theorem | None:
    return prove(goal, context, Depth.SIDE)


def prove(goal: Term, context: Context, depth: Depth = Depth.MAIN) -> Theorem | None:
    """A proof of exactly `goal`, from the context's hypotheses."""
    key, workshop = meaning(goal), context.workshop
    if key == TRUTH:
        return trivially(goal)
    if proof := context.recall(goal):
        return proof
    failed = context.memory.get(("failed", key))
    if (isinstance(failed, Depth) and failed >= depth) or len(workshop.open) > _NESTING:
        return None
    once = context.hasty and depth < Depth.MAIN and is_predicate(goal)  # whatever is assumed of other variables
    entry = goal, depth, frozenset(h for h in context.hypotheses if h.free <= goal.free) if once else context.hypotheses
    if entry in workshop.open or entry in workshop.given_up:
        return None
    context.search.spend()
    workshop.open.append(entry)
    try:
        proof = _prove(goal, context, depth)
    finally:
        workshop.open.pop()
    if proof:
        workshop.proved.setdefault(key, []).append(proof)
    else:
        context.memory["failed", key] = depth
        if once:
            workshop.given_up.add(entry)
    return proof


def introduce(context: Context, hypothesis: Term) -> Context:
    return settle(context.assuming(hypothesis), len(context.facts))


def _prove(goal: Term, context: Context, depth: Depth) -> Theorem | None:
    symbol, args = goal.symbol, goal.args
    if symbol is s.AND or (is_equivalence(goal) and is_quantified(goal)):
        halves = args if symbol is s.AND else (s.IMPLIES(*args), s.IMPLIES(*args[::-1]))
        first = prove(halves[0], context, depth)
        second = first and prove(halves[1], context, depth)
        return propagate(goal, [first, second]) if first and second else None
    if symbol is s.FORALL:
        variable = context.fresh_for(args[0])
        proof = prove(app(args[0], variable), context.fixing(variable), depth)
        return proof and restate(generalize(proof, [variable]), goal)
    if symbol is s.IMPLIES or (symbol is s.OR and is_quantified(goal)):
        hypothesis = args[0] if symbol is s.IMPLIES else negate(args[0])
        proof = prove(args[1], introduce(context, hypothesis), depth)
        return proof and restate(discharge(proof, [hypothesis]), goal)
    if symbol is s.NOT and is_quantified(goal):
        absurd = prove(s.FALSE, introduce(context, args[0]), depth)
        return absurd and by_contradiction(goal, absurd)
    if proof := _backwards(goal, context, depth):
        return proof
    if is_predicate(goal) and depth > Depth.SHALLOW and any(is_predicate(rule.conclusion) for rule in context.rules):
        richer = Problem(goal, None, context, Depth.SIDE, prove).enriched()
        if any(is_predicate(fact.conclusion) for fact in richer.facts[len(context.facts) :]) and (
            proof := richer.recall(goal) or _backwards(goal, richer, Depth.SIDE)
        ):
            return proof
    if symbol is s.EXISTS:
        return _witness(goal, context, depth) if depth > Depth.SHALLOW else None
    if symbol is s.EQ and args[0].type.name == "fun":
        variable = context.fresh(bound_name(args[0]), args[0].type.args[0], goal)
        proof = prove(s.EQ(app(args[0], variable), app(args[1], variable)), context.fixing(variable), depth)
        if proof:
            return restate(abstract(proof, variable), goal)
    equation = simplifier(context).equation(goal) if depth > Depth.SHALLOW else None
    target = equation.conclusion.args[1] if equation else goal
    if not equation or not (target.symbol in (s.AND, s.IMPLIES) or is_quantified(target) or is_predicate(target)):
        proof = Problem(goal, equation, context, depth, prove).solve()
        if proof or not is_transparent(symbol):
            return proof
        equation = unfold(goal)
    proof = prove(equation.conclusion.args[1], context, depth)
    return proof and transport(proof, equation)


def _concluding(goal: Term, rules: Sequence[Rule], context: Context) -> Iterator[tuple[Rule, Binding]]:
    """The instances of the rules whose conclusion is the goal."""
    head = oriented(goal).symbol or goal.head
    for rule in rules:
        if (oriented(rule.conclusion).symbol or rule.conclusion.head) is head:
            context.search.spend()
            for start in islice(match(rule.conclusion, goal, rule.given), 8):
                if not rule.missing(start):
                    yield rule, start
                else:
                    index = Index().add([fact.conclusion for fact in reversed(context.facts)], BACKGROUND)
                    for binding in completions(rule, start, index, context, guessing=rule in context.cited)[:3]:
                        yield rule, binding


def _backwards(goal: Term, context: Context, depth: Depth) -> Theorem | None:
    """Prove the goal as the conclusion of a rule. Only cited rules get the full search for their premises."""
    rules = list(context.cited if depth is Depth.MAIN else ())
    if is_predicate(goal) or goal.symbol is s.EXISTS:
        rules = [*context.cited, *reversed(context.rules), *context.workshop.automatic["rule"]]
    for rule, binding in _concluding(goal, rules, context):
        proofs = []
        for premise in map(binding.resolve, rule.premises):
            brief = context.hasty and rule.guesses and rule not in context.cited and not is_predicate(premise)
            attempt = partial(side, premise, context)
            proof = context.workshop.attempt(GLANCE, attempt) if brief else attempt()
            if proof is None and rule in context.cited:
                if depth is Depth.MAIN:
                    others = context.but(cited=tuple(other for other in context.cited if other.name != rule.name))
                    proof = context.workshop.attempt(_PREMISE_WORK, partial(prove, premise, others))
                if proof is None:
                    context.workshop.notes[rule.name] = "could not show its premise", premise
            if proof is None:
                break
            proofs.append(proof)
        else:
            theorem = rule.instantiate(binding, proofs)
            if meaning(theorem.conclusion) == meaning(goal):
                return restate(theorem, goal)
    return None


def _witness(goal: Term, context: Context, depth: Depth) -> Theorem | None:
    """Try the witnesses that the facts suggest, then the variables in scope and small numbers."""
    unknowns, body = list[Var](), goal
    while body.symbol is s.EXISTS:
        unknowns.append(var(f"?{bound_name(body.args[0])}#{len(unknowns)}", body.args[0].type.args[0]))
        body = app(body.args[0], unknowns[-1])
    if depth is Depth.MAIN:
        context = Problem(goal, None, context, depth, prove).enriched()
        if proof := context.recall(goal):
            return proof
    pattern = Rule("the goal", trivially(s.TRUE), body, unknowns=tuple(unknowns))
    index = Index().add([goal], BACKGROUND).add([fact.conclusion for fact in reversed(context.facts)], GOAL)
    candidates = [
        [b.values.get(u.name) or s.CHOOSE(lam(u, s.TRUE)) for u in unknowns]
        for b in completions(pattern, EMPTY, index, context, guessing=False)
    ]
    plain = []
    for unknown in unknowns:
        chosen = [t for t in index.weights if t.symbol is s.CHOOSE and t.type is unknown.type]
        named = sorted(reversed(context.variables), key=lambda v: v.name != written_name(unknown))
        small = [number(value, unknown.type) for value in (0, 1)] if unknown.type in (INT, REAL) else []
        plain.append([*chosen, *[v for v in named if v.type is unknown.type][:4], *small])
    candidates = candidates[:6] + [list(values) for values in islice(product(*plain), 8 if depth is Depth.MAIN else 0)]
    context = context.but(guessed=True)
    for level in range(Depth.SIDE, depth + 1):
        for values in candidates:
            claim = goal
            for value in values:
                claim = app(claim.args[0], value)
            if proof := context.workshop.attempt(_PREMISE_WORK, partial(prove, claim, context, Depth(level))):
                return exists_intro(goal, values, proof)
    return None
