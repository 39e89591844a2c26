"""`python -S launcher.py REPORT SECONDS COMMAND...` runs a command and writes what it cost to the file REPORT.

A child's peak memory is never reported below that of its parent, so the parent has to be as small as this one.
"""

import os
import signal
import sys
import time

report, limit, *command = sys.argv[1:]
start = time.perf_counter()
child = os.posix_spawnp(command[0], command, os.environ)
signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGKILL))
signal.setitimer(signal.ITIMER_REAL, float(limit))
_, status, usage = os.wait4(child, 0)
wall = time.perf_counter() - start
signal.setitimer(signal.ITIMER_REAL, 0)
megabytes = usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))
with open(report, "w") as stream:
    print(wall, usage.ru_utime + usage.ru_stime, megabytes, os.waitstatus_to_exitcode(status), file=stream)
