"""A whole figure as a file, dark on white whatever the dashboard's theme."""

import io
import threading
import warnings
from itertools import product
from typing import Any, Literal

from matplotlib import rc_context

from icu_patterns.display.charts import Figure, Spec, specs_of
from icu_patterns.display.colours import SERIES

from .axes import PlotAxis
from .canvas import INK, Canvas, PixelBox, rgba, share_of, text_size
from .traces import KINDS, HeatTrace, PlotTrace

PNG_SCALE = 3  # 300 dots per inch across a page
_ROW, _KEY, _SCALE, _FOOT = (
    19,
    32,
    55,
    14,
)  # pixels: a legend's row and sample, a colour bar, a mark
# Matplotlib's settings and fonts are shared by all threads.
_LOCK = threading.Lock()
_STYLE: Any = {"svg.fonttype": "none", "svg.hashsalt": "", "hatch.linewidth": 0.8}
_STYLE |= {
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "text.usetex": False,
    "savefig.bbox": None,
}
_UNSIGNED = {"svg": dict.fromkeys(("Creator", "Date", "Format", "Type")), "png": {"Software": None}}


def picture(
    figure: Figure, form: Literal["svg", "png"], width: int, synthetic: bool, foot: str = ""
) -> bytes:
    """`width` is in pixels of a screen. An SVG keeps its words as text that can be edited."""
    content = io.BytesIO()
    with _LOCK, rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # it would log part of a name
        canvas = _Plot(figure, width).drawn(synthetic, foot)
        options: Spec = {"dpi": 72 * PNG_SCALE, "facecolor": "white"}
        canvas.figure.savefig(content, format=form, metadata=_UNSIGNED[form], **options)
    return content.getvalue()


