"""A Matplotlib figure to draw on as Plotly does: in pixels from the top left corner."""

import html
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Bbox, TransformedBbox
from numpy.typing import ArrayLike

from icu_patterns.display.charts import Spec
from icu_patterns.display.text import xml_text

INK = "#1a1a1a"
DASHES = {"solid": (), "dot": (1.5, 1.5), "dash": (4.5, 3), "longdash": (8, 3)}
DASHES |= {"dashdot": (4.5, 1.5, 1.5, 1.5)}
MARKERS: dict[str, Any] = {"circle": "o", "square": "s", "diamond": "D", "cross": "P", "x": "X"}
MARKERS |= {"triangle-up": "^", "triangle-down": "v", "star": "*", "pentagon": "p"}
MARKERS["hourglass"] = [(-1, 1), (1, 1), (-1, -1), (1, -1), (-1, 1)]
MARKERS["bowtie"] = [(-1, 1), (-1, -1), (1, 1), (1, -1), (-1, 1)]
TAGS = re.compile(r'(</?b>|<span style="color:[^"]*">|</span>)')

# Matplotlib brings DejaVu Sans, which at this scale is as wide as the Arial that figures plan for.
_FONT_SCALE = 0.89
_LEADING = 1.2
_EAST_ASIAN = ("Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS", "Noto Sans CJK JP")
_SHARES = {"left": 0, "top": 0, "center": 0.5, "middle": 0.5, "right": 1, "bottom": 1}

Colour = tuple[float, float, float, float]


class PixelBox(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def corners(self) -> list[tuple[float, float]]:
        left, top, right, bottom = self
        return [(left, top), (right, top), (right, bottom), (left, bottom)]


class TextRun(NamedTuple):
    text: str
    bold: bool
    colour: str | None


def rgba(css: str, opacity: float = 1) -> Colour:
    if css.startswith("rgb"):
        red, green, blue, alpha, *_ = (*map(float, re.findall(r"[\d.]+", css)), 1)
        return red / 255, green / 255, blue / 255, alpha * opacity
    red, green, blue, alpha = to_rgba(css)
    return red, green, blue, alpha * opacity


def text_size(markup: str, size: float) -> tuple[float, float]:
    lines = _lines(markup)
    widths = [sum(_width(run, size) for run in line) for line in lines]
    return max(widths), _LEADING * size * len(lines)


def share_of(anchor: str) -> float:
    """How much of a box lies before the point that it is anchored to."""
    return _SHARES[anchor]


class Canvas:
    """What is drawn later lies on top, and is cut off at `clip` if that is set."""

    def __init__(self, width: float, height: float) -> None:
        self.figure = Figure((width / 72, height / 72), dpi=72)
        self.clip: PixelBox | None = None
        inches = Affine2D().scale(1 / 72, -1 / 72).translate(0, height / 72)
        self._pixels = inches + self.figure.dpi_scale_trans

    def line(self, x: ArrayLike, y: ArrayLike, style: Spec) -> None:
        """`style` is a Plotly line. A NaN breaks it."""
        drawn = Line2D(x, y, linewidth=style.get("width", 2), color=rgba(style.get("color", INK)))
        drawn.set(solid_capstyle="butt", dashes=DASHES.get(style.get("dash", "solid"), ()))
        self._add(drawn)

    def markers(self, x: ArrayLike, y: ArrayLike, symbol: str, size: float, colour: Colour) -> None:
        shape, hollow, _ = symbol.partition("-open")
        drawn = Line2D(x, y, linestyle="", marker=MARKERS.get(shape, "o"), color=colour)
        drawn.set(markersize=size * (0.8 if shape == "diamond" else 1), markeredgewidth=0)
        if hollow:
            drawn.set(markerfacecolor="none", markeredgewidth=1.5)
        self._add(drawn)

    def fill(self, outlines: Sequence[Any], colours: Any, hatching: Colour | None = None) -> None:
        drawn = PolyCollection(outlines, facecolors=colours, linewidths=0)
        if hatching:
            drawn.set(hatch="///", edgecolor=hatching)
        self._add(drawn)

    def text(
        self,
        x: float,
        y: float,
        markup: str,
        size: float,
        anchors: tuple[str, str] = ("center", "middle"),
        colour: str = INK,
        align: str = "",
    ) -> None:
        """Plotly's markup for breaks, bold and colour. `align` is of the lines to each other."""
        width, height = text_size(markup, size)
        align = align or anchors[0]
        x += (_SHARES[align] - _SHARES[anchors[0]]) * width
        y += 0.93 * size - _SHARES[anchors[1]] * height
        for line in _lines(markup):
            # A line of one run is aligned by the viewer, whose font may be another.
            left = x - _SHARES[align] * sum(_width(run, size) for run in line) * (len(line) > 1)
            for run in line:
                self._write(left, y, run, size, colour, ha="left" if line[1:] else align)
                left += _width(run, size)
            y += _LEADING * size

    def upright_text(self, left: float, middle: float, markup: str, size: float) -> None:
        for at, line in enumerate(_lines(markup)):
            run = TextRun("".join(own.text for own in line), False, None)
            x = left + size * (0.93 + _LEADING * at)
            self._write(x, middle, run, size, INK, ha="center", rotation=90, rotation_mode="anchor")

    def _write(self, x: float, y: float, run: TextRun, size: float, ink: str, **more: Any) -> None:
        words = run.text.strip()
        x += _width(run._replace(text=run.text[: run.text.find(words)]), size)
        style: Spec = {"fontproperties": _font(size, run.bold), "color": rgba(run.colour or ink)}
        self._add(Text(x, y, words, parse_math=False, **style, **more))

    def _add(self, artist: Artist) -> None:
        artist.set_transform(self._pixels)
        artist.set_zorder(1)
        if box := self.clip:
            limits = Bbox([[box.left, box.top], [box.right, box.bottom]])
            artist.set_clip_box(TransformedBbox(limits, self._pixels))
        self.figure.add_artist(artist)


@lru_cache(64)
def _font(size: float, bold: bool) -> FontProperties:
    return FontProperties(
        family=_families(), weight="bold" if bold else "normal", size=_FONT_SCALE * size
    )


@cache
def _families() -> list[str]:
    """DejaVu Sans has no Chinese, Japanese or Korean, which a variable's name may be in."""
    return ["sans-serif", *sorted(set(_EAST_ASIAN) & set(fontManager.get_font_names()))]


def _width(run: TextRun, size: float) -> float:
    return size * sum(_advance(letter, run.bold) for letter in run.text)


@cache
def _advance(letter: str, bold: bool) -> float:
    """By letter, which is quick and keeps no name from a file in memory."""
    measure = text_to_path.get_text_width_height_descent
    wide, narrow = (measure(f"|{own}|", _font(1, bold), False)[0] for own in (letter, ""))
    return float(wide - narrow)


def _lines(markup: str) -> list[list[TextRun]]:
    lines, bold, colour = list[list[TextRun]](), False, None
    for line in markup.split("<br>"):
        lines.append([])
        for at, part in enumerate(TAGS.split(line)):
            if at % 2 == 0:
                text = xml_text(html.unescape(part)).replace("\n", " ")
                lines[-1] += [TextRun(text, bold, colour)] * bool(text)
            elif part.endswith("b>"):
                bold = part == "<b>"
            else:
                colour = part.partition(":")[2].removesuffix('">') or None
    return lines
