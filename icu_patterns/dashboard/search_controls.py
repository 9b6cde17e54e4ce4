"""The controls of the crisp search."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from icu_patterns.dashboard import state
from icu_patterns.dashboard.widgets import note, setting
from icu_patterns.display.sentences import KINDS
from icu_patterns.study.patterns.crisp import PREVIEW_LIMIT
from icu_patterns.study.slotting import grid_of
from icu_patterns.study.units import duration, gap_name, percent

SUPPORTS = tuple(n / 100 for n in (1, 2, *range(5, 101, 5)))
_PREVIEWED = (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)


def search_controls() -> DeltaGenerator:
    """The row of controls. The caller puts `support_slider` in the place that is returned."""
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        slider = st.container()
        pattern_rules()
        state_switches("search")
    return slider


def state_switches(section: str) -> None:
    if not state.study().cohort.preslotted:  # such a file does not say which states are normal
        with st.container(width="content", gap=None):
            setting(st.toggle, "Hide normal states", f"{section}.abnormal_only")
            setting(st.toggle, "“Or worse” states", f"{section}.or_worse", help=True)


def support_slider(support: float) -> None:
    setting(
        st.select_slider,
        "Support",
        "search.support",
        support,
        options=sorted({*SUPPORTS, support}),
        format_func=percent,
        help=True,
    )


def support_preview(frequent: dict[float, int]) -> None:
    counts = [f"{percent(step)}: {frequent[step]:,}" for step in _PREVIEWED if frequent.get(step)]
    beyond = [step for step in _PREVIEWED if step not in frequent]
    if beyond:
        counts.insert(0, f"{percent(beyond[-1])} or less: over {PREVIEW_LIMIT:,}")
    if counts:
        note("Frequent patterns by support —", " · ".join(counts[:6]))


def timing_box() -> None:
    setting(
        st.selectbox,
        "Timing",
        "search.kind",
        options=list(KINDS),
        format_func=KINDS.get,
        width=205,
        help="**Exact gaps**: low pH, then exactly one day later low urine, starting at "
        "any time. **In order**: one after the other, however long after. **Fixed times**: "
        "low pH on day 1 and low urine on day 3.",
    )


def pattern_rules() -> None:
    """Kind, maxspan and length, which Patterns and Compare share."""
    search = state.settings().search
    grid = grid_of(state.study(), state.settings().scope)
    timing_box()
    spans = {float(slots * grid.slot_hours): gap_name(grid, slots) for slots in range(grid.slots)}
    with st.popover("Limits"):
        setting(
            st.selectbox,
            "Longest time from first to last event",
            "search.maxspan_hours",
            options=sorted({*spans, search.maxspan_hours or 0.0}),
            format_func=lambda hours: spans.get(hours) or duration(hours),
            index=None,
            placeholder="No limit",
            disabled=search.kind == "anchored",
        )
        setting(
            st.number_input,
            "Most events in a pattern",
            "search.max_length",
            value=None,
            placeholder="No limit",
        )
