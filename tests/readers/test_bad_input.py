"""Bad files get one clear message, and SPMF files are read as written."""

import gzip
import io
import random
import subprocess
import sys

import pytest
import xlsxwriter

from icu_patterns.errors import InputError
from icu_patterns.readers.formats import sources as limits
from tests.readers.reading import read, readings, refusal
from tests.readers.test_saved_forms import zipped

GOOD = "patient,hours,variable,value\n1,0,pH,7.3\n1,6,HR,80\n2,0,pH,7.4\n2,6,HR,90\n"
# How a workbook with a password starts: a compound file that holds an encrypted package.
LOCKED = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(1200) + "EncryptedPackage".encode("utf-16-le")


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ("", "is empty"),
        ("patient,hours,pH\n", "no rows"),
        (b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n1 0 obj", "is a PDF"),
        ({"data.xlsx": LOCKED}, "has a password"),
        ({"data.zip": zipped({"notes.md": "x"})}, "holds no data file"),
        (GOOD.replace("patient", "who"), "--patient-column"),
        (GOOD.replace("hours", "x"), "--time-column"),
        ("patient,hours,variable\n1,0,pH\n1,2,HR\n", "--value-column"),
        ("patient,hours,value\n1,0,7\n1,2,8\n", "--variable-column"),
        (GOOD + "2,7,pH,7,35\n", "has 5 cells"),
        (GOOD + '2,7,"pH,7.3\n2,8,pH,7.3\n2,9,pH,7.3\n', "never closed"),
        ("patient,hours,pH\n1,0,735\n", "outside the plausible range: 1"),
        ({"a.csv": GOOD, "b.csv": "patient,died\n8,1\n"}, "no id matches"),
        ({"a.spmf": "1 2 -1 -2\n1 -1 3"}, "line 2 does not end"),
        ({"a.spmf": "<2> 1 -1 <1> 3 -1 -2"}, "out of place"),
        ("patient,hours," + ",".join(map("v{}".format, range(5000))), "limit of 5,000 columns"),
        ({"data.csv.gz": gzip.compress(b"0" * 2**22)}, "million characters"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_clear_message(files, says):
    message = refusal(files)
    assert says in message
    assert any(name in message for name in (files if isinstance(files, dict) else ["data.csv"]))


def test_options_that_name_nothing():
    assert "has no column “MRN”" in refusal(GOOD, patient_column="MRN")
    assert "no encoding" in refusal(GOOD, encoding="klingon")
    assert "no “acid”" in refusal(GOOD, variables=[{"name": "pH", "entry": "acid"}])


def test_limits_of_archives(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILES", 2)
    assert "limit of 2 files" in refusal(
        {"a.zip": zipped(dict.fromkeys(("1.csv", "2.csv", "3.csv"), GOOD))}
    )
    archive = bytearray(zipped({"1.csv": GOOD, "2.csv": GOOD}))
    for entry in (archive.index(b"PK\1\2"), archive.rindex(b"PK\1\2")):
        archive[entry + 24 : entry + 28] = (3 * 2**30).to_bytes(4, "little")
    assert "limit of 4 GB" in refusal({"a.zip": bytes(archive)})


def test_a_stray_cell_far_away():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "patient")
        sheet.write("XFD1048576", "x")
    assert "XFD1048576" in refusal({"data.xlsx": file.getvalue()})


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_mangled_files_load_or_are_refused(seed):
    rng = random.Random(seed)
    wide = "MRN,Admitted,Date,Urine,Sex,Died\n" + "".join(
        f"{id_},2021-03-13,2021-03-1{day} 08:00,{day}00,F,{id_ % 2}\n"
        for id_ in (1, 2)
        for day in (3, 4)
    )
    junk = [
        "",
        " ",
        "n/a",
        "-1",
        "1e999",
        "99999999999999999999",
        "x",
        '"',
        "\n",
        "31/02/2021",
        "1:2",
    ]
    loaded = 0
    for _ in range(40):
        rows = [line.split(",") for line in rng.choice([GOOD, wide]).splitlines()]
        for _ in range(rng.randint(1, 4)):
            row = rng.choice(rows)
            row[rng.randrange(len(row))] = rng.choice(junk)
        try:
            loaded += bool(read("\n".join(map(",".join, rows))))
        except InputError as error:
            assert len(str(error)) < 500
    assert loaded


def test_spmf_plain_and_timed():
    plain = read({"a.txt": "@CONVERTED_FROM_TEXT\n10 2 -1 2 -1 -2\n-2\n2 2 -1 -2\n"})
    assert (len(plain), list(plain.series), plain.preslotted) == (3, ["2", "10"], True)
    assert readings(plain, "2") == [("1", 0, 0), ("1", 1, 0), ("3", 0, 0)]
    assert readings(read({"a.spmf": "<0> 1 -1 <3> 1 -1 -2\n"}), "1") == [("1", 0, 0), ("1", 3, 0)]


def test_spmf_needs_no_table_library():
    script = (
        "import sys; from icu_patterns.readers.loading import load, Source;"
        "load([Source.from_bytes('a.spmf', b'1 -1 -2')]);"
        "print({'pandas', 'pyarrow', 'duckdb'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
