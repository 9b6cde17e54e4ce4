"""How the benchmarks measure and print."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
SET_A = SHARED / "physionet2012" / "set-a.tar.gz"
OUTCOMES_A = SHARED / "physionet2012" / "Outcomes-a.txt"
SET_B = SHARED / "physionet2012" / "set-b.tar.gz"
OUTCOMES_B = SHARED / "physionet2012" / "Outcomes-b.txt"
COMMAND = Path(sys.executable).with_name("icu-patterns")
_GO_BETWEEN = """
import resource, subprocess, sys, threading, time
start = time.perf_counter()
with open(sys.argv[1], "wb") as output:
    child = subprocess.Popen(sys.argv[3:], stdout=output, stderr=subprocess.DEVNULL)
    alarm = threading.Timer(float(sys.argv[2]), child.kill)
    alarm.start()
    status = child.wait()
    alarm.cancel()
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, status)
"""


class ProcessCost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # at its peak
    status: int


def seconds(work, repeats=5, warm_up=True):
    """The median wall time of `work()`."""
    if warm_up:
        work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def cost_of(*command, output=os.devnull, checkout=None, timeout=3600):
    """Run a command, with the code of another checkout if one is given, for `timeout` seconds."""
    environment = os.environ | ({"PYTHONPATH": str(checkout)} if checkout else {})
    # A child's peak starts at its parent's, so a small go-between starts it.
    go_between = [sys.executable, "-c", _GO_BETWEEN, output, str(timeout), *command]
    *figures, status = subprocess.check_output(go_between, env=environment).split()
    return ProcessCost(*map(float, figures), int(status))


def process(*command):
    """Run a command; return its wall seconds, peak megabytes and exit status."""
    cost = cost_of(*command)
    return cost.seconds, cost.megabytes, cost.status


def report(what, value, unit, *, at_most=None, at_least=None):
    """Print one figure, beside its goal if it has one."""
    goal = ""
    if at_most is not None:
        goal = f"goal ≤ {at_most:,g}: {'met' if value <= at_most else 'MISSED'}"
    if at_least is not None:
        goal = f"goal ≥ {at_least:,g}: {'met' if value >= at_least else 'MISSED'}"
    figure = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    print(f"{what:<78} {figure:>9} {unit:<3} {goal}", flush=True)
