"""Formats that are not read are refused by name, and SPMF's items keep theirs."""

import gzip

import pytest

from tests.readers.reading import read, readings, refusal, workbook
from tests.readers.test_saved_forms import zipped
from tests.shared_data import case

R_DATA = gzip.compress(b"X\n\0\0\0\3")


@pytest.mark.parametrize(
    ("name", "data", "says", "way_out"),
    [
        ("a.rds", R_DATA, "an R data file", "write.csv"),
        ("a.RData", R_DATA, "an R data file", "write.csv"),
        ("a.json", b'[{"patient": 1}]', "a JSON file", "From JSON"),
        ("a.json.gz", gzip.compress(b"[]"), "a JSON file", "From JSON"),
        ("a.txt", b'[\n  {\n  "patient": 1, "hours": 2}]', "a JSON file", "From JSON"),
        ("a.xml", b"<a/>", "an XML file", ".xlsx"),
        ("a.xls", b'<?xml version="1.0"?><Workbook/>', "an XML file", ".xlsx"),
        ("a.xls", b"<html><table></table></html>", "a web page", ".xlsx"),
        ("a.pdf", b"%PDF-1.7", "a PDF", "as CSV"),
        ("a.docx", zipped({"word/document.xml": ""}), "a Word document", "Copy its table"),
        ("a.accdb", b"\0\1\0\0Standard ACE DB", "an Access database", "External Data"),
        ("export", b"SQLite format 3\0", "an SQLite database", "as CSV"),
        ("a.numbers", zipped({"Index/Document.iwa": ""}), "Numbers", "Export To"),
        ("a.mat", b"MATLAB 5.0 MAT-file", "a MATLAB file", "writetable"),
        ("a.dat", b"\x89HDF\r\n\x1a\n\0", "an HDF5", "as CSV"),
        ("a.zip", zipped({"b.rds": R_DATA}), "an R data file", "write.csv"),
        ("a.csv", workbook(a=[[1]]), "a workbook", "right ending"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_format_is_refused_by_name(name, data, says, way_out):
    message = refusal({name: data})
    assert name in message and says in message and way_out in message
    assert "encoding" not in message


def test_other_files_in_an_archive_do_not_stop_its_tables():
    files = {"a.csv": "[patient],[hours],HR\n1,0,80\n1,2,90\n", "notes.pdf": "%PDF"}
    assert list(read({"a.zip": zipped(files)}).series) == ["heart_rate"]


def test_items_keep_their_names():
    cohort = read({"a.txt": case("named_items.txt").read_bytes()})
    assert list(cohort.series) == ["fever", "hypotension"]
    assert readings(cohort, "hypotension") == [("1", 1, 0), ("2", 1, 0), ("3", 0, 0)]


def test_thousands_of_names_come_before_the_first_sequence():
    lines = "".join(f"@ITEM={item}=laboratory test {item}=high\n" for item in range(3000))
    cohort = read({"a.txt": f"{lines}7 -1 2999 3000 -1 -2\n"})
    assert list(cohort.series) == ["laboratory test 7=high", "laboratory test 2999=high", "3000"]


def test_items_of_one_name_stay_apart():
    cohort = read({"a.spmf": "@ITEM=1=fever\n@ITEM=2=fever\n1 2 -1 -2\n"})
    assert list(cohort.series) == ["fever (item 1)", "fever (item 2)"]
