"""Keeps the server within its bound on memory. Streamlit has no public way to do its own part.

tests/browser/test_shared_server.py checks that this holds.
"""

import asyncio
import gc
from collections import Counter
from typing import Any
from weakref import WeakKeyDictionary

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from icu_patterns.cohort.memory import give_back_free_memory
from icu_patterns.cohort.model import Cohort
from icu_patterns.dashboard import state
from icu_patterns.dashboard.shell.browser import LARGEST_FILES, largest_upload
from icu_patterns.dashboard.shell.deployment import deployment
from icu_patterns.dashboard.shell.tabs import this_tab
from icu_patterns.server.gate import route

_FORM_BYTES = 2**16  # that an upload may have around its file


async def sweep() -> None:
    """A closed tab's objects refer to each other, and a stopping job may hold a cohort a while.

    Collecting pauses every page, so it is tried 1, 2, 4 … seconds after a cohort was dropped.
    """
    unused_for: WeakKeyDictionary[Cohort, int] = WeakKeyDictionary()
    before: set[int] = set()
    while True:
        await asyncio.sleep(1)
        deployment.studies.sweep()
        unused_for.update({cohort: seconds + 1 for cohort, seconds in unused_for.items()})
        unused_for.update(dict.fromkeys(deployment.studies.cohorts(), 0))
        if any(seconds.bit_count() == 1 for seconds in unused_for.values()):
            gc.collect()
        if before != (before := set(map(id, unused_for))):
            await asyncio.to_thread(give_back_free_memory)


def tidy_session() -> None:
    """Streamlit keeps the callbacks of every widget ever drawn, and with them their results."""
    context: Any = get_script_run_ctx()
    session, widgets, fragments = (
        context.session_id,
        context.session_state._state,
        context.fragment_storage,
    )

    def forget_old_widgets() -> None:
        drawn = widgets._new_widget_state
        for widget in (
            drawn.widget_metadata.keys() - drawn.states.keys() - widgets._old_state.keys()
        ):
            drawn.widget_metadata.pop(widget, None)

    def end_session() -> None:
        """The study is in the store. Streamlit would hold its results until other tabs come."""
        runtime.get_instance().close_session(session)
        widgets.clear()
        fragments.clear()
        forget_old_widgets()

    this_tab().on_close = end_session
    state.forget_ended_study()
    forget_old_widgets()


def upload_allowance(app: ASGIApp) -> ASGIApp:
    """Streamlit limits the size of a file, but not how many there are."""
    arriving: Counter[str] = Counter()

    async def limited(scope: Scope, receive: Receive, send: Send) -> None:
        nonlocal arriving
        if scope.get("method") != "PUT" or not route(scope).startswith("_stcore/upload_file/"):
            return await app(scope, receive, send)
        session, largest = route(scope).split("/")[2], largest_upload()
        size = Counter({session: int(Headers(scope=scope).get("content-length", largest))})
        if (
            _held(session) + arriving[session] + size[session]
            > LARGEST_FILES * largest + _FORM_BYTES
        ):
            return await PlainTextResponse("Too much at once.", 413)(scope, receive, send)
        arriving += size
        try:
            await app(scope, receive, send)
        finally:
            arriving -= size

    return limited


def _held(session: str) -> int:
    uploads: Any = runtime.get_instance().uploaded_file_mgr
    return sum(len(file.data) for file in uploads.file_storage.get(session, {}).copy().values())
