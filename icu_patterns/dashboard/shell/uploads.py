"""A box to drop files in. It hands them over and is empty again, so it is never their list."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from icu_patterns.readers.formats.sources import Source


def drop_box(
    label: str, key: str, receive: Callable[[tuple[Source, ...]], object], **options: Any
) -> None:
    """`options` are those of `st.file_uploader`."""
    drops = st.session_state.get(f"{key}.drops", 0)

    def dropped() -> None:
        given = st.session_state[f"{key}.{drops}"]
        # Until the page is drawn again, the box also lists the files that it has handed over.
        listed = given if isinstance(given, list) else [given]
        files = [own for own in listed if isinstance(own, UploadedFile)]
        st.session_state[f"{key}.drops"] = drops + 1  # a new key empties it
        # Streamlit would keep its own copy for as long as the tab is open.
        context: Any = get_script_run_ctx()
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
        if files:
            receive(tuple(Source.from_bytes(file.name, file.getvalue()) for file in files))

    st.file_uploader(label, key=f"{key}.{drops}", on_change=dropped, **options)
