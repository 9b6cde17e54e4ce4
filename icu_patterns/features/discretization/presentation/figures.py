"""Figures of a variable's values and bands, and the outcome in each band."""

from itertools import pairwise

import numpy as np

from icu_patterns.display.charts import PERCENT, Figure, Spec, axis, figure, named_with_unit
from icu_patterns.display.colours import FAINT, WITHOUT, band_colour, band_mark, ink_on
from icu_patterns.display.text import chart_text, share
from icu_patterns.study.states import State
from icu_patterns.study.units import figures

from ..analysis.summaries import Banded, Histogram, histogram

_HEIGHT = 290
_LETTER = 0.011  # roughly, as a share of the width of a figure that fills the page


def thin_bars_note(min_group: int) -> str:
    return (min_group > 1) * (
        "The histogram's outermost bars include the values beyond them, and a bar that would stand "
        f"for fewer than {min_group} patients is not drawn."
    )


def marked_name(state: State) -> str:
    mark = band_mark(state.level) if state.graded and state.level else ""
    return chart_text(f"{state.name} {mark}".strip())


def value_histogram(one: Banded, bars: Histogram) -> Figure:
    """One panel for each part of the stay that has its own cuts."""
    parts, (low, high) = one.parts, bars.limits
    traces, shapes, labels, axes = [], [], [], Spec()
    height = max(_HEIGHT, 110 * len(parts) + 70)
    gap = 26 / (height - 70)  # room for the cuts' labels
    for row, (part, counts) in enumerate(zip(parts, bars.counts, strict=True)):
        y = f"y{row + 1 if row else ''}"
        top, bottom = 1 - row / len(parts) - gap, 1 - (row + 1) / len(parts)
        axes[f"yaxis{y[1:]}"] = axis("Slots", domain=[bottom, top], nticks=4)
        if len(parts) > 1:
            axes[f"yaxis{y[1:]}"]["title"] = {"text": f"Slots in<br>{chart_text(part.name)}"}
        traces += [
            _bars(bars, count, band_colour(state.level)) | {"name": marked_name(state), "yaxis": y}
            for state, count in zip(one.states, counts, strict=True)
        ]
        line: Spec = {"type": "line", "yref": "paper", "y0": bottom, "y1": top}
        line |= {"line": {"color": WITHOUT, "width": 1}}
        shapes += [line | {"x0": cut, "x1": cut} for cut in part.cuts if low <= cut <= high]
        labels += [label | {"y": top} for label in _cut_labels(part.cuts, low, high)]
    return figure(
        traces,
        height=height,
        groups=[one.measured.sum(), bars.min_group],
        barmode="stack",
        showlegend=False,
        margin={"l": 10, "r": 10, "t": 5, "b": 10},
        xaxis=axis(named_with_unit(one.variable), range=[low, high], anchor=y),
        shapes=shapes,
        annotations=labels,
        **axes,
    )


def _cut_labels(cuts: tuple[float, ...], low: float, high: float) -> list[Spec]:
    """Labels lean away from a close neighbour, and one hemmed in on both sides is left out."""
    room = np.diff([-np.inf, *cuts, np.inf]) / (high - low)
    anchors = {(True, True): "center", (True, False): "right", (False, True): "left"}
    labels = []
    for index, (cut, text) in enumerate(zip(cuts, figures(cuts), strict=True)):
        left, right = (room[index : index + 2] > 2 * _LETTER * (len(text) + 1)).tolist()
        if low <= cut <= high and (left or right):
            labels.append(_label(text, x=cut, xanchor=anchors[left, right], yanchor="bottom"))
    return labels


