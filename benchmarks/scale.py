"""How the miners grow with the cohort, and a whole database from file to ranking."""

import ctypes
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.cohorts import SIZES, UNSEEN_SEED
from benchmarks.commands import time_command
from benchmarks.reading import write_long
from benchmarks.timing import report, seconds
from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.features.compare.analysis.comparison import compare
from icu_patterns.features.compare.analysis.spec import comparison_spec
from icu_patterns.features.fuzzy.analysis.results import fuzzy_result
from icu_patterns.features.outcome_patterns.analysis.search import outcome_patterns
from icu_patterns.features.outcome_patterns.analysis.spec import prediction_spec
from icu_patterns.study.cache import StudyData
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.settings import Search, Settings


def crisp(kind):
    return lambda study: mined(study, Settings(search=Search(kind=kind)))


# Each runs from the cleaned readings, through slots and bands, to its patterns.
ANALYSES = {
    **{f"{kind} patterns": crisp(kind) for kind in ("timed", "order", "anchored")},
    "nine ranked bases": lambda study: compare(study, comparison_spec(study, Settings())),
    "fuzzy patterns": lambda study: fuzzy_result(study, Settings()),
    "outcome patterns": lambda study: outcome_patterns(study, prediction_spec(study, Settings())),
}


def resident_megabytes(field):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def measure(name, patients):
    """Seconds, and the megabytes that the analysis adds at its peak."""
    ANALYSES[name](StudyData(demo_cohort(100)))
    cohort = demo_cohort(patients, UNSEEN_SEED)
    ctypes.CDLL(None).malloc_trim(0)  # or freed memory would hide what the analysis takes
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = resident_megabytes("VmRSS")
    ANALYSES[name](StudyData(cohort))
    added = resident_megabytes("VmHWM") - before
    return seconds(lambda: ANALYSES[name](StudyData(cohort)), 5, warm_up=False), added


def run():
    for name in ANALYSES:
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            found = list(pool.map(measure, [name] * len(SIZES), SIZES))
        for size, (elapsed, added) in zip(SIZES, found, strict=True):
            report(f"{name}, {size:,} synthetic patients (adds {added:.0f} MB)", elapsed, "s")
        for what, small, large in zip(("time", "memory"), *found[1:], strict=True):
            report(f"  growth of {what} from 4,000 to 40,000", large / small, "×", at_most=12)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "synthetic.parquet")
        write_long(path, 200_000, 100_000_000, 20)
        name = "compare, 200,000 stays and 100 million readings"
        time_command(name, "compare", path, seconds=20, megabytes=2700)
