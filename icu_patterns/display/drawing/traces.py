"""Plotly's scatter, bar and heat map traces. Each makes room on its axes, and is drawn later."""

from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from icu_patterns.display.charts import Spec

from .axes import PlotAxis
from .canvas import INK, Canvas, Colour, PixelBox, rgba, text_size

_OPPOSITE = {"top": "bottom", "bottom": "top", "left": "right", "right": "left"}


def each(value: Any, count: int) -> list[Any]:
    """Plotly takes one value for all points, or one for each."""
    return list(value) if np.ndim(value) else [value] * count


class PlotTrace:
    """`colour` stands in where the trace names none."""

    def __init__(self, spec: Spec, x: PlotAxis, y: PlotAxis, colour: str, font_size: float) -> None:
        self.spec, self.x, self.y, self.marker = spec, x, y, spec.get("marker", {})
        self.colour = self.marker.get("color", spec.get("line", {}).get("color", colour))
        self.font = {"size": font_size, "color": INK} | spec.get("textfont", {})

    def place(self, stacks: dict[Any, float] | None) -> None:
        """`stacks` holds how high bars are piled so far, if they are stacked."""

    def draw(self, canvas: Canvas) -> None: ...

    def draw_key(self, canvas: Canvas, x: float, y: float) -> None:
        """Its sample in the legend, around a point."""

    def _draw_errors(self, canvas: Canvas, x: np.ndarray, y: np.ndarray) -> None:
        for name, along, across, places in (("x", self.x, self.y, y), ("y", self.y, self.x, x)):
            if ends := self._errors(name, x if name == "x" else y):
                style = self.spec[f"error_{name}"]
                (low, high), at = map(along.pixels, ends), across.pixels(places)
                cap, gap = style.get("width", 4), np.full(len(at), np.nan)
                path = (
                    np.c_[low, high, gap, low, low, gap, high, high, gap].ravel(),
                    np.c_[at, at, gap, at - cap, at + cap, gap, at - cap, at + cap, gap].ravel(),
                )
                colour = style.get("color", each(self.colour, 1)[0])
                line = {"color": colour, "width": style.get("thickness", 2)}
                canvas.line(*(path if name == "x" else path[::-1]), line)

    def _errors(self, name: str, values: np.ndarray) -> list[np.ndarray]:
        if not (bars := self.spec.get(f"error_{name}")):
            return []
        up, down = (
            np.array(bars.get(own, bars["array"]), float) for own in ("array", "arrayminus")
        )
        return [values - down, values + up]


