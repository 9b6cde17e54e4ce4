"""The checks on the guess see all of a table, however it is sorted."""

import random
from datetime import datetime, timedelta

import pytest

from icu_patterns.readers.checks import pauses
from icu_patterns.readers.formats import delimited
from tests.readers.reading import answered, hours, question, read, table, values


@pytest.fixture(params=[2000, 10**6], ids=["batches", "whole"])
def _in_batches(request, monkeypatch):
    monkeypatch.setattr(delimited, "BATCH_CHARACTERS", request.param)
    monkeypatch.setattr(pauses, "_FIRST_ROWS", 40)


def sorted_by_kind(header, test, *kinds):
    rng = random.Random(1)
    rows = [
        (at % 10, at + 300 * number, test, round(rng.gauss(mean, mean / 40), 2), kind)
        for number, (kind, mean) in enumerate(kinds)
        for at in range(300)
    ]
    return table(f"patient,hours,test,value,{header}", rows)


@pytest.mark.usefixtures("_in_batches")
class TestSortedTables:
    def test_a_second_kind_under_an_unknown_header(self):
        text = sorted_by_kind("Q7", "Marker", ("P", 140), ("D", 60))
        cohort = answered(text, "Keep each “Q7” apart")
        assert [len(values(cohort, f"Marker ({kind})")) for kind in "PD"] == [300, 300]
        assert not cohort.traits

    def test_a_variable_that_only_later_patients_have(self):
        rows = [
            (p, at, 60 + at * at, (1 + at % 3) if p > 50 else "")
            for p in range(60)
            for at in range(9)
        ]
        assert len(values(read(table("id,hours,HR,Lactate", rows)), "lactate")) == 81

    @pytest.mark.parametrize("first", ["Blood", ""])
    def test_a_second_specimen(self, first):
        cohort = read(sorted_by_kind("specimen", "Sodium", (first, 140), ("Urine", 95)))
        assert [len(values(cohort, name)) for name in ("sodium", "urine Sodium")] == [300, 300]

    @pytest.mark.parametrize("first", ["mg/dL", ""])
    def test_a_second_unit(self, first):
        cohort = read(sorted_by_kind("Q7", "Creatinine", (first, 1), ("µmol/L", 88.4)))
        assert values(cohort, "creatinine") == pytest.approx([1] * 600, abs=0.1)

    @pytest.mark.parametrize("time", ["Date", "hours"])
    def test_a_late_second_person_with_one_id(self, time):
        def when(p, at):
            hour = at + 480 * (p == 40)
            return hour if time == "hours" else datetime(2031, 1, 13) + timedelta(hours=hour)

        rows = [
            (p % 40, 30 + p, when(p, at), 60 + (7 * p + at * at) % 47)
            for p in range(41)
            for at in range(0, 48, 6)
        ]
        asked = question(table(f"ID,Wiek,{time},HR", rows))
        assert "“0” has both 30 and 70 under “Wiek”" in str(asked)


@pytest.mark.parametrize("header", ["MRN,site,hours,HR", "MRN,Ort,hours,HR,age"])
def test_one_row_for_each_patient_sorted_by_site(header):
    rows = [(100 + p, f"S{p // 10}", p % 7, 60 + p, 20 + p) for p in range(60)]
    assert len(read(table(header, [row[: header.count(",") + 1] for row in rows]))) == 60


def dated(*days):
    return table("ID,Date,HR", [(1, f"{day} 08:00", 80 + n) for n, day in enumerate(days)])


def test_a_year_that_is_too_early_is_a_question_and_a_late_return_is_not():
    stay = ("2031-03-13", "2031-03-14", "2031-03-15")
    assert "run from 2030-03-12 to 2031-03-15" in str(question(dated("2030-03-12", *stay)))
    cohort = read(dated(*stay, "2032-03-15"))
    assert hours(cohort, "heart_rate")[:3] == [0, 24, 48]
    assert any("over 300 days apart" in own.cause for own in cohort.notices)
