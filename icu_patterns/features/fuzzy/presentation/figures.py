"""Membership curves, and the hierarchy as a picture."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from icu_patterns.display.charts import Figure, Spec, axis, figure, named_with_unit
from icu_patterns.display.colours import FAINT, WITHOUT, band_colour, ink_on
from icu_patterns.display.text import chart_text, share
from icu_patterns.features.discretization.analysis.summaries import Banded, histogram
from icu_patterns.study.disclosure import EXACT, Disclosure
from mining.fuzzy.partition import Partition

from ..analysis.results import FuzzyResult

_POINTS = 240
_MINED, _TOO_RARE, _CUT_OFF = "mined", "dropped: too rare", "dropped with its parent"
_LOOKS = {_MINED: ("✓", "#b3e2d5"), _TOO_RARE: ("✗", "#f6d9a0"), _CUT_OFF: ("–", "#dcdcdc")}


def membership_curves(
    one: Banded, partition: Partition, phase: str = "", min_group: int = 1
) -> Figure:
    """A variable's or sum's labels over its histogram, in one phase if its cuts differ by phase."""
    part = next((number for number, own in enumerate(one.parts) if own.name == phase), 0)
    values, bands = histogram(one, min_group), one.bands
    counts, (low, high) = values.counts[part].sum(axis=0), values.limits
    least, most = one.variable.limits
    x = np.linspace(max(low, least), min(high, most), _POINTS)
    in_phase = replace(bands, cuts=one.parts[part].cuts, stretches=())
    grades = replace(partition, bands=in_phase).grades(x[:, None])[:, :, 0]

    bars = {"type": "bar", "x": values.middles, "y": 90 * counts / max(counts.max(), 1)}
    bars |= {"customdata": counts, "hovertemplate": "%{customdata:,} slots<extra></extra>"}
    traces: list[Spec] = [bars | {"marker": {"color": FAINT, "line": {"width": 0}}}]
    names = []
    for label in np.flatnonzero(grades.any(axis=1)).tolist():
        text, level, curve = bands.name(label), bands.level(label), grades[label]
        line = {"color": band_colour(level) if level else WITHOUT, "width": 2.5}
        near = np.convolve(curve > 0, np.ones(3), "same") > 0
        traces.append(
            {"x": x[near], "y": curve[near], "name": text, "mode": "lines", "line": line}
            | {"hovertemplate": f"%{{y}}% {text}<extra></extra>"}
        )
        # Three heights, so that the names of narrow bands do not collide.
        peak = x[curve == curve.max()].mean()
        place = {
            "x": np.clip(peak, *np.quantile(x, [0.08, 0.92])),
            "y": 108 + 13 * (abs(level) % 3),
        }
        names.append(place | {"text": text, "showarrow": False, "font": {"size": 12}})
    return figure(
        traces,
        height=225,
        groups=[one.measured.sum(), min_group],
        margin={"l": 10, "r": 10, "t": 5, "b": 10},
        showlegend=False,
        bargap=0.05,
        hovermode="x unified",
        annotations=names,
        xaxis=axis(named_with_unit(one.variable), range=[low, high]),
        yaxis=axis("", range=[0, 142], tickvals=[0, 50, 100], ticksuffix="%"),
    )


def hierarchy_picture(result: FuzzyResult, disclosure: Disclosure = EXACT) -> Figure:
    """A column per level, in which each concept is as tall as its variables."""
    boxes = list(_boxes(result, disclosure))
    traces = []
    for status, (mark, colour) in _LOOKS.items():
        if own := [box for box in boxes if box.status == status]:
            traces.append(
                {
                    "type": "bar",
                    "orientation": "h",
                    "name": f"{mark} {status}",
                    "base": [box.level - 0.49 for box in own],
                    "x": [0.98] * len(own),
                    "y": [box.top + box.rows / 2 for box in own],
                    "width": [box.rows - 0.12 for box in own],
                    "text": [chart_text(f"{mark} {box.text}") for box in own],
                    "marker": {"color": colour},
                    "textfont": {"color": ink_on(0)},
                    "textposition": "inside",
                    "insidetextanchor": "start",
                    "textangle": 0,
                    "hoverinfo": "skip",
                }
            )
    titles = {own.level.number: f"{own.level.number}: {own.name}" for own in result.levels}
    ticks = {"tickvals": list(titles), "ticktext": list(titles.values()), "showgrid": False}
    rows = boxes[-1].top + boxes[-1].rows
    return figure(
        traces,
        height=80 + 30 * rows,
        barmode="overlay",
        showlegend=True,
        legend={"orientation": "h", "yanchor": "top", "y": 0, "x": 0, "itemclick": False},
        margin={"l": 0, "r": 0, "t": 30, "b": 40},
        xaxis=axis("", side="top", range=[0.5, len(titles) + 0.5], **ticks),
        yaxis={"visible": False, "range": [rows, 0]},
    )


class _Box(NamedTuple):
    level: int
    top: int
    rows: int
    status: str
    text: str


def _boxes(result: FuzzyResult, disclosure: Disclosure) -> Iterator[_Box]:
    hierarchy, labels = result.graded.outline.hierarchy, result.graded.outline.labels
    for level in result.mined.levels:
        statuses = dict.fromkeys(level.mined, _MINED) | dict.fromkeys(level.too_rare, _TOO_RARE)
        top = 0
        for name, patients in level.patients.items():
            label = labels[name] + " (sum)" * (name in hierarchy.additive)
            text = f"{label}: {share(disclosure.share(patients, level.database.patients))}"
            rows = len(hierarchy.leaves(name))
            yield _Box(level.number, top, rows, statuses.get(name, _CUT_OFF), text)
            top += rows
