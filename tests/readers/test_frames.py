"""A pandas frame gives the cohort of the same table saved as a CSV."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from icu_patterns.errors import InputError
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load
from icu_patterns.readers.options import ReadOptions
from tests.readers.reading import accounted, essence, hours, read, sources, values

WIDE = pd.DataFrame(
    {
        "patient": [11, 11, 11, 12, 12, 12],
        "hours": [0, 6, 30, 0, 12, 25],
        "pH": [7.33, 7.4, np.nan, 7.21, 7.25, 7.301],
        "lactate": [2.0, 1.5, 1.0, 6.0, 4.5, 3.0],
    }
)
LONG = WIDE.melt(["patient", "hours"]).dropna()
ELAPSED = pd.to_timedelta(WIDE["hours"], unit="h")
KEYS = ["patient", "hours"]


def loaded(frame, outcomes=None, name="readings", **options):
    before = frame.copy(deep=True)
    given = None if outcomes is None else Source.from_frame(outcomes, "outcomes")
    cohort = load([Source.from_frame(frame, name)], given, ReadOptions(**options))
    pd.testing.assert_frame_equal(frame, before)
    return accounted(cohort)


def saved(frame):
    return essence(read(frame.to_csv(index=False)))


def timed(times):
    return WIDE.drop(columns="hours").assign(time=times)


FORMS = {
    "default index": WIDE,
    "long": LONG,
    "named index": WIDE.set_index("patient"),
    "two levels": WIDE.set_index(KEYS),
    "index kept as columns": WIDE.set_index(KEYS, drop=False),
    "row numbers beside a named level": WIDE.set_index("patient", append=True),
    "ids without a name": WIDE.astype({"patient": str}).set_index("patient").rename_axis(None),
    "sorted": WIDE.sort_values("lactate"),
    "concatenated": pd.concat([WIDE[:3], WIDE[3:].reset_index(drop=True)]),
    "pivot": LONG.pivot_table("value", KEYS, "variable"),
    "pivot with two levels": LONG.pivot_table(["value"], KEYS, "variable"),
    "flattened pivot": LONG.pivot_table(["value"], KEYS, "variable").reset_index(),
    "aggregated": WIDE.groupby(KEYS).agg(["mean"]),
    "categorical": LONG.astype({"patient": "category", "variable": "category"}),
    "nullable": WIDE.convert_dtypes(),
    "arrow": WIDE.convert_dtypes(dtype_backend="pyarrow"),
    "single precision": WIDE.astype("float32"),
    "timedeltas": timed(ELAPSED),
    "datetimes": timed(pd.Timestamp("2024-03-01 08:30") + ELAPSED),
    "across a clock change": timed(pd.Timestamp("2024-03-30 22:00", tz="Europe/Berlin") + ELAPSED),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_one_table_gives_one_cohort(form):
    assert essence(loaded(FORMS[form])) == saved(WIDE)


def test_a_filtered_frame_has_no_variable_of_row_numbers():
    frame = WIDE[WIDE["hours"] != 6]
    assert essence(loaded(frame)) == saved(frame)


def test_a_series_of_readings_is_a_long_table():
    series = LONG.set_index([*KEYS, "variable"])["value"]
    assert essence(load([Source.from_frame(series, "readings")])) == saved(WIDE)


def test_days_in_a_pivots_columns_are_times():
    daily = WIDE.drop(columns="hours").assign(day=[1, 2, 3] * 2)
    assert essence(loaded(daily.pivot_table(["pH", "lactate"], "patient", "day"))) == saved(daily)
    assert hours(loaded(daily.pivot_table(["pH"], "patient", "day")), "ph")[:2] == [0, 24]


def test_numbers_among_text_and_booleans():
    frame = WIDE.assign(
        lactate=[2.0, "<0.5", None, 6, "haemolysed; repeat", "3"],
        dialysis=pd.array([True, False, None, False, True, True]),
        died=[False] * 3 + [True] * 3,
    )
    cohort = loaded(frame)
    assert essence(cohort) == saved(frame)
    assert values(cohort, "lactate") == [2, 0.5, 6, 3]
    assert values(cohort, "dialysis") == [1, 0, 0, 1, 1]
    assert cohort.outcomes[0].events.tolist() == [0, 1]


@pytest.mark.parametrize("names", [["pH", "pH"], [7, 8.5], [None, ("a", "b")]])
def test_columns_with_repeated_names_or_without_text(names):
    frame = WIDE.set_axis([*KEYS, *names], axis="columns")
    assert sum(len(series.value) for series in loaded(frame).series.values()) == 11


@pytest.mark.parametrize(
    "outcomes",
    [
        pd.Series([True, False], pd.Index([12, 11], name="patient"), name="died"),
        pd.Series({11: 0, 12: 1}).rename_axis("patient"),
        pd.Series({"11": "alive", "12": "dead"}, name="status"),
        pd.DataFrame({"patient": [11, 12], "died": [0, 1]}),
    ],
)
def test_outcomes_join_by_patient(outcomes):
    assert loaded(WIDE, outcomes).outcomes[0].events.tolist() == [0, 1]


def test_row_numbers_are_not_taken_for_the_ids_of_outcomes():
    with pytest.raises(InputError, match="outcomes is indexed by what may be row numbers"):
        Source.from_frame(pd.Series([0, 1], name="died"), "outcomes")


@pytest.mark.parametrize("frame", [pd.DataFrame(), WIDE[:0], WIDE["pH"][:0]])
def test_an_empty_frame_is_refused(frame):
    with pytest.raises(InputError, match="readings is empty"):
        Source.from_frame(frame, "readings")


@pytest.mark.parametrize("name", ["a.xlsx", "a.zip", "a.csv.gz", "a.spmf"])
def test_its_name_does_not_choose_the_reader(name):
    assert essence(loaded(WIDE, name=name)) == saved(WIDE)


def test_the_notation_of_a_file_beside_it_does_not_apply():
    (file,) = sources({"outcomes.csv": "patient;died\n11;0\n12;1\n".encode("utf-16")})
    options = ReadOptions(encoding="utf-16", separator="semicolon")
    cohort = load([Source.from_frame(WIDE, "readings")], file, options)
    assert cohort.outcomes[0].events.tolist() == [0, 1]


def test_sources_are_imported_without_pandas():
    code = "import sys, icu_patterns.readers.formats.sources; sys.exit('pandas' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
