"""The few things that only a script in the browser can do."""

import secrets
import time
from pathlib import Path
from typing import Literal

import streamlit as st

from icu_patterns.errors import Notice, Severity
from icu_patterns.study.units import listed
from icu_patterns.study.work.open_study import OpenStudy

LARGEST_FILES = 2  # one drop may hold as much as this many files of the largest size

_script = st.components.v2.component(
    "browser", js=Path(__file__).with_suffix(".js").read_text("utf-8")
)


def largest_upload() -> int:
    return st.get_option("server.maxUploadSize") * 2**20


def go_to(path: str) -> None:
    """Leave the dashboard in this tab. `path` is relative to the dashboard's own address."""
    _script(data={"go": path})


def scroll(where: Literal["top", "back"]) -> None:
    """For a callback: to the top of the page, or back to where the tab was before that."""
    st.session_state["scroll"] = secrets.token_hex(4), where


def attend(id: str, study: OpenStudy) -> None:
    """Keep the study's id in the tab's address, and refuse files that are too large by name."""
    largest = largest_upload()

    def refuse() -> None:
        names = listed([str(name) for name in st.session_state["browser"]["refused"][:20]])
        cause = (
            f"Too large to drop in: {names}. The limit is {largest >> 20:,} MB for a file, and "
            "twice that for one drop. Put the files in a zip archive, or ask whoever runs the "
            "server for a data folder. Nothing was changed."
        )
        study.notices = [Notice(cause, (), Severity.ERROR)]

    limits = {"largest": largest, "together": LARGEST_FILES * largest}
    # The time has it run after every change of page, which clears the address.
    data = {
        "study": id,
        "time": time.monotonic(),
        "scroll": st.session_state.get("scroll", ("", "back")),
        "heard": st.session_state.get("browser", {}).get("asked"),
    }
    _script(
        key="browser", data=data | limits, on_refused_change=refuse, on_asked_change=lambda: None
    )
