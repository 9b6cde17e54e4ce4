import re

import numpy as np
import pytest

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.display.pattern_tables import group_rows
from icu_patterns.display.sentences import who_counts
from icu_patterns.features.patterns.analysis.builder import build, choices
from icu_patterns.study.banding import learn_bands, recipes_of
from icu_patterns.study.cache import StudyData
from icu_patterns.study.context import context_of
from icu_patterns.study.patterns import crisp
from icu_patterns.study.patterns.crisp import band_notices, mined
from icu_patterns.study.patterns.drill_down import onsets
from icu_patterns.study.patterns.sequences import HIGHEST_RATIO
from icu_patterns.study.patterns.short_list import short_list
from icu_patterns.study.settings import Banding, Scope, Search, Settings
from mining.discretization import METHODS
from tests.making import KINDS, study_of

DAYS = Scope(slot_hours=24, window_hours=120)


@pytest.fixture(scope="module")
def demo():
    return StudyData(demo_cohort())


def by_hand(study, events, kind="anchored", scope=DAYS):
    context = context_of(study, scope, Banding())
    offered = {state.text: choice for choice, state in choices(context).items()}
    return build(context, [(position, offered[text]) for position, text in events], kind)


def test_early_deaths_do_not_make_a_late_pattern_look_protective():
    def stay(days, last_ph):
        return [("ph", 24 * day + 1, last_ph if day == 4 else 7.4) for day in range(days)]

    stays = [stay(2, 7.4)] * 60 + [stay(5, 7.3)] * 50 + [stay(5, 7.4)] * 50
    study = study_of(stays, died=[1] * 60 + ([1] * 10 + [0] * 40) * 2)
    # Even a pattern that anyone could show early is judged among those who lasted.
    findings = by_hand(study, [(0, "pH low")], "timed")
    assert findings.risks.ratio[0] == 1
    assert "leave out 60 (died: 60)" in who_counts(findings.context)


def test_normal_does_not_look_harmful_where_only_the_sick_are_measured():
    pulse = [("heart_rate", hours, 80 + hours % 7) for hours in (1, 119)]
    stays = [pulse] * 200 + [[*pulse, ("ph", 1, 7.4)]] * 100 + [[*pulse, ("ph", 1, 7.3)]] * 100
    died = [1] * 4 + [0] * 196 + [1] * 30 + [0] * 70 + [1] * 50 + [0] * 50
    findings = by_hand(study_of(stays, died), [(0, "pH normal")])
    assert findings.risks.ratio[0] == pytest.approx(0.6)
    assert list(group_rows(findings.matches(0))[-1].values())[:3] == ["Not assessable", 200, 4]


def test_an_unknown_outcome_is_not_survival():
    stays = [[("ph", 119, ph)] for ph in (7.3, 7.3, 7.3, 7.4, 7.4)]
    risks = by_hand(study_of(stays, [1, -1, -1, 1, 0]), [(4, "pH low")]).risks
    assert (risks.events_with[0], risks.patients_with[0], risks.ratio[0]) == (1, 1, 2)


def test_cuts_learnt_from_the_outcome_are_tested_only_on_other_patients(demo):
    settings = Settings(banding=Banding(method="entropy"), search=Search(support=0.5))
    assert np.isnan(mined(demo, settings).patterns.risks.adjusted_p).all()
    halved = mined(demo, settings.changed("banding", hold_out=True)).patterns
    assert np.isfinite(halved.risks.adjusted_p).all()
    tested, cohort = halved.context.outcomes.counted, demo_cohort()
    assert 150 < tested.sum() < 200
    cohort.outcomes[0].codes[tested] ^= 1
    again = mined(StudyData(cohort), settings.changed("banding", hold_out=True)).patterns
    assert again.context.bands == halved.context.bands


