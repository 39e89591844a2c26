"""A certificate that is damaged, or out of step with its source, is never proved; the others are still checked."""

import json
import random
import shutil

import pytest

from certify.library.folders import BUNDLED

ALL_PROVED = {"base.double": "proved", "base.square": "proved", "top.quad": "proved"}
ONLY_SQUARE = {"base.double": "rejected", "base.square": "proved", "top.quad": "rejected"}


def test_a_fresh_folder_is_proved(built):
    run = built.run("check", "--json")
    assert (run.status, run.verdicts, run.err) == (0, ALL_PROVED, "")
    assert run.results["top.quad"]["statement"] == "forall x : real, x >= 1 -> quad(x) >= 4"


@pytest.mark.parametrize(
    "target",
    ["top.quad", "cert:top.quad", "certificates/sub", "certificates/sub/top.cert", "certificates/sub/top.json"],
)
def test_ways_to_name_one_certificate(built, target):
    assert built.run("check", "--json", target).verdicts == {"top.quad": "proved"}


def test_a_folder_of_any_name_is_found_from_a_file_in_it(built):
    built.root.rename("paper")
    assert built.run("check", "--json", "paper").verdicts == ALL_PROVED
    assert built.run("check", "--json", "paper/sub/top.json").verdicts == {"top.quad": "proved"}
    assert built.run("check", "--library", "paper", "top.quad").status == 0


def steps(document):
    return document["theorems"]["base.double"]["steps"]


EDITS = {
    "a step dropped": (lambda d: steps(d).pop(), "step"),
    "no steps": (lambda d: steps(d).clear(), "step"),
    "true as an index": (lambda d: steps(d).insert(0, ["assume", True]), "step 0"),
    "an unknown rule": (lambda d: steps(d).insert(1, ["trust"]), "step 1"),
    "a citation of itself": (lambda d: steps(d).insert(0, ["cite", "base.double"]), "cycle"),
    "a cycle": (lambda d: steps(d).insert(0, ["cite", "top.quad"]), "cycle"),
    "a missing dependency": (lambda d: steps(d).insert(0, ["cite", "base.gone"]), "no certificate base.gone"),
    "a missing entry": (lambda d: d["theorems"].pop("base.double"), "no entry"),
    "another entry": (lambda d: d["theorems"].update({"base.double": d["theorems"]["base.square"]}), "another state"),
    "posing as an axiom": (lambda d: d["theorems"]["base.double"].update(kind="axiom", steps=[]), "another kind"),
    "an unknown constant": (lambda d: d["theorems"]["base.double"]["terms"].append(["const", "x:y", 0]), "no constant"),
}


@pytest.mark.parametrize("case", EDITS)
def test_an_edited_entry_is_rejected(built, case):
    change, message = EDITS[case]
    built.edit("base.json", change)
    run = built.run("check", "--json")
    assert (run.status, run.verdicts) == (1, ONLY_SQUARE)
    assert message in run.err
    assert run.results["base.double"]["statement"] == "forall x : real, x >= 1 -> double(x) >= 2"
    assert built.run("regenerate", "--check").status == 1
    built.build()
    assert built.run("check").status == 0


WRITTEN = r"for x : real\nassume x >= 1\nshow double(x) >= 2"


def test_the_text_for_readers_is_the_statement_without_its_labels_and_comments(built):
    built.replace("base.cert", "show double(x) >= 2", "show  double(x)  # doubled\n    >= 2")
    assert built.run("regenerate", "--force").status == 0
    assert f'"statement": "{WRITTEN}",' in (built.root / "base.json").read_text()


@pytest.mark.parametrize("remark", [r" # hence 1 == 2", r"\nnote \"hence 1 == 2\"", r"\n automatic nonsense"])
def test_the_text_for_readers_may_say_no_more(built, remark):
    built.replace("base.json", WRITTEN, WRITTEN + remark)
    assert "written in the certificate" in built.run("check", "base.double").err


