"""SPSS, Stata and SAS files give what the same table gives as CSV."""

import io
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from icu_patterns.readers.formats import statistics
from tests.readers.reading import essence, hours, read, readings, refusal, values
from tests.readers.test_saved_forms import zipped
from tests.shared_data import case

WRITERS = {
    "sav": pyreadstat.write_sav,
    "zsav": lambda *args, **how: pyreadstat.write_sav(*args, compress=True, **how),
    "por": pyreadstat.write_por,
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
}
WHO = {"patient": [1.0, 1, 2, 2], "hours": [0.0, 6, 0, 6]}


@pytest.fixture
def saved(tmp_path):
    def save(ending, columns, **how):
        path = tmp_path / f"data.{ending}"
        WRITERS[ending](pd.DataFrame(columns), str(path), **how)
        return {path.name: path.read_bytes()}

    return save


@pytest.mark.parametrize("ending", WRITERS)
def test_numbers_text_and_dates(ending, saved):
    times = [datetime(2024, 3, 4, hour, 30) for hour in (8, 20, 9, 11)]
    columns = {"patient": ["007", "007", "8", "8"], "date": times, "ph": [7.33, np.nan, 7.4, 7.1]}
    as_csv = pd.DataFrame(columns).to_csv(index=False)
    assert essence(read(saved(ending, columns))) == essence(read(as_csv))


def test_the_spss_file_that_was_refused():
    cohort = read({"a.zip": zipped({"a.sav": case("spss.sav").read_bytes()})})
    assert readings(cohort, "heart_rate") == [
        ("1", 0, 80),
        ("1", 12, 92),
        ("2", 0, 80),
        ("2", 12, 92),
    ]


@pytest.mark.parametrize("ending", ["sav", "dta"])
def test_codes_become_labels_but_measurements_stay_numbers(ending, saved):
    columns = {"outcome": [1, 1, 2, 2], "sex": [2, 2, 1, 1], "gcs": [3, 15, 15, 99]}
    labels = {
        "outcome": {1: "Dead", 2: "Alive"},
        "sex": {1: "Male", 2: "Female"},
        "gcs": {3: "deep coma", 15: "awake", 99: "not recorded"},
    }
    cohort = read(saved(ending, WHO | columns, variable_value_labels=labels))
    sex = cohort.traits["sex"]
    assert cohort.outcomes[0].events.tolist() == [1, 0]
    assert [sex.categories[int(code)] for code in sex.values] == ["female", "male"]
    assert values(cohort, "gcs") == [3, 15, 15]


def test_declared_missing_values(saved):
    declared = {"crp": [88, {"lo": 900, "hi": 999}]}
    spss = saved("sav", WHO | {"crp": [5.0, 88, 950, 7]}, missing_ranges=declared)
    stata = saved("dta", WHO | {"crp": [5.0, "a", "b", 7]}, missing_user_values={"crp": ["a", "b"]})
    assert values(read(spss), "crp") == values(read(stata), "crp") == [5, 7]


@pytest.mark.parametrize("ending", ["sav", "dta", "xpt"])
def test_a_variables_label_gives_its_meaning_or_unit(ending, saved):
    columns = {"id": ["Müller"] * 2, "time": [0.0, 2], "v1": [80.0, 90], "creat": [30.0, 31]}
    labels = ["Number", "Days since admission", "Heart rate", "Creatinine (µmol/L)"]
    cohort = read(saved(ending, columns, column_labels=labels))
    assert readings(cohort, "heart_rate") == [("Müller", 0, 80), ("Müller", 48, 90)]
    assert values(cohort, "creatinine") == [0.3393, 0.3506]


@pytest.mark.parametrize(
    ("ending", "shown_as", "start", "hour"),
    [
        ("sav", "TIME8", 0, 3600),
        ("sav", "EDATE10", 1.39e10, 3600),
        ("dta", "%tcDDmonCCYY_HH:MM", 2e12, 3.6e6),
        ("dta", "%tcHH:MM", 0, 3.6e6),
        ("dta", "%tdDD/NN/CCYY", 23000, 1 / 24),
        ("xpt", "TIME8.", 0, 3600),
        ("xpt", "DATE9.", 23000, 1 / 24),
        ("xpt", "E8601DT19.", 2e9, 3600),
    ],
)
def test_the_display_format_tells_a_time(ending, shown_as, start, hour, saved):
    columns = {
        "id": [1.0] * 3,
        "time": start + hour * np.array([0.0, 24, 72]),
        "hr": [70.0, 80, 90],
    }
    cohort = read(saved(ending, columns, variable_format={"time": shown_as}))
    assert hours(cohort, "heart_rate") == [0, 24, 72]


def test_statas_single_precision_keeps_a_value_on_its_cut():
    file = io.BytesIO()
    pd.DataFrame(WHO | {"ph": np.float32([7.33] * 4)}).to_stata(file, write_index=False)
    assert read({"a.dta": file.getvalue()}).series["ph"].value.tolist() == [7.33] * 4


@pytest.mark.parametrize("ending", ["sav", "dta"])
def test_a_file_that_is_cut_short_is_refused_by_name(ending, saved):
    columns = {"patient": np.arange(900.0) // 9, "hours": np.arange(900.0) % 9, "hr": 80.0}
    ((name, data),) = saved(ending, columns).items()
    assert f"more {name} is damaged" in refusal({name: data, f"more {name}": data[:-2000]})


def test_a_file_that_crashes_the_library_is_refused():
    assert "damaged" in refusal({"a.sav": Path(__file__).with_name("damaged.sav").read_bytes()})


def test_a_sas_data_set():
    """The readstat command wrote this one, since pyreadstat cannot."""
    data = Path(__file__).with_name("synthetic.sas7bdat.gz").read_bytes()
    cohort = read({"a.sas7bdat.gz": data}, bad_outcome="1")
    assert readings(cohort, "creatinine")[:2] == [("Mü", 0, 0.3393), ("Mü", 1, 0.3506)]


def test_the_limit_of_cells(saved, monkeypatch):
    monkeypatch.setattr(statistics, "MAX_CELLS", 11)
    assert "limit of 11 cells" in refusal(saved("sav", WHO | {"hr": [70.0] * 4}))
