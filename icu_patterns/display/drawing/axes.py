"""A Plotly axis: its range, its ticks, and where a value lies on the canvas."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import LogLocator, MaxNLocator

from icu_patterns.display.charts import PERCENT, Spec

from .canvas import Canvas, text_size

_GRID, _LINE = {"color": "#e8e8e8", "width": 1}, {"color": "#888888", "width": 1}
_TICK, _GAP = 5, 4  # pixels


class PlotAxis:
    def __init__(self, name: str, spec: Spec, font_size: float) -> None:
        self.spec, self.is_x = spec, name.startswith("x")
        self.is_log = spec.get("type") == "log"
        self.title = spec.get("title", {}).get("text", "")
        self.start = self.end = 0.0  # in pixels, once the margins are known
        self._size = spec.get("tickfont", {}).get("size", font_size)
        self._title_size = font_size + 1
        self._categories: dict[str, int] = {}
        self._ends: list[float] = []

    def numbers(self, values: Any) -> np.ndarray:
        """Categories are numbered as they come."""
        if isinstance(values, np.ndarray) and values.dtype.kind in "fiu":
            return values.astype(float)
        known = self._categories
        codes = [known.setdefault(v, len(known)) if isinstance(v, str) else v for v in values]
        return np.array(codes, float)

    def include(self, values: np.ndarray, padded: bool) -> None:
        """Make room for values, with some to spare if they are points or the tips of bars."""
        values = self._linear(values)
        if len(values := values[np.isfinite(values)]):
            low, high = values.min(), values.max()
            pad = 0.05 * (high - low) * padded
            self._ends += [low - pad * bool(low), high + pad]

    @property
    def range(self) -> tuple[float, float]:
        """In powers of ten on a log axis, as Plotly has it."""
        if "range" in self.spec:
            return tuple(self.spec["range"])
        ends = self._ends + [0] * (self.spec.get("rangemode") == "tozero") or [0]
        low, high = min(ends), max(ends)
        if low == high:
            low, high = low - bool(low), high + 1
        return (high, low) if self.spec.get("autorange") == "reversed" else (low, high)

    def pixels(self, values: Any) -> np.ndarray:
        first, last = self.range
        along = (self._linear(np.asarray(values, float)) - first) / (last - first)
        return self.start + along * (self.end - self.start)

    def ticks(self) -> list[tuple[float, str]]:
        if not self.spec.get("visible", True):
            return []
        low, high = sorted(self.range)
        texts: Sequence[str] = self.spec.get("ticktext", ())
        values: Any
        if "tickvals" in self.spec:
            values = self.numbers(self.spec["tickvals"])
        elif self._categories:
            values, texts = np.arange(len(self._categories)), list(self._categories)
        elif self.is_log:
            values = LogLocator(subs=(1, 2, 5)).tick_values(10**low, 10**high)
        else:
            values = MaxNLocator(self.spec.get("nticks", 7), steps=[1, 2, 5]).tick_values(low, high)
        texts = texts if len(texts) else [self._label(value) for value in values]
        places, slack = self._linear(np.asarray(values, float)), 1e-9 * (high - low)
        inside = (places >= low - slack) & (places <= high + slack)
        return [
            (value, str(text)) for value, text, ok in zip(values, texts, inside, strict=False) if ok
        ]

    @property
    def room(self) -> float:
        """What its ticks and title take beside the plot."""
        title = text_size(self.title, self._title_size)[1] + _GAP if self.title else 0
        return self._tick_room + title + 2 if self.spec.get("visible", True) else 0

    @property
    def overhang(self) -> float:
        """How far the label of a tick at its very end reaches beyond it."""
        return max((text_size(t, self._size)[0] / 2 for _, t in self.ticks()[-1:]), default=0)

    def draw_grid(self, canvas: Canvas, other: "PlotAxis") -> None:
        if self.spec.get("showgrid", not self._categories):
            for value, _ in self.ticks():
                self._across(canvas, float(self.pixels(value)), other.start, other.end, _GRID)

    def draw(self, canvas: Canvas, other: "PlotAxis") -> None:
        if not self.spec.get("visible", True):
            return
        on_top = self.spec.get("side") == "top"
        edge, out = (other.end, -1) if on_top else (other.start, 1 if self.is_x else -1)
        anchors = ("center", "bottom" if on_top else "top") if self.is_x else ("right", "middle")
        if self.spec.get("showline", True):
            along = [self.start, self.end], [edge, edge]
            canvas.line(*(along if self.is_x else along[::-1]), _LINE)
        for value, text in self.ticks():
            at = float(self.pixels(value))
            if self._tick_length:
                self._across(canvas, at, edge, edge + out * _TICK, _LINE)
            place = at, edge + out * (self._tick_length + 2)
            canvas.text(*(place if self.is_x else place[::-1]), text, self._size, anchors)
        middle = (self.start + self.end) / 2
        if self.is_x:
            y = edge + out * (self._tick_room + _GAP)
            canvas.text(middle, y, self.title, self._title_size, anchors)
        else:
            needed = text_size(self.title, self._title_size)[0]
            size = self._title_size * min(1, (self.start - self.end + 40) / max(needed, 1))
            canvas.upright_text(edge - self.room + 2, middle, self.title, size)

    @property
    def _tick_length(self) -> int:
        return _TICK * (self.spec.get("ticks") != "")

    @property
    def _tick_room(self) -> float:
        sizes = (text_size(text, self._size)[self.is_x] for _, text in self.ticks())
        return self._tick_length + 2 + max(sizes, default=0)

    def _across(self, canvas: Canvas, at: float, start: float, end: float, style: Spec) -> None:
        ends = [at, at], [start, end]
        canvas.line(*(ends if self.is_x else ends[::-1]), style)

    def _label(self, value: float) -> str:
        value = round(value, 12) + 0.0
        is_share = self.spec.get("tickformat") == PERCENT
        text = f"{round(100 * value, 1):g}%" if is_share else f"{value:,.10g}"
        return text.replace("-", "−") + self.spec.get("ticksuffix", "")

    def _linear(self, values: np.ndarray) -> np.ndarray:
        return np.log10(np.where(values > 0, values, np.nan)) if self.is_log else values
