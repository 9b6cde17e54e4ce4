"""What a report is made of. The file and the preview draw the same blocks."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import plotly.graph_objects as go

_WIDTH = 680  # pixels; fits A4 and US Letter
_AXIS = {"gridcolor": "#e8e8e8", "linecolor": "#888888", "showline": True, "ticks": "outside"}
_FONT = {"family": "Arial, sans-serif", "color": "#1a1a1a"}
_ON_PAPER = {"font": _FONT, "xaxis": _AXIS, "yaxis": _AXIS}


@dataclass(frozen=True)
class Text:
    text: str
    kind: Literal["paragraph", "note", "heading", "title", "finding"] = "paragraph"


@dataclass(frozen=True)
class TableBlock:
    caption: str
    rows: Sequence[Mapping[str, str]]
    kind = "table"


@dataclass(frozen=True)
class Cards:
    html: Sequence[str]  # with users' text escaped already
    kind = "cards"


@dataclass(frozen=True)
class References:
    citations: Sequence[str]
    kind = "references"


@dataclass(frozen=True)
class FigureBlock:
    name: str  # of its file
    alt: str
    figure: go.FigureBlock
    kind = "figure"

    def for_paper(self, synthetic: bool) -> dict[str, Any]:
        """Plotly's data and layout, dark on white whatever the dashboard's theme."""
        spec = json.loads(self.figure.to_json())
        spec["layout"] |= {"template": {"layout": _ON_PAPER}, "width": _WIDTH}
        if synthetic:
            corner = {"x": 0.99, "y": 0.02, "xanchor": "right", "yanchor": "bottom"}
            spec["layout"]["title"] = corner | {"text": "Synthetic data", "font": {"size": 11}}
        return spec


Block = Text | TableBlock | Cards | References | FigureBlock


@dataclass(frozen=True)
class ResultSection:
    title: str
    finding: str
    blocks: Sequence[Block]
    complete: bool = True  # False where it only says why it has no result

    @property
    def with_heading(self) -> list[Block]:
        return [Text(self.title, "title"), Text(self.finding, "finding"), *self.blocks]


def note(*sentences: str) -> Text:
    return Text(" ".join(filter(None, sentences)), "note")
