"""The facts in scope at a point of a proof."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from certify.kernel import symbols as s
from certify.kernel.definitions import unfold
from certify.kernel.logic import assume
from certify.kernel.normal import TRUTH, constant, is_numeric, meaning, polynomial
from certify.kernel.terms import Symbol, Term, Var, app, var
from certify.kernel.theorem import Theorem
from certify.kernel.types import PROP, Type
from certify.provers.auto.rules import Rule, bound_name, rules_of
from certify.provers.auto.shapes import QUANTIFIERS, is_equivalence, is_predicate, is_quantified, is_transparent
from certify.provers.derived import fresh, negate, restate, split, transport
from certify.provers.search import Search

_T = TypeVar("_T")


class Workshop:
    """What all the contexts of one proof share."""

    def __init__(
        self, search: Search, automatic: dict[str, list[Rule]], side: Callable[[Term, "Context"], Theorem | None]
    ) -> None:
        self.search = search
        self.automatic = automatic  # by the word after `automatic` in the lemma's source
        self.side = side  # proves a side condition cheaply
        self.proved: dict[int, list[Theorem]] = {}
        self.given_up: set[object] = set()  # side conditions that a hasty attempt does not try again
        self.letdowns = 0  # goals of this attempt at which the ground solver has failed at full effort
        self.unsolved: dict[object, int] = {}  # tasks at which the ground solver has failed, and with what budget
        self.pointwise_premises: dict[Term, Term] = {}  # of the congruence lemma, for each operator
        self.triggers: dict[object, list[Term]] = {}
        self.open: list[object] = []  # the goals being worked on, innermost last
        self.notes: dict[str, tuple[str, Term | None]] = {}  # why a hint did not help, for the error message

    def attempt(self, work: int, method: Callable[[], _T | None]) -> _T | None:
        """Run `method` on at most `work` of the budget."""
        outer = self.search

        def run(share: Search) -> _T | None:
            self.search = share
            try:
                return method()
            finally:
                self.search = outer

        return outer.attempt(work, run)


class Context:
    """Facts, and the settings of the step being proved. Never changed, except for what it remembers."""

    def __init__(self, workshop: Workshop) -> None:
        self.workshop = workshop
        self.variables: tuple[Var, ...] = ()
        self.hypotheses: frozenset[Term] = frozenset()
        self.facts: tuple[Theorem, ...] = ()  # without quantifiers
        self.quantified: tuple[Theorem, ...] = ()  # the others, which the ground solver sees as atoms
        self.rules: tuple[Rule, ...] = ()
        self.known: dict[int, Theorem] = {}  # all of them, by meaning
        self.values: dict[Term, Theorem] = {}  # equations that give a variable a numeral, a function or a law
        self.formulas: dict[Term, Theorem] = {}  # those that give a number a formula, which only `evaluate` puts in
        self.cited: tuple[Rule, ...] = ()
        self.focus: tuple[Theorem, ...] = ()  # quantifier-free facts that the step most likely needs
        self.unfolding: frozenset[Symbol] = frozenset()
        self.evaluating = False  # unfold every definition
        self.rewriting: tuple[Rule, ...] = ()  # cited equations to use from left to right
        self.guessed = False  # under a guess, such as a witness, that is more often wrong than right
        self.subtracted: frozenset[Term] = frozenset()  # facts already taken off the goal, on the way here
        self.hasty = False  # a first attempt, which leaves out what is slow and seldom helps
        self.memory: dict[object, object] = {}

    @property
    def search(self) -> Search:
        return self.workshop.search

    def but(self, **settings: object) -> "Context":
        other = object.__new__(Context)
        other.__dict__ = {**self.__dict__, **settings, "memory": {}}
        return other

    def side(self, goal: Term) -> Theorem | None:
        return self.workshop.side(goal, self)

    def recall(self, goal: Term) -> Theorem | None:
        """A proof of `goal` that is at hand or was found before."""
        key = meaning(goal)
        if key in self.known:
            return restate(self.known[key], goal)
        for theorem in self.workshop.proved.get(key, ()):
            if theorem.hypotheses <= self.hypotheses:
                return restate(theorem, goal)
        return None

    def fresh(self, name: str, type: Type, *avoiding: Term) -> Var:
        taken = {variable.name for variable in self.variables}.union(v.name for t in avoiding for v in t.free)
        while name in taken:
            name += "'"
        return var(name, type)

    def fresh_for(self, function: Term) -> Var:
        return self.fresh(bound_name(function).rstrip("'"), function.type.args[0], function)

    def fixing(self, variable: Var) -> "Context":
        return self._child(variable, lambda: self.but(variables=(*self.variables, variable)))

    def assuming(self, hypothesis: Term) -> "Context":
        return self._child(
            hypothesis, lambda: self.but(hypotheses=self.hypotheses | {hypothesis}).knowing([assume(hypothesis)])
        )

    def _child(self, key: Term, make: Callable[[], "Context"]) -> "Context":
        child = self.memory.get(("child", key))
        if not isinstance(child, Context):
            child = self.memory["child", key] = make()
        return child

    def knowing(self, theorems: Iterable[Theorem]) -> "Context":
        theorems = [theorem for theorem in theorems if meaning(theorem.conclusion) not in self.known]
        if not theorems:
            return self
        other = self.but(known=dict(self.known), values=dict(self.values), formulas=dict(self.formulas))
        for theorem in theorems:
            other._absorb(theorem)
        return other

    def _absorb(self, theorem: Theorem) -> None:
        claim = theorem.conclusion
        if meaning(claim) in self.known or meaning(claim) == TRUTH:
            return
        if claim.symbol is s.AND:
            for part in split(theorem):
                self._absorb(part)
        elif claim.symbol is s.EXISTS:
            self.quantified += (theorem,)
            self._absorb(self.search.use("foundations.choice", claim.args[0], theorem))
        elif claim.symbol is s.FORALL or (claim.symbol is s.IMPLIES and is_quantified(claim)):
            self.quantified += (theorem,)
            self.rules += tuple(rules_of("a fact", theorem, self.unfolding, lemma=False))
        elif (clearer := _inward(claim)) is not None:
            self._absorb(restate(theorem, clearer))
        else:
            self.facts += (theorem,)
            if claim.symbol is s.IMPLIES and any(part.symbol and is_predicate(part) for part in _literals(claim)):
                self.rules += tuple(rules_of("a fact", theorem, self.unfolding, lemma=False))
            if is_transparent(claim.symbol):
                self._absorb(transport(theorem, unfold(claim)))
            elif claim.symbol is s.EQ and isinstance(claim.args[0], Var) and _defines(*claim.args):
                variable, value = claim.args
                is_formula = is_numeric(value) and constant(polynomial(value)) is None
                (self.formulas if is_formula else self.values).setdefault(variable, theorem)
        self.known.setdefault(meaning(claim), theorem)  # last, for a part may mean the same as the whole


def _literals(claim: Term) -> list[Term]:
    return [part for arg in claim.args for part in _literals(arg)] if claim.symbol in (s.AND, s.IMPLIES) else [claim]


def _mentions(term: Term, variable: Term) -> bool:
    """Whether the variable occurs in the term other than in the name of a witness."""
    if variable not in term.free or term.symbol is s.CHOOSE:
        return False
    return not term.args or term.head is variable or any(_mentions(arg, variable) for arg in term.args)


def _defines(variable: Term, value: Term) -> bool:
    return value.type is not PROP and not isinstance(value, Var) and not _mentions(value, variable)


def _inward(claim: Term) -> Term | None:
    """The claim with its leading `not` moved one level in, or a quantified `<->` split, where that helps."""
    if is_equivalence(claim) and is_quantified(claim):
        return s.AND(s.IMPLIES(*claim.args), s.IMPLIES(*reversed(claim.args)))
    if claim.symbol is not s.NOT:
        return None
    inner = claim.args[0]
    if inner.symbol in QUANTIFIERS:
        variable = fresh(bound_name(inner.args[0]), inner.args[0].type.args[0], inner)
        return (s.exists if inner.symbol is s.FORALL else s.forall)(variable, negate(app(inner.args[0], variable)))
    if inner.symbol is s.IMPLIES or inner.symbol is s.OR:
        first = inner.args[0] if inner.symbol is s.IMPLIES else negate(inner.args[0])
        return s.AND(first, negate(inner.args[1]))
    if inner.symbol is s.AND and is_quantified(inner):
        return s.IMPLIES(inner.args[0], negate(inner.args[1]))
    return inner.args[0] if inner.symbol is s.NOT else None
