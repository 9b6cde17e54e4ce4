"""The crisp miner beside SPMF: database to maximal base, against SPMF's own timer."""

import io
import re
import statistics
import subprocess
import tempfile
import zipfile
from pathlib import Path

from benchmarks.cohorts import UNSEEN_SEED, loaded
from benchmarks.timing import SET_A, SET_B, SHARED, report, seconds
from evaluation.evidence import evaluate
from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.features.report.exports import spmf_archive
from icu_patterns.study.cache import StudyData
from icu_patterns.study.patterns.crisp import coded
from icu_patterns.study.settings import Banding, Scope, Search, Settings
from icu_patterns.study.units import percent
from mining.crisp.search import Rules, mine

# Each file with the support for timed patterns, raised where HirateYamana would take minutes.
FILES = {"six-12h-clinical": 0.2, "six-8h-sd": 0.35, "twelve-12h-clinical": 0.5}
OTHERS = ("GCS", "temperature", "glucose", "creatinine", "sodium", "platelets", "HR", "SysABP")
JAR = Path(__file__).parents[1] / ".venv/peer/spmf/binaries/spmf.jar"
_JVM_START, _SHORT = 1.0, 5.0  # seconds


def spmf(algorithm, path, support, *options, patience=None):
    """SPMF's own seconds and its count of patterns, or None if it was stopped."""
    with tempfile.TemporaryDirectory() as folder:
        command = "java", "-jar", JAR, "run", algorithm, path, Path(folder, "out"), percent(support)
        try:
            done = subprocess.run([*command, *options], capture_output=True, timeout=patience)
        except subprocess.TimeoutExpired:
            return None
        # CM-SPADE sometimes writes, and counts, a pattern twice.
        lines = Path(folder, "out").read_text().splitlines()
        patterns = {tuple(frozenset(step.split()) for step in line.split("-1")) for line in lines}
    return int(re.search(rb"~ (\d+) ms", done.stdout)[1]) / 1000, len(patterns)


def steadily(*arguments):
    """A short run of SPMF varies by half from one time to the next, so it is the median of five."""
    runs = [spmf(*arguments)]
    runs += [spmf(*arguments) for _ in range(4 * (runs[0][0] < _SHORT))]
    return statistics.median_low(runs)


def database_in(path):
    return coded(StudyData(loaded(path)), Scope(), Banding(), Search()).database


def race(name, plain, timed, kind, support, goal):
    database, rules = database_in(timed), Rules(kind=kind)
    base, ours = mine(database, support, rules), seconds(lambda: mine(database, support, rules), 51)
    if kind == "timed":
        peer, (theirs, count) = (
            "HirateYamana",
            steadily("HirateYamana", timed, support, *["0", "100", "0", "100"]),
        )
    else:
        peer, (theirs, count) = "CM-SPADE", steadily("CM-SPADE", plain, support)
        if vmsp := spmf("VMSP", plain, support, patience=theirs + _JVM_START):
            assert vmsp[1] == len(base), f"VMSP finds {vmsp[1]} maximal patterns, not {len(base)}"
            theirs, peer = min((theirs, peer), (vmsp[0], "VMSP"))
    assert count == base.frequent, f"SPMF finds {count} frequent patterns, not {base.frequent}"
    print(f"{name}, {kind}, {percent(support)}: {count:,} frequent, {len(base):,} maximal")
    report(
        f"  {1000 * ours:.2f} ms against {peer}'s {theirs:.2f} s", theirs / ours, "×", at_least=goal
    )
    return theirs / ours


def exported(cohort, folder, method, abnormal_only, **scope):
    settings = Settings(
        scope=Scope(**scope),
        banding=Banding(method=method),
        search=Search(abnormal_only=abnormal_only),
    )
    zipfile.ZipFile(io.BytesIO(spmf_archive(StudyData(cohort), settings))).extractall(folder)
    return sorted(Path(folder).glob("*.spmf"), key=lambda path: "timed" in path.name)


def run():
    speedups = []
    for name, timed_support in FILES.items():
        files = [SHARED / "sequences" / f"{name}{end}.spmf" for end in ("", ".timed")]
        speedups.append(race(name, *files, "order", 0.2, 150))
        race(name, *files, "timed", timed_support, 1000)
    report("order, geometric mean", statistics.geometric_mean(speedups), "×", at_least=900)
    largest = mine(database_in(files[1]), 0.2, Rules(kind="order"))
    report(
        f"E, J and Q of {len(largest):,} patterns",
        seconds(lambda: evaluate(largest)),
        "s",
        at_most=0.5,
    )

    with tempfile.TemporaryDirectory() as folder:
        files = exported(loaded(SET_B), f"{folder}/b", "percentiles", False, variables=OTHERS)
        race("set B, eight other variables, percentiles", *files, "order", 0.1, 150)
        race("set B, eight other variables, percentiles", *files, "timed", 0.3, 1000)
        files = exported(demo_cohort(363, UNSEEN_SEED), f"{folder}/demo", "clinical", False)
        race("363 synthetic patients", *files, "order", 0.2, 250)
        race("363 synthetic patients", *files, "timed", 0.3, 1000)
        files = exported(loaded(SET_A), f"{folder}/hourly", "clinical", True, slot_hours=1)
        race("set A, hourly, abnormal only", *files, "order", 0.2, 100)
