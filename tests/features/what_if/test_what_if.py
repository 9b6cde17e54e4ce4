import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import false_discovery_control, fisher_exact

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.cohort.model import Trait
from icu_patterns.errors import InputError
from icu_patterns.features.patterns.analysis.sensitivity import sensitivities
from icu_patterns.features.patterns.presentation import sensitivity_row
from icu_patterns.features.what_if.analysis.runs import Fate, difference
from icu_patterns.features.what_if.analysis.subgroups import subgroups
from icu_patterns.features.what_if.presentation import text as words
from icu_patterns.features.what_if.presentation.run_changes import changes
from icu_patterns.study.cache import StudyData
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.settings import Scope, Search, Settings
from icu_patterns.study.settings.crisp import EditedCuts
from icu_patterns.study.settings.scope import Filter
from tests.making import KINDS, study_of
from tests.twins import comparison as twin

ABNORMAL = Settings(search=Search(support=0.1, abnormal_only=True))
DAYS = Settings(scope=Scope(slot_hours=24, window_hours=48), search=Search(support=0.5))


@pytest.fixture(scope="module")
def demo():
    return StudyData(demo_cohort())


def with_cuts(settings, variable, *cuts, phase=""):
    edit = EditedCuts(variable=variable, cuts=cuts, phase=phase)
    return settings.but(banding=settings.banding.with_edit(edit))


def random_settings(random, kind):
    def pick(*options):
        return options[random.integers(len(options))]

    scope = Scope(
        variables=pick(("a", "b"), ("b", "a"), ("a",)),
        slot_hours=pick(12, 24),
        window_hours=pick(48, 72),
    )
    search = Search(
        support=pick(0.3, 0.5),
        kind=kind,
        abnormal_only=pick(False, False, True),
        maxspan_hours=pick(None, None, 24),
        max_length=pick(None, None, 2),
    )
    settings = Settings(scope=scope, search=search)
    return with_cuts(with_cuts(settings, "a", pick(-0.2, 0.3)), "b", 0)


def meaning(findings, item):
    return findings.states[item].variable, findings.states[item].level


def in_hours(run, index):
    base = run.patterns.base
    hours = 1 if base.kind == "order" else run.settings.scope.slot_hours
    return tuple(sorted((at * hours, meaning(run.patterns, item)) for at, item in base[index]))


def stays_in_hours(run):
    database, hours = run.patterns.database, run.settings.scope.slot_hours
    stays = [set() for _ in range(database.patients)]
    for item in range(database.items):
        for patient, slot in np.argwhere(database.flags(item)).tolist():
            stays[patient].add((slot * hours, meaning(run.patterns, item)))
    return stays


@pytest.mark.parametrize("kind", KINDS)
def test_every_fate_equals_the_twin(kind):
    random, seen = np.random.default_rng(KINDS.index(kind)), set()
    for _ in range(25):
        stays = [
            [(name, 24 * day + 1, random.normal()) for name in "ab" for day in range(3)]
            for _ in range(7)
        ]
        result = difference(study_of(stays), *(random_settings(random, kind) for _ in range(2)))
        assert result.pinned.count(Fate.MAXIMAL) == result.kept
        for fates, other in ((result.pinned, result.now.run), (result.now, result.pinned.run)):
            search, least = other.settings.search, math.ceil(Fraction(str(other.support)) * 7)
            span = search.maxspan_hours
            there = stays_in_hours(other), least, kind, span, search.max_length
            for index, fate in enumerate(map(Fate, fates.fate)):
                expected, patients = twin.fate(in_hours(fates.run, index), *there)
                assert expected == ("not frequent" if fate >= Fate.RARE else fate.name.lower())
                if fate != Fate.IMPOSSIBLE:
                    assert fates.share_there[index] == patients / 7
                seen.add(fate)
    assert seen == set(Fate)


def test_a_gap_of_one_day_is_the_same_pattern_in_slots_of_12_hours():
    study = study_of([[("pH", 1, 7.3), ("pH", 25, 7.1)]] * 3)
    result = difference(study, DAYS, DAYS.changed("scope", slot_hours=12))
    assert (result.kept, result.lost, result.gained) == (1, 0, 0)
    assert result.pinned.run.patterns.base[0] != result.now.run.patterns.base[0]


def test_a_pattern_that_grows_is_lost_but_said_to_be_still_frequent():
    study = study_of([[("pH", 1, 7.3), ("pH", 25, 7.1)]] * 2 + [[("pH", 1, 7.3)]] * 2)
    result = difference(study, DAYS.changed("search", support=1), DAYS)
    assert (result.kept, result.lost, result.gained) == (0, 1, 1)
    lost, gained = (words.fate_row(result, fates, 0) for fates in (result.pinned, result.now))
    assert (lost["Pinned"], lost["Now"]) == ("100.0%", "100.0%")
    assert lost["Why"].startswith("still frequent")
    assert gained["Why"] == "newly frequent"


def test_across_kinds_only_states_that_coincide_can_match(demo):
    result = difference(demo, ABNORMAL, ABNORMAL.changed("search", kind="order"))
    base = result.pinned.run.patterns.base
    one_step = base.sum_over_events(base.positions) == 0
    assert one_step.any()
    assert np.array_equal(result.pinned.fate != Fate.IMPOSSIBLE, one_step)


def test_an_empty_run_loses_everything(demo):
    result = difference(demo, ABNORMAL, ABNORMAL.changed("search", support=1))
    assert (result.kept, result.gained) == (0, 0)
    assert result.lost == result.pinned.count(Fate.RARE) > 0
    assert "Q" not in words.difference_finding(result, True)
    assert [trace.name for trace in words.move_on_plane(result).data if trace.name] == ["Pinned"]


