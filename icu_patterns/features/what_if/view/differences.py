"""What differs between two runs, and between two subgroups."""

from functools import partial

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from icu_patterns.dashboard import state
from icu_patterns.dashboard.incidence import incidence_view
from icu_patterns.dashboard.starring import star_button
from icu_patterns.dashboard.text_table import paged_table, text_table
from icu_patterns.dashboard.waiting import wait_for
from icu_patterns.dashboard.widgets import chart, finding, note, remembered, view_switch
from icu_patterns.display.sentences import MEASURES
from icu_patterns.display.spreadsheets import Rows
from icu_patterns.display.text import markdown
from icu_patterns.errors import InputError
from icu_patterns.features.chapters import Request
from icu_patterns.features.key_findings.view import groups_view
from icu_patterns.features.summaries import under_settings
from icu_patterns.study.cache import StudyData
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.settings import Settings
from icu_patterns.study.work.saved import SavedComparison, SavedSummary

from ..analysis.runs import CHANGED, Difference, Fate, difference
from ..analysis.subgroups import Subgroups
from ..presentation import text as words
from ..presentation.run_changes import changes
from ..summary import listable_by_p, listable_fates
from .controls import back_to, pin
from .splits import chosen_subgroups


def two_runs(headline: DeltaGenerator, pinned: Settings) -> None:
    study, settings = state.study(), state.settings()
    back = partial(st.button, "Back to the pinned run", on_click=back_to, args=(pinned,))
    try:
        result = wait_for("what if", lambda: difference(study, pinned, settings))
    except InputError:
        back()
        raise
    changed = changes(study, result.pinned.run, result.now.run)
    with headline:
        finding(words.difference_finding(result, bool(changed)))
        if changed:
            st.markdown(" · ".join(["**Changed**", *map(markdown, changed)]))
        else:
            note("Use the controls below, or the sidebar. A change holds on every page.")
    move, figures = st.columns([10, 9])
    with move:
        chart(words.move_on_plane(result), "The two runs on the E–J plane", "what_if.plane")
    with figures:
        text_table(partial(_both_runs, study, result), "The two runs side by side")
        with st.container(horizontal=True):
            now = result.now.run.settings
            st.button("Pin this run instead", on_click=pin, args=(now,), disabled=not changed)
            back(disabled=not changed)
            if changed:
                saved = SavedComparison.of(now, pinned=pinned)
                star_button(saved, lambda: f"What if: {'; '.join(changed)}", "what_if")
    note(MEASURES, "Dashed arcs join points of equal Q.", *words.difference_notes(result))
    _fates(result)


def _both_runs(study: StudyData, result: Difference, disclosure: Disclosure) -> Rows:
    if disclosure is not EXACT:  # which refuses two runs that are a few patients apart
        request = Request(study, result.now.run.settings, disclosure)
        under_settings(request, result.pinned.run.settings)
    return words.side_by_side(result)


def two_subgroups(headline: DeltaGenerator, support: float) -> None:
    settings = state.settings().changed("search", support=support)
    split, choices = chosen_subgroups(settings)
    views = {"Patterns": _patterns_by_subgroup}
    if split.patterns.context.outcomes:
        views["Key findings"] = lambda split: groups_view(split.rows, split.names, split.labels)
        views["Outcome over time"] = _incidence
    with st.container(horizontal=True, vertical_alignment="center"):
        view = view_switch("subgroups.view", views)
        saved = SavedSummary.of(f"subgroups: {view.lower()}", settings, **choices)
        star_button(saved, lambda: f"{view}: {' against '.join(split.names)}", "subgroups")
    said = views[view](split)
    with headline:
        finding(said)
        note(*words.subgroups_notes(split))


def _incidence(split: Subgroups) -> str:
    groups = dict(zip(split.labels, split.rows, strict=True))
    incidence_view(split.patterns.context, groups, "subgroups")
    return words.subgroup_outcomes_finding(split)


def _patterns_by_subgroup(split: Subgroups) -> str:
    order = partial(listable_by_p, split)
    paged_table(order, partial(words.subgroup_row, split), "Patterns by subgroup, smallest p first")
    note(*words.subgroup_patterns_notes(split))
    return words.subgroups_finding(split)


def _fates(result: Difference) -> None:
    lists = {
        "Lost": (result.pinned, CHANGED, words.LOST),
        "Gained": (result.now, CHANGED, words.GAINED),
        "Kept": (result.now, (Fate.MAXIMAL,), {}),
    }
    counts = {name: own.count(*which) for name, (own, which, _) in lists.items()}
    shown = remembered(
        st.segmented_control,
        "Patterns",
        "what_if.fate",
        next(filter(counts.get, counts), "Kept"),
        options=list(lists),
        required=True,
        label_visibility="collapsed",
    )
    fates, which, reasons = lists[shown]
    st.markdown(markdown(words.fates_note(shown.lower(), counts[shown], fates, reasons)))
    row = partial(words.fate_row, result, fates)
    order, study, settings = fates.most_changed(*which), state.study(), state.settings()

    def listed(disclosure: Disclosure) -> np.ndarray:
        request = Request(study, settings, disclosure)
        return order if disclosure is EXACT else listable_fates(request, result, fates, order)

    paged_table(listed, row, f"{shown} patterns")
    note(words.MATCHING)
