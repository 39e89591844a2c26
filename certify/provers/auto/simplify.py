"""Rewriting: definitions, projections, decided conditionals, equations of the library, and linearity."""

from collections.abc import Iterable
from functools import cache
from itertools import islice

from certify.kernel import symbols as s
from certify.kernel.definitions import unfold
from certify.kernel.logic import abstract, chain, propagate, rewrite
from certify.kernel.normal import TRUTH, constant, is_numeric, meaning, polynomial
from certify.kernel.terms import Lam, Recursion, Term, Var, app, number, substitute, subterms, var
from certify.kernel.theorem import Theorem
from certify.kernel.types import INT
from certify.provers.auto.context import Context
from certify.provers.auto.instances import BACKGROUND, Index, completions
from certify.provers.auto.matching import match
from certify.provers.auto.operators import congruence, expand, operator_of
from certify.provers.auto.rules import Rule, triggers
from certify.provers.auto.shapes import ARITHMETIC, LOGIC, QUANTIFIERS, symbols_in, tidy
from certify.provers.derived import negate, restate, same, trivially
from certify.provers.expressions import replace

_UNROLLED = 8  # a recursion on a larger numeral unfolds only when asked
_PASSES = 400
_NESTING = 12  # of parts that are simplified by themselves


class Simplifier:
    """Simplifies in one context. With `linear`, it also pushes sums and expectations through sums and constants."""

    def __init__(self, context: Context, linear: bool) -> None:
        self.context, self.linear = context, linear
        self._redexes: dict[Term, tuple[Theorem, ...]] = {}
        self._results: dict[Term, Theorem | None] = {}
        self._nesting = 0

    def equation(self, term: Term) -> Theorem | None:
        """`term == ` its simplest form, or None if that is the term itself."""
        if term not in self._results:
            steps: list[Theorem] = []
            current, seen = term, {term}
            while len(steps) < _PASSES and (equations := self._pass(current)):
                self.context.search.spend(2)
                step = equations[0] if equations[0].conclusion.args[0] is current else _rewritten(current, equations)
                current = step.conclusion.args[1]
                if current in seen:
                    break
                steps.append(step)
                seen.add(current)
            self._results[term] = chain(steps[0], steps[1:]) if len(steps) > 1 else next(iter(steps), None)
        return self._results[term]

    def _pass(self, term: Term) -> tuple[Theorem, ...]:
        """The equations to rewrite with next. Parts that nothing around them can act on are simplified to the end."""
        if not self._is_inert(term) or self._nesting >= _NESTING:
            return self._outermost(term)
        self._nesting += 1
        try:
            return tuple(filter(None, map(self.equation, self._parts(term))))
        finally:
            self._nesting -= 1

    def _is_inert(self, term: Term) -> bool:
        if term.symbol in ARITHMETIC:
            return not self.context.rewriting
        return term.symbol in LOGIC and term.symbol not in QUANTIFIERS

    def _parts(self, term: Term) -> list[Term]:
        parts, pending = {}, [term]
        while pending:
            if (part := pending.pop()) not in parts:
                parts[part] = self._is_inert(part)
                pending += reversed(part.args) if parts[part] else ()
        return [part for part, inert in parts.items() if not inert]

    def _outermost(self, term: Term) -> tuple[Theorem, ...]:
        found = self._redexes.get(term)
        if found is None:
            if term.symbol in QUANTIFIERS or term.symbol is s.CHOOSE:
                found = ()
            elif (step := self._reduce(term)) or (isinstance(term, Lam) and (step := self._function(term))):
                found = (step,)
            elif operator := operator_of(term, self.context):
                found = self._inside(term.args[:-1])
                step = None if found else self._under(term)
                if not found and not step and self.linear:
                    step = expand(term, operator, self.context)
                found = (step,) if step else found
            elif term.symbol is s.IF and term.args and self.context.evaluating:
                found = self._inside(term.args[:1]) or self._inside(term.args[1:])
            elif _is_law(term):  # the lemmas about it know its policy and its environment by name
                found = self._inside(arg for arg in term.args if not (arg.symbol and arg.type.name == "fun"))
            else:
                found = self._inside(term.args)
            self._redexes[term] = found
        return found

    def _inside(self, terms: Iterable[Term]) -> tuple[Theorem, ...]:
        return tuple(dict.fromkeys(step for term in terms for step in self._outermost(term)))

    def _function(self, function: Term) -> Theorem | None:
        variable = self.context.fresh_for(function)
        inner = simplifier(self.context.fixing(variable), self.linear).equation(app(function, variable))
        return inner and abstract(inner, variable)

    def _under(self, term: Term) -> Theorem | None:
        operator, function = operator_of(term, self.context), term.args[-1]
        variable = self.context.fresh_for(function)
        guard = operator and operator.guard(variable, function, self.context)
        inside = self.context.fixing(variable)
        inner = simplifier(inside.assuming(guard) if guard else inside, self.linear).equation(app(function, variable))
        return inner and congruence(term, inner, variable, guard, self.context)

    def _reduce(self, term: Term) -> Theorem | None:
        context, symbol, args = self.context, term.symbol, term.args
        if term.head in context.values:
            return self._applied(term, 0, context.values[term.head])
        if symbol in LOGIC or (symbol in ARITHMETIC and not context.rewriting):
            return None
        if symbol is s.IF and len(args) >= 3:
            return self._applied(term, 3, self._decide(*args[:3]))
        if symbol in (s.FST, s.SND) and args and args[0].symbol is s.PAIR:
            return self._applied(term, 1, context.search.use(f"foundations.{symbol.name}", *args[0].args))
        if symbol is s.PAIR and len(args) == 2 and _is_split(*args):
            return context.search.use("foundations.pair", args[0].args[0])
        for rule in (*context.rewriting, *context.workshop.automatic["simplify"]):
            if step := self._rewrite(rule, term):
                return step
        return self._unfold(term)

    def _applied(self, term: Term, count: int, equation: Theorem | None) -> Theorem | None:
        return equation and (equation if len(term.args) == count else rewrite(term, [equation]))

    def _decide(self, condition: Term, yes: Term, no: Term) -> Theorem | None:
        if is_numeric(yes) and abs(meaning(condition)) == TRUTH:
            return same(s.IF(condition, yes, no), yes if meaning(condition) == TRUTH else no)
        for claim, lemma in ((condition, "if-true"), (negate(condition), "if-false")):
            if proof := trivially(claim) if meaning(claim) == TRUTH else self.context.recall(claim):
                return self.context.search.use(f"foundations.{lemma}", condition, yes, no, proof)
        return None

    def _rewrite(self, rule: Rule, term: Term) -> Theorem | None:
        left = rule.conclusion.args[0]
        if (left.symbol or left.head) is not (term.symbol or term.head) or not _skeleton(left) <= symbols_in(term):
            return None
        if len(left.args) > len(term.args):
            return None
        part = app(term.head, *term.args[: len(left.args)])
        for start in islice(match(left, part, rule.given), 3):
            if not all(_is_written(value, part) for value in start.values.values()):
                continue
            bindings = [start]
            if rule.missing(start):
                index = Index().add([fact.conclusion for fact in self.context.facts], BACKGROUND)
                bindings = completions(rule, start, index, self.context, guessing=True)[:3]
            for binding in bindings:
                proofs = []
                for premise in rule.premises:
                    if (proof := self.context.side(binding.resolve(premise))) is None:
                        self.context.workshop.notes[rule.name] = "could not show its premise", binding.resolve(premise)
                        break
                    proofs.append(proof)
                else:
                    equation = rule.instantiate(binding, proofs)
                    equation = restate(equation, s.EQ(part, equation.conclusion.args[1]))
                    return self._applied(term, len(left.args), equation)
        return None

    def _unfold(self, term: Term) -> Theorem | None:
        symbol, context = term.symbol, self.context
        if symbol is None or symbol.definition is None:
            return None
        asked = context.evaluating or symbol in context.unfolding
        if not isinstance(symbol.definition, Recursion):
            return unfold(term) if asked else None
        if len(term.args) <= symbol.definition.position or (_is_law(term) and not asked):
            return None
        subject = term.args[symbol.definition.position]
        if subject.type is not INT:
            return unfold(term) if subject.symbol in (s.NIL, s.APPEND) else None
        return self._unfold_count(term, subject, asked)

    def _unfold_count(self, term: Term, subject: Term, asked: bool) -> Theorem | None:
        """A recursion on an integer unfolds at numerals, at `n + 1` if that is positive, and when asked at `n <= 0`."""
        value, offset = constant(polynomial(subject)), polynomial(subject).get((), 0)
        if not asked and (offset > _UNROLLED or (value is None and offset < 1)):
            return None
        return _branch(term, subject, self.context, later=offset >= 1)


