"""How the score did on unseen patients, beside the baselines."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.downloads import with_min_group
from icu_patterns.dashboard.starring import summary_star
from icu_patterns.dashboard.text_table import text_table
from icu_patterns.dashboard.waiting import in_background
from icu_patterns.dashboard.widgets import chart, note, notices
from icu_patterns.display.prediction_figures import roc_curves
from icu_patterns.display.text import markdown
from icu_patterns.features.chapters import Request
from icu_patterns.study.cache import StudyData
from icu_patterns.study.disclosure import EXACT, Disclosure

from ..analysis.baselines import baselines
from ..analysis.learning import LearntScore
from ..analysis.spec import baseline_spec
from ..analysis.testing import ScoreTest
from ..presentation import figures, tables, text
from ..report import as_reported

T = TypeVar("T")


def accuracy_view(score: LearntScore, test: ScoreTest, second: StudyData | None) -> None:
    study = state.study()
    spec = baseline_spec(study, state.settings(), second)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("##### Accuracy on unseen patients", width="content")
        summary_star("baselines", "The risk score beside its baselines")
    with st.container():
        inputs = spec, second
        others = in_background("score.baselines", inputs, lambda: baselines(study, spec, second))
    models = tables.all_models(test, others)
    request = partial(Request, study, state.settings(), second=second)

    def disclosing(make: Callable[..., T], *shown: object) -> Callable[[Disclosure], T]:
        return lambda own: make(
            *shown, own if own is EXACT else as_reported(request(own)).disclosure
        )

    text_table(
        disclosing(tables.model_rows, models), "The accuracy of the score and of each baseline"
    )
    if others:
        st.markdown(markdown(text.order_sentence(others)))
        notices([*others.notices, text.large_note(others, test)])
    note(text.TERMS, text.baselines_note(others))
    left, right = st.columns(2)
    with left:
        curves = with_min_group(roc_curves, {name: model.ranking for name, model in models.items()})
        chart(curves, figures.ROC_ALT, "score.roc")
        note("The nearer a curve runs to the top left corner, the better it ranks the patients.")
    with right:
        chart(
            disclosing(figures.calibration_chart, score, test),
            figures.CALIBRATION_ALT,
            "score.calibration",
        )
        note(text.CALIBRATION_NOTE)
    left, right = st.columns([3, 2])
    with left:
        text_table(
            disclosing(tables.totals_rows, score, test), "Unseen patients by their total points"
        )
        note(text.TOTALS_NOTE, text.method_note(test))
    with right:
        chart(
            disclosing(figures.decision_chart, score, test), figures.DECISION_ALT, "score.decision"
        )
        note(text.DECISION_NOTE)
