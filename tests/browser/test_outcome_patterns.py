import numpy as np
from playwright.sync_api import expect

from tests.readers.reading import text_of


def test_from_a_confirmed_pattern_to_a_patient(visitor):
    visitor.visit("outcome_patterns")
    expect(visitor.finding).to_contain_text("the risk of death")
    visitor.sees("lead a family")
    visitor.page.get_by_role("combobox", name="Status").click()
    visitor.page.get_by_role("option").filter(has_text="Confirmed (").click()
    visitor.settle()
    visitor.sees("Minimality removed")
    visitor.choose("Search", "urine low")
    cards = visitor.page.locator(".pattern")
    expect(cards.filter(has_not_text="urine low")).to_have_count(0)
    first = cards.first.inner_text()
    visitor.click("Open")
    expect(cards).to_have_text([first], use_inner_text=True)
    visitor.sees("The whole pattern")
    visitor.page.get_by_role("radio", name="Patients", exact=True).click()
    visitor.sees("Find a patient among")
    visitor.page.get_by_role("radio", name="Outcome", exact=True).click()
    visitor.sees("Adjusted ratios hold Age and Revised Baux score equal")
    visitor.choose("Compare with", "Everyone else, measured or not")
    visitor.sees("in this group")
    visitor.click("Close")
    expect(cards).to_have_count(10)


def test_candidates_show_at_once_and_confirmation_can_be_cancelled(visitor):
    visitor.load_set_a()
    visitor.choose("Discretization", "Entropy")
    visitor.link("Outcome patterns").click()
    visitor.sees("Shuffling outcomes")
    expect(visitor.finding).to_contain_text("not checked against chance")
    expect(visitor.page.locator(".pattern").first).to_contain_text("Not checked")
    visitor.click("Cancel")
    visitor.sees("Start again")
    expect(visitor.finding).to_contain_text("not checked against chance")


def test_the_search_follows_the_sidebar(visitor):
    visitor.visit("outcome_patterns")
    visitor.sees("Searched: 9 variables in slots of 8 h")
    visitor.choose("Slot", "1 day")
    visitor.page.get_by_role("button", name="Remove pH").click()
    visitor.sees("Searched: 8 variables in slots of 1 day")


def test_an_unconfirmed_pattern_is_worded_as_chance(visitor, tmp_path):
    noise = np.random.default_rng(0).normal(size=(80, 12, 4)).round(2)
    header = ["patient", "hours", *"abcd", "age", "died"]  # the ratio is adjusted for age
    rows = [[p, 4 * n, *noise[p, n], 30 + p * 7 % 50, int(p < 20)] for p, n in np.ndindex(80, 12)]
    (tmp_path / "noise.csv").write_text(text_of([header, *rows]))
    visitor.visit("data")
    visitor.upload(tmp_path / "noise.csv")
    visitor.go("Outcome patterns")
    expect(visitor.finding).to_contain_text("Nothing could be confirmed")
    visitor.click("Open")
    visitor.page.get_by_role("radio", name="Outcome", exact=True).click()
    visitor.settle()
    adjusted = visitor.page.get_by_test_id("stMarkdown").filter(has_text="in this group")
    expect(adjusted).to_be_visible()
    expect(adjusted).to_contain_text("could be chance")
    expect(adjusted).not_to_contain_text(" to ")  # no interval


def test_a_column_that_gives_the_outcome_away_can_be_left_out_and_taken_back(visitor, tmp_path):
    rows = [
        f"{p},{12 * n},{70 + p * (n + 3) % 50},{9 * (p < 12) + p * n % 5 / 7},{int(p < 12)}"
        for p in range(40)
        for n in range(4)
    ]
    (tmp_path / "leak.csv").write_text("\n".join(["patient,hours,HR,Marker,died", *rows]))
    visitor.visit("data")
    visitor.upload(tmp_path / "leak.csv")
    visitor.go("Outcome patterns")
    visitor.sees("Marker predicts the outcome almost perfectly")
    visitor.click("Leave it out")
    visitor.sees("Searched: 1 variable")
    visitor.click("Left out at your request: Marker. Undo")
    visitor.sees("Searched: 2 variables")


def test_one_patients_chart_cannot_be_downloaded_as_a_figure(visitor):
    camera = visitor.page.get_by_role("button", name="PNG")
    visitor.visit("patterns")
    visitor.click("Open")
    expect(camera.first).to_be_attached()
    visitor.click("Patients")
    visitor.sees("matches the pattern")
    expect(camera).to_have_count(0)
