"""The Data page's views of what was read."""

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.text_table import text_table
from icu_patterns.dashboard.widgets import chart, note, remembered
from icu_patterns.study.defaults import in_clinical_order
from icu_patterns.study.slotting import grid_of, variables_of

from ..analysis.inventory import inventory
from ..analysis.table_one import table_one
from ..presentation.cohort_tables import TABLE_ONE_TERMS, table_one_rows
from ..presentation.inventory import VARIABLE_TERMS, left_out_finding, left_out_rows, variable_rows
from ..presentation.measured_map import MAP_ALT, map_terms, measured_map


def variables_view() -> None:
    study, scope = state.study(), state.settings().scope
    found = inventory(study, grid_of(study, scope))
    rows = variable_rows(found, len(study.cohort), variables_of(study, scope))
    st.dataframe(rows, hide_index=True, row_height=28, alt="The variables")
    note(VARIABLE_TERMS, "Choose the mined variables in the sidebar.")


def measured_view() -> None:
    study, scope = state.study(), state.settings().scope
    above = st.container()
    every = remembered(st.toggle, "Also the variables that are not mined", "map.every", False)
    names = in_clinical_order(study) if every else variables_of(study, scope)
    with above:
        note(map_terms(len(names)))
    chart(measured_map(study, scope, names), MAP_ALT, "measured")


def left_out_view() -> None:
    study = state.study()
    found = inventory(study, grid_of(study, state.settings().scope))
    st.markdown(left_out_finding(found))
    if rows := left_out_rows(found):
        text_table(rows, "Readings left out, by reason")


def table_one_view() -> None:
    study, scope = state.study(), state.settings().scope
    if rows := table_one_rows(table_one(study, scope), grid_of(study, scope)):
        note(TABLE_ONE_TERMS)
        text_table(rows, "Table 1: the patients by outcome")
    else:
        note("These data have no traits or measurements to describe the patients by.")
