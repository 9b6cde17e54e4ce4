"""The controls of the fuzzy search."""

from collections.abc import Sequence

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.search_controls import SUPPORTS
from icu_patterns.dashboard.widgets import bound, remembered, setting
from icu_patterns.study.units import percent

from ..settings import NO_CAP, Fuzzy, at_level

_TWENTIETHS = tuple(n / 20 for n in range(21))


def fuzzy_controls(level_names: Sequence[str]) -> int:
    """Draws the controls, and returns the number of the level on show."""
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        level = remembered(
            st.segmented_control,
            "Level",
            "fuzzy.level",
            1,
            options=range(1, len(level_names) + 1),
            format_func=lambda number: level_names[number - 1].capitalize(),
            required=True,
            help="Open a pattern to see the patterns of the levels below that refine it.",
        )
        _threshold("Fuzzy support", "fuzzy_supports", level, len(level_names))
        setting(st.slider, "Fuzziness", "fuzzy.fuzziness", step=0.05, help=True)
        # Drawn only while open: widgets that the browser mounts late lose the values set for them.
        with (more := st.popover("More", key="fuzzy.more", on_change="rerun")):
            if more.open:
                _more(level, len(level_names))
    return level


def _threshold(label: str, field: str, level: int, levels: int) -> None:
    fuzzy = Fuzzy.of(state.settings())
    chosen = getattr(fuzzy, field) or fuzzy.fuzzy_supports
    values = [at_level(chosen, number) for number in range(1, levels + 1)]
    bound(
        st.select_slider,
        label,
        values[level - 1],
        lambda new: state.update("fuzzy", **{field: (*values[: level - 1], new, *values[level:])}),
        f"fuzzy.{field}.{level}",
        options=sorted({*SUPPORTS, values[level - 1]}),
        format_func=percent,
        help=Fuzzy.model_fields[field].description,
    )


def _more(level: int, levels: int) -> None:
    fuzzy = Fuzzy.of(state.settings())
    own, everywhere = st.columns(2, gap="medium", width=560)
    with own:
        st.caption("At this level")
        _threshold("Support", "supports", level, levels)
        _threshold("Confidence", "confidences", level, levels)
    with everywhere:
        st.caption("At every level")
        setting(
            st.select_slider,
            "Least degree that counts",
            "fuzzy.epsilon",
            options=sorted({*_TWENTIETHS, fuzzy.epsilon}),
            format_func=percent,
            help=True,
        )
        setting(
            st.selectbox,
            "Most events in a pattern",
            "fuzzy.max_length",
            options=sorted({*range(9), fuzzy.max_length}),
            format_func=lambda most: "No limit" if most == NO_CAP else str(most),
            help=True,
        )
        setting(st.toggle, "Hide normal states", "fuzzy.abnormal_only")
        setting(st.toggle, "Filter out rare concepts", "fuzzy.filtered")
