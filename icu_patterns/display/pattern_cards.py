"""A pattern of any kind as HTML: its picture, its sentence and its figures."""

from functools import cache, partial
from html import escape
from typing import Any

import numpy as np

from icu_patterns.display.blocks import Cards
from icu_patterns.display.colours import FAINT, band_colour, band_mark, ink_on
from icu_patterns.display.pattern_tables import (
    pattern_row,
    ratio_of,
    similar_words,
)
from icu_patterns.display.sentences import capitalised
from icu_patterns.display.text import p_value, rate, share
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.patterns.pattern_set import PatternSet, SpanTimeline, StepTimeline, counts
from icu_patterns.study.states import State
from icu_patterns.study.units import counted

_SMALL = "font-size:0.8rem;font-weight:400"
_QUIET = "opacity:0.75"


def pattern_cards(
    patterns: PatternSet, order: np.ndarray, limit: int, disclosure: Disclosure = EXACT
) -> Cards:
    """The first of some patterns, as a block of a result."""
    shown = order[:limit].tolist()
    return Cards(
        cache(lambda: [card(patterns, index, disclosure) for index in shown]),
        lambda: list(map(partial(pattern_row, patterns), shown, patterns.records(shown))),
        len(order),
        lambda: [_paper_row(patterns, index, disclosure) for index in shown],
    )


def _paper_row(patterns: PatternSet, index: int, disclosure: Disclosure) -> dict[str, str]:
    """All that a card says, without its picture."""
    (record,) = patterns.records([index])
    words = [capitalised(patterns.sentence(index)), similar_words(patterns, index)]
    patients = f"{patterns.patients[index]:,}"
    patients += f" ({share(record['support'])})" if "support" in record else ""
    row = {
        "Pattern": "\n".join(
            filter(None, [*words, patterns.caveat(index), patterns.caution(index)])
        )
    }
    row["Patients"] = patients
    if "fuzzy_support" in record:
        row["Fuzzy support"] = f"{record['fuzzy_support']:.1%}"
    if patterns.context.outcomes:
        row["Outcome"] = "\n".join(_outcome_lines(patterns, index, record, disclosure))
    return row


def card(patterns: PatternSet, index: int, disclosure: Disclosure = EXACT) -> str:
    (record,) = patterns.records([index])
    lines = [f"<b>{counted(int(patterns.patients[index]), 'patient')}</b>"]
    if "support" in record:
        lines[0] += f" ({escape(share(record['support']))})"
    if "fuzzy_support" in record:
        lines.append(f"fuzzy support {100 * record['fuzzy_support']:.1f}%")
    if patterns.context.outcomes:
        lines += map(escape, _outcome_lines(patterns, index, record, disclosure))
    if caveat := patterns.caveat(index):
        lines.append(f"<i>{caveat}</i>")
    words = patterns.sentence(index, state_html)
    for aside in filter(None, [similar_words(patterns, index), escape(patterns.caution(index))]):
        words += f'<br><span style="{_SMALL};{_QUIET}">{aside}</span>'
    return laid_out("pattern", picture(patterns, index, disclosure), words, lines)


def laid_out(kind: str, picture: str, words: str, figures: list[str]) -> str:
    """A card's three columns, each given as HTML."""
    return (
        f'<div class="{kind}" style="display:flex;flex-wrap:wrap;gap:0.3rem 1rem;'
        'align-items:center;overflow-wrap:anywhere">'
        f'<div style="min-width:15rem;max-width:100%;overflow-x:auto">{picture}'
        f'</div><div style="flex:1 1 10rem">{words}</div>'
        f'<div style="flex:0 0 13.6rem;font-size:0.85rem;line-height:1.35">'
        f"{'<br>'.join(figures)}</div></div>"
    )


