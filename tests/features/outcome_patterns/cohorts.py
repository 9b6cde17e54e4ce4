"""Small cohorts for the tests of outcome patterns."""

import numpy as np

from icu_patterns.cohort.model import Cohort, Outcome, Series, Variable
from icu_patterns.features.outcome_patterns.analysis.spec import prediction_spec
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Settings
from mining.bands import Bands

CLINICAL = Bands((-1.0, 1.0), 1, "normal", "clinical")


def cohort_of(values, codes, classes=("survived", "died"), prefix="p", **fields):
    """From {variable: float[patient, slot]}, with a reading in the middle of each 4 h slot."""
    series = {}
    for name, column in values.items():
        patient, slot = np.nonzero(~np.isnan(column))
        variable = Variable(name, name.capitalize(), "u", clinical=CLINICAL)
        readings = patient.astype(np.int32), 4.0 * slot + 2, column[patient, slot]
        series[name] = Series(variable, *readings)
    outcome = Outcome("death", classes, np.asarray(codes, np.int8), 1)
    ids = tuple(f"{prefix}{number}" for number in range(len(codes)))
    fields = {"outcomes": (outcome,), "window_hours": 48, "complete": True} | fields
    return Cohort(f"unit {prefix}", ids, series, **fields)


def noise(patients, seed=0, names="abc"):
    random = np.random.default_rng(seed)
    values = {name: random.normal(0, 0.8, (patients, 12)) for name in names}
    return values, random.random(patients) < 0.3


def planted(patients=300, seed=0):
    """Most who die, and few others, end with `a` high."""
    values, died = noise(patients, seed)
    ill = np.random.default_rng(seed + 1).random(patients) < np.where(died, 0.85, 0.05)
    values["a"][:, -4:] = np.where(ill, 2, 0)[:, None]
    return values, died


def asked(cohort, **sections):
    study = StudyData(cohort)
    return study, prediction_spec(study, Settings(**sections))


def texts(found):
    """Each pattern's states, and the class that it predicts."""
    return [
        (" ".join(found.states[step.state].text for step in one.pattern), one.label)
        for one in found.findings
    ]


def written(folder, name, patients, seed, outcomes=lambda lines: lines):
    """The paths of a planted cohort's readings and outcomes."""
    values, died = planted(patients, seed)
    rows = [
        f"{name}{patient},{4 * slot + 2},{values['a'][patient, slot]:.3f}"
        for patient, slot in np.ndindex(patients, 12)
    ]
    (folder / f"{name}.csv").write_text("\n".join(["patient,hours,marker", *rows]))
    lines = outcomes([f"{name}{patient},{int(one)}" for patient, one in enumerate(died)])
    (folder / f"{name}-outcomes.csv").write_text("\n".join(["patient,death", *lines]))
    return str(folder / f"{name}.csv"), str(folder / f"{name}-outcomes.csv")
