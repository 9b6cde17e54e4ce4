"""One choice of adjusters, for every kind of pattern."""

import numpy as np
import pytest

import icu_patterns
from icu_patterns.errors import InputError
from icu_patterns.features.fuzzy.analysis.results import fuzzy_result
from icu_patterns.features.outcome_patterns.analysis.confirmed import confirmed_patterns
from icu_patterns.study.adjusters import adjusters_of
from icu_patterns.study.patterns.comparison import EVERYONE_ELSE, WITHOUT, comparison_groups
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.patterns.pattern_set import HIGHEST_ADJUSTED
from tests.features.key_findings.cohorts import SETTINGS, planted
from tests.twins import findings as twin

STUDY = planted(patients=400)
SMALL = SETTINGS.changed("search", support=0.1, abnormal_only=True, max_length=2).changed(
    "prediction", max_states=2, confirm=False
)
KINDS = {
    "crisp": lambda settings: mined(STUDY, settings).patterns,
    "fuzzy": lambda settings: fuzzy_result(STUDY, settings).levels[-1].maximal,
    "outcome": lambda settings: confirmed_patterns(STUDY, settings),
}


def test_the_default_is_age_and_the_severity_scores_that_were_not_left_out():
    assert adjusters_of(STUDY, SETTINGS).labels == ["age", "SOFA"]
    assert adjusters_of(STUDY, SETTINGS.changed("scope", excluded=["SOFA"])).labels == ["age"]
    assert adjusters_of(STUDY, SETTINGS.changed("adjustment", traits=["sofa"])).labels == ["SOFA"]
    assert adjusters_of(STUDY, SETTINGS.changed("adjustment", traits=[])) is None
    with pytest.raises(InputError, match=r"no fixed trait 'APACHE' .* age, SOFA, unit"):
        adjusters_of(STUDY, SETTINGS.changed("adjustment", traits=["APACHE"]))


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_pattern_shows_and_sorts_by_the_adjusted_ratio(kind):
    KINDS[kind](SMALL).ordered(HIGHEST_ADJUSTED)  # under other adjusters, which must not linger
    patterns = KINDS[kind](SMALL.changed("adjustment", traits=["age", "unit"]))
    age, unit = (STUDY.cohort.traits[name].values for name in ("age", "unit"))
    held, died = np.c_[age, unit == 1, unit == 2], STUDY.cohort.outcomes[0].codes
    order = patterns.ordered(HIGHEST_ADJUSTED)[:5]
    ratios = [record["adjusted_risk_ratio"] for record in patterns.records(order)]
    assert ratios == sorted(ratios, reverse=True)
    for index, ratio in zip(order.tolist(), ratios, strict=True):
        groups = patterns.matches(index).groups
        rows = groups.shown | groups.without
        assert ratio == pytest.approx(twin.poisson(groups.shown[rows], died[rows], held[rows])[0])
    assert patterns.matches(0).context.adjusters.labels == ["age", "unit"]
    plain = KINDS[kind](SMALL.changed("adjustment", traits=[]))
    assert HIGHEST_ADJUSTED not in plain.sort_keys()
    assert "adjusted_risk_ratio" not in plain.records([0])[0]


def test_other_adjusters_search_nothing_again():
    one, other = (mined(STUDY, SMALL.changed("adjustment", traits=[n])) for n in ("age", "unit"))
    assert one.patterns.base is other.patterns.base


def test_cuts_learnt_from_these_outcomes_give_no_adjusted_interval():
    (record,) = KINDS["crisp"](SMALL.changed("banding", method="entropy")).records([0])
    assert record["adjusted_risk_ratio"] > 0 and np.isnan(record["adjusted_risk_ratio_low"])


def test_mine_adjusts_when_it_is_asked_to():
    def first(**options):
        return icu_patterns.load("demo").mine(support=0.5, limit=1, **options).to_frame().iloc[0]

    assert "adjusted_risk_ratio" not in first() and "adjusted_risk_ratio" not in first(
        adjust="none"
    )
    one, both = first(adjust="age"), first(adjust=["age", "Burned area"])
    assert len({one.risk_ratio, one.adjusted_risk_ratio, both.adjusted_risk_ratio}) == 3


def test_each_comparison_group_holds_whom_its_name_says():
    patterns = KINDS["crisp"](SMALL.changed("search", or_worse=True))
    sentences = [[s.text for s in patterns.matches(at).states] for at in range(len(patterns))]
    matches = patterns.matches(sentences.index(["GCS very low", "GCS low or worse"]))
    table, groups = patterns.context.table, matches.groups
    lowest, others = (
        np.nanmin(table.values[table.names.index("gcs")], 1),
        comparison_groups(matches),
    )
    expected = {
        WITHOUT: groups.without,
        "Without the pattern, but GCS very low at some time": groups.without & (lowest < 9),
        "Without the pattern, but GCS low or worse at some time": groups.without & (lowest < 14),
        "Without the pattern, and GCS normal whenever measured": groups.without & (lowest >= 14),
        EVERYONE_ELSE: ~groups.shown,
    }
    np.testing.assert_equal(others, expected)
