"""A workbook to fill in, which loads without any setting."""

import io
from datetime import datetime, timedelta

import xlsxwriter

_HOW_TO = (
    "How to fill in this workbook",
    "Replace the rows of EXAMPLE-1 and EXAMPLE-2, which are synthetic, with your own.",
    "Readings: one row for each patient and time. Leave a cell empty if nothing was measured.",
    "Add or delete columns as you like. Write each unit in the header, in brackets.",
    "Give fluids and urine as the volume since the last entry, not as a running total.",
    "Patients: one row for each patient. Write yes or no under Died; leave it empty if unknown.",
    "Further columns there become fixed traits, as age is.",
    "Use study numbers, not names.",
)
_READINGS = (
    "Patient", "Date/Time", "Fluid intake (mL)", "Urine (mL)", "pH", "Bicarbonate (mmol/L)",
    "Base excess (mmol/L)", "Mean pressure (mmHg)", "Heart rate (bpm)", "Lactate (mmol/L)",
    "Creatinine (µmol/L)", "Temperature (°C)",
)  # fmt: skip
_COURSE = (
    (6, 2400, 150, 7.28, 18, -7, 64, 124, 4.2, 130, 35.8),
    (18, 3900, 380, 7.32, 20, -4, 71, 112, 2.9, 142, 36.9),
    (30, 2600, 620, 7.37, 23, -1, 78, 101, 1.8, 118, 37.6),
    (42, 1700, 840, 7.41, 25, 1, 83, 92, 1.2, 96, 37.9),
)
_PATIENTS = ("Patient", "Admission", "Discharge", "Age", "Sex", "Weight (kg)", "Died")


def template_workbook() -> bytes:
    start = datetime(2024, 1, 15, 8, 30)
    end = start + timedelta(days=9)
    sheets: dict[str, list[tuple]] = {
        "Readings": [
            _READINGS,
            *(
                (patient, start + timedelta(hours=hours), *row[1:])
                for patient, course in (("EXAMPLE-1", _COURSE), ("EXAMPLE-2", _COURSE[::-1]))
                for (hours, *_), row in zip(_COURSE, course, strict=True)
            ),
        ],
        "Patients": [
            _PATIENTS,
            ("EXAMPLE-1", start, end, 47, "female", 68, "no"),
            ("EXAMPLE-2", start, end, 71, "male", 82, "yes"),
        ],
        "How to": [(line,) for line in _HOW_TO],
    }
    file = io.BytesIO()
    dates = "yyyy-mm-dd hh:mm"
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_date_format": dates}) as book:
        bold, text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
        for name, (header, *rows) in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.set_column(0, 0, 14, text)  # as text, an id such as 007 keeps its zeros
            sheet.set_column(1, len(_READINGS), 21)
            sheet.freeze_panes(1, 0)
            sheet.write_row(0, 0, header, bold)
            for number, row in enumerate(rows, 1):
                sheet.write_row(number, 0, row)
    return file.getvalue()
