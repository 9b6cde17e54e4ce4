"""Slides as a PowerPoint file: a headline each, over real tables and figures."""

import io
from collections.abc import Sequence
from typing import Any, NamedTuple

import pptx
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Pt

from icu_patterns.display.blocks import Cards, FigureBlock, Slide, TableBlock, Text
from icu_patterns.display.text import shortened, xml_text

from .fitting import ACCENT, FONT, INK, PADDING, QUIET, cells_of, column_widths, text_width
from .fitting import text_height as height_of
from .package import saved

_WIDTH, _HEIGHT, _MARGIN, _GAP = 960, 540, 40, 14  # points
_ROOM, _TOP, _BOTTOM = _WIDTH - 2 * _MARGIN, 108, 506
_COVER, _TITLE_ONLY = 0, 5  # layouts of the template
_PLAIN_TABLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"  # PowerPoint’s “No Style, No Grid”
_MAX_ZOOM = 1.5  # points per pixel of a figure
_MAX_REMARK = 400  # letters after a caption's first line; the speaker's notes have them all


class SlideArea(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def lengths(self) -> list[Pt]:
        return [Pt(own) for own in self]


def deck_file(
    title: str, opening: Sequence[str], slides: Sequence[Slide], synthetic: bool
) -> bytes:
    deck = _blank()
    cover = deck.slides.add_slide(deck.slide_layouts[_COVER])
    for shape, top in zip(cover.placeholders, (150, 280), strict=True):
        shape.left, shape.top, shape.width, shape.height = SlideArea(80, top, 800, 110).lengths
    _write(cover.shapes.title.text_frame, title, 40, ACCENT, bold=True)
    _write(cover.placeholders[1].text_frame, "\n".join(opening), 18, QUIET)
    for own in slides:
        slide = deck.slides.add_slide(deck.slide_layouts[_TITLE_ONLY])
        _fill(slide, own, synthetic)
        _add_footer(slide, len(deck.slides), "Synthetic data: no real patients   " * synthetic)
    return saved(deck, deck.part.package._rels, title)


def _blank() -> Any:
    """The template is 4:3, so its placeholders are stretched, and slides added later fit too."""
    deck: Any = pptx.Presentation()
    stretch = Pt(_WIDTH) / deck.slide_width
    deck.slide_width, deck.slide_height = Pt(_WIDTH), Pt(_HEIGHT)
    deck.element.sldSz.attrib.pop("type", None)
    for page in (deck.slide_master, *deck.slide_layouts):
        for shape in (own for own in page.placeholders if own.element.xfrm is not None):
            shape.left, shape.width = round(stretch * shape.left), round(stretch * shape.width)
    title = deck.slide_master.placeholders[0]
    title.left, title.top, title.width, title.height = SlideArea(_MARGIN, 18, _ROOM, 80).lengths
    return deck


def _fill(slide: Any, own: Slide, synthetic: bool) -> None:
    size = _largest(own.title, range(26, 13, -2), _ROOM, 80)
    _write(slide.shapes.title.text_frame, own.title, size, ACCENT, bold=True)
    slide.notes_slide.notes_text_frame.text = xml_text("\n".join([own.caption, *own.notes]).strip())
    bottom: float = _BOTTOM
    first, *rest = own.caption.split("\n")
    if caption := f"{first}\n{shortened(' '.join(rest), _MAX_REMARK)}".strip():
        size = _largest(caption, (16, 14, 13), _ROOM, 52)
        height = height_of(caption, size, _ROOM)
        _add_text(slide, SlideArea(_MARGIN, bottom - height, _ROOM, height), caption, size)
        bottom -= height + _GAP
    width = (_ROOM - 2 * _GAP * (len(own.blocks) - 1)) / max(len(own.blocks), 1)
    blocks = [block.table if isinstance(block, Cards) else block for block in own.blocks]
    tables = [block for block in blocks if isinstance(block, TableBlock) and block.rows]
    for at, block in enumerate(blocks):
        area = SlideArea(_MARGIN + at * (width + 2 * _GAP), _TOP, width, bottom - _TOP)
        if isinstance(block, FigureBlock):
            if own.blocks[1:] and all(isinstance(other, FigureBlock) for other in own.blocks):
                _add_text(slide, area._replace(height=34), shortened(block.alt, 130), 14)
                area = area._replace(top=area.top + 36, height=area.height - 36)
            _add_figure(slide, area, block, synthetic)
        elif isinstance(block, Text):
            size = _largest(block.text, range(22, 11, -2), width, 0.7 * area.height)
            for paragraph in _add_text(slide, area, block.text, size).paragraphs:
                paragraph.space_after = Pt(0.7 * size)
        elif block.rows:
            _add_table(slide, area, block, min(_table_size(area, table) for table in tables))


def _largest(text: str, sizes: Sequence[int], width: float, height: float) -> int:
    return next((own for own in sizes if height_of(text, own, width) <= height), sizes[-1])


def _write(frame: Any, text: str, size: float, colour: str = INK, *, bold: bool = False) -> None:
    frame.text, frame.word_wrap = xml_text(text), True
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    for paragraph in frame.paragraphs:
        paragraph.alignment = PP_ALIGN.LEFT
        # An empty cell would keep the template's larger type, and make its row taller.
        for run in paragraph.runs or [paragraph.add_run()]:
            run.text = run.text or " "
            run.font.name, run.font.size, run.font.bold = FONT, Pt(size), bold
            run.font.color.rgb = RGBColor.from_string(colour)


def _add_text(slide: Any, area: SlideArea, text: str, size: float, colour: str = INK) -> Any:
    frame = slide.shapes.add_textbox(*area.lengths).text_frame
    _write(frame, text, size, colour)
    return frame


def _add_footer(slide: Any, number: int, text: str) -> None:
    frame = _add_text(slide, SlideArea(_MARGIN, _HEIGHT - 24, _ROOM, 14), text, 10, QUIET)
    frame.paragraphs[0].alignment = PP_ALIGN.RIGHT
    field = (
        f'<a:fld {nsdecls("a")} id="{{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}}" type="slidenum">'
        f'<a:rPr sz="1000"><a:latin typeface="{FONT}"/></a:rPr><a:t>{number}</a:t></a:fld>'
    )
    frame.paragraphs[0]._p.append(parse_xml(field))


def _add_figure(slide: Any, area: SlideArea, block: FigureBlock, synthetic: bool) -> None:
    """Drawn anew in the area's shape, so that its words are as large as they can be."""
    zoom = min(area.height / block.figure.layout.height, _MAX_ZOOM)
    pixels = max(round(area.width / zoom), block.min_width)
    content = io.BytesIO(block.picture("png", synthetic, pixels))
    drawn = slide.shapes.add_picture(content, *area.lengths[:3])
    if (over := drawn.height / Pt(area.height)) > 1:
        drawn.width, drawn.height = round(drawn.width / over), Pt(area.height)
    drawn.left += (Pt(area.width) - drawn.width) // 2
    drawn.top += (Pt(area.height) - drawn.height) // 3
    drawn.element.nvPicPr.cNvPr.set("descr", xml_text(block.alt))


def _row_heights(cells: list[list[str]], widths: list[float], size: float) -> list[float]:
    return [
        0.6 * size
        + max(
            height_of(text, size, own - PADDING + 1) for text, own in zip(line, widths, strict=True)
        )
        for line in cells
    ]


def _table_size(area: SlideArea, block: TableBlock) -> int:
    """The largest type that fits."""
    cells = cells_of(block.rows)
    for size in (20, 18, 16, 15, 14, 13, 12)[2 * (area.width < _ROOM) :]:
        widths = column_widths(cells, size, area.width)
        heights = _row_heights(cells, widths, size)
        is_cramped = size > 14 and (heights[0] > 4 * size or _wraps_figures(cells, widths, size))
        if sum(heights) <= area.height and not is_cramped:
            break
    return size


def _add_table(slide: Any, area: SlideArea, block: TableBlock, size: int) -> None:
    """Rows that do not fit are left to the report."""
    cells = cells_of(block.rows)
    widths = column_widths(cells, size, area.width)
    heights = _row_heights(cells, widths, size)
    while sum(heights) > area.height - 18 * (len(heights) < len(cells)) and len(heights) > 2:
        heights.pop()
    if len(heights) < len(cells):
        rest = f"The first {len(heights) - 1} of {len(cells) - 1} rows. The report has them all."
        _add_text(slide, area._replace(top=area.top + sum(heights) + 4, height=14), rest, 11, QUIET)
    shape = slide.shapes.add_table(len(heights), len(widths), *area.lengths)
    table = shape.table
    shape.element.xpath(".//a:tableStyleId")[0].text, table.horz_banding = _PLAIN_TABLE, False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width)
    for at, (row, height) in enumerate(zip(table.rows, heights, strict=True)):
        row.height = Pt(height)
        for cell, text in zip(row.cells, cells[at], strict=True):
            _write(cell.text_frame, text, size, bold=not at)
            cell.margin_top = cell.margin_bottom = Pt(2)
            cell.margin_left = cell.margin_right = Pt(PADDING / 2 - 1)
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            cell._tc.find(qn("a:tcPr")).append(parse_xml(_rule_below(heads=not at)))


def _wraps_figures(cells: list[list[str]], widths: list[float], size: float) -> bool:
    return any(
        text[:1].isdigit()
        and text_width(max(text.split("\n"), key=len), size) > width - PADDING + 1
        for line in cells[1:]
        for text, width in zip(line, widths, strict=True)
    )


def _rule_below(*, heads: bool) -> str:
    colour = f'<a:solidFill><a:srgbClr val="{ACCENT if heads else "CCCCCC"}"/></a:solidFill>'
    return f'<a:lnB {nsdecls("a")} w="{Pt(1.5 if heads else 0.5)}">{colour}</a:lnB>'
