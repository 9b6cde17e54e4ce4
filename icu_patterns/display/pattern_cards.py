"""A pattern as HTML: its timeline, its sentence and its figures. Pages and the report share it."""

from html import escape

from evaluation.outcomes import Risks
from icu_patterns.display.colours import band_colour, band_mark, ink_on
from icu_patterns.display.sentences import gap_name, sentence, slot_name
from icu_patterns.display.text import p_value, rate, ratio, share
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.patterns.sequences import SequencePatterns
from icu_patterns.study.states import State
from icu_patterns.study.units import counted

SMALL = "font-size:0.8rem;font-weight:400"
QUIET = "opacity:0.75"


def card(findings: SequencePatterns, index: int, disclosure: Disclosure = EXACT) -> str:
    patients, everyone = int(findings.patients[index]), findings.database.patients
    figures = [f"<b>{counted(patients, 'patient')}</b> ({escape(share(patients / everyone))})"]
    if findings.fuzzy:
        figures.append(f"fuzzy support {findings.base.weights[index] / everyone:.1f}%")
    if findings.risks and findings.context.outcomes:
        event = findings.context.outcomes.event
        figures += map(escape, outcome_lines(findings.risks, index, event, disclosure))
    return laid_out("pattern", timeline(findings, index), sentence_html(findings, index), figures)


def sentence_html(findings: SequencePatterns, index: int) -> str:
    return sentence(findings, index, state_html)


def laid_out(kind: str, picture: str, words: str, figures: list[str]) -> str:
    """A card's three columns, each given as HTML."""
    return (
        f'<div class="{kind}" style="display:flex;flex-wrap:wrap;gap:0.3rem 1rem;'
        'align-items:center;overflow-wrap:anywhere">'
        f'<div style="min-width:15rem;max-width:100%;overflow-x:auto">{picture}'
        f'</div><div style="flex:1 1 12rem">{words}</div>'
        f'<div style="flex:0 0 13.5rem;font-size:0.85rem;line-height:1.35">'
        f"{'<br>'.join(figures)}</div></div>"
    )


def withheld_line(disclosure: Disclosure) -> str:
    return f"outcome figures withheld: a count is under {disclosure.min_group}"


def outcome_lines(risks: Risks, index: int, event: str, disclosure: Disclosure) -> list[str]:
    with_ = risks.events_with[index], risks.patients_with[index]
    without = risks.events_without[index], risks.patients_without[index]
    if disclosure.splits(*with_) or disclosure.splits(*without):
        return [withheld_line(disclosure)]
    if not (with_[1] and without[1]):
        return [f"{event}: {rate(*with_)} with", "nobody to compare with"]
    lines = [
        f"{event}: {rate(*with_)} with, {rate(*without)} without",
        f"risk ratio {ratio(risks.ratio[index], risks.low[index], risks.high[index])}",
    ]
    if (p := risks.adjusted_p[index]) >= 0:
        lines.append(f"{'corrected p' if len(risks.p) > 1 else 'p'} {p_value(p)}")
    return lines


def timeline(findings: SequencePatterns, index: int) -> str:
    """A row per variable and a column per step."""
    events = [(position, findings.states[item]) for position, item in findings.base[index]]
    positions = sorted({position for position, _ in events})
    cells = ["<span></span>"]
    cells += [
        f'<span style="text-align:center;{QUIET}">{_heading(findings, position)}</span>'
        for position in positions
    ]
    for label in dict.fromkeys(state.label for _, state in events):
        cells.append(f'<span style="text-align:right;padding-right:4px">{escape(label)}</span>')
        for position in positions:
            here = [state for at, state in events if at == position and state.label == label]
            cells.append(_tile(here[0]) if here else "<span></span>")
    return (
        f'<div role="img" aria-label="Timeline: {escape(sentence(findings, index))}" '
        f'style="display:inline-grid;gap:2px;align-items:center;{SMALL};line-height:1.35;'
        f'grid-template-columns:6.5rem repeat({len(positions)},minmax(2.4rem,max-content))">'
        f"{''.join(cells)}</div>"
    )


def _heading(findings: SequencePatterns, position: int) -> str:
    kind, table = findings.base.kind, findings.context.table
    if kind == "order":
        return "then" if position else "first"
    if kind == "timed":
        gap = gap_name(table.grid, position).replace(" days", " d").replace(" day", " d")
        return f"+{gap}" if position else "start"
    phases = (
        f"{escape(phase.name)}<br>"
        for phase in table.phases
        if position in table.grid.slots_between(phase.start_hours, phase.end_hours)
    )
    return "".join(phases) + slot_name(table.grid, position)


def _tile(state: State) -> str:
    colours = f"background:{band_colour(state.level)};color:{ink_on(state.level)}"
    return (
        f'<span title="{escape(state.text)}" style="{colours};text-align:center;border-radius:3px;'
        f'font-weight:700">{band_mark(state.level, state.graded)}</span>'
    )


def state_html(state: State, first_mention: bool) -> str:
    text = f"<b>{escape(state.text)}</b>" if state.level else escape(state.text)
    if state.range and first_mention:
        text += f' <span style="{SMALL};{QUIET}">({escape(state.range)})</span>'
    return text
