"""Wide tables with several columns of times that are numbers."""

import pytest

from tests.readers.reading import hours, read, table
from tests.twins.reading import filled_cells

VITALS, LABS = [0, 2, 4, 9], [1, 7, 12, 30]


def export(header):
    rows = [
        {"id": p, "HR": 80 + at * at, "Lactate": 1 + at % 4, "lab_time_min": 60 * lab}
        | dict.fromkeys(("hour", "vitals_hour", "HR time"), at)
        | dict.fromkeys(("lab_hour", "gas_hour", "Lactate time", "Q7 hour", "vent_hours"), lab)
        | {"Prothrombin time": 11 + lab % 4, "hospital_hour": at + 5 * p}
        for p in (1, 2, 3)
        for at, lab in zip(VITALS, LABS, strict=True)
    ]
    return table(header, [[row[name] for name in header.split(",")] for row in rows])


@pytest.mark.parametrize(
    "header",
    [
        "id,vitals_hour,HR,lab_hour,Lactate",
        "id,vitals_hour,HR,gas_hour,Lactate",
        "id,hour,HR,lab_time_min,Lactate",
        "id,hour,HR,Q7 hour,Lactate",
        "id,HR,HR time,Lactate,Lactate time",
        "id,HR,vitals_hour,Lactate,lab_hour",
        "id,vitals_hour,lab_hour,Lactate,HR",
    ],
)
def test_each_variable_goes_by_its_own_times(header):
    cohort = read(text := export(header))
    assert set(cohort.series) == {"heart_rate", "lactate"}
    assert (hours(cohort, "heart_rate"), hours(cohort, "lactate")) == (VITALS * 3, LABS * 3)
    assert cohort.ledger.used == cohort.ledger.filled == filled_cells(text)


def test_forms_on_rows_of_their_own():
    rows = [(p, at, 80 + at * at, "", "") for p in (1, 2) for at in VITALS]
    rows += [(p, "", "", at, 1 + at % 4) for p in (1, 2) for at in LABS]
    cohort = read(table("id,vitals_hour,HR,lab_hour,Lactate", rows))
    assert (hours(cohort, "heart_rate"), hours(cohort, "lactate")) == (VITALS * 2, LABS * 2)


@pytest.mark.parametrize("other", ["vent_hours", "Prothrombin time", "hospital_hour"])
def test_a_duration_a_test_or_the_same_time_from_another_zero_times_nothing(other):
    assert hours(read(export(f"id,hour,HR,{other},Lactate")), "lactate") == VITALS * 3
