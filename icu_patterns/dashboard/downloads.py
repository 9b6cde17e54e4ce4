"""Files that are made when clicked, for this browser alone."""

import mimetypes
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from icu_patterns.dashboard import state
from icu_patterns.display.charts import Figure
from icu_patterns.display.office.single_files import (
    Drawer,
    Explainer,
    Lister,
    figure_file,
    table_file,
)

_LABELS = {"png": "PNG", "svg": "SVG", "xlsx": "Spreadsheet"}
# The buttons take no room, and show while the pointer or the keyboard is on their chart or table.
_STYLE = """<style>
.stVerticalBlock[class*="st-key-offered-"] { position: relative; }
.stHorizontalBlock[class*="st-key-offers-"] {
  position: absolute; right: 0; z-index: 1002; width: max-content; padding: 0 0.5rem;
  border-radius: 0.5rem; background: light-dark(#ffffff, #262730); box-shadow: 0 1px 4px #0004;
  opacity: 0; pointer-events: none;
  &[class*="offers-png"] { bottom: -0.5rem; }
  &[class*="offers-xlsx"] { top: -1.3rem; }
  &:focus-within, .stVerticalBlock[class*="st-key-offered-"]:hover & {
    opacity: 1; pointer-events: auto;
  }
  button { min-height: 1.3rem; }
  p { font-size: 0.8rem; }
}
</style>"""


def download(
    label: str,
    name: str,
    make: Callable[[], bytes | str],
    *,
    of_data: bool = True,
    place: str = "",
    **options: Any,
) -> None:
    """`make` runs on another thread, so it must not touch `st` or `state`.

    `place` tells apart two buttons for the same file.
    """

    def made() -> bytes | str:
        try:
            return make()
        except Exception as error:  # Streamlit logs the message, which may quote patient data
            raise RuntimeError(type(error).__name__).with_traceback(error.__traceback__) from None

    # The server's gate gives the file only to the owner of the study that its type names.
    secret = state.current().secret
    mime = f"{mimetypes.guess_type(name)[0] or 'application/octet-stream'}; id={secret}"
    st.download_button(
        label, made, _labelled(name, of_data), mime, f"download.{place}{name}",
        on_click="ignore", icon=":material/download:", **options,
    )  # fmt: skip


def style_downloads() -> None:
    st.html(_STYLE)


def with_min_group(draw: Callable[..., Figure], *arguments: Any) -> Drawer:
    return lambda disclosure: draw(*arguments, min_group=disclosure.min_group)


def figure_downloads(draw: Drawer, alt: str, key: str, width: int) -> DeltaGenerator:
    """The place for a chart, which offers it as PNG and SVG."""
    study, settings = state.study(), state.settings()

    def make(form: Literal["svg", "png"]) -> bytes:
        return figure_file(study, settings, draw, form, width)

    return _offering(alt, key, {form: partial(make, form) for form in ("png", "svg")})


def spreadsheet_download(
    rows: Lister, alt: str, key: str = "", about: Explainer | None = None
) -> DeltaGenerator:
    """The place for a table, which offers it as a workbook. `key` tells apart two of one name."""
    make = partial(table_file, state.study(), state.settings(), rows, alt, about)
    return _offering(alt, f"{key}.{alt}", {"xlsx": make})


def _offering(alt: str, key: str, files: Mapping[str, Callable[[], bytes]]) -> DeltaGenerator:
    stem = "-".join(re.findall(r"\w+", alt.partition(". ")[0].lower())[:8])
    place = st.container(key=f"offered.{key}", gap=None)
    with (
        place,
        st.container(key=f"offers.{next(iter(files))}.{key}", horizontal=True, width="content"),
    ):
        for form, make in files.items():
            download(_LABELS[form], f"{stem}.{form}", make, place=f"{key}.", type="tertiary")
    return place


def _labelled(name: str, of_data: bool = True) -> str:
    return f"icu-patterns-{'synthetic-' * (of_data and state.study().cohort.synthetic)}{name}"
