"""Whole commands, from starting the process to its exit."""

import tempfile
from pathlib import Path

from benchmarks.cohorts import SIZES, synthetic_files
from benchmarks.timing import COMMAND, OUTCOMES_A, SET_A, SHARED, process, report


def time_command(name, *arguments, status=0, seconds=None, megabytes=None):
    elapsed, peak, ended_with = process(COMMAND, *arguments)
    assert ended_with == status, f"{name} ended with {ended_with}"
    report(f"{name}: time", elapsed, "s", at_most=seconds)
    report(f"{name}: memory", peak, "MB", at_most=megabytes)


def run():
    set_a = SET_A, "--outcomes", OUTCOMES_A
    twelve = SHARED / "sequences/twelve-12h-clinical.timed.spmf", "--kind", "order"
    with tempfile.TemporaryDirectory() as folder:
        commands = dict.fromkeys(("inspect", "table", "mine", "compare", "fuzzy", "predict"), ())
        commands["report"] = "-o", Path(folder) / "report.html"
        for name, options in commands.items():
            process(COMMAND, name, "demo", *options)  # fills the cache of compiled kernels
        time_command(
            "mine, 101,020 patterns", "mine", *twelve, "--limit", "50", seconds=3, megabytes=500
        )
        for form, support in (("json", "17%"), ("json", "14%"), ("csv", "17%")):
            options = "--support", support, "--format", form
            time_command(f"mine at {support}, as {form}", "mine", *twelve, *options)
        time_command("compare, set A", "compare", *set_a, seconds=5)
        for form in ("csv", "json"):
            time_command(f"table, set A, as {form}", "table", *set_a, "--format", form)
        too_large = *set_a, "--variables", "all", "--support", "5%"
        time_command(
            "refusing all of set A at 5%", "mine", *too_large, status=2, seconds=10, megabytes=2000
        )
        for size in SIZES:
            files = synthetic_files(size, folder)
            for name, options in commands.items():
                (Path(folder) / "report.html").unlink(missing_ok=True)
                time_command(f"{name}, {size:,} synthetic", name, *files, *options)
