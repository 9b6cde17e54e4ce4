"""Files of events alone: a patient, a time and what happened."""

import numpy as np
import pytest

from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load
from icu_patterns.study.cache import StudyData
from icu_patterns.study.outcomes import usable_outcomes
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.settings import Scope, Settings
from icu_patterns.study.slotting import slot_table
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


@pytest.fixture(scope="module")
def ward():
    """All register, every second one gets antibiotics, and those go to the ICU a day later."""
    rows = []
    for who in range(40):
        rows += [(who, 0, "registration", ""), (who, 20, "round", ""), (who, 30, "round", "")]
        rows += [(who, 1 + who % 9, "lactate", 1 + who % 3)]
        rows += [(who, 3, "antibiotics", ""), (who, 27, "ICU", "")] * (who % 2)
    return StudyData(read(table("patient,hours,event,lactate", rows)))


def test_a_log_opens_with_fine_slots_and_the_events_that_tell_patients_apart(ward):
    found = slot_table(ward, Scope(window_hours=48))
    assert found.grid.slot_hours == 4
    assert [own.label for own in found.variables] == ["lactate", "antibiotics", "ICU", "round"]
    assert ward.cohort.series["event: lactate"].variable.label == "event: lactate"


def test_patterns_hold_only_what_happened(ward):
    scope = Scope(variables=("antibiotics", "ICU"), window_hours=48)
    patterns = mined(ward, Settings(scope=scope)).patterns
    assert [patterns.sentence(at) for at in range(len(patterns))] == [
        "antibiotics, then 1 day later ICU"
    ]


def test_an_event_can_be_the_outcome(ward):
    scope = Scope(outcome="ICU", window_hours=24)
    assert usable_outcomes(ward, scope).codes.tolist() == [0, 1] * 20
    assert "event: ICU" not in slot_table(ward, scope).names
