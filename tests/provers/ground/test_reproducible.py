import json
import subprocess
import sys
from pathlib import Path

SCRIPT = """
import json, sys
from lines import read
from certify.kernel.logic import assume
from certify.library import Library
from certify.library.encoding import Encoder
from certify.provers.ground import solve
from certify.provers.search import Effort, Search

found = {}
for line in json.load(sys.stdin):
    goal, facts = read(line)
    search, encoder = Search(Library.bundled().theorem, 5000), Encoder(str)
    encoder.proof(solve(goal, [assume(fact) for fact in facts], search, Effort.PRODUCTS))
    found[line] = [encoder.terms, encoder.steps, search.work]
print(json.dumps([found, sorted({"numpy", "sympy", "scipy", "highspy"} & set(sys.modules))]))
"""


def run(lines):
    folder = Path(__file__).parents[1]
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], input=json.dumps(lines), capture_output=True, text=True, cwd=folder, check=True
    )
    return json.loads(done.stdout)


def test_proofs_and_their_cost_do_not_depend_on_earlier_searches_or_on_slow_libraries():
    lines = Path(__file__).with_name("products.txt").read_text(encoding="utf-8").splitlines()[1:]
    (forwards, imported), (backwards, _) = run(lines), run(lines[::-1])
    assert [line for line in lines if forwards[line] != backwards[line]] == []
    assert imported == []
