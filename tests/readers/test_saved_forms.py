"""One cohort, saved in every ordinary way, gives one result."""

import csv
import gzip
import io
import random
import tarfile
import zipfile
from datetime import datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load
from icu_patterns.readers.template import template_workbook
from tests.readers.reading import essence, read, readings, refusal, text_of, workbook

START = datetime(2021, 3, 12, 6, 30)
VARIABLES = ["pH", "Urine (mL)", "Base excess"]
COURSES = {
    f"{patient:03}": [
        (day, [round(7.2 + patient / 50 + day / 100, 2), 900 + 111 * patient + day, day - 2.5])
        for day in range(3)
    ]
    for patient in range(1, 7)
}


def facts(id_):
    return [40 + int(id_), "Expired" if int(id_) % 3 == 0 else "Alive"]


WIDE = [["Patient ID", "Date/Time", *VARIABLES, "Age", "Outcome"]] + [
    [id_, START + timedelta(days=day), *row, *facts(id_)]
    for id_, course in COURSES.items()
    for day, row in course
]
LONG = [["Patient ID", "Date/Time", "Variable", "Value", "Age", "Outcome"]] + [
    [*row[:2], name, value, *row[-2:]]
    for row in WIDE[1:]
    for name, value in zip(VARIABLES, row[2:], strict=False)
]
PATIENTS = [["Patient ID", "Age", "Outcome"]] + [[id_, *facts(id_)] for id_ in COURSES]


@pytest.fixture(scope="module")
def expected():
    cohort = read(text_of(WIDE))
    assert readings(cohort, "urine_output")[:2] == [("001", 24, 1012), ("001", 48, 1013)]
    assert cohort.outcomes[0].events.tolist() == [0, 0, 1, 0, 0, 1]
    return essence(cohort)


def each(kind, change):
    return lambda rows: (
        [rows[0]] + [[change(c) if type(c) is kind else c for c in row] for row in rows[1:]]
    )


def dated(form):
    return each(datetime, lambda date: date.strftime(form))


def with_commas(rows):
    return each(float, lambda number: str(number).replace(".", ","))(rows)


RETYPED = {
    "as it is": lambda rows: rows,
    "upper case": lambda rows: [[name.upper() for name in rows[0]], *rows[1:]],
    "underscores": lambda rows: [[name.replace(" ", "_") for name in rows[0]], *rows[1:]],
    "spaces": lambda rows: [[f" {cell} " for cell in row] for row in rows],
    "title": lambda rows: [["Burns audit"], ["Exported", "12/04/2021"], [], *rows],
    "empty rows": lambda rows: [*rows[:4], [], [""] * len(rows[0]), *rows[4:], []],
    "total row": lambda rows: [*rows, ["Total", *[""] * (len(rows[0]) - 2), 18]],
    "unsorted": lambda rows: [rows[0], *random.Random(0).sample(rows[1:], len(rows) - 1)],
    "columns reversed": lambda rows: [row[::-1] for row in rows],
    "decimal commas": with_commas,
    "thousands commas": lambda rows: each(int, "{:,}".format)(rows),
    "thousands points": lambda rows: each(int, lambda n: f"{n:,}".replace(",", "."))(
        with_commas(rows)
    ),
    "minus signs": each(float, lambda number: str(number).replace("-", "−")),
    "day first": dated("%d/%m/%Y %H:%M"),
    "month first": dated("%m/%d/%y %I:%M %p"),
    "dots": dated("%d.%m.%Y %H:%M:%S"),
    "month names": dated("%d %b %Y %H:%M"),
    "time zone": dated("%Y-%m-%dT%H:%M:%S+02:00"),
    "serial dates": each(
        datetime, lambda date: (date - datetime(1899, 12, 30)) / timedelta(days=1)
    ),
}


@pytest.mark.parametrize("rows", [WIDE, LONG], ids=["wide", "long"])
@pytest.mark.parametrize("change", RETYPED)
def test_retyped(rows, change, expected):
    rows = RETYPED[change](rows)
    for separator in ",;\t|":
        assert essence(read(text_of(rows, separator))) == expected
    # A workbook's true numbers do not show which decimal mark its typist uses.
    decimal = "point" if change == "thousands commas" else "auto"
    assert essence(read({"data.xlsx": workbook(Data=rows)}, decimal=decimal)) == expected


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return file.getvalue()


def tarred(files):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return file.getvalue()


def parquet(rows, **types):
    table = pa.table(dict(zip(rows[0], zip(*rows[1:], strict=True), strict=True)))
    table = table.cast(pa.schema((f.name, types.get(f.name, f.type)) for f in table.schema))
    file = io.BytesIO()
    pq.write_table(table, file)
    return file.getvalue()


def open_document(rows):
    def cell(value):
        if isinstance(value, datetime):
            date = value.isoformat()
            return f'<table:table-cell office:value-type="date" office:date-value="{date}"/>'
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string" office:string-value="{value}"/>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<table:table table:name="Data">{body}</table:table>',
        }
    )


def of_patient(id_):
    return [row[1:5] for row in WIDE if row[0] in (id_, "Patient ID")]