def patients_by_band(one: Banded) -> Figure:
    """The outcome rate of those who were ever in each band; without an outcome, their share."""
    groups, outcomes = one.ever(), one.context.outcomes
    names, colours = list(map(marked_name, one.states)), [band_colour(s.level) for s in one.states]
    if not one.measured.all():
        groups = np.vstack([groups, ~one.measured])
        names, colours = [*names, "never measured"], [*colours, FAINT]
    bars: Spec = {"type": "bar", "orientation": "h", "marker": {"color": colours}}
    if outcomes:
        rates = one.rates(groups)
        shares, counts, totals = rates.share, rates.events, rates.patients
        title = f"Outcome ({outcomes.event}) if ever in the band"
        if not one.context.in_sample:
            bars["error_x"] = {"array": rates.high - shares, "arrayminus": shares - rates.low}
            bars["error_x"] |= {"color": WITHOUT, "thickness": 1.5}
    else:
        counts, totals = groups.sum(axis=1), np.full(len(groups), groups.shape[1])
        shares, title = counts / totals, "Patients ever in the band"
    rows = list(range(len(groups)))
    beside = {"xref": "paper", "x": 1, "xanchor": "left", "yref": "y", "align": "left"}
    texts = [
        f"<b>{share(value)}</b><br>{count:,} of {total:,}" if total else "nobody"
        for value, count, total in zip(shares, counts, totals, strict=True)
    ]
    return figure(
        [bars | {"x": shares, "y": rows, "hoverinfo": "skip"}],
        groups=[counts, totals - counts],
        height=max(_HEIGHT, 38 * len(rows) + 60),
        margin={"l": 10, "r": 35 + 14 * len(f"{totals.max():,}"), "t": 5, "b": 10},
        xaxis=axis(title, tickformat=PERCENT, rangemode="tozero", showgrid=True, nticks=5),
        yaxis=axis("", tickvals=rows, ticktext=names, range=[-0.5, len(rows) - 0.5]),
        annotations=[_label(text, y=row, **beside) for row, text in enumerate(texts)],
    )


def methods_side_by_side(methods: dict[str, Banded], chosen: str, min_group: int = 1) -> Figure:
    """Each method's bands as a strip under the histogram, with the outcome rate in each."""
    bars = histogram(methods[chosen], min_group)
    low, high = bars.limits
    names: list[str] = []
    pieces: list[Spec] = []
    groups = [int(methods[chosen].measured.sum()), min_group]
    for label, one in methods.items():
        for part in one.parts:
            name = chart_text(label + ("" if part.slots.all() else f": {part.name}"))
            name += " *" if one.context.in_sample else ""
            names.append(f"<b>{name}</b>" if label == chosen else name)
            ever = one.ever(part.slots)
            rates = one.rates(ever) if one.context.outcomes else None
            limits = np.clip([low, *part.cuts, high], low, high)
            for band, (start, stop) in enumerate(pairwise(limits)):
                state, patients = one.states[band], int(ever[band].sum())
                hover = f"{name}<br>{marked_name(state)}: {chart_text(state.range)}"
                hover += f"<br>{patients:,} patients ever in it"
                text = band_mark(state.level) if state.level else ""
                if rates and rates.patients[band]:
                    text += f" {share(rates.share[band])}"
                    hover += f"; outcome in {rates.events[band]:,} of {rates.patients[band]:,}"
                if stop - start < _LETTER * len(text) * (high - low):
                    text = ""
                elif rates:
                    groups += [rates.events[band], rates.patients[band] - rates.events[band]]
                pieces.append(
                    {"y": len(names) - 1, "base": start, "x": stop - start, "level": state.level}
                    | {"text": text.strip(), "hovertext": hover}
                )
    strips: Spec = {key: [piece[key] for piece in pieces] for key in pieces[0]}
    levels = strips.pop("level")
    strips |= {"type": "bar", "orientation": "h", "hoverinfo": "text", "textposition": "inside"}
    strips |= {"insidetextanchor": "middle", "textangle": 0, "width": 0.86}
    strips |= {"constraintext": "none"}
    strips |= {"marker": {"color": list(map(band_colour, levels))}}
    strips |= {"textfont": {"color": list(map(ink_on, levels))}}
    height = 26 * len(names) + 120
    rows = {"tickvals": list(range(len(names))), "range": [len(names) - 0.5, -0.5]}
    return figure(
        [strips, _bars(bars, bars.counts.sum(axis=(0, 1)), WITHOUT) | {"yaxis": "y2", "name": ""}],
        height=height,
        groups=groups,
        showlegend=False,
        barmode="overlay",
        margin={"l": 10, "r": 10, "t": 0, "b": 10},
        xaxis=axis(named_with_unit(methods[chosen].variable), range=[low, high]),
        yaxis=axis("", ticktext=names, domain=[0, 1 - 70 / height], **rows),
        yaxis2={"domain": [1 - 64 / height, 1], "visible": False},
    )


def _bars(bars: Histogram, counts: np.ndarray, colour: str) -> Spec:
    trace = {"type": "bar", "x": bars.middles, "y": counts, "width": bars.width}
    hover = "about %{x:.4~g}: %{y:,} slots"
    return trace | {"marker": {"color": colour, "line": {"width": 0}}, "hovertemplate": hover}


def _label(text: str, **place: object) -> Spec:
    return {"text": text, "showarrow": False, "yref": "paper", **place}
