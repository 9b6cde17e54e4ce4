"""Who counts, and who is compared with whom, for every kind of pattern."""

from itertools import product

import numpy as np
import pytest

from icu_patterns.cohort.model import Cohort, Outcome, Trait
from icu_patterns.display.pattern_cards import card
from icu_patterns.display.pattern_tables import group_rows
from icu_patterns.display.sentences import who_counts
from icu_patterns.features.discretization.analysis.summaries import banded
from icu_patterns.features.discretization.presentation.text import bands_finding
from icu_patterns.features.fuzzy.analysis.results import fuzzy_result
from icu_patterns.features.outcome_patterns.analysis.confirmed import (
    ConfirmationStatus,
    confirmed_patterns,
)
from icu_patterns.features.outcome_patterns.analysis.spec import prediction_spec
from icu_patterns.features.what_if.analysis.subgroups import subgroups
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load
from icu_patterns.study.cache import StudyData
from icu_patterns.study.giveaways import giveaways, leaving_out
from icu_patterns.study.outcomes import outcomes_of
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.settings import Banding, Scope, Search, Settings
from icu_patterns.study.slotting import variables_of
from tests.making import KINDS, study_of
from tests.shared_data import shared
from tests.study.test_patterns import by_hand
from tests.twins import crisp as twin

TWO_DAYS = Scope(slot_hours=12, window_hours=48)
ROUNDS = (3, 15, 27, 39)


@pytest.fixture(scope="module")
def set_a():
    data, outcomes = (shared(f"physionet2012/{n}") for n in ("set-a.tar.gz", "Outcomes-a.txt"))
    return StudyData(load([Source.from_path(data)], Source.from_path(outcomes)))


def counts(matches):
    return {row["Group"]: tuple(row.values())[1:3] for row in group_rows(matches)}


def index_of(findings, start):
    return next(i for i in range(len(findings.base)) if findings.sentence(i).startswith(start))


@pytest.mark.parametrize(
    ("or_worse", "start", "groups", "ratio"),
    [
        (False, "GCS low (9 to under 14 points)", [(1967, 238), (1282, 112), (687, 199)], 1.385),
        (True, "GCS low or worse (under 14 points)", [(2654, 437), (1282, 112)], 1.885),
    ],
)
def test_a_low_gcs_is_harmful_in_set_a(set_a, or_worse, start, groups, ratio):
    search = Search(support=0.5 if or_worse else 0.05, abnormal_only=True, max_length=1)
    settings = Settings(scope=Scope(variables=("GCS",)), search=search.but(or_worse=or_worse))
    findings = mined(set_a, settings).patterns
    index = index_of(findings, start)
    assert list(counts(findings.matches(index)).values())[:-1] == groups
    assert findings.risks.ratio[index] == pytest.approx(ratio, abs=5e-4)


def test_ventilation_has_a_comparison_group_in_set_a(set_a):
    scope = Scope(variables=("MechVent",))
    findings = by_hand(set_a, [(0, "ventilation yes")], "timed", scope)
    assert list(counts(findings.matches(0)).values()) == [(2529, 395), (1471, 159), (0, 0)]


def test_a_fuzzy_low_gcs_is_harmful_in_set_a(set_a):
    settings = Settings(scope=Scope(variables=("GCS",)))
    findings = fuzzy_result(set_a, settings).levels[-1].large
    singles = np.flatnonzero(findings.base.lengths == 1)
    assert len(singles) == 2 and (findings.risks.low[singles] > 1).all()


def graded_study(**fields):
    """Deaths rise with every step down in GCS, but most of them are in coma."""
    scores, deaths = (15, 12, 4), (10, 20, 80)
    stays = [[("gcs", hours, score) for hours in ROUNDS] for score in scores for _ in range(100)]
    died = [int(n < dead) for dead in deaths for n in range(100)]
    return study_of(stays, died, **fields)


