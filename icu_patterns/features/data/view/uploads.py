"""The files that a browser dropped in, and how they are being read. They stay in its memory."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import streamlit as st

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.dashboard import state
from icu_patterns.dashboard.waiting import wait_for
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.options import ReadOptions
from icu_patterns.study.settings import Settings

if TYPE_CHECKING:
    from icu_patterns.readers.survey import Survey

# The variables and the hours to keep, of files that are larger than memory.
Subset = tuple[tuple[str, ...] | None, float | None]
EVERYTHING: Subset = None, None


@dataclass
class Upload:
    sources: list[Source]
    options: ReadOptions
    part: Subset = EVERYTHING
    settings: Settings | None = None  # to go on with once the cohort is loaded
    earlier: "Upload | None" = None  # loaded before, and perhaps waiting for these outcomes
    survey: "Survey | None" = None  # None until the files are read
    confirmed: bool = False
    key: str = field(default_factory=lambda: f"upload.{uuid4()}")


def current() -> Upload | None:
    return st.session_state.get("upload")


def receive(data: list[Source], part: Subset = EVERYTHING) -> None:
    """Take in files of data, to be read on the Data page."""
    last = current()
    options = _options_for(data, last)
    loaded = last.survey.cohort if last and last.survey else None
    earlier = last if loaded and not loaded.outcomes else None
    st.session_state["upload"] = Upload(data, options, part, earlier=earlier)


def _options_for(sources: list[Source], last: Upload | None) -> ReadOptions:
    """Corrections hold for the files that they were made on. Those of opened settings hold too."""
    opened = state.settings().reading
    if opened != st.session_state.get("loaded with", ReadOptions()):
        return opened
    same_files = last and any(source in last.sources for source in sources)
    return last.options if last and same_files else ReadOptions()


def correct(**changes: Any) -> None:
    """Read the same files again with some options changed."""
    if upload := current():
        is_loaded = upload.survey and upload.survey.cohort
        options = ReadOptions(**(dict(upload.options) | changes))
        settings = state.settings() if is_loaded else upload.settings
        st.session_state["upload"] = Upload(upload.sources, options, upload.part, settings)


def confirm() -> None:
    if upload := current():
        upload.confirmed = True


def use_demo() -> None:
    st.session_state.update({"upload": None, "loaded with": ReadOptions()})
    st.session_state["uploader"] = st.session_state.get("uploader", 0) + 1  # a new key empties it
    state.open_cohort(demo_cohort())


def read(upload: Upload) -> None:
    """Load the files. If that fails, the cohort that is loaded stays."""
    from icu_patterns.readers.survey import survey

    found = wait_for(upload.key, lambda: survey(upload.sources, upload.options, *upload.part))
    if found.problem and (earlier := upload.earlier):
        both = [*earlier.sources, *upload.sources]
        joined = wait_for(
            f"{upload.key}.joined", lambda: survey(both, earlier.options, *earlier.part)
        )
        if joined.cohort and joined.cohort.outcomes:
            found, upload.sources = joined, both
            upload.options, upload.part = earlier.options, earlier.part
    upload.survey, upload.earlier = found, None
    if found.cohort:
        state.open_cohort(found.cohort, upload.options)
        st.session_state["loaded with"] = upload.options
        if settings := upload.settings:
            state.change(lambda _: settings.but(reading=upload.options))
        st.rerun()
