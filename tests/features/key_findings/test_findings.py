"""What is tried, what is picked, and how it is said."""

import numpy as np
import pytest

from evaluation.families import unpacked
from icu_patterns.cohort.catalogue import lookup
from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.cohort.grid import Grid
from icu_patterns.display.terminal import blocks_text
from icu_patterns.errors import InputError
from icu_patterns.features.chapters import Request
from icu_patterns.features.key_findings.analysis.candidates import candidates
from icu_patterns.features.key_findings.analysis.patterns import ShortPatterns
from icu_patterns.features.key_findings.analysis.search import key_findings, obstacle
from icu_patterns.features.key_findings.analysis.timings import PAIRED, SINGLE, Timing
from icu_patterns.features.key_findings.presentation.forest import forest_plot
from icu_patterns.features.key_findings.presentation.rows import finding_rows
from icu_patterns.features.key_findings.report import describe_findings, findings_rows
from icu_patterns.study.cache import StudyData
from icu_patterns.study.disclosure import disclosure_of
from icu_patterns.study.patterns.spoken import spoken
from icu_patterns.study.settings import Settings
from icu_patterns.study.settings.scope import Filter
from icu_patterns.study.states import with_range
from tests.features.key_findings.cohorts import SETTINGS, planted
from tests.making import study_of
from tests.twins import findings as twin

STUDY = planted()
COMA = "coma (GCS under 9) at 36–48 h"
FEVER = "fever (temperature above 38.4 °C) within the first 48 h"


def slot_sets(flags):
    return [set(np.flatnonzero(own).tolist()) for own in flags.T]


@pytest.mark.parametrize("name", SINGLE + PAIRED)
@pytest.mark.parametrize("window", [6, 12, 18, 27, 30, 48])
def test_a_timing_holds_as_defined_and_marks_slots_that_show_it(name, window):
    timing = Timing(name, grid := Grid(6, window))
    first, second = np.random.default_rng(window).random((2, grid.slots, 200)) < 0.5
    second = second if name in PAIRED else first
    size = grid.slots, window // 6
    pairs = zip(slot_sets(first), slot_sets(second), strict=True)
    expected = [twin.occurs(name, *own, *size) for own in pairs]
    if not timing.is_possible:
        assert name in ("late", "end") or not any(expected)
        return
    assert timing.holds(first, second).tolist() == expected
    for patient, spans in enumerate(timing.slots_in(first, second)):
        marked = [set(range(start, end + 1)) - {-1} for start, end in spans]
        assert all(
            flags[list(own), patient].all()
            for own, flags in zip(marked, (first, second), strict=False)
        )
        marked = marked if name in PAIRED else [set().union(*marked)] * 2
        assert twin.occurs(name, *marked, *size) == expected[patient]


@pytest.mark.parametrize(
    ("name", "grid", "words"),
    [
        ("late", Grid(12, 48), "A on day 2"),
        ("late", Grid(24, 120), "A during days 3–5"),
        ("late", Grid(6, 24), "A during hours 12–24"),
        ("end", Grid(48, 120), "A on day 5"),
        ("sustained", Grid(12, 48), "A for 24 h or more"),
        ("sustained", Grid(24, 144), "A for 3 days or more"),
        ("both_halves", Grid(12, 48), "A on both day 1 and day 2"),
        ("together", Grid(24, 120), "A and B on the same day"),
        ("together", Grid(12, 48), "A and B in the same 12 h"),
        ("then", Grid(12, 48), "A, then later B"),
        ("late", Grid(1, 4, True, True), "A in slots 2–3"),
    ],
)
def test_a_timing_names_its_hours(name, grid, words):
    assert Timing(name, grid).sentence("A", "B") == words


@pytest.mark.parametrize(
    ("name", "band", "words"),
    [
        ("urine_output", 1, "oliguria (urine under 35 mL/h)"),
        ("heart_rate", 1, "low heart rate (under 70 bpm)"),
        ("fio2", 1, "high FiO2 (above 0.5)"),
        ("mechanical_ventilation", 1, "ventilation"),
    ],
)
def test_a_state_is_spoken_with_its_threshold(name, band, words):
    variable = lookup(name).variable
    assert with_range(spoken(variable, variable.clinical, band), True) == words


