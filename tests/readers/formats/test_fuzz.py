"""Whatever a file holds, our parsers give a result or an InputError, and soon.

The runs are seeded. FUZZ_EXAMPLES=3000 makes them longer, and other than they were.
"""

import io
import json
import os
import re
import signal
import tomllib
import zipfile
from contextlib import contextmanager, suppress
from copy import deepcopy
from functools import cache
from pathlib import Path

import pyarrow as pa
import tomli_w
import xlsxwriter
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from icu_patterns.errors import InputError
from icu_patterns.features.study_file import read_saved
from icu_patterns.readers.formats.headers import find_header
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.layout.header_times import timed_headers
from icu_patterns.readers.parsing import dates, times
from icu_patterns.readers.parsing.cells import as_text, row_texts
from icu_patterns.readers.parsing.notation import Notation
from icu_patterns.readers.parsing.variable_mapping import guess_mapping
from tests.readers.reading import read, text_of, workbook
from tests.readers.test_saved_forms import zipped

FEATURES = Path(__file__).parents[2] / "features"
SECONDS_ALLOWED = 10  # of processor time, so a busy machine does not count
fuzz = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 50)),
    derandomize="FUZZ_EXAMPLES" not in os.environ,
    deadline=None,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)

PARTS = [
    *"0123456789.,:;-/+ ()[]<>%'\"=#_\n\tTZeh", "−", "²", "½", "٣", "１", "\0", "\x1e", "\xa0", "ß",
    "İ", "12", "31", "99", "2024", "0000", "9999", "1e308", "9" * 25, "24:00", "am", "pm", "Mar",
    "dic", "de", "Mon", "Day", "día", "week", "min", "visit", "mL", "µmol/L", "°C", "n/a", "yes",
]  # fmt: skip
SAMPLES = [
    "", "7.35", "1,234", "1.234,5", "<0.5", "(3.0)", "120/80", "88 µmol/L", "08:30", "8.30",
    "36:30", "Day 2", "2 days", "-6", "0-6", "2024-03-13",
    "13/03/2024 08:00", "03/13/24", "13. Dez 2024",
    "2024-03-13T08:00:00+01:00", "20240313", "45364.5", "1710316800", "died", "no", "pH",
]  # fmt: skip
HEADERS = [
    "patient", "stay id", "hours", "day", "date", "time", "admission", "discharge", "variable",
    "value", "unit", "pH", "Urine (mL)", "BP", "age", "sex", "died", "LOS", "drug", "start", "end",
    "pH day 1", "pH day 2", "Day 1", "Day 2", "2024-03-13", "2024-03-14", "DOB", "specimen", "",
]  # fmt: skip
scraps = st.lists(st.sampled_from(PARTS), max_size=7).map("".join)


@st.composite
def slips(draw, samples):
    """A real text with a part of it mistyped."""
    text = draw(st.sampled_from(samples))
    at = draw(st.integers(0, len(text)))
    return text[:at] + draw(scraps) + text[at + draw(st.integers(0, 3)) :]


