"""The Data page's views of what was read."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.downloads import spreadsheet_download
from icu_patterns.dashboard.text_table import boxed_table, long_table, screen_table
from icu_patterns.dashboard.widgets import chart, note, remembered
from icu_patterns.display.blocks import Text
from icu_patterns.display.office.single_files import Lister
from icu_patterns.display.spreadsheets import Rows
from icu_patterns.features.chapters import Request
from icu_patterns.study.defaults import in_clinical_order
from icu_patterns.study.disclosure import EXACT
from icu_patterns.study.slotting import variables_of

from ..presentation.cohort_tables import table_one_terms
from ..presentation.inventory import VARIABLE_TERMS
from ..presentation.ledger import column_rows
from ..presentation.measured_map import MAP_ALT, map_terms, measured_map
from ..report import (
    READINGS_LEFT_OUT,
    left_out_blocks,
    readings_left_out,
    table_one_of,
    variable_table,
)

_MAX_ROWS = 50


def _request() -> Request:
    return Request(state.study(), state.settings())


def _lister(rows: Callable[[Request], Rows]) -> Lister:
    request = _request()
    return lambda own: rows(replace(request, disclosure=own, for_report=own is not EXACT))


def variables_view() -> None:
    with spreadsheet_download(_lister(variable_table), "The variables"):
        long_table(variable_table(_request()), "The variables")
    note(VARIABLE_TERMS, "Choose the mined variables in the sidebar.")


def measured_view() -> None:
    study, scope = state.study(), state.settings().scope
    above = st.container()
    every = remembered(st.toggle, "Also the variables that are not mined", "map.every", False)
    names = in_clinical_order(study) if every else variables_of(study, scope)
    with above:
        note(map_terms(len(names)))
    chart(partial(measured_map, study, scope, names), MAP_ALT, "measured")


def left_out_view() -> None:
    for block in left_out_blocks(_request()):
        if isinstance(block, Text):
            st.markdown(block.text)
        elif block.rows:
            st.markdown(f"**{block.caption}**")
            # The other tables name patients and files, or quote cells.
            is_counts = block.caption == READINGS_LEFT_OUT
            offer = partial(spreadsheet_download, _lister(readings_left_out), block.caption)
            with offer() if is_counts else st.container():
                screen_table(block.rows[:_MAX_ROWS], block.caption)
            note(f"The first {_MAX_ROWS} of {len(block.rows):,}." * (len(block.rows) > _MAX_ROWS))
    if rows := column_rows(state.study().cohort.ledger):
        st.markdown("**Every column**")
        boxed_table(rows, "Every column")


def table_one_view() -> None:
    if rows := table_one_of(_request()):
        note(table_one_terms(rows))
        with spreadsheet_download(_lister(table_one_of), alt := "Table 1: the patients by outcome"):
            screen_table(rows, alt)
    else:
        note("These data have no traits or measurements to describe the patients by.")
