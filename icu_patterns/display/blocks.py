"""A result is described once, in these blocks. Reports, notebooks and terminals draw them."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from icu_patterns.display.charts import Figure
from icu_patterns.display.spreadsheets import Rows

_WIDTH = 680  # pixels; fits A4 and US Letter
_AXIS = {"gridcolor": "#e8e8e8", "linecolor": "#888888", "showline": True, "ticks": "outside"}
_FONT = {"family": "Arial, sans-serif", "color": "#1a1a1a"}
_ON_PAPER = {"font": _FONT, "xaxis": _AXIS, "yaxis": _AXIS}


@dataclass(frozen=True)
class Text:
    text: str
    kind: Literal["paragraph", "note", "heading", "title", "finding"] = "paragraph"
    aside: bool = False  # only for a report: a figure's key, or what a command gives as notices


@dataclass(frozen=True)
class TableBlock:
    caption: str
    rows: Rows
    total: int = 0  # of rows, where these are only the first
    kind = "table"


@dataclass(frozen=True)
class Cards:
    """A list that is drawn as HTML where it can be, and is otherwise a table."""

    html: Callable[[], Sequence[str]]  # with users' text escaped already
    rows: Callable[[], Rows]
    total: int = 0
    kind = "cards"


@dataclass(frozen=True)
class References:
    citations: Sequence[str]
    kind = "references"


@dataclass(frozen=True)
class FigureBlock:
    name: str  # of its file
    alt: str
    make: Callable[[], Figure]  # a terminal never asks
    kind = "figure"

    @cached_property
    def figure(self) -> Figure:
        return self.make()

    def for_paper(self, synthetic: bool) -> dict[str, Any]:
        """Plotly's data and layout, dark on white whatever the dashboard's theme."""
        spec = json.loads(self.figure.to_json())
        spec["layout"] |= {"template": {"layout": _ON_PAPER}, "width": _WIDTH}
        if synthetic:
            corner = {"x": 0.99, "y": 0.02, "xanchor": "right", "yanchor": "bottom"}
            spec["layout"]["title"] = corner | {"text": "Synthetic data", "font": {"size": 11}}
        return spec


Block = Text | TableBlock | Cards | References | FigureBlock


class Description(NamedTuple):
    finding: str
    blocks: Sequence[Block] = ()


def note(*sentences: str, aside: bool = False) -> Text:
    return Text(" ".join(filter(None, sentences)), "note", aside)


def without_columns(rows: Rows, *columns: str) -> Rows:
    return [{name: text for name, text in row.items() if name not in columns} for row in rows]
