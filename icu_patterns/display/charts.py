"""What the figures share."""

from collections.abc import Sequence
from html import unescape
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from icu_patterns.cohort.grid import UNIT_HOURS, Grid
from icu_patterns.cohort.model import Variable
from icu_patterns.display.colours import FAINT
from icu_patterns.display.text import chart_text
from icu_patterns.study.slotting import SlotTable
from icu_patterns.study.units import figures, whole_unit

if TYPE_CHECKING:
    from plotly.graph_objects import Figure
else:
    Figure = Any  # Plotly is slow to import, and most commands draw nothing

Spec = dict[str, Any]
PERCENT = ".1~%"  # for ticks: 20%, or 20.5% on a short axis


def figure(
    traces: Sequence[Spec],
    *,
    height: int,
    groups: ArrayLike = (),
    min_width: int = 0,
    **layout: Any,
) -> Figure:
    """`groups` are the sizes of the groups of people that can be read off it.

    On a screen with less room than `min_width`, it shrinks as a whole.
    """
    import plotly.graph_objects as go

    sizes = np.ravel(groups)
    smallest = int(sizes[sizes > 0].min()) if sizes.any() else None
    defaults = {
        "meta": {"smallest_group": smallest, "min_width": min_width},
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.02, "x": 0},
        "font": {"size": 13},
    }
    return go.Figure(list(traces), {**defaults, "height": height, **layout})


def specs_of(figure: Figure) -> tuple[list[Spec], Spec]:
    """The traces and the layout, less the theme."""
    layout = figure.layout.to_plotly_json()
    layout.pop("template", None)
    return [trace.to_plotly_json() for trace in figure.data], layout


def smallest_group(drawn: Figure) -> int | None:
    return (drawn.layout.meta or {}).get("smallest_group")


def point_rows(drawn: Figure) -> list[Spec]:
    """What pointing at each cell of a map, or each point of a line, tells on a page."""
    rows = []
    for trace in drawn.data:
        if trace.type == "heatmap":
            columns = {
                "Cell": np.ravel(trace.hovertext).tolist(),
                "Value": np.ravel(trace.text).tolist(),
            }
        else:
            columns = {"Series": [trace.name] * len(trace.x)}
            columns |= {"Point": list(trace.text)} if trace.text else {}
            for own, values in ((drawn.layout.xaxis, trace.x), (drawn.layout.yaxis, trace.y)):
                columns[own.title.text] = [float(f"{value:.3g}") for value in values]
        rows += [
            dict(zip(columns, map(_plain, row), strict=True))
            for row in zip(*columns.values(), strict=True)
        ]
    return rows


def _plain(value: object) -> object:
    return unescape(value.replace("<br>", " ")) if isinstance(value, str) else value


def axis(title: str, **options: Any) -> Spec:
    return {"title": {"text": chart_text(title)}, "automargin": True, "zeroline": False, **options}


def named_with_unit(variable: Variable) -> str:
    return f"{variable.label} ({variable.unit})" if variable.unit else variable.label


def middles(grid: Grid) -> np.ndarray:
    return (grid.edges[:-1] + grid.edges[1:]) / 2


def time_axis(grid: Grid, edges: np.ndarray | None = None) -> Spec:
    """For traces in the cohort's hours. The ticks are on the slots' edges, or on those given."""
    edges = grid.edges[:: -(-grid.slots // 8)] if edges is None else edges
    unit = whole_unit(grid.slot_hours, *(edges - grid.zero_hours))
    title = f"{unit.capitalize()} {'from the event' if grid.counts_back else 'into the stay'}"
    return axis(
        "Slot" if grid.preslotted else title,
        range=[grid.start_hours, grid.end_hours],
        tickvals=edges,
        ticktext=figures((edges - grid.zero_hours).round(9) / UNIT_HOURS[unit]),
        showgrid=False,
    )


def phase_marks(table: SlotTable) -> tuple[list[Spec], list[Spec]]:
    """The shapes and annotations that show the phases on a time axis."""
    start, end = table.grid.start_hours, table.grid.end_hours
    phases = [p for p in table.phases if p.start_hours < end and p.end_hours > start]
    edges = {hours for phase in phases for hours in (phase.start_hours, phase.end_hours)}
    line = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": FAINT, "width": 2}}
    label = {"yref": "paper", "y": 1, "xanchor": "left", "yanchor": "bottom", "showarrow": False}
    return (
        [{**line, "x0": x, "x1": x} for x in sorted(edges) if start < x < end],
        [{**label, "x": max(p.start_hours, start), "text": chart_text(p.name)} for p in phases],
    )
