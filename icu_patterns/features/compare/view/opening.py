"""Opening a base from a point or a row."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.downloads import spreadsheet_download
from icu_patterns.dashboard.shell.clickable import clickable
from icu_patterns.dashboard.text_table import head_html, row_html, table_html
from icu_patterns.dashboard.widgets import chart
from icu_patterns.display.charts import Figure
from icu_patterns.display.text import markdown

from ..analysis.comparison import RankedBase, by_rank, opening
from ..analysis.robustness import Bootstrap
from ..presentation.point_layout import crowd
from ..presentation.ranking import base_name, rank_row, ranking_rows


def ranking_table(bases: Sequence[RankedBase], sure: Bootstrap | None) -> None:
    ranked = {str(hash(base.key)): base for base in by_rank(bases)}
    rows = {name: rank_row(base, sure) for name, base in ranked.items()}
    titles, alt = list(next(iter(rows.values()))), "Ranking by Q"
    body = (row_html(row.values(), name, titles.index("Base")) for name, row in rows.items())
    with spreadsheet_download(partial(ranking_rows, bases, sure), alt):
        actions = {name: partial(_browse, base) for name, base in ranked.items()}
        clickable(table_html(head_html(titles), body, alt), "compare.ranking", actions)


def base_chart(figure: Figure, alt: str, key: str, bases: Sequence[RankedBase]) -> None:
    """A click opens its base. Where it may have meant several, the user is asked which."""
    memory, asked = state.memory(), f"{key}.crowd"

    def clicked(place: int) -> None:
        near = [bases[at] for at in crowd(figure, place)]
        memory[asked] = [base.key for base in near] if len(near) > 1 else []
        if len(near) == 1:
            _browse(near[0])

    question = st.container()
    chart(figure, alt, key, on_click=clicked)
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
