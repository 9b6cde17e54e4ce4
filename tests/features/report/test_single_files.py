"""Histograms, ROC curves, notes, and single figures and tables, on their way out."""

import io
import zipfile
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from evaluation.prediction import performance
from icu_patterns.display.charts import axis, figure, point_rows
from icu_patterns.display.office.single_files import figure_file, table_file
from icu_patterns.display.prediction_figures import pooled_roc
from icu_patterns.features.data.presentation.measured_map import measured_map
from icu_patterns.features.discretization.analysis.summaries import banded, histogram
from icu_patterns.features.report.files import report_html, slides_of
from icu_patterns.features.saved.anonymity import without_ids
from icu_patterns.study.cache import StudyData
from tests.features.report.studies import QUICK, report_of
from tests.making import study_of


def lactates(values):
    return study_of([[("lactate", at, own) for at in (0, 12, 24, 36)] for own in values])


@pytest.mark.parametrize("patients", [6, 30, 400])
def test_a_histogram_shows_no_few_patients_in_a_bar_or_by_its_axis(patients):
    values = np.random.default_rng(patients).lognormal(0.5, 0.4, patients).round(2)
    values[0] = 24
    one = banded(lactates(values), QUICK.scope, QUICK.banding, "lactate")
    bars, slots = histogram(one, 5), one.values.shape[1]
    assert (histogram(one).counts == slots).any()  # one patient's four slots
    assert (bars.counts[bars.counts > 0] >= 5 * slots).all()
    assert bars.limits[1] - bars.width <= np.sort(values)[-min(5, patients // 2 - 1)] + 1e-9
    assert patients < 30 or bars.counts.sum() > 0.5 * patients * slots


@pytest.mark.parametrize("seed", range(5))
def test_a_pooled_roc_curve_keeps_exact_points_and_has_no_small_step(seed):
    random = np.random.default_rng(seed)
    died = random.random(300) < 0.2
    model = performance(random.normal(died).round(seed), died, is_risk=False)
    pooled = pooled_roc(model, 5)
    steps = np.rint(np.diff(pooled, axis=0) * [(~died).sum(), died.sum()])
    assert ((steps == 0) | (steps >= 5)).all() and len(pooled) > 3
    assert set(map(tuple, pooled)) <= set(map(tuple, model.roc))
    assert steps.sum() == 300 and pooled_roc(model, 1) is model.roc


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See 132539.", "See [a patient]."),
        (
            "132539/140000, id-132539, no.132539",
            "[a patient]/[a patient], id-[a patient], no.[a patient]",
        ),
        ("go over 132539, then 140000", "go over [a patient], then [a patient]"),
        ("bed 12 and 17.204.3, but bed 120", "[a patient] and [a patient], but bed 120"),
        ("Lactate 140000, under 140000, <140000, 132539 U/L, 132539/µL", None),
        ("p = 0.132539, 1325390, 12000, lactate rose", None),
    ],
)
def test_a_note_loses_its_ids_and_keeps_its_values_and_words(text, expected):
    cohort = lactates(range(1, 6)).cohort
    study = StudyData(replace(cohort, ids=("132539", "140000", "Bed 12", "17.204.3", "LACTATE")))
    assert without_ids(study, text) == (expected or text)


def test_a_figure_is_drawn_again_for_its_file_or_else_withheld():
    def draw(pools, disclosure):
        fewest = disclosure.min_group if pools else 1
        return figure(
            [{"x": [0, 1], "y": [1, 2]}], height=90, groups=fewest, xaxis=axis(f"From {fewest} up")
        )

    saved = partial(figure_file, lactates(range(1, 9)), QUICK, form="svg", width=680)
    pooled, refused = (saved(partial(draw, pools)).decode() for pools in (True, False))
    assert "From 5 up" in pooled and "fewer than 5 people are pooled" in pooled
    assert "From" not in refused and "Withheld" in refused


@pytest.mark.parametrize(("patients", "said"), [(8, b"=fewest 5"), (4, b"There are fewer than 5")])
def test_a_table_is_made_again_for_its_file_or_else_withheld(patients, said):
    study = lactates(range(1, patients + 1))
    made = table_file(study, QUICK, lambda own: [{"A": f"=fewest {own.min_group}"}], "A/B")
    texts = zipfile.ZipFile(io.BytesIO(made)).read("xl/sharedStrings.xml")
    assert said in texts and (b"=fewest" in texts) == (patients > 4)


def test_what_the_pointer_would_tell_is_in_the_html_report():
    study = lactates(range(1, 9))
    rows = point_rows(measured_map(study, QUICK.scope, ["lactate"]))
    assert rows[0]["Cell"].startswith("lactate, ") and rows[0]["Value"] == "100%"
    points = {"name": "A", "x": [0.1], "y": [2.345], "text": ["x &lt; 1,<br>then"]}
    drawn = figure([points], height=90, xaxis=axis("Support"), yaxis=axis("Ratio"))
    assert point_rows(drawn) == [
        {"Series": "A", "Point": "x < 1, then", "Support": 0.1, "Ratio": 2.35}
    ]
    assert 'download="measured.csv"' in report_html(report_of(study, QUICK, False))


def test_slides_without_an_outcome_explain_no_ratio_and_no_smd():
    slides = slides_of(report_of(lactates(range(1, 9)), QUICK, False))
    assert "ratios" not in slides[-1].blocks[0].text and "no outcome" in slides[-1].blocks[0].text
    assert not any("SMD" in own.caption for own in slides)
