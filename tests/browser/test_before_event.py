"""Before an event, in Chromium."""

import re

from playwright.sync_api import expect

from tests.browser.test_data import enter


def test_kidney_injury_is_defined_made_the_event_and_looked_back_from(visitor):
    visitor.load_set_a()
    visitor.click("Definitions")
    visitor.choose("Condition 1", "creatinine")
    visitor.choose("Test", "rises by")
    enter(visitor, "Value (mg/dL)", "0.3")
    visitor.page.get_by_role("textbox", name="Name").fill("kidney injury")
    visitor.click("Save the definition")
    visitor.click("See what precedes it")
    expect(visitor.finding).to_contain_text("cases of kidney injury", timeout=60_000)
    visitor.settle()
    visitor.sees("at risk of it at the same hour of their stay")
    visitor.sees("no finding only restates the event: creatinine")
    forest = visitor.page.locator(".js-plotly-plot").filter(has_text="Odds ratio")
    expect(forest).to_contain_text("urine")
    expect(forest).not_to_contain_text("reatinine")


def test_the_demo_has_a_result_that_can_be_replayed_and_saved(visitor):
    visitor.visit("before_event")
    expect(visitor.finding).to_contain_text("of the controls (odds ratio")
    expect(visitor.page.get_by_role("combobox", name="Window")).to_have_count(0)
    visitor.click("Replay it as an alarm")
    expect(visitor.finding).to_contain_text("As an alarm for KDIGO oliguria, this pattern")
    visitor.click("☆ Save")
    visitor.choose("Lead time", "6 h")
    visitor.sees("that end 6 h before KDIGO oliguria")
    visitor.go("Report")
    expect(visitor.page.get_by_role("textbox", name="Name")).to_have_value(
        re.compile("^An alarm for KDIGO")
    )
