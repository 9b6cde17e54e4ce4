"""The Data page's views of what was read."""

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.text_table import text_table
from icu_patterns.dashboard.widgets import chart, note, remembered
from icu_patterns.features.chapters import Request
from icu_patterns.study.defaults import in_clinical_order
from icu_patterns.study.slotting import variables_of

from ..presentation.cohort_tables import TABLE_ONE_TERMS
from ..presentation.inventory import VARIABLE_TERMS
from ..presentation.measured_map import MAP_ALT, map_terms, measured_map
from ..report import left_out_blocks, table_one_of, variable_table


def _request() -> Request:
    return Request(state.study(), state.settings())


def variables_view() -> None:
    st.dataframe(variable_table(_request()), hide_index=True, row_height=28, alt="The variables")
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
    finding, table = left_out_blocks(_request())
    st.markdown(finding.text)
    if table.rows:
        text_table(table.rows, "Readings left out, by reason")


def table_one_view() -> None:
    if rows := table_one_of(_request()):
        note(TABLE_ONE_TERMS)
        text_table(rows, "Table 1: the patients by outcome")
    else:
        note("These data have no traits or measurements to describe the patients by.")
