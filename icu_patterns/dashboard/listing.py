"""The parts of a long list: its search box, its pages and its cards."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import numpy as np
import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.shell.clickable import clickable
from icu_patterns.dashboard.widgets import remembered

PAGE_SIZE = 10
Buttons = dict[str, Callable[[], None]]  # by label


def search_box(key: str, terms: Iterable[str]) -> list[str]:
    """A term stays chosen when no pattern has it any more, and the list is then empty."""
    return remembered(
        st.multiselect,
        "Search",
        f"{key}.search",
        [],
        options=list(dict.fromkeys([*terms, *state.memory().get(f"{key}.search", ())])),
        placeholder="Search by variable or state",
        label_visibility="collapsed",
        select_all=False,
    )


def choice(
    label: str, key: str, options: Iterable[str], width: int, icon: str | None = None
) -> str:
    """A select box with no label on screen, which starts at its first option."""
    names = list(options)
    shown = {"options": names, "label_visibility": "collapsed", "width": width, "icon": icon}
    return remembered(st.selectbox, label, key, names[0], **shown)


@contextmanager
def page_of(
    indices: np.ndarray, key: str, caption: str = "", size: int = PAGE_SIZE
) -> Iterator[list[int]]:
    """The indices on the chosen page, to draw above the page numbers. Others start at page 1."""
    place, page = st.container(gap="xsmall"), 1
    with st.container(horizontal=True, vertical_alignment="center"):
        if caption:
            st.caption(caption)
        if len(indices) > size:
            listed = f"{key}.page.{hash(indices.tobytes())}"
            pages, memory = -(-len(indices) // size), state.memory()
            page = memory[listed] = st.pagination(pages, default=memory.get(listed, 1), key=listed)
    with place:
        yield indices[(page - 1) * size : page * size].tolist()


def card_rows(cards: Iterable[tuple[str, Buttons]], key: str) -> None:
    """Cards, each given as HTML, with their buttons."""
    rows, actions = [], Buttons()
    for html, buttons in cards:
        named = {f"{hash(html)} {label}": label for label in buttons}
        actions |= {name: buttons[label] for name, label in named.items()}
        drawn = (f'<button data-action="{name}">{label}</button>' for name, label in named.items())
        rows.append(
            f'<div class="card-row">{html}<div class="buttons">{"".join(drawn)}</div></div>'
        )
    clickable("".join(rows), key, actions)
