"""The star that saves a finding."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.display.sentences import capitalised
from icu_patterns.study.patterns.meaning import meaning_of
from icu_patterns.study.patterns.pattern_set import PatternSet
from icu_patterns.study.work.edits import star, unstar
from icu_patterns.study.work.saved import Subject


def star_button(subject: Subject, name: Callable[[], str], key: str) -> None:
    """`name` is what the finding is called until the user names it."""
    is_saved = any(own.subject == subject for own in state.findings())

    def toggle() -> None:
        state.do(partial(unstar, subject) if is_saved else partial(star, subject, name()))

    st.button("★ Saved" if is_saved else "☆ Save", f"{key}.star", on_click=toggle, type="tertiary")


def star_pattern(patterns: PatternSet, index: int, key: str) -> None:
    def name() -> str:
        return capitalised(patterns.sentence(index, lambda own, _: own.text))

    star_button(meaning_of(patterns, index), name, key)
