"""Figures of how predictions did on unseen patients."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from evaluation.prediction import Performance
from icu_patterns.display.charts import PERCENT, Figure, Spec, axis, figure
from icu_patterns.display.colours import FAINT, SERIES
from icu_patterns.display.text import chart_text

_MAX_POINTS = 400
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_DIAGONAL = {"type": "line", "x0": 0, "y0": 0, "x1": 1, "y1": 1, "line": {"color": FAINT}}
_CORNER = {"x": 1, "xanchor": "right", "y": 0.02, "yanchor": "bottom", "bgcolor": "rgba(0,0,0,0)"}


def series_line(number: int) -> Spec:
    return {"color": SERIES[number % len(SERIES)], "dash": _DASHES[number % len(_DASHES)]}


def roc_curves(models: Mapping[str, Performance], min_group: int = 1) -> Figure:
    traces = []
    for number, (name, model) in enumerate(models.items()):
        roc = pooled_roc(model, min_group)
        kept = np.linspace(0, len(roc) - 1, min(len(roc), _MAX_POINTS))
        x, y = roc[kept.round().astype(int)].T
        label = chart_text(f"{name} ({model.auroc:.2f})")
        traces.append({"name": label, "x": x, "y": y, "mode": "lines", "line": series_line(number)})
    groups = [min_group, *(min(own.events, own.patients - own.events) for own in models.values())]
    return square_chart(
        traces, "False alarms (1 − specificity)", "Outcomes caught (sensitivity)", 1, groups
    )


def pooled_roc(model: Performance, min_group: int) -> np.ndarray:
    """Exact points of the curve, between which each outcome has nobody, or at least so many."""
    if min_group == 1:
        return model.roc
    totals = model.patients - model.events, model.events
    counts, kept = np.rint(model.roc * totals).astype(int).tolist(), [0]
    for at, here in enumerate(counts[1:-1], 1):
        sides = zip(counts[kept[-1]], here, totals, strict=True)
        if not any(
            0 < now - last < min_group or 0 < end - now < min_group for last, now, end in sides
        ):
            kept.append(at)
    return model.roc[[*kept, -1]]


def square_chart(
    traces: list[Spec], across: str, up: str, top: float, groups: ArrayLike = ()
) -> Figure:
    """Two axes of shares, with the diagonal."""
    scale = {"range": [-0.01 * top, 1.01 * top], "tickformat": PERCENT}
    return figure(
        traces,
        height=320,
        groups=groups,
        legend=_CORNER,
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
        xaxis=axis(across, **scale),
        yaxis=axis(up, **scale),
        shapes=[_DIAGONAL],
    )
