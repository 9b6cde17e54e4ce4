"""The cohorts that benchmarks run on."""

from functools import cache, partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from icu_patterns.cohort.catalogue import ENTRIES
from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load

SIZES = (363, 4_000, 40_000)
UNSEEN_SEED = 77
# Each variable's mean, its change for one standard deviation of illness, and its decimals.
VITALS = {
    "heart_rate": (92, 18, 0),
    "mean_arterial_pressure": (78, -13, 0),
    "respiratory_rate": (20, 5, 0),
    "temperature": (37.2, 0.8, 1),
    "spo2": (95, -2.5, 0),
    "lactate": (2.2, 0.9, 1),
    "creatinine": (1.3, 0.4, 2),
    "ph": (7.38, -0.06, 2),
}


@cache
def loaded(path, outcomes=None):
    return load([Source.from_path(path)], outcomes and Source.from_path(outcomes))


def synthetic_files(patients, folder):
    """A synthetic burn cohort as Parquet files of readings and patients, with fluids in mL."""
    cohort, tables = demo_cohort(patients, UNSEEN_SEED), []
    weight = cohort.traits["weight"].values
    for name, series in cohort.series.items():
        scale = weight[series.patient] if series.variable.kind == "amount" else 1
        columns = {"patient": series.patient, "hours": series.hours, "value": series.value * scale}
        tables.append(pa.table(columns | {"variable": pa.repeat(name, len(series.value))}))
    fixed = {name: trait.values for name, trait in cohort.traits.items()}
    fixed |= {"patient": np.arange(patients), "died": cohort.outcomes[0].events}
    return _written(tables, fixed, folder, patients)


def dense_files(patients, folder, *, days=3, variables=8):
    """A synthetic cohort in which every variable is read every 4 h, as two Parquet files.

    All variables follow one drifting illness, which decides who dies, and each drifts on its own
    too. So most patterns are frequent, and many go with the outcome. Variables after the first
    eight are laboratory tests that the catalogue does not know.
    """
    random, hours = np.random.default_rng(UNSEEN_SEED), np.arange(2.0, 24 * days, 4)

    def drift():
        path = random.normal(size=(len(hours), patients))
        for at in range(1, len(hours)):
            path[at] = 0.8 * path[at - 1] + 0.6 * path[at]
        return path.T

    illness, tables = 0.7 * random.normal(size=(patients, 1)) + 0.7 * drift(), []
    tests = {f"assay {number}": (50, 10, 1) for number in range(len(VITALS), variables)}
    places = {"patient": np.arange(patients).repeat(len(hours)), "hours": np.tile(hours, patients)}
    for name, (mean, change, decimals) in list((VITALS | tests).items())[:variables]:
        values = (mean + change * (0.6 * illness + 0.8 * drift())).round(decimals).ravel()
        if name in ENTRIES:
            values = values.clip(*ENTRIES[name].plausible)
        tables.append(
            pa.table(places | {"value": values, "variable": pa.repeat(name, len(values))})
        )
    age = random.integers(18, 91, patients)
    odds = -1.8 + 1.2 * illness[:, -6:].mean(axis=1) + (age - 55) / 40
    died = random.logistic(size=patients) < odds
    fixed = {"patient": np.arange(patients), "age": age, "died": died}
    return _written(tables, fixed, folder, f"dense-{patients}-{days}-{variables}")


# The corners in which a kinder cohort hides slow work. Each takes a folder, and gives its files.
CORNERS = {
    "30 dense": partial(dense_files, 30),
    "4,000 dense": partial(dense_files, 4_000),
    "40,000 dense": partial(dense_files, 40_000),
    "1,000 stays of 60 days": partial(dense_files, 1_000, days=60),
    "300 with 500 variables": partial(dense_files, 300, variables=500),
}


def repeated_files(cohort, times, folder):
    """A real cohort's many variables at a larger size, as Parquet files. Good for timing only."""
    size, tables = len(cohort), []
    for name, series in cohort.series.items():
        patient = (series.patient + size * np.arange(times)[:, None]).ravel()
        columns = {"hours": np.tile(series.hours, times), "value": np.tile(series.value, times)}
        tables.append(
            pa.table({"patient": patient, **columns, "variable": pa.repeat(name, len(patient))})
        )
    fixed = {name: np.tile(trait.values, times) for name, trait in cohort.traits.items()}
    fixed |= {"patient": np.arange(size * times), "died": np.tile(cohort.outcomes[0].events, times)}
    return _written(tables, fixed, folder, f"{times}-times")


def _written(tables, fixed, folder, name):
    paths = [Path(folder) / f"{kind}-{name}.parquet" for kind in ("readings", "patients")]
    parquet.write_table(pa.concat_tables(tables), paths[0])
    parquet.write_table(pa.table(fixed), paths[1])
    return paths
