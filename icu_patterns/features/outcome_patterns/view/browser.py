"""Browsing outcome patterns, and opening one."""

from functools import partial

import numpy as np
import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.listing import card_row, choice, page_of, search_box
from icu_patterns.dashboard.pattern_detail import pattern_detail
from icu_patterns.dashboard.widgets import chart, note
from icu_patterns.study.units import counted

from ..analysis.confirmed import ORDERS, ConfirmationStatus, ConfirmedPatterns
from ..analysis.spec import PredictionSpec
from ..presentation.cards import BARS_NOTE, card
from ..presentation.figures import parts_chart
from ..presentation.text import MEANINGS, STATUS_NAMES, reading_notes

KEY = "outcome"


def browse(result: ConfirmedPatterns, spec: PredictionSpec) -> None:
    asked, index = state.memory().get(f"{KEY}.opened", (None, None))
    if asked == spec:
        _opened(result, index)
    else:
        _list(result, spec)


def _open(spec: PredictionSpec | None, index: int | None) -> None:
    state.memory()[f"{KEY}.opened"] = spec, index


def _list(result: ConfirmedPatterns, spec: PredictionSpec) -> None:
    found = result.found
    present = [standing for standing in ConfirmationStatus if result.count(standing)]
    if not present:
        note("Lower the strictness or the support, or add variables.", *reading_notes(found))
        return
    groups = {f"{STATUS_NAMES[one]} ({result.count(one):,})": one for one in present}
    classes = {f"More often “{name}”": code for code, name in enumerate(found.outcomes.classes)}
    states = [found.states[n] for n in {step.state for f in found.findings for step in f.pattern}]
    terms = sorted({term for one in states for term in (one.label, one.text)}, key=str.casefold)
    with st.container(horizontal=True, vertical_alignment="center"):
        standing = groups[choice("Standing", f"{KEY}.standing", list(groups), 250)]
        label = classes.get(choice("Goes with", f"{KEY}.class", ["Any outcome", *classes], 190))
        wanted = search_box(KEY, terms)
        by = choice("Sort", f"{KEY}.sort", list(ORDERS), 160)
    if standing == ConfirmationStatus.CONFIRMED:
        note(MEANINGS[standing], BARS_NOTE)
    else:
        st.info(MEANINGS[standing], icon=":material/help:")
    order = result.narrowed(by, standing, label, wanted)
    with page_of(np.array(order, int), KEY, f"{counted(len(order), 'pattern')} found.") as shown:
        result.contrast.prepare(shown)
        for row, index in enumerate(shown):
            show = partial(_open, spec, index)
            card_row(card(result, index), "Open", f"{KEY}.open.{row}", show)
    note(BARS_NOTE * (standing != ConfirmationStatus.CONFIRMED), *reading_notes(found))


def _opened(result: ConfirmedPatterns, index: int) -> None:
    found, close = result.found, partial(_open, None, None)
    card_row(card(result, index), "Close", f"{KEY}.back", close, type="primary")
    chart(
        parts_chart(found, index), "The outcome rate with the pattern and its parts", f"{KEY}.parts"
    )
    note(
        MEANINGS[ConfirmationStatus(result.statuses[index])],
        "A pattern has to beat only its endings, so check that no single state does as well. It "
        "was picked for its link to the outcome in these patients, so its ratios and intervals "
        "look better than they would in others.",
    )
    pattern_detail(
        found.matches(index, result.statuses[index] == ConfirmationStatus.CONFIRMED), KEY
    )
