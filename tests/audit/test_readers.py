"""Damaged sources, claims, instances and certificates are read or refused with a message, never with a traceback."""

import json
import random
import re
import signal
from collections import Counter
from pathlib import Path

import pytest

import certify
from certify.errors import InputError, ProofError
from certify.laws.certificates import check_block, write_certificate
from certify.laws.reals import Undecided
from certify.library import standalone
from certify.library.modules import LEMMAS, Module
from certify.provers.claims.describing import understood
from certify.provers.claims.reading import Reader
from certify.provers.claims.result import Request
from certify.syntax import blocks, latex, parser, text

TOKEN = re.compile(r"\s+|\\?\w+|.", re.S)
STRANGE = [*"()[]{},:=\"'#\\^|-/$_.\0\x1b\t\r\n\u00a0\u2212\u202e\u2028\ufeffаπ²١", "\n  ", "[]", "{}", "1{"]
STRANGE += ["0", "-1", "1e999", "1e-999999999", "9" * 5000, "9^9^9^9", "1/0", "inf", "nan", "true", "null", "0.5"]
CLAIMS = [
    "log(1 + x) <= x - x^2/2 + |x|^3/3",
    "0 < min(x, y, 1e-3) <= sqrt(x*y) != floor(n/2)**2",
    "x in [0, 1) and not y > 0 -> (if x == y then kl(x, y) else 1{n >= 1}) >= gap(n, 2)",
    r"\frac{\sqrt[3]{x}}{2} + \left\lceil \log_2 n \right\rceil \leq e^{-x^2} \cdot \max\{1, |y|\}",
    r"$2\ln\bigl(\tfrac1\delta\bigr) \ge \eta_t \, \sinh^2 x$",
    "f(x, y) = x*exp(-y)",
]
INSTANCES = [
    'horizon = 3\nthreshold = "1/2"\n[environment]\nkind = "bernoulli"\nmeans = ["1/2", 0.6]\n'
    '[alternative]\nkind = "bernoulli"\nmeans = ["2/5", 1]\n[policy]\nkind = "etc"\nm = 1\n',
    'horizon = 2\nenvironment = {kind = "table", rewards = [[0, 1], [1, "1/3"]]}\n'
    'policy = {kind = "exp4", eta = "sqrt(log(2))", advice = [[[1, 0], ["1/2", "1/2"]]]}\n',
    'horizon = 3\ninformation_ratio = true\n[environment]\nkind = "mixture"\nweights = [0.5, 0.5]\n'
    'means = [[0, 1], [0.75, 0.25]]\n[policy]\nkind = "posterior-sampling"\n',
    'horizon = 3\n[environment]\nkind = "beta"\npriors = [[1, 1], [2, 3]]\n[policy]\nkind = "thompson"\n',
    'horizon = 3\n[environment]\nkind = "bernoulli"\nmeans = ["p", "1 - p"]\n[policy]\nkind = "greedy"\n',
    'horizon = 2\n[environment]\nkind = "categorical"\nvalues = [0, "1/2", 1]\n'
    'probabilities = [[0.5, 0.5, 0], [0, 0.25, 0.75]]\n[policy]\nkind = "exp3ix"\neta = 1\ngamma = "exp(-1)"\n',
]


def damaged(rng, sample, others):
    """`sample` with a few tokens dropped, repeated or replaced, often by a token of the same class from `others`."""
    tokens = TOKEN.findall(sample)
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        at, spare = rng.randrange(len(tokens)), TOKEN.findall(rng.choice(others))
        alike = [t for t in spare if (t.isalpha(), t.isdigit()) == (tokens[at].isalpha(), tokens[at].isdigit())]
        strange = rng.choice(STRANGE)
        tokens[at] = rng.choice(["", tokens[at] * 2, strange, tokens[at] + strange, *rng.choices(alike or spare, k=3)])
    return "".join(tokens[: rng.randrange(len(tokens))] if rng.random() < 0.03 else tokens)


@pytest.fixture(scope="module")
def totals(report):
    yield (counts := [])
    report(f"damaged inputs in all: {sum(counts):,}")


