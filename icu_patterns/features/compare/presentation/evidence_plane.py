"""The E-versus-J scatter, and Q against support."""

import math
from collections.abc import Sequence

import numpy as np

from evaluation.evidence import quality
from evaluation.published import GUIL_2010
from icu_patterns.display.charts import PERCENT, Figure, Spec, axis, figure
from icu_patterns.display.colours import FAINT, SERIES, SYMBOLS, translucent
from icu_patterns.display.text import number
from icu_patterns.study.units import counted, percent
from mining.discretization import METHODS

from ..analysis.comparison import RankedBase
from ..analysis.robustness import Bootstrap
from .point_layout import labelled
from .ranking import base_name, interval, win_share

MethodBases = dict[int, RankedBase]  # one discretization's bases, by their place among all

_LEGEND_ROW = 20  # pixels


def method_style(method: str) -> tuple[str, str]:
    """A discretization's colour and symbol, the same in every figure."""
    place = [*METHODS, method].index(method)
    return SERIES[place], SYMBOLS[place]


def evidence_plane(
    bases: Sequence[RankedBase],
    *,
    sure: Bootstrap | None = None,
    published: bool = False,
    zoomed: bool = True,
    height: int = 420,
) -> Figure:
    """Each point's `customdata` is its place in `bases`."""
    lines = _lines({at: base for at, base in enumerate(bases) if base.evidence.patterns})
    traces = [_intervals(line, sure) for line in lines] if sure else []
    traces += [_published_line(method) for method in GUIL_2010] if published else []
    for line in lines:
        labels = {"text": [percent(b.support) for b in line.values()]}
        e, j = ([getattr(base.evidence, name) for base in line.values()] for name in "EJ")
        traces.append(_method_line(line, sure) | labels | {"x": e, "y": j})
    return plane(traces, zoomed=zoomed, height=height + _legend_room(len(lines) + published))


def plane_key(*, intervals: bool = False, published: bool = False) -> list[str]:
    """How to read `evidence_plane`."""
    key = [
        "Each point is a base, labelled with its support where there is room. The largest has the "
        "highest Q, and a hollow one on a solid line is not ranked. Dashed arcs join points of "
        "equal Q."
    ]
    if intervals:
        key.append("The crosses span the 95% intervals of E and J.")
    if published:
        key.append(
            "The dotted lines are Table 1 of Guil et al. (2010), as published: their patients "
            "are not these."
        )
    return key


def q_against_support(bases: Sequence[RankedBase]) -> Figure:
    """A curve per discretization through its ranked bases, with `customdata` as in the plane."""
    traces = [
        _method_line(line, None)
        | {"x": [b.support for b in line.values()], "y": [b.evidence.Q for b in line.values()]}
        for line in _lines({at: base for at, base in enumerate(bases) if base.rank})
    ]
    return figure(
        traces,
        height=360 + _legend_room(len(traces)),
        showlegend=True,
        xaxis=axis("Support", tickformat=PERCENT, range=_range(traces, "x")),
        yaxis=axis("Q", range=_range(traces, "y")),
    )


def _range(traces: Sequence[Spec], name: str) -> tuple[float, float]:
    values = [value for trace in traces for value in trace[name] if math.isfinite(value)] or [0.5]
    margin = 0.06 * (max(values) - min(values)) or 0.05
    return min(values) - margin, max(values) + margin


