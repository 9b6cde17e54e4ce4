"""Patterns that predict the outcome better than their parts."""

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.giveaways import giveaway_warnings
from icu_patterns.dashboard.waiting import in_background, wait_for
from icu_patterns.dashboard.widgets import finding, note, outcome_box
from icu_patterns.errors import InputError
from icu_patterns.features.outcome_patterns.analysis.confirmed import candidates, confirmed_patterns
from icu_patterns.features.outcome_patterns.analysis.search import outcome_patterns
from icu_patterns.features.outcome_patterns.analysis.spec import prediction_spec
from icu_patterns.features.outcome_patterns.presentation.text import (
    chance_note,
    families_note,
    outcome_finding,
    search_note,
)
from icu_patterns.features.outcome_patterns.settings import Prediction
from icu_patterns.features.outcome_patterns.view.browser import KEY, browse
from icu_patterns.features.outcome_patterns.view.controls import prediction_controls
from icu_patterns.study.outcomes import has_outcome, how_to_add_outcome
from icu_patterns.study.patterns.adjusted import with_adjusters
from icu_patterns.study.patterns.crisp import band_notices

study, settings = state.study(), state.settings()
if not has_outcome(study.cohort, settings.scope):
    finding("These data have no outcome, so there is nothing to predict.")
    note(how_to_add_outcome(study.cohort))
    outcome_box(320)
    st.stop()

spec = prediction_spec(study, settings)
headline = st.container(gap=None)
with st.container(horizontal=True, vertical_alignment="bottom"):
    prediction_controls(spec)

try:
    found = wait_for(KEY, lambda: outcome_patterns(study, spec))
except InputError:
    with headline:
        finding("Outcome patterns cannot be found with these data and settings.")
    raise
confirmed = None
with st.container():
    if Prediction.of(settings).confirm:
        confirmed = in_background("confirmation", spec, lambda: confirmed_patterns(study, settings))
result = with_adjusters(
    study, settings, candidates(study, spec) if confirmed is None else confirmed
)

with headline:
    giveaway_warnings(spec.scope)
    finding(outcome_finding(result))
    note(families_note(result), chance_note(result), search_note(found))

browse(result)
note(*band_notices(found.context), "The Risk score page shows how well these patterns predict.")
