"""The steps of docs/tutorial.md, which a browser test follows and `renew` photographs."""

from pathlib import Path

from playwright.sync_api import expect

DOCS = Path(__file__).parents[2] / "docs"
NOTE = "These data are synthetic."


def follow(visitor, folder, picture=lambda name, height=720: None):
    """Downloads go to `folder`. Gives the words that were seen or clicked on the way."""
    page, words = visitor.page, []

    def click(label):
        words.append(label)
        visitor.click(label)

    def sees(text):
        words.append(text)
        visitor.sees(text)
        visitor.settle()

    def download(label, name):
        words.append(label)
        with page.expect_download() as started:
            page.get_by_role("button", name=label).locator("visible=true").click()
        started.value.save_as(folder / name)

    visitor.visit("data")
    visitor.upload(DOCS / "data/synthetic-unit.xlsx")
    sees("400 patients, with 13,600 readings of 4 variables")
    picture("data", 1200)
    click("This is right")
    click("Left out")
    sees("All 13,600 readings were kept")

    visitor.go("Overview")
    sees("58% died")
    sees("4.87 (3.32 to 7.13)")
    sees("+44 per 100")
    picture("overview", 552)
    visitor.choose("Open a course", "High lactate and later oliguria")
    picture("course", 760)
    click("☆ Save")
    click("Close")

    page.locator(".annotation-text").filter(has_text="High lactate (above").click(force=True)
    expect(visitor.finding).to_contain_text("High lactate")
    click("Outcome over time")
    picture("finding", 800)
    click("☆ Save")
    click("Close")

    click("In a second cohort")
    click("Test on a second cohort")
    box = page.get_by_test_id("stPopoverBody").locator("input[type=file]")
    box.set_input_files(DOCS / "data/synthetic-second-unit.xlsx")
    sees("Both findings replicate")
    picture("replication", 605)

    visitor.go("Risk score")
    sees("the AUROC is 0.79")
    picture("score", 600)

    visitor.go("Report")
    note = page.get_by_placeholder("Your note").first
    note.fill(NOTE)
    download("Slides", "slides.pptx")
    picture("report", 720)
    click("Save study")
    download("Save study with patient data", "study.icustudy")
    return words
