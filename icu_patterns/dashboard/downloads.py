"""Files that are made when clicked, for this browser alone."""

import mimetypes
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.display.blocks import FigureBlock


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


def figure_downloads(figure: FigureBlock, place: str) -> None:
    draw = partial(figure.picture, synthetic=state.study().cohort.synthetic)
    with st.container(horizontal=True):
        for form in ("png", "svg"):
            label, name = f"Save as {form.upper()}", f"{figure.name}.{form}"
            download(label, name, partial(draw, form), place=place, type="tertiary")


def _labelled(name: str, of_data: bool = True) -> str:
    return f"icu-patterns-{'synthetic-' * (of_data and state.study().cohort.synthetic)}{name}"