class ScatterTrace(PlotTrace):
    def place(self, stacks: dict[Any, float] | None) -> None:
        self.points = self.x.numbers(self.spec.get("x", ())), self.y.numbers(self.spec.get("y", ()))
        self.mode = self.spec.get("mode", "lines" + "+markers" * (len(self.points[0]) < 20))
        self.line = {"color": each(self.colour, 1)[0]} | self.spec.get("line", {})
        for name, axis, values in zip("xy", (self.x, self.y), self.points, strict=True):
            padded = name == "y" or "markers" in self.mode
            axis.include(np.concatenate([values, *self._errors(name, values)]), padded)

    def draw(self, canvas: Canvas) -> None:
        x, y = self.x.pixels(self.points[0]), self.y.pixels(self.points[1])
        if self.line.get("shape") == "hv":
            path = np.c_[np.repeat(x, 2)[1:], np.repeat(y, 2)[:-1]]
        else:
            path = np.c_[x, y]
        if self.spec.get("fill") == "toself":
            pieces = np.split(path, np.flatnonzero(np.isnan(path).any(axis=1)))
            outlines = [own[~np.isnan(own).any(axis=1)] for own in pieces]
            canvas.fill([own for own in outlines if len(own)], [rgba(self.spec["fillcolor"])])
        self._draw_errors(canvas, *self.points)
        if "lines" in self.mode:
            canvas.line(path[:, 0], path[:, 1], self.line)
        alike = defaultdict(list)
        for at, look in enumerate(self._looks(len(x))):
            alike[look].append(at)
        for (symbol, size, colour), points in alike.items():
            if colour[3]:  # unseen ones only take clicks
                canvas.markers(x[points], y[points], symbol, size, colour)
        if "text" in self.mode:
            self._draw_texts(canvas, x, y)

    def draw_key(self, canvas: Canvas, x: float, y: float) -> None:
        if "fillcolor" in self.spec:
            box = PixelBox(x - 12, y - 5, x + 12, y + 5)
            canvas.fill([box.corners], [rgba(self.spec["fillcolor"])])
        if "lines" in self.mode:
            canvas.line([x - 13, x + 13], [y, y], self.line)
        for symbol, size, colour in self._looks(1)[:1]:
            canvas.markers([x], [y], symbol, min(size, 11), colour)

    def _looks(self, count: int) -> list[tuple[str, float, Colour]]:
        if "markers" not in self.mode:
            return []
        symbols, sizes = self.marker.get("symbol", "circle"), self.marker.get("size", 6)
        colours = [rgba(own, self.marker.get("opacity", 1)) for own in each(self.colour, count)]
        return list(zip(each(symbols, count), each(sizes, count), colours, strict=False))

    def _draw_texts(self, canvas: Canvas, x: np.ndarray, y: np.ndarray) -> None:
        given = self.spec.get("text", ""), self.spec.get("textposition", "middle center")
        columns = (each(own, len(x)) for own in (*given, self.font["color"]))
        for left, top, text, position, ink in zip(x, y, *columns, strict=False):
            down, across = (_OPPOSITE.get(word, word) for word in position.split())
            if np.isfinite(left + top):
                canvas.text(left, top, text, self.font["size"], (across, down), ink)


class BarTrace(PlotTrace):
    def place(self, stacks: dict[Any, float] | None) -> None:
        self.is_flat = self.spec.get("orientation") == "h"
        x, y = self.x.numbers(self.spec.get("x", ())), self.y.numbers(self.spec.get("y", ()))
        at, lengths = (y, x) if self.is_flat else (x, y)
        base = np.array(each(self.spec.get("base", 0), len(at)), float)
        if stacks is not None:
            for bar, key in enumerate((self.x, self.y, own) for own in at.tolist()):
                base[bar] = stacks.get(key, 0)
                stacks[key] = base[bar] + np.nan_to_num(lengths[bar])
        steps = np.diff(np.unique(at[np.isfinite(at)]))
        usual = 0.85 * (steps.min() if len(steps) else 1)
        half = np.array(each(self.spec.get("width", usual), len(at)), float) / 2
        sides, ends = np.array([at - half, at + half]), np.array([base, base + lengths])
        self.spans = (ends, sides) if self.is_flat else (sides, ends)
        self.tips = (ends[1], at) if self.is_flat else (at, ends[1])
        for name, axis, span, tips in zip(
            "xy", (self.x, self.y), self.spans, self.tips, strict=True
        ):
            axis.include(np.concatenate([*span, *self._errors(name, tips)]), span is ends)

    def draw(self, canvas: Canvas) -> None:
        x, y = np.sort(self.x.pixels(self.spans[0]), 0), np.sort(self.y.pixels(self.spans[1]), 0)
        boxes = [PixelBox(*own) for own in zip(x[0], y[0], x[1], y[1], strict=True)]
        shown = [at for at, b in enumerate(boxes) if b.right > b.left and b.bottom > b.top]
        colours, texts, inks = (
            each(own, len(boxes))
            for own in (self.colour, self.spec.get("text", ""), self.font["color"])
        )
        self._fill(canvas, [boxes[at] for at in shown], [colours[at] for at in shown])
        self._draw_errors(canvas, *self.tips)
        for box, text, ink in zip(boxes, texts, inks, strict=False):
            if text and np.isfinite(box).all():
                self._draw_text(canvas, box, text, ink)

    def draw_key(self, canvas: Canvas, x: float, y: float) -> None:
        self._fill(canvas, [PixelBox(x - 6, y - 6, x + 6, y + 6)], each(self.colour, 1)[:1])

    def _fill(self, canvas: Canvas, boxes: list[PixelBox], colours: list[str]) -> None:
        faces = [rgba(own, self.marker.get("opacity", 1)) for own in colours]
        pattern = self.marker.get("pattern")
        hatching = pattern and rgba(pattern.get("fgcolor", INK), pattern.get("fgopacity", 1))
        if boxes and (hatching or any(face[3] for face in faces)):
            canvas.fill([box.corners for box in boxes], faces, hatching)

    def _draw_text(self, canvas: Canvas, box: PixelBox, text: str, ink: str) -> None:
        size, x, y = self.font["size"], (box.left + box.right) / 2, (box.top + box.bottom) / 2
        if self.spec.get("textposition") == "outside":
            if self.is_flat:
                canvas.text(box.right + 4, y, text, size, ("left", "middle"), ink)
            else:
                canvas.text(x, box.top - 2, text, size, ("center", "bottom"), ink)
            return
        width, height = text_size(text, size)
        size *= min(1, (box.right - box.left - 4) / width, (box.bottom - box.top) / height)
        if size < 8:
            return
        if self.spec.get("insidetextanchor") == "start":
            canvas.text(box.left + 3, y, text, size, ("left", "middle"), ink)
        else:
            canvas.text(x, y, text, size, colour=ink)


