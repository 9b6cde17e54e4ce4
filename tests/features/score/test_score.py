"""Learning a score, testing it, and what is said about it."""

import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from icu_patterns.cohort.model import Trait
from icu_patterns.errors import InputError
from icu_patterns.features.chapters import Request
from icu_patterns.features.score.analysis import baselines as slow
from icu_patterns.features.score.analysis.learning import learn, learnt_score
from icu_patterns.features.score.analysis.risk_table import totals_table
from icu_patterns.features.score.analysis.spec import baseline_spec, score_spec
from icu_patterns.features.score.analysis.testing import FULL_MODEL, SCORE, score_test
from icu_patterns.features.score.presentation import tables, text
from icu_patterns.features.score.presentation.card import printable_card
from icu_patterns.features.score.presentation.items import how_to_score, risk_rows
from icu_patterns.features.score.report import CHAPTERS, describe_score
from icu_patterns.study.cache import StudyData
from icu_patterns.study.disclosure import EXACT, Disclosure, disclosure_of
from icu_patterns.study.giveaways import giveaways
from icu_patterns.study.outcomes import usable_outcomes
from icu_patterns.study.settings import Settings
from tests.cli.running import run, run_json
from tests.features.report.studies import MARKUP
from tests.features.score.cohorts import planted, scored
from tests.making import study_of
from tests.shared_data import shared


@pytest.fixture(scope="module")
def study():
    return planted()


def names(score):
    return {item.measure.name for item in score.items}


def test_the_planted_items_are_found():
    _, score = scored(planted(2000), items=3)
    assert {item.rule for item in score.items} == {"age >= 70", "last gcs < 8", "last lactate >= 3"}


def test_the_figures_follow_from_the_printed_card_alone(study):
    other = planted(seed=1)
    spec, score = scored(study, other, items=5)
    test, table = score_test(study, spec, other), scored(other)[1].data.table
    totals = score.card.points @ [item.holds(table.values_of(item.measure)) for item in score.items]
    risks = np.array([row["risk"] for row in tables.risk_records(score)])[totals]
    data = tables.accuracy_records(score, test, slow.Baselines())
    assert data["auroc"] == pytest.approx(roc_auc_score(test.event, totals))
    assert data["brier"] == pytest.approx(np.mean((risks - test.event) ** 2))
    for row in data["by_total"]:
        assert row["sensitivity"] == pytest.approx((totals >= row["total"])[test.event].mean())
        assert row["predictive_value"] == pytest.approx(test.event[totals >= row["total"]].mean())


def test_nothing_is_learnt_from_held_out_patients(study):
    data, training = scored(study, items=4)[1].data, np.arange(500) < 400
    values = np.where(training, data.table.values, 99)
    changed = replace(data, event=data.event ^ ~training, table=replace(data.table, values=values))
    first, second = (learn(own, training).risks(data.table.values) for own in (data, changed))
    assert (first == second).all()


def test_noise_is_not_sold_as_a_score():
    noise = planted(strength=0)
    spec, score = scored(noise)
    test = score_test(noise, spec)
    assert test.models[SCORE].ranking.low < 0.5 and test.risks[1].std() < 0.05
    finding = text.score_finding(score, test, usable_outcomes(noise, spec.scope))
    assert "no better than chance" in finding or finding == text.NO_ITEM


def test_banning_and_forcing_change_the_card_and_not_the_full_model(study):
    plain = scored(study, items=3)[1]
    assert "lactate" not in names(scored(study, items=3, banned=("Lactate",))[1])
    kinds = {i.measure.kind for i in scored(study, items=3, banned=("last lactate",))[1].items}
    assert kinds - {"last", "trait"}
    spec, forced = scored(study, items=3, forced=("highest lactate > 4.25", "sodium"))
    assert "highest lactate > 4.25" in [item.rule for item in forced.items]
    assert len(forced.items) == 3 and "sodium" in names(forced)
    values = plain.data.table.values
    np.testing.assert_allclose(forced.risks(values)[1], plain.risks(values)[1], atol=1e-3)
    assert score_test(study, spec).models[SCORE].ranking.auroc > 0.6
    assert not scored(study, banned=("lactate", "gcs", "age", "sodium"))[1].items


@pytest.mark.parametrize("rule", ["gcs >= 12", "lactate > 500", "age >= 0"])
def test_a_forced_item_that_is_no_risk_is_named(study, rule):
    spec, score = scored(study, items=3, forced=(rule,))
    assert any(
        "only because it was forced" in n.cause for n in text.card_notices(study, spec, score)
    )
    assert len(score.items) == 3


def test_a_summary_that_does_not_exist_is_refused(study):
    with pytest.raises(InputError, match="Choose from: last lactate"):
        scored(study, forced=("average lactate > 2",))


def test_a_second_cohort_that_lacks_items_says_so_and_can_be_learnt_for(study):
    other = planted(seed=1, without=("gcs", "age"))
    spec, score = scored(study, other, items=3)
    said = text.accuracy_notices(score, score_test(study, spec, other))
    assert any("so it scores 0 on 2 items" in str(own) for own in said)
    spec, score = scored(study, other, items=3, shared_only=True)
    assert "lactate" in names(score) <= {"lactate", "sodium"}
    assert not score_test(study, spec, other).unmeasurable


