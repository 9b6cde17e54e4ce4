"""The star that saves a finding."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.listing import Buttons
from icu_patterns.display.sentences import capitalised
from icu_patterns.study.patterns.meaning import meaning_of
from icu_patterns.study.patterns.pattern_set import PatternSet
from icu_patterns.study.work.edits import star, unstar
from icu_patterns.study.work.saved import Subject


def _star(subject: Subject, name: Callable[[], str]) -> tuple[str, Callable[[], None]]:
    """The label and the action. `name` is what the finding is called until the user names it."""
    if any(own.subject == subject for own in state.findings()):
        return "★ Saved", lambda: state.do(partial(unstar, subject))
    return "☆ Save", lambda: state.do(partial(star, subject, name()))


def star_button(subject: Subject, name: Callable[[], str], key: str) -> None:
    label, toggle = _star(subject, name)
    st.button(label, f"{key}.star", on_click=toggle, type="tertiary")


def pattern_star(patterns: PatternSet, index: int) -> Buttons:
    """For its card."""

    def name() -> str:
        return capitalised(patterns.sentence(index, lambda own, _: own.text))

    return dict([_star(meaning_of(patterns, index), name)])
