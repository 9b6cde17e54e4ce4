"""The page's views. Each gives its headline to `headline`, which stands above the controls."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.starring import star_button
from icu_patterns.dashboard.text_table import text_table
from icu_patterns.dashboard.waiting import wait_for
from icu_patterns.dashboard.widgets import chart, note, remembered
from icu_patterns.display.text import markdown
from icu_patterns.features.key_findings.presentation.forest import (
    FILE_WIDTH,
    forest_drawer,
)
from icu_patterns.features.key_findings.presentation.text import OPTIMISM, VERDICTS
from icu_patterns.features.score.presentation.items import item_rows
from icu_patterns.study.cache import StudyData
from icu_patterns.study.units import capitalised
from icu_patterns.study.work.saved import SavedSummary

from .. import summary
from ..analysis.curves import EventCurves, curves
from ..analysis.findings import Method, Precursor, precursors, retests
from ..analysis.replay import finding_checks, score_checks
from ..analysis.samples import CaseControl
from ..analysis.scoring import event_score, learnt_card, ranking
from ..analysis.spec import horizon_of
from ..presentation import alarms, figures, text
from ..presentation.findings import finding_rows
from ..report import card_treatments
from .controls import horizon_box

Headline = Callable[[str], None]
KEY = "before"
FINDINGS, CURVES, PATTERNS, SCORE, ALARM = VIEWS = (
    "Key findings", "Curves", "Outcome patterns", "Score", "As an alarm",
)  # fmt: skip
_THE_SCORE = "The score"
_MAX_CURVES = 16


def findings_view(
    sample: CaseControl, second: StudyData | None, headline: Headline, method: Method
) -> None:
    study, spec = state.study(), sample.spec
    result = wait_for(f"{KEY}.{method}", lambda: precursors(study, spec, method))
    headline(text.headline(sample, result.found, method))
    every = wait_for(f"{KEY}.curves", lambda: curves(study, spec))
    if names := figures.telling(every, result.found, 4):
        _curves([every[name] for name in names])
    if found := result.found:
        again = second and wait_for(f"{KEY}.again", lambda: retests(second, study, spec, method))
        make = partial(finding_rows, found, again or ())
        rows = make()
        alt = "; ".join(", ".join(row.values()) for row in rows.table())
        clicked = partial(_replay, found)
        chart(
            forest_drawer(rows, make),
            f"Forest plot. {alt}",
            f"{KEY}.{method}.plot",
            FILE_WIDTH,
            clicked,
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            by_name = {_name(own): own for own in found}
            first, options = next(iter(by_name)), {"options": list(by_name)}
            hidden = {"label_visibility": "collapsed"}
            name = remembered(
                st.selectbox, "Finding", f"{KEY}.{method}.one", first, **options, **hidden
            )
            if (second or study).cohort.countdown_hours is None:
                st.button("Replay it as an alarm", on_click=_replay, args=([by_name[name]], 0))
            _star(sample, by_name[name], summary.FINDING, "Before")
        note(text.treatments(found))
        note(*text.odds_notes(sample), OPTIMISM, VERDICTS * bool(second))
    note(text.search_note(sample, result, method), text.CURVES)


def _name(own: Precursor) -> str:
    return capitalised(own.sentence)


def _replay(found: Sequence[Precursor], index: int) -> None:
    state.memory().update({f"{KEY}.view": ALARM, f"{KEY}.alarm": _name(found[index])})


def _star(sample: CaseControl, own: Precursor, kind: str, start: str) -> None:
    _save(sample, kind, f"{start} {text.event_words(sample)}: {own.name}", patterns=[own.meaning])


def _save(sample: CaseControl, kind: str, name: str, **choices: Any) -> None:
    settings = summary.with_event(state.settings(), sample.spec)
    star_button(SavedSummary.of(kind, settings, **choices), lambda: name, KEY)


def _save_score(sample: CaseControl) -> None:
    _save(sample, summary.SCORE, f"A score and alarm for {text.event_words(sample)}")


def curves_view(sample: CaseControl, headline: Headline) -> None:
    study, spec = state.study(), sample.spec
    headline(f"Cases and controls in {text.stretch(sample)}.")
    every = wait_for(f"{KEY}.curves", lambda: curves(study, spec))
    names = remembered(
        st.multiselect,
        "Variables to draw",
        f"{KEY}.drawn",
        [],
        options=list(every),
        format_func=lambda name: every[name].variable.label,
        placeholder="Those in which cases and controls differ most",
        max_selections=_MAX_CURVES,
        label_visibility="collapsed",
        select_all=False,
    )
    if names := names or figures.telling(every, (), 8):
        _curves([every[name] for name in names])
        _save(sample, summary.CURVES, f"Curves before {text.event_words(sample)}", names=names)
    note(text.CURVES)


def _curves(shown: Sequence[EventCurves]) -> None:
    chart(partial(figures.curves_chart, shown), figures.ALT, f"{KEY}.chart", FILE_WIDTH)


def score_view(sample: CaseControl, second: StudyData | None, headline: Headline) -> None:
    study, spec = state.study(), sample.spec
    ranked = wait_for(f"{KEY}.score", lambda: ranking(study, spec, second))
    headline(text.score_headline(ranked))
    st.markdown(markdown(text.ranking_sentence(ranked)))
    if ranked.beats_chance:
        rows = item_rows(wait_for(f"{KEY}.card", lambda: learnt_card(study, spec)))
        text_table(rows, "The score")
        note(card_treatments(study, spec))
        note(text.card_note(sample))
    _save_score(sample)


def alarm_view(sample: CaseControl, second: StudyData | None, headline: Headline) -> None:
    study, spec = state.study(), sample.spec
    if (second or study).cohort.countdown_hours is not None:
        headline(alarms.UNMATCHED)
        return
    methods: tuple[Method, ...] = ("patterns", "findings")
    lists = wait_for(f"{KEY}.rules", lambda: {m: precursors(study, spec, m).found for m in methods})
    rules = {_name(own): (method, own) for method in methods[::-1] for own in lists[method]}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        options = [_THE_SCORE, *rules]
        name = remembered(st.selectbox, "Alarm", f"{KEY}.alarm", _THE_SCORE, options=options)
        horizon_box()
        if name in rules:
            _star(sample, rules[name][1], summary.ALARM, "An alarm for")
        else:
            _save_score(sample)
    horizon = horizon_of(study, state.settings())
    if name in rules:
        method, own = rules[name]
        checks = wait_for(KEY, lambda: finding_checks(study, spec, method, own.meaning, second))
        found, treated = alarms.finding_alarms(own, checks, horizon), text.treatments([own])
    else:
        checks = wait_for(KEY, lambda: score_checks(study, spec, second))
        score = wait_for(f"{KEY}.card", lambda: event_score(study, spec))
        found, treated = alarms.score_alarms(score, checks, horizon), card_treatments(study, spec)
    if not found:
        headline(alarms.NOT_AGAIN if name in rules and not second else alarms.NO_STAYS)
        return
    headline(alarms.alarm_headline(found[0], text.event_words(sample)))
    text_table(partial(alarms.alarm_rows, found), "Replayed as an alarm")
    note(treated)
    note(*alarms.replay_notes(checks, horizon, is_score=name not in rules, is_second=bool(second)))