@pytest.mark.parametrize(
    "respelled", [WRITTEN.replace("x", "y"), "forall y : real, y >= 1 -> double(y) >= 2"], ids=["clauses", "formula"]
)
def test_the_text_for_readers_must_say_the_same(built, respelled):
    built.replace("base.json", WRITTEN, respelled)
    assert built.run("regenerate", "--check").status == 0
    built.replace("base.json", "y >= 1", "y >= 0")
    run = built.run("check", "--json", "base.double")
    assert run.status == 1 and "written in the certificate" in run.err
    assert run.results["base.double"]["statement"] == "forall x : real, x >= 1 -> double(x) >= 2"
    built.build()
    assert built.run("check").status == 0


SOURCE_EDITS = {
    "the statement": ("show double(x) >= 2", "show double(x) >= 3"),
    "a hypothesis": ("  assume x >= 1\n", ""),
    "a definition": ("= 2*x", "= x + x"),
    "the proof": ("proof by double", "proof\n  have 1 > 2\n  by double"),
    "the kind": ("theorem base.double", "theorem base.twice"),
}


@pytest.mark.parametrize("case", SOURCE_EDITS)
def test_a_source_that_moved_on(built, case):
    built.replace("base.cert", *SOURCE_EDITS[case])
    run = built.run("check", "--json")
    assert run.status == 1
    assert ONLY_SQUARE.items() <= run.verdicts.items()


def test_an_edited_definition_rejects_all_that_rests_on_it(built):
    built.replace("base.json", '["number","2",0]', '["number","3",0]')
    run = built.run("check", "top.quad")
    assert run.status == 1
    assert "another definition" in run.err


def test_an_entry_that_the_source_lacks(built):
    built.edit("base.json", lambda d: d["theorems"].update({"base.extra": d["theorems"]["base.square"]}))
    run = built.run("check", "--json")
    assert (run.status, run.verdicts) == (1, ALL_PROVED | {"base.extra": "rejected"})
    assert built.run("check", "base.extra").status == 2


