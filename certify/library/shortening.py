"""Drop the steps that a proof does not need. The kernel makes the new proof, so nothing here is trusted."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from certify.kernel.logic import clashes, propagate
from certify.kernel.normal import TRUTH, meaning
from certify.kernel.terms import Term
from certify.kernel.theorem import RULES, Theorem
from certify.library.encoding import in_order, premises_of

_MERGED = 12  # premises, at most, in a propagation that is made of several


def shorten(theorem: Theorem) -> Theorem:
    """The same theorem, with each fact proved once, and with one step where one does the work of several."""
    for _ in range(2):  # what the first pass drops leaves more steps with a single use
        theorem = _Pass(theorem).result
    return theorem


class _Pass:
    def __init__(self, theorem: Theorem) -> None:
        steps = list(in_order(theorem))
        uses = Counter(premise for step in steps for premise in premises_of(step))
        self._uses: Counter[Theorem] = Counter()  # of the new steps
        self._shorter: dict[Theorem, Theorem] = {}
        self._proofs: dict[Term | int, list[Theorem]] = {}  # by conclusion, and by its meaning
        for step in steps:
            self._shorter[step] = self._shortest(step)
            self._uses[self._shorter[step]] += uses[step]
        self.result = self._shorter[theorem]

    def _shortest(self, step: Theorem) -> Theorem:
        claim, new = step.conclusion, step
        if any(premises_of(step)):
            new = propagate(claim, ()) if meaning(claim) == TRUTH else self._remade(step)
        if old := self._known(claim, new):
            return old
        if any(premises_of(new)) and (alike := self._known(meaning(claim), new)):
            new = propagate(claim, [alike])
        for key in (claim, meaning(claim)):
            self._proofs.setdefault(key, []).append(new)
        return new

    def _known(self, key: Term | int, proof: Theorem) -> Theorem | None:
        """The earliest step with this conclusion or meaning that assumes no more than `proof`."""
        return next((old for old in self._proofs.get(key, ()) if old.hypotheses <= proof.hypotheses), None)

    def _first(self, proof: Theorem) -> Theorem:
        """What can stand for `proof` in a rule that looks at meanings alone."""
        return self._known(meaning(proof.conclusion), proof) or proof

    def _replaced(self, argument: Any) -> Any:
        if isinstance(argument, tuple | list):
            return tuple(map(self._replaced, argument))
        return self._shorter[argument] if isinstance(argument, Theorem) else argument

    def _inner(self, proof: Theorem, rule: str) -> tuple[Any, ...]:
        """The arguments of `proof`, if it is a step by this rule that nothing else needs."""
        return proof.arguments if proof.rule == rule and self._uses[proof] == 1 else ()

    def _remade(self, step: Theorem) -> Theorem:
        first, *rest = self._replaced(step.arguments)
        if step.rule == "propagate":
            rest = [_merged(first, map(self._first, rest[0]))]
        elif step.rule == "chain":
            links = [link for proof in (first, *rest[0]) for link in self._links(proof)]
            last = len(links) - 1
            first, *kept = [link for i, link in enumerate(links) if i in (0, last) or meaning(link.conclusion) != TRUTH]
            rest = [tuple(kept)]
        elif step.rule == "apply":
            rest[1] = tuple(map(self._first, rest[1]))
            if inner := self._inner(first, "apply"):
                first, rest = inner[0], [inner[1] + rest[0], inner[2] + rest[1]]
        elif step.rule in ("discharge", "generalize") and (inner := self._inner(first, step.rule)):
            first, rest = inner[0], [rest[0] + inner[1]]
        return step if (first, *rest) == step.arguments else RULES[step.rule][0](first, *rest)

    def _links(self, proof: Theorem) -> list[Theorem]:
        inner = self._inner(proof, "chain")
        return [inner[0], *inner[1]] if inner else [proof]


def _follows(goal: Term, premises: Iterable[Theorem]) -> bool:
    return clashes([TRUTH, -meaning(goal), *[meaning(premise.conclusion) for premise in premises]])


def _merged(goal: Term, premises: Iterable[Theorem]) -> tuple[Theorem, ...]:
    """The premises that the goal needs, with propagations replaced by their own premises where it still follows."""
    kept = tuple(dict.fromkeys(premises))
    for inner in [premise for premise in kept if premise.rule == "propagate" and len(kept) <= _MERGED]:
        trial = tuple(dict.fromkeys([*[premise for premise in kept if premise is not inner], *premises_of(inner)]))
        if len(trial) <= _MERGED and _follows(goal, trial):
            kept = trial
    for spare in kept if 1 < len(kept) <= _MERGED else ():
        if _follows(goal, trial := tuple(premise for premise in kept if premise is not spare)):
            kept = trial
    return kept
