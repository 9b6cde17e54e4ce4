"""A list of patients to sort, search and open. Only the rows on screen are sent."""

from collections.abc import Sequence
from functools import partial
from html import escape

import numpy as np
import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.listing import Buttons, page_of
from icu_patterns.dashboard.shell.clickable import clickable
from icu_patterns.dashboard.text_table import row_html, table_html
from icu_patterns.dashboard.widgets import remembered
from icu_patterns.display.patients.columns import PatientColumn

_PAGE_SIZE = 8
_HINT = "Click a row to open that patient, or a heading to sort."


def patient_list(columns: Sequence[PatientColumn], rows: np.ndarray, key: str, alt: str) -> int:
    """Gives the row that is open: the one that was clicked, or else the first."""
    memory, label = state.memory(), f"Find a patient among {len(rows):,}"
    key = f"{key}.{hash((rows.tobytes(), *(own.title for own in columns)))}"  # others start afresh
    options = {"type": "search", "live": True, "width": 260, "placeholder": "Type an id"}
    typed = remembered(st.text_input, label, f"{key}.id", "", **options)
    by, falling = memory.get(f"{key}.order", (None, False))
    rows = rows if by is None else columns[by].sorted(rows, falling)
    found, clicked = columns[0].holding(rows, typed), f"{key}.clicked.{typed}"
    # After a typo the chart stays, or the page would jump under the user's hands.
    opened: int = int(found[0]) if len(found) else memory.get(f"{key}.opened", int(rows[0]))
    opened = memory[f"{key}.opened"] = memory.get(clicked, opened)
    head, body, actions = [], [], Buttons()
    for at, column in enumerate(columns):
        order = ("descending" if falling else "ascending") if at == by else "none"
        button = f'<button data-action="sort {at}">{escape(column.title)}</button>'
        head.append(f'<th scope="col" aria-sort="{order}">{button}</th>')
        actions[f"sort {at}"] = partial(memory.update, {f"{key}.order": (at, order == "ascending")})
    with page_of(found, key, _HINT, _PAGE_SIZE) as shown:
        for row in shown:
            texts = [own.text(row) for own in columns]
            body.append(row_html(texts, f"open {row}", is_open=row == opened))
            actions[f"open {row}"] = partial(memory.update, {clicked: row})
        table = table_html(head, body, alt)
        table += "" if shown else f"<p>None of them has an id with “{escape(typed)}” in it.</p>"
        height = 1.9 * (min(len(rows), _PAGE_SIZE) + 1)  # as for all, so that typing moves nothing
        clickable(f'<div style="min-height: {height}rem">{table}</div>', f"{key}.list", actions)
    return opened
