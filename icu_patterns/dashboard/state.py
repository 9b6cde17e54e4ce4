"""One browser's cohort and settings. Nothing here is shared between browsers."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from pydantic import ValidationError

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.cohort.model import Cohort
from icu_patterns.errors import InputError
from icu_patterns.readers.options import ReadOptions
from icu_patterns.study.cache import StudyData
from icu_patterns.study.outcomes import outcomes_of
from icu_patterns.study.settings import Search, Settings
from icu_patterns.study.settings.section import explain
from icu_patterns.study.slotting import slot_table

# With the paper's settings most patterns say only "normal", which is no place to start reading.
OPENING = Settings(search=Search(support="auto", abnormal_only=True, or_worse=True))


def open_cohort(cohort: Cohort, reading: ReadOptions = OPENING.reading) -> None:
    """Start afresh on a cohort. The last one's results and choices go with it."""
    st.session_state.update(
        study=StudyData(cohort), settings=OPENING.but(reading=reading), memory={}
    )


def study() -> StudyData:
    if "study" not in st.session_state:
        open_cohort(demo_cohort())
    return st.session_state["study"]


def settings() -> Settings:
    study()
    return st.session_state["settings"]


def memory() -> dict[str, Any]:
    """What pages remember that is not a setting, such as the opened pattern."""
    study()
    return st.session_state["memory"]


def change(changed: Callable[[Settings], Settings]) -> bool:
    """Adopt new settings, unless they are refused; then the page says why and nothing changes."""
    try:
        new = changed(settings())
        if new.scope != settings().scope:
            slot_table(study(), new.scope)
            outcomes_of(study(), new.scope)
    except (InputError, ValidationError) as error:
        reason = explain(error) if isinstance(error, ValidationError) else error.notice.words()
        memory()["refusal"] = f"{reason} Nothing was changed."
        return False
    st.session_state["settings"] = new
    return True


def update(section: str, **changes: Any) -> bool:
    return change(lambda old: old.changed(section, **changes))
