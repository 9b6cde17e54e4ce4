"""Which points of a scatter crowd each other, and where their labels fit.

Distances are in pixels of the smallest plot that a page draws. A larger one only adds room.
"""

import math
from collections.abc import Sequence

import numpy as np

from icu_patterns.display.charts import Figure, Spec

_SMALLEST_PLOT = np.array([330.0, 210.0])
_CLICK = 16  # two markers' radii, and an unsteady hand
_HALF_LABEL = np.array([15.0, 7.0])
_MARKER = 6
_WAYS = {"top right": (1, 1), "bottom left": (-1, -1), "top left": (-1, 1), "bottom right": (1, -1)}
_WAYS |= {"middle right": (1, 0), "middle left": (-1, 0), "top center": (0, 1)}
_WAYS |= {"bottom center": (0, -1)}
_LEADERS = (12, 22, 34)  # the lengths of the line from a point to its label


def crowd(figure: Figure, clicked: int) -> list[int]:
    """The `customdata` of every point that a click on one of them may have meant."""
    points = {
        int(place): np.array([x, y])
        for trace in figure.data
        if trace.customdata is not None
        for place, x, y in zip(trace.customdata, trace.x, trace.y, strict=True)
    }
    scale = _scale(figure.layout.xaxis.range, figure.layout.yaxis.range)
    return [
        place
        for place, point in points.items()
        if math.hypot(*(point - points[clicked]) * scale) < _CLICK
    ]


def labelled(traces: Sequence[Spec], x: Sequence[float], y: Sequence[float]) -> list[Spec]:
    """The traces, with each `text` moved to the end of a line from its point, where there is room.

    `x` and `y` are the axes' ranges. A label without room is left to the hover.
    """
    scale, origin = _scale(x, y), np.array([x[0], y[0]])

    def pixels(trace: Spec) -> np.ndarray:
        return (np.column_stack([trace["x"], trace["y"]]) - origin) * scale

    points = np.vstack([np.empty((0, 2)), *(pixels(own) for own in traces if "marker" in own)])
    centres, labels = list[np.ndarray](), []
    for trace in (own for own in traces if "text" in own):
        path, texts, positions = list[np.ndarray](), list[str](), list[str]()
        for point, text in zip(pixels(trace), trace["text"], strict=True):
            if spot := _free_spot(point, points, centres):
                position, end, centre = spot
                path += [point, end, np.full(2, np.nan)]
                centres.append(centre)
                texts.append(text)
                positions.append(position)
        xs, ys = (np.reshape(path, (-1, 2)) / scale + origin).T
        quiet = {"legendgroup": trace.get("legendgroup"), "showlegend": False, "hoverinfo": "skip"}
        line = {"color": trace["marker"]["color"], "width": 1}
        # Texts have a trace of their own: Plotly misplaces those that follow an empty one.
        words = {"text": texts, "textposition": positions, "textfont": {"size": 12}}
        labels += [
            {"x": xs, "y": ys, "mode": "lines", "line": line, **quiet},
            {"x": xs[1::3], "y": ys[1::3], "mode": "text", **words, **quiet},
        ]
    return [*labels, *(own | {"text": None} for own in traces)]


def _scale(x: Sequence[float], y: Sequence[float]) -> np.ndarray:
    return _SMALLEST_PLOT / (x[1] - x[0], y[1] - y[0])


def _free_spot(
    point: np.ndarray, points: np.ndarray, labels: Sequence[np.ndarray]
) -> tuple[str, np.ndarray, np.ndarray] | None:
    """A label's position, the end of its line, and its centre."""
    others = points[(points != point).any(axis=1)]
    for length in _LEADERS:
        for position, way in _WAYS.items():
            step = np.array(way) / math.hypot(*way)
            end = point + length * step
            centre = end + way * _HALF_LABEL
            along = (others - point) @ step
            aside = np.abs((others - point) @ (step[1], -step[0]))
            if not (
                (np.abs(centre - _SMALLEST_PLOT / 2) > _SMALLEST_PLOT / 2 - _HALF_LABEL).any()
                or ((along > 0) & (along < length + _MARKER) & (aside < _MARKER)).any()
                or (np.abs(points - centre) < _HALF_LABEL + _MARKER).all(axis=1).any()
                or any((np.abs(label - centre) < 2 * _HALF_LABEL).all() for label in labels)
            ):
                return position, end, centre
    return None
