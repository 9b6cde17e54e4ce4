"""Figures of how predictions did on unseen patients."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from evaluation.prediction import Performance
from icu_patterns.display.charts import Figure, Spec, axis, figure
from icu_patterns.display.colours import FAINT, SERIES
from icu_patterns.display.text import chart_text

_MAX_POINTS = 400
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_DIAGONAL = {"type": "line", "x0": 0, "y0": 0, "x1": 1, "y1": 1, "line": {"color": FAINT}}
_CORNER = {"x": 1, "xanchor": "right", "y": 0.02, "yanchor": "bottom", "bgcolor": "rgba(0,0,0,0)"}


def series_line(number: int) -> Spec:
    return {"color": SERIES[number % len(SERIES)], "dash": _DASHES[number % len(_DASHES)]}


def roc_curves(models: Mapping[str, Performance]) -> Figure:
    traces = []
    for number, (name, model) in enumerate(models.items()):
        kept = np.linspace(0, len(model.roc) - 1, min(len(model.roc), _MAX_POINTS))
        x, y = model.roc[kept.round().astype(int)].T
        label = chart_text(f"{name} ({model.auroc:.2f})")
        traces.append({"name": label, "x": x, "y": y, "mode": "lines", "line": series_line(number)})
    return square_chart(
        traces, "False alarms (1 − specificity)", "Outcomes caught (sensitivity)", 1
    )


def square_chart(
    traces: list[Spec], across: str, up: str, top: float, groups: ArrayLike = ()
) -> Figure:
    """Two axes of shares, with the diagonal."""
    scale = {"range": [-0.01 * top, 1.01 * top], "tickformat": ".0%"}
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
