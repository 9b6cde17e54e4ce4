"""Workbooks that are not .xlsx. synthetic.xls holds the same rows as ROWS."""

import io
import zipfile
from datetime import datetime
from pathlib import Path

import pytest

from tests.readers.reading import read, readings, refusal

ROWS = [
    ["ID", "Date/Time", "pH", "Outcome"],
    ["007", datetime(2021, 3, 4, 8), 7.31, "Died"],
    ["007", datetime(2021, 3, 4, 14, 30), 7.2, "Died"],
    ["008", datetime(2021, 3, 5, 9), 7.4, "Alive"],
]


def ods_cell(cell):
    if isinstance(cell, str):
        return f'<table:table-cell office:value-type="string"><text:p>{cell}</text:p>'
    if isinstance(cell, datetime):
        return f'<table:table-cell office:value-type="date" office:date-value="{cell.isoformat()}">'
    return f'<table:table-cell office:value-type="float" office:value="{cell}">'


def ods(rows):
    lines = ("".join(f"{ods_cell(cell)}</table:table-cell>" for cell in row) for row in rows)
    body = "".join(f"<table:table-row>{line}</table:table-row>" for line in lines)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "manifest")
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as parts:
        parts.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        parts.writestr("META-INF/manifest.xml", f"<manifest:manifest {spaces}/>")
        parts.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Data">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


FILES = {"a.xls": Path(__file__).with_name("synthetic.xls").read_bytes(), "a.ods": ods(ROWS)}


@pytest.mark.parametrize("name", FILES)
def test_ids_dates_and_numbers_keep_their_types(name):
    cohort = read({name: FILES[name]})
    assert readings(cohort, "ph") == [("007", 0, 7.31), ("007", 6.5, 7.2), ("008", 0, 7.4)]
    assert cohort.outcomes[0].events.tolist() == [1, 0]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_a_truncated_workbook_is_refused(name, share):
    assert "damaged" in refusal({name: FILES[name][: int(len(FILES[name]) * share)]})
