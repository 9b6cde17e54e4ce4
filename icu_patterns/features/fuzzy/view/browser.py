"""A level's fuzzy patterns and rules, and drilling down from one of them."""

from functools import partial

import numpy as np
import streamlit as st

from icu_patterns.dashboard import pattern_browser as browser
from icu_patterns.dashboard import state
from icu_patterns.dashboard.listing import Buttons, card_rows, page_of
from icu_patterns.dashboard.text_table import text_table
from icu_patterns.dashboard.waiting import wait_for
from icu_patterns.dashboard.widgets import finding, note
from icu_patterns.display.office.pattern_sheets import left_out_note
from icu_patterns.display.pattern_tables import plain_name
from icu_patterns.display.sentences import opened_finding, who_counts
from icu_patterns.display.spreadsheets import MAX_ROWS, Rows
from icu_patterns.display.text import markdown
from icu_patterns.study.disclosure import Disclosure
from icu_patterns.study.units import counted, percent
from mining.fuzzy.database import min_grade
from mining.fuzzy.partition import FULL

from ..analysis.results import FuzzyResult, LevelResult
from ..presentation.text import (
    DEGREE_TERMS,
    LIFT_TERMS,
    RULE_TERMS,
    degree_rows,
    level_words,
    listable_rules,
    rule_card,
    rule_sheet,
    rules_of_pattern,
)
from ..settings import Fuzzy

RULES = "Rules"
_REFINED = "What refines it"
_REFINEMENTS_SHOWN = 2


def show_if_opened(result: FuzzyResult, key: str) -> bool:
    """Show the opened pattern or, if the user went on from it, the deepest one opened."""
    if (opened := browser.opened(key)) is None:
        return False
    patterns, index = opened
    level = next((own for own in result.levels if own.states is patterns.states), None)
    if level is None:
        return False
    pattern = patterns.base[index]
    trail = f"{key}.{level.level.number}.{hash(pattern)}"
    below = {f"{trail}.{own.level.number}": own for own in result.levels[level.level.number :]}
    if any(show_if_opened(result, inner) for inner in below):
        return True

    def refinements(*_: object) -> None:
        for inner, lower in below.items():
            rows = result.mined.refining(pattern, level.level, lower.level)
            _refinements(lower, rows, inner, plain_name(patterns, index))

    def degrees(*_: object) -> None:
        text_table(partial(degree_rows, level, pattern), "The patients by degree")
        note(who_counts(patterns.context))

    def as_rule() -> None:
        if state.memory().get("fuzzy.view") == RULES and patterns is level.large:
            found = wait_for(f"{key}.rule", lambda: rules_of_pattern(level, index))
            for text in found:
                st.markdown(markdown(text))
            note(LIFT_TERMS * bool(found))

    views = {"Degrees": degrees} | ({_REFINED: refinements} if below else {})
    if below:
        state.memory().setdefault(f"{key}.detail", _REFINED)
    finding(opened_finding(patterns, index))
    least = percent(min_grade(Fuzzy.of(state.settings()).epsilon) / FULL)
    note(f"That counts every patient from a degree of {least}.", DEGREE_TERMS)
    browser.show_opened(patterns, key, index, as_rule, views)
    return True


def _refinements(lower: LevelResult, rows: np.ndarray, key: str, refined: str) -> None:
    least, patterns = percent(lower.level.thresholds.fuzzy_support), lower.large
    title = f"{counted(len(rows), 'pattern')} of {lower.name} with at least {least} fuzzy support"
    st.markdown(f"**{markdown(title)}**")
    if not len(rows):
        note("Lower the fuzzy support of that level to see rarer ones.")
        return
    wait_for(key, lambda: patterns.risks)
    rows = rows[np.argsort(-patterns.base.weights[rows], kind="stable")]
    with page_of(rows, key, size=_REFINEMENTS_SHOWN) as shown:
        words = f"These refine “{refined}”. {level_words(lower)}"
        named = browser.sequence_title(patterns, "Refining patterns", words)
        browser.pattern_rows(patterns, key, shown, rows, named)


def rule_list(level: LevelResult, key: str) -> None:
    rules = wait_for(key, lambda: level.level.rules)
    least = percent(level.level.thresholds.confidence)
    if not len(rules):
        note(
            f"No rule reaches {least} confidence. Lower it under More, or lower the fuzzy support."
        )
        return
    fresh = int(np.count_nonzero(~rules.repeats))
    note(
        f"{counted(len(rules), 'rule')} with at least {least} confidence, by lift. The {fresh:,} "
        "that lead to something new come before those that repeat a concept.",
        RULE_TERMS,
    )
    with page_of(np.arange(len(rules)), f"{key}.rules.{id(rules)}") as shown:
        cards = [
            (
                rule_card(level, rule),
                Buttons(Open=partial(browser.open_pattern, level.large, key, rule.sequence)),
            )
            for rule in rules.listed(slice(shown[0], shown[-1] + 1))
        ]
        rows, words = partial(_rule_rows, level), level_words(level)
        with browser.list_download(rows, "Fuzzy rules", key, words, partial(_rule_notes, level)):
            card_rows(cards, f"{key}.rules")


def _rule_rows(level: LevelResult, disclosure: Disclosure) -> Rows:
    return rule_sheet(level, listable_rules(level, disclosure)[: MAX_ROWS + 1])


def _rule_notes(level: LevelResult, disclosure: Disclosure) -> list[str]:
    left_out = len(level.level.rules) - len(listable_rules(level, disclosure))
    return [RULE_TERMS, left_out_note(left_out, "rule")]
