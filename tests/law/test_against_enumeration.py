"""The engine against plain enumeration, on random instances of every environment and policy.

The reference below shares no code with the engine. It lists hidden parameters and whole histories, merges nothing,
and computes with 60-digit floats.
"""

import random
from fractions import Fraction as F
from functools import cache
from itertools import product

import pytest
from mpmath import mp

from certify.laws.api import law

M = mp.clone()
M.dps = 60
TIE = M.mpf(10) ** -40


def real(x):
    if isinstance(x, str):
        return 1 / M.sqrt(int(x[7:-1]))  # The only irrational numbers here are "1/sqrt(N)".
    return M.mpf(x.numerator) / x.denominator if isinstance(x, F) else M.mpf(x)


def argmax(values):
    return next(i for i, value in enumerate(values) if value >= max(values) - TIE)


def arms_of(env):
    key = next((key for key in ("priors", "probabilities", "means", "rewards") if key in env), None)
    return 2 if key is None else len(env[key][0] if env["kind"] in ("mixture", "table") else env[key])


def support(env):
    return set(env.get("values") or [x for row in env.get("rewards", [[0, 1]]) for x in row])


def multiply(p, q):
    return [sum(p[j] * q[i - j] for j in range(len(p)) if 0 <= i - j < len(q)) for i in range(len(p) + len(q) - 1)]


@cache
def best_beta(laws, arm, moment=0):
    """E[x^moment; arm is best], by multiplying out polynomials."""

    def density(a, b):
        return [0] * (a - 1) + [M.binomial(b - 1, j) * (-1) ** j / M.beta(a, b) for j in range(b)]

    integrand = [0] * moment + density(*laws[arm])
    for other in laws[:arm] + laws[arm + 1 :]:
        integrand = multiply(integrand, [0] + [c / (i + 1) if c else 0 for i, c in enumerate(density(*other))])
    return sum(M.mpf(c) / (i + 1) for i, c in enumerate(integrand))


def parts(env, sights):
    """For each hidden parameter: its weight times the chance of the sights (t, arm, reward), and the means."""
    kind = env["kind"]
    if kind == "beta":
        chance = 1
        for arm, (a, b) in enumerate(env["priors"]):
            seen = [x for _, i, x in sights if i == arm]
            chance *= M.beta(a + seen.count(1), b + seen.count(0)) / M.beta(a, b) * all(x in (0, 1) for x in seen)
        return [(chance, None)]
    if kind == "table":
        return [(M.mpf(all(env["rewards"][t % len(env["rewards"])][i] == x for t, i, x in sights)), None)]
    if kind == "signs":
        coins = {(t, x if i == 0 else 1 - x) for t, i, x in sights if x in (0, 1)}
        possible = len(coins) == len({t for t, _, _ in sights}) and all(x in (0, 1) for _, _, x in sights)
        return [(possible * M.mpf(2) ** -len(coins), None)]
    if kind == "categorical":
        options = [(1, [dict(zip(env["values"], map(real, row), strict=True)) for row in env["probabilities"]])]
    else:
        rows = zip(env["weights"], env["means"], strict=True) if kind == "mixture" else [(1, env["means"])]
        options = [(real(w), [{0: 1 - real(p), 1: real(p)} for p in row]) for w, row in rows]
    return [
        (w * M.fprod(laws[i].get(x, 0) for _, i, x in sights), [sum(real(x) * p for x, p in d.items()) for d in laws])
        for w, laws in options
    ]


def sights_of(history):
    return [
        sight
        for t, (arm, seen) in enumerate(history)
        for sight in ([(t, i, x) for i, x in enumerate(seen)] if isinstance(seen, tuple) else [(t, arm, seen)])
    ]


def likelihood(env, history):
    return sum(chance for chance, _ in parts(env, sights_of(history)))


def optimal_values(env, history, n):
    """For each arm, the best expected reward to come, times the likelihood of the history."""
    values = []
    for arm in range(arms_of(env)):
        children = [(*history, (arm, x)) for x in (0, 1)]
        later = sum(max(optimal_values(env, child, n)) for child in children) if len(history) + 1 < n else 0
        values.append(likelihood(env, children[1]) + later)
    return values


def advice_of(policy, k):
    return policy.get("advice") or [[[int(i == j) for j in range(k)] for i in range(k)]]


