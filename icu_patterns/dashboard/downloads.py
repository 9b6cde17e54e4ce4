"""Files that are made when clicked, for this browser alone."""

import mimetypes
from collections.abc import Callable
from typing import Any

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.display.blocks import FigureBlock

# Streamlit's chart brings Plotly, so a figure must be on the page for these buttons to work.
_FIGURE_BUTTONS = """
export default function ({ data, parentElement }) {
  for (const button of parentElement.querySelectorAll("button")) {
    const { width, height } = data.figure.layout;
    const image = { format: button.value, width, height, scale: 3, filename: data.name };
    button.onclick = () => window.Plotly.downloadImage(structuredClone(data.figure), image);
  }
}
"""
_figure_buttons = st.components.v2.component(
    "figure_buttons",
    html='<button value="png">Save as PNG</button> <button value="svg">Save as SVG</button>',
    css="button { font: inherit; color: inherit; background: none; cursor: pointer; "
    "padding: 0.15rem 0.7rem; border: 1px solid var(--st-border-color); border-radius: 0.5rem; }",
    js=_FIGURE_BUTTONS,
)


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


def figure_downloads(figure: FigureBlock) -> None:
    spec = figure.for_paper(state.study().cohort.synthetic)
    _figure_buttons(data={"figure": spec, "name": _labelled(figure.name)})


def _labelled(name: str, of_data: bool = True) -> str:
    return f"icu-patterns-{'synthetic-' * (of_data and state.study().cohort.synthetic)}{name}"
