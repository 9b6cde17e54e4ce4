"""Every analysis command on the cohorts that are hardest on it: dense, small, long and wide.

`BESIDE=../older python -m benchmarks corners` also times the code of another checkout, and says
where their results differ. `ONLY='predict.*dense'` keeps the rows that match. A row with a
goal is the median of five runs, in which the checkouts take turns.
"""

import json
import os
import re
import signal
import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path
from statistics import median

from benchmarks.cohorts import CORNERS
from benchmarks.timing import COMMAND, OUTCOMES_A, SET_A, cost_of, report

ANALYSES = ("overview", "mine", "fuzzy", "compare", "predict", "score", "report")
TIMEOUT = 150  # seconds
ENDINGS = {0: "", 2: " (REFUSED)", -signal.SIGKILL: " (UNFINISHED)"}
GOALS = {  # seconds and megabytes
    "report, 30 dense": (5, None),
    "report, 4,000 dense": (10, None),
    "report, 40,000 dense": (60, 2000),
    "predict, 40,000 dense": (10, 1500),
    "predict, set A": (3, None),
    "predict --discretization entropy, set A": (7, None),
    "predict --format table, set A": (3, None),
    "predict --format table --discretization entropy, set A": (7, None),
}


def run():
    checkouts = {"": Path(__file__).parents[1]}
    if beside := os.environ.get("BESIDE"):
        checkouts[", other checkout"] = Path(beside).resolve()
    rows = [row.split(", ") for row in GOALS if row.endswith("set A")]
    rows += [(command, cohort) for cohort in CORNERS for command in ANALYSES]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        @cache
        def files(cohort):
            return (
                CORNERS[cohort](folder) if cohort in CORNERS else (SET_A, "--outcomes", OUTCOMES_A)
            )

        @cache
        def compile_kernels(command):
            for checkout in checkouts.values():
                cost_of(COMMAND, *arguments(command, folder), "demo", checkout=checkout)

        for command, cohort in rows:
            if re.search(os.environ.get("ONLY", ""), row := f"{command}, {cohort}"):
                compile_kernels(command)
                time_row(row, (*arguments(command, folder), *files(cohort)), checkouts, folder)


def arguments(command, folder):
    if command == "report":
        return command, "-o", folder / "report.html"
    listed = ("--limit", "50") if command in ("mine", "fuzzy") else ()
    return *command.split(), *listed, *(() if "--format" in command else ("--format", "json"))


def time_row(row, arguments, checkouts, folder):
    output, written = folder / "output", folder / "report.html"
    costs, results = defaultdict(list), {}
    for label in [*checkouts] * (5 if row in GOALS else 1):
        if any(cost.status for cost in costs[label]):
            continue
        written.unlink(missing_ok=True)
        cost = cost_of(
            COMMAND, *arguments, output=output, checkout=checkouts[label], timeout=TIMEOUT
        )
        assert label or cost.status in ENDINGS, f"{row} ended with {cost.status}"
        costs[label].append(cost)
        if not cost.status:
            text = (written if written.exists() else output).read_bytes()
            results[label] = json.loads(text) if "json" in arguments else {"their text": text}
    for label, runs in costs.items():
        name = row + label + ENDINGS.get(runs[-1].status, " (FAILED)")
        times, processor, memory, _ = zip(*runs, strict=True)
        seconds, megabytes = GOALS.get(row + label, (None, None))
        spread = f" ({min(times):.1f} to {max(times):.1f})" * (len(runs) > 1)
        report(f"{name}: time{spread}", median(times), "s", at_most=seconds)
        report(f"{name}: processor time", median(processor), "s")
        report(f"{name}: memory", max(memory), "MB", at_most=megabytes)
    if len(results) > 1:
        own, other = results.values()
        different = [key for key in own | other if own.get(key) != other.get(key)]
        print(f"{row}: the results differ in {', '.join(different) or 'nothing'}")
