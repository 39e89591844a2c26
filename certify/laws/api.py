"""The Python way in: `law`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from certify.errors import InputError
from certify.files import check_output, is_source
from certify.kernel.lock import exclusive
from certify.laws.budget import DEFAULT_STATES, Budget, Progress
from certify.laws.fields import Field
from certify.laws.instance import read_instance
from certify.laws.result import Law
from certify.laws.solve import solve
from certify.laws.toml import parse_toml, read_toml


@exclusive
def law(
    instance: str | os.PathLike[str] | Mapping[str, Any],
    *,
    policy: Any = None,
    histories: bool = False,
    curves: bool = False,
    worst_case: bool = False,
    max_states: int = DEFAULT_STATES,
    progress: Progress | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Law:
    """The exact history law of a finite instance.

    Args:
        instance: The path of a TOML file, its text (any string of several lines), or a mapping with the same keys.
            In a mapping, a number may also be a `Fraction` or a SymPy expression.
        policy: Replaces the instance's policy: a kind, a mapping like the `[policy]` table, a function of the
            history, or an object with the methods of `certify.laws.policies.custom.StatefulPolicy`.
        histories: Also list every history with its probability.
        curves: Also compute the regret's growth and whole tail function, which `certify.laws.plot` draws.
        worst_case: Also enclose the largest regret over all two-armed Bernoulli bandits.
        max_states: The budget of states for one pass over the rounds.
        progress: Called with the rounds finished and the horizon.
        out: Receives a law certificate; a name that ends in .cert gets a source, and its certificate beside it.

    Raises:
        InputError: The instance is malformed, has no meaning, or is past the budget.
        Undecided: A tie could not be settled, or a value could not be enclosed tightly.

    >>> two_arms = {"kind": "bernoulli", "means": ["1/2", "3/5"]}
    >>> law({"horizon": 3, "environment": two_arms, "policy": {"kind": "greedy"}}).expected_regret.to_fraction()
    Fraction(17, 100)
    """
    if out is not None:
        check_output(Path(out))
    if isinstance(instance, Mapping):
        fields = Field(instance)
    elif isinstance(instance, str) and "\n" in instance:
        fields = parse_toml(instance)
    elif is_source(Path(instance)):
        raise InputError("this is a source; `certify check` enumerates its instances", os.fspath(instance))
    else:
        fields = read_toml(Path(instance))
    if policy is not None:
        policy = {"kind": policy} if isinstance(policy, str) else policy
        fields = Field({**fields.value, "policy": policy}, (), fields.origin)
    budget = Budget(max_states, progress)
    result = solve(
        read_instance(fields), budget, histories=histories, growth=curves, tails=curves, worst_case=worst_case
    )
    if out is not None:
        _write(result, Path(out), max_states)
    return result


def _write(result: Law, out: Path, max_states: int) -> None:
    from certify.laws.certificates import write_certificate

    write_certificate(result, out, max_states)
    if out.suffix == ".cert":
        from certify.library.regeneration import regenerate
        from certify.library.selection import Selection

        for change in regenerate(Selection([out])).results:
            if change.reason:
                raise InputError(f"the source was written, but not certified: {change.reason}")
