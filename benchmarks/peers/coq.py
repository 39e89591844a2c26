"""Claims as Coq lemmas, each closed by one call of `lra`, `nra` or `interval`.

Integer variables become real. Of a false claim without variables, the lemma is the opposite comparison.
"""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from benchmarks.claims import Claim
from benchmarks.measuring import Bench
from benchmarks.peers.solvers import constant
from certify import InputError

PREAMBLE = "Require Import Reals Lra Psatz.\nFrom Interval Require Import Tactic.\nOpen Scope R_scope.\n"
_INFIX = {"add": "+", "sub": "-", "mul": "*", "div": "/", "eq": "=", "le": "<=", "lt": "<", "ge": ">=", "gt": ">"}
_INFIX |= {"and": "/\\", "or": "\\/", "implies": "->", "ne": "<>"}
_PREFIX = {"neg": "-", "not": "~", "real": "", "pi": "PI", "log": "ln", "abs": "Rabs", "min": "Rmin", "max": "Rmax"}
_PREFIX |= {"pow": "Rpower", "rpow": "Rpower"} | {name: name for name in ("sqrt", "exp", "cosh", "sinh", "tanh")}
_OPPOSITE = {"le": "gt", "lt": "ge", "ge": "lt", "gt": "le", "eq": "ne"}
_TACTIC_SECONDS = 2


def _term(tree: list[Any], variables: list[str]) -> str:
    """Raises `KeyError` for an operation that the tactics do not know."""
    name, *args = tree
    if name == "number":
        return f"({Fraction(args[0])})"
    if name == "variable":
        return f"x{variables.index(args[0])}"
    parts = [_term(arg, variables) for arg in args]
    if name == "pow" and (exponent := constant(args[1])) is not None and abs(exponent) <= 1000:
        return f"({'' if exponent >= 0 else '/ '}{parts[0]} ^ {abs(exponent)})"
    return f"({parts[0]} {_INFIX[name]} {parts[1]})" if name in _INFIX else f"({' '.join([_PREFIX[name], *parts])})"


def _attempts(claim: Claim) -> tuple[str, list[str]]:
    """The lemma's statement with the start of its proof, and the tactics to try, cheapest first. Or a `KeyError`."""
    problem = claim.problem()
    variables = [*problem["variables"]]
    names = [f"x{index}" for index in range(len(variables))]
    if claim.truth != "true":
        if variables or claim.truth != "false":
            raise KeyError(claim.truth)
        problem["claim"][0] = _OPPOSITE[problem["claim"][0]]
    body = " -> ".join(_term(tree, variables) for tree in [*problem["assume"], problem["claim"]])
    tactics = ["lra", "interval", "nra", "interval with (i_prec 200)"]
    if names:
        bisect = ", ".join(f"i_bisect {name}" for name in names)
        tactics += [f"interval with ({bisect})", f"interval with ({bisect}, i_taylor x0)"]
    start = f"{''.join(f'forall {name} : R, ' for name in names)}{body}.\nProof. intros; unfold tanh, cosh, sinh."
    return start, [f"solve [repeat split; {tactic}]" for tactic in tactics]


def available(bench: Bench) -> bool:
    (bench.folder / "probe.v").write_text(PREAMBLE + 'Goal True. idtac "loaded". Abort.')
    return "loaded" in bench.once("env", "coqc", "probe.v", statuses=None).output


def lemmas(bench: Bench, claims: Sequence[Claim]) -> dict[Claim, str]:
    """For each claim that Coq proves, its lemma with just the tactic that worked, so that no failed try is timed."""
    script, candidates = [PREAMBLE], {}
    for number, claim in enumerate(claims):
        try:
            start, tactics = _attempts(claim)
        except (KeyError, InputError):
            continue
        tries = [
            f'timeout {_TACTIC_SECONDS} ({tactic}); idtac "closed {number} {i}"' for i, tactic in enumerate(tactics)
        ]
        script.append(f"Goal {start} try first [{' | '.join(tries)}]. Abort.\n")
        for i, tactic in enumerate(tactics):
            candidates[f"closed {number} {i}"] = claim, f"Lemma claim{number} : {start} {tactic}. Qed.\n"
    (bench.folder / "search.v").write_text("".join(script))
    return dict(candidates[line] for line in re.findall(r"closed \d+ \d+", bench.once("coqc", "search.v").output))
