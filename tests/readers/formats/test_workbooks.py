"""What a workbook shows on screen, but does not store in the cell."""

import io
import zipfile
from datetime import date

import pytest
import xlsxwriter

from icu_patterns.errors import Severity
from tests.readers.reading import essence, hours, read, read_case, table, values, workbook
from tests.readers.test_older_workbooks import ods
from tests.readers.test_saved_forms import zipped


def edited(rows, edit, **options):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True} | options) as book:
        sheet = book.add_worksheet("Data")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        edit(sheet, book)
    return read({"a.xlsx": file.getvalue()})


def warnings(cohort):
    return " ".join(own.cause for own in cohort.notices if own.severity == Severity.WARNING)


def test_a_merged_cell_fills_all_its_rows():
    assert hours(read_case("merged_hours.xlsx"), "lactate") == [0, 6, 0, 6]
    assert values(read_case("merged_value.xlsx"), "mechanical_ventilation") == [1] * 6 + [0] * 3


def test_a_merged_volume_is_not_multiplied():
    def merge(sheet, book):
        for column, value in (("D", 900), ("E", 40)):
            sheet.merge_range(f"{column}4:{column}6", value, None)

    rows = [[], ["Ward 4"], ["patient", "hours", "HR", "Urine (mL)", "Fluids (mL/h)"]]
    cohort = edited(rows + [[1, hour, 80 + hour] for hour in (1, 2, 3)], merge)
    assert (values(cohort, "urine_output"), values(cohort, "fluid_intake")) == ([300] * 3, [40] * 3)


def test_a_cell_merged_sideways_fills_only_its_own_variable():
    header = ["patient", "Urine day 1", "Urine day 2", "HR day 1", "HR day 2"]
    cohort = edited(
        [header, [1, "", "", "", 80]], lambda sheet, _: sheet.merge_range("B2:D2", 100, None)
    )
    assert (values(cohort, "urine_output"), values(cohort, "heart_rate")) == ([50, 50], [80])


def test_merged_and_hidden_rows_of_an_open_document():
    rows = [["patient", "hours", "pH"], [1, 0, 7.3], [1, 6], [1, 12, 7.4]]
    with zipfile.ZipFile(io.BytesIO(ods(rows))) as plain:
        parts = {name: plain.read(name).decode() for name in plain.namelist()}
    xml = parts["content.xml"].replace('value="7.3"', 'value="7.3" table:number-rows-spanned="2"')
    hidden = '<table:table-row table:visibility="filter">'
    parts["content.xml"] = hidden.join(xml.rsplit("<table:table-row>", 1))
    cohort = read({"a.ods": zipped(parts)})
    assert values(cohort, "ph") == [7.3, 7.3, 7.4] and "hidden rows (1)" in warnings(cohort)


def test_hidden_rows_are_read_with_a_warning():
    cohort = read_case("hidden_rows.xlsx")
    assert len(cohort) == 3 and "hidden rows (3)" in warnings(cohort)


def test_hidden_columns_and_sheets():
    def hide(sheet, book):
        sheet.set_column("C:D", options={"hidden": True})
        book.add_worksheet("Old").hide()

    cohort = edited([["patient", "hours", "HR", "pH"], [1, 0, 80, 7.3], [1, 2, 90, 7.4]], hide)
    assert "hidden columns (2)" in warnings(cohort) and len(cohort.series) == 2
    assert [own.reason for own in cohort.ledger.tables] == ["", "a hidden sheet"]


def test_formulas_without_results_get_a_warning():
    assert "formulas under “MAP” (9 in all)" in warnings(read_case("formula_uncached.xlsx"))


@pytest.mark.parametrize(("results", "meant"), [((0, 0), None), ((0, -50), [0, -50])])
def test_a_zero_is_a_result_unless_no_formula_was_calculated(results, meant):
    def calculate(sheet, book):
        for row, result in enumerate(results, 1):
            sheet.write_formula(row, 3, "=100-150", None, result)

    cohort = edited([["patient", "hours", "HR", "BE"], [1, 1, 80], [1, 2, 90]], calculate)
    assert ("formulas" in warnings(cohort)) == (meant is None)
    assert ("base_excess" in cohort.series) == (meant is not None)


def test_hours_past_24_in_either_date_system():
    assert hours(read_case("elapsed_1904.xlsx"), "ph") == [0, 12, 24, 30, 48] * 2
    for is_1904 in (False, True):

        def times(sheet, book):
            sheet.write_column(1, 1, [0.5, 1.25, 40, 70], book.add_format({"num_format": "h:mm"}))

        cohort = edited([["patient", "time", "HR"], *[[1, "", 80]] * 4], times, date_1904=is_1904)
        assert hours(cohort, "heart_rate") == [12, 30, 960, 1680]


@pytest.mark.parametrize("header", ["Time", "Ora"])
@pytest.mark.parametrize("clocks", [("8.30", "14.00", "20.45"), ("8.00", "14.00", "20.00")])
def test_a_time_of_day_as_a_number_beside_a_date(header, clocks):
    top = ["patient", "Date", header, "HR"]
    book = workbook(a=[top, *([1, date(2024, 3, 13), float(at), 80] for at in clocks)])
    typed = table(",".join(top), [(1, "2024-03-13", at, 80) for at in clocks])
    assert essence(read({"a.xlsx": book})) == essence(read(typed))
    assert hours(read(typed), "heart_rate") == ([0, 5.5, 12.25] if "8.30" in clocks else [0, 6, 12])


def test_decimal_hours_and_visit_numbers_beside_a_date():
    decimals = table("patient,Date,Time,HR", [(1, "2024-03-13", at, 80) for at in (8.5, 9.75, 12)])
    assert hours(read(decimals), "heart_rate") == [0, 1.25, 3.5]
    visits = table("patient,Date,Time,HR", [(1, f"2024-03-1{at}", at, 80) for at in (1, 2, 3)])
    assert hours(read(visits), "heart_rate") == [0, 24, 48]


def test_a_number_in_brackets_gets_a_warning():
    cohort = read("patient,hours,Base excess\n1,0,(3.0)\n1,2,1.5\n")
    assert values(cohort, "base_excess") == [-3, 1.5]
    assert "“Base excess”: a number in brackets, such as (3.0)" in warnings(cohort)
