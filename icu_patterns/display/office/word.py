"""Blocks as a Word document, with real headings, tables and captions."""

import io
from collections.abc import Sequence
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor

from icu_patterns.display.blocks import Block, Cards, FigureBlock, References, TableBlock, Text
from icu_patterns.display.text import xml_text

from .fitting import ACCENT, FONT, INK, QUIET, cells_of, column_widths
from .package import saved

_WIDTH, _HEIGHT = Mm(174), Mm(225)  # of the text, and at most of a figure; both fit A4 and Letter
_CELL_SIZE = 8.5
_KEPT_ROWS = 25  # a table up to this long stays on one page
_STYLES = {"title": "Heading 1", "heading": "Heading 2", "finding": "Finding", "note": "Note"}
_STYLES |= {"paragraph": "Normal", "remark": "Quote"}
_LOOKS = {  # points of the type and of the space above it, colour, and whether it is a heading
    "Normal": (10, 0, INK, False),
    "Title": (22, 0, INK, True),
    "Heading 1": (15, 20, ACCENT, True),
    "Heading 2": (11, 14, INK, True),
    "Finding": (11, 2, INK, True),
    "Caption": (9, 8, INK, True),
    "Note": (8.5, 4, QUIET, False),
    "Quote": (10, 2, ACCENT, False),
    "Cell": (_CELL_SIZE, 2, INK, False),
    "List Bullet": (10, 0, INK, False),
    "List Number": (8.5, 0, QUIET, False),
    "Footer": (8, 0, QUIET, False),
}
_RULE = '<w:{} w:val="single" w:sz="{}" w:color="{}"/>'
_TABLE_STYLE = (
    f'<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="Results">'
    '<w:name w:val="Results"/><w:basedOn w:val="TableNormal"/><w:tblPr><w:tblBorders>'
    f"{_RULE.format('top', 8, INK)}{_RULE.format('bottom', 8, INK)}"
    f"{_RULE.format('insideH', 2, 'CCCCCC')}</w:tblBorders></w:tblPr></w:style>"
)


def word_file(
    title: str,
    opening: Sequence[str],
    summary: Sequence[str],
    blocks: Sequence[Block],
    synthetic: bool,
) -> bytes:
    document = _blank("Synthetic data: no real patients. " * synthetic)
    document.add_paragraph(title, "Title")
    for style, lines in (("Normal", opening), ("List Bullet", summary)):
        for line in lines:
            document.add_paragraph(xml_text(line), style)
    shown = [own for own in blocks if not isinstance(own, Text) or (own.text and not own.of_cards)]
    for before, block, after in zip([None, *shown], shown, [*shown[1:], None], strict=False):
        if isinstance(block, Text):
            paragraph = document.add_paragraph(xml_text(block.text), _STYLES[block.kind])
            # A heading and its lead stay with their table or figure.
            if before and before.kind in ("heading", "finding") and not isinstance(after, Text):
                paragraph.paragraph_format.keep_with_next = True
        elif isinstance(block, TableBlock | Cards):
            _add_table(document, block.table if isinstance(block, Cards) else block)
        elif isinstance(block, FigureBlock):
            _add_figure(document, block, synthetic)
        elif isinstance(block, References):
            for citation in block.citations:
                document.add_paragraph(citation, "List Number")
    return saved(document, document.part.package.rels, title)


def _blank(footer: str) -> Any:
    document: Any = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(18)
    page.footer_distance = Mm(9)
    for name, (size, above, colour, heads) in _LOOKS.items():
        if name not in document.styles:
            document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style = document.styles[name]
        style.element.get_or_add_rPr()._remove_rFonts()  # the theme's fonts would win over ours
        style.font.name, style.font.size, style.font.bold = FONT, Pt(size), heads
        style.font.color.rgb = RGBColor.from_string(colour)
        form = style.paragraph_format
        form.space_before, form.space_after = Pt(above), Pt(2 if name == "Cell" else 5)
        form.line_spacing, form.keep_with_next = 1.05, heads
    for language in document.styles.element.iter(qn("w:lang")):
        language.set(qn("w:val"), "en-GB")
    document.styles.element.append(parse_xml(_TABLE_STYLE))
    line = page.footer.paragraphs[0]
    line.text = f"{footer}Page "
    number = f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'
    line._p.append(parse_xml(number))
    return document


def _add_table(document: Any, block: TableBlock) -> None:
    if not block.rows:
        return
    if block.caption:
        document.add_paragraph(xml_text(block.caption), "Caption")
    cells = cells_of(block.rows)
    table = document.add_table(0, len(cells[0]), "Results")
    table.autofit = False
    for column, width in zip(
        table.columns, column_widths(cells, _CELL_SIZE, _WIDTH.pt), strict=True
    ):
        column.width = Pt(width)
    for at, line in enumerate(cells):
        row = table.add_row()
        for flag in ["cantSplit", *["tblHeader"] * (not at)]:
            row._tr.get_or_add_trPr().append(parse_xml(f"<w:{flag} {nsdecls('w')}/>"))
        for cell, text in zip(row.cells, line, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph._p.style = "Cell"  # by its id: looking a style up by name is slow
            paragraph.add_run(text).bold = not at or None
            paragraph.paragraph_format.keep_with_next = at + 1 < len(cells) <= _KEPT_ROWS or not at
    # Word joins two tables that touch.
    gap = document.add_paragraph().paragraph_format
    gap.space_after, gap.line_spacing = Pt(0), Pt(5)


def _add_figure(document: Any, block: FigureBlock, synthetic: bool) -> None:
    alt = xml_text(block.alt)
    document.add_paragraph(alt, "Caption")
    drawn = document.add_picture(io.BytesIO(block.picture("png", synthetic)), _WIDTH)
    if drawn.height > _HEIGHT:
        drawn.width, drawn.height = drawn.width * _HEIGHT // drawn.height, _HEIGHT
    drawn._inline.docPr.set("descr", alt)
