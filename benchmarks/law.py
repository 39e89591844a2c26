"""`certify law` beside Storm, and on horizons and queries that only it reaches."""

import json
from collections.abc import Iterator

from benchmarks.measuring import CERTIFY, Bench, MeasurementError, Timing
from benchmarks.peers.storm import PROGRAM, Race, prism
from benchmarks.tables import heading, row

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


def _certify(bench: Bench, text: str, *options: str) -> Timing:
    (bench.folder / "instance.toml").write_text(text)
    return bench.best(CERTIFY, "law", "--json", *options, "instance.toml")


def beside_storm(bench: Bench) -> Iterator[str]:
    if not bench.once("env", bench.storm_python, "-c", "import stormpy; print('loaded')", statuses=None).output:
        yield "Storm is skipped. Get it with `pip install stormpy`, and name that Python with `--storm-python`."
        return
    yield from heading("instance", "Storm s", "certify s", "times faster", "Storm MB", "certify MB", "times smaller")
    for race in RACES[:: bench.every]:
        model, question = prism(race)
        (bench.folder / "model.prism").write_text(model)
        slow, large, answer = bench.once(bench.storm_python, "-c", PROGRAM, "model.prism", question)
        fast, small, report = _certify(bench, instance(race))
        if json.loads(report)["expected_reward"]["exact"] != answer.split()[-1]:
            raise MeasurementError(f"{race.name}: the two expected rewards differ")
        yield row(f"{race.name}, n = {race.horizon}", slow, fast, slow / fast, large, small, large / small)


def reach(bench: Bench) -> Iterator[str]:
    yield from heading("instance", "seconds", "MB")
    for title, text, options in REACH[:: bench.every]:
        yield row(title, *_certify(bench, text, *options)[:2])