PER_PATIENT = {f"{id_}.csv": text_of(of_patient(id_)) for id_ in COURSES} | {
    "patients.csv": text_of(PATIENTS)
}
BY_DAY = [
    ["ID", *(f"D{day + 1} {name}" for day in range(3) for name in VARIABLES), "Age", "Outcome"]
] + [
    [id_, *(value for _, row in course for value in row), *facts(id_)]
    for id_, course in COURSES.items()
]
TWO_HEADER_ROWS = [
    ["", "Day 1", "", "", "Day 2", "", "", "Day 3"],
    ["ID", *VARIABLES * 3, "Age", "Outcome"],
    *BY_DAY[1:],
]
SAVED = {
    "byte-order mark": lambda: "\ufeff" + text_of(WIDE),
    "CRLF": lambda: text_of(WIDE, lineterminator="\r\n"),
    "all quoted": lambda: text_of(LONG, quoting=csv.QUOTE_ALL),
    "spare separators": lambda: text_of(WIDE[:1] + [[*row, ""] for row in WIDE[1:]]),
    "gzip": lambda: {"data.CSV.gz": gzip.compress(text_of(LONG).encode())},
    "OpenDocument": lambda: {"data.ods": open_document(WIDE)},
    "Parquet": lambda: {"data.parquet": parquet(LONG)},
    "Parquet, single precision": lambda: {"data.parquet": parquet(WIDE, pH=pa.float32())},
    "two months": lambda: {"a.csv": text_of(WIDE[:8]), "b.csv": text_of(WIDE[:1] + WIDE[8:], ";")},
    "joined": lambda: {
        "gases.csv": text_of([[*row[:3], row[4]] for row in WIDE]),
        "urine.csv": text_of([[*row[:2], row[3]] for row in WIDE]),
        "patients.xlsx": workbook(Sheet1=PATIENTS),
    },
    "a file per patient": lambda: PER_PATIENT,
    "zip": lambda: {
        "data.zip": zipped(PER_PATIENT | {"__MACOSX/._1.csv": "\0", "README.txt": "x"})
    },
    "tar": lambda: {"data.tar.gz": tarred({f"../{n}": text for n, text in PER_PATIENT.items()})},
    "a file per variable": lambda: (
        {
            f"{name}.csv": text_of(
                [["id", "date", "value"]] + [[*r[:2], r[3]] for r in LONG if r[2] == name]
            )
            for name in VARIABLES
        }
        | {"patients.csv": text_of(PATIENTS)}
    ),
    "a sheet per patient": lambda: {
        "data.xlsx": workbook(Patients=PATIENTS, **{id_: of_patient(id_) for id_ in COURSES})
    },
    "a sheet per day": lambda: {
        "data.xlsx": workbook(
            Notes=[["Typed by the registrar"]],
            Patients=PATIENTS,
            **{
                f"Day_{day + 1}": [["MRN", *VARIABLES]]
                + [[id_, *course[day][1]] for id_, course in COURSES.items()]
                for day in range(3)
            },
        )
    },
    "time in headers": lambda: text_of(BY_DAY),
    "days above names": lambda: {"data.xlsx": workbook(Data=TWO_HEADER_ROWS)},
    "a row of units": lambda: text_of(
        [[name.removesuffix(" (mL)") for name in WIDE[0]], ["", "", "", "mL", "mmol/L"], *WIDE[1:]]
    ),
    "id typed once": lambda: {
        "data.xlsx": workbook(
            Data=[WIDE[0]] + [[row[0] if row[1] == START else "", *row[1:]] for row in WIDE[1:]]
        )
    },
}


@pytest.mark.parametrize("form", SAVED)
def test_saved(form, expected):
    if form in ("a sheet per day", "time in headers", "days above names"):
        # A numbered day covers itself, whereas a volume at time zero covers nothing.
        urine = [(id_, 24 * day, row[1]) for id_ in COURSES for day, row in COURSES[id_]]
        expected = (expected[0], expected[1] | {"urine_output": urine}, *expected[2:])
    assert essence(read(SAVED[form]())) == expected


def test_a_folder_and_a_file_given_twice(tmp_path, expected):
    for name, text in PER_PATIENT.items():
        (tmp_path / name).write_text(text)
    assert essence(load([Source.from_path(tmp_path)] * 2)) == expected


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16"])
def test_other_encodings(encoding, expected):
    data = text_of([["Unité de soins"], *WIDE]).encode(encoding)
    assert essence(read(data)) == expected
    assert essence(read(data, encoding=encoding)) == expected


def test_the_template_loads_as_it_is():
    cohort = read({"template.xlsx": template_workbook()})
    assert (len(cohort.series), cohort.time_zero, cohort.left_out) == (10, "admission", ())
    assert cohort.outcomes[0].events.tolist() == [0, 1]
    assert set(cohort.traits) == {"age", "sex", "weight"}


def test_truncated_archives_are_refused():
    for name, data in {
        "data.tar.gz": tarred(PER_PATIENT),
        "data.tar": gzip.decompress(tarred(PER_PATIENT))[:4096],
        "data.zip": zipped(PER_PATIENT),
        "data.csv.gz": gzip.compress(text_of(LONG).encode()),
        "data.parquet": parquet(LONG),
        "data.xlsx": workbook(Data=WIDE),
    }.items():
        for share in (0.25, 0.5, 0.99):
            message = refusal({name: data[: int(len(data) * share)]})
            assert message.startswith(name)
            assert "again" in message