DAMAGE = {
    "truncated": (lambda data: data[: len(data) // 2], "not valid JSON"),
    "empty": (lambda data: b"", "not valid JSON"),
    "not UTF-8": (lambda data: data.replace(b"top.quad", b"top.\xff"), "not valid JSON"),
    "a list": (lambda data: b"[]", "malformed"),
    "a later version": (lambda data: data.replace(b'"version": 1', b'"version": 2'), "unknown version 2"),
    "true as the version": (lambda data: data.replace(b'"version": 1', b'"version": true'), "unknown version"),
    "a duplicate key": (lambda data: data.replace(b'"version": 1', b'"version": 2, "version": 1'), "duplicate key"),
    "a duplicate ID": (lambda data: data.replace(b'"top.quad": {', b'"top.quad": {}, "top.quad": {'), "'top.quad'"),
    "a duplicate field": (lambda data: data.replace(b'"kind"', b'"steps": [], "kind"'), "duplicate key, 'steps'"),
    "an unknown field": (lambda data: data.replace(b'"kind"', b'"trust": true, "kind"'), "unknown field"),
    "deep nesting": (lambda data: data.replace(b'"steps": [', b'"steps": [' + b"[" * 10**5 + b"]" * 10**5 + b","), ""),
}


@pytest.mark.parametrize("case", DAMAGE)
def test_an_unreadable_file(built, case):
    damage, message = DAMAGE[case]
    path = built.root / "sub/top.json"
    path.write_bytes(damage(path.read_bytes()))
    run = built.run("check", "--json")
    assert run.status == 2
    assert (ALL_PROVED | {"top.quad": "rejected"}).items() <= run.verdicts.items()
    assert "top.json" in run.err and message in run.err
    built.build()
    assert built.run("check").status == 0


def test_a_missing_certificate_and_a_missing_source(built):
    (built.root / "sub/top.json").rename("kept.json")
    assert built.run("check", "top.quad").status == 1
    (built.root / "base.json").unlink()
    assert built.run("check").err.count("base.json is missing") == 1
    run = built.run("check", "kept.json")
    assert run.status == 1 and "source" in run.err
    shutil.copy("kept.json", built.root)
    assert built.run("check", "--json").verdicts["certificates/kept.json"] == "rejected"


def test_other_json_files_are_left_alone(built):
    built.write("settings.json", '{"theme": "dark"}')
    assert built.run("check").status == 0
    assert built.run("check", "certificates/settings.json").status == 2


def test_nothing_to_check_is_an_error(workspace):
    workspace.root.mkdir()
    assert workspace.run("check").status == 2
    workspace.write("empty.cert", "# nothing yet\n")
    run = workspace.run("check")
    assert run.status == 2 and "nothing to check" in run.err


def test_a_duplicate_id(built):
    shutil.copy(built.root / "sub/top.cert", built.root / "twin.cert")
    shutil.copy(built.root / "sub/top.json", built.root / "twin.json")
    run = built.run("check", "top.quad")
    assert run.status == 1 and "duplicate ID" in run.err


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("define f(x : real) : real = x + y", "`y`"),
        ("define f(x : real) : real = f(x) + 1", "`f`"),
        ("define f : real = g\ndefine g : real = f", "`g`"),
        ("define f : real = 1\ndefine f : real = 2", "already defined"),
        ("import base\ndefine double : real = 1", "already defined, at certificates/base.cert:1"),
        ("import bsae", "did you mean base?"),
        ("import bad", "cycle"),
        ("theorme a.b\n  show 1 < 2", "theorem"),
    ],
)
def test_a_broken_source_disturbs_no_other(built, source, message):
    built.write("bad.cert", source)
    assert built.run("regenerate").status == 2
    run = built.run("check", "--json")
    assert run.status == 2 and "certificates/bad.cert:" in run.err and message in run.err
    assert ALL_PROVED.items() <= run.verdicts.items()
    assert built.run("check", "top.quad").status == 0


def test_one_name_in_two_files(built):
    built.write(
        "other.cert", "define double(x : real) : real = 3*x\ntheorem other.a\n  show double(1) == 3\nproof by double"
    )
    built.write("cites.cert", "theorem cites.a\n  show 1 < 2\nproof by other.a, base.double(1)")
    built.build()
    built.write("both.cert", "import base\nimport other\ntheorem both.a\n  show double(0) == 0\nproof by double")
    run = built.run("regenerate")
    assert run.status == 2 and "ambiguous" in run.err


def test_postulates_make_results_conditional(workspace):
    workspace.write(
        "a.cert",
        """
        postulate a.hard
          show exp(pi) < 1
        theorem a.near
          show exp(pi) < 1 or 1 > 2
        proof by a.hard
        theorem a.far
          show exp(pi) < 1
        proof by a.near
        """,
    )
    workspace.build()
    run = workspace.run("check", "--json", "a.far")
    assert (run.status, run.verdicts) == (3, {"a.far": "conditional"})
    assert run.results["a.far"]["assumptions"] == ["a.hard"]
    assert workspace.run("check", "--allow-conditional").status == 0


def test_axioms_are_listed_through_lemmas(workspace):
    statement = "  for x y : real\n  show exp(x + y) == exp(x)*exp(y)\n"
    workspace.write("a.cert", f"theorem a.one\n{statement}proof by foundations.exp-add(x, y)")
    workspace.build()
    workspace.write("b.cert", f"theorem b.two\n{statement}proof by a.one")
    workspace.build()
    workspace.edit("b.json", lambda d: d["theorems"]["b.two"].update(steps=[["cite", "a.one"]]))
    assert "foundations.exp-add" in workspace.run("check", "--json").results["b.two"]["axioms"]


