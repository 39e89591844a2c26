"""A quantified theorem, read as rules: unknowns, premises and one conclusion."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from certify.kernel import symbols as s
from certify.kernel.definitions import unfold
from certify.kernel.logic import apply, propagate, specialize_types
from certify.kernel.terms import Lam, Num, Symbol, Term, Var, app, binder, substitute_types, subterms, var
from certify.kernel.theorem import Theorem
from certify.kernel.types import INT, Type, substitute_type
from certify.provers.auto.matching import EMPTY, Binding, unknown_type, unknowns_in
from certify.provers.auto.shapes import ARITHMETIC, LOGIC, is_quantified, is_transparent
from certify.provers.derived import conjuncts_of, transport
from certify.provers.expressions import inverse

# The way from a theorem to a rule's conclusion: fill in an unknown, prove a premise, take a conjunct, or unfold.
Move = Var | int | str
PREMISE, UNFOLD = "premise", "unfold"


@dataclass(frozen=True, eq=False)
class Rule:
    name: str
    theorem: Theorem
    conclusion: Term
    type_variables: tuple[Type, ...] = ()
    unknowns: tuple[Var, ...] = ()
    premises: tuple[Term, ...] = ()
    path: tuple[Move, ...] = ()
    given: Binding = field(default=EMPTY)  # what the user's hint fixed

    @cached_property
    def conclusion_triggers(self) -> list[Term]:
        return triggers(self.conclusion)

    @cached_property
    def triggers(self) -> list[Term]:
        found = [*self.conclusion_triggers, *[t for premise in self.premises for t in triggers(premise)]]
        return list(dict.fromkeys(found))

    @cached_property
    def needed(self) -> list[Var]:
        """The unknowns that matter to this rule; any value will do for the others."""
        return [u for u in self.unknowns if any(u in part.free for part in (self.conclusion, *self.premises))]

    @cached_property
    def guesses(self) -> bool:
        """Whether a premise has an unknown that the conclusion does not settle."""
        return any(unknown not in self.conclusion.free for unknown in self.needed)

    def missing(self, binding: Binding) -> list[Var]:
        return [unknown for unknown in self.needed if unknown.name not in binding.values]

    def values(self, binding: Binding) -> tuple[Term, ...]:
        return tuple(binding.values[unknown.name] for unknown in self.needed)

    def instantiate(self, binding: Binding, proofs: Sequence[Theorem]) -> Theorem:
        """The conclusion at a complete binding, from a proof of each premise."""
        theorem = self.theorem
        types = [(v, binding.types.get(unknown_type(v), unknown_type(v))) for v in self.type_variables]
        if types := [(variable, type) for variable, type in types if variable is not type]:
            theorem = specialize_types(theorem, types)
        terms: list[Term] = []
        taken: list[Theorem] = []
        remaining = iter(proofs)
        for move in (*self.path, None):
            if isinstance(move, Var):
                terms.append(binding.values.get(move.name) or _anything(substitute_type(move.type, binding.types)))
            elif move == PREMISE:
                taken.append(next(remaining))
            else:
                theorem = apply(theorem, terms, taken) if terms or taken else theorem
                terms, taken = [], []
                if isinstance(move, int):
                    theorem = propagate(theorem.conclusion.args[move], [theorem])
                elif move == UNFOLD:
                    theorem = transport(theorem, unfold(theorem.conclusion))
        return theorem


def _anything(type: Type) -> Term:
    return s.CHOOSE(binder(type, s.TRUE))


def written_name(unknown: Var) -> str:
    return unknown.name[1:].rpartition("#")[0]


def bound_name(predicate: Term) -> str:
    """A name for the variable of a function."""
    if isinstance(predicate, Lam):
        return predicate.hint.strip("?%").partition("#")[0] if predicate.hint[:1] != "(" else "p"
    domain = predicate.type.args[0]
    return "i" if domain is INT else "h" if domain.name == "list" else "x"


def rules_of(name: str, theorem: Theorem, unfolding: frozenset[Symbol] = frozenset(), *, lemma: bool) -> list[Rule]:
    """Every rule that the theorem gives. The type variables of a lemma are unknowns; those of a local fact are not."""
    variables = {v for term in subterms(theorem.conclusion) for v in term.type.variables} if lemma else set()
    ordered = tuple(sorted(variables, key=lambda v: v.name))
    statement = substitute_types(theorem.conclusion, {v: unknown_type(v) for v in ordered})
    return list(_descend(Rule(name, theorem, statement, ordered), lambda f: f in unfolding or is_transparent(f)))


def _descend(rule: Rule, unfolds: Callable[[Symbol | None], bool]) -> Iterator[Rule]:
    claim = rule.conclusion
    if claim.symbol is s.FORALL:
        predicate = claim.args[0]
        unknown = var(f"?{bound_name(predicate)}#{len(rule.unknowns)}", predicate.type.args[0])
        inner = replace(rule, conclusion=app(predicate, unknown), unknowns=(*rule.unknowns, unknown))
        yield from _descend(replace(inner, path=(*rule.path, unknown)), unfolds)
    elif claim.symbol is s.IMPLIES:
        inner = replace(rule, conclusion=claim.args[1], premises=(*rule.premises, claim.args[0]))
        yield from _descend(replace(inner, path=(*rule.path, PREMISE)), unfolds)
    elif claim.symbol is s.AND and (is_quantified(claim) or any(p.symbol not in LOGIC for p in conjuncts_of(claim))):
        for index, half in enumerate(claim.args):
            yield from _descend(replace(rule, conclusion=half, path=(*rule.path, index)), unfolds)
    else:
        yield rule
        if claim.symbol and isinstance(claim.symbol.definition, Term) and unfolds(claim.symbol):
            body = unfold(claim).conclusion.args[1]
            yield from _descend(replace(rule, conclusion=body, path=(*rule.path, UNFOLD)), unfolds)


@cache
def closed_applications(term: Term) -> list[Term]:
    """The subterms worth matching, outermost first: applications of anything but logic and the ring operations.

    Of an application to a bound variable, the part before that variable counts.
    """
    found = []
    for part in subterms(term):
        if part.symbol is s.DIV and len(part.args) == 2 and not isinstance(part.args[1], Num):
            part = inverse(part.args[1])
        elif part.symbol in LOGIC or (part.symbol in ARITHMETIC and part.symbol is not s.POW):
            continue
        count = next((i for i, arg in enumerate(part.args) if arg.loose), len(part.args))
        if count and not part.head.loose and (count == len(part.args) or part.symbol not in s.BUILT_IN.values()):
            found.append(app(part.head, *part.args[:count]))
    return list(dict.fromkeys(found))


def triggers(pattern: Term) -> list[Term]:
    """The parts of a pattern to look for in a problem, those that settle the most unknowns first."""
    found = [
        part
        for part in closed_applications(pattern)
        if unknowns_in(part) and not (isinstance(part.head, Var) and part.head.name[0] == "?")
    ]
    return sorted(found, key=lambda part: (part.symbol in ARITHMETIC, -len(unknowns_in(part))))
