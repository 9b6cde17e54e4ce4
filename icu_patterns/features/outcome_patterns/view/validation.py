"""Held-out prediction: cross-validated, or tested on a second cohort."""

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.waiting import wait_for
from icu_patterns.dashboard.widgets import chart, note, notices
from icu_patterns.display.text import markdown
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load
from icu_patterns.study.cache import StudyData

from ..analysis.spec import PredictionSpec
from ..analysis.validation import validation
from ..presentation.figures import calibration_chart, roc_chart
from ..presentation.text import model_rows, prediction_finding, validation_note

_SECOND, _ROUND = "prediction.second", "prediction.uploads"


def validation_view(spec: PredictionSpec) -> None:
    study = state.study()
    with st.container(horizontal=True, vertical_alignment="center"):
        headline = st.container()
        test = _second_cohort()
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


def _second_cohort() -> StudyData | None:
    """The dropped files stay loaded through other views and pages, until they are removed."""
    memory, options = state.memory(), state.settings().reading
    with st.popover("Test on a second cohort"):
        key = f"{_ROUND}.{memory.get(_ROUND, 0)}"
        files = st.file_uploader("Its readings and outcomes", accept_multiple_files=True, key=key)
    chosen = [file.file_id for file in files]
    if chosen or _SECOND in memory:
        st.button("Remove it", on_click=_remove)
    if chosen and chosen != memory.get(_SECOND, (None, None))[0]:
        sources = [Source.from_bytes(file.name, file.getvalue()) for file in files]
        memory[_SECOND] = chosen, StudyData(wait_for(key, lambda: load(sources, None, options)))
    return memory.get(_SECOND, (None, None))[1]


def _remove() -> None:
    state.memory().pop(_SECOND, None)
    state.memory()[_ROUND] = state.memory().get(_ROUND, 0) + 1  # a new key empties the uploader