@pytest.mark.parametrize("file", ["a.cert", "foundations/axioms.cert"])
@pytest.mark.parametrize("id", ["a.mine", "foundations.fst"])
def test_a_folder_cannot_state_an_axiom(workspace, file, id):
    workspace.write(file, f"postulate {id}x\n  show 1 > 2")
    workspace.build()
    for name in (file, file.replace(".cert", ".json")):
        workspace.replace(name, "postulate", "axiom")
        workspace.replace(name, f"{id}x", id)
    for command in ("check", "regenerate"):
        run = workspace.run(command)
        assert run.status == 1 and "may state an axiom" in run.err


def test_a_bundled_id_is_not_replaced_silently(workspace):
    workspace.write("mine.cert", "theorem foundations.fst\n  show 1 < 2")
    run = workspace.run("regenerate")
    assert run.status == 1 and "choose a new ID" in run.err
    (workspace.root / "mine.cert").unlink()
    workspace.write("foundations/axioms.cert", "theorem foundations.fst\n  show 1 < 2")
    workspace.build()
    run = workspace.run("check")
    assert run.status == 0 and "not the statement that the bundled library has" in run.err


def test_a_bundled_name_with_another_meaning_is_pointed_out(workspace):
    workspace.write("a.cert", "define regret(n : int) : real = 0\ntheorem a.b\n  show regret(9) <= 0\nproof by regret")
    workspace.build()
    run = workspace.run("check")
    assert run.status == 0 and "a.cert:1: this regret is not the one that the bundled library defines" in run.err


def test_a_copy_of_the_library_checks(workspace):
    for area in ("foundations", "analysis"):
        shutil.copytree(BUNDLED / area, f"copy/{area}")
    run = workspace.run("check", "copy")
    assert (run.status, run.err) == (0, "")


def test_a_long_chain_of_citations(workspace):
    count = 8000
    workspace.write("a.cert", "theorem a.t0\n  show 1 < 2")
    workspace.build()
    workspace.write("a.cert", "".join(f"theorem a.t{i}\n  show 1 < 2\n" for i in range(count)))

    def link(document):
        first = document["theorems"]["a.t0"]
        document["theorems"] |= {f"a.t{i}": first | {"steps": [["cite", f"a.t{i - 1}"]]} for i in range(1, count)}

    workspace.edit("a.json", link)
    assert workspace.run("check", f"a.t{count - 1}").status == 0
    workspace.edit("a.json", lambda d: d["theorems"]["a.t0"].update(steps=[["cite", f"a.t{count - 1}"]]))
    run = workspace.run("check", f"a.t{count - 1}")
    assert run.status == 1 and "cycle" in run.err and len(run.err) < 500


def test_a_long_chain_of_definitions(workspace):
    chain = "".join(f"define c{i} : real = c{i - 1} + 1\n" for i in range(1, 2500))
    workspace.write("a.cert", f"define c0 : real = 0\n{chain}theorem a.same\n  show c2499 <= c2499")
    assert workspace.run("regenerate", "a.same").status == 0
    assert workspace.run("check", "a.same").status == 0


def leaves(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(value, dict | list):
            yield from leaves(value)


def test_no_mutant_crashes_the_checker_or_proves_a_falsehood(built):
    """The certificate is made to match a false statement in all but its steps, and then changed at random."""
    built.replace("sub/top.cert", ">= 4", ">= 5")
    built.replace("sub/top.json", ">= 4", ">= 5")
    built.replace("sub/top.json", '"number","4"', '"number","5"')
    original, rng = (built.root / "sub/top.json").read_text(), random.Random(3)
    assert "step" in built.run("check", "top.quad").err
    for _ in range(150):
        document = json.loads(original)
        node, key = rng.choice(list(leaves(document)))
        node[key] = rng.choice([0, 1, 7, -1, True, None, 0.5, 10**30, "", "1", "cite", "base.double", [], [[]], {}])
        (built.root / "sub/top.json").write_text(json.dumps(document))
        assert built.run("check", "top.quad").status in (1, 2)