def _outcome_lines(
    patterns: PatternSet, index: int, record: dict[str, Any], disclosure: Disclosure
) -> list[str]:
    assert patterns.context.outcomes is not None
    if disclosure.has_small_cell(record):
        side = [f"more often “{record['class']}”"] if "class" in record else []
        return [*side, f"outcome figures withheld: a count is under {disclosure.min_group}"]
    event = record.get("event", patterns.context.outcomes.event)
    with_, without = (rate(*counts(record, group)) for group in ("with", "without"))
    if not (record["patients_with"] and record["patients_without"]):
        return [f"{event}: {with_} with", "nobody to compare with"]
    lines = [f"{event}: {with_} with, {without} without"]
    if "patients_with_suffix" in record and patterns.lengths[index] > 1:
        lines.append(f"{rate(*counts(record, 'with_suffix'))} ignoring its first state")
    if "risk_ratio" in record:
        lines.append(f"risk ratio {ratio_of(record, 'risk_ratio')}")
    if record.get("adjusted_risk_ratio", np.nan) >= 0:
        lines.append(f"adjusted ratio {ratio_of(record, 'adjusted_risk_ratio')}")
    if (p := record.get("adjusted_p", np.nan)) >= 0:
        lines.append(f"{'corrected p' if len(patterns) > 1 else 'p'} {p_value(p)}")
    return lines


def picture(patterns: PatternSet, index: int, disclosure: Disclosure = EXACT) -> str:
    timeline = patterns.timeline(index)
    if isinstance(timeline, StepTimeline):
        cells = _steps(timeline)
        columns = f"6.5rem repeat({len(timeline.headings)},minmax(2.4rem,max-content))"
    else:
        cells, columns = _bars(timeline, disclosure), "7.5rem 12rem 2.6rem"
    return (
        f'<div role="img" aria-label="Timeline: {escape(patterns.sentence(index))}" '
        f'style="display:inline-grid;gap:2px;align-items:center;{_SMALL};line-height:1.35;'
        f'grid-template-columns:{columns}"><span></span>{"".join(cells)}</div>'
    )


def _steps(timeline: StepTimeline) -> list[str]:
    cells = [
        f'<span style="text-align:center;{_QUIET}">{"<br>".join(map(escape, lines))}</span>'
        for lines in timeline.headings
    ]
    for label in dict.fromkeys(state.label for _, state in timeline.events):
        cells.append(_label(label))
        for column in range(len(timeline.headings)):
            here = [state for at, state in timeline.events if (at, state.label) == (column, label)]
            cells.append(_tile(here[0]) if here else "<span></span>")
    return cells


def _bars(timeline: SpanTimeline, disclosure: Disclosure) -> list[str]:
    """On a time axis that ends at "now"."""
    several = len(timeline.states) > 1
    cells = [
        f'<span style="display:flex;justify-content:space-between;{_QUIET}">'
        "<span>start</span><span>now</span></span>",
        f'<span style="padding-left:3px;{_QUIET}">{"alone" * several}</span>',
    ]
    for state, (start, end), alone in zip(*timeline, strict=True):
        place = f"position:absolute;right:{1 - end:.1%};width:{end - start:.1%};min-width:3px;"
        rated = several and not disclosure.splits(*alone)
        cells += [
            _label(state.label),
            '<span style="position:relative;height:1.35em;border-right:2px solid;background:'
            f'linear-gradient({FAINT},{FAINT}) center/100% 1px no-repeat">'
            f"{_tile(state, place + 'white-space:nowrap;overflow:hidden;')}</span>",
            f'<span style="padding-left:3px">{escape(share(alone.share)) * rated}</span>',
        ]
    return cells


def _label(text: str) -> str:
    return f'<span style="text-align:right;padding-right:4px">{escape(text)}</span>'


def _tile(state: State, style: str = "") -> str:
    style += f"background:{band_colour(state.level)};color:{ink_on(state.level)}"
    return (
        f'<span title="{escape(state.text)}" style="{style};text-align:center;border-radius:3px;'
        f'font-weight:700">{band_mark(state.level, state.graded)}</span>'
    )


def state_html(state: State, first_mention: bool) -> str:
    text = f"<b>{escape(state.text)}</b>" if state.level else escape(state.text)
    if state.range and first_mention:
        text += f' <span style="{_SMALL};{_QUIET}">({escape(state.range)})</span>'
    return text
