"""Curves of cases and controls up to the event, a small panel per variable."""

from collections.abc import Mapping, Sequence

import numpy as np

from icu_patterns.display.charts import (
    PERCENT,
    Figure,
    Spec,
    figure,
    middles,
    named_with_unit,
    time_axis,
)
from icu_patterns.display.colours import WITH, WITHOUT, translucent
from icu_patterns.display.text import chart_text, shortened
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.units import capitalised

from ..analysis.curves import EventCurves
from ..analysis.findings import Precursor

ALT = "Cases and controls over the hours before the event"
_SIDES = (("Cases", WITH, "solid", "circle"), ("Controls", WITHOUT, "dash", "square"))
_MIN_PEOPLE = 5  # the median of fewer is noise
_PANEL, _BETWEEN = 110, 60  # pixels


def telling(every: Mapping[str, EventCurves], found: Sequence[Precursor], count: int) -> list[str]:
    """The findings' variables and then those that part most, if they can be drawn as lines."""
    names = dict.fromkeys([*(one.name for own in found for one in own.variables), *every])
    levels = {name: own.quartiles[~np.isnan(own.quartiles)] for name, own in every.items()}
    drawn = [name for name in names if len(np.unique(levels.get(name, ()))) > 1]
    # A laboratory value that few have in any one slot would only zigzag.
    drawn.sort(key=lambda name: np.median(every[name].people[0]) < 4 * _MIN_PEOPLE)
    return drawn[:count]


def curves_chart(
    shown: Sequence[EventCurves], disclosure: Disclosure = EXACT, across: int = 4
) -> Figure:
    across = min(across, len(shown))
    down = -(-len(shown) // across)
    height, gap = down * (_PANEL + _BETWEEN) - _BETWEEN, 0.055
    layout: Spec = {}
    traces, labels, sizes = [], [], []
    for at, own in enumerate(shown):
        (row, column), suffix = divmod(at, across), str(at + 1) * bool(at)
        left, top = column * (1 + gap) / across, 1 - row * (_PANEL + _BETWEEN) / height
        right, bottom = min(left + (1 + gap) / across - gap, 1), max(top - _PANEL / height, 0)
        x = time_axis(own.grid, own.grid.edges[:: -(-own.grid.slots // 4)])
        x["title"] = x["title"] if at + across >= len(shown) else None
        layout[f"xaxis{suffix}"] = x | {"domain": [left, right], "anchor": f"y{suffix}"}
        y = {"domain": [bottom, top], "anchor": f"x{suffix}", "zeroline": False, "nticks": 5}
        layout[f"yaxis{suffix}"] = y | ({"tickformat": PERCENT} if own.is_share else {})
        title = chart_text(shortened(capitalised(named_with_unit(own.variable)), 30))
        place = {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
        labels.append(place | {"x": left, "y": top, "text": title, "showarrow": False})
        drawn = (own.people >= _MIN_PEOPLE) & ~disclosure.splits(own.yes, own.people)
        sizes += [*own.yes[drawn], *(own.people - own.yes)[drawn]]
        axes = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}
        for side in (1, 0):
            band, line = _traces(own, side, drawn[side])
            traces += [band | axes, line | axes | {"showlegend": not at}]
    return figure(
        traces,
        height=height + 95,
        groups=sizes,
        margin={"l": 40, "r": 10, "t": 50, "b": 45},
        legend={"orientation": "h", "yanchor": "bottom", "y": 1 + 20 / height, "x": 0}
        | {"traceorder": "reversed"},
        annotations=labels,
        **layout,
    )


def _traces(own: EventCurves, side: int, drawn: np.ndarray) -> tuple[Spec, Spec]:
    name, colour, dash, symbol = _SIDES[side]
    x, (low, middle, high) = middles(own.grid)[drawn], own.quartiles[side][:, drawn]
    band = {"x": np.r_[x, x[::-1]], "y": np.r_[low, high[::-1]], "mode": "lines", "fill": "toself"}
    look = {"fillcolor": translucent(colour, 0.15), "line": {"width": 0}, "hoverinfo": "skip"}
    return band | look | {"showlegend": False, "legendgroup": name}, {
        "name": name,
        "legendgroup": name,
        "x": x,
        "y": middle,
        "mode": "lines+markers",
        "line": {"color": colour, "dash": dash},
        "marker": {"symbol": symbol, "size": 5},
        "hovertemplate": "%{y:.0%}" if own.is_share else "%{y:.4~g}",
    }
