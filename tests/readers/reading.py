"""Making small files, and looking into cohorts."""

import csv
import io
from collections import Counter

import pytest
import xlsxwriter

from icu_patterns.errors import InputError
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load
from icu_patterns.readers.options import ReadOptions
from tests.shared_data import case


def text_of(rows, separator=",", **dialect):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return file.getvalue()


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(
        file, {"in_memory": True, "default_date_format": "d/m/yy h:mm"}
    ) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name.replace("_", " "))
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def sources(files):
    """From a CSV's text, or from the contents of several files by name."""
    files = files if isinstance(files, dict) else {"data.csv": files}
    return [
        Source.from_bytes(name, data.encode() if isinstance(data, str) else data)
        for name, data in files.items()
    ]


def read(files, **options):
    return accounted(load(sources(files), None, ReadOptions(**options)))


def read_case(name, **options):
    """One of the shared files with invented values."""
    return accounted(load([Source.from_path(case(name))], None, ReadOptions(**options)))


def accounted(cohort):
    kept = sum(len(series.value) for series in cohort.series.values())
    assert cohort.readings_read == kept + left_out(cohort).total()
    assert all(column.used >= 0 for column in cohort.ledger.columns)
    assert cohort.readings_read >= cohort.ledger.cells_of_readings > 0 or cohort.preslotted
    return cohort


def table(header, rows):
    return text_of([header.split(","), *rows])


def role(name, use):
    return [{"name": name, "role": use}]


def question(files, **options):
    with pytest.raises(InputError) as raised:
        read(files, **options)
    return raised.value


def refusal(files, **options):
    return str(question(files, **options))


def answered(files, label, **options):
    """The cohort after a click on this answer."""
    answers = {own.label: (cure, own) for cure, own in question(files, **options).notice.answers}
    return read(files, **dict(ReadOptions(**options).with_answer(*answers[label])))


def left_out(cohort):
    return sum((Counter({row.reason: row.readings}) for row in cohort.left_out), Counter())


def readings(cohort, name):
    series = cohort.series[name]
    rows = zip(series.patient, series.hours, series.value, strict=True)
    return [(cohort.ids[who], round(float(at), 6), round(float(x), 4)) for who, at, x in rows]


def values(cohort, name):
    return [value for _, _, value in readings(cohort, name)]


def hours(cohort, name):
    return [at for _, at, _ in readings(cohort, name)]


def essence(cohort):
    """What must not depend on how the files were saved."""
    return (
        cohort.ids,
        {name: readings(cohort, name) for name in cohort.series},
        [outcome.events.tolist() for outcome in cohort.outcomes],
        {name: trait.values.tolist() for name, trait in cohort.traits.items()},
    )
