"""Figures of a base's risks, and of a pattern's patients."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from icu_patterns.display.charts import (
    PERCENT,
    Figure,
    Spec,
    axis,
    figure,
    middles,
    named_with_unit,
    phase_marks,
    time_axis,
)
from icu_patterns.display.colours import WITH, WITHOUT, translucent
from icu_patterns.display.text import chart_text
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.patterns.drill_down import onsets, quartiles
from icu_patterns.study.patterns.pattern_set import MOST_PATIENTS, Matches
from icu_patterns.study.patterns.sequences import SequencePatterns

MAX_POINTS, _BARS = 600, 15
WITH_AND_WITHOUT = ("with the pattern", "without")
RISK_ALT = "Each pattern's risk ratio against its support"
CURVES_KEY = (
    "Lines are medians of the patients who were measured in each slot; shading holds the middle "
    "half of them."
)
_LEGEND_BELOW = {"orientation": "h", "yref": "container", "yanchor": "bottom", "y": 0, "x": 0}


def base_figure(patterns: SequencePatterns) -> Figure:
    """Risk against support or, without an outcome, the commonest patterns."""
    if patterns.risks:
        return support_against_risk(patterns, plotted(patterns))
    shown = patterns.ordered(MOST_PATIENTS)[:_BARS][::-1]
    words = [patterns.sentence(index, lambda s, _: chart_text(s.text)) for index in shown]
    support = patterns.patients[shown] / len(patterns.context.table)
    return figure(
        [{"type": "bar", "orientation": "h", "x": support, "y": words, "marker": {"color": WITH}}],
        height=120 + 26 * len(shown),
        xaxis=axis("Support", tickformat=PERCENT),
        yaxis={"automargin": True},
    )


def plotted(patterns: SequencePatterns, disclosure: Disclosure = EXACT) -> np.ndarray:
    """The patterns to plot: all with a ratio, or an even sample by ratio that keeps both ends."""
    assert patterns.risks is not None
    ratio = patterns.risks.ratio
    shown = np.flatnonzero(np.isfinite(ratio) & (ratio > 0))
    shown = shown[np.argsort(ratio[shown], kind="stable")]
    places = np.linspace(0, len(shown) - 1, min(len(shown), MAX_POINTS))
    shown = shown[places.round().astype(int)]
    if disclosure.min_group == 1:
        return shown
    small = disclosure.has_small_cell(patterns.columns(shown))
    return shown[disclosure.listable(patterns)[shown] & ~small]


def support_against_risk(patterns: SequencePatterns, shown: np.ndarray) -> Figure:
    risks, traces = patterns.risks, []
    assert risks is not None
    clear = risks.clear[shown]
    others = "not tested" if patterns.context.in_sample else "could be chance"
    for name, points, colour, symbol in (
        (others, shown[~clear], WITHOUT, "circle-open"),
        ("unlikely to be chance", shown[clear], WITH, "circle"),
    ):
        words = (patterns.sentence(point, lambda s, _: chart_text(s.text)) for point in points)
        traces.append(
            {
                "name": name,
                "mode": "markers",
                "x": patterns.patients[points] / patterns.database.patients,
                "y": risks.ratio[points],
                "customdata": points.tolist(),
                "text": [text.replace(", then", ",<br>then") for text in words],
                "hovertemplate": "%{text}<br>support %{x:.0%}, risk ratio %{y:.2f}<extra></extra>",
                "marker": {"color": colour, "symbol": symbol, "size": 9, "opacity": 0.75},
            }
        )
    ticks = [0.1, 0.2, 0.33, 0.5, 0.67, 1, 1.5, 2, 3, 5, 10]
    even = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": 1, "y1": 1}
    return figure(
        traces,
        height=380,
        groups=patterns.patients[shown],
        showlegend=True,
        xaxis=axis("Support: the share of patients who show the pattern", tickformat=PERCENT),
        yaxis=axis("Risk ratio (1: no difference)", type="log", tickvals=ticks),
        shapes=[{**even, "line": {"color": WITHOUT, "dash": "dash", "width": 1}}],
    )


def group_curves(
    matches: Matches, variable: int, names: tuple[str, str] = WITH_AND_WITHOUT, min_group: int = 1
) -> Figure:
    """Median and quartiles of a variable, with and without the pattern."""
    table, traces, groups = matches.context.table, list[Spec](), []
    hours = middles(table.grid)
    for name, rows, colour, dash in (
        (names[1], matches.groups.without, WITHOUT, "dash"),
        (names[0], matches.groups.shown, WITH, "solid"),
    ):
        lower, median, upper = quartiles(table.values[variable][rows])
        measured = (~np.isnan(table.values[variable][rows])).sum(axis=0)
        known = measured >= min_group
        median = np.where(known, median, np.nan)
        groups.append(measured * known)
        traces += [
            {
                "x": np.concatenate([hours[known], hours[known][::-1]]),
                "y": np.concatenate([lower[known], upper[known][::-1]]),
                "mode": "none",
                "fill": "toself",
                "fillcolor": translucent(colour, 0.2),
                "hoverinfo": "skip",
                "showlegend": False,
            },
            {"name": name, "x": hours, "y": median, "line": {"color": colour, "dash": dash}},
        ]
    return over_time(matches, traces, named_with_unit(table.variables[variable]), groups)


def onset_bars(matches: Matches) -> Figure:
    bars = {"type": "bar", "x": middles(matches.context.table.grid), "y": onsets(matches)}
    bars |= {"name": "patients in whom it first starts", "marker": {"color": WITH}}
    return over_time(matches, [bars], "Patients", onsets(matches))


def over_time(
    matches: Matches,
    traces: list[Spec],
    title: str,
    groups: ArrayLike,
    shapes: Sequence[Spec] = (),
    labels: Sequence[Spec] = (),
    **y_options: object,
) -> Figure:
    phase_lines, phase_names = phase_marks(matches.context.table)
    return figure(
        [{"hoverinfo": "y+name"} | trace for trace in traces],  # x is not in the axis's own numbers
        height=290,
        groups=groups,
        showlegend=True,
        legend=_LEGEND_BELOW,
        margin={"l": 10, "r": 75 if labels else 15, "t": 25, "b": 75},
        xaxis=time_axis(matches.context.table.grid),
        yaxis=axis(title, **y_options),
        shapes=[*shapes, *phase_lines],
        annotations=[*labels, *phase_names],
    )
