"""Exports that hold several forms, as REDCap's do."""

import pytest

from icu_patterns.readers.options import ReadOptions
from icu_patterns.readers.survey import survey
from tests.readers.reading import hours, read, readings, sources, table
from tests.twins.reading import filled_cells


def at(hour):
    return f"2031-03-14 {hour:02}:00"


def side_by_side(header):
    rows = [
        {"id": p, "HR": 80 + h * h, "Lactate": 1 + h % 4, "Entered at": at(h + 1)}
        | {"Line date": f"2031-03-1{3 + h // 9}"}
        | dict.fromkeys(("Vitals time", "HR time"), at(h))
        | dict.fromkeys(("Lab time", "Lactate time"), at(h + 2))
        for p in (1, 2)
        for h in (0, 3, 9)
    ]
    return table(header, [[row[name] for name in header.split(",")] for row in rows])


@pytest.mark.parametrize(
    "header", ["id,Vitals time,HR,Lab time,Lactate", "id,HR,HR time,Lactate,Lactate time"]
)
def test_each_variable_goes_by_its_own_times(header):
    cohort = read(text := side_by_side(header))
    assert hours(cohort, "heart_rate") == [0, 3, 9] * 2
    assert hours(cohort, "lactate") == [2, 5, 11] * 2
    assert cohort.ledger.used == cohort.ledger.filled == filled_cells(text)
    (preview,) = survey(sources(text), ReadOptions()).previews
    assert sorted(preview.uses.values()) == ["patient", "time", "time", "variable", "variable"]


def test_one_column_of_times_holds_if_it_is_chosen_or_the_other_is_no_time_of_charting():
    chosen = read(side_by_side("id,Vitals time,HR,Lab time,Lactate"), time_column="Lab time")
    others = (f"id,Vitals time,HR,{other},Lactate" for other in ("Entered at", "Line date"))
    for cohort in chosen, *map(read, map(side_by_side, others)):
        assert hours(cohort, "heart_rate") == hours(cohort, "lactate") == [0, 3, 9] * 2


def test_repeating_instruments():
    header = "record_id,redcap_repeat_instrument,comorb___1,died,outcome_complete"
    rows = [
        row
        for p in (1, 2)
        for row in (
            (p, "", 0, p - 1, 2, "", "", "", ""),
            *((p, "vitals", "", "", "", at(h), 80 + h * h, "", "") for h in (0, 3, 9)),
            *((p, "labs", "", "", "", "", "", at(h), 9 - h / 2) for h in (1, 8)),
        )
    ]
    cohort = read(table(f"{header},vs_datetime,hr,lab_datetime,lactate", rows))
    assert readings(cohort, "lactate")[:2] == [("1", 1, 8.5), ("1", 8, 5)]
    assert hours(cohort, "heart_rate") == [0, 3, 9] * 2
    assert [own.name for own in cohort.outcomes] == ["died"]
    assert list(cohort.traits) == ["comorb___1"]
    assert not any(own.lost for own in cohort.left_out)


def test_events_that_count_hours_and_an_outcome_that_is_asked():
    events = ("baseline_arm_1", "6_hours_arm_1", "24_hours_arm_1")
    rows = [(p, event, 80 + n * n, p - 1) for p in (1, 2) for n, event in enumerate(events)]
    cohort = read(table("record_id,redcap_event_name,hr,Did the patient die?", rows))
    assert hours(cohort, "heart_rate") == [0, 6, 24] * 2
    assert cohort.outcomes[0].events.tolist() == [0, 1]


def test_a_database_clients_last_lines_are_no_patients():
    text = table("id,hours,variable,value", [(1, 0, "HR", 80), (1, 6, "HR", 90)])
    cohort = read(f"{text}\n(2 rows affected)\n\nCompletion time: 2031-01-05T10:11:12\n")
    assert not (cohort.ledger.patients or any(own.lost for own in cohort.left_out))


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_exports_joined_end_to_end(mark):
    parts = [mark + table("id,hours,HR", [(p, 0, 80), (p, 6, 90)]) for p in (1, 2)]
    cohort = read("".join(parts))
    assert (cohort.ids, cohort.left_out, cohort.ledger.patients) == (("1", "2"), (), ())


def test_ids_that_differ_by_leading_zeros_are_pointed_out():
    cohort = read(table("id,hours,HR", [("007", 0, 80), ("7", 6, 90)]))
    assert any("leading zeros" in own.cause for own in cohort.notices)