def test_a_clinical_term_is_not_used_for_other_cuts():
    edits = [{"variable": "gcs", "cuts": (8.5, 12)}]
    settings = SETTINGS.changed("banding", method="custom", edits=edits)
    assert key_findings(STUDY, settings).sentence(0) == "GCS under 8.5 at 36–48 h"


def test_the_candidates_are_every_common_pattern_once():
    found = key_findings(STUDY, SETTINGS)
    bits, patients = found.bits, len(STUDY.cohort)
    shown, measured = (
        [slot_sets(own) for own in unpacked(source, patients)]
        for source in (bits.shown, bits.measured)
    )
    expected = set()
    for a, b in np.ndindex(len(shown), len(shown)):
        one, other = (found.context.table.names[bits.thresholds[own][0]] for own in (a, b))
        apart = one != other and {one, other} != {"lactate", "lactate_clearance"}
        for name in SINGLE if a == b else PAIRED * apart:
            with_, compared = (
                [twin.occurs(name, *own, 4, 4) for own in zip(side[a], side[b], strict=True)]
                for side in (shown, measured)
            )
            if min(sum(with_), sum(compared) - sum(with_)) >= 21:  # 3% of 700
                expected.add(tuple(with_))
    pool = candidates(bits, found.context)
    assert sorted(map(tuple, unpacked(pool.sets, patients).tolist())) == sorted(expected)


def test_the_planted_findings_come_back_with_the_figures_of_statsmodels():
    rows, found = findings_rows(STUDY, SETTINGS), key_findings(STUDY, SETTINGS)
    assert [row["pattern"] for row in rows] == [COMA, FEVER]
    last = found.context.table.values[found.context.table.names.index("gcs")][:, -1]
    age, sofa = (STUDY.cohort.traits[name].values for name in ("age", "SOFA"))
    known, died = ~np.isnan(last), STUDY.cohort.outcomes[0].codes == 1
    held = np.c_[age, np.nan_to_num(sofa), np.isnan(sofa)]
    expected = twin.poisson(last[known] < 9, died[known], held[known])
    names = "adjusted_risk_ratio", "low", "high", "risk_difference"
    assert [rows[0][name] for name in names] == pytest.approx(expected[:4])
    assert (rows[0]["patients"], rows[0]["variables"]) == ((last < 9).sum(), ["gcs"])
    assert rows[0]["replicated"] is None


def test_a_family_holds_the_candidates_that_share_half_of_the_patients():
    found = key_findings(STUDY, SETTINGS)
    pool = candidates(found.bits, found.context)
    everything = ShortPatterns(found.context, found.states, found.bits, pool.patterns, 1)
    sets = everything.groups(np.arange(len(everything))).shown
    for index, row in enumerate(findings_rows(STUDY, SETTINGS)):
        own, (family, members) = found.matches(index).groups.shown, found.family(index)
        alike = np.flatnonzero(2 * (sets & own).sum(axis=1) >= (sets | own).sum(axis=1))
        words = {found.sentence(index), *map(family.sentence, members)}
        assert words == set(map(everything.sentence, alike))
        assert row["similar"] == len(alike) - 1 > 0


def test_those_who_do_not_count_have_no_say():
    study, older = planted(), SETTINGS.changed("scope", filters=[Filter(trait="age", minimum=40)])
    expected = findings_rows(STUDY, older)
    study.cohort.outcomes[0].codes[study.cohort.traits["age"].values < 40] = -1
    assert expected
    for row, other in zip(findings_rows(study, SETTINGS), expected, strict=True):
        assert row | {"variables": None} == pytest.approx(other | {"variables": None})


