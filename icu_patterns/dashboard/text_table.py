"""A table whose cells wrap, and are shown as written."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import streamlit as st

from icu_patterns.dashboard.listing import page_of
from icu_patterns.display.text import markdown


def text_table(rows: Sequence[Mapping[str, str]], alt: str, **options: Any) -> None:
    cells = [{markdown(name): markdown(text) for name, text in row.items()} for row in rows]
    st.table(cells, border="horizontal", hide_index=True, hide_header=False, alt=alt, **options)


def paged_table(indices: np.ndarray, row: Callable[[int], Mapping[str, str]], alt: str) -> None:
    """A long table, of which only the rows on screen are made."""
    with page_of(indices, alt) as shown:
        if shown:
            text_table([row(at) for at in shown], alt)
