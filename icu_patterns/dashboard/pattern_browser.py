"""Browsing patterns of any kind: search, sort, short list, risk plot, and opening a pattern."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.downloads import spreadsheet_download
from icu_patterns.dashboard.listing import Buttons, card_rows, choice, page_of, search_box
from icu_patterns.dashboard.pattern_detail import View, pattern_detail
from icu_patterns.dashboard.shell.browser import scroll
from icu_patterns.dashboard.starring import pattern_star, pattern_summary_star, star_button
from icu_patterns.dashboard.waiting import wait_for
from icu_patterns.dashboard.widgets import chart, finding, note, setting
from icu_patterns.display.headlines import headline_of
from icu_patterns.display.pattern_cards import card
from icu_patterns.display.pattern_figures import RISK_ALT, plotted, support_against_risk
from icu_patterns.display.pattern_tables import adjusters_note, plain_name, summary_records
from icu_patterns.display.sentences import risk_terms, who_counts
from icu_patterns.display.spreadsheets import MAX_ROWS, Rows
from icu_patterns.display.text import share
from icu_patterns.study.context import Context
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.patterns.comparison import WITHOUT
from icu_patterns.study.patterns.meaning import meaning_of
from icu_patterns.study.patterns.pattern_set import PatternSet
from icu_patterns.study.patterns.sequences import SequencePatterns
from icu_patterns.study.patterns.short_list import short_list
from icu_patterns.study.units import counted


def opened(key: str) -> tuple[Any, int] | None:
    """The set and the pattern that the user opened, until the settings change."""
    settings, patterns, index = state.memory().get(f"{key}.opened", (None, None, None))
    return (patterns, index) if index is not None and settings == state.settings() else None


def open_pattern(patterns: PatternSet, key: str, index: int | None) -> None:
    state.memory()[f"{key}.opened"] = state.settings(), patterns, index
    scroll("back" if index is None else "top")


def show_opened(
    patterns: PatternSet,
    key: str,
    index: int,
    under_card: Callable[[], None] = lambda: None,
    views: Mapping[str, View] | None = None,
) -> None:
    buttons = Buttons(Close=partial(open_pattern, patterns, key, None)) | pattern_star(
        patterns, index
    )
    card_rows([(card(patterns, index), buttons)], f"{key}.back")
    under_card()
    family, members = patterns.family(index)
    similar = {"Similar patterns": lambda *_: _family(family, key, members)} if len(members) else {}
    star = partial(_view_star, patterns, index, key)
    pattern_detail(patterns.matches(index), key, star, **similar, **views or {})


def _view_star(patterns: PatternSet, index: int, key: str, view: str) -> None:
    if view == "Curves":
        pattern_summary_star("pattern curves", "the readings over time", patterns, index)
    elif view == "Outcome":
        other = state.memory().get(f"{key}.comparison", WITHOUT)
        pattern_summary_star("pattern outcome", "the outcome", patterns, index, names=[other])
    elif view == "Outcome over time":  # a saved pattern comes with these curves
        star_button(
            meaning_of(patterns, index), partial(plain_name, patterns, index), key, "this view"
        )


def _family(patterns: PatternSet, key: str, members: np.ndarray) -> None:
    note("Of the patients who show this pattern or a similar one, at least half show both.")
    with page_of(members, f"{key}.family", counted(len(members), "similar pattern")) as shown:
        pattern_rows(patterns, key, shown, members, "similar")


def pattern_rows(
    patterns: PatternSet, key: str, indices: Sequence[int], whole: np.ndarray, tag: str = "open"
) -> None:
    """A card for each of `indices`, and the `whole` list as a spreadsheet.

    `tag` tells apart several lists that open into the same place.
    """

    def records(disclosure: Disclosure) -> Rows:
        listed = whole[disclosure.listable(patterns)[whole]]
        return summary_records(patterns, listed[: MAX_ROWS + 1], disclosure)

    patterns.records(indices)  # figures that are worked out on demand come quicker together
    cards = []
    for index in indices:
        show = partial(open_pattern, patterns, key, index)
        cards.append((card(patterns, index), Buttons(Open=show) | pattern_star(patterns, index)))
    with spreadsheet_download(records, "Patterns", f"{key}.{tag}"):
        card_rows(cards, f"{key}.{tag}")


def search_and_sort(patterns: PatternSet, key: str, width: int = 250) -> np.ndarray:
    """Draws those two controls, and returns the patterns that were found, in order."""
    terms = patterns.search_terms()
    wanted = search_box(key, terms)
    by = choice("Sort", f"{key}.sort", patterns.sort_keys(), width, ":material/sort:")
    order = wait_for(f"{key}.sorting.{by}", lambda: patterns.ordered(by))
    for term in wanted:
        order = order[patterns.events_in(terms[term])[order] > 0] if term in terms else order[:0]
    return order


def pattern_pages(patterns: PatternSet, key: str, order: np.ndarray) -> None:
    with page_of(order, key, f"{counted(len(order), 'pattern')} found.") as shown:
        pattern_rows(patterns, key, shown, order)


def pattern_list(patterns: SequencePatterns, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        order = search_and_sort(patterns, key)
    pattern_pages(patterns, key, order)
    outcome_notes(patterns)


def pattern_short_list(patterns: SequencePatterns, key: str) -> None:
    chosen, covered = short_list(patterns)
    note(
        f"These {len(chosen)} differ from each other, and {share(covered)} of the patients show at "
        "least one. Each adds as many new patients as it can."
    )
    pattern_rows(patterns, key, chosen, np.array(chosen, int))
    outcome_notes(patterns)


def risk_plot(patterns: SequencePatterns, key: str) -> None:
    shown = plotted(patterns)
    chart(
        lambda own: support_against_risk(
            patterns, shown if own is EXACT else plotted(patterns, own)
        ),
        RISK_ALT,
        f"{key}.risk",
        on_click=lambda index: open_pattern(patterns, key, index),
    )
    sample = (
        f"It shows {len(shown):,} of {len(patterns):,}, spread evenly from the lowest risk "
        "ratio to the highest; ratios of 0 or infinity cannot be drawn."
    )
    note("Each point is a pattern; click to open it.", sample * (len(shown) < len(patterns)))
    outcome_notes(patterns)


def patterns_headline(patterns: SequencePatterns, counts: str, *method: str) -> None:
    """`counts` come second, or first where there is no pattern to tell of."""
    if top := wait_for("headline", lambda: headline_of(patterns)):
        finding(top.text)
        note(top.basis, counts, *method)
    else:
        finding(counts)
        note(*method)


def outcome_notes(patterns: SequencePatterns) -> None:
    note(risk_terms(patterns), adjusters_note(patterns.context), who_counts(patterns.context))
    hold_out_switch(patterns.context)


def hold_out_switch(context: Context) -> None:
    if context.in_sample or context.held_out:
        setting(
            st.toggle,
            "Learn the cuts from half of the patients, and test on the other half",
            "banding.hold_out",
        )
