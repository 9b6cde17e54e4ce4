"""Reading: an archive, a long CSV, a workbook, and a Parquet file larger than is kept."""

import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import xlsxwriter

from benchmarks.timing import OUTCOMES_A, SET_A, report, seconds
from icu_patterns.cohort.catalogue import ENTRIES
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load

LEVELS = [
    entry.variable
    for entry in ENTRIES.values()
    if entry.variable.kind == "level" and entry.variable.clinical and not entry.cuff
]


def made_up_values(variable, rng, count):
    cuts = variable.clinical.cuts
    return np.abs(rng.normal(np.mean(cuts[:3]), (cuts[-1] - cuts[0]) / 6, count)).round(2)


def long_parts(stays, readings, variables):
    """Readings in random order, which is the slowest, over each stay's first four days."""
    rng = np.random.default_rng(0)
    names = pa.array([variable.name for variable in LEVELS[:variables]])
    pool = np.array([made_up_values(variable, rng, 5000) for variable in LEVELS[:variables]])
    for _ in range(readings // 1_000_000):
        stay, variable = (
            rng.integers(stays, size=1_000_000),
            rng.integers(variables, size=1_000_000),
        )
        yield pa.table(
            {
                "patient": stay,
                "hours": rng.uniform(0, 96, len(stay)).round(2),
                "variable": names.take(variable),
                "value": pool[variable, rng.integers(5000, size=len(stay))],
                "died": (stay % 7 == 0).astype(np.int8),
            }
        )


def write_long(path, *shape):
    parts = long_parts(*shape)
    first = next(parts)
    is_csv = path.suffix == ".csv"
    writer = pyarrow.csv.CSVWriter if is_csv else pyarrow.parquet.ParquetWriter
    with writer(path, first.schema) as file:
        file.write_table(first)
        for part in parts:
            file.write_table(part)


def write_workbook(path, rows=100_000):
    rng = np.random.default_rng(0)
    values = np.array([made_up_values(variable, rng, rows) for variable in LEVELS[:27]]).T
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["patient", "hours", "died", *(v.name for v in LEVELS[:27])])
        for row in range(rows):
            facts = [f"P{row // 25}", row % 25 * 2, int(row // 25 % 7 == 0)]
            sheet.write_row(row + 1, 0, facts + values[row].tolist())


def _timed_load(path, scope):
    load([Source.from_bytes("warm.csv", b"patient,hours,pH\n1,0,7.4\n1,2,7.3\n")])
    start = time.perf_counter()
    load([Source.from_path(path)], **scope)
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(what, path, goal_seconds, goal_megabytes=None, **scope):
    """In a fresh process, so that the peak of memory is this load's."""
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        took, peak = pool.submit(_timed_load, path, scope).result()
    report(what, took, "s", at_most=goal_seconds)
    report("  peak memory", peak, "MB", at_most=goal_megabytes)


def run() -> None:
    if SET_A.exists():
        took = seconds(lambda: load([Source.from_path(SET_A)], Source.from_path(OUTCOMES_A)), 3)
        report("PhysioNet 2012 set A, from its archive", took, "s", at_most=1.5)
    with tempfile.TemporaryDirectory() as folder:
        book, text, parquet = (Path(folder, f"made-up.{end}") for end in ("xlsx", "csv", "parquet"))
        write_workbook(book)
        measure("Workbook, 100,000 rows × 30 columns", book, 3)
        write_long(text, 40_000, 20_000_000, 20)
        measure("Long CSV, 20 million rows", text, 20, 2000)
        write_long(parquet, 200_000, 100_000_000, 20)
        measure("Long Parquet, 100 million readings, all kept", parquet, 60, 3000)
        six = [variable.name for variable in LEVELS[:6]]
        measure(
            "The same, six variables over 48 h", parquet, 60, 3000, variables=six, window_hours=48
        )
