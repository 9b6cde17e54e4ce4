"""A registrar's workbook, from the drop to the Compare page."""

import numpy as np
import pytest
import xlsxwriter
from playwright.sync_api import expect

HEADER = ["MRN", "Date/Time", "ph", "Urine (ml)", "S-Krea", "HR", "Temp", "CRP", "Comments"]


def write_workbook(path, first_day):
    rng = np.random.default_rng(0)
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Notes").write(0, 0, "Burns audit, typed on night shifts")
        chart, people = book.add_worksheet("Chart"), book.add_worksheet("Patients")
        chart.write(0, 0, "ICU observations")
        chart.write_row(2, 0, HEADER)
        people.write_row(0, 0, ["mrn", "Age", "Length of stay", "Outcome"])
        for patient in range(60):
            mrn, ill = f"{patient:03}", patient % 4 == 0
            outcome = "Expired" if ill else "Alive"
            people.write_row(
                patient + 1, 0, [mrn, 30 + patient or "> 89", 3 + patient % 9, outcome]
            )
            for step in range(4):
                row = [
                    mrn,
                    f"{first_day + step // 2:02}/03/2021 {8 + step % 2 * 12:02}:00",
                    f"{rng.normal(7.4 - 0.12 * ill, 0.04):.2f}".replace(".", ","),
                    "n/a" if rng.random() < 0.1 else int(rng.uniform(200, 1200)),
                    int(rng.uniform(60, 110) * (1 + ill)),
                    int(rng.normal(90 + 25 * ill, 10)),
                    round(rng.normal(99, 1.2), 1),
                    99999 if (patient, step) == (7, 1) else int(rng.uniform(5, 250)),
                    "seen by consultant" if step == 2 else "",
                ]
                chart.write_row(3 + patient * 5 + step, 0, row)
    return path


@pytest.fixture
def on_data_page(visitor):
    visitor.visit("data")
    return visitor


def test_a_guess_is_corrected_on_the_way_to_compare(on_data_page, tmp_path):
    visitor = on_data_page
    visitor.upload(write_workbook(tmp_path / "audit.xlsx", first_day=20))
    expect(visitor.finding).to_contain_text("60 patients")
    expect(visitor.finding).to_contain_text("died: 15")
    visitor.sees("Values that fit only °F were converted")

    visitor.choose("Correct a variable", "S-Krea")
    visitor.choose("Catalogue entry", "creatinine")
    visitor.sees("Values that fit only µmol/L were converted")
    visitor.click("Leave out the extremes")
    expect(visitor.page.get_by_text("lie far from the rest")).to_have_count(0)

    visitor.go("Compare")
    expect(visitor.finding).to_contain_text("highest Q")
    visitor.go("Data")
    visitor.sees("Check how your files were read")


def test_a_failed_load_keeps_the_cohort_and_can_be_settled(on_data_page, tmp_path):
    visitor = on_data_page
    demo = visitor.finding.inner_text()
    visitor.upload(write_workbook(tmp_path / "audit.xlsx", first_day=4))
    visitor.sees("could have the day or the month first")
    expect(visitor.finding).to_have_text(demo)

    visitor.choose("Date order", "day first (31/12)")
    expect(visitor.finding).to_contain_text("60 patients")


def test_outcomes_dropped_on_a_later_visit_join_the_readings(on_data_page, tmp_path):
    visitor, readings, outcomes = on_data_page, tmp_path / "readings.csv", tmp_path / "deaths.csv"
    readings.write_text("patient,hours,pH\n1,0,7.2\n1,12,7.3\n2,0,7.4\n2,12,7.4\n")
    outcomes.write_text("patient,died\n1,1\n2,0\n")
    visitor.upload(readings)
    expect(visitor.finding).to_contain_text("2 patients")
    visitor.go("Patterns")
    visitor.go("Data")
    visitor.upload(outcomes)
    expect(visitor.finding).to_contain_text("died: 1")


def test_a_question_is_answered_by_a_click_and_every_page_tells_what_was_lost(visitor, tmp_path):
    rows = ["id,age,day,HR", "1,50,1,80", "1,50,2,82", "1,80,1,99", "1,80,2,735", "2,60,,"]
    (path := tmp_path / "twice.csv").write_text("\n".join(rows))
    visitor.visit("data")
    visitor.upload(path)
    visitor.click("They are different people")
    expect(visitor.finding).to_contain_text("2 patients")
    visitor.click("Left out")
    visitor.sees("“735” in twice.csv, “HR”, patient “1/2”, hour 24")
    visitor.go("Patterns")
    visitor.sees("Lost in reading: 1 patient, 25% of heart rate.")


def test_a_problem_opens_the_panel_that_the_user_folded(on_data_page, tmp_path):
    visitor = on_data_page
    visitor.upload(write_workbook(tmp_path / "audit.xlsx", first_day=20))
    visitor.click("Check how your files were read")
    dates = visitor.page.get_by_role("combobox", name="Date order")
    expect(dates).to_have_count(0)
    visitor.upload(write_workbook(tmp_path / "audit.xlsx", first_day=4))
    expect(dates).to_be_visible()
