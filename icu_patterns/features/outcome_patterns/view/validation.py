"""Held-out prediction: cross-validated, or tested on a second cohort."""

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.second_cohort import second_cohort_box
from icu_patterns.dashboard.waiting import wait_for
from icu_patterns.dashboard.widgets import chart, note, notices
from icu_patterns.display.text import markdown

from ..analysis.spec import PredictionSpec
from ..analysis.validation import validation
from ..presentation.figures import calibration_chart, roc_chart
from ..presentation.text import model_rows, prediction_finding, validation_note


def validation_view(spec: PredictionSpec) -> None:
    study = state.study()
    with st.container(horizontal=True, vertical_alignment="center"):
        headline = st.container()
        test = second_cohort_box()
    result = wait_for("validation", lambda: validation(study, spec, test))
    headline.markdown(f"**{markdown(prediction_finding(result))}**")
    read = test.cohort.notices if test else ()
    notices([*result.notices, *(own.about("Second cohort.") for own in read)])
    if not result.models:
        return
    left, right = st.columns(2)
    with left:
        chart(roc_chart(result), "ROC curves of the patterns and the baselines", "prediction.roc")
    with right:
        chart(
            calibration_chart(result), "Observed against predicted risk", "prediction.calibration"
        )
    st.dataframe(model_rows(result), hide_index=True, alt="The AUROC of each predictor")
    note(
        validation_note(result),
        "On the right, patients are grouped by predicted risk; points on the diagonal mean that "
        "the risks came true.",
    )
