import re

from playwright.sync_api import expect

from tests.cli.running import run_json


def enter_number(visitor, place, value):
    box = visitor.page.get_by_role("spinbutton").nth(place)
    box.fill(value)
    box.press("Enter")
    visitor.settle()


def patterns_of(*options):
    found = run_json("mine", "demo", "--abnormal-only", "--or-worse", "--support", "10%", *options)[
        "patterns"
    ]
    return {frozenset(tuple(event.values()) for event in pattern["events"]) for pattern in found}


def test_a_clinician_can_move_one_cut_and_tell_what_changed(visitor):
    before, after = patterns_of(), patterns_of("--cuts", "pH=7.25,7.3,7.49,7.59")
    visitor.visit("what_if")
    expect(visitor.finding).to_contain_text(f"This run of {len(before)} patterns is pinned")
    visitor.choose("Variable to cut", "pH")
    enter_number(visitor, 1, "7.3")
    expect(visitor.finding).to_contain_text(
        f"keeps {len(before & after)} of {len(before)} patterns, loses {len(before - after)} "
    )
    expect(visitor.finding).to_contain_text(f"and gains {len(after - before)}.")
    visitor.sees("Cut of pH: 7.33 → 7.3")
    expect(visitor.page.get_by_role("table", name="Lost patterns")).to_contain_text("pH low")
    visitor.click("Gained")
    visitor.sees(re.compile(f"{len(after - before)} patterns? gained"))

    enter_number(visitor, 1, "7.2")
    visitor.sees("Nothing was changed")
    visitor.sees("Cut of pH: 7.33 → 7.3")

    visitor.click("Back to the pinned run")
    expect(visitor.finding).to_contain_text(f"This run of {len(before)} patterns is pinned")


def test_a_pin_lasts_across_pages_and_can_be_moved(visitor):
    visitor.visit("what_if")
    visitor.go("Patterns")
    visitor.choose("Discretization", "Percentiles")
    visitor.go("What if")
    visitor.sees("Discretization: Clinical ranges → Percentiles")
    visitor.click("Pin this run instead")
    expect(visitor.finding).to_contain_text("is pinned")


def test_two_subgroups_open_on_burned_area_and_refuse_an_empty_one(visitor):
    visitor.visit("what_if")
    visitor.click("Compare two subgroups")
    expect(visitor.finding).to_contain_text("between Burned area ≥ 40% and Burned area < 40%")
    visitor.sees("Corrected p")
    enter_number(visitor, 0, "200")
    visitor.sees("No patient who lasted the window has Burned area ≥ 200%")
    visitor.choose("Split the patients by", "Inhalation injury")
    expect(visitor.finding).to_contain_text("Inhalation injury: yes and Inhalation injury: no")


def test_an_opened_pattern_is_shown_under_the_other_discretizations(visitor):
    visitor.visit("patterns")
    visitor.click("Open")
    visitor.click("Other discretizations")
    visitor.sees("of the 9 other discretizations")
    table = visitor.page.get_by_role("table", name="This pattern under each other discretization")
    expect(table.locator("tbody tr")).to_have_count(9)