def test_a_perfect_predictor_is_said_as_exactly_as_it_can_be_and_has_no_ratio():
    stays = [[("gcs", 6, 15), ("gcs", 42, 15 - 9 * died)] for died in [0, 1] * 50]
    finding, blocks = describe_findings(Request(study_of(stays, [0, 1] * 50), SETTINGS))
    assert finding == "Coma at 36–48 h goes with a higher risk of death."
    assert "almost perfectly" in blocks[0].text and "no event without it" in blocks_text(blocks, "")


def test_cuts_learnt_from_the_outcome_are_searched_in_the_other_half():
    found = key_findings(STUDY, SETTINGS.changed("banding", method="entropy"))
    assert found.context.held_out and found.counted.sum() == 350
    assert found.variables(0) == ["gcs"]


def test_the_demos_burn_shock_is_its_first_finding():
    found = key_findings(StudyData(demo_cohort()), Settings())
    assert found.variables(0) == ["urine_output", "bicarbonate"]
    assert found.sentence(0).startswith("oliguria")
    # The cuts of the first two days are higher, and have no part in this finding.
    assert found.sentence(1) == "high crystalloid (above 3.3 mL/kg/h) during days 3–5"


def test_too_few_events_are_named_with_how_many_it_would_take():
    study = planted(patients=50)
    events = int((study.cohort.outcomes[0].codes == 1).sum())
    reason = obstacle(study, SETTINGS)
    assert f"at least 20 patients with the outcome “died”, and there are {events} among" in reason
    assert f"about {10 * -(-100 // events)} patients" in reason
    assert findings_rows(study, SETTINGS) == []
    assert describe_findings(Request(study, SETTINGS)).finding.startswith("There are too few")
    with pytest.raises(InputError, match="too few events"):
        key_findings(study, SETTINGS)


def test_no_outcome_and_no_link_are_both_said_plainly():
    study = study_of([[("gcs", 6, 15), ("gcs", 42, 8)]] * 30)
    assert "no outcome" in describe_findings(Request(study, SETTINGS)).finding
    finding = describe_findings(Request(planted(coma=0, fever=0), SETTINGS)).finding
    assert finding == "No pattern clearly goes with death, beyond age and SOFA."


def test_the_plot_and_the_headline_give_the_figures_of_the_rows():
    rows, found = findings_rows(STUDY, SETTINGS), key_findings(STUDY, SETTINGS)
    points = forest_plot(finding_rows(found)).data[1]
    assert list(points.x) == [row["adjusted_risk_ratio"] for row in rows]
    assert points.x + points.error_x.array == pytest.approx([row["high"] for row in rows])
    assert describe_findings(Request(STUDY, SETTINGS)).finding == (
        f"Coma at 36–48 h goes with {points.x[0]:.1f} times the risk of death, beyond age and SOFA."
    )


def test_a_report_withholds_a_ratio_that_rests_on_a_small_group():
    (coma, fever) = findings_rows(STUDY, SETTINGS)
    settings = SETTINGS.but(min_group=coma["patients"] - coma["events"] + 1)
    finding, blocks = describe_findings(Request(STUDY, settings, disclosure_of(STUDY, settings)))
    text = blocks_text(blocks, "")
    assert f"{fever['adjusted_risk_ratio']:.1f} times" in finding and "Coma" not in finding
    assert "Coma" in blocks[1].rows[-1]["Finding"] and "Such findings come last" in text
    assert f"{fever['low']:.2f}" in text and f"{coma['adjusted_risk_ratio']:.2f}" not in text
    assert blocks[0].figure.layout.meta["smallest_group"] >= settings.min_group


@pytest.mark.parametrize("summary", ["median", "greatest"])
def test_the_plot_itself_says_which_reading_a_sentence_is_true_of(summary):
    found = key_findings(STUDY, SETTINGS.changed("scope", summary=summary))
    words = [own.text for own in forest_plot(finding_rows(found)).layout.annotations]
    assert f"Readings count by their {summary} value in each 12 h" in words


def test_a_window_of_one_day_is_the_first_day():
    assert Timing("ever", Grid(24, 24)).sentence("fever", "") == "fever within the first day"
