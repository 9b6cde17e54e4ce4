"""What a workbook's XML says beyond its values: hidden rows, merged cells, unsaved formulas."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO
from xml.etree import ElementTree

Place = tuple[int, int]  # row and column, from 0

_HIDDEN = re.compile(rb'<(?:\w+:)?(row|col) ([^>]*)hidden="(?:1|true)"([^>]*)>')
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"')
_FORMULA = re.compile(
    rb'<c r="([A-Z]+)(\d+)"([^>]*)><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v>([^<]*)</v>|<v ?/>)?</c>'
)
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass
class SheetMarks:
    hidden_rows: int = 0
    hidden_columns: int = 0
    merged: list[tuple[Place, Place]] = field(default_factory=list)  # first and last cell
    unsaved: list[Place] = field(default_factory=list)  # formulas without their result


def column_number(letters: bytes) -> int:
    """From 1."""
    return sum((c - 64) * 26**at for at, c in enumerate(reversed(letters)))


def _place(letters: bytes, row: bytes) -> Place:
    return int(row) - 1, column_number(letters) - 1


def read_marks(data: bytes) -> dict[str, SheetMarks]:
    """By the sheet's name. Nothing for the binary formats, .xls and .xlsb."""
    if not data.startswith(b"PK"):
        return {}
    with zipfile.ZipFile(io.BytesIO(data)) as parts:
        if "content.xml" in parts.namelist():
            return _of_open_document(parts.read("content.xml"))
        paths = {name.lower(): name for name in parts.namelist()}
        if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= paths.keys():
            return {}
        book = parts.read(paths["xl/workbook.xml"])
        links = ElementTree.fromstring(parts.read(paths["xl/_rels/workbook.xml.rels"]))
        targets = {link.get("Id"): link.get("Target", "").lower() for link in links}
        marks = {}
        for sheet in ElementTree.fromstring(book).iterfind("{*}sheets/{*}sheet"):
            link = next((own for key, own in sheet.items() if key.endswith("}id")), None)
            path = paths.get("xl/" + targets.get(link, "").lstrip("/").removeprefix("xl/"))
            if path:
                with parts.open(path) as xml:
                    marks[sheet.get("name", "")] = _of_sheet(xml, b"fullCalcOnLoad" in book)
        return marks


def _pieces(xml: IO[bytes]) -> Iterator[bytes]:
    """Cut between rows, so that a large sheet is never held whole."""
    rest = b""
    while more := xml.read(2**18):
        piece, end, rest = (rest + more).rpartition(b"row>")
        yield piece + end
    yield rest


def _holds(piece: bytes, mark: bytes) -> bool:
    return mark[:1] in piece and mark in piece  # one rare byte is found far sooner


def _of_sheet(xml: IO[bytes], never_calculated: bool) -> SheetMarks:
    marks, zeros = SheetMarks(), []
    for piece in _pieces(xml):
        for kind, *others in _HIDDEN.findall(piece) if _holds(piece, b'hidden="') else ():
            span = [int(n) for n in re.findall(rb'm(?:in|ax)="(\d{1,5})"', b"".join(others))]
            marks.hidden_rows += kind == b"row"
            marks.hidden_columns += max(span) - min(span) + 1 if span else 0
        merged = _MERGED.findall(piece) if _holds(piece, b"mergeCell ") else []
        marks.merged += [(_place(*own[:2]), _place(*own[2:])) for own in merged]
        for letters, row, kind, result in (
            _FORMULA.findall(piece) if b"f" in piece and b"<f" in piece else ()
        ):
            if not result and b'"str"' not in kind:  # text may well be empty
                marks.unsaved.append(_place(letters, row))
            elif never_calculated and result == b"0":
                zeros.append(_place(letters, row))
            else:
                never_calculated = False
    # Some libraries write 0 for every result, and ask the spreadsheet to calculate on opening.
    marks.unsaved += zeros if never_calculated else []
    return marks


def _of_open_document(content: bytes) -> dict[str, SheetMarks]:
    if b"-spanned=" not in content and b"table:visibility=" not in content:
        return {}
    sheets, marks, row = {}, SheetMarks(), 0
    for _, node in ElementTree.iterparse(io.BytesIO(content)):
        is_hidden = node.get(f"{_TABLE}visibility", "visible") != "visible"
        if node.tag == f"{_TABLE}table":
            sheets[node.get(f"{_TABLE}name", "")], marks, row = marks, SheetMarks(), 0
        elif node.tag == f"{_TABLE}table-column":
            marks.hidden_columns += is_hidden * _count(node, "columns-repeated")
        elif node.tag == f"{_TABLE}table-row":
            marks.hidden_rows += is_hidden * _count(node, "rows-repeated")
            column = 0
            for cell in node:
                down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
                if down * across > 1:
                    marks.merged.append(((row, column), (row + down - 1, column + across - 1)))
                column += _count(cell, "columns-repeated")
            row += _count(node, "rows-repeated")
            node.clear()
    return sheets


def _count(node: ElementTree.Element, what: str) -> int:
    return int(node.get(f"{_TABLE}number-{what}", 1))
