"""Files whose times count back from an event."""

import numpy as np
import pytest

from icu_patterns.display.charts import time_axis
from icu_patterns.display.scope import scope_sentence
from icu_patterns.errors import InputError
from icu_patterns.features.data.analysis.inventory import inventory
from icu_patterns.readers.loading import load
from icu_patterns.study.cache import StudyData
from icu_patterns.study.event_logs import whereabouts
from icu_patterns.study.outcomes import outcome_choices, usable_outcomes
from icu_patterns.study.selection import select
from icu_patterns.study.settings import Scope
from icu_patterns.study.settings.scope import DefinitionFilter
from icu_patterns.study.slotting import slot_table
from icu_patterns.study.units import slot_name

from .reading import accounted, answered, hours, left_out, read, sources, table, values

TIMES = (-24, -18, -12, -6, 0)


def in_rows(header="hours", times=TIMES, typed=lambda at: at):
    rows = [(who, typed(at), 100 + at, who % 2) for who in range(1, 5) for at in times]
    return table(f"patient,{header},HR,died", rows)


def in_headers(form, times=TIMES):
    header = ",".join(["patient", *(form(at) for at in times), "died"])
    return table(header, [(who, *(100 + at for at in times), who % 2) for who in range(1, 5)])


def slots(cohort, **scope):
    found = slot_table(StudyData(cohort), Scope(**scope))
    names = [slot_name(found.grid, slot) for slot in range(found.grid.slots)]
    return dict(zip(names, found.values[0][0].tolist(), strict=True))