class HeatTrace(PlotTrace):
    def place(self, stacks: dict[Any, float] | None) -> None:
        self.z = np.array(self.spec["z"], float)
        self.limits = self.spec["zmin"], self.spec["zmax"]
        stops = [(at, rgba(own)) for at, own in self.spec["colorscale"]]
        self.shades = LinearSegmentedColormap.from_list("", stops)
        self.edges = []
        for name, axis, cells in zip("xy", (self.x, self.y), self.z.shape[::-1], strict=True):
            given = axis.numbers(self.spec.get(name, range(cells)))
            if len(given) == cells:  # the cells' middles
                half = np.diff(given) / 2 if cells > 1 else np.array([0.5])
                given = np.r_[given[0] - half[0], given + np.r_[half, half[-1]][:cells]]
            axis.include(given, padded=False)
            self.edges.append(given)

    def draw(self, canvas: Canvas) -> None:
        x, y = self.x.pixels(self.edges[0]), self.y.pixels(self.edges[1])
        across, down = (self.spec.get(name, 0) / 2 for name in ("xgap", "ygap"))
        cells, outlines = np.argwhere(np.isfinite(self.z)), []
        for row, column in cells:
            (left, right), (top, bottom) = sorted(x[column : column + 2]), sorted(y[row : row + 2])
            # Without a gap they overlap a little, or a seam would show.
            box = PixelBox(left + across, top + down, right - (across or -0.5), bottom - down)
            outlines.append(box.corners)
        canvas.fill(outlines, self.shades(np.interp(self.z[*cells.T], self.limits, [0, 1])))
        for row, column in cells if self.spec.get("texttemplate") else ():
            middle = x[column : column + 2].mean(), y[row : row + 2].mean()
            text = self.spec["text"][row][column]
            room = (abs(x[column + 1] - x[column]) - 4) / max(text_size(text, 1)[0], 1)
            canvas.text(*middle, text, min(self.font["size"], room), colour=self.font["color"])

    def draw_scale(self, canvas: Canvas, left: float) -> None:
        top, bottom = sorted((self.y.start, self.y.end))
        levels = np.linspace(bottom, top, 41)
        boxes = [PixelBox(left, levels[at + 1], left + 12, levels[at] + 0.5) for at in range(40)]
        canvas.fill([box.corners for box in boxes], self.shades(np.linspace(0, 1, 40)))
        style = self.spec.get("colorbar", {}).get("tickformat", "g")
        for value, y in zip(np.linspace(*self.limits, 3), levels[::20], strict=True):
            canvas.text(left + 15, y, format(value, style), 12, ("left", "middle"))


KINDS = {"scatter": ScatterTrace, "bar": BarTrace, "heatmap": HeatTrace}
