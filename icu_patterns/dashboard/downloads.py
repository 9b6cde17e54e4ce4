"""Files that are made when clicked, for this browser alone."""

import mimetypes
import secrets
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


def download(label: str, name: str, make: Callable[[], bytes | str], **options: Any) -> None:
    """`make` runs on another thread, so it must not touch `st` or `state`."""

    def made() -> bytes | str:
        try:
            return make()
        except Exception as error:  # Streamlit logs the message, which may quote patient data
            raise RuntimeError(type(error).__name__).with_traceback(error.__traceback__) from None

    # A file's address is a hash of its content, name and type, and any browser may fetch it. With
    # a secret in the type, nobody can find one by guessing what it holds.
    secret = st.session_state.setdefault("download secret", secrets.token_hex(16))
    mime = f"{mimetypes.guess_type(name)[0] or 'application/octet-stream'}; id={secret}"
    st.download_button(
        label, made, _labelled(name), mime, f"download.{name}",
        on_click="ignore", icon=":material/download:", **options,
    )  # fmt: skip


def figure_downloads(figure: FigureBlock) -> None:
    spec = figure.for_paper(state.study().cohort.synthetic)
    _figure_buttons(data={"figure": spec, "name": _labelled(figure.name)})


def _labelled(name: str) -> str:
    return f"icu-patterns-{'synthetic-' * state.study().cohort.synthetic}{name}"