@pytest.mark.parametrize("kind", KINDS)
def test_the_drill_down_agrees_with_the_table_and_marks_real_matches(demo, kind):
    search = Search(kind=kind, support=0.1, abnormal_only=True, maxspan_hours=48)
    findings = mined(demo, Settings(search=search)).patterns
    table, bands = findings.context.table, findings.context.bands
    for index in np.random.default_rng(0).choice(len(findings.base), 15):
        matches = findings.matches(index)
        assert matches.groups.shown.sum() == findings.patients[index] == onsets(matches).sum()
        rows, risks = group_rows(matches), findings.risks
        assert [list(row.values())[1:3] for row in rows[:2]] == [
            [risks.patients_with[index], risks.events_with[index]],
            [risks.patients_without[index], risks.events_without[index]],
        ]
        assert sum(row["Patients"] for row in rows) == 363
        for event, state in enumerate(matches.states):
            variable, slots = table.names.index(state.variable), matches.slots[matches.groups.shown]
            banded = bands[variable].apply(table.values[variable])[matches.groups.shown]
            marked = banded[np.arange(len(slots)), slots[:, event, 0]]
            assert {bands[variable].name(band) for band in marked.tolist()} == {state.name}


def test_a_pattern_built_by_hand_reads_as_a_sentence_and_may_say_or_worse():
    stays = [[("ph", 1, ph), ("ph", 49, 7.4)] for ph in (7.1, 7.3, 7.33)]
    findings = by_hand(study_of(stays), [(1, "pH low or worse"), (3, "pH normal")], "timed")
    assert findings.patients.tolist() == [2]
    expected = "pH low or worse (under 7.33), then 2 days later pH normal (7.33 to 7.49)"
    assert findings.sentence(0) == expected


def test_the_opening_support_rises_past_a_great_many_patterns(demo, monkeypatch):
    monkeypatch.setattr(crisp, "PREVIEW_LIMIT", 2000)
    opening, chosen = (mined(demo, Settings(search=Search(support=own))) for own in ("auto", 0.2))
    assert opening.raised and opening.support > chosen.support == 0.2
    assert opening.patterns.base.frequent <= 2000 < chosen.patterns.base.frequent


def test_a_constant_variable_is_left_out_with_a_notice():
    study = study_of([[("ph", 1, ph), ("x", 1, 5)] for ph in (7.3, 7.4)])
    findings = mined(study, Settings()).patterns
    assert {state.variable for state in findings.states} == {"ph"}
    assert "of x: left out" in band_notices(findings.context)[0]


def test_searching_sorting_and_the_short_list(demo):
    findings = mined(demo, Settings(search=Search(support=0.3))).patterns
    base, terms = findings.base, findings.search_terms()
    states = [[findings.states[item] for _, item in base[index]] for index in range(len(base))]
    found = np.all([findings.events_in(terms[term]) for term in ("urine", "pH normal")], axis=0)
    assert found.tolist() == [
        any(s.label == "urine" for s in own) and any(s.text == "pH normal" for s in own)
        for own in states
    ]
    abnormal = [any(s.level for s in states[index]) for index in findings.ordered()]
    assert abnormal == sorted(abnormal, reverse=True) and abnormal[0] and not abnormal[-1]
    by_ratio = findings.risks.ratio[findings.ordered(HIGHEST_RATIO)]
    assert (np.diff(by_ratio) <= 0).all()
    chosen, covered = short_list(findings)
    assert covered == pytest.approx(
        np.any([findings.matches(i).groups.shown for i in chosen], 0).mean()
    )
    assert covered > 0.6


@pytest.mark.parametrize("method", list(METHODS))
def test_a_range_as_printed_holds_exactly_the_values_of_its_band(demo, method):
    context = context_of(demo, Scope(slot_hours=6, phases=()), Banding(method=method))
    tests = {"above": np.greater, "up to": np.less_equal, "under": np.less, "to": np.less_equal}
    for (variable, band, or_worse), state in choices(context).items():
        values, bands = context.table.values[variable], context.bands[variable]
        holds = ~np.isnan(values)
        for word, number in re.findall(r"(above|up to|under|to)? ?(−?[\d.]+)", state.range):
            holds &= tests.get(word, np.greater_equal)(values, float(number.replace("−", "-")))
        span = bands.or_worse(band) if or_worse else [band]
        assert (holds == np.isin(bands.apply(values), span)).all(), state
    learnt = learn_bands(recipes_of(demo, DAYS, Banding(method=method)), *as_learnt(demo))
    for exact, shown, values in zip(
        learnt,
        context_of(demo, DAYS, Banding(method=method)).bands,
        as_learnt(demo)[0],
        strict=True,
    ):
        assert (exact.apply(values) == shown.apply(values)).all()


def as_learnt(study):
    return context_of(study, DAYS, Banding()).table.values, study.cohort.outcomes[0].codes
