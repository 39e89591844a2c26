"""The Python API may be called from several threads, although FLINT's precision and the kernel's tables are global."""

import subprocess
import sys

# In a new process, since only terms that are not yet interned can be raced for.
PROGRAM = """
import sys
from concurrent.futures import ThreadPoolExecutor
from flint import ctx
import certify
from certify.kernel import work
from certify.library.folders import BUNDLED

instance = {
    "horizon": 8,
    "environment": {"kind": "table", "rewards": [[1, 0], [0, 1]]},
    "policy": {"kind": "exp3", "eta": "sqrt(2)/3"},
}
jobs = [
    lambda: bool(certify.check(BUNDLED / "analysis/exp-log.cert")),
    lambda: certify.law(instance).to_json(),
    lambda: str(certify.load("analysis.pinsker", library=BUNDLED)),
    lambda: certify.cite("analysis.hoeffding", library=BUNDLED),
]
sys.setswitchinterval(1e-5)
with ThreadPoolExecutor(12) as pool:
    together = list(pool.map(lambda job: job(), jobs * 3))
assert (ctx.prec, work._left > 10**15) == (53, True)
assert together[0] and together == [job() for job in jobs] * 3
"""


def test_threads_get_the_answers_that_one_thread_gets():
    run = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, timeout=600)
    assert run.returncode == 0, run.stderr
