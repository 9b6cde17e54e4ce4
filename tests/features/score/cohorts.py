"""A synthetic cohort in which the last lactate, the lowest GCS and age decide the risk."""

import numpy as np
from scipy.special import expit

from icu_patterns.cohort.model import Trait
from icu_patterns.features.score.analysis.learning import learnt_score
from icu_patterns.features.score.analysis.spec import score_spec
from icu_patterns.study.settings import Settings
from tests.making import study_of

HOURS = (2, 14, 26, 46)


def planted(patients=500, seed=0, strength=1.0, without=(), **traits):
    random = np.random.default_rng(seed)
    values = {
        "lactate": random.lognormal(0.6, 0.6, (patients, 4)).round(1),
        "gcs": random.integers(3, 16, (patients, 1)) + np.zeros(4),
        "sodium": random.normal(140, 6, (patients, 4)).round(),
    }
    age = random.integers(20, 95, patients).astype(float)
    points = 2 * (values["lactate"][:, -1] >= 3) + 2 * (values["gcs"][:, 0] < 8) + (age >= 70)
    died = random.random(patients) < expit(-1.2 + strength * (points - 1.5))
    stays = [
        [
            (name, hours, value)
            for name, own in values.items()
            for hours, value in zip(HOURS, own[patient], strict=True)
            if name not in without
        ]
        for patient in range(patients)
    ]
    traits = {name: make(died) for name, make in traits.items()}
    traits |= {"age": Trait("age", "age", age, "years")} if "age" not in without else {}
    return study_of(stays, died, traits=traits, window_hours=48, complete=True)


def scored(study, test=None, **chosen):
    """The spec and the score."""
    spec = score_spec(study, Settings().changed("score", **chosen), test)
    return spec, learnt_score(study, spec)
