"""Drop the steps that a proof does not need. The kernel makes the new proof, so nothing here is trusted."""

from collections.abc import Iterable
from typing import Any

from certify.kernel.logic import clashes
from certify.kernel.normal import TRUTH, meaning
from certify.kernel.terms import Term
from certify.kernel.theorem import RULES, Theorem
from certify.library.encoding import in_order, premises_of

_MERGED = 12  # premises, at most, in a propagation that is made of several


def shorten(theorem: Theorem) -> Theorem:
    """The same theorem, with each fact proved once, and with one propagation where one does the work of several."""
    shorter: dict[Theorem, Theorem] = {}
    proofs: dict[Term, list[Theorem]] = {}
    for step in in_order(theorem):
        new = _remade(step, shorter) if any(premises_of(step)) else step
        alike = proofs.setdefault(new.conclusion, [])
        shorter[step] = next((old for old in alike if old.hypotheses <= new.hypotheses), new)
        if shorter[step] is new:
            alike.append(new)
    return shorter[theorem]


def _remade(step: Theorem, shorter: dict[Theorem, Theorem]) -> Theorem:
    def replaced(argument: Any) -> Any:
        if isinstance(argument, tuple | list):
            return tuple(map(replaced, argument))
        return shorter[argument] if isinstance(argument, Theorem) else argument

    arguments = list(replaced(step.arguments))
    if step.rule == "apply":
        arguments[-1] = tuple(map(_unrestated, arguments[-1]))
    elif step.rule == "propagate":
        arguments[-1] = _merged(step.conclusion, map(_unrestated, arguments[-1]))
    return step if tuple(arguments) == step.arguments else RULES[step.rule][0](*arguments)


def _unrestated(proof: Theorem) -> Theorem:
    """What `proof` only restates, for a rule that looks at meanings alone."""
    premises = premises_of(proof) if proof.rule == "propagate" else ()
    return next((p for p in premises if meaning(p.conclusion) == meaning(proof.conclusion)), proof)


def _merged(goal: Term, premises: Iterable[Theorem]) -> tuple[Theorem, ...]:
    """The premises, with those that are propagations replaced by their own premises where the goal still follows."""
    kept = tuple(dict.fromkeys(premises))
    for inner in [premise for premise in kept if premise.rule == "propagate" and len(kept) <= _MERGED]:
        trial = tuple(dict.fromkeys([*[premise for premise in kept if premise is not inner], *premises_of(inner)]))
        if len(trial) <= _MERGED and clashes([TRUTH, -meaning(goal), *[meaning(p.conclusion) for p in trial]]):
            kept = trial
    return kept
