"""Findings in a second cohort, in two groups, and in one model."""

import numpy as np
import pytest
import statsmodels.api as sm

from icu_patterns.display.terminal import blocks_text
from icu_patterns.features.chapters import Request
from icu_patterns.features.key_findings.analysis.replication import (
    Verdict,
    judged,
    ratios_by_group,
    replication,
)
from icu_patterns.features.key_findings.analysis.search import key_findings
from icu_patterns.features.key_findings.report import (
    describe_findings,
    findings_rows,
    second_cohort_notices,
)
from icu_patterns.study.patterns.adjusted import RiskEstimate, in_one_model
from icu_patterns.study.patterns.pattern_set import Rate
from tests.features.key_findings.cohorts import SETTINGS, planted
from tests.twins import findings as twin

STUDY = planted()
FOUND = key_findings(STUDY, SETTINGS)


def verdicts(second):
    rows = findings_rows(STUDY, SETTINGS, second)
    return [(row["verdict"], row["replicated"]) for row in rows]


def test_each_of_the_four_verdicts():
    yes, no = ("replicated", True), ("not replicated", False)
    assert verdicts(planted(1)) == [yes, yes]
    assert verdicts(planted(1, 1500, coma=-2, fever=0)) == [no, no]
    assert verdicts(planted(1, 25)) == [("too few to tell", None)] * 2
    assert verdicts(planted(1, without=["gcs"])) == [("not measurable", None), yes]


def test_a_finding_keeps_its_learnt_cuts_and_is_adjusted_in_the_second_cohort():
    found = key_findings(STUDY, SETTINGS.changed("banding", method="mean-sd"))
    second, (variable, band) = planted(1, unmeasured=0), found.bits.thresholds[found.events(0)[0]]
    assert (found.variables(0), found.patterns[0].timing) == (["gcs"], "end")
    second.cohort.series["gcs"].value[:] = np.maximum(second.cohort.series["gcs"].value - 2, 3)
    shown = second.cohort.series["gcs"].value[3::4] < found.context.bands[variable].cuts[band]
    age, sofa = (second.cohort.traits[name].values for name in ("age", "SOFA"))
    held, died = np.c_[age, np.nan_to_num(sofa), np.isnan(sofa)], second.cohort.outcomes[0].codes
    own = replication(second, STUDY, found).retests[0].estimate
    assert own.shown.patients == shown.sum()
    assert [own.ratio, own.low, own.high] == pytest.approx(twin.poisson(shown, died, held)[:3])


def test_namesakes_who_are_alike_in_a_findings_one_variable_still_count():
    first, second = planted(unmeasured=0), planted(1, unmeasured=0)
    for study in (first, second):
        gcs = study.cohort.series["gcs"].value
        gcs[gcs >= 9] = 15
    result = replication(second, first, key_findings(first, SETTINGS))
    own = result.retests[0].estimate
    assert own.shown.patients + own.other.patients == 700


def test_learning_again_leaves_out_what_the_second_cohort_lacks():
    second = planted(1, without=["gcs", "SOFA"])
    for settings in (SETTINGS, SETTINGS.changed("adjustment", traits=["SOFA", "age"])):
        result = replication(second, STUDY, key_findings(STUDY, settings))
        again = key_findings(STUDY, result.on_shared_only(STUDY, settings))
        assert result.is_incomplete and not replication(second, STUDY, again).is_incomplete
        assert (again.variables(0), again.context.adjusters.labels) == (["temperature"], ["age"])


def test_an_adjuster_that_the_second_cohort_lacks_is_named():
    blocks = describe_findings(Request(STUDY, SETTINGS, second=planted(1, without=["SOFA"]))).blocks
    text = " ".join(blocks_text(blocks, "").split())
    assert "The second cohort lacks SOFA, so its ratios are not adjusted" in text
    assert "Both findings replicate" in text


