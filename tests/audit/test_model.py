"""An evaluation can fail: the model refutes false statements, and finds no witness where there is none."""

import pytest

from certify.kernel.types import PROP
from certify.syntax import blocks, parser

from ..certificates.test_false_variants import EDITS
from .model.trials import examine

FALSE_STATEMENTS = [
    "forall x : real, x*(1/x) == 1",
    "forall x : real, sqrt(x)^2 == x",
    "forall x : real, x >= 0 -> exp(log(x)) == x",
    "1/0 == 0",
    "forall y : real, y >= 0 -> 0^y == 0",
    "forall (x : real) (n : int), x^(n + 1) == x*x^n",
    "forall m n : int, real(m^n) == real(m)^n",
    "forall x : real, floor(x) < x",
    "forall n : int, sum i in [n], 1 == n",
    "forall (n : int) (f : int -> real), n >= 0 -> (argmax i in [n], f(i)) in [n]",
    "forall a b : 'a, a == b",
    "forall P : int -> prop, P(0) -> forall n : int, n >= 0 -> P(n)",
    "integral x, exp(-x^2/2) == sqrt(pi)",
    "forall (P : Law('a)) (f : 'a -> real), is_finite(P) -> E[x ~ P] f(x)^2 <= (E[x ~ P] f(x))^2",
    "forall P Q : Law(prop), is_finite(P) -> is_finite(Q) -> Pr[x ~ P] (x) <= Pr[x ~ Q] (x)",
    "forall (k n : int) (p : Policy) (x : Table), n >= 0 -> is_policy(k, p)"
    " -> E[h ~ histories(k, p, table(x), n)] pulls(h, 0) == n/k",
    # A later clause; a zero factor, which cuts off only its own product.
    "(forall x : real, x^2 >= 0) and forall x : real, x > 0 -> x^2 >= x",
    "forall x : real, 0*x + x*0 + 1 == 0",
    # Only on the edge of a hypothesis, or very near it.
    "forall x y : real, x > 0 -> 7*y >= exp(x) -> 7*y > exp(x)",
    "forall x : real, x^2 <= 2 -> x <= 1.414",
    # Hypotheses that must be solved: for an earlier variable, for a function, for a law, for an inverse.
    "forall (eta : real) (n : int), n >= 1 -> eta == log(3)/n -> n*eta < 1",
    "forall f g : int -> real, (forall i : int, 3*g(i) == f(i) + exp(i)) -> g(1) <= f(1)",
    "forall (P : Arms) (c : real), c > 0 -> (forall j in [2], mean(P(j)) == j + exp(c)) -> mean(P(1)) <= 2",
    "forall (g : 'a -> 'b) (back : 'b -> 'a), (forall x, back(g(x)) == x) -> forall y, g(back(y)) == y",
    "forall (P Q : Law('a)) (d : real), has_kl(P, Q, d) -> d <= 0",
    # Gaussian arms.
    "forall mu : real, mean(normal(mu)) == mu + 1/10^20",
    "forall p : Policy, is_policy(2, p) -> regret(2, p, gaussians(fun i => i), 1) <= 1/2",
]
# Each is true with the first constant, and false with the second.
EXISTENCE = [
    ("forall p q : real, q > 0 -> exists s : real, s*q == p and s*p >= {}", "0", "1/100"),
    ("has_kl(bernoulli(1/2), bernoulli(1/4), kl({}))", "1/2, 1/4", "1/4, 1/2"),
    ("exists d : real, has_kl(bernoulli(1), bernoulli(1/2), d) and d <= {}", "0.7", "0.69"),
    ("exists mu : int -> real, (forall i in [3], mu(i) in [0, 1]) and mu(2) - mu(1) - mu(0) >= {}", "1", "1.01"),
    ("exists p : Learner, is_learner(p) and forall s in sequences(2), learner_regret(p, s) <= {}", "1/2", "0.49"),
    ("exists s in sequences(20), learner_regret(leader, s) >= {}", "5", "5.1"),
    ("forall e : real, e > 0 -> exists N : int, N >= 1 and forall T : int, T >= N -> {} + 1/T < e", "0", "1/100"),
]


@pytest.fixture
def tried(library, vocabulary):
    return lambda text, wanted: examine(
        library.open_scope().term(parser.parse_expression(text), PROP), wanted, 10**6, vocabulary
    )


@pytest.mark.parametrize("text", FALSE_STATEMENTS)
def test_what_is_false_is_refuted(tried, text):
    assert tried(text, 500).counterexample


@pytest.mark.parametrize(("text", "right", "wrong"), EXISTENCE)
def test_a_witness_is_found_only_where_there_is_one(tried, text, right, wrong):
    assert tried(text.format(right), 20).holds
    assert tried(text.format(wrong), 200).unwitnessed


def test_most_slightly_false_theorems_fail(library, vocabulary, size, report):
    """The rest are false only at a longer horizon or with more arms than the model tries, or at rare instances."""
    edits, missed = size(EDITS[:3], EDITS), []
    for id, _, old, new in edits:
        item, old, new = library.item(id), old.removesuffix("\nproof"), new.removesuffix("\nproof")
        assert old in item.block.header
        (block,) = blocks.split(item.block.header.replace(old, new, 1), "")
        outcome = examine(item.scope().statement(parser.parse_declaration(block)).term, 200, 200_000, vocabulary)
        # A missing witness shows something only if the true theorem has its witnesses.
        if not outcome.failure or (
            outcome.unwitnessed and examine(item.statement().term, 40, 40_000, vocabulary).failure
        ):
            missed.append(id)
    report(
        f"the model: it fails each of {len(FALSE_STATEMENTS) + len(EXISTENCE)} false statements,"
        f" and {len(edits) - len(missed)} of {len(edits)} slightly false versions of theorems"
    )
    assert len(missed) <= len(edits) / 2, missed
