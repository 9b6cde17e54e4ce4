"""The loaded cohort: what was read, what was left out, and who is studied."""

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.widgets import finding, note, notices, view_switch
from icu_patterns.display.scope import scope_sentence
from icu_patterns.features.data.analysis.inventory import inventory
from icu_patterns.features.data.presentation.inventory import cohort_finding
from icu_patterns.features.data.view import inventory as cohort_views
from icu_patterns.features.data.view.definitions import definitions_view
from icu_patterns.features.data.view.filters import filters_view
from icu_patterns.features.data.view.loading_panel import loading_panel
from icu_patterns.features.data.view.slots import phases_view, slot_and_outcome_view
from icu_patterns.study.slotting import grid_of

headline = st.container(gap=None)
loading_panel()
study, scope = state.study(), state.settings().scope
cohort = study.cohort
with headline:
    found = inventory(study, grid_of(study, scope))
    finding(cohort_finding(study, scope, found))
    note(scope_sentence(study, scope))
    notices(cohort.notices)

views = {
    "Variables": cohort_views.variables_view,
    "When measured": cohort_views.measured_view,
    "Left out": cohort_views.left_out_view,
    "Table 1": cohort_views.table_one_view,
    "Filters": filters_view,
}
if not cohort.preslotted:
    views |= {"Definitions": definitions_view}
    views |= {"Phases": phases_view, "Outcome and units": slot_and_outcome_view}
views[view_switch("data.view", views)]()
