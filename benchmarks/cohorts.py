"""The cohorts that benchmarks run on."""

from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load

SIZES = (363, 4_000, 40_000)
UNSEEN_SEED = 77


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