@pytest.fixture
def fuzz(size, report, totals):
    """`fuzz(name, read, samples, quick, long)`. The timer only turns a hang into a failure that shows its input."""

    def hang(*_):
        pytest.fail("it hangs")

    def run(name, read, samples, quick, long):
        rng, outcomes, faults = random.Random(0), Counter(), {}
        for _ in range(size(quick, long)):
            sample = damaged(rng, rng.choice(samples), samples)
            signal.setitimer(signal.ITIMER_VIRTUAL, 20)
            try:
                outcomes[read(sample) is not False] += 1
            except (InputError, ProofError, Undecided) as error:
                assert str(error).strip()
                outcomes[False] += 1
            except (Exception, pytest.fail.Exception) as error:
                faults.setdefault(repr(error)[:200], sample)
        assert not faults, "\n\n".join(f"{fault}\n{sample!r:.1500}" for fault, sample in faults.items())
        assert outcomes[True] and outcomes[False]
        totals.append(outcomes.total())
        report(f"damaged {name}: {outcomes.total():,}, of which {outcomes[False]:,} were refused; no crash")

    before = signal.signal(signal.SIGVTALRM, hang)
    yield run
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, before)


def test_blocks_of_sources(library, fuzz):
    items = [item for module in library.folder.modules.values() for item in module.items if item.kind != "instance"]
    scope = library.open_scope()

    def read(sample):
        for item in Module(library.folder, "damaged", sample).items:
            declaration = item.declaration()
            parser.parse_proof(item.block)
            if item.kind in LEMMAS:
                statement = scope.statement(declaration)
                latex.statement(statement)
                (again,) = blocks.split("theorem t\n  " + text.statement(statement).replace("\n", "\n  "), "")
                assert scope.statement(parser.parse_declaration(again)).term is statement.term
            elif item.kind == "define":
                text.definition(symbol := scope.define(declaration))
                latex.definition(symbol)
            elif item.kind == "type":
                text.alias(scope.alias(declaration))

    samples = [item.block.header + item.block.proof * (len(item.block.proof) < 300) for item in items]
    fuzz("blocks", read, samples, 500, 20_000)


def test_whole_sources(built, fuzz):
    def read(sample):
        built.write("base.cert", sample)
        runs = [built.run(*words) for words in (["regenerate"], ["list"], ["cite", "base.double"])]
        assert all(run.status in (0, 1, 2, 3) and "Traceback" not in run.err and "\x1b" not in run.err for run in runs)
        return runs[0].status == 0

    fuzz("folders", read, [(built.root / "base.cert").read_text()], 10, 150)


def test_claims(fuzz):
    def read(sample):
        claim, lets = ("f(n, 1) > 0", (sample,)) if sample.startswith("f") else (sample, ())
        understood(Reader(Request(claim, (), ("n",), lets, False, None, None, "0.001", 0)).claim)

    fuzz("claims", read, CLAIMS, 1000, 30_000)


def test_instances(fuzz):
    fuzz("instances", lambda sample: certify.law(sample + "\n", max_states=2000).to_json(), INSTANCES, 700, 20_000)


def test_claims_about_instances(library, fuzz):
    def read(sample):
        for block in blocks.split(sample, "damaged.cert"):
            check_block(block)

    items = [item for item in map(library.item, library.folder.ids()) if item.kind == "instance"]
    samples = [item.block.header for item in items if re.search(r"horizon = [1-6]\n", item.block.header)]
    fuzz("instance blocks", read, [s.replace("\n", "\n  max_states = 2000\n", 1) for s in samples], 150, 3000)


def test_files_with_no_source(library, fuzz, tmp_path):
    def read(sample):
        path.write_text(sample, encoding="utf-8")
        result = standalone.check(str(path), library)
        assert result or result.why
        return bool(result)

    path, samples = tmp_path / "damaged.json", []
    for instance in INSTANCES:
        write_certificate(certify.law(instance), path)
        samples.append(json.dumps({"max_states": 2000} | json.loads(path.read_text())))
    for claim in ("log(3) < 1.1", "x^2 + 1 >= 2*x", "sqrt(abs(x)) >= x", "gap(1, 1) == 1/2"):
        samples += [certify.prove(claim, timeout=60).certificate.decode()] * 2
    fuzz("files with no source", read, samples, 500, 15_000)


def test_certificate_files(built, fuzz):
    def read(sample):
        path.write_text(sample, encoding="utf-8")
        run = built.run("check")
        assert run.status == 0 or (run.status in (1, 2) and run.err)
        return run.status == 0

    path = Path("certificates/base.json")
    fuzz("certificate files", read, [path.read_text()], 60, 500)