def play(instance, history):
    policy, env, n, t = instance["policy"], instance["environment"], instance["horizon"], len(history)
    kind, k = policy["kind"], arms_of(env)

    def only(arm):
        return [M.mpf(i == arm) for i in range(k)]

    def normalised(weights):
        return [w / sum(weights) for w in weights]

    if kind in ("fixed", "uniform"):
        return only(policy["arm"]) if kind == "fixed" else [M.mpf(1) / k] * k
    if kind in ("ftl", "hedge"):
        totals = [sum(real(row[i]) for _, row in history) for i in range(k)]
        return only(argmax(totals)) if kind == "ftl" else normalised([M.exp(real(policy["eta"]) * x) for x in totals])
    if kind.startswith("exp"):
        advice = advice_of(policy, k)
        weights = [M.mpf(1)] * len(advice[0])
        for s in range(t + 1):
            rows = advice[s % len(advice)]
            chances = [
                sum(q * real(row[i]) for q, row in zip(normalised(weights), rows, strict=True)) for i in range(k)
            ]
            if s == t:
                return chances
            arm, x = history[s]
            estimate = real(policy["eta"]) * (1 - real(x)) / (chances[arm] + real(policy.get("gamma", 0)))
            weights = [w * M.exp(-min(estimate * real(row[arm]), 10**6)) for w, row in zip(weights, rows, strict=True)]
    if kind == "bayes-optimal":
        return only(argmax(optimal_values(env, history, n)))
    if kind == "posterior-sampling":
        options = parts(env, sights_of(history))
        return normalised([sum(w * (argmax(means) == i) for w, means in options) for i in range(k)])
    counted = history[: policy["m"] * k] if kind == "etc" else history
    pulls = [sum(arm == i for arm, _ in counted) for i in range(k)]
    sums = [sum(real(x) for arm, x in counted if arm == i) for i in range(k)]
    if kind == "thompson":
        laws = tuple((1 + int(s), 1 + count - int(s)) for s, count in zip(sums, pulls, strict=True))
        return [best_beta(laws, i) for i in range(k)]
    if t < k * policy.get("m", 1):
        return only(t % k)
    bonus = {"ucb1": lambda s, T: M.sqrt(2 * M.log(t) / T), "index": lambda s, T: M.sqrt(abs(s) * n / T**2) - s**2 / k}
    leader = argmax([s / T + bonus.get(kind, lambda s, T: 0)(s, T) for s, T in zip(sums, pulls, strict=True)])
    epsilon = real(policy.get("epsilon", 0))
    return [epsilon / k + (1 - epsilon) * p for p in only(leader)]


def regrets(instance, history):
    """The law of the regret given a history, as pairs of the environment's part of the probability and the regret."""
    env, n = instance["environment"], instance["horizon"]
    sights = sights_of(history)
    collected = [seen[arm] if isinstance(seen, tuple) else seen for arm, seen in history]
    if env["kind"] == "beta":
        laws = tuple(
            (a + [(j, x) for _, j, x in sights].count((i, 1)), b + [(j, x) for _, j, x in sights].count((i, 0)))
            for i, (a, b) in enumerate(env["priors"])
        )
        best = sum(best_beta(laws, i, 1) for i in range(len(laws)))
        return [(likelihood(env, history), sum(best - M.mpf(laws[arm][0]) / sum(laws[arm]) for arm, _ in history))]
    if env["kind"] not in ("table", "signs"):
        return [(w, sum(max(means) - means[arm] for arm, _ in history)) for w, means in parts(env, sights)]
    if env["kind"] == "table":
        rows = [env["rewards"][t % len(env["rewards"])] for t in range(n)]
    else:
        rows = [(x, 1 - x) if arm == 0 else (1 - x, x) for (arm, _), x in zip(history, collected, strict=True)]
    advice = advice_of(instance["policy"], arms_of(env))
    totals = [
        sum(real(p) * real(x) for t in range(n) for p, x in zip(advice[t % len(advice)][m], rows[t], strict=True))
        for m in range(len(advice[0]))
    ]
    return [(likelihood(env, history), max(totals) - sum(map(real, collected)))]


def reference(instance):
    env, other, k = instance["environment"], instance["alternative"], arms_of(instance["environment"])
    sees_all = instance["policy"]["kind"] in ("ftl", "hedge")
    outcomes = list(product(support(env), repeat=k)) if sees_all else support(env)
    histories = {(): M.mpf(1)}
    for _ in range(instance["horizon"]):
        histories = {
            (*history, (arm, seen)): weight * chance
            for history, weight in histories.items()
            for arm, chance in enumerate(play(instance, history))
            for seen in outcomes
            if chance and likelihood(env, (*history, (arm, seen)))
        }
    found = dict.fromkeys(["expected_regret", "expected_reward", "tail", "kl", "total_variation"], 0)
    pulls = [0] * k
    for history, weight in histories.items():
        p, q = weight * likelihood(env, history), weight * likelihood(other, history)
        for arm, seen in history:
            pulls[arm] += p
            found["expected_reward"] += p * real(seen[arm] if sees_all else seen)
        for chance, regret in regrets(instance, history):
            found["expected_regret"] += weight * chance * regret
            found["tail"] += weight * chance * (regret >= real(instance.get("threshold", 0)) - TIE)
        found["kl"] += p * M.log(p / q) if q else M.inf
        found["total_variation"] += max(p - q, 0)
    return found, pulls, len(histories)


