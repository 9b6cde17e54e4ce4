"""A table whose cells wrap, and are shown as written."""

from collections.abc import Callable, Iterable, Mapping
from html import escape

import numpy as np
import streamlit as st

from icu_patterns.dashboard.downloads import spreadsheet_download
from icu_patterns.dashboard.listing import page_of
from icu_patterns.display.office.single_files import Lister
from icu_patterns.display.spreadsheets import Rows
from icu_patterns.study.disclosure import EXACT, Disclosure

_LONG_PAGE = 50
_STYLE = """<style>
.rows {
  overflow-x: auto;
  table { width: 100%; border-collapse: collapse; font-size: 0.87rem; }
  th, td {
    padding: 0.2rem 0.4rem; text-align: left; vertical-align: top;
    border-bottom: 1px solid color-mix(in srgb, currentColor 20%, transparent);
  }
  th { font-weight: 600; vertical-align: bottom; }
  [aria-sort="ascending"] button::after { content: "\\a0▲" / ""; }
  [aria-sort="descending"] button::after { content: "\\a0▼" / ""; }
  [data-action]:hover, [aria-current="true"] {
    background: color-mix(in srgb, currentColor 9%, transparent);
  }
  [aria-current="true"] { font-weight: 600; }
}
[class*="st-key-boxed-"] .rows {
  max-height: 15.8rem; /* half a row shows that there are more */
  th { position: sticky; top: 0; background: light-dark(#f0f0ee, #262730); }
  th, td { max-width: 30rem; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
}
</style>"""


def text_table(rows: Rows | Lister, alt: str, key: str = "") -> None:
    """With its download. Rows that count or describe people must come as a function."""
    lister = rows if callable(rows) else lambda _: rows
    with spreadsheet_download(lister, alt, key):
        screen_table(lister(EXACT), alt)


def screen_table(rows: Rows, alt: str) -> None:
    """Without a download. `st.table` would have the browser parse each cell as Markdown."""
    if rows:
        names = list(dict.fromkeys(name for row in rows for name in row))
        body = (row_html(str(row.get(name, "")) for name in names) for row in rows)
        st.html(table_html(head_html(names), body, alt))


def long_table(rows: Rows, alt: str) -> None:
    """Without a download, and in pages if it has very many rows."""
    with page_of(np.arange(len(rows)), alt, size=_LONG_PAGE) as shown:
        screen_table([rows[at] for at in shown], alt)


def boxed_table(rows: Rows, alt: str) -> None:
    """A long table in a box of its own that scrolls, with one line to a row."""
    with st.container(key=f"boxed {alt}"):
        long_table(rows, alt)


def paged_table(
    indices: Callable[[Disclosure], np.ndarray], row: Callable[[int], Mapping[str, str]], alt: str
) -> None:
    """A long table, of which only the rows on screen are made. Its download has every page."""
    with page_of(indices(EXACT), alt) as shown:
        if shown:
            with spreadsheet_download(lambda own: list(map(row, indices(own).tolist())), alt):
                screen_table([row(at) for at in shown], alt)


def table_html(head: Iterable[str], body: Iterable[str], alt: str) -> str:
    """From the HTML of its headings and its rows."""
    return (
        f'<div class="rows"><table aria-label="{escape(alt)}">'
        f"<thead><tr>{''.join(head)}</tr></thead><tbody>{''.join(body)}</tbody></table></div>"
    )


def head_html(titles: Iterable[str]) -> list[str]:
    return [f'<th scope="col">{escape(title)}</th>' for title in titles]


def row_html(texts: Iterable[str], action: str = "", button: int = 0, is_open: bool = False) -> str:
    """With an `action` for `clickable`, one cell is a button, so that the keyboard works too."""
    cells, start = list(map(escape, texts)), "<tr>"
    if action:
        cells[button] = f"<button>{cells[button]}</button>"
        start = f'<tr data-action="{action}" aria-current="{str(is_open).lower()}">'
    return f"{start}{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


def style_tables() -> None:
    st.html(_STYLE)
