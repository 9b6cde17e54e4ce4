"""Synthetic cohorts in which coma at the end, and less so a fever, go with death."""

import numpy as np

from icu_patterns.cohort.model import Trait
from icu_patterns.study.settings import Scope, Settings
from tests.making import study_of

SETTINGS = Settings(scope=Scope(slot_hours=12, window_hours=48))
_USUAL = {"gcs": (11.5, 3), "temperature": (37.4, 0.7), "lactate": (1.8, 0.7)}


def planted(seed=0, patients=700, coma=2.2, fever=1.3, without=(), unmeasured=0.1):
    """`coma` and `fever` are log odds, which may differ per patient. Age and SOFA matter too."""
    random = np.random.default_rng(seed)
    values = {name: random.normal(*usual, (patients, 4)).round(1) for name, usual in _USUAL.items()}
    values["gcs"] = values["gcs"].round().clip(3, 15)
    age, sofa = random.uniform(20, 90, patients).round(), random.integers(0, 15, patients) * 1.0
    logits = (age - 55) / 25 + (sofa - 7) / 8 - 2.3 + coma * (values["gcs"][:, -1] < 9)
    logits += fever * (values["temperature"] > 38.4).any(axis=1)
    died, sofa[::20] = random.logistic(size=patients) < logits, np.nan
    stays = [
        [
            (name, 6 + 12 * slot, own[patient, slot])
            for name, own in values.items()
            for slot in range(4)
            if name not in without and random.random() >= unmeasured
        ]
        for patient in range(patients)
    ]
    traits = {
        "age": Trait("age", "age", age, "years"),
        "SOFA": Trait("SOFA", "SOFA", sofa, severity_score=True),
        "unit": Trait("unit", "unit", np.arange(patients) % 3 * 1.0, categories=("a", "b", "c")),
    }
    traits = {name: own for name, own in traits.items() if name not in without}
    return study_of(stays, died, traits=traits, window_hours=48, complete=True)
