"""A forest plot: a row for each finding, with its words, its interval and its figures."""

import math
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from icu_patterns.display.blocks import PAGE_PIXELS, FigureBlock
from icu_patterns.display.charts import Figure, Spec, figure
from icu_patterns.display.colours import FAINT, SERIES, WITH, WITHOUT
from icu_patterns.display.office.single_files import Drawer
from icu_patterns.display.text import WITHHELD, chart_text, ratio
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.patterns.adjusted import RiskEstimate

PAGE_WIDTH, PAPER_WIDTH, SLIDE_WIDTH = (
    850,
    590,
    700,
)  # in pixels of the page's font, which is narrower than paper's
FILE_WIDTH = PAGE_WIDTH * PAGE_PIXELS // PAPER_WIDTH
_LETTER, _DIGIT, _LINE, _ROW_GAP, _PLOT = 5.75, 5.3, 15, 7, 110  # pixels
_TICKS = (0.01, 0.03, 0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 100)
_MARKS = (("square", "■", WITH), ("diamond", "◆", SERIES[0]))
_RULE: Spec = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": 0, "y1": 0}
_RULE |= {"line": {"color": FAINT, "width": 1}}
_NO_DIFFERENCE: Spec = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "x0": 1, "x1": 1}
_NO_DIFFERENCE |= {"line": {"color": WITHOUT, "dash": "dash", "width": 1}}


class ForestRows(NamedTuple):
    sentences: Sequence[str]
    series: Mapping[str, Sequence[RiskEstimate | None]]  # one or two, under their headings
    columns: Mapping[str, Sequence[str]]  # further figures
    heading: str = ""  # over the sentences

    @property
    def cells(self) -> dict[str, Sequence[str]]:
        ratios = {name: list(map(ratio_text, own)) for name, own in self.series.items()}
        return {**ratios, **self.columns}

    def withheld_note(self, min_group: int) -> str:
        return any(own is None for series in self.series.values() for own in series) * (
            f"A ratio is withheld where fewer than {min_group} patients with or without the "
            "pattern had, or did not have, the outcome."
        )

    def table(self) -> list[dict[str, str]]:
        cells = {"Finding": self.sentences} | self.cells
        return [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]


def ratio_text(own: RiskEstimate | None) -> str:
    """Or why there is none. None stands for one that rests on a small group."""
    if own is None:
        return f"{WITHHELD}: small group"
    if not own.shown.patients + own.other.patients:
        return "not measurable"
    if (
        math.isnan(own.ratio)
        and own.shown.patients
        and own.other.patients
        and bool(own.shown.events) != bool(own.other.events)
    ):
        return f"no event {'without' if own.shown.events else 'with'} it"
    return "too few patients" if math.isnan(own.ratio) else ratio(own.ratio, own.low, own.high)


def forest_plot(rows: ForestRows, width: int = PAGE_WIDTH) -> Figure:
    """The `customdata` of every point is its row, and a row can be clicked anywhere."""
    cells = rows.cells
    marked = set(rows.series) if len(rows.series) > 1 else set()
    widths = [
        15 + _DIGIT * max(*map(_letters, own), 3 * (name in marked) + max(map(len, _heading(name))))
        for name, own in cells.items()
    ]
    plot_end = width - sum(widths)
    letters = int((plot_end - _PLOT - 6) / _LETTER)
    words = [_wrapped(sentence, max(letters, 20)) for sentence in rows.sentences]
    plot_start = _LETTER * max(len(line) for lines in words for line in lines) + 6
    heights = np.array([_LINE * len(lines) + _ROW_GAP for lines in words])
    middles = np.cumsum(heights) - heights / 2

    labels = [_label(0, y, lines) for y, lines in zip(middles, words, strict=True)]
    labels.append(_label(0, 0, [rows.heading]) | {"yanchor": "bottom"})
    starts = (plot_end + 10 + np.cumsum([0, *widths[:-1]])) / width
    for at, (x, (name, texts)) in enumerate(zip(starts, cells.items(), strict=True)):
        labels += [_label(x, y, [text]) for y, text in zip(middles, texts, strict=True)]
        labels.append(_label(x, 0, _heading(name)) | {"yanchor": "bottom"})
        if name in marked:
            _, mark, colour = _MARKS[at]
            labels[-1]["text"] = f'<span style="color:{colour}">{mark}</span> {labels[-1]["text"]}'

    drawn = [own for series in rows.series.values() for own in series if own]
    ends = np.log10([1, *(x for own in drawn for x in (own.ratio, own.low, own.high) if x > 0)])
    low, high = max(ends.min(), -2) - 0.04, min(max(ends.max(), 0.3), 2) + 0.02
    scale = (high - low) / max(plot_end - plot_start, 1)  # the axis runs under the words too
    span = [low - plot_start * scale, high + (width - plot_end) * scale]
    traces = [_targets(span, middles)]
    for at, (name, series) in enumerate(rows.series.items()):
        shift = 8 * at - 4 * (len(rows.series) - 1)
        traces.append(_intervals(name, series, middles + shift, at, (10**low, 10**high)))
    ticks = [tick for tick in _TICKS if low <= math.log10(tick) <= high]
    ticks = ticks[ticks.index(1) % 2 :: 2] if len(ticks) > 6 else ticks
    top, bare = 4 + _LINE * max(len(_heading(n)) for n in cells), {"fixedrange": True}
    return figure(
        traces,
        height=int(heights.sum()) + top + 24,
        groups=[(n, size - n) for own in drawn for n, size in (own.shown, own.other)],
        min_width=int(0.98 * width),
        margin={"l": 2, "r": 2, "t": top, "b": 24},
        xaxis=bare
        | {"type": "log", "range": span, "tickvals": ticks, "ticktext": [f"{t:g}" for t in ticks]}
        | {"showline": False, "showgrid": True, "ticks": "", "automargin": False},
        yaxis=bare | {"visible": False, "range": [int(heights.sum()), -1]},
        annotations=labels,
        shapes=[_RULE, _NO_DIFFERENCE],
        showlegend=False,
        hovermode="closest",
    )


