"""Browsing outcome patterns, and opening one."""

import streamlit as st

from icu_patterns.dashboard import pattern_browser as browser
from icu_patterns.dashboard.listing import choice
from icu_patterns.dashboard.starring import pattern_summary_star
from icu_patterns.dashboard.widgets import chart, note
from icu_patterns.display.sentences import PICKED

from ..analysis.confirmed import ConfirmationStatus, ConfirmedPatterns
from ..presentation.figures import PARTS_ALT, parts_chart
from ..presentation.text import BARS_NOTE, FAMILIES, MEANINGS, reading_notes

KEY = "outcome"


def browse(result: ConfirmedPatterns) -> None:
    if opened := browser.opened(KEY):
        # Shown from `result`, which may have been confirmed since. The numbers are the same.
        browser.show_opened(result, KEY, opened[1], lambda: _parts(result, opened[1]))
    elif len(result):
        _list(result)
    else:
        note("Lower the strictness or the support, or add variables.", *reading_notes(result))


def _list(result: ConfirmedPatterns) -> None:
    leads = result.families.leads
    lists = {f"One per family ({leads.sum():,})": (leads, FAMILIES)} if leads.any() else {}
    for own in filter(result.count, ConfirmationStatus):
        lists[f"{own.label} ({result.count(own):,})"] = result.statuses == own, MEANINGS[own]
    with st.container(horizontal=True, vertical_alignment="center"):
        status = choice("Status", f"{KEY}.status", lists, 250)
        kept, meaning = lists[status]
        order = browser.search_and_sort(result, KEY)
    if result.statuses[kept][0] == ConfirmationStatus.CONFIRMED:
        note(meaning)
    else:
        st.info(meaning, icon=":material/help:")
    confirmed = MEANINGS[ConfirmationStatus.CONFIRMED] * (meaning == FAMILIES)
    name = f"Outcome patterns: {status.rpartition(' (')[0].lower()}"
    title = browser.ListTitle(name, f"{meaning} {confirmed}".strip(), PICKED)
    browser.pattern_pages(result, KEY, order[kept[order]], title)
    note(BARS_NOTE, confirmed, *reading_notes(result))


def _parts(result: ConfirmedPatterns, index: int) -> None:
    chart(parts_chart(result.found, index), PARTS_ALT, f"{KEY}.parts")
    pattern_summary_star("parts", "beside its parts", result, index)
    status = ConfirmationStatus(result.statuses[index])
    note(
        MEANINGS[status],
        "This one does not clearly beat each of its parts."
        * bool(status == ConfirmationStatus.CONFIRMED and not result.families.beats_parts[index]),
        "It was picked for its link to the outcome in these patients, so its ratios and intervals "
        "look better than they would in others.",
    )
