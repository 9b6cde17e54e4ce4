"""Browsing a base, crisp or fuzzy: search, sort, short list, risk plot, and opening a pattern."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.listing import card_row, choice, page_of, search_box
from icu_patterns.dashboard.pattern_detail import View, pattern_detail
from icu_patterns.dashboard.widgets import clickable_chart, note, setting
from icu_patterns.display.pattern_cards import card
from icu_patterns.display.pattern_figures import plotted, support_against_risk
from icu_patterns.display.sentences import risk_terms, who_counts
from icu_patterns.display.text import share
from icu_patterns.study.patterns.browsing import (
    containing,
    ordered,
    orders_for,
    search_terms,
    short_list,
)
from icu_patterns.study.patterns.sequences import Context, SequencePatterns
from icu_patterns.study.units import counted


def opened(key: str) -> tuple[SequencePatterns, int] | None:
    """The pattern that the user opened, for as long as the settings stay as they were."""
    settings, findings, index = state.memory().get(f"{key}.opened", (None, None, None))
    return (findings, index) if index is not None and settings == state.settings() else None


def open_pattern(findings: SequencePatterns, key: str, index: int | None) -> None:
    state.memory()[f"{key}.opened"] = state.settings(), findings, index


def show_opened(findings: SequencePatterns, key: str, index: int, **more_views: View) -> None:
    close = partial(open_pattern, findings, key, None)
    card_row(card(findings, index), "Close", f"{key}.back", close, type="primary")
    pattern_detail(findings.matches(index), key, **more_views)


def pattern_rows(
    findings: SequencePatterns, key: str, indices: Sequence[int], tag: str = "open"
) -> None:
    """A card for each pattern. `tag` tells apart several lists that open into the same place."""
    for row, index in enumerate(indices):
        show = partial(open_pattern, findings, key, index)
        card_row(card(findings, index), "Open", f"{key}.{tag}.{row}", show)


def pattern_list(findings: SequencePatterns, key: str, among: np.ndarray | None = None) -> None:
    """Pages of patterns to search and sort; `among` narrows them, as bool per pattern."""
    terms, orders = search_terms(findings), orders_for(findings)
    with st.container(horizontal=True, vertical_alignment="center"):
        wanted = search_box(key, terms)
        by = choice("Sort", f"{key}.sort", orders, 250, ":material/sort:")
    kept = containing(findings, [terms[term] for term in wanted])
    order = ordered(findings, by)
    order = order[(kept if among is None else kept & among)[order]]
    with page_of(order, key, f"{counted(len(order), 'pattern')} found.") as shown:
        pattern_rows(findings, key, shown)
    outcome_notes(findings)


def pattern_short_list(findings: SequencePatterns, key: str) -> None:
    chosen, covered = short_list(findings)
    note(
        f"These {len(chosen)} differ from each other, and {share(covered)} of the patients show at "
        "least one. Each adds as many new patients as it can."
    )
    with st.container(gap="xsmall"):
        pattern_rows(findings, key, chosen)
    outcome_notes(findings)


def risk_plot(findings: SequencePatterns, key: str) -> None:
    shown = plotted(findings, np.arange(len(findings.base)))
    clickable_chart(
        support_against_risk(findings, shown),
        "Each pattern's risk ratio against its support",
        f"{key}.risk",
        lambda index: open_pattern(findings, key, index),
    )
    sample = (
        f"It shows {len(shown):,} of {len(findings.base):,}, spread evenly from the lowest risk "
        "ratio to the highest; ratios of 0 or infinity cannot be drawn."
    )
    note("Each point is a pattern; click to open it.", sample * (len(shown) < len(findings.base)))
    outcome_notes(findings)


def outcome_notes(findings: SequencePatterns) -> None:
    note(risk_terms(findings), who_counts(findings.context))
    hold_out_switch(findings.context)


def hold_out_switch(context: Context) -> None:
    if context.in_sample or context.held_out:
        setting(
            st.toggle,
            "Learn the cuts from half of the patients, and test on the other half",
            "banding.hold_out",
        )
