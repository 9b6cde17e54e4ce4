"""Patterns that predict the outcome better than their parts."""

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.giveaways import giveaway_warnings
from icu_patterns.dashboard.waiting import in_background, wait_for
from icu_patterns.dashboard.widgets import finding, note, view_switch
from icu_patterns.errors import InputError
from icu_patterns.features.outcome_patterns.analysis.confirmed import Verdicts, verdicts
from icu_patterns.features.outcome_patterns.analysis.contrast import contrast
from icu_patterns.features.outcome_patterns.analysis.search import outcome_patterns
from icu_patterns.features.outcome_patterns.analysis.spec import question_of
from icu_patterns.features.outcome_patterns.presentation.text import (
    chance_note,
    outcome_finding,
    search_note,
)
from icu_patterns.features.outcome_patterns.view.browser import KEY, browse
from icu_patterns.features.outcome_patterns.view.controls import prediction_controls, sidebar_offer
from icu_patterns.features.outcome_patterns.view.validation import validation_view
from icu_patterns.study.patterns.crisp import band_notices

study, settings = state.study(), state.settings()
if not study.cohort.outcomes:
    finding("These data have no outcome, so there is nothing to predict.")
    note("On the Data page, add a table with one row per patient and a column such as death.")
    st.stop()

question = question_of(study, settings)
headline = st.container(gap=None)
with st.container(horizontal=True, vertical_alignment="bottom"):
    prediction_controls(question)
    view = view_switch(f"{KEY}.view", ["Patterns", "Prediction"])

try:
    found = wait_for(KEY, lambda: outcome_patterns(study, question))
except InputError:
    with headline:
        finding("Outcome patterns cannot be found with these data and settings.")
        sidebar_offer(question)
    raise
confirmed = None
with st.container():
    if settings.prediction.confirm:
        confirmed = in_background("confirmation", question, lambda: verdicts(study, settings))
result = confirmed or Verdicts(found, contrast(study, question), None)

with headline:
    giveaway_warnings(question.scope)
    finding(outcome_finding(result))
    note(chance_note(result), search_note(found))
    sidebar_offer(question)

if view == "Prediction":
    validation_view(question)
else:
    browse(result, question)
    note(*band_notices(found.context))