def _branch(term: Term, subject: Term, context: Context, *, later: bool) -> Theorem | None:
    """A recursion on the integer `subject`, unfolded to its step or its base, if that case can be shown to hold."""
    equation = unfold(term)
    condition, base, step = equation.conclusion.args[1].args
    before = s.SUB(subject, number(1, INT))
    step = replace(step, {before: tidy(before)})
    lemma, claim = ("if-false", s.NOT(condition)) if later else ("if-true", condition)
    if is_numeric(term) and meaning(claim) == TRUTH:
        return restate(equation, s.EQ(term, step if later else base))
    proof = context.side(claim)
    return proof and chain(equation, [context.search.use(f"foundations.{lemma}", condition, base, step, proof)])


def step_back(term: Term, index: Index, context: Context) -> Theorem | None:
    """The step of a recursion at `n`, if the index has the same term at `n - 1` and simplifying would not unfold it."""
    recursion = term.symbol.definition if term.symbol and is_numeric(term) else None
    if not isinstance(recursion, Recursion) or (subject := term.args[recursion.position]).type is not INT:
        return None
    before, after = term.args[: recursion.position], term.args[recursion.position + 1 :]
    earlier = app(term.head, *before, s.SUB(subject, number(1, INT)), *after)
    if polynomial(subject).get((), 0) >= 1 or not index.weight(earlier):
        return None
    return _branch(term, subject, context, later=True)


