"""Bounds come from the theorems' own terms, and graphs show what uses what."""

from itertools import combinations
from math import log, sqrt

import pytest

from certify.errors import InputError
from certify.laws import plot
from certify.laws.certificates import read_block
from certify.laws.fields import Field
from certify.laws.solve import solve
from certify.library import Library
from certify.publish.site import graph
from certify.publish.site.bounds import curve
from certify.publish.site.catalogue import Catalogue
from certify.publish.site.figures import all_figures


@pytest.fixture(scope="module")
def catalogue():
    return Catalogue(Library.bundled(), lambda done, total: None)


def bound(instance, theorem, **values):
    library = Library.bundled()
    instance = read_block(library.item(instance).block).instance
    field = Field({"theorem": theorem, **values})
    return curve(library.item(theorem).statement(), field, instance, range(instance.horizon + 1))


def test_a_bound_takes_the_rate_of_the_policy():
    found, eta = bound("instances.exp4-duplicated-experts", "exp4.regret-any-rate", M=3), sqrt(log(3) / 40)
    assert found.kind == "upper" and dict(found.points) == pytest.approx({t: log(3) / eta + eta * t for t in range(41)})


def test_a_tuned_bound_is_drawn_only_at_the_horizon_that_the_rate_was_tuned_to():
    found = bound("instances.exp4-duplicated-experts", "exp4.regret", M=3)
    assert dict(found.points) == pytest.approx({40: sqrt(160 * log(3))})


def test_a_lower_bound_starts_where_its_hypotheses_hold():
    found = bound("instances.experts-four-rounds", "experts.lower-bound", T="n")
    assert found.kind == "lower" and dict(found.points) == pytest.approx({t: sqrt(t / 12) for t in (1, 2, 3, 4)})


def test_a_tail_bound_runs_over_its_levels():
    found, eta = bound("instances.exp3ix-tuned", "exp3ix.master"), sqrt(log(12) / 96)
    assert found.kind == "tail" and len(found.points) > 50
    for regret, delta in found.points:
        assert regret == pytest.approx(log(6 / delta) / eta + 96 * eta + log(3 / delta))


@pytest.mark.parametrize(
    ("theorem", "values", "message"),
    [
        ("exp4.regret", {}, "needs a value for M"),
        ("exp4.regret", {"M": 5}, "hypotheses do not hold"),
        ("exp4.regret", {"M": "1/2"}, "is an integer"),
        ("exp4.regret", {"M": 3, "N": 1}, "N"),
        ("experts.regret-identity", {}, "compares nothing"),
    ],
)
def test_a_bound_that_cannot_be_drawn_is_refused(theorem, values, message):
    with pytest.raises(InputError, match=message):
        bound("instances.exp4-duplicated-experts", theorem, **values)


def test_every_bundled_bound_lies_on_its_side_of_the_exact_regret(catalogue):
    kinds = set()
    for figure in all_figures(catalogue):
        block = read_block(figure.instance.item.block)
        law = solve(block.instance, block.budget, growth=True, tails=True)
        tails, growth = plot.points(law.tails), plot.points(law.growth)
        for shown, _ in figure.key:
            kinds.add(kind := shown.curve.kind)
            for x, y in shown.curve.points:
                exact = max([0, *[p for r, p in tails if r >= x]]) if kind == "tail" else dict(growth)[x]
                assert exact >= y if kind == "lower" else exact <= y
    assert kinds == {"upper", "lower", "tail"}


def test_a_plot_follows_its_theorem_and_needs_it_proved(workspace, read):
    source = """
        theorem a.bound
          for n : int, f : int -> real
          assume f(n) <= 0, n >= 0
          show f(n) <= 1000*n

        instance a.small
          horizon = 2
          claims = ["n == 2"]
          bounds = [{ theorem = "a.bound" }]
          environment.kind = "signs"
          policy.kind = "ftl"
    """
    workspace.write("a.cert", source)
    workspace.build()
    assert workspace.run("site", "out").status == 0 and "2000" in read("out/cert/a.small.html").text
    workspace.replace("a.cert", "1000*n", "-n")
    assert workspace.run("site", "out").status == 1 and "svg" not in read("out/cert/a.small.html").tags
    workspace.replace("a.cert", '"a.bound"', '"a.bond"')
    run = workspace.run("site", "out")
    assert run.status == 2 and "a.cert:9" in run.err and "no theorem a.bond" in run.err


def test_graphs_have_exactly_the_dependencies_and_no_overlap(catalogue):
    drawn = [(topic, found) for topic in catalogue.topics if (found := graph.layout(topic.entries))]
    assert len(drawn) > 5
    for topic, found in drawn:
        nodes = {node.entry.id: node for node in found.nodes}
        uses = {(entry.id, used.id) for entry in topic.entries for used in entry.uses if used.topic is topic}
        reached = {(arrow.user, arrow.used) for arrow in found.arrows}
        assert reached <= uses and all(nodes[user].x < nodes[used].x for user, used in reached)
        while longer := {(a, d) for a, b in reached for c, d in reached if b == c} - reached:
            reached |= longer
        assert uses <= reached and len(nodes) + len(found.apart) == len(topic.entries)
        assert all(a.x != b.x or abs(a.y - b.y) > graph.HEIGHT for a, b in combinations(found.nodes, 2))
