"""Synthetic stays with an event at varied times."""

import numpy as np
import pandas as pd

from icu_patterns.cohort.catalogue import ENTRIES
from icu_patterns.cohort.model import Cohort, Outcome, Series, Trait
from icu_patterns.features.before_event.analysis.findings import precursors
from icu_patterns.features.before_event.analysis.scoring import ranking
from icu_patterns.features.before_event.analysis.spec import event_spec
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Settings

FEVER_LEAD, TACHYCARDIA_LEAD = 8, 4  # hours
# At admission, the change per day, and the SDs between and within patients.
_COURSES = {
    "heart_rate": (112, -14, 9, 7),
    "temperature": (36.4, 0.6, 0.3, 0.25),
    "respiratory_rate": (23, -3, 2.5, 2),
    "mean_arterial_pressure": (68, 7, 7, 6),
}


def drifting(patients=150, seed=0, *, planted=0.0):
    """Every variable drifts over the stay, and onsets are unrelated to the readings.

    A `planted` share of the cases get a fever and then a tachycardia, up to the onset.
    """
    random, hours = np.random.default_rng(seed), np.arange(72) + 0.5
    stay_hours = random.uniform(30, 72, patients)
    onset = random.uniform(4, 130, patients)
    onset[onset > stay_hours] = np.nan
    ahead = np.where(random.random(patients) < planted, onset, np.nan)[:, None] - hours
    series, charted = {}, hours < stay_hours[:, None]
    for name, (start, per_day, between, within) in _COURSES.items():
        values = start + per_day * hours / 24 + random.normal(0, between, (patients, 1))
        values = values + random.normal(0, within, charted.shape)
        if name == "temperature":
            values = np.where((ahead > 0) & (ahead <= FEVER_LEAD), values + 4, values).clip(max=41)
        if name == "heart_rate":
            values[(ahead > 0) & (ahead <= TACHYCARDIA_LEAD)] = 160
        patient, slot = np.nonzero(charted)
        variable = ENTRIES[name].variable
        series[name] = Series(
            variable, patient.astype(np.int32), hours[slot], values[charted].round(1)
        )
    sepsis = Outcome("sepsis", ("no sepsis", "sepsis"), (onset > 0).astype(np.int8), 1, onset)
    age = Trait("age", "age", random.integers(20, 90, patients).astype(float), "years")
    ids = tuple(f"{seed}-{number}" for number in range(patients))
    cohort = Cohort(
        "Synthetic", ids, series, (sepsis,), {"age": age}, stay_hours=stay_hours, synthetic=True
    )
    return StudyData(cohort)


def on_null_cohorts(seeds):
    """The mean AUROC, and the share of the cohorts in which each method has a finding."""
    aurocs, found = [], []
    for seed in seeds:
        study = drifting(seed=seed)
        spec = event_spec(study, Settings(seed=seed))
        aurocs.append((ranked := ranking(study, spec)).score[0])
        searches = (precursors(study, spec, own).found for own in ("findings", "patterns"))
        found.append([*map(bool, searches), ranked.beats_chance])
    names = "key findings", "outcome patterns", "a score that beats chance"
    return float(np.nanmean(aurocs)), dict(zip(names, np.mean(found, axis=0), strict=True))


def frame_of(study):
    """A row per patient and hour, with a label that turns 1 in the hour of the onset."""
    cohort = study.cohort
    first = cohort.series["heart_rate"]
    frame = pd.DataFrame({"patient": np.array(cohort.ids)[first.patient], "hours": first.hours})
    frame = frame.assign(**{name: own.value for name, own in cohort.charted.items()})
    return frame.assign(
        outcome=(first.hours >= cohort.outcomes[0].hours[first.patient]).astype(int)
    )