def test_the_run_of_now_is_the_one_that_the_other_pages_show(demo):
    pinned = ABNORMAL.changed("search", support=0.3)
    result = difference(demo, pinned, now := pinned.changed("search", support="auto"))
    assert result.now.run.patterns is mined(demo, now).patterns
    assert changes(demo, result.pinned.run, result.now.run) == ["Support: 30% → 10%"]


@pytest.mark.parametrize(
    ("now", "said"),
    [
        (ABNORMAL, []),
        (with_cuts(ABNORMAL, "pH", 7.25, 7.3, 7.49, 7.59), ["Cut of pH: 7.33 → 7.3"]),
        (with_cuts(ABNORMAL, "pH", 7.3), ["Cuts of pH: 7.25, 7.33, 7.49, 7.59 → 7.3"]),
        (
            with_cuts(ABNORMAL, "pH", 7.2, 7.33, 7.49, 7.59, phase="resuscitation"),
            ["Cut of pH in resuscitation: 7.25 → 7.2"],
        ),
        (ABNORMAL.changed("banding", method="sax"), ["Discretization: Clinical ranges → SAX"]),
        (ABNORMAL.changed("scope", slot_hours=48), ["Slot: 1 day → 2 days"]),
        (ABNORMAL.changed("search", support=0.2), ["Support: 10% → 20%"]),
        (
            ABNORMAL.changed("scope", variables=("pH", "urine", "bicarbonate", "base excess")),
            ["Dropped fluid intake and fluid balance"],
        ),
        (
            ABNORMAL.changed("scope", filters=(Filter(trait="age", minimum=60),)),
            ["Patients: all → Age ≥ 60 years"],
        ),
    ],
)
def test_each_change_is_put_in_words(demo, now, said):
    result = difference(demo, ABNORMAL, now)
    assert changes(demo, result.pinned.run, result.now.run) == said


def test_subgroups_count_assessable_patients_and_agree_with_scipy(demo):
    split = subgroups(demo, ABNORMAL, "burned_area", 40)
    large, p = demo.cohort.traits["burned_area"].values >= 40, []
    for index in range(len(split.patterns.base)):
        own = split.patterns.matches(index).groups
        table = [[(who & g).sum() for who in (own.shown, own.without)] for g in (large, ~large)]
        assert split.rates.patients_with[index] == sum(table[0])
        p.append(fisher_exact(table).pvalue)
    assert split.rates.adjusted_p == pytest.approx(false_discovery_control(p))
    assert 0 < split.differing < len(p)


def test_being_measured_less_or_having_no_trait_makes_no_difference_between_subgroups():
    stays = [[("pH", 1, 7.3)]] * 40 + [[("other", 1, 1.0)]] * 20 + [[("pH", 1, 7.4)]] * 5
    sex = Trait("sex", "Sex", np.repeat([0, 1, np.nan], [30, 30, 5]), categories=("F", "M"))
    study = study_of(stays, traits={"sex": sex}, stay_hours=np.full(65, 72.0))
    split = subgroups(study, DAYS.changed("scope", variables=("pH",)), "sex", 1)
    assert (split.patients, split.unknown, split.differing) == ((30, 30), 5, 0)
    row = words.subgroup_row(split, 0)
    assert (row["Sex: M"], row["Sex: F"]) == ("100% of 10", "100% of 30")


def test_a_split_that_leaves_a_subgroup_empty_is_refused(demo):
    with pytest.raises(InputError, match="No patient who lasted the window has Age ≥ 200 years"):
        subgroups(demo, ABNORMAL, "age", 200)


def test_survival_agrees_with_mining_under_the_other_discretization(demo):
    findings = mined(demo, ABNORMAL).patterns
    fates = difference(demo, ABNORMAL, ABNORMAL.changed("banding", method="percentiles")).pinned
    assert 0 < fates.count(Fate.RARE) < len(findings.base)
    for index in range(0, len(findings.base), 4):
        results = {s.banding.method: s for s in sensitivities(demo, ABNORMAL, findings, index, 0.1)}
        own = results["percentiles"]
        assert "clinical" not in results
        assert own.frequent == (fates.fate[index] <= Fate.ABSORBED), findings.sentence(index)
        assert own.patterns.patients[0] / 363 == fates.share_there[index]
        assert own.shared <= min(own.patterns.patients[0], findings.patients[index])


def test_a_state_is_read_as_the_furthest_band_on_its_side_and_never_on_the_other():
    values = [7.1] * 5 + [7.4] * 5
    study = study_of([[("pH", 1, value)] for value in values], died=[1] * 5 + [0] * 5)
    settings = DAYS.changed("search", abnormal_only=True)
    findings = mined(study, settings).patterns
    rows = [sensitivity_row(s, 5) for s in sensitivities(study, settings, findings, 0, 0.5)]
    entropy = next(row for row in rows if row["Discretization"] == "Entropy")
    assert findings.sentence(0).startswith("pH very low")
    assert (entropy["Read as"], entropy["Same patients"]) == ("pH low (under 7.25)", "100%")
    assert not any("high" in row["Read as"] for row in rows)


def test_the_outcome_over_time_is_headed_by_the_subgroups_rates(demo):
    died = demo.cohort.outcomes[0].events == 1
    large = demo.cohort.traits["burned_area"].values >= 40
    assert words.subgroup_outcomes_finding(subgroups(demo, ABNORMAL, "burned_area", 40)) == (
        f"The rate of death is {died[large].mean():.0%} with Burned area ≥ 40%, and "
        f"{died[~large].mean():.0%} with Burned area < 40%."
    )