def test_a_command_is_told_how_to_learn_again_on_what_both_have():
    second = planted(1, without=["gcs", "SOFA"])
    cures = second_cohort_notices(STUDY, SETTINGS, second)[-1].cures
    assert [own.option for own in cures] == [
        ' (--variables "lactate,temperature,lactate_clearance")',
        ' (--adjust "age")',
    ]
    again = SETTINGS.changed("scope", variables=cures[0].value.split(","))
    again = again.changed("adjustment", traits=[cures[1].value])
    assert [row["replicated"] for row in findings_rows(STUDY, again, second)] == [True]
    assert second_cohort_notices(STUDY, again, second) == []


@pytest.mark.parametrize(
    ("first", "shown", "other", "interval", "verdict"),
    [
        (2, (30, 100), (20, 100), (0.9, 2.5), Verdict.TOO_FEW),
        (3, (30, 100), (20, 100), (0.9, 2.5), Verdict.NOT_REPLICATED),
        (0.5, (10, 100), (30, 100), (0.2, 0.7), Verdict.REPLICATED),
        (0.5, (30, 100), (10, 100), (1.5, 6.0), Verdict.NOT_REPLICATED),
        (2, (1, 1), (20, 100), (3.4, 7.4), Verdict.TOO_FEW),
        (2, (20, 100), (0, 100), (np.nan, np.nan), Verdict.REPLICATED),
        (2, (0, 100), (20, 100), (np.nan, np.nan), Verdict.NOT_REPLICATED),
        (2, (0, 10), (20, 500), (np.nan, np.nan), Verdict.TOO_FEW),
        (2, (0, 0), (0, 0), (np.nan, np.nan), Verdict.NOT_MEASURABLE),
    ],
)
def test_the_verdict_follows_the_interval(first, shown, other, interval, verdict):
    second = RiskEstimate(Rate(*shown), Rate(*other), np.prod(interval) ** 0.5, *interval, *[0] * 4)
    assert judged(second._replace(ratio=first), second).verdict == verdict


def test_two_groups_are_tested_as_by_an_interaction_in_statsmodels():
    first = np.arange(2400) % 2 == 0
    found = key_findings(planted(2, 2400, coma=np.where(first, 3, 0.5)), SETTINGS)
    result, context = ratios_by_group(found, first, ~first), found.context
    coma = next(at for at in range(len(found)) if found.variables(at) == ["gcs"])
    groups = found.matches(coma).groups
    terms = np.c_[groups.shown, np.ones(2400), context.covariates[:, :2]]
    unknown = context.covariates[:, 2]  # all in the first group
    design, rows = np.c_[terms * first[:, None], terms, unknown], groups.assessable
    model = sm.GLM(context.outcomes.had_event[rows] * 1.0, design[rows], sm.families.Poisson())
    assert result.p[coma] == pytest.approx(model.fit(cov_type="HC0").pvalues[0], rel=1e-3)
    assert result.corrected_p[coma] < 0.001


def test_groups_drawn_at_random_differ_as_often_as_the_test_allows():
    halves = np.random.default_rng(0).random((200, 700)) < 0.5
    assert 0.02 < np.mean([ratios_by_group(FOUND, own, ~own).p < 0.05 for own in halves]) < 0.08


def test_a_tiny_group_gets_no_ratio_and_no_test():
    few = np.arange(700) < 12
    result = ratios_by_group(FOUND, few, ~few)
    assert np.isnan([*result.corrected_p, result.estimates[0][0].ratio]).all()
    assert result.estimates[1][0].ratio > 1


def test_findings_together_are_one_poisson_model():
    coma, fever = (FOUND.matches(index).groups for index in range(2))
    assert fever.assessable.all()
    held, died = np.c_[FOUND.context.covariates, ~coma.assessable], FOUND.context.outcomes.had_event
    together = in_one_model([(FOUND, 0), (FOUND, 1)])
    for own, one, other in zip(together, (coma, fever), (fever, coma), strict=True):
        expected = twin.poisson(one.shown, died, np.c_[held, other.shown])
        assert [own.ratio, own.low, own.high] == pytest.approx(expected[:3])


def test_a_finding_beside_itself_has_no_ratio_of_its_own():
    ratios = [own.ratio for own in in_one_model([(FOUND, 0), (FOUND, 0), (FOUND, 1)])]
    assert np.isnan(ratios).tolist() == [True, True, False]
