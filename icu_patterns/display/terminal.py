"""Blocks as plain text. Rows are never wrapped, so that they can be searched and piped."""

from collections.abc import Iterator, Sequence

from icu_patterns.display.blocks import Block, Cards, TableBlock, Text
from icu_patterns.display.spreadsheets import Rows


def blocks_text(blocks: Sequence[Block], more: str) -> str:
    """`more` says how to see the rest of a list that was cut short."""
    return "\n\n".join(filter(None, (part for block in blocks for part in _parts(block, more))))


def printable(text: str) -> str:
    """A name from a file must not steer the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def _parts(block: Block, more: str) -> Iterator[str]:
    if isinstance(block, Text):
        yield printable(block.text)
    elif isinstance(block, Cards):
        yield from _parts(TableBlock("", block.rows(), block.total), more)
    elif isinstance(block, TableBlock):
        if block.rows:
            yield from (printable(block.caption), _aligned(block.rows))
        if (shown := len(block.rows)) < block.total:
            yield f"These are the first {shown:,} of {block.total:,}; {more}."


def _aligned(rows: Rows) -> str:
    lines = [list(rows[0]), *(row.values() for row in rows)]
    cells = [[printable(str(cell)) for cell in line] for line in lines]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in cells)
