"""A table whose cells wrap, and are shown as written."""

from collections.abc import Callable, Mapping

import numpy as np
import streamlit as st

from icu_patterns.dashboard.downloads import spreadsheet_download
from icu_patterns.dashboard.listing import page_of
from icu_patterns.display.office.single_files import Lister
from icu_patterns.display.spreadsheets import Rows
from icu_patterns.display.text import markdown
from icu_patterns.study.disclosure import EXACT, Disclosure


def text_table(rows: Rows | Lister, alt: str, key: str = "") -> None:
    """With its download. Rows that count or describe people must come as a function."""
    lister = rows if callable(rows) else lambda _: rows
    with spreadsheet_download(lister, alt, key):
        screen_table(lister(EXACT), alt)


def screen_table(rows: Rows, alt: str) -> None:
    """Without a download."""
    cells = [{markdown(name): markdown(str(text)) for name, text in row.items()} for row in rows]
    st.table(cells, border="horizontal", hide_index=True, hide_header=False, alt=alt)


def paged_table(
    indices: Callable[[Disclosure], np.ndarray], row: Callable[[int], Mapping[str, str]], alt: str
) -> None:
    """A long table, of which only the rows on screen are made. Its download has every page."""
    with page_of(indices(EXACT), alt) as shown:
        if shown:
            with spreadsheet_download(lambda own: list(map(row, indices(own).tolist())), alt):
                screen_table([row(at) for at in shown], alt)