def texts(samples):
    stuck_key = st.tuples(scraps, st.sampled_from(PARTS), scraps)
    long = stuck_key.map(lambda own: own[0] + own[1] * (5000 // len(own[1])) + own[2])
    return st.one_of(st.sampled_from(samples), slips(samples), scraps, st.text(max_size=6), long)


cells, headers = texts(SAMPLES), texts(HEADERS)
columns = st.lists(cells, min_size=1, max_size=5).map(lambda own: pa.array(own, pa.string()))


@contextmanager
def result_or_refusal():
    def stop(*_):
        raise AssertionError("it hangs")

    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_ALLOWED)
    try:
        with suppress(InputError):
            yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


@fuzz
@given(columns, st.sampled_from(["auto", "point", "comma"]), st.booleans())
def test_cells(column, decimal, semicolons):
    with result_or_refusal():
        found = Notation.of([column], decimal, semicolons).read(column, "here")
        assert len(found.number) == len(column) and float("inf") not in abs(found.number)


@fuzz
@given(columns, st.sampled_from(["auto", "day-first", "month-first", "year-first"]))
def test_times(column, order):
    for parse in (
        lambda: dates.Calendar(order).read(column, "here"),
        lambda: times.elapsed(column, "hours", Notation(), "here"),
        lambda: times.clock_times(column),
    ):
        with result_or_refusal():
            seconds = parse()
            assert len(seconds) == len(column) and float("inf") not in abs(seconds)


@fuzz
@given(st.lists(st.lists(headers | cells, max_size=5), max_size=4))
def test_headers(rows):
    with result_or_refusal():
        skipped, found = find_header(rows)
        assert skipped <= len(rows) and len(set(found)) == len(found)
        assert len(timed_headers(found)) <= len(list(map(guess_mapping, found)))


TABLES = [
    "patient,hours,variable,value,unit\n1,0,pH,7.3,\n1,6,Urine,80,mL\n2,0,pH,7.4,\n2,6,HR,90,",
    "MRN,Admitted,Date,Time,Urine,DOB,Died\n1,2021-03-13,13/03/2021,08:00,300,1950-01-01,no\n"
    "1,2021-03-13,14/03/2021,09:00,200,1950-01-01,no\n2,2021-03-13,13/03/2021,10:00,0,,yes",
    "id,age,LOS,pH_D1,pH_D2,BP day 1,BP day 2\n1,50,3,7.3,7.4,120/80,90/60\n2,60,2,7.1,,80/40,",
    "patient,drug,start,end\n1,heparin,0,5\n1,propofol,2,9\n2,heparin,1,3",
    "patient,variable,2024-03-13,2024-03-14\n1,pH,7.3,7.4\n1,HR,80,90",
]


@fuzz
@given(st.data())
def test_whole_tables(data):
    rows = [line.split(",") for line in data.draw(st.sampled_from(TABLES)).splitlines()]
    for _ in range(data.draw(st.integers(1, 3))):
        row, column = (data.draw(st.integers(0, len(own) - 1)) for own in (rows, rows[0]))
        rows[row][column] = data.draw((cells if row else headers) | slips([rows[row][column]]))
    saved = {"a.csv": lambda: text_of(rows), "a.txt": lambda: "\n".join(map(",".join, rows))}
    name, save = data.draw(st.sampled_from([*saved.items(), ("a.xlsx", lambda: workbook(a=rows))]))
    content = save()
    with result_or_refusal():
        assert len(read({name: content}))


TOKENS = ["1", "2", "-1", "-1", "-2\n", "-2\n", "<0>", "<3>", "<99999>", "\n@ITEM=1=", "\n#"]


@fuzz
@given(st.lists(st.sampled_from(TOKENS) | texts(TOKENS), max_size=10))
def test_spmf(tokens):
    with result_or_refusal():
        assert read({"a.spmf": " ".join([*tokens, "-2"])}).series


VALUES = st.sampled_from(
    [0, -1, 2**62, 10**400, 0.5, 1e308, float("inf"), float("nan"), True, "", "auto", "0.npy", [],
     [[]], [0], ["a", 1], {}, {"a": 1}, {"array": "1.npy"}, {"entries": [1]}]
) | scraps  # fmt: skip


def changed(data, tree):
    """With one value replaced or removed, anywhere in it."""
    node = tree = deepcopy(tree)
    while True:
        key = data.draw(st.sampled_from(list(node if isinstance(node, dict) else range(len(node)))))
        if not (isinstance(node[key], dict | list) and node[key] and data.draw(st.integers(0, 5))):
            break
        node = node[key]
    if data.draw(st.integers(0, 4)):
        node[key] = data.draw(VALUES)
    else:
        del node[key]
    return tree


def damaged(data, content):
    at = data.draw(st.integers(0, min(len(content), 200)) | st.integers(0, len(content)))
    rest = content[at + data.draw(st.sampled_from([0, 1, 4, len(content)])) :]
    return content[:at] + data.draw(st.binary(max_size=4) | scraps.map(str.encode)) + rest


def changed_settings(data, content):
    if not data.draw(st.integers(0, 3)):
        return damaged(data, content)
    return tomli_w.dumps(changed(data, tomllib.loads(content.decode()))).encode()


@fuzz
@given(st.data(), st.sampled_from(sorted(FEATURES.glob("format-*.toml"))))
def test_settings_files(data, file):
    content = changed_settings(data, file.read_bytes())
    with result_or_refusal():
        assert read_saved(Source.from_bytes("a.toml", content)).settings


@cache
def members(file):
    with zipfile.ZipFile(io.BytesIO(file.read_bytes())) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@fuzz
@given(st.data(), st.sampled_from(sorted(FEATURES.glob("saved/format-*.icustudy"))))
def test_study_files(data, file):
    parts = dict(members(file))
    name = data.draw(st.sampled_from(["study.json", "cohort/cohort.json", "cohort/0.npy", ""]))
    if name.endswith(".json") and data.draw(st.integers(0, 5)):
        parts[name] = json.dumps(changed(data, json.loads(parts[name])))
    elif name:
        parts[name] = damaged(data, parts[name])
    content = zipped(parts) if name else damaged(data, file.read_bytes())
    with result_or_refusal():
        assert read_saved(Source.from_bytes("a.icustudy", content)).settings


@cache
def marked_workbook():
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["patient", "hours", "HR", "Urine"], [1, 1, 80], [1, 2]]):
            sheet.write_row(number, 0, row)
        sheet.merge_range("D2:D3", 100, None)
        sheet.write_formula("C3", "=C2")
        sheet.set_row(2, options={"hidden": True})
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@fuzz
@given(st.data(), st.sampled_from(["worksheets/sheet1.xml", "workbook.xml", ""]))
def test_workbooks(data, name):
    parts = dict(marked_workbook())
    if name:
        xml = parts[f"xl/{name}"]
        at = data.draw(st.sampled_from([found.span(1) for found in re.finditer(b'="(.*?)"', xml)]))
        value = data.draw(slips([xml[slice(*at)].decode()]))
        parts[f"xl/{name}"] = xml[: at[0]] + value.encode() + xml[at[1] :]
    content = zipped(parts) if name else damaged(data, zipped(parts))
    with result_or_refusal():
        assert len(read({"a.xlsx": content}))


@fuzz
@given(st.lists(st.floats() | st.integers(-(10**14), 10**14).map(lambda n: n / 10**4)))
def test_numbers_are_written_alike_one_by_one_and_together(numbers):
    numbers += [0.0001, 80.0, 999_999_999.9999, 1e10]
    assert row_texts(pa.array(numbers, pa.float64())) == list(map(as_text, numbers))
