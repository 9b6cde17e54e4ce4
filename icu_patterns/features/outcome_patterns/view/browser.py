"""Browsing outcome patterns, and opening one."""

import streamlit as st

from icu_patterns.dashboard import pattern_browser as browser
from icu_patterns.dashboard.listing import choice
from icu_patterns.dashboard.widgets import chart, note

from ..analysis.confirmed import ConfirmationStatus, ConfirmedPatterns
from ..presentation.figures import parts_chart
from ..presentation.text import BARS_NOTE, MEANINGS, reading_notes

KEY = "outcome"


def browse(result: ConfirmedPatterns) -> None:
    if opened := browser.opened(KEY):
        # Shown from `result`, which may have been confirmed since. The numbers are the same.
        browser.show_opened(result, KEY, opened[1], lambda: _parts(result, opened[1]))
    elif len(result):
        _list(result)
    else:
        note("Lower the strictness or the support, or add variables.", *reading_notes(result.found))


def _list(result: ConfirmedPatterns) -> None:
    groups = {
        f"{own.label} ({result.count(own):,})": own
        for own in filter(result.count, ConfirmationStatus)
    }
    classes = {f"More often “{name}”": n for n, name in enumerate(result.found.outcomes.classes)}
    with st.container(horizontal=True, vertical_alignment="center"):
        status = groups[choice("Status", f"{KEY}.status", groups, 250)]
        label = classes.get(choice("Goes with", f"{KEY}.class", ["Any outcome", *classes], 180))
        order = browser.search_and_sort(result, KEY, 215)
    if confirmed := status == ConfirmationStatus.CONFIRMED:
        note(MEANINGS[status], BARS_NOTE)
    else:
        st.info(MEANINGS[status], icon=":material/help:")
    kept = (result.statuses == status) & (label is None or result.labels == label)
    browser.pattern_pages(result, KEY, order[kept[order]])
    note(BARS_NOTE * (not confirmed), *reading_notes(result.found))


def _parts(result: ConfirmedPatterns, index: int) -> None:
    alt = "The outcome rate with the pattern and its parts"
    chart(parts_chart(result.found, index), alt, f"{KEY}.parts")
    note(
        MEANINGS[ConfirmationStatus(result.statuses[index])],
        "A pattern has to beat only its endings, so check that no single state does as well. It "
        "was picked for its link to the outcome in these patients, so its ratios and intervals "
        "look better than they would in others.",
    )