def simplex(rng, size):
    weights = [rng.randint(0, 3) for _ in range(size)]
    weights[rng.randrange(size)] += 1
    return [F(w, sum(weights)) for w in weights]


def random_environment(rng, kind, k, binary, irrational):
    means = [F(1, 2), F(1, 3), F(3, 4), F(2, 5)] * 3 + [0, 1] + ["1/sqrt(2)", "1/sqrt(8)"] * 3 * irrational
    rewards = [0, 1] if binary else [0, 1, F(1, 2), F(-1, 3), *["1/sqrt(2)"] * 2 * irrational]
    values = rng.sample(sorted(set(rewards), key=str), 2 if binary or k > 2 else 3)
    fields = {
        "bernoulli": {"means": rng.choices(means, k=k)},
        "categorical": {"values": values, "probabilities": [simplex(rng, len(values)) for _ in range(k)]},
        "beta": {"priors": [[rng.randint(1, 3), rng.randint(1, 3)] for _ in range(k)]},
        "mixture": {"weights": simplex(rng, 3), "means": [rng.choices(means, k=k) for _ in range(3)]},
        "table": {"rewards": [rng.choices(rewards, k=k) for _ in range(rng.randint(1, 3))]},
        "signs": {},
    }
    return {"kind": kind, **fields[kind]}


def random_policy(rng, kind, k, irrational):
    rate = "1/sqrt(3)" if irrational else rng.choice([F(1, 2), 1, 0])
    fields = {
        "fixed": {"arm": rng.randrange(k)},
        "epsilon-greedy": {"epsilon": rate},
        "etc": {"m": rng.randint(1, 2)},
        "index": {"formula": "S/T + sqrt(abs(S)*n/T^2) - S^2/k"},
        "exp3": {"eta": rate},
        "exp3ix": {"eta": rate, "gamma": F(1, 4)},
        "exp4": {"eta": rate, "advice": [[simplex(rng, k) for _ in range(3)] for _ in range(2)]},
        "hedge": {"eta": rate},
    }
    return {"kind": kind, **fields.get(kind, {})}


ENVIRONMENTS = ["bernoulli", "categorical", "beta", "mixture", "table", "signs"]
ANYWHERE = ["fixed", "uniform", "greedy", "epsilon-greedy", "etc", "ucb1", "index", "thompson"]
ANYWHERE += ["exp3", "exp3ix", "exp4", "hedge", "ftl"]
PAIRS = [*product(ENVIRONMENTS, ANYWHERE), ("mixture", "posterior-sampling")]
PAIRS += [("mixture", "bayes-optimal"), ("beta", "bayes-optimal")]


def random_instance(environment, policy, seed):
    rng = random.Random(f"{environment} {policy} {seed}")
    k, irrational = 2 if environment == "signs" else 2 + seed % 2, seed % 3 == 2
    binary = policy in ("thompson", "posterior-sampling", "bayes-optimal")
    deterministic = policy in ("greedy", "etc", "ucb1", "index")
    other = environment if rng.random() < 0.7 else rng.choice(ENVIRONMENTS[:5])
    instance = {
        "horizon": k + 3 if deterministic else 5 - k if policy in ("hedge", "ftl") else 6 - k,
        "environment": random_environment(rng, environment, k, binary, irrational),
        "alternative": random_environment(rng, other, k, binary, irrational),
        "policy": random_policy(rng, policy, k, irrational),
    }
    return instance if environment == "beta" else instance | {"threshold": rng.choice([0, F(1, 2), F(1, 4), 1])}


def agrees(value, expected):
    if expected == M.inf:
        return value.exact == "inf"
    lower, upper = M.mpf(value.lower), M.mpf(value.upper)
    return lower - TIE <= expected <= upper + TIE and upper - lower <= 1e-20


def check(instance):
    result = law(instance, histories=True)
    found, pulls, histories = reference(instance)
    if "threshold" not in instance:
        del found["tail"]
    assert [name for name, expected in found.items() if not agrees(getattr(result, name), expected)] == [], instance
    assert all(map(agrees, result.expected_pulls, pulls)), instance
    assert len(result.histories) == histories
    assert result.kl_decomposition is None or agrees(result.kl_decomposition, found["kl"])
    rational = "sqrt(2)" not in str(instance) and "sqrt(8)" not in str(instance)
    if rational and all(history.probability.exact for history in result.histories):
        assert all(value.exact for name, _, value in result.quantities() if "kl" not in name), instance


@pytest.mark.parametrize(("environment", "policy"), PAIRS)
def test_every_environment_and_policy(environment, policy):
    for seed in range(3):
        check(random_instance(environment, policy, seed))
