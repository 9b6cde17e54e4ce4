"""The star that saves a finding."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.listing import Buttons
from icu_patterns.display.pattern_tables import plain_name
from icu_patterns.study.patterns.meaning import meaning_of
from icu_patterns.study.patterns.pattern_set import PatternSet
from icu_patterns.study.work.edits import star, unstar
from icu_patterns.study.work.saved import SavedSummary, Subject


def _star(subject: Subject, name: Callable[[], str]) -> tuple[str, Callable[[], None]]:
    """The label and the action. `name` is what the finding is called until the user names it."""
    if any(own.subject == subject for own in state.findings()):
        return "★ Saved", lambda: state.do(partial(unstar, subject))
    return "☆ Save", lambda: state.do(partial(star, subject, name()))


def star_button(subject: Subject, name: Callable[[], str], key: str, what: str = "") -> None:
    """`what` tells it from another star that is close by."""
    label, toggle = _star(subject, name)
    st.button(f"{label} {what}".strip(), f"{key}.star", on_click=toggle, type="tertiary")


def summary_star(kind: str, name: str, **choices: Any) -> None:
    """Puts what is on screen in the report. `kind` is a key of some feature's SUMMARIES."""
    star_button(SavedSummary.of(kind, state.settings(), **choices), lambda: name, kind)


def pattern_summary_star(
    kind: str, what: str, patterns: PatternSet, index: int, **choices: Any
) -> None:
    name = f"{plain_name(patterns, index)}: {what}"
    saved = SavedSummary.of(
        kind, state.settings(), patterns=[meaning_of(patterns, index)], **choices
    )
    star_button(saved, lambda: name, kind, "this view")


def pattern_star(patterns: PatternSet, index: int) -> Buttons:
    """For its card."""
    return dict([_star(meaning_of(patterns, index), partial(plain_name, patterns, index))])