FORMS = {
    "numbers": in_rows(),
    "minutes": in_rows("minutes", typed=lambda at: 60 * at),
    "true minus signs": in_rows(typed=lambda at: str(at).replace("-", "−")),
    "durations": in_rows("time", typed=lambda at: f"{at}h"),
    "named after the event": in_rows("hours_to_onset"),
    "counted down": in_rows("Hours before sepsis", typed=abs),
    "counted down to a death": in_rows("hours to death", typed=abs),
    "HR_-24h": in_headers("HR_{}h".format),
    "HR (-24 h)": in_headers("HR ({} h)".format),
    "HR_T-24": in_headers("HR_T{}".format),
    "HR-24h": in_headers(lambda at: f"HR-{-at}h"),
    "HR -24": in_headers("HR {}".format),
    "-24h HR": in_headers("{}h HR".format),
    "HR_minus24h": in_headers(lambda at: f"HR_{at}h".replace("-", "minus")),
    "HR 24h before": in_headers(lambda at: f"HR {-at}h before"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_way_to_count_back_gives_one_cohort(form):
    cohort = read(FORMS[form])
    assert (cohort.countdown_hours, cohort.time_zero, left_out(cohort)) == (24, "the event", {})
    assert hours(cohort, "heart_rate") == [0, 6, 12, 18, 24] * 4
    assert values(cohort, "heart_rate") == [76, 82, 88, 94, 100] * 4
    assert usable_outcomes(StudyData(cohort), Scope()).codes.tolist() == [1, 0, 1, 0]


def test_slots_axes_and_the_scope_are_worded_from_the_event():
    cohort = read(in_rows())
    assert slots(cohort) == {
        "−24 to −18 h": 76,
        "−18 to −12 h": 82,
        "−12 to −6 h": 88,
        "−6 to 0 h": 97,
    }
    study, scope = StudyData(cohort), Scope(window_hours=12, slot_hours=6)
    assert slots(cohort, window_hours=12, slot_hours=6) == {"−12 to −6 h": 88, "−6 to 0 h": 97}
    assert scope_sentence(study, scope) == (
        "The window is the 12 h leading up to the event, in 2 slots of 6 h. It leaves out the "
        "earlier readings of 4 patients."
    )
    assert inventory(study, slot_table(study, scope).grid).by_reason == {"before the window": 8}
    axis = time_axis(slot_table(study, scope).grid)
    assert (axis["title"]["text"], axis["ticktext"]) == ("Hours from the event", ["−12", "−6", "0"])


@pytest.mark.parametrize("days", [(-3, -2, -1), (-2, -1, 0)])
def test_days_keep_the_numbers_that_the_file_gave_them(days):
    expected = {f"day {day}".replace("-", "−"): 100 + day for day in days}
    for files in (in_rows("day", days), in_headers("HR_D{}".format, days)):
        assert slots(read(files)) == expected


def test_one_long_record_does_not_stretch_the_window():
    assert slots(read(in_rows() + "1,-500,60,1\n")) == slots(read(in_rows()))


def test_a_shorter_window_equals_a_file_of_only_those_hours():
    rng = np.random.default_rng(0)
    rows = [
        (who, at, *rng.integers(60, 120, 2), "x" * (rng.random() < 0.3))
        for who in range(20)
        for at in range(-48, 1, 2)
    ]
    header, scope = "patient,hours,HR,urine,suction", Scope(window_hours=12, slot_hours=4)
    whole, last = (
        slot_table(StudyData(read(table(header, own))), scope).values
        for own in (rows, [row for row in rows if row[1] >= -12])
    )
    assert len(whole) == 3 and not np.isnan(whole).any()
    np.testing.assert_array_equal(whole, last)


def test_a_records_first_volume_covers_no_time_before_the_record():
    rows = [(1, -24, 90), (1, -12, 600), (1, 0, 600), (2, -6, 90), (2, 0, 300)]
    assert read(table("patient,hours,urine", rows)).series["urine_output"].spans.T.tolist() == [
        [0, 12],
        [12, 24],
        [18, 24],
    ]


def test_a_filter_looks_at_the_last_hours():
    rows = [(who, at, 50 if (at > -12) == who else 80) for who in (0, 1) for at in range(-24, 1)]
    study = StudyData(read(table("patient,hours,MAP", rows)))
    selection = select(study, (DefinitionFilter(definition="hypotension", within_hours=6),))
    assert selection.patients.tolist() == [1]
    assert selection.exclusions[0].condition.endswith("in the last 6 h")


def test_a_limited_load_keeps_the_last_hours():
    cohort = accounted(load(sources(in_rows()), window_hours=12))
    assert values(cohort, "heart_rate") == [88, 94, 100] * 4


def test_results_from_before_the_admission_make_no_countdown():
    cohort = read(in_rows(times=(-6, -3, -1, 0, 12, 24)))
    assert (cohort.countdown_hours, left_out(cohort)) == (None, {"before admission": 12})
    assert read(in_headers("HR_D-{}".format, (1, 2, 3))).countdown_hours is None


def test_times_on_both_sides_but_mostly_before_are_asked_about():
    files = in_rows(times=(*TIMES, 6))
    assert left_out(answered(files, "An event: use what precedes")) == {"after the event": 4}
    assert left_out(answered(files, "The admission: use what follows")) == {"before admission": 16}


def test_dates_count_back_from_a_chosen_column():
    rows = [(1, f"2024-03-{day} 08:00", 80, "2024-03-15 08:00") for day in (13, 14, 15)]
    cohort = read(table("patient,time,HR,onset", rows), time_zero="onset")
    assert (cohort.countdown_hours, hours(cohort, "heart_rate")) == (48, [0, 24, 48])


def test_a_definition_is_no_outcome_and_a_yes_no_column_is_suggested():
    rows = [(who, at, 60, who % 2) for who in range(1, 5) for at in range(-24, 1)]
    study = StudyData(read(table("patient,hours,MAP,arrest", rows)))
    assert outcome_choices(study.cohort) == {}
    with pytest.raises(InputError, match="nothing follows the window"):
        usable_outcomes(study, Scope(outcome="hypotension"))
    for name in (None, "arrest"):
        with pytest.raises(InputError, match="If arrest is the outcome"):
            usable_outcomes(study, Scope(outcome=name))
    assert whereabouts(study.cohort) == "follow-up"
