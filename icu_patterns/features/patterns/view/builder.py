"""Building a pattern by hand."""

from functools import partial

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.pattern_detail import pattern_detail
from icu_patterns.dashboard.widgets import note, remembered
from icu_patterns.display.pattern_cards import card
from icu_patterns.study.context import Context
from icu_patterns.study.units import gap_name, slot_name

from ..analysis.builder import Choice, build, choices


def pattern_builder(context: Context) -> None:
    """One row per step; a filled row brings up the next."""
    search, grid = state.settings().search, context.table.grid
    offered = {described.text: choice for choice, described in choices(context).items()}
    events: list[tuple[int, Choice]] = []
    position = -1
    for step in range(grid.slots):
        if position + 1 >= grid.slots:
            break
        states, timing = st.columns([3, 1])
        chosen = remembered(
            states.multiselect,
            "Then" if step else "First",
            f"builder.states.{step}",
            [],
            options=list(offered),
            placeholder="Choose states that hold in the same slot",
            select_all=False,
        )
        if not chosen:
            break
        when = partial(remembered, timing.selectbox, "When", f"builder.{search.kind}.{step}")
        if search.kind == "anchored":
            slots = range(position + 1, grid.slots)
            position = when(slots[0], options=slots, format_func=partial(slot_name, grid))
        elif search.kind == "timed" and step:
            gaps = range(1, grid.slots - position)
            position += when(1, options=gaps, format_func=lambda n: f"{gap_name(grid, n)} later")
        else:
            position += 1
        events += [(position, offered[text]) for text in chosen]
    if not events:
        note("Any pattern will do, frequent or not. Its patients and outcome appear at once.")
        return
    patterns = build(context, events, search.kind, search.maxspan_slots)
    st.html(card(patterns, 0))
    if patterns.risks:
        note("This p-value is not corrected for the other patterns that you have looked at.")
    pattern_detail(patterns.matches(0), "builder")
