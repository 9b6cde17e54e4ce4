"""Every analysis command on the cohorts that are hardest on it: dense, small, long and wide.

`BESIDE=../older python -m benchmarks corners` also times the code of another checkout, and says
where their results differ. `ONLY='predict.*dense'` keeps the rows that match.
"""

import json
import os
import re
import signal
import tempfile
from functools import cache
from pathlib import Path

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
}


def run():
    checkouts = {"": Path(__file__).parents[1]}
    if beside := os.environ.get("BESIDE"):
        checkouts[", other checkout"] = Path(beside).resolve()
    rows = [("predict", "set A"), ("predict --discretization entropy", "set A")]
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
    return *command.split(), *listed, "--format", "json"


def time_row(row, arguments, checkouts, folder):
    results = []
    for label, checkout in checkouts.items():
        output, written = folder / "output", folder / "report.html"
        written.unlink(missing_ok=True)
        cost = cost_of(COMMAND, *arguments, output=output, checkout=checkout, timeout=TIMEOUT)
        assert label or cost.status in ENDINGS, f"{row} ended with {cost.status}"
        name = row + label + ENDINGS.get(cost.status, " (FAILED)")
        seconds, megabytes = GOALS.get(row + label, (None, None))
        report(f"{name}: time", cost.seconds, "s", at_most=seconds)
        report(f"{name}: processor time", cost.cpu_seconds, "s")
        report(f"{name}: memory", cost.megabytes, "MB", at_most=megabytes)
        if not cost.status:
            is_report = written.exists()
            results.append(
                {"HTML": written.read_bytes()} if is_report else json.loads(output.read_bytes())
            )
    if len(results) > 1:
        own, other = results
        different = [key for key in own | other if own.get(key) != other.get(key)]
        print(f"{row}: the results differ in {', '.join(different) or 'nothing'}")
