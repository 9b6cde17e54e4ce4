"""Opening a base from a point or a row."""

from collections.abc import Sequence

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.widgets import clickable_chart
from icu_patterns.display.charts import Figure
from icu_patterns.display.text import markdown

from ..analysis.comparison import RankedBase, by_rank, opening
from ..analysis.robustness import Bootstrap
from ..presentation.point_layout import crowd
from ..presentation.ranking import base_name, rank_row

_ROW_HEIGHT = 26
_WIDTHS = {"Rank": 44, "Base": 165, "Q": 52, "Patterns": 70, "95% interval": 92, "Wins": 54}


def ranking_table(bases: Sequence[RankedBase], sure: Bootstrap | None) -> None:
    ranked = by_rank(bases)
    rows = [rank_row(base, sure) for base in ranked]
    # Other rows get another key, so that a late click cannot land on the base that took its place.
    key = f"compare.ranking.{hash(tuple(base.key for base in ranked))}"

    def clicked() -> None:
        for row, _ in st.session_state[key].selection.cells:
            _browse(ranked[row])

    st.dataframe(
        rows,
        key=key,
        on_select=clicked,
        selection_mode="single-cell",
        height="content",
        row_height=_ROW_HEIGHT,
        column_config={name: st.column_config.Column(width=n) for name, n in _WIDTHS.items()},
        hide_index=True,
        alt="Ranking by Q",
    )


def base_chart(figure: Figure, alt: str, key: str, bases: Sequence[RankedBase]) -> None:
    """A click opens its base. Where it may have meant several, the user is asked which."""
    memory, asked = state.memory(), f"{key}.crowd"

    def clicked(place: int) -> None:
        near = [bases[at] for at in crowd(figure, place)]
        memory[asked] = [base.key for base in near] if len(near) > 1 else []
        if len(near) == 1:
            _browse(near[0])

    question = st.container()
    clickable_chart(figure, alt, key, clicked)
    if len(near := [base for base in by_rank(bases) if base.key in memory.get(asked, ())]) < 2:
        return
    with question, st.container(border=True, gap="xsmall"):
        st.markdown(f"**{len(near)} bases lie close together there. Which do you want to open?**")
        with st.container(horizontal=True, gap="xsmall"):
            for base in near:
                name = base_name(base)
                st.button(markdown(name), f"{asked}.{name}", on_click=_browse, args=(base,))
            st.button(
                "None", f"{asked}.none", on_click=memory.pop, args=(asked, ()), type="tertiary"
            )


def _browse(base: RankedBase) -> None:
    """Have Patterns list exactly this base. A callback cannot change the page, so it is noted."""
    memory = state.memory()
    memory["compare.browse"] = state.change(lambda old: opening(old, base))
    questions = [key for key in memory if key.endswith(".crowd")]
    for leftover in ("patterns.view", "patterns.search", "patterns.opened", *questions):
        memory.pop(leftover, None)


def go_on_if_browsing() -> None:
    if state.memory().pop("compare.browse", False):
        st.switch_page("pages/patterns.py")
