"""A result is described once, in these blocks. Reports, notebooks and terminals draw them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from icu_patterns.display.charts import Figure
from icu_patterns.display.spreadsheets import Rows

PAGE_PIXELS = 680  # across A4 and US Letter


@dataclass(frozen=True)
class Text:
    text: str
    # A remark is the user's own.
    kind: Literal["paragraph", "note", "heading", "title", "finding", "remark"] = "paragraph"
    aside: bool = False  # only for a report: a figure's key, or what a command gives as notices
    of_cards: bool = False  # it explains their pictures, which Word and slides do not have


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
    on_paper: Callable[[], Rows] | None = None  # for Word and slides, if not a terminal's rows
    kind = "cards"

    @property
    def table(self) -> TableBlock:
        return TableBlock("", (self.on_paper or self.rows)(), self.total)


@dataclass(frozen=True)
class References:
    citations: Sequence[str]
    kind = "references"


@dataclass(frozen=True)
class FigureBlock:
    name: str  # of its file
    alt: str
    make: Callable[[], Figure]  # a terminal never asks
    min_width: int = 400  # pixels; a narrower slide shrinks it
    lists_points: bool = False  # the HTML report offers its numbers, as no table has them
    kind = "figure"

    @cached_property
    def figure(self) -> Figure:
        return self.make()

    def picture(self, form: Literal["svg", "png"], synthetic: bool, width: int = 0) -> bytes:
        """As wide as a page, unless told."""
        from icu_patterns.display.drawing.picture import picture

        return picture(self.figure, form, width or max(PAGE_PIXELS, self.min_width), synthetic)


@dataclass(frozen=True)
class Slide:
    """One finding for the deck. Nothing else draws it."""

    title: str
    blocks: Sequence[Text | TableBlock | Cards | FigureBlock]  # one, or two side by side
    caption: str = ""
    notes: Sequence[str] = ()  # for the speaker, if not all the text of its chapter
    kind = "slide"


Block = Text | TableBlock | Cards | References | FigureBlock | Slide


class Description(NamedTuple):
    finding: str
    blocks: Sequence[Block] = ()


def note(*sentences: str, aside: bool = False) -> Text:
    return Text(" ".join(filter(None, sentences)), "note", aside)


def without_columns(rows: Rows, *columns: str) -> Rows:
    return [{name: text for name, text in row.items() if name not in columns} for row in rows]