def test_nobody_who_has_it_worse_is_without_a_pattern_of_any_kind():
    study, expected = graded_study(), [(100, 20), (100, 10), (100, 80), (0, 0)]
    settings = Settings(scope=TWO_DAYS, search=Search(max_length=1))
    settings = settings.changed("fuzzy", max_length=1)
    for findings in (
        mined(study, settings).patterns,
        by_hand(study, [(0, "GCS low")], "timed", TWO_DAYS),
        fuzzy_result(study, settings).levels[-1].large,
    ):
        index = index_of(findings, "GCS low")
        assert list(counts(findings.matches(index)).values()) == expected
        assert findings.risks.ratio[index] == 2
    groups = banded(study, TWO_DAYS, Banding(), "gcs").groups()
    assert groups.without.sum(axis=1).tolist() == [200, 100, 200]
    assert (
        "against 15% of those never very low"
        in bands_finding(banded(study, TWO_DAYS, Banding(), "gcs"))[0]
    )

    result = confirmed_patterns(study, settings)
    named = {result.found.states[f.pattern[0].state].text: f for f in result.found.findings}
    index = result.found.findings.index(named["GCS low"])
    assert named["GCS low"].label == 0  # against everyone, it goes with survival
    assert result.statuses[index] == ConfirmationStatus.MEASUREMENT
    assert list(counts(result.found.matches(index, False)).values()) == expected


def test_a_subgroup_in_coma_is_not_said_to_have_less_low_gcs():
    ward = Trait("ward", "Ward", np.tile([0.0, 1], 150), categories=("A", "B"))
    ward.values[200:] = 1
    settings = Settings(scope=TWO_DAYS, search=Search(max_length=1))
    split = subgroups(graded_study(traits={"ward": ward}), settings, "ward", 1)
    assert split.rates.ratio[index_of(split.patterns, "GCS low")] == 1


@pytest.mark.parametrize("kind", KINDS)
def test_the_groups_equal_their_definition(kind):
    random = np.random.default_rng(0)
    lactates = np.array([1, 3, 6, np.nan])  # normal, high, very high, unmeasured
    bands = random.integers(4, size=(60, 4))
    stays = [
        [("lactate", at, x) for at, x in zip(ROUNDS, lactates[row], strict=True) if x == x]
        for row in bands
    ]
    search = Search(kind=kind, support=0.05, maxspan_hours=24)
    findings = mined(study_of(stays), Settings(scope=TWO_DAYS, search=search)).patterns
    groups = findings.groups(np.arange(len(findings.base)))
    for patient, row in enumerate(bands):
        shown = twin.shown({(at, b) for at, b in enumerate(row) if b < 3}, kind, 2)
        for index, pattern in enumerate(findings.base):

            def shows(versions, pattern=pattern, shown=shown):
                events = ([(at, other) for other in versions[band]] for at, band in pattern)
                return any(version in shown for version in product(*events))

            with_, worse = pattern in shown, shows([[0], [1, 2], [2]])
            assert groups.shown[index, patient] == with_
            assert groups.worse[index, patient] == (worse and not with_)
            assert groups.without[index, patient] == (shows([[0, 1, 2]] * 3) and not worse)


def test_a_pattern_that_everyone_shows_has_no_p_value():
    study = study_of([[("ph", 47, 7.3)], [("ph", 47, 7.31)]] * 3, died=[0, 1] * 3)
    html = card(by_hand(study, [(0, "pH low")], "timed", TWO_DAYS), 0)
    assert "nobody to compare with" in html and "p =" not in html


@pytest.mark.parametrize(
    ("stay", "onset", "last", "counts"),
    [
        (41, np.nan, 39, False),  # died in the last slot
        (48, np.nan, 47, False),
        (49, np.nan, 2, True),
        (90, 48, 47, False),
        (90, 49, 47, True),
        (np.nan, np.nan, 36, True),
        (np.nan, np.nan, 35, False),
        (np.nan, 40, 39, False),
    ],
)
def test_a_patient_counts_if_still_there_and_free_of_the_outcome_at_the_windows_end(
    stay, onset, last, counts
):
    series = study_of([[("ph", last, 7.4)]]).cohort.series
    outcome = Outcome("died", ("survived", "died"), np.ones(1, np.int8), 1, np.array([onset]))
    cohort = Cohort("test", ("a",), series, (outcome,), stay_hours=np.array([stay]))
    assert outcomes_of(StudyData(cohort), TWO_DAYS).counted.tolist() == [counts]


