"""How much room text takes in Arial, since Word and PowerPoint do not say."""

import re

import numpy as np

from icu_patterns.display.spreadsheets import Rows, lines_of
from icu_patterns.display.text import xml_text

FONT, INK, QUIET, ACCENT = "Arial", "1A1A1A", "555555", "1B6F76"
PADDING = 12  # points, of both sides of a cell
_LEADING = 1.2
_SHORT = 20  # a column up to so many times as wide as its type is high holds figures, not sentences


def cells_of(rows: Rows) -> list[list[str]]:
    """The headings, and then each row."""
    return [[xml_text(str("" if own is None else own)) for own in line] for line in lines_of(rows)]


def text_width(text: str, size: float) -> float:
    """In points, and a little generous, so that it holds for bold too."""
    narrow, wide = (
        len(re.findall(own, text)) for own in (r"[ ,.:;()/ijlft]", r"[A-Z%mw\u2190-\uffff]")
    )
    return size * (0.58 * len(text) - 0.27 * narrow + 0.27 * wide)


def text_height(text: str, size: float, width: float) -> float:
    lines = 0
    for paragraph in text.split("\n"):
        lines, used = lines + 1, 0.0
        for word in paragraph.split(" "):
            if used and used + text_width(word, size) > width:
                lines, used = lines + 1, 0.0
            used += text_width(f"{word} ", size)
    return lines * size * _LEADING


def column_widths(cells: list[list[str]], size: float, room: float) -> list[float]:
    """Short figures stay on one line, and long sentences and headings wrap. They fill `room`."""

    def widest(pieces: list[str]) -> float:
        return PADDING + max((text_width(own, size) for own in pieces), default=0)

    columns = list(zip(*cells, strict=True))
    words = np.array([widest(" ".join(own).split()) for own in columns])
    body, whole = (
        np.maximum(words, [widest("\n".join(own[first:]).split("\n")) for own in columns])
        for first in (1, 0)
    )
    widths = np.zeros(len(columns))
    figures, short = np.where(body < _SHORT * size, body, 0), np.minimum(body, _SHORT * size)
    for wanted in (
        np.minimum(words, room / 3),
        np.minimum(body, 7 * size),
        figures,
        short,
        body,
        whole,
    ):
        more = np.maximum(wanted - widths, 0)
        widths += more * min(1, (room - widths.sum()) / (more.sum() or 1))
    return (widths * room / widths.sum()).tolist()
