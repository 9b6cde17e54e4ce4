"""The few things that only a script in the browser can do."""

import secrets
import time
from typing import Literal

import streamlit as st

from icu_patterns.errors import Notice, Severity
from icu_patterns.study.units import listed
from icu_patterns.study.work.open_study import OpenStudy

LARGEST_FILES = 2  # one drop may hold as much as this many files of the largest size

# `st.query_params` would add an entry to the history on every page, and so trap the Back button.
# Streamlit sends on the rest of a drop when one file is too large, and the server is not told.
_SCRIPT = """
let turn, clickedAt = 0, listening;
const places = [], main = () => document.querySelector("[data-testid=stMain]");

// Until the page has been drawn, but only when it changes, so that the user can scroll meanwhile.
function hold(top, frames, height) {
  if (height != (height = main().scrollHeight)) main().scrollTop = top;
  const isRunning = document.querySelector("[data-test-script-state=running]");
  if (frames) requestAnimationFrame(() => hold(top, isRunning ? frames : frames - 1, height));
}

export default function ({ data, setTriggerValue }) {
  if (data.go) return location.assign(data.go);
  const address = new URL(location);
  address.searchParams.set("study", data.study);
  history.replaceState(history.state, "", address);

  if (turn != (turn = data.scroll[0]) && turn) {
    if (data.scroll[1] == "top") places.push(clickedAt), (main().scrollTop = 0);
    else hold(places.pop() ?? 0, 10);
  }

  function check(event) {
    const files = [...(event.dataTransfer?.files ?? event.target.files ?? [])];
    const large = files.filter((file) => file.size > data.largest);
    if (!large.length && files.reduce((sum, file) => sum + file.size, 0) <= data.together) return;
    event.stopPropagation();
    event.preventDefault();
    setTriggerValue("refused", (large.length ? large : files).map((file) => file.name));
    if (event.type == "change") event.target.value = "";
  }
  listening?.abort();
  const options = { capture: true, signal: (listening = new AbortController()).signal };
  for (const type of ["change", "drop"]) addEventListener(type, check, options);
  addEventListener("click", () => (clickedAt = main().scrollTop), options);
}
"""
_script = st.components.v2.component("browser", js=_SCRIPT)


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
    }
    _script(key="browser", data=data | limits, on_refused_change=refuse)
