"""Bounds what one browser holds, and frees all of it when it leaves.

Streamlit has no public way to do these; tests/browser/test_shared_server.py checks that they hold.
"""

import asyncio
import gc
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import runtime
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SessionState

from icu_patterns.server.gate import route
from icu_patterns.study.cache import StudyData

_LARGEST_FILES = 2  # a browser may hold as much as this many files of the largest size
_SWEEP_SECONDS = 1


async def free_departed() -> None:
    """Streamlit keeps an expired session, and so its running jobs, until other browsers come."""
    manager: Any = runtime.get_instance()._session_mgr
    known: dict[str, AppSession] = {}
    unused_for: WeakKeyDictionary[StudyData, int] = WeakKeyDictionary()
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        present = {info.session.id: info.session for info in manager.list_sessions()}
        departed = known.keys() - present.keys()
        for session in departed:
            _empty(known[session])
        known = present
        if _is_time_to_collect(unused_for, present.values()) or departed:
            gc.collect()


def _empty(session: AppSession) -> None:
    session.shutdown()
    session._session_state = SessionState()
    session._fragment_storage.clear()


def _is_time_to_collect(
    unused_for: WeakKeyDictionary[StudyData, int], sessions: Iterable[AppSession]
) -> bool:
    """A study and its results refer to each other, and a stopping job may hold them a while.

    Collecting pauses every page, so it is tried 1, 2, 4 … sweeps after a study was last in use.
    """
    for study in list(unused_for):
        unused_for[study] += 1
    for session in sessions:
        with suppress(KeyError):
            unused_for[session.session_state["study"]] = 0
    return any(sweeps.bit_count() == 1 for sweeps in unused_for.values())


def forget_old_widgets() -> None:
    """Streamlit keeps the callbacks of every widget ever drawn, and with them their results."""
    context: Any = get_script_run_ctx()
    state = context.session_state._state
    drawn = state._new_widget_state
    for widget in drawn.widget_metadata.keys() - drawn.states.keys() - state._old_state.keys():
        drawn.widget_metadata.pop(widget, None)


def upload_allowance(app: ASGIApp) -> ASGIApp:
    """Streamlit limits the size of a file, but not how many there are."""
    arriving: Counter[str] = Counter()

    async def limited(scope: Scope, receive: Receive, send: Send) -> None:
        nonlocal arriving
        if scope.get("method") != "PUT" or not route(scope).startswith("_stcore/upload_file/"):
            return await app(scope, receive, send)
        session, largest = route(scope).split("/")[2], st.get_option("server.maxUploadSize") * 2**20
        size = Counter({session: int(Headers(scope=scope).get("content-length", largest))})
        if _held(session) + arriving[session] + size[session] > _LARGEST_FILES * largest:
            refusal = PlainTextResponse("Too much at once. Remove some files first.", 413)
            return await refusal(scope, receive, send)
        arriving += size
        try:
            await app(scope, receive, send)
        finally:
            arriving -= size

    return limited


def _held(session: str) -> int:
    uploads: Any = runtime.get_instance().uploaded_file_mgr
    return sum(len(file.data) for file in uploads.file_storage.get(session, {}).copy().values())