class _Plot:
    def __init__(self, figure: Figure, width: int) -> None:
        specs, self.layout = specs_of(figure)
        self.width, self.height = width, self.layout["height"]
        self.size = self.layout.get("font", {}).get("size", 13)
        self.axes: dict[str, PlotAxis] = {}
        self.traces: list[PlotTrace] = []
        stacks: dict[Any, float] | None = {} if self.layout.get("barmode") == "stack" else None
        for at, spec in enumerate(own for own in specs if own["type"] in KINDS):
            x, y = (self._axis(spec.get(f"{name}axis", name)) for name in "xy")
            self.traces.append(KINDS[spec["type"]](spec, x, y, SERIES[at % len(SERIES)], self.size))
            self.traces[-1].place(stacks)
        for shape, name in product(self.layout.get("shapes", ()), "xy"):
            if (reference := shape.get(f"{name}ref", name)) != "paper":
                axis = self._axis(reference)
                axis.include(axis.numbers([shape[f"{name}0"], shape[f"{name}1"]]), padded=False)
        heat = (own for own in self.traces if isinstance(own, HeatTrace))
        self.scales = [own for own in heat if own.spec.get("showscale", True)]
        self.legend = self.layout.get("legend", {})
        self.legend_size = self.legend.get("font", {}).get("size", self.size)
        self.box = self._plot_area()
        for axis in self.axes.values():
            domain = axis.spec.get("domain", (0, 1))
            axis.start, axis.end = (self._on_paper(share, axis.is_x) for share in domain)

    def drawn(self, synthetic: bool, foot: str) -> Canvas:
        canvas = Canvas(self.width, self.height + _FOOT * bool(synthetic or foot))
        pairs = [
            (axis, self.axes[axis.spec.get("anchor", "y" if axis.is_x else "x")])
            for axis in self.axes.values()
        ]
        for axis, other in pairs:
            axis.draw_grid(canvas, other)
        shapes = self.layout.get("shapes", ())
        for shape in (own for own in shapes if own.get("layer") == "below"):
            self._draw_shape(canvas, shape)
        order = ["heatmap", "bar", "scatter"]  # Plotly's, from the back
        for trace in sorted(self.traces, key=lambda own: order.index(own.spec["type"])):
            canvas.clip = PixelBox(trace.x.start, trace.y.end, trace.x.end, trace.y.start)
            trace.draw(canvas)
        for shape in (own for own in shapes if own.get("layer") != "below"):
            self._draw_shape(canvas, shape)
        canvas.clip = None
        for axis, other in pairs:
            axis.draw(canvas, other)
        for heat in self.scales:
            heat.draw_scale(canvas, self.box.right + 8)
        for label in self.layout.get("annotations", ()):
            self._draw_label(canvas, label)
        self._draw_legend(canvas)
        if foot:
            canvas.text(2, self.height + _FOOT, foot, 11, ("left", "bottom"))
        if synthetic:
            corner = self.width - 2, self.height + _FOOT
            canvas.text(*corner, "Synthetic data", 11, ("right", "bottom"))
        return canvas

    def _axis(self, name: str) -> PlotAxis:
        if name not in self.axes:
            spec = self.layout.get(f"{name[0]}axis{name[1:]}", {})
            self.axes[name] = PlotAxis(name, spec, self.size)
        return self.axes[name]

    def _plot_area(self) -> PixelBox:
        """Inside the margins, each widened to hold what stands in it."""
        needed = {"l": 0.0, "t": 0.0, "b": 0.0, "r": float(_SCALE * bool(self.scales))}
        needed["r"] += self._axis("x").overhang * self._axis("x").spec.get("automargin", True)
        for axis in {self._axis("y"), *self.axes.values()}:
            side = "l" if not axis.is_x else "t" if axis.spec.get("side") == "top" else "b"
            needed[side] = max(needed[side], axis.room)
        margin = dict.fromkeys(needed, 10) | self.layout.get("margin", {})
        left, right = (max(margin[side], needed[side]) for side in "lr")
        self.rows = self._legend_rows(self.width - left)
        if self.rows and not 0 < (y := self.legend.get("y", 1)) <= 1:
            needed["t" if y > 1 else "b"] += _ROW * len(self.rows) + 6 * (y > 1)
        top, bottom = (max(margin[side], needed[side]) for side in "tb")
        return PixelBox(left, top, self.width - right, self.height - bottom)

    def _legend_rows(self, room: float) -> list[list[tuple[PlotTrace, float]]]:
        """Each entry with its width."""
        keyed = [own for own in self.traces if not isinstance(own, HeatTrace)]
        if not self.layout.get("showlegend", len(keyed) > 1):
            return []
        keyed = [own for own in keyed if own.spec.get("showlegend", True) and own.spec.get("name")]
        rows: list[list[tuple[PlotTrace, float]]] = []
        for trace in sorted(keyed, key=lambda own: own.spec.get("legendrank", 1000)):
            width = _KEY + text_size(trace.spec["name"], self.legend_size)[0] + 8
            fits = rows and sum(own for _, own in rows[-1]) + width <= room
            if not (fits and self.legend.get("orientation") == "h"):
                rows.append([])
            rows[-1].append((trace, width))
        return rows

    def _draw_legend(self, canvas: Canvas) -> None:
        x, y = self.legend.get("x", 1), self.legend.get("y", 1)
        width = max((sum(own for _, own in row) for row in self.rows), default=0)
        height = _ROW * len(self.rows)
        left = self._on_paper(x, True) - width * share_of(self.legend.get("xanchor", "left"))
        top = self._on_paper(y, False) - height * share_of(self.legend.get("yanchor", "top"))
        if y <= 0:
            top = self.height - height
        for at, row in enumerate(self.rows):
            start, middle = left, top + _ROW * (at + 0.5)
            for trace, own in row:
                trace.draw_key(canvas, start + _KEY / 2, middle)
                name = trace.spec["name"]
                canvas.text(start + _KEY, middle, name, self.legend_size, ("left", "middle"))
                start += own

    def _draw_shape(self, canvas: Canvas, shape: Spec) -> None:
        canvas.clip = self.box if "paper" not in (shape.get("xref"), shape.get("yref")) else None
        (x0, x1), (y0, y1) = ([self._at(shape, name, end) for end in "01"] for name in "xy")
        line, corners = shape.get("line", {}), PixelBox(x0, y0, x1, y1).corners
        if shape["type"] == "rect":
            canvas.fill([corners], [rgba(shape.get("fillcolor", "none"))])
        path = [*corners, corners[0]] if shape["type"] == "rect" else corners[::2]
        if line.get("width", 2):
            canvas.line([x for x, _ in path], [y for _, y in path], line)

    def _draw_label(self, canvas: Canvas, label: Spec) -> None:
        font = {"size": self.size, "color": INK} | label.get("font", {})
        anchors = label.get("xanchor", "center"), label.get("yanchor", "middle")
        across, down = (
            (1 - 2 * share_of(own)) * (label.get("borderpad", 1) + 1) for own in anchors
        )
        x = self._at(label, "x") + label.get("xshift", 0) + across
        y = self._at(label, "y") - label.get("yshift", 0) + down
        text, align = label.get("text", ""), label.get("align", "center")
        canvas.text(
            x, y, text, font["size"], anchors, font["color"], align if "<br>" in text else ""
        )

    def _at(self, spec: Spec, name: str, end: str = "") -> float:
        value, reference = spec[name + end], spec.get(f"{name}ref", name)
        if reference == "paper":
            return self._on_paper(value, name == "x")
        axis = self._axis(reference)
        # On a log axis Plotly places a label by its power of ten, but a shape by its value.
        return float(
            axis.pixels(axis.numbers([10**value if axis.is_log and not end else value]))[0]
        )

    def _on_paper(self, share: float, is_x: bool) -> float:
        left, top, right, bottom = self.box
        return left + share * (right - left) if is_x else bottom - share * (bottom - top)
