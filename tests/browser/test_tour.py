"""The guided tour in Chromium."""

import re

from playwright.sync_api import expect

from icu_patterns.features.tour.presentation import STOPS
from tests.browser.watched import write_cohort


def test_the_tour_explains_the_numbers_on_screen_and_gives_the_cohort_back(visitor, tmp_path):
    own = tmp_path / "ward.csv"
    rows = [f"p{p},{12 * t},lactate,{1 + p * t % 5}" for p in range(9) for t in range(4)]
    own.write_text("\n".join(["patient,hours,variable,value", *rows]))
    visitor.visit("data")
    visitor.upload(own)
    expect(visitor.finding).to_contain_text("9 patients")
    visitor.choose("Discretization", "Percentiles")
    visitor.go("Patterns")
    before = visitor.finding.inner_text()

    panel, said = visitor.page.locator(".st-key-tour-panel"), []
    for at, stop in enumerate(STOPS):
        visitor.click("Next" if at else "Guided tour")
        expect(panel).to_contain_text(stop.title)
        expect(visitor.page).to_have_url(re.compile(rf"/{stop.page}\?study="))
        expect(visitor.page.get_by_text("ward.csv")).to_have_count(0)
        visitor.sees("Synthetic data: no real patients")
        said.append(panel.inner_text())
        if conflict := re.search(r"Here E is (\d\.\d+)", said[-1]):
            visitor.sees(f"has E {conflict[1]}")
    assert "Here E is" in said[3]
    expect(visitor.finding).to_contain_text(re.search(r"²\) = (\d\.\d+)", said[-1])[1])
    expect(visitor.page.locator(".xtitle").first).to_be_in_viewport(ratio=1)
    visitor.click("Back")
    expect(panel).to_contain_text(STOPS[-2].title)
    visitor.click("Next")
    visitor.click("Finish")

    expect(panel).to_have_count(0)
    visitor.go("Patterns")
    expect(visitor.finding).to_have_text(before)
    expect(visitor.page.get_by_role("combobox", name="Discretization")).to_have_value("Percentiles")


def test_what_is_saved_or_loaded_during_the_tour_outlasts_it(visitor, tmp_path):
    visitor.visit("data")
    visitor.click("Guided tour")
    visitor.go("Patterns")
    visitor.click("☆ Save")
    visitor.click("End the tour")
    visitor.sees("What you saved during the tour")
    visitor.click("Study")
    visitor.sees("363 patients, 1 saved finding")
    visitor.page.keyboard.press("Escape")

    visitor.click("Guided tour")
    visitor.go("Data")
    visitor.upload(write_cohort(tmp_path / "ward.csv", 60))
    visitor.click("Use the synthetic demo")
    expect(visitor.page.get_by_text("End the tour")).to_have_count(0)
