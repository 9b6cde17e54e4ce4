from pathlib import Path

from playwright.sync_api import expect

from tests.features.outcome_patterns.cohorts import written


def test_a_card_is_changed_item_by_item_and_printed(visitor):
    card = visitor.page.locator(".score-card")
    visitor.visit("score")
    expect(visitor.finding).to_contain_text("On a score of 6 items, the rate of death rises")
    expect(card).to_contain_text("For research only")
    expect(card).to_contain_text("ase excess")
    visitor.choose("Most items", "4")
    visitor.click("Ban or force an item")
    visitor.choose("Never on the card", "Base excess")
    expect(card).not_to_contain_text("ase excess")
    visitor.choose("An item of your own", "Burned area (%)")
    visitor.page.get_by_role("spinbutton", name="this value").fill("42")
    visitor.click("Add it")
    expect(card).to_contain_text("Burned area 42% or more")
    expect(card.locator(".items tbody tr")).to_have_count(4)
    visitor.page.keyboard.press("Escape")
    visitor.sees("1 banned, 1 forced")
    visitor.page.get_by_text("to the last values").wait_for()
    with visitor.page.expect_download() as download:
        visitor.click("Card to print")
    printed = Path(download.value.path()).read_text("utf-8")
    assert "Burned area 42% or more" in printed and "Synthetic data" in printed
    visitor.click("Undo")
    expect(card).not_to_contain_text("Burned area 42%")


def test_a_second_cohort_replaces_cross_validation_until_it_is_removed(visitor, tmp_path):
    visitor.visit("data")
    visitor.upload(*written(tmp_path, "p", 200, 0))
    expect(visitor.finding).to_contain_text("200 patients")
    visitor.visit("score")
    visitor.sees("Cross-validated in 200 patients")
    visitor.click("Test on a second cohort")
    readings, outcomes = written(tmp_path, "q", 120, 7)
    visitor.upload(readings)
    visitor.sees("Second cohort. These data have no outcome")
    expect(visitor.page.locator(".score-card")).to_be_visible()
    visitor.click("Second cohort: 120 patients")
    visitor.upload(outcomes)
    visitor.sees("In a second cohort of 120 patients")
    visitor.click("Second cohort: 120 patients")
    visitor.click("Remove it")
    visitor.sees("Cross-validated in 200 patients")
