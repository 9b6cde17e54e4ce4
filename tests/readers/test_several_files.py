"""Files and sheets that overlap, or that each number their own patients."""

import random
import re
from collections import Counter

import pytest

from icu_patterns.readers.assembly.placed import COPY
from icu_patterns.readers.formats import delimited
from tests.readers.reading import left_out, read, readings, refusal, text_of, values, workbook

LONG = ["patient", "hours", "variable", "value"]
WIDE = ["patient", "hours", "HR"]


@pytest.mark.parametrize("seed", range(12))
def test_a_volume_counts_as_often_as_the_file_that_has_it_most(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(delimited, "BATCH_CHARACTERS", rng.choice([150, 10**6]))
    entries = [(id_, at, volume) for id_ in "AB" for at in (0, 24) for volume in (50, 80)]
    exports = {name: rng.choices(entries, k=20) for name in "abc"}
    header = ["patient", "day", "variable", "value"]  # rows of a bare day may repeat
    tables = {
        name: [header, *([id_, at // 24 + 1, "Urine (mL)", volume] for id_, at, volume in rows)]
        for name, rows in exports.items()
    }
    files = {f"{name}.csv": text_of(rows) for name, rows in tables.items()}
    cohort = read(files if seed % 3 else {"a.xlsx": workbook(**tables)}, ids="shared")
    expected = Counter(exports["a"]) | Counter(exports["b"]) | Counter(exports["c"])
    assert Counter(readings(cohort, "urine_output")) == expected
    assert left_out(cohort) == {COPY: 60 - expected.total()}


def test_overlapping_exports_need_no_setting():
    header = "ID,Date,Urine,HR\n"
    cohort = read(
        {
            "march.csv": f"{header}1,30/03/2021,900,80\n1,31/03/2021,800,81\n",
            "april.csv": f"{header}1,31/03/2021,800,81\n1,01/04/2021,800,82\n",
        }
    )
    assert (values(cohort, "urine_output"), left_out(cohort)) == ([900, 800, 800], {COPY: 1})


def ward(times, rate, header=WIDE):
    return [header, *([id_, at, rate + id_] for id_ in (1, 2) for at in times)]


@pytest.mark.parametrize(
    ("east", "west"),
    [
        (ward([0, 6], 80), ward([0, 6], 100)),
        (ward([0.5, 7, 9], 80), ward([1.5, 8], 100)),
        [ward([f"2021-0{m}-13", f"2021-0{m}-14"], 80, ["ID", "Date", "HR"]) for m in (3, 4)],
        [[["ID", "HR_D1", "HR_D2"], [1, rate, rate], [2, rate, rate]] for rate in (80, 90)],
    ],
)
def test_ids_that_start_again_are_not_joined_unasked(east, west):
    csvs = {"East.csv": text_of(east), "West.csv": text_of(west)}
    for files in csvs, {"a.xlsx": workbook(East=east, West=west)}:
        assert re.search("East.* and .*West.* both have a patient “1”", refusal(files))
        assert read(files, ids="per-file").ids == ("1/East", "1/West", "2/East", "2/West")
        assert read(files, ids="shared").ids == ("1", "2")


def test_a_workbook_per_ward_keeps_its_own_outcomes():
    files = {
        f"{name}.xlsx": workbook(Obs=ward([0, 6], rate), People=[["patient", "died"], [1, died]])
        for name, rate, died in (("East", 80, 0), ("West", 100, 1))
    }
    assert "--ids" in refusal(files)
    assert read(files, ids="per-file").outcomes[0].events.tolist() == [0, 1, -1, -1]


@pytest.mark.parametrize("other", [ward([12, 18], 90), ward([0, 6], 20, [*WIDE[:2], "RR"])])
def test_later_hours_and_other_variables_are_the_same_patients(other):
    assert read({"a.csv": text_of(ward([0, 6], 80)), "b.csv": text_of(other)}).ids == ("1", "2")


def test_hospital_numbers_are_the_same_patients():
    files = {f"{at}.csv": text_of([WIDE, [804217, at, 80], [804217, at + 6, 90]]) for at in (0, 2)}
    assert read(files).ids == ("804217",)