def forest_blocks(
    rows: ForestRows, name: str, alt: str, *columns: str
) -> tuple[FigureBlock, FigureBlock]:
    """For paper, where a table follows, and for a slide, with some of the further columns."""
    paper, slide = (
        rows._replace(columns={n: rows.columns[n] for n in own}) for own in ((), columns)
    )
    return (
        FigureBlock(name, alt, lambda: forest_plot(paper, PAPER_WIDTH), PAGE_PIXELS),
        FigureBlock(name, alt, lambda: forest_plot(slide, SLIDE_WIDTH), 810),
    )


def forest_drawer(exact: ForestRows, rows: Callable[[Disclosure], ForestRows]) -> Drawer:
    """For a page, which has its own rows already, and for its download at FILE_WIDTH."""

    def draw(disclosure: Disclosure) -> Figure:
        if not (shown := exact if disclosure is EXACT else rows(disclosure)).sentences:
            raise disclosure.refusal()
        return forest_plot(shown)

    return draw


def _letters(cell: str) -> int:
    return len(cell) + cell.count("%")  # that sign is twice as wide


def _wrapped(sentence: str, letters: int) -> list[str]:
    """A number stays on one line with its unit."""
    joined = re.sub(r"(?<=\d) (?=h\b|days\b)|(?<=\bday) (?=\d)", "\u00a0", sentence)
    return textwrap.wrap(joined, letters)


def _heading(name: str) -> list[str]:
    return textwrap.wrap(name, 19, max_lines=3, placeholder=" …")


def _label(x: float, y: float, lines: Sequence[str]) -> Spec:
    text = "<br>".join(map(chart_text, lines))
    place = {"xref": "paper", "x": float(x), "xanchor": "left", "y": float(y), "borderpad": 0}
    return place | {"text": text, "align": "left", "showarrow": False, "font": {"size": 13}}


def _targets(span: Sequence[float], middles: np.ndarray) -> Spec:
    """Unseen points all along each row, since Plotly reports no clicks on words."""
    x, rows = np.meshgrid(np.logspace(span[0], span[1], 50), np.arange(len(middles)))
    points = {"x": x.ravel(), "y": middles[rows.ravel()], "customdata": rows.ravel().tolist()}
    return points | {"mode": "markers", "marker": {"color": "rgba(0,0,0,0)"}, "hoverinfo": "none"}


def _intervals(
    name: str,
    series: Sequence[RiskEstimate | None],
    places: np.ndarray,
    number: int,
    limits: tuple[float, float],
) -> Spec:
    figures = [(own.ratio, own.low, own.high) if own else (np.nan,) * 3 for own in series]
    (x, low, high), (symbol, _, colour) = np.clip(figures, *limits).T, _MARKS[number]
    bars = {"array": high - x, "arrayminus": x - low, "symmetric": False}
    return {
        "name": chart_text(name),
        "x": x,
        "y": places,
        "customdata": list(range(len(x))),
        "mode": "markers",
        "marker": {"symbol": symbol, "color": colour, "size": 8},
        "error_x": bars | {"color": colour, "width": 0, "thickness": 2},
        "hoverinfo": "none",
    }
