"""Outcome patterns on PhysioNet 2012: speed, prediction on set B, and false findings."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.timing import OUTCOMES_A, OUTCOMES_B, SET_A, SET_B, report, seconds
from icu_patterns.features.outcome_patterns.analysis.confirmation import confirmation
from icu_patterns.features.outcome_patterns.analysis.confirmed import (
    ConfirmationStatus,
    confirmed_patterns,
)
from icu_patterns.features.outcome_patterns.analysis.contrast import contrast
from icu_patterns.features.outcome_patterns.analysis.search import outcome_patterns
from icu_patterns.features.outcome_patterns.analysis.spec import prediction_spec
from icu_patterns.features.outcome_patterns.analysis.validation import validation
from icu_patterns.features.outcome_patterns.settings import Prediction
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Banding, Settings
from mining.control import CORES, Control

COHORTS, UNIT = 200, 363
SEED = 770_413


def run() -> None:
    a = load([Source.from_path(SET_A)], Source.from_path(OUTCOMES_A))
    b = load([Source.from_path(SET_B)], Source.from_path(OUTCOMES_B))
    speed(a)
    prediction(a, b)
    for method in "clinical", "entropy":
        for shuffle in True, False:
            small_cohorts(a, method, shuffle)


def speed(a):
    entropy = Settings(banding=Banding(method="entropy"))
    raw = Settings(prediction=Prediction(raw_readings=True, trends=True))
    unit = drawn(a, np.random.default_rng(SEED))
    for what, cohort, settings, step, goal in [
        ("Set A, one search", a, Settings(), outcome_patterns, 1),
        ("Set A, search and confirmation", a, Settings(), confirmation, 20),
        ("Set A, search and confirmation, entropy cuts", a, entropy, confirmation, 20),
        ("363 patients, search and confirmation", unit, Settings(), confirmation, 2),
        ("363 patients, search and confirmation, entropy cuts", unit, entropy, confirmation, 2),
        ("Set A, search and the check of who was measured", a, Settings(), who_was_measured, None),
        ("Set A, cross-validation", a, Settings(), validation, None),
        ("Set A, raw readings with trends, one search", a, raw, outcome_patterns, None),
        ("Set A, raw readings with trends, search and confirmation", a, raw, confirmation, None),
    ]:
        afresh(step, unit, settings)
        taken = seconds(partial(afresh, step, cohort, settings), repeats=3, warm_up=False)
        report(what, taken, "s", at_most=goal)


def prediction(a, b):
    study = StudyData(a)
    spec = prediction_spec(study, Settings())
    for how, test in (
        ("cross-validated on set A", None),
        ("trained on A, tested on B", StudyData(b)),
    ):
        for number, (name, model) in enumerate(validation(study, spec, test).models.items()):
            goal = 0.8 if test and number == 0 else None
            report(f"AUROC, {how}: {name}", model.auroc, "", at_least=goal)


def small_cohorts(a, method, shuffle):
    with ThreadPoolExecutor(CORES) as pool:
        counts = np.array(list(pool.map(partial(trial, a, method, shuffle), range(COHORTS))))
    allowed = 5 + 100 * 1.96 * math.sqrt(0.05 * 0.95 / COHORTS)  # 5%, within sampling error
    goal = {"at_most": round(allowed, 1)} if shuffle else {"at_least": 90}
    what = f"{COHORTS} cohorts of {UNIT}, {method}, {'shuffled' if shuffle else 'true'} outcomes"
    report(f"{what}: median patterns", np.median(counts[:, 0]), "")
    report(f"{what}: any beats chance", 100 * (counts[:, 1] > 0).mean(), "%", **goal)
    report(f"{what}: any confirmed", 100 * (counts[:, 2] > 0).mean(), "%", **goal)


def trial(a, method, shuffle, number):
    """One small cohort's patterns, those that beat the shuffles, and those shown as confirmed."""
    cohort = drawn(a, np.random.default_rng([SEED, number]), shuffle)
    settings = Settings(seed=SEED + number, banding=Banding(method=method))
    with Control(threads=1).active():
        result = confirmed_patterns(StudyData(cohort), settings)
    return (
        len(result.found),
        result.confirmation.confirmed.sum(),
        result.count(ConfirmationStatus.CONFIRMED),
    )


def who_was_measured(study, spec):
    return contrast(study, spec).holds


def afresh(step, cohort, settings):
    study = StudyData(cohort)
    return step(study, prediction_spec(study, settings))


def drawn(cohort, random, shuffle=False):
    """A cohort the size of one unit."""
    kept = random.permutation(len(cohort)) < UNIT
    rows, series = np.cumsum(kept, dtype=np.int32) - 1, {}
    for name, one in cohort.series.items():
        if (own := kept[one.patient]).any():
            cuff = None if one.cuff is None else one.cuff[own]
            readings = rows[one.patient[own]], one.hours[own], one.value[own], cuff
            spans = None if one.spans is None else one.spans[:, own]
            series[name] = type(one)(one.variable, *readings, spans, one.given)
    codes = cohort.outcomes[0].codes[kept]
    outcome = replace(cohort.outcomes[0], codes=random.permutation(codes) if shuffle else codes)
    ids = tuple(np.array(cohort.ids)[kept])
    return replace(cohort, ids=ids, series=series, outcomes=(outcome,), traits={}, stay_hours=None)
