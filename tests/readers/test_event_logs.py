"""Files of events alone: a patient, a time and what happened."""

import numpy as np
import pytest

from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load
from tests.shared_data import shared

from .reading import accounted, hours, left_out, read, read_case, table


def test_each_kind_of_event_is_a_flag():
    kinds = {name: own.variable.kind for name, own in read_case("events_only.csv").series.items()}
    assert kinds == {"event: dialysis": "flag", "event: intubation": "flag"}


@pytest.mark.parametrize("header", ["event", "code", "type", "name", "action"])
def test_whatever_the_column_is_called(header):
    events = ("lactate", "dialysis", "lactate")
    rows = [(who, 6 * at, what, 3 * who + at) for who in range(9) for at, what in enumerate(events)]
    cohort = read(table(f"patient,hours,{header},seq", rows))
    assert list(cohort.series) == ["event: dialysis", "event: lactate"]
    assert hours(cohort, "event: lactate")[:2] == [0, 12]


def test_na_is_a_patient_only_among_lettered_ids():
    def ids(*names):
        return read(table("id,hours,HR", [(who, at, 80) for who in names for at in (0, 6)])).ids

    assert ids("LA", "MA", "NA", "OA", "Total") == ("LA", "MA", "NA", "OA")
    assert ids("1", "2", "NA") == ("1", "2")


def test_the_sepsis_log():
    cohort = accounted(load([Source.from_path(shared("sepsis_events"))]))
    flags = {name[10:]: own for name, own in cohort.series.items() if name.startswith("activity: ")}
    assert (len(cohort), "NA" in cohort.ids, len(flags)) == (1050, True, 16)
    assert sum(len(own.value) for own in flags.values()) == 15214
    assert len(np.unique(flags["IV Antibiotics"].patient)) == 823
    assert len(np.unique(flags["Admission IC"].patient)) == 110
    assert [name for name in cohort.series if ": " not in name] == ["lactate", "white_cells", "crp"]
    assert "diagnose" in cohort.traits and "free text" not in left_out(cohort)
