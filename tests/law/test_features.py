"""Ties, tiny tails, users' policies, symbolic means, the worst case and the Bayesian queries."""

from fractions import Fraction as F

import mpmath
import pytest
import sympy
from flint import fmpq

from certify.errors import InputError
from certify.laws import beta
from certify.laws.api import law
from certify.laws.polynomials import ring
from certify.laws.reals import Undecided
from certify.laws.worst_case import maximise


def bandit(horizon, means, kind="greedy", threshold=None, **fields):
    instance = {"horizon": horizon, "environment": {"kind": "bernoulli", "means": means}}
    return instance | {"policy": {"kind": kind, **fields}} | ({} if threshold is None else {"threshold": threshold})


def table(horizon, rewards, threshold, **policy):
    environment = {"kind": "table", "rewards": rewards}
    return {"horizon": horizon, "threshold": threshold, "environment": environment, "policy": policy}


def test_an_irrational_regret_on_the_threshold_counts():
    means = ["1/2", "1/2 + sqrt(1/32)"]
    assert law(bandit(4, means, "uniform", "sqrt(1/2)")).tail == F(1, 16)
    assert law(bandit(4, means, "uniform", "sqrt(1/2) + 1e-90")).tail == 0


def test_ties_that_cannot_be_settled_are_not_guessed():
    with pytest.raises(Undecided, match="threshold"):
        law(bandit(2, [0, 1], "uniform", "sqrt(3 + 2*sqrt(2)) - sqrt(2)"))
    with pytest.raises(Undecided, match="may tie"):
        law(bandit(3, [0, 1], "index", formula="if S > 0 then sqrt(3 + 2*sqrt(2)) else 1 + sqrt(2)"))


def test_one_number_in_two_forms_is_not_two_numbers():
    zero = "1/(1 + sqrt(2)) - sqrt(2) + 1"
    assert law(bandit(2, [zero, 1], "uniform") | {"alternative": {"kind": "bernoulli", "means": [0, 1]}}).kl == 0
    instance = table(2, [["1 + sqrt(2)", 0]], 0, kind="uniform")
    with pytest.raises(InputError, match="the reward 0 is written in two ways"):
        law(instance | {"alternative": {"kind": "table", "rewards": [["1 + sqrt(2)", zero]]}})
    with pytest.raises(Undecided):
        law(instance | {"alternative": {"kind": "table", "rewards": [["sqrt(3 + 2*sqrt(2))", 0]]}})


def test_exponential_weights_are_exact_where_they_are_rational():
    assert law(table(3, [[1, 0]], 3, kind="hedge", eta="log(2)")).tail == F(1, 2 * 3 * 5)
    assert law(table(2, [[1, 0]], 2, kind="exp3", eta="log(2)")).tail == F(1, 2 * 5)


def test_a_tower_of_exponentials_keeps_its_digits():
    with mpmath.workdps(80):
        loss, chance = mpmath.mpf(0), mpmath.mpf(1)
        for _ in range(4):
            p = 1 / (1 + mpmath.exp(loss))
            loss, chance = loss + 1 / p, chance * p
        tail = law(table(4, [[1, 0]], 4, kind="exp3", eta=1)).tail
        assert chance * (1 - 1e-12) < mpmath.mpf(tail.lower) <= chance <= mpmath.mpf(tail.upper) < chance * (1 + 1e-12)


def test_a_tower_past_all_precision_is_still_enclosed():
    result = law(table(30, [[1, 0]], 30, kind="exp3", eta=1))
    assert (result.tail.lower, result.tail.upper) == ("0", "1e-100000") and result.expected_regret.is_sharp()


def test_edges():
    assert law(bandit(1, [F(1, 3**9500)])).expected_reward == F(1, 3**9500)
    assert law(bandit(0, ["1/2", 1], threshold=0)).tail == 1
    assert law(bandit(5, ["1/3"], "ucb1")).expected_reward == F(5, 3)


def test_an_index_formula_can_be_ucb1():
    means = ["1/2", "3/5", "1/4"]
    own = law(bandit(14, means, "index", formula="S/T + sqrt(2*log(t)/T)"))
    assert own.to_json() == law(bandit(14, means, "ucb1")).to_json()


class WinStay:
    def start(self):
        return 0

    def choose(self, t, state):
        return state

    def update(self, t, state, arm, reward):
        return arm if reward else 1 - arm


def test_python_policies():
    instance = bandit(3, [F(1, 2), sympy.Rational(1, 4)])
    by_history = law(instance, policy=lambda h: [1, 0] if not h or h[-1] in ((0, 1), (1, 0)) else [0, 1])
    assert law(instance, policy=WinStay()).to_json() == by_history.to_json()
    assert by_history.expected_pulls[0] == 1 + F(1, 2) + F(1, 4) + F(3, 8)
    assert law(bandit(2000, [0.5, 0.25]), policy=WinStay()).expected_regret.exact


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (lambda h: [0.5, 0.4], "sum to 9/10"),
        (lambda h: 2, "from 0 to 1, not 2"),
        (lambda h: [1], "2 entries"),
        (object(), "start"),
        (WinStay, "is a class"),
    ],
)
def test_a_faulty_python_policy_is_named(policy, message):
    with pytest.raises(InputError, match=message):
        law(bandit(2, [0, 1]), policy=policy)