def test_a_second_cohort_with_few_events_gets_no_figures(study):
    other = planted(15, seed=1)
    test = score_test(study, scored(study, other)[0], other)
    assert not test.models and "at least 10" in str(test.notices[-1])


def test_too_few_events_say_how_many_it_takes():
    small = planted(40)
    events = int(small.cohort.outcomes[0].codes.sum())
    finding, (note,) = describe_score(Request(small, Settings()))
    assert finding == text.TOO_FEW and f"{events} had the outcome" in note.text
    assert (
        f"It takes 20 for a score of 2 items. At this rate that is about {-(-800 // events)}"
        in note.text
    )


def test_a_trait_that_gives_the_outcome_away_is_named():
    leaky = planted(100, place=lambda died: Trait("place", "place", died * 2.0, "", tuple("abc")))
    assert [own.name for own in giveaways(leaky, scored(leaky)[0].scope, True)] == ["place"]


def test_a_large_cohort_has_its_slow_baselines_tested_on_one_part(monkeypatch):
    monkeypatch.setattr(slow, "LARGE", 400)
    monkeypatch.setattr(slow, "SAMPLED", 300)
    large = planted(1500)
    found = slow.baselines(large, baseline_spec(large, Settings()))
    assert [model.ranking.patients for model in found.models.values()] == [300] * 3
    assert all(model.ranking.low > 0.5 for model in found.models.values())
    assert "adds nothing clear to the last values" in text.order_sentence(found)


@pytest.mark.parametrize("min_group", [5, 30])
def test_a_report_describes_no_small_group(study, min_group):
    spec = score_spec(study, Settings(scope={"excluded": ["lactate_clearance"]}))
    score, disclosure = learnt_score(study, spec), Disclosure(min_group)
    test = score_test(study, spec)
    table = totals_table(score, test, disclosure)
    assert table.patients.sum() == 500 and table.events.sum() == test.event.sum()
    assert not disclosure.splits(table.events, table.patients).any()
    curves = tables.decision_curves(score, test, disclosure)[1]
    assert FULL_MODEL not in curves and len(table.starts) < len(totals_table(score, test).starts)


@pytest.mark.parametrize("deaths", [0, 2])
def test_a_chapter_without_a_card_gives_no_small_count(deaths):
    study = study_of([[("lactate", 47, 2)]] * 43, [-1] * 3 + [1] * deaths + [0] * (40 - deaths))
    with pytest.raises(InputError, match="too few outcomes") as refusal:
        CHAPTERS[0].describe(Request(study, Settings(), disclosure_of(study, Settings())))
    assert not re.search(r"\b(2 had|3 patients)", str(refusal.value))


def test_the_chapter_has_methods_and_tables(study):
    (chapter,) = CHAPTERS
    request = Request(
        study, Settings().changed("score", items=3, banned=("sodium",)), thorough=False
    )
    assert chapter.describe(request).finding.startswith("On a score of 3 items, the rate of death")
    assert "We kept “Sodium” off the card" in chapter.methods(request, lambda *_: "")
    assert len(chapter.tables["Score card"](request)) == 3


def test_the_printed_card_is_for_research_and_keeps_names_as_text():
    def ward(died):
        return Trait("ward", MARKUP, 1.0 * (died | (np.arange(300) < 90)), categories=("a", MARKUP))

    study = planted(300, ward=ward)
    spec, score = scored(study, items=3)
    outcomes = usable_outcomes(study, spec.scope)
    page = printable_card(score, score_test(study, spec), outcomes, EXACT, synthetic=True)
    assert "&lt;img" in page and "<img" not in page
    assert "For research only" in page and "Synthetic data" in page and "AUROC" in page


def test_the_command_refuses_a_card_that_is_too_long():
    status, _, err = run("score", "demo", "--items", "21")
    assert status == 2 and "20" in err and "--items" in err


@pytest.mark.slow
def test_set_a_reaches_its_cross_validated_figures():
    folder = shared("physionet2012")
    files = folder / "set-a.tar.gz", "--outcomes", folder / "Outcomes-a.txt"
    found = run_json("score", *files, "--no-baselines")
    assert len(found["items"]) == 20 and {item["points"] for item in found["items"]} <= {
        *range(1, 6)
    }
    assert found["auroc"] > 0.825 and found["full_auroc"] > 0.85
    assert 0.85 < found["calibration_slope"] < 1.15
    assert found["items"][0]["condition"].startswith("Last GCS under")


def test_the_risk_table_lists_only_totals_that_the_points_add_up_to(study):
    score = scored(study, items=2)[1]
    score = replace(score, card=replace(score.card, points=np.array([4, 3])))
    rows = risk_rows(score, "death")
    assert [row["Total"] for row in rows] == ["0", "3", "4", "7"]
    risks = [f"{risk:.0%}" for risk in score.card.risk(np.array([0, 3, 4]))]
    assert [row["Risk of death"] for row in rows[:3]] == risks


def test_a_card_with_a_pressure_says_that_the_line_comes_first(study):
    series = study.cohort.series
    pressure = replace(series["sodium"].variable, name="systolic_pressure")
    series = series | {pressure.name: replace(series["sodium"], variable=pressure)}
    both = StudyData(replace(study.cohort, series=series))
    assert "cuff" in how_to_score(scored(both, items=2, forced=["systolic_pressure < 140"])[1])
    assert "cuff" not in how_to_score(scored(study, items=2)[1])
