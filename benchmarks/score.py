"""The points score: accuracy from set A to set B, speed beside FasterRisk, and whole commands."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.cohorts import loaded, repeated_files, synthetic_files
from benchmarks.commands import time_command
from benchmarks.timing import (
    COMMAND,
    OUTCOMES_A,
    OUTCOMES_B,
    SET_A,
    SET_B,
    process,
    report,
    seconds,
)
from evaluation.prediction import auroc_gain
from icu_patterns.features.score.analysis.baselines import baselines
from icu_patterns.features.score.analysis.learning import candidates, learn, learnt_score
from icu_patterns.features.score.analysis.measures import second_values
from icu_patterns.features.score.analysis.spec import baseline_spec, score_spec
from icu_patterns.features.score.analysis.testing import FULL_MODEL, SCORE, score_test
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Settings
from icu_patterns.study.validation.second_cohort import second_cohort

PEER = Path(sys.prefix) / "fasterrisk" / "bin" / "python"
_PEER_FIT = """
import sys, time
import numpy as np
from fasterrisk.fasterrisk import RiskScoreOptimizer
data = np.load(sys.argv[1])
conditions, outcome = data["conditions"].astype(float), np.where(data["event"], 1.0, -1.0)
start = time.perf_counter()
optimizer = RiskScoreOptimizer(conditions, outcome, k=int(sys.argv[3]))
optimizer.optimize()
points = optimizer.get_models(0)[2]
np.savez(sys.argv[2], seconds=time.perf_counter() - start, points=points)
"""


def run():
    a, b = StudyData(loaded(SET_A, OUTCOMES_A)), StudyData(loaded(SET_B, OUTCOMES_B))
    for test in (None, b):
        accuracy(a, test)
    beside_fasterrisk(a, b)
    commands()


def of_size(study, items):
    return score_spec(study, Settings().changed("score", items=items))


def accuracy(a, b):
    how = "learnt on A, tested on B" if b else "cross-validated on A"
    for items, goal in ((10, 0.82), (20, 0.84)):
        test = score_test(a, of_size(a, items), b)
        own = test.models[SCORE]
        report(f"{items} items, {how}: AUROC", own.ranking.auroc, "", at_least=b and goal)
        slope = f"{items} items, {how}: calibration slope"
        report(slope, own.calibration_slope, "", at_least=0.85)
        report(slope, own.calibration_slope, "", at_most=1.15)
    full = test.models[FULL_MODEL].ranking.auroc
    report(f"{FULL_MODEL}, {how}: AUROC", full, "", at_least=b and 0.855)
    for name, model in (
        baselines(a, baseline_spec(a, Settings()), b).models | test.severity
    ).items():
        report(f"{name}, {how}: AUROC", model.ranking.auroc, "")


def beside_fasterrisk(a, b):
    """It picks from the conditions that may be items. Our time includes finding those."""
    for items, goal in ((10, None), (20, 20)):
        spec = of_size(a, items)
        score, test = learnt_score(a, spec), score_test(a, spec, b)
        data = score.data
        eligible = np.flatnonzero(candidates(data, score.conditions, data.event)[0])
        with threadpool_limits(1):
            ours = seconds(partial(learn, data, slice(None)))
        theirs, points = fasterrisk(score.conditions.holds(eligible).T, data.event, items)
        values = second_values(b, second_cohort(b, a, spec.scope), data.table)
        totals = points @ data.conditions(values, score.thresholds).holds(eligible)
        gain, low, high = auroc_gain(test.risks[0], totals, test.event)
        what = f"{items} items of {len(eligible):,} conditions"
        report(f"{what}: ours", ours, "s")
        report(f"{what}: FasterRisk", theirs, "s")
        report(f"{what}: ratio", theirs / ours, "×", at_least=goal)
        report(f"{what}: FasterRisk's AUROC on B", test.models[SCORE].ranking.auroc - gain, "")
        report(f"{what}: our lead ({low:.3f} to {high:.3f})", gain, "", at_least=goal and 0)


def fasterrisk(conditions, event, items):
    """Its seconds and its points, with its default settings."""
    with tempfile.TemporaryDirectory() as folder:
        given, found = Path(folder) / "given.npz", Path(folder) / "found.npz"
        np.savez(given, conditions=conditions, event=event)
        subprocess.run([PEER, "-I", "-c", _PEER_FIT, given, found, str(items)], check=True)
        with np.load(found) as result:
            return float(result["seconds"]), result["points"]


def commands():
    process(COMMAND, "score", "demo")  # fills the cache of compiled kernels
    time_command("score, set A", "score", SET_A, "--outcomes", OUTCOMES_A)
    with tempfile.TemporaryDirectory() as folder:
        goals = {"seconds": 20, "megabytes": 2000}
        time_command("score, 40,000 synthetic", "score", *synthetic_files(40_000, folder), **goals)
        tenfold = repeated_files(loaded(SET_A, OUTCOMES_A), 10, folder)
        time_command("score, set A ten times over", "score", *tenfold, **goals)
