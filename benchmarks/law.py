"""Times `certify law` beside Storm in exact mode, as whole processes, and checks that they give the same fraction.

    python benchmarks/law.py --storm-python VENV/bin/python     # a Python that has stormpy 2
    python benchmarks/law.py --reach                            # long horizons, and the other features

Times are CPU seconds and memory is the peak resident size. Storm runs once; certify's figure is the best of three.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

STORM = """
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


RACES = [
    Race("bayes-optimal, 2 arms", 60),
    Race("epsilon-greedy, 2 arms", 65, ("1/2", "3/5"), "1/10"),
    Race("epsilon-greedy, 3 arms", 28, ("2/5", "1/2", "3/5"), "1/10"),
    Race("greedy, 3 arms", 50, ("2/5", "1/2", "3/5")),
]

BERNOULLI = 'kind = "bernoulli", means = ["1/2", "3/5"]'
TABLE = 'kind = "table", rewards = [["9/10", "1/5"], ["1/3", "3/4"], ["1/2", "1/10"]]'
QUERIES = 'threshold = 2\nalternative = { kind = "bernoulli", means = ["1/2", "2/5"] }\n'


def toml(horizon: int, environment: str, policy: str, queries: str = "") -> str:
    return f"horizon = {horizon}\n{queries}environment = {{ {environment} }}\npolicy = {{ {policy} }}\n"


REACH = [
    ("ucb1, n = 270", toml(270, BERNOULLI, 'kind = "ucb1"'), ()),
    ("thompson, n = 100", toml(100, BERNOULLI, 'kind = "thompson"'), ()),
    ("exp3ix on a table, n = 22", toml(22, TABLE, 'kind = "exp3ix", eta = "1/4", gamma = "1/8"'), ()),
    ("ucb1 with tail, KL and variation, n = 100", toml(100, BERNOULLI, 'kind = "ucb1"', QUERIES), ()),
    ("index formula, n = 60", toml(60, BERNOULLI, 'kind = "index", formula = "S/T + sqrt(log(t)/T)"'), ()),
    ("symbolic ucb1, n = 40", toml(40, 'kind = "bernoulli", means = ["p", "q"]', 'kind = "ucb1"'), ()),
    ("worst case of ucb1, n = 40", toml(40, BERNOULLI, 'kind = "ucb1"'), ("--worst-case",)),
]


def instance(race: Race) -> str:
    if not race.means:
        return toml(race.horizon, 'kind = "beta", priors = [[1, 1], [1, 1]]', 'kind = "bayes-optimal"')
    policy = 'kind = "greedy"' if race.epsilon == "0" else f'kind = "epsilon-greedy", epsilon = "{race.epsilon}"'
    return toml(race.horizon, f'kind = "bernoulli", means = {json.dumps(race.means)}', policy)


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


def measure(command: list[str]) -> tuple[float, float, str]:
    """CPU seconds, peak megabytes and standard output."""
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(command, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{command[0]} failed")
        output.seek(0)
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read()


def certify(text: str, folder: Path, *options: str) -> tuple[float, float, str]:
    (folder / "instance.toml").write_text(text)
    return measure([shutil.which("certify") or "certify", "law", "--json", *options, str(folder / "instance.toml")])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--storm-python", default=sys.executable, help="a Python that can import stormpy")
    parser.add_argument("--reach", action="store_true", help="time certify alone on long horizons and other features")
    parser.add_argument("--only", default="", help="run only the rows whose name holds this text")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.reach:
            print("| instance | seconds | MB |\n| --- | --- | --- |")
            for title, text, options in REACH:
                if arguments.only in title:
                    seconds, memory, _ = certify(text, folder, *options)
                    print(f"| {title} | {seconds:.2f} | {memory:.0f} |", flush=True)
            return
        print("| instance | Storm s | certify s | times faster | Storm MB | certify MB | times smaller |")
        print("| --- " * 7 + "|")
        for race in (race for race in RACES if arguments.only in race.name):
            model, question = prism(race)
            (folder / "model.prism").write_text(model)
            slow, large, answer = measure([arguments.storm_python, "-c", STORM, str(folder / "model.prism"), question])
            fast, small, report = min(certify(instance(race), folder) for _ in range(3))
            if json.loads(report)["expected_reward"]["exact"] != answer.split()[-1]:
                sys.exit(f"{race.name}: the two expected rewards differ")
            print(
                f"| {race.name}, n = {race.horizon} | {slow:.1f} | {fast:.2f} | {slow / fast:.0f} "
                f"| {large:.0f} | {small:.0f} | {large / small:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