@pytest.mark.parametrize(
    ("kind", "fields"),
    [("ucb1", {}), ("thompson", {}), ("etc", {"m": 1}), ("ftl", {}), ("epsilon-greedy", {"epsilon": 0.2})],
)
def test_symbolic_regret_is_the_regret_at_every_point(kind, fields):
    for means in (["p", "μ"], ["1/2 - p/2", "1/3", "μ^2"]):
        symbolic = law(bandit(5, means, kind, **fields))
        for p, mu in ((F(1, 5), F(2, 3)), (F(3, 4), F(1, 2)), (0, 1)):
            numeric = law(bandit(5, [m.replace("p", f"({p})").replace("μ", f"({mu})") for m in means], kind, **fields))
            assert numeric.expected_regret == symbolic.expected_regret(p=p, μ=mu)
            assert numeric.expected_pulls[0] == symbolic.expected_pulls[0](p=p, μ=mu)


def test_symbolic_forms():
    regret = law(bandit(4, ["p", "q"], "uniform")).expected_regret
    assert str(regret) == "where p >= q: 2*p - 2*q\nwhere q >= p: -2*p + 2*q"
    assert regret.to_sympy().subs({"p": 1, "q": sympy.Rational(1, 4)}) == sympy.Rational(3, 2)


def test_maximise_finds_an_irrational_interior_maximum():
    x, y = ring(2).gens()
    lower, upper, _ = maximise([x - x**3 + y * (1 - y), x * y / 2])
    assert (lower - fmpq(1, 4)) ** 2 <= fmpq(4, 27) <= (upper - fmpq(1, 4)) ** 2 and upper - lower < fmpq(1, 10**20)


def test_the_worst_case_is_attained_and_never_passed():
    worst = law(bandit(12, ["p", "q"], "etc", m=1), worst_case=True)
    lower, upper = F(worst.worst_case.regret.lower), F(worst.worst_case.regret.upper)
    assert lower <= law(bandit(12, [m.exact for m in worst.worst_case.means], "etc", m=1)).expected_regret.to_fraction()
    assert all(worst.expected_regret(p=F(i, 12), q=F(j, 12)) <= upper for i in range(13) for j in range(13))
    assert upper - lower <= F(1, 10**20)
    assert law(bandit(7, [0, 1], "uniform"), worst_case=True).worst_case.regret == F(7, 2)


def test_the_tail_under_beta_priors():
    uniform = {"kind": "beta", "priors": [[1, 1], [1, 1]]}
    instance = {"horizon": 4, "environment": uniform, "policy": {"kind": "fixed", "arm": 0}}
    assert law(instance | {"threshold": 1}).tail == F(3, 4) ** 2 / 2
    assert float(law(instance | {"threshold": "sqrt(2)"}).tail) == pytest.approx((1 - 2**0.5 / 4) ** 2 / 2)


def test_the_beta_tail_integrates_to_the_expected_regret():
    laws, pulls = [(2, 1), (1, 3), (2, 2)], (1, 2, 0)
    mean = 3 * beta.expected_maximum(laws) - fmpq(2, 3) - fmpq(2, 4)
    tails = [float(beta.regret_tail(laws, pulls, fmpq(2 * i + 1, 200))) for i in range(300)]
    assert sum(tails) / 100 == pytest.approx(float(mean), abs=1e-4)


def test_thompson_with_fractional_rewards():
    pulls = law(table(2, [["1/3", "1/2"]], 0, kind="thompson")).expected_pulls[0]
    # Against a uniform draw, an arm wins with the chance of its own mean.
    assert F(pulls.lower) <= F(1, 2) + (F(4, 9) + 1 - F(1, 2)) / 2 <= F(pulls.upper) and pulls.is_sharp()


@pytest.mark.parametrize(
    "laws", [[("7/2", "5/2"), ("13/3", "17/3")], [(1, 4), ("3/2", "9/2")], [("9/4", 2), (3, 1), (1, 1)]]
)
def test_fractional_beta_draws_against_quadrature(laws):
    chances = beta.best_arm_law_fractional([(fmpq(a), fmpq(b)) for a, b in laws])
    (a, b), *others = [(float(F(a)), float(F(b))) for a, b in laws]

    def first_wins_at(x):
        below = mpmath.fprod(mpmath.betainc(c, d, 0, x, regularized=True) for c, d in others)
        return x ** (a - 1) * (1 - x) ** (b - 1) / mpmath.beta(a, b) * below

    assert float(chances[0]) == pytest.approx(float(mpmath.quad(first_wins_at, [0, 1])), rel=1e-9)
    assert sum(chances).contains(1)


def test_the_information_ratio():
    revealing = {"kind": "mixture", "weights": ["1/2", "1/2"], "means": [[1, 0, 0], [0, 1, 0]]}
    instance = {"horizon": 2, "information_ratio": True, "environment": revealing}
    first, second = law(instance, policy={"kind": "posterior-sampling"}).information_ratio
    assert float(first) == pytest.approx(float(1 / (4 * mpmath.log(2)))) and second == 0
    assert law(instance, policy={"kind": "fixed", "arm": 2}).information_ratio[0].exact == "inf"
