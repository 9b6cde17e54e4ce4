"""The pinned run, and the changes that can be made without leaving the What if page."""

from streamlit.delta_generator import DeltaGenerator

from icu_patterns.dashboard import state
from icu_patterns.dashboard.waiting import wait_for
from icu_patterns.dashboard.widgets import notices
from icu_patterns.features.discretization.analysis.summaries import banded, histogram
from icu_patterns.features.discretization.view.cut_editor import cut_editor, variable_box
from icu_patterns.features.fit import fitted
from icu_patterns.study.settings import Settings

from ..analysis.runs import run_of

_PINNED = "what_if.pinned"


def pin(settings: Settings) -> None:
    state.memory()[_PINNED] = settings


def pinned_settings() -> Settings:
    """The first visit pins the current run. With other data, what still fits stays pinned."""
    study, settings, pinned = state.study(), state.settings(), state.memory().get(_PINNED)
    if pinned is None:
        pin(pinned := wait_for("pinning", lambda: run_of(study, settings)).settings)
    kept, dropped = wait_for("pinning", lambda: fitted(study, pinned))
    notices(own.about("Pinned run.") for own in dropped)
    return kept


def back_to(pinned: Settings) -> None:
    sections = {"scope": pinned.scope, "banding": pinned.banding, "search": pinned.search}
    state.change(lambda old: old.but(**sections))


def cut_controls(beside: DeltaGenerator) -> None:
    """`beside` takes the choice of variable."""
    study, settings = state.study(), state.settings()
    with beside:
        name = variable_box("Variable to cut")
    one = banded(study, settings.scope, settings.banding, name)
    if one.measured.any() and not one.bands.categories:
        cut_editor(one, histogram(one).width / 2)
