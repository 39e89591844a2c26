"""Files of claims. A line is `{"id", "ints", "assume", "claim", "truth"}`; the truth is true, false or undefined."""

import json
from typing import Any, NamedTuple

from benchmarks.measuring import CERTIFY, Bench
from certify.kernel.terms import Num, Term, Var
from certify.kernel.types import INT
from certify.provers.claims.reading import Reader
from certify.provers.claims.result import Request


class Claim(NamedTuple):
    id: str
    ints: tuple[str, ...]
    assume: tuple[str, ...]
    claim: str
    truth: str

    def command(self, *options: str) -> list[str]:
        stated = [*[f"--assume={text}" for text in self.assume], *[f"--int={name}" for name in self.ints]]
        return [CERTIFY, "prove", *options, *stated, "--", self.claim]

    def problem(self) -> dict[str, Any]:
        """The claim as the peers get it: `{"variables": {name: is an integer}, "assume": [tree], "claim": tree}`."""
        claim = Reader(Request(self.claim, self.assume, self.ints, (), False, None, None, "1", 0)).claim
        return {
            "variables": {variable.name: variable.type is INT for variable in claim.variables},
            "assume": [_tree(claim.expanded(assumption)) for assumption in claim.assumptions],
            "claim": _tree(claim.expanded(claim.conclusion)),
        }


def _tree(term: Term) -> list[Any]:
    """The name of an operation, and its arguments."""
    if isinstance(term, Num):
        return ["number", str(term.value)]
    if isinstance(term, Var):
        return ["variable", term.name, term.type is INT]
    return [str(term.symbol), *map(_tree, term.args)]


def read(bench: Bench) -> list[Claim]:
    lines = [line for file in bench.claim_files for line in file.read_text(encoding="utf-8-sig").splitlines()]
    cases = [json.loads(line) for line in lines if line.strip()]
    return [Claim(c["id"], tuple(c["ints"]), tuple(c["assume"]), c["claim"], c["truth"]) for c in cases]
