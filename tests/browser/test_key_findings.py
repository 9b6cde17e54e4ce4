from playwright.sync_api import expect

from tests.features.key_findings.cohorts import planted
from tests.readers.reading import text_of


def written(file, study):
    cohort, rows = study.cohort, [["patient", "hours", "variable", "value", "age", "died"]]
    age, died = cohort.traits["age"].values, cohort.outcomes[0].codes
    for name, own in cohort.series.items():
        readings = zip(own.patient, own.hours, own.value, strict=True)
        rows += [
            [patient, hours, name, value, age[patient], died[patient]]
            for patient, hours, value in readings
        ]
    file.write_text(text_of(rows))
    return file


def forest_says(visitor, text):
    expect(visitor.page.locator(".annotation-text").filter(has_text=text).first).to_be_visible()


def test_from_the_forest_plot_to_a_family_and_to_saved_findings_in_one_model(visitor):
    visitor.visit("overview")
    visitor.sees("beyond Age and Revised Baux score")
    visitor.choose("Adjust for", "Burned area")
    visitor.sees("beyond Age, Revised Baux score and Burned area")
    row = visitor.page.locator(".annotation-text").filter(has_text="Oliguria").first
    row.scroll_into_view_if_needed()
    row.click(force=True)
    expect(visitor.finding).to_contain_text("Oliguria, then later")
    visitor.click("☆ Save")
    visitor.click("Similar patterns")
    visitor.click("☆ Save")
    visitor.go("Report")
    for _ in range(2):
        box = visitor.page.get_by_role("combobox", name="Put saved findings together")
        box.click()
        box.fill("then later")  # the scroll to the box can close its list, and typing opens it
        visitor.page.get_by_role("option").filter(has_text=", then later").first.click()
        visitor.settle()
        visitor.page.keyboard.press("Escape")
    forest_says(visitor, "In one model")
    visitor.sees("hold Age, Revised Baux score and Burned area equal")


def test_a_second_cohort_that_lacks_a_variable_and_two_groups(visitor, tmp_path):
    visitor.visit("data")
    visitor.upload(written(tmp_path / "north.csv", planted()))
    expect(visitor.finding).to_contain_text("700 patients")
    visitor.go("Overview")
    visitor.click("In a second cohort")
    visitor.click("Test on a second cohort")
    box = visitor.page.get_by_test_id("stPopoverBody").locator("input[type=file]")
    box.set_input_files(written(tmp_path / "south.csv", planted(1, without=["gcs"])))
    visitor.sees("1 of 2 findings replicates in the second cohort; 1 is not measurable")
    visitor.click("Learn again on what both cohorts have")
    visitor.sees("In the second cohort: replicated")
    visitor.click("Left out at your request: GCS. Undo")
    forest_says(visitor, "not measurable")
    visitor.go("What if")
    visitor.click("Compare two subgroups")
    visitor.click("Key findings")
    forest_says(visitor, "Corrected p")
    forest_says(visitor, "Coma (GCS under 9)")
