"""`certify prove` beside Z3, cvc5 and SymPy, each as a whole process on each claim, in one run.

    pip install z3-solver cvc5
    python benchmarks/prove.py [CLAIMS.jsonl ...] [--timeout 5] [--tools certify,api,z3,cvc5,sympy] [--every 1]

A line of a claims file is `{"id", "ints", "assume", "claim", "truth"}`, where the truth is "true", "false" or
"undefined". The default file, claims.jsonl beside this one, is model-labelled. `api` is `certify.prove`, called in this
process. Peers do not ask whether terms are defined, so they are not run on the undefined claims.
"""

import argparse
import importlib.util
import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import certify
from certify.kernel.terms import Num, Var
from certify.kernel.types import INT
from certify.provers.claims.reading import Reader
from certify.provers.claims.result import Request

HERE = Path(__file__).parent
EXPECTED = {"true": "proved", "false": "refuted", "undefined": "unknown"}
PEERS = ("z3", "cvc5", "sympy")


def tree(term):
    if isinstance(term, Num):
        return ["number", str(term.value)]
    if isinstance(term, Var):
        return ["variable", term.name, term.type is INT]
    return [term.symbol.name, *map(tree, term.args)]


def problem(case):
    claim = Reader(Request(case["claim"], case["assume"], case["ints"], (), False, None, None, "1", 0)).claim
    return {
        "variables": {variable.name: variable.type is INT for variable in claim.variables},
        "assume": [tree(claim.expanded(assumption)) for assumption in claim.assumptions],
        "claim": tree(claim.expanded(claim.conclusion)),
    }


def run(tool, case, seconds):
    """The verdict and the wall time."""
    if tool in PEERS:
        command, given = [str(HERE / "prove_peers.py"), tool, str(seconds)], json.dumps(problem(case))
    else:
        options = [*[f"--assume={text}" for text in case["assume"]], *[f"--int={name}" for name in case["ints"]]]
        command, given = ["-m", "certify", "prove", f"--timeout={seconds}", *options, "--", case["claim"]], ""
    start = time.perf_counter()
    if tool == "api":
        verdict = certify.prove(case["claim"], case["assume"], ints=case["ints"], timeout=seconds).verdict
    else:
        try:
            done = subprocess.run(
                [sys.executable, *command], input=given, capture_output=True, text=True, timeout=seconds + 1
            )
            if done.stderr:
                print(f"{tool} on {case['id']}: {done.stderr.splitlines()[-1][:100]}", file=sys.stderr)
            verdict = next((word for word in ("proved", "refuted") if done.stdout.startswith(word)), "unknown")
        except subprocess.TimeoutExpired:
            verdict = "unknown"
    return verdict, time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, default=[HERE / "claims.jsonl"])
    parser.add_argument("--timeout", type=float, default=5)
    parser.add_argument("--tools", default="certify,api," + ",".join(PEERS))
    parser.add_argument("--every", type=int, default=1, help="take only every so many claims")
    arguments = parser.parse_args()
    lines = [line for file in arguments.files for line in file.read_text(encoding="utf-8-sig").splitlines()]
    cases = [json.loads(line) for line in lines if line.strip()][:: arguments.every]
    decidable = [case for case in cases if case["truth"] != "undefined"]
    print(f"{len(cases)} claims, {len(decidable)} of them true or false, {arguments.timeout:g} s each")
    print(
        "| tool | proved | refuted | wrong | median s | total s | total over the first tool's |\n" + "| --- " * 7 + "|"
    )
    first = None
    for tool in arguments.tools.split(","):
        if tool in PEERS and importlib.util.find_spec(tool) is None:
            print(f"| {tool} | not installed |")
            continue
        rows = [(case, *run(tool, case, arguments.timeout)) for case in (decidable if tool in PEERS else cases)]
        right = [verdict for case, verdict, _ in rows if verdict == EXPECTED[case["truth"]]]
        wrong = [case["id"] for case, verdict, _ in rows if verdict not in ("unknown", EXPECTED[case["truth"]])]
        times = [seconds for case, _, seconds in rows if case["truth"] != "undefined"]
        first = first or sum(times)
        print(
            f"| {tool} | {right.count('proved')} | {right.count('refuted')} | {' '.join(wrong) or 0} "
            f"| {median(times):.2f} | {sum(times):.1f} | {sum(times) / first:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
