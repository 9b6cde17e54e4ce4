"""The courses side by side, each a small map of variables by time."""

import re
import textwrap
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from icu_patterns.cohort.grid import Grid
from icu_patterns.display.charts import Figure, Spec, figure
from icu_patterns.display.colours import (
    FAINT,
    WITH,
    band_colour,
    band_mark,
    band_scale,
    ink_between,
)
from icu_patterns.display.text import WITHHELD, chart_text, shortened
from icu_patterns.study.courses.membership import MAX_LEVEL
from icu_patterns.study.courses.names import usual_name
from icu_patterns.study.courses.typical import TypicalCourses
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.units import counted, duration, start_name

from ..analysis import CourseCounts, course_counts
from .text import outcome_words

# Across, each course has one unit. Down, the unit is a pixel.
_MAP = 0.92
_LINE, _NAME_LINE, _GAP, _LEGEND = 14, 16, 6, 22
_LETTERS = 122  # of the names, over the whole width of the page
_LEAST_WIDTH = 800  # pixels, for so many letters
_MARKS = 8  # with more slots, a run of one band gets a single arrow
_CLEAR = "rgba(0,0,0,0)"
HATCHED = {"color": _CLEAR, "line": {"width": 0}} | {
    "pattern": {"shape": "/", "fgcolor": "#ffffff", "fgopacity": 0.75, "size": 5, "solidity": 0.25}
}
HEAT = {"type": "heatmap", "zmin": -MAX_LEVEL, "zmax": MAX_LEVEL, "showscale": False} | {
    "colorscale": band_scale(MAX_LEVEL)
}