def _rewritten(term: Term, equations: tuple[Theorem, ...]) -> Theorem:
    """Rewrite outside the choice terms, which serve as names for the witnesses of facts."""
    lefts = {equation.conclusion.args[0] for equation in equations}
    choices = [t for t in subterms(term) if t.symbol is s.CHOOSE and t.args] if s.CHOOSE in symbols_in(term) else []
    kept = [same(choice, choice) for choice in choices if not choice.loose and not lefts.isdisjoint(subterms(choice))]
    return rewrite(term, (*equations, *kept))


def _is_split(first: Term, second: Term) -> bool:
    return first.symbol is s.FST and second.symbol is s.SND and len(first.args) == 1 and first.args == second.args


def _is_law(term: Term) -> bool:
    """Whether the term is a structure that holds functions, which is better taken apart by lemmas."""
    return term.type.name == "pair" and term.type.args[0].name == "fun"


def _is_written(value: Term, term: Term) -> bool:
    """Whether to accept this value from a match with `term`: `n + 1` matches `m + 2` and `3`, but not `m` or `100`."""
    if value.type is not INT or any(value in part.args for part in subterms(term) if part.symbol not in ARITHMETIC):
        return True
    return bool(0 <= polynomial(value).get((), 0) < _UNROLLED)


@cache
def _skeleton(pattern: Term) -> frozenset[object]:
    """Symbols that every match of the pattern must have."""
    return frozenset(symbol for symbol in symbols_in(pattern) if symbol.definition is not None)


def simplifier(context: Context, linear: bool = False) -> Simplifier:
    found = context.memory.get(("simplifier", linear))
    if not isinstance(found, Simplifier):
        found = context.memory["simplifier", linear] = Simplifier(context, linear)
    return found


def simplified(theorem: Theorem, context: Context, linear: bool = False) -> Theorem:
    claim = theorem.conclusion
    if claim.symbol is s.EQ and claim.args[0] in context.values and context.values[claim.args[0]] is theorem:
        return theorem
    equation = simplifier(context, linear).equation(claim)
    return propagate(equation.conclusion.args[1], [theorem, equation]) if equation else theorem


def learn(context: Context, theorems: Iterable[Theorem]) -> Context:
    """The context with these facts, both as they stand and simplified."""
    done = len(context.facts)
    return settle(context.knowing(theorems), done)


def settle(context: Context, done: int = 0) -> Context:
    """Add the simplified forms of the facts from number `done` on."""
    for _ in range(4):
        fresh, done = context.facts[done:], len(context.facts)
        context = context.knowing([simplified(fact, context) for fact in fresh])
    return context


def simplified_triggers(rule: Rule, context: Context) -> list[Term]:
    """What the rule's triggers become in a problem that has been simplified, such as `E` for `Pr`."""
    known = context.workshop.triggers
    key = rule.conclusion, context.unfolding
    if key not in known:
        known[key] = []
        if rule.needed and not rule.type_variables:
            plain = {unknown: var(unknown.name[1:], unknown.type) for unknown in rule.needed}
            bare = Context(context.workshop).but(unfolding=context.unfolding)
            if equation := simplifier(bare).equation(substitute(rule.conclusion, plain)):
                simpler = substitute(equation.conclusion.args[1], {value: unknown for unknown, value in plain.items()})
                known[key] = [trigger for trigger in triggers(simpler) if trigger not in rule.triggers]
    return known[key]


def as_rewrite(rule: Rule) -> bool:
    """Whether the rule is an equation whose left side can be looked for."""
    if rule.conclusion.symbol is not s.EQ:
        return False
    left = rule.conclusion.args[0]
    return not (isinstance(left.head, Var) and left.head.name[0] == "?") and bool(left.args)
