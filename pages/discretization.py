"""Each variable's bands: what they hold, how other methods draw them, and the user's own cuts."""

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.starring import summary_star
from icu_patterns.dashboard.widgets import finding, note, notices, view_switch
from icu_patterns.errors import InputError
from icu_patterns.features.discretization.analysis.summaries import banded
from icu_patterns.features.discretization.presentation.text import (
    BAND_TERMS,
    bands_finding,
    method_notes,
)
from icu_patterns.features.discretization.summary import SUMMARIES
from icu_patterns.features.discretization.view.bands import VIEWS
from icu_patterns.features.discretization.view.cut_editor import reset_all_button, variable_box
from icu_patterns.study.units import capitalised

study, settings = state.study(), state.settings()
if study.cohort.preslotted:
    finding("These data are states already, so there is nothing to cut into bands.")
    st.stop()

headline = st.container(gap=None)
with (row := st.container(horizontal=True, vertical_alignment="bottom")):
    name = variable_box("Variable to show")
    view = view_switch("bands.view", VIEWS)

try:
    one = banded(study, settings.scope, settings.banding, name)
except InputError:
    reset_all_button()  # edits that no longer fit must not lock the user out
    raise

with headline:
    first, counts = bands_finding(one)
    finding(first)
    note(counts, BAND_TERMS)
    notices(method_notes(one, settings.banding))
if one.measured.any() and view in SUMMARIES:
    with row:
        first_slot = state.memory().get("bands.first_slot", 0)
        title = f"{capitalised(one.variable.label)}: {view.lower()}"
        summary_star(view, title, names=[name], number=first_slot)
if one.measured.any():
    VIEWS[view](one)