def course_maps(
    found: TypicalCourses, disclosure: Disclosure = EXACT, *, on_paper: bool = False
) -> Figure:
    """A point's `customdata` is its course's place in `found.courses`."""
    table, counts = found.context.table, course_counts(found, disclosure)
    across = max(3, min(len(counts), 4 if on_paper else 8))
    letters = int(_LETTERS * (0.75 if on_paper else 1) / across)
    names = [textwrap.wrap(own.name, letters, break_long_words=False) for own in counts]
    head, row = _NAME_LINE * max(map(len, names)) + 2, max(13, min(26, 104 // len(table.variables)))
    body = row * len(table.variables)
    foot = _LINE + (2 * _LINE if found.risks else 0) + _GAP
    highest = np.nanmax([1e-9, *(own.outcome.share for own in counts if own.outcome)])
    traces, texts, shapes, tops = [], [], [], []
    for at, (own, name) in enumerate(zip(counts, names, strict=True)):
        left, top = at % across, head + at // across * (head + body + foot + _GAP)
        tops += [top] * (not left)
        if own.patients:
            traces += _map(found, own, disclosure, left, top, row)
        shapes.append(_box(left, _MAP, top, body, _CLEAR) | {"line": {"color": FAINT, "width": 1}})
        traces.append(_target(own, at, left, top - head, head + body + foot))
        size = counted(own.patients, "patient") if own.patients else WITHHELD
        rated = chart_text(outcome_words(found, own, disclosure))
        texts += [
            _text(f"<b>{'<br>'.join(map(chart_text, name))}</b>", left, top - 1, "bottom"),
            _text(size, left, top + body),
            _text(re.sub(r"\S+%", r"<b>\g<0></b>", rated), left, top + body + _LINE + 1),
        ]
        if own.outcome and own.outcome.patients:
            length, below = _MAP * own.outcome.share / highest, top + body + 2 * _LINE + _GAP
            shapes += [_box(left, _MAP, below, _GAP, FAINT), _box(left, length, below, _GAP, WITH)]
    span = _span(table.grid)
    texts.append(_text(span, 0, head - 1, "bottom") | {"xanchor": "right", "xshift": -4})
    height = tops[-1] + body + foot
    labels = [shortened(own.label) for own in table.variables]
    rates = [own.outcome for own in counts if own.outcome]
    return figure(
        [*_joined(traces), *band_legend(found), _hatch_legend()],
        height=height + _LEGEND,
        groups=[own.patients or 0 for own in counts]
        + [count for events, of in rates for count in (events, of - events)],
        min_width=0 if on_paper else _LEAST_WIDTH,
        # Fixed margins, since Plotly draws everything again to fit automatic ones.
        margin={
            "l": max(80, 6 * max(map(len, labels))),
            "r": 0,
            "t": 0,
            "b": _LEGEND,
            "autoexpand": False,
        },
        barmode="overlay",
        dragmode=False,
        legend=LEGEND,
        xaxis={"range": [0, across - 1 + _MAP + 0.01], "visible": False, "fixedrange": True},
        yaxis={
            "range": [height, 0],
            "tickvals": [top + row * (at + 0.5) for top in tops for at in range(len(table.names))],
            "ticktext": list(map(chart_text, labels)) * len(tops),
            "tickfont": {"size": 11},
            "automargin": False,
            "fixedrange": True,
        }
        | dict.fromkeys(("showgrid", "zeroline", "showline"), False)
        | {"ticks": ""},
        annotations=texts,
        shapes=shapes,
    )


def _map(
    found: TypicalCourses, counts: CourseCounts, hide: Disclosure, left: int, top: int, row: int
) -> list[Spec]:
    signed, rows, grid = found.signed, counts.course.rows, found.context.table.grid
    measured, means = signed.measured[rows].sum(axis=0), signed.means(rows)
    shown = measured >= hide.min_group
    edges = left + _MAP * (grid.edges - grid.start_hours) / grid.window_hours
    sides = top + row * np.arange(len(means) + 1)
    # Shades in tenths, which are too coarse to count patients by.
    heat = HEAT | {"x": edges, "y": sides, "z": np.where(shown, means.round(1), np.nan)}
    heat |= {"xgap": int(grid.slots <= 3 * _MARKS), "ygap": 1, "hoverinfo": "skip"}
    middles, medians = sides[:-1] + row / 2, signed.medians(rows) * shown
    thin = [
        (edges[first], edges[stop] - edges[first], y)
        for y, own in zip(middles, shown & (2 * measured < rows.sum()), strict=True)
        for _, first, stop in _runs(own.tolist(), merged=True)
    ]
    marks = [
        ((edges[first] + edges[stop]) / 2, y, level, mean[(first + stop - 1) // 2].round(1))
        for y, own, mean in zip(middles, medians, means, strict=True)
        for level, first, stop in _runs(own.tolist(), merged=grid.slots > _MARKS)
        if 2 * _MARKS * (stop - first) >= grid.slots
    ]
    hatch: Spec = {"type": "bar", "orientation": "h", "width": row, "marker": HATCHED}
    hatch |= {key: [own[at] for own in thin] for at, key in enumerate(("base", "x", "y"))}
    arrows: Spec = {"mode": "text", "x": [own[0] for own in marks], "y": [own[1] for own in marks]}
    arrows["text"] = [f"<b>{band_mark(own[2])}</b>" for own in marks]
    arrows["textfont_color"] = [ink_between(own[3]) for own in marks]
    quiet = {"hoverinfo": "skip", "showlegend": False}
    return [
        heat,
        hatch | quiet | {"name": "thin"},
        arrows | quiet | {"name": "median", "textfont_size": 11},
    ]


def _joined(traces: list[Spec]) -> list[Spec]:
    """Those of one name as one trace, which a browser draws sooner than one for each course."""
    joined: dict[str | int, Spec] = {}
    for at, trace in enumerate(traces):
        if (first := joined.setdefault(trace.get("name", at), trace)) is not trace:
            first |= {key: first[key] + own for key, own in trace.items() if isinstance(own, list)}
    return list(joined.values())


def _runs(values: Sequence[int], *, merged: bool) -> list[tuple[int, int, int]]:
    """(value, first slot, slot after the last) of each value but 0."""
    runs, first = [], 0
    for value, same in groupby(values):
        stop = first + len(list(same))
        each = [(value, slot, slot + 1) for slot in range(first, stop)]
        runs += ([(value, first, stop)] if merged else each) * bool(value)
        first = stop
    return runs


def _target(counts: CourseCounts, at: int, left: int, top: int, height: int) -> Spec:
    """Unseen, over a whole course, so that a click anywhere on it opens it."""
    bar: Spec = {"type": "bar", "x": [left + _MAP / 2], "base": [top], "y": [height], "width": _MAP}
    bar |= {"customdata": [at], "marker": {"color": _CLEAR, "line": {"width": 0}}}
    tip = {"hovertext": [chart_text(counts.name)], "hoverinfo": "text"}
    return bar | tip | {"name": "course", "showlegend": False}


def _text(text: str, x: float, y: float, anchor: str = "top") -> Spec:
    place = {"x": x, "y": y, "xanchor": "left", "yanchor": anchor, "align": "left", "borderpad": 0}
    return {"text": text, "showarrow": False, "font": {"size": 12}} | place


def _box(left: float, width: float, top: float, height: float, colour: str) -> Spec:
    corners = {"x0": left, "x1": left + width, "y0": top, "y1": top + height}
    return {"type": "rect", "fillcolor": colour, "line": {"width": 0}} | corners


LEGEND = {"orientation": "h", "yref": "container", "yanchor": "bottom", "y": 0, "x": 0} | {
    "font": {"size": 11},
    "itemclick": False,
    "itemdoubleclick": False,
}


def band_legend(found: TypicalCourses) -> list[Spec]:
    names = ["very low", "low", usual_name(found.context), "high", "very high"]
    if any(own.categories for own in found.context.bands):
        names[3] += " or yes"
    return [
        _swatch(f"{band_mark(level)} {name}" if level else name, {"color": band_colour(level)})
        for level, name in enumerate(names, -MAX_LEVEL)
    ]


def _hatch_legend() -> Spec:
    pattern = {"shape": "/", "bgcolor": band_colour(0), "fgcolor": "#ffffff", "fgopacity": 1}
    return _swatch("measured in under half", {"color": band_colour(0), "pattern": pattern})


def _swatch(name: str, marker: Spec) -> Spec:
    return {"type": "bar", "x": [None], "y": [None], "name": name, "marker": marker}


def _span(grid: Grid) -> str:
    if grid.counts_back:
        return f"{start_name(grid, 0)} → event"
    return f"0 → {duration(grid.window_hours)}"
