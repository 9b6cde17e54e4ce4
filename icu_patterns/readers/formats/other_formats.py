"""Formats that we know but do not read, each with the way to get its data out."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from icu_patterns.errors import InputError

START_BYTES = 1024


class _Format(NamedTuple):
    name: str
    suffixes: str
    start: bytes  # a pattern for its first bytes, where they tell
    way_out: str


_COPY = "Copy its table into a spreadsheet, and save that as Excel or CSV"
_EXPORT = "Export the table as CSV from the program that made it"
_UNPACK = "Unpack it, and give the files or a zip archive of them"
_AS_CSV = "Export each table that you need as CSV"
_FORMATS = (
    _Format("an R data file", ".rds .rda .rdata", rb"RD[XAB][23]\n|X\n\0\0\0[\2\3]",
            'In R, save the table with write.csv(data, "data.csv", row.names = FALSE)'),
    _Format("a JSON file", ".json .jsonl .ndjson", rb'\s*(\{\s*"|\[\s*[\[{]\s*["\d])',
            "In Excel, open it with Data > Get Data > From JSON, and save it as a workbook"),
    _Format("a web page (HTML)", ".html .htm .mht .mhtml",
            rb"(?i)\s*(<(!doctype html|html|table|meta|style)\b|mime-version:)",
            "Open it in Excel, and save it as an Excel workbook (.xlsx)"),
    _Format("an XML file", ".xml", rb"\s*<\?xml",
            "Open it in Excel, and save it as an Excel workbook (.xlsx)"),
    _Format("a PDF", ".pdf", rb"%PDF", _EXPORT),
    _Format("a Word document", ".doc .docx .docm .rtf .odt", rb"\{\\rtf", _COPY),
    _Format("a presentation", ".ppt .pptx .odp .key", b"", _COPY),
    _Format("an Access database", ".mdb .accdb", rb"....Standard (Jet|ACE) DB",
            "In Access, export each table with External Data > Excel"),
    _Format("an SQLite database", ".sqlite .sqlite3", rb"SQLite format 3",
            f"{_AS_CSV}, for instance with DB Browser for SQLite"),
    _Format("a DuckDB database", ".duckdb", rb".{8}DUCK[\0-\x7f]\0", f"{_AS_CSV} or Parquet"),
    _Format("a database", ".db .sql .bak .fmp12 .odb", b"", _AS_CSV),
    _Format("a dBase table", ".dbf", b"", "Open it in Excel, and save it as a workbook"),
    _Format("an Apple Numbers file", ".numbers", b"", "In Numbers, use File > Export To > Excel"),
    _Format("a link to a Google Sheet", ".gsheet", b"",
            "In Google Sheets, use File > Download > Microsoft Excel"),
    _Format("a MATLAB file", ".mat", rb"MATLAB \d\.\d MAT",
            'In MATLAB, save the table with writetable(data, "data.csv")'),
    _Format("an HDF5 or NetCDF file", ".h5 .hdf5 .hdf .nc", rb"\x89HDF\r\n|CDF[\1\2]", _EXPORT),
    _Format("an Arrow or Feather file", ".arrow .feather", rb"ARROW1\0", "Save it as Parquet"),
    _Format("a Python data file", ".pkl .pickle .npy .npz", rb"\x93NUMPY|\x80[\4\5]\x95",
            'In Python, save the table with data.to_csv("data.csv")'),
    _Format("a JMP, Minitab or Prism file", ".jmp .mtw .mwx .mpx .pzf .pzfx .prism", b"", _EXPORT),
    _Format("a jamovi or JASP file", ".omv .jasp", b"", _EXPORT),
    _Format("SPSS output, without the data", ".spv .spo", b"", "Give the data file (.sav)"),
    _Format("a SAS CPORT file", ".cpt .stc", rb"\*\*COMPRESSED\*\* ",
            "In SAS, unpack it with PROC CIMPORT, and give the .sas7bdat files"),
    _Format("a script", ".sps .do .sas .r .py", b"", "Give the data file that it reads"),
    _Format("a file of HL7 messages", ".hl7", rb"[MF][SH][HS]\|\^~",
            "Ask for an export with one row per reading, as CSV"),
    _Format("a recording of waveforms", ".edf .hea .vital", b"", "Export its numbers as CSV"),
    _Format("a picture", ".png .jpg .jpeg .gif .tif .tiff .heic .dcm", rb"\x89PNG|\xff\xd8\xff",
            "Give the spreadsheet that it shows"),
    _Format("a kind of archive", ".7z .rar .zst .bz2 .xz", rb"7z\xbc\xaf|Rar!\x1a", _UNPACK),
)  # fmt: skip
# Those that we do read, but only under their own ending.
_MISNAMED = {
    rb"PK\x03\x04": "a workbook or a zip archive",
    rb"\xd0\xcf\x11\xe0": "an Excel workbook (.xls) or another Office file",
    rb"\x1f\x8b": "a gzip archive (.gz)",
    rb"PAR1\x15": "a Parquet file (.parquet)",
    rb"\$FL[23]@": "an SPSS file (.sav)",
    rb"<stata_dta>": "a Stata file (.dta)",
    rb"\0{12}\xc2\xea\x81\x60": "a SAS file (.sas7bdat)",
    rb"HEADER RECORD\*{7}": "a SAS transport file (.xpt)",
}


def refuse_by_name(names: Iterable[str]) -> None:
    for name in names:
        for known in _FORMATS:
            if name.lower().removesuffix(".gz").endswith(tuple(known.suffixes.split())):
                raise _refusal(name, known)


def refuse_by_content(name: str, start: bytes) -> None:
    start = start.removeprefix(b"\xef\xbb\xbf")
    for known in _FORMATS:
        if known.start and re.match(known.start, start, re.DOTALL):
            raise _refusal(name, known)


def refuse_misnamed(name: str, start: bytes) -> None:
    for pattern, kind in _MISNAMED.items():
        if re.match(pattern, start):
            raise InputError(f"{name} is {kind}, not text. Give its name the right ending.")


def _refusal(name: str, known: _Format) -> InputError:
    return InputError(f"{name} is {known.name}, which this program cannot read. {known.way_out}.")
