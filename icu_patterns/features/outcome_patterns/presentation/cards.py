"""An outcome pattern as HTML: its interval bars, its sentence and its rates."""

from dataclasses import dataclass
from html import escape

from icu_patterns.display.colours import FAINT, band_colour, band_mark, ink_on
from icu_patterns.display.pattern_cards import QUIET, SMALL, state_html, withheld_line
from icu_patterns.display.text import share
from icu_patterns.study.cache import StudyData
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.settings import Settings
from icu_patterns.study.units import counted

from ..analysis.confirmed import ConfirmationStatus, ConfirmedPatterns, confirmed_patterns
from ..analysis.search import OutcomePatterns
from .text import (
    MEANINGS,
    STATUS_NAMES,
    chance_note,
    is_withheld,
    listable,
    outcome_finding,
    reading_notes,
    search_note,
    sentence,
)

BARS_NOTE = (
    "Bars show when a typical patient had each state. “Alone” is the outcome rate among all who "
    "had that one state: the last one recently, the others at any time."
)


@dataclass(frozen=True)
class TopPatterns:
    finding: str  # plain text, as are the notes
    notes: list[str]
    cards: list[str]  # HTML, with users' text escaped


def top_outcome_patterns(
    study: StudyData, settings: Settings, limit: int = 10, disclosure: Disclosure = EXACT
) -> TopPatterns:
    """The strongest confirmed patterns, for a report. Raises InputError without an outcome."""
    result = confirmed_patterns(study, settings.changed("prediction", confirm=True))
    shown = listable(result, disclosure)[:limit]
    notes = [search_note(result.found), chance_note(result, disclosure)]
    notes += [MEANINGS[ConfirmationStatus.CONFIRMED], BARS_NOTE] if shown else []
    notes = [note for note in (*notes, *reading_notes(result.found, disclosure)) if note]
    cards = [card(result, index, disclosure) for index in shown]
    return TopPatterns(outcome_finding(result, disclosure), notes, cards)


def card(result: ConfirmedPatterns, index: int, disclosure: Disclosure = EXACT) -> str:
    found, standing = result.found, ConfirmationStatus(result.statuses[index])
    finding, shown = found.findings[index], found.rate(index)
    pattern, classes = finding.pattern, found.outcomes.classes
    lines = [f"<b>{counted(shown.patients, 'patient')}</b>"]
    if is_withheld(result, index, disclosure):
        lines += [f"more often “{escape(classes[finding.label])}”", withheld_line(disclosure)]
    else:
        lines.append(
            f"{escape(classes[found.rated_class(index)])}: <b>{escape(share(shown.share))}</b> "
            f"with, {escape(share(result.contrast.without(index).share))} without"
        )
        if len(pattern) > 1:
            lines.append(f"{escape(share(found.rate(index, 1).share))} ignoring its first state")
    if standing != ConfirmationStatus.CONFIRMED:
        lines.append(f"<i>{STATUS_NAMES[standing]}</i>")
    return (
        '<div class="pattern" style="display:flex;flex-wrap:wrap;gap:0.3rem 1rem;'
        f'align-items:center;overflow-wrap:anywhere">{interval_bars(found, index, disclosure)}'
        f'<div style="flex:1 1 12rem">{sentence(found.states, pattern, state_html)}</div>'
        f'<div style="flex:0 0 12.5rem;font-size:0.85rem;line-height:1.35">{"<br>".join(lines)}'
        "</div></div>"
    )


def interval_bars(found: OutcomePatterns, index: int, disclosure: Disclosure) -> str:
    """A row per state, on a time axis that ends at "now"."""
    pattern, window = found.findings[index].pattern, found.clock.grid.window_hours
    cells = [
        "<span></span>",
        f'<span style="display:flex;justify-content:space-between;{QUIET}">'
        "<span>0 h</span><span>now</span></span>",
        f'<span style="{QUIET}">{"alone" * (len(pattern) > 1)}</span>',
    ]
    spans = found.typical_hours(index) / window
    for step, (start, end), alone in zip(pattern, spans, found.single_rates(index), strict=True):
        state = found.states[step.state]
        rated = len(pattern) > 1 and not disclosure.splits(alone.events, alone.patients)
        bar = (
            f"position:absolute;right:{1 - end:.1%};width:{end - start:.1%};min-width:3px;"
            f"background:{band_colour(state.level)};color:{ink_on(state.level)};font-weight:700;"
            "border-radius:3px;text-align:center;white-space:nowrap;overflow:hidden"
        )
        cells += [
            f'<span style="text-align:right">{escape(state.label)}</span>',
            '<span style="position:relative;height:1.35em;border-right:2px solid;background:'
            f'linear-gradient({FAINT},{FAINT}) center/100% 1px no-repeat">'
            f'<span title="{escape(state.text)}" style="{bar}">'
            f"{band_mark(state.level, state.graded)}</span></span>",
            f"<span>{escape(share(alone.share)) * rated}</span>",
        ]
    return (
        f'<div role="img" aria-label="Intervals: {escape(sentence(found.states, pattern))}" '
        f'style="display:grid;gap:2px 5px;align-items:center;{SMALL};line-height:1.35;'
        f'grid-template-columns:7.5rem 12rem 2.3rem">{"".join(cells)}</div>'
    )
