"""The stated limits, each passed under a cap on memory and time. Each must give a plain refusal."""

import resource
import subprocess
import tarfile
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import xlsxwriter
from pyarrow import parquet

from benchmarks.timing import COMMAND, OUTCOMES_A, SET_A, report

MAX_BYTES, MAX_SECONDS = 4 * 2**30, 60


def refusal(name, *arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))

    start = time.perf_counter()
    options = {"capture_output": True, "text": True, "timeout": MAX_SECONDS, "preexec_fn": cap}
    done = subprocess.run([COMMAND, *arguments], **options)
    report(name, time.perf_counter() - start, "s")
    print(f"  {done.stderr.splitlines()[-1]}")
    assert done.returncode == 2 and "Traceback" not in done.stderr, f"{name} was not refused"


def write_fortnight(path):
    """1,000 made-up stays of 14 days, with 20 variables measured hourly."""
    patient, hours = np.divmod(np.arange(1000 * 336), 336)
    random = np.random.default_rng(0)
    columns = {
        f"signal_{letter}": random.normal(size=len(hours)) for letter in "abcdefghijklmnopqrst"
    }
    parquet.write_table(pa.table({"patient": patient, "hours": hours + 0.5, **columns}), path)


def write_oversized(folder):
    """Small files that each pass one limit of the readers."""
    header = ",".join(f"v{number}x" for number in range(5001))
    rows = "".join(f"{n % 9},{n % 40},name{n}x,1.5\n" for n in range(6000))
    texts = {
        "columns.csv": f"patient,hours,{header}\n" + f"1,2{',1' * 5001}\n" * 3,
        "variables.csv": f"patient,hours,variable,value\n{rows}",
        "line.csv": f"patient,hours,pH\n1,2,{'7' * 2_000_000}\n",
        "items.spmf": " ".join(map(str, range(100_002))) + " -1 -2\n",
        "slots.spmf": "<0> 1 -1 <100001> 1 -1 -2\n",
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    with zipfile.ZipFile(folder / "members.zip", "w") as archive:
        for number in range(200_001):
            archive.writestr(f"{number}.csv", "hours,pH\n1,7.4\n")
    with tarfile.open(folder / "unpacked.tar.gz", "w:gz", compresslevel=1) as archive:
        member = tarfile.TarInfo("zeros.csv")
        member.size = 5 * 2**30
        with Path("/dev/zero").open("rb") as zeros:
            archive.addfile(member, zeros)
    with xlsxwriter.Workbook(folder / "cells.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["patient", "hours", "pH"])
        sheet.write(1_000_000, 4000, 7.4)


def run():
    set_a = SET_A, "--outcomes", OUTCOMES_A, "--variables", "all"
    refusal("frequent patterns", "mine", *set_a, "--support", "5%")
    refusal("slots", "mine", *set_a, "--slot", "1min")
    refusal("slot values", "mine", *set_a, "--slot", "2min")
    refusal("fuzzy patterns", "fuzzy", *set_a, "--all-states", "--max-length", "0")
    loose = "--max-states", "5", "--support", "1%", "--delta", "0.67"
    refusal("outcome patterns", "predict", *set_a, *loose)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_oversized(folder)
        for path in sorted(folder.iterdir()):
            refusal(f"reading: {path.stem}", "inspect", path)
        write_fortnight(folder / "fortnight.parquet")
        hourly = folder / "fortnight.parquet", "--variables", "all", "--slot", "1h"
        refusal("14 days, hourly, 20 variables: timed", "mine", *hourly)
        refusal(
            "the same: order, maxspan 5d", "mine", *hourly, "--kind", "order", "--maxspan", "5d"
        )
