"""Which entries of a volume count, and the time that each one covers."""

import random
from itertools import accumulate

import numpy as np
import pandas as pd
import pytest

from icu_patterns.cohort.grid import Grid
from icu_patterns.cohort.slots import hours_in_stay, slot_values
from icu_patterns.readers.assembly.volumes.running_totals import only_rises
from icu_patterns.readers.formats import delimited
from tests.readers.reading import left_out, read, readings, refusal, role, table, values
from tests.twins import reading as twin

URINE = "patient,hours,Urine (mL)"


def spans(cohort, name="urine_output"):
    return cohort.series[name].spans.T.tolist()


def rates(cohort, name="urine_output"):
    grid = Grid(12, 48, periods=bool(cohort.period_hours))
    return slot_values(cohort, name, grid, "median", hours_in_stay(cohort, grid)).tolist()


@pytest.mark.parametrize("seed", range(30))
def test_entries_and_spans_are_the_twins(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(delimited, "BATCH_CHARACTERS", rng.choice([300, 10**6]))
    sizes = (0, 40, 40, 40, 90, 90, 12_000, -5, "leaked")
    rows = [
        (rng.choice("ABC"), rng.choice([0, 0.5, 2, 3, 8, 40]), rng.choice("LR"), rng.choice(sizes))
        for _ in range(70)
    ]
    if seed % 2:
        text = table("patient,hours,notes,Urine (mL)", rows)
    else:
        text = table("patient,hours,notes,value,variable", [(*row, "Urine") for row in rows])
    cohort = read(text)
    found = zip(readings(cohort, "urine_output"), spans(cohort), strict=True)
    assert ([(*row, start) for row, (start, _) in found], left_out(cohort)) == twin.volumes(
        rows, 5000
    )


@pytest.mark.parametrize(
    "times", [range(1, 49), range(0, 49, 4), (24, 48), (1, 3, 7, 15, 31, 48), (2.5, 9, 30, 48)]
)
def test_a_steady_rate_is_read_however_it_is_charted(times):
    gaps = np.diff(times, prepend=0)
    rows = [(who, at, 40 * gap) for who in range(9) for at, gap in zip(times, gaps, strict=True)]
    assert rates(read(table(URINE, rows))) == [[40] * 4] * 9


def test_a_daily_table_beside_instants_covers_its_days():
    cohort = read(
        {
            "fluids.csv": "patient,day,intake\n1,1,15000\n1,2,2400\n",
            "vitals.csv": "patient,hours,HR\n1,0.5,80\n1,47,90\n",
        }
    )
    assert rates(cohort, "fluid_intake") == [[625, 625, 100, 100]]


def test_a_variable_with_days_and_instants():
    cohort = read(
        {"a.csv": "patient,day,Urine\n1,1,960\n", "b.csv": "patient,hours,Urine\n1,30,240\n"},
        ids="shared",
    )
    assert spans(cohort) == [[0, 24], [24, 30]]


def test_a_first_entry_at_hour_24_has_a_days_limit():
    assert values(read("patient,hours,intake\n1,24,15000\n"), "fluid_intake") == [15000]


def test_a_numbered_hour_covers_itself_only_with_a_row_for_every_hour():
    rows = [(1, 1, 40), (1, 2, 40), (1, 3, ""), (1, 4, 40)]
    assert spans(read(table(URINE, rows)))[-1] == [3, 4]
    assert spans(read(table(URINE, rows[:2] + rows[3:])))[-1] == [2, 4]
    assert spans(read("id,Urine_H1,Urine_H2,Urine_H3,Urine_H4\n1,40,40,,40\n"))[-1] == [3, 4]


def test_a_missing_code_does_not_dilute_the_next_entry():
    cohort = read("patient,hours,Drain (mL)\n1,4,80\n1,8,-999\n1,12,80\n")
    assert spans(cohort, "Drain (mL)") == [[0, 4], [8, 12]]
    assert values(read("patient,hours,Drain (mL)\n1,4,80\n1,8,nil\n"), "Drain (mL)") == [80, 0]


@pytest.mark.parametrize(
    ("header", "last", "kind", "given"),
    [
        ("Fluid bolus (mL)", 0, "amount", True),
        ("Transfusion", 0, "amount", True),
        ("Colloid", 250, "amount", True),
        ("Colloid", 0, "amount", False),
        ("Platelets (mL)", 250, "amount", True),
        ("Intake", 250, "amount", False),
        ("Blood loss (mL)", 250, "amount", False),
        ("chest_drain_ml", 250, "amount", False),
        ("NG aspirate (L)", 1, "amount", False),
        ("Tidal volume (mL)", 250, "level", False),
        ("Stroke volume (mL)", 250, "level", False),
        ("Cardiac output (L)", 5, "level", False),
        ("Drain (mL/h)", 5, "level", False),
    ],
)
def test_what_is_a_volume_and_what_is_given(header, last, kind, given):
    (series,) = read(f"patient,hours,{header}\n1,2,500\n1,30,{last}\n").series.values()
    assert (series.variable.kind, series.given) == (kind, given)


def test_a_bolus_stays_where_it_was_given():
    cohort = read("patient,hours,HR,Bolus (mL)\n1,0,80,600\n1,30,90,120\n1,47,90,\n")
    assert rates(cohort, "Bolus (mL)") == [[50, 0, 10, 0]]
    assert spans(read("patient,day,Bolus (mL)\n1,1,600\n"), "Bolus (mL)") == [[0, 24]]


def test_identical_rows_of_a_bare_day_are_added_up():
    assert values(read("patient,day,intake\n1,1,500\n1,1,500\n"), "fluid_intake") == [500, 500]
    timed = read("patient,day,time,intake\n1,1,08:00,500\n1,1,08:00,500\n")
    assert values(timed, "fluid_intake") == [500]


def test_identical_meds_rows_count_once():
    urine = (1, pd.Timestamp("2150-01-01 02:00"), "SUBJECT_FLUID_OUTPUT//226559//ml", 80.0)
    rows = [(1, pd.Timestamp("2150-01-01"), "ICU_ADMISSION//MICU", None), urine, urine]
    rows.append((1, pd.Timestamp("2100-01-01"), "MEDS_BIRTH", None))
    events = pd.DataFrame(rows, columns=["subject_id", "time", "code", "numeric_value"])
    assert values(read({"events.parquet": events.to_parquet()}), "urine_output") == [80]


def totals(every, restart):
    """40 mL/h for three days."""
    times = range(every, 73, every)
    return table(URINE, [(p, t, 40 * ((t - 1) % restart + 1)) for p in range(6) for t in times])


@pytest.mark.parametrize(("every", "restart"), [(1, 99), (12, 99), (1, 24), (6, 24)])
def test_a_running_total_is_a_question(every, restart):
    text = totals(every, restart)
    message = refusal(text)
    assert all(f'--role "Urine (mL)={use}"' in message for use in ("amount", "running-total"))
    assert rates(read(text, variables=role("Urine (mL)", "running-total"))) == [[40] * 4] * 6
    assert max(values(read(text, variables=role("Urine", "amount")), "urine_output")) >= 960


@pytest.mark.parametrize(("every", "restart"), [(1, 8), (2, 8), (4, 8), (1, 12), (4, 12), (6, 12)])
def test_a_total_that_restarts_each_shift_is_a_question(every, restart):
    text = totals(every, restart)
    assert "running total" in refusal(text)
    assert rates(read(text, variables=role("Urine (mL)", "running-total"))) == [[40] * 4] * 6


@pytest.mark.parametrize("every", [1, 2, 4, 6, 8])
def test_large_cohorts_do_not_restart_by_chance(every):
    rng = np.random.default_rng(0)
    patient, hours = np.repeat(np.arange(300), 20), np.tile(np.arange(1.0, 21) * every, 300)
    for zeros in (0, 0.5):
        volumes = rng.lognormal(4, 2, len(hours)) * (rng.random(len(hours)) > zeros)
        assert not only_rises(patient, hours, volumes)


@pytest.mark.parametrize(
    ("column", "end", "last"),
    [
        ("discharge", "2024-03-15 18:00", [48, 66]),
        ("discharge", "2024-03-15", [48, 72]),
        ("LOS (hours)", 44, [48, 66]),
        ("LOS", 2, [48, 72]),
    ],
)
def test_calendar_days_cover_only_the_stay(column, end, last):
    days = {13: 80, 14: 960, 15: 720}
    rows = [(1, "2024-03-13 22:00", end, f"2024-03-{day}", mL) for day, mL in days.items()]
    cohort = read(table(f"patient,admission,{column},date,Urine (mL)", rows))
    assert spans(cohort) == [[22, 24], [24, 48], last]
    np.testing.assert_equal(rates(cohort), [[np.nan, np.nan, 40, 40]])


def test_the_last_numbered_day_ends_with_the_stay():
    cohort = read("patient,day,LOS,Urine (mL)\n1,1,1.75,960\n1,2,1.75,720\n")
    assert rates(cohort) == [[40] * 4]


@pytest.mark.parametrize(
    ("header", "name", "rate"),
    [
        ("Hourly urine (mL)", "urine_output", 40),
        ("hourly_urine", "urine_output", 40),
        ("Urine per hour (mL)", "urine_output", 40),
        ("Urine last hour (mL)", "urine_output", 40),
        ("Hourly drain (mL)", "Hourly drain (mL)", 40),
        ("4-hourly urine (mL)", "4-hourly urine (mL)", 10),
    ],
)
def test_an_hourly_volume_is_a_rate(header, name, rate):
    cohort = read(table(f"patient,hours,{header}", [(1, at, 40) for at in range(4, 49, 4)]))
    assert (rates(cohort, name), cohort.series[name].variable.unit) == ([[rate] * 4], "mL/h")


def test_a_cumulative_balance_may_fall():
    name = "Cumulative balance (mL)"
    text = f"patient,day,{name}\n1,1,3000\n1,2,1000\n1,3,-200\n"
    assert "running total" in refusal(text)
    assert values(read(text, variables=role(name, "running-total")), name) == [3000, -2000, -1200]


def test_unclear_steps_of_a_running_total_are_left_out():
    text = table(URINE, [(1, 0, 100), (1, 2, 500), (1, 4, 490), (1, 6, 590), (1, 60, 3000)])
    cohort = read(text, variables=role("Urine", "running-total"))
    assert (values(cohort, "urine_output"), spans(cohort)) == ([400, 100], [[0, 2], [4, 6]])


def test_rare_transfusions_in_a_large_cohort_are_no_running_total():
    rng = np.random.default_rng(0)
    patient, hours = np.repeat(np.arange(40_000), 60), np.tile(np.arange(1.0, 61) * 2, 40_000)
    volumes = rng.choice([150.0, 300.0], len(hours)) * (rng.random(len(hours)) < 0.004)
    assert not only_rises(patient, hours, volumes)


def test_small_cohorts_do_not_rise_by_chance():
    rng = np.random.default_rng(0)
    for _ in range(3000):
        patients, entries, every = rng.integers(1, 7), rng.integers(2, 9), rng.choice([1, 8, 24])
        patient = np.repeat(np.arange(patients), entries)
        hours = np.tile(np.arange(1.0, entries + 1) * every, patients)
        assert not only_rises(patient, hours, rng.lognormal(4, 1, len(hours)))


def test_rising_is_told_as_the_twin_tells_it():
    rng, answers = random.Random(0), set()
    for _ in range(500):
        entries, falls = [], rng.choice([0, 0.03, 0.2])
        for patient in range(rng.randint(1, 5)):
            total = 0
            for at in accumulate(rng.choices([2, 6, 6, 6, 24], k=rng.randint(1, 14))):
                total = total * (rng.random() > falls) + rng.choice([0, 30, 200])
                entries.append((patient, at, total))
        answers.add(answer := only_rises(*np.array(entries, float).T))
        assert answer == twin.only_rises(entries)
    assert answers == {True, False}