def test_each_person_counts_with_their_first_stay_that_lasts():
    fields = {"person": np.array([0, 0, 0, 1], np.int32), "stay_order": np.array([3, 2, 1, 0])}
    study = study_of(
        [[("ph", 1, 7.3)]] * 4, [1, 0, 0, 0], stay_hours=np.array([60.0, 60, 9, 60]), **fields
    )
    outcomes = outcomes_of(study, TWO_DAYS)
    assert outcomes.counted.tolist() == [False, True, False, True]
    assert (outcomes.left_early, outcomes.later_stays) == ((1, 0), 1)
    text = who_counts(mined(study, Settings(scope=TWO_DAYS)).patterns.context)
    assert "Only each person's first stay counts, which leaves out 1 later stay" in text


def null_cohort(random, stays_each, early_deaths):
    """The outcome is drawn apart from the readings, and a person's stays are alike."""
    people = 120 if stays_each == 1 else 60 if stays_each == 2 else 30
    died = random.random(people) < 0.35
    ends = np.full(people, 100.0)
    if early_deaths:
        ends[died] = random.uniform(20, 100, died.sum())
    own = random.normal(size=(people, 2, 1)) + random.normal(size=(people, 2, 4))
    stays = []
    for person in np.repeat(np.arange(people), stays_each):
        ph, lactate = own[person] + 0.1 * random.normal(size=(2, 4))
        stay = [("ph", at, 7.38 + 0.05 * x) for at, x in zip(ROUNDS, ph, strict=True)]
        stay += [
            ("lactate", at, np.exp(0.6 + 0.5 * x)) for at, x in zip(ROUNDS, lactate, strict=True)
        ]
        stay = [reading for reading in stay if reading[1] < ends[person] - 2]
        stays.append(
            stay + [("lactate", ends[person] - 1, 9)] * bool(died[person] and early_deaths)
        )
    person = np.repeat(np.arange(people, dtype=np.int32), stays_each)
    return study_of(stays, died[person], person=person, stay_hours=ends[person])


@pytest.mark.parametrize(
    ("stays_each", "early_deaths"), [(1, False), (2, False), (10, False), (1, True), (2, True)]
)
@pytest.mark.slow
def test_an_unrelated_outcome_seldom_gives_a_finding(stays_each, early_deaths):
    random, findings = np.random.default_rng([stays_each, early_deaths]), {False: 0, True: 0}
    for _ in range(400):
        study = null_cohort(random, stays_each, early_deaths)
        for or_worse in findings:
            search = Search(support=0.1, abnormal_only=True, or_worse=or_worse)
            risks = mined(study, Settings(scope=TWO_DAYS, search=search)).patterns.risks
            findings[or_worse] += bool((risks.adjusted_p < 0.05).any())
    print(findings)
    assert max(findings.values()) <= 0.08 * 400


@pytest.mark.parametrize("leak", ["a value", "being measured", "a score", None])
def test_a_column_that_predicts_almost_perfectly_is_named_and_can_be_left_out(leak):
    random = np.random.default_rng(0)
    died = np.arange(80) < 25
    stays = [[("ph", at, random.normal(7.4 - 0.03 * dead, 0.05)) for at in ROUNDS] for dead in died]
    for stay, dead in zip(stays, died, strict=True):
        if leak != "being measured" or not dead:
            stay.append(("x", 39, random.normal(9 * (dead and leak == "a value"))))
    score = random.normal(9 * (died & (leak == "a score")))
    study = study_of(
        stays, died, traits={"sofa": Trait("sofa", "SOFA", score, severity_score=True)}
    )
    expected = {None: [], "a score": ["sofa"]}.get(leak, ["x"])
    assert [found.name for found in giveaways(study, TWO_DAYS)] == expected
    for name, chosen in product(expected, (None, ("pH", "x"))):
        after = leaving_out(study, Settings(scope=TWO_DAYS.but(variables=chosen)), name)
        for scope in (after.scope, prediction_spec(study, after).scope):
            assert name not in variables_of(study, scope) and not giveaways(study, scope)