def _legend_room(entries: int) -> int:
    """Three entries fit in one row. More may stand only two abreast."""
    return _LEGEND_ROW * ((entries - 1) // 2) if entries > 3 else 0


def plane(traces: Sequence[Spec], *, zoomed: bool, height: int = 420) -> Figure:
    """Traces of (E, J) over arcs of equal Q, with the ideal corner or the way to it."""
    e, j = (
        [value for trace in traces for value in trace[name] if not math.isnan(value)] or [0.5]
        for name in "xy"
    )
    right, top = (
        1.12 * max(e) + 0.05,
        max(j) + (0.03 + 0.08 * (max(j) - min(j)) if zoomed else 0.08),
    )
    left, bottom = -0.04 * right, max(min(j) - 0.07, -0.04) if zoomed else -0.04
    arcs, labels = _arcs(right, max(bottom, 0), top)
    corner = {"x": 0, "y": bottom, "xanchor": "left", "yanchor": "bottom", "showarrow": False}
    corner |= {"text": "↓ to the ideal, E = J = 0"}
    if bottom <= 0:
        corner |= {"y": 0, "yanchor": "middle", "xshift": -8, "text": "★ the ideal, E = J = 0"}
    return figure(
        [*arcs, *labelled(traces, (left, right), (bottom, top))],
        height=height,
        showlegend=True,
        xaxis=axis("E: conflict between patterns", range=[left, right], showgrid=False),
        yaxis=axis("J: lack of specificity", range=[bottom, top], showgrid=False),
        annotations=[*labels, corner],
    )


def _lines(bases: MethodBases) -> list[MethodBases]:
    return [
        {at: base for at, base in bases.items() if base.banding == banding}
        for banding in dict.fromkeys(base.banding for base in bases.values())
    ]


def _method_line(line: MethodBases, sure: Bootstrap | None) -> Spec:
    bases = list(line.values())
    colour, symbol = method_style(bases[0].banding.method)
    return {
        "name": bases[0].label,
        "legendgroup": bases[0].banding.method,
        "mode": "lines+markers",
        "customdata": list(line),
        "hovertext": [_hover(base, sure) for base in bases],
        "hoverinfo": "text",
        "line": {"color": colour, "width": 1.5},
        "marker": {
            "symbol": [symbol if base.rank else f"{symbol}-open" for base in bases],
            "size": [17 if base.rank == 1 else 10 for base in bases],
            "color": colour,
            "opacity": 1,
            "line": {"width": 0},
        },
    }


def _hover(base: RankedBase, sure: Bootstrap | None) -> str:
    evidence = base.evidence
    lines = [
        f"<b>{base_name(base)}</b>: {counted(evidence.patterns, 'pattern')}",
        f"E {number(evidence.E)}, J {number(evidence.J)}, Q {number(evidence.Q)}",
    ]
    if sure:
        lines.append(
            f"Q {interval(sure.of(base).Q)} in resamples; wins {win_share(sure.of(base).wins)}"
        )
    return "<br>".join(lines + ["Too few patterns to rank"] * (base.rank is None))


def _intervals(line: MethodBases, sure: Bootstrap) -> Spec:
    """Lines and not error bars, since a resampled interval need not hold its point."""
    x, y = list[float](), list[float]()
    for base in line.values():
        e, j = base.evidence.E, base.evidence.J
        x += [*sure.of(base).E, math.nan, e, e, math.nan]
        y += [j, j, math.nan, *sure.of(base).J, math.nan]
    method = base.banding.method
    style = {"color": translucent(method_style(method)[0], 0.4), "width": 2}
    quiet = {"hoverinfo": "skip", "showlegend": False, "legendgroup": method}
    return {"x": x, "y": y, "mode": "lines", "line": style, **quiet}


def _published_line(method: str) -> Spec:
    colour, symbol = method_style(method)
    points = GUIL_2010[method]
    return {
        "name": "Published, other patients",
        "legendgroup": "published",
        "legendrank": 2000,
        "showlegend": method == next(iter(GUIL_2010)),
        "mode": "lines+markers",
        "x": [e for e, _ in points.values()],
        "y": [j for _, j in points.values()],
        "hovertext": [
            f"Published by Guil et al. (2010), on other patients<br>{METHODS[method].label} at "
            f"{percent(support)}: Q {quality(*point):.3f}"
            for support, point in points.items()
        ],
        "hoverinfo": "text",
        "line": {"color": colour, "width": 1, "dash": "dot"},
        "marker": {"symbol": f"{symbol}-open-dot", "size": 9, "color": colour},
    }


def _arcs(right: float, bottom: float, top: float) -> tuple[list[Spec], list[Spec]]:
    """Arcs at round values of Q, far enough apart for their labels."""
    arcs, labels = list[Spec](), list[Spec]()
    angles = np.linspace(0, math.pi / 2, 400)
    for q in (tenths / 10 for tenths in range(2, 31)):
        e, j = np.sin(angles) / q, np.cos(angles) / q
        inside = np.flatnonzero(
            (e < 0.94 * right) & (j > bottom + 0.16 * (top - bottom)) & (j < 0.98 * top)
        )
        if len(inside) < 2:
            continue
        x, y = e[inside[-1]], j[inside[-1]]
        if (
            labels
            and labels[-1]["x"] - x < 0.16 * right
            and labels[-1]["y"] - y < (top - bottom) / 9
        ):
            continue
        line = {"color": FAINT, "width": 1, "dash": "dash"}
        arcs.append({"x": e, "y": j, "line": line, "hoverinfo": "skip", "showlegend": False})
        font = {"size": 12}
        labels.append({"x": x, "y": y, "text": f"Q {q:g}", "showarrow": False, "font": font})
    return arcs, labels
