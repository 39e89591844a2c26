"""Finite instances as PRISM models, for Storm in exact mode."""

from typing import NamedTuple

PROGRAM = """
import sys, stormpy
program = stormpy.parse_prism_program(sys.argv[1])
properties = stormpy.parse_properties(sys.argv[2], program)
model = stormpy.build_model[stormpy.Rational](program, properties)
print(stormpy.model_checking(model, properties[0], only_initial_states=True).get_value(model.initial_states[0]))
"""


class Race(NamedTuple):
    """An instance for both tools: epsilon-greedy on Bernoulli means, or else Bayes-optimal on two uniform priors."""

    name: str
    horizon: int
    means: tuple[str, ...] = ()
    epsilon: str = "0"


def prism(race: Race) -> tuple[str, str]:
    """The same instance for Storm: a model whose states are the pulls and successes, and the property to ask."""
    arms = range(len(race.means) or 2)
    means = race.means or tuple(f"(s{i}+1)/(t{i}+2)" for i in arms)

    def command(label: str, guard: str, chances: dict[int, str]) -> None:
        branches = [
            f"({chance})*({means[i]}) : (t{i}'=t{i}+1) & (s{i}'=s{i}+1) + ({chance})*(1-{means[i]}) : (t{i}'=t{i}+1)"
            for i, chance in chances.items()
        ]
        commands.append(f"[{label}] t < {race.horizon} & {guard} -> {' + '.join(branches)};")
        rewards.append(f"[{label}] true : {' + '.join(f'({c})*({means[i]})' for i, c in chances.items())};")

    commands: list[str] = []
    rewards: list[str] = []
    for i in arms:
        if not race.means:
            command(f"pull{i}", "true", {i: "1"})
            continue
        command(f"open{i}", f"t = {i}", {i: "1"})
        leads = " & ".join(f"s{i}*t{j} {'>' if j < i else '>='} s{j}*t{i}" for j in arms if j != i)
        explore = {j: f"{race.epsilon}/{len(arms)}" for j in arms if race.epsilon != "0"}
        command(f"lead{i}", f"t >= {len(arms)} & {leads}", explore | {i: f"1-{race.epsilon}+{explore.get(i, 0)}"})
    lines = [
        "dtmc" if race.means else "mdp",
        f"formula t = {' + '.join(f't{i}' for i in arms)};",
        "module bandit",
        *(f"{name}{i} : [0..{race.horizon}] init 0;" for i in arms for name in "ts"),
        *commands,
        f"[] t = {race.horizon} -> true;",
        "endmodule",
        "rewards",
        *rewards,
        "endrewards",
        f'label "done" = t = {race.horizon};',
    ]
    return "\n".join(lines), f'R{"" if race.means else "max"}=? [F "done"]'
