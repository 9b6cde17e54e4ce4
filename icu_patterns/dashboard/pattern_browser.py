"""Browsing patterns of any kind: search, sort, short list, risk plot, and opening a pattern."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from icu_patterns.dashboard import state
from icu_patterns.dashboard.downloads import spreadsheet_download
from icu_patterns.dashboard.listing import Buttons, card_rows, choice, page_of, search_box
from icu_patterns.dashboard.pattern_detail import View, pattern_detail
from icu_patterns.dashboard.shell.browser import scroll
from icu_patterns.dashboard.starring import pattern_star, pattern_summary_star, star_button
from icu_patterns.dashboard.waiting import wait_for
from icu_patterns.dashboard.widgets import chart, finding, note, setting
from icu_patterns.display.headlines import headline_of
from icu_patterns.display.office.pattern_sheets import sheet_notes, sheet_rows
from icu_patterns.display.office.single_files import Explainer, Lister
from icu_patterns.display.pattern_cards import card
from icu_patterns.display.pattern_figures import RISK_ALT, plotted, support_against_risk
from icu_patterns.display.pattern_tables import adjusters_note, plain_name
from icu_patterns.display.scope import scope_sentence
from icu_patterns.display.sentences import KINDS, PICKED, risk_terms, who_counts
from icu_patterns.display.text import share
from icu_patterns.study.context import Context
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.patterns.comparison import WITHOUT
from icu_patterns.study.patterns.meaning import meaning_of
from icu_patterns.study.patterns.pattern_set import PatternSet
from icu_patterns.study.patterns.sequences import SequencePatterns
from icu_patterns.study.patterns.short_list import short_list
from icu_patterns.study.units import counted, listed

_ADDS = "Each adds as many new patients as it can."
_SIMILAR = "Of the patients who show this pattern or a similar one, at least half show both."


class ListTitle(NamedTuple):
    """What a list's spreadsheet is called, and what it says of the list."""

    name: str
    words: str
    terms: str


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
    show = partial(_family, family, key, members, plain_name(patterns, index))
    similar = {"Similar patterns": lambda *_: show()} if len(members) else {}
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


def _family(patterns: PatternSet, key: str, members: np.ndarray, like: str) -> None:
    note(_SIMILAR)
    title = ListTitle("Similar patterns", f"They are like “{like}”. {_SIMILAR}", PICKED)
    with page_of(members, f"{key}.family", counted(len(members), "similar pattern")) as shown:
        pattern_rows(patterns, key, shown, members, title)


def pattern_rows(
    patterns: PatternSet, key: str, indices: Sequence[int], whole: np.ndarray, title: ListTitle
) -> None:
    """A card for each of `indices`, and the `whole` list as a spreadsheet."""
    patterns.records(indices)  # figures that are worked out on demand come quicker together
    cards = []
    for index in indices:
        show = partial(open_pattern, patterns, key, index)
        cards.append((card(patterns, index), Buttons(Open=show) | pattern_star(patterns, index)))

    def terms(disclosure: Disclosure) -> list[str]:
        said = (words(patterns.context, disclosure) for words in (adjusters_note, who_counts))
        return [title.terms, *said, patterns.caution(), *sheet_notes(patterns, whole, disclosure)]

    with list_download(partial(sheet_rows, patterns, whole), title.name, key, title.words, terms):
        card_rows(cards, f"{key}.{title.name}")


def list_download(
    rows: Lister, name: str, key: str, words: str, terms: Explainer
) -> DeltaGenerator:
    """The file leaves its page behind, so it says how its patterns were found."""
    study, settings = state.study(), state.settings()

    def about(disclosure: Disclosure) -> list[str]:
        scope = scope_sentence(study, settings.scope, disclosure)
        return [words, scope, f"Discretization: {settings.banding.label}.", *terms(disclosure)]

    return spreadsheet_download(rows, name, key, about)


def sequence_title(patterns: SequencePatterns, name: str, words: str) -> ListTitle:
    timing = KINDS[patterns.base.kind].lower()
    return ListTitle(name, f"{words} Timing: {timing}.", risk_terms(patterns))


def search_and_sort(patterns: PatternSet, key: str, width: int = 250) -> np.ndarray:
    """Draws those two controls, and returns the patterns that were found, in order."""
    terms = patterns.search_terms()
    wanted = search_box(key, terms)
    by = choice("Sort", f"{key}.sort", patterns.sort_keys(), width, ":material/sort:")
    order = wait_for(f"{key}.sorting.{by}", lambda: patterns.ordered(by))
    for term in wanted:
        order = order[patterns.events_in(terms[term])[order] > 0] if term in terms else order[:0]
    return order


def pattern_pages(patterns: PatternSet, key: str, order: np.ndarray, title: ListTitle) -> None:
    if wanted := state.memory().get(f"{key}.search"):
        title = title._replace(words=f"{title.words} Only those with {listed(wanted)} are listed.")
    with page_of(order, key, f"{counted(len(order), 'pattern')} found.") as shown:
        pattern_rows(patterns, key, shown, order, title)


def pattern_list(patterns: SequencePatterns, key: str, name: str, words: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        order = search_and_sort(patterns, key)
    pattern_pages(patterns, key, order, sequence_title(patterns, name, words))
    outcome_notes(patterns)


def pattern_short_list(patterns: SequencePatterns, key: str, words: str) -> None:
    chosen, covered = short_list(patterns)
    note(
        f"These {len(chosen)} differ from each other, and {share(covered)} of the patients show at "
        f"least one. {_ADDS}"
    )
    title = sequence_title(patterns, "Short list", f"{words} These few were chosen. {_ADDS}")
    pattern_rows(patterns, key, chosen, np.array(chosen, int), title)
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
