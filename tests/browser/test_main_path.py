"""From real files to patterns, a patient and the ranking."""

import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.driving import Visitor, dashboard
from tests.cli.running import run_json
from tests.shared_data import shared

APP = Path(__file__).resolve().parents[2] / "app.py"


def test_set_a_from_upload_to_the_highest_q(visitor):
    archive, outcomes = shared("physionet2012/set-a.tar.gz"), shared("physionet2012/Outcomes-a.txt")
    data = archive, "--outcomes", outcomes
    visitor.load_set_a()
    visitor.go("Patterns")
    visitor.sees("of 4,000 patients")
    visitor.choose("Discretization", "Mean ± SD")
    visitor.slide("Support", "30%")
    visitor.click("Hide normal states")
    visitor.click("“Or worse” states")
    maximal = run_json("mine", *data, "--discretization", "mean-sd", "--support", "30%")["maximal"]
    finding = f"{maximal:,} maximal patterns occur in at least 30% of 4,000 patients."
    visitor.sees(finding)
    expect(visitor.page.locator(".pattern")).to_have_count(10)

    visitor.go("Compare")
    visitor.sees(f"{run_json('compare', *data)['bases'][0]['Q']:.3f}")
    visitor.go("Patterns")
    visitor.sees(finding)


def test_a_deep_link_into_a_cold_server_started_with_streamlit_run(browser):
    command = (
        sys.executable,
        "-m",
        "streamlit",
        "run",
        APP,
        "--server.headless=true",
        "--server.port",
    )
    with dashboard(command=command) as address:
        visitor = Visitor(browser, address)
        visitor.visit("compare")
        expect(visitor.finding).to_contain_text("highest Q")
        visitor.sees("Synthetic data")
        assert visitor.outside_requests() == []
        visitor.page.context.close()


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_find_the_pattern_most_associated_with_death_and_open_a_patient(visitor, theme):
    visitor.page.emulate_media(color_scheme=theme)
    visitor.visit()
    expect(visitor.finding).to_contain_text("typical courses")
    visitor.click("All maximal patterns")
    visitor.choose("Sort", "Highest risk ratio")
    patterns = run_json("mine", "demo", "--abnormal-only", "--or-worse", "--support", "10%")[
        "patterns"
    ]
    worst = max(patterns, key=lambda pattern: pattern["risk_ratio"] or 0)
    expect(visitor.page.locator(".pattern").first).to_contain_text(worst["pattern"])
    visitor.click("Open")
    expect(visitor.finding).to_contain_text(f"{worst['patients']} patients show this pattern")
    expect(visitor.finding).to_contain_text("higher risk")
    visitor.click("Patients")
    visitor.sees("Outcome: ")
    visitor.sees("matches the pattern")
    visitor.click("Outcome")
    visitor.sees("Adjusted ratios hold Age and Revised Baux score equal")
    visitor.click("Close")
    expect(visitor.page.locator(".pattern").first).to_contain_text(worst["pattern"])


def test_search_short_list_risk_plot_and_a_pattern_built_by_hand(visitor):
    visitor.visit("patterns")
    cards = visitor.page.locator(".pattern")
    visitor.choose("Search", "pH low or worse")
    assert cards.count() and all("pH low" in text for text in cards.all_inner_texts())
    visitor.click("Short list")
    visitor.sees("differ from each other")
    visitor.click("Support and risk")
    visitor.page.locator(".scatterlayer .point").last.scroll_into_view_if_needed()
    visitor.page.locator(".scatterlayer .point").last.click(force=True)
    expect(visitor.finding).to_contain_text("show this pattern")
    visitor.click("Close")
    visitor.click("Build your own")
    visitor.choose("First", "pH low or worse")
    visitor.choose("Then", "urine low")
    expect(cards).to_contain_text("pH low or worse (under 7.33), then 1 day later urine low")


def test_bad_input_gets_a_message_and_the_cohort_stays(visitor, tmp_path):
    (tmp_path / "one.csv").write_text("patient,day,pH,**x**\n1,1,7.3,5\n1,2,7.4,5\n")
    (tmp_path / "empty.csv").touch()
    visitor.visit("data")
    visitor.upload(tmp_path / "one.csv")
    expect(visitor.finding).to_contain_text("1 patient,")
    visitor.upload(tmp_path / "empty.csv")
    visitor.sees("is empty")
    expect(visitor.finding).to_contain_text("1 patient,")
    visitor.go("Patterns")
    visitor.sees("Bands of **x**: left out")
    visitor.choose("Discretization", "Entropy")
    visitor.sees("Add an outcomes table")
    visitor.choose("Discretization", "Clinical ranges")
    for page in (
        "Overview",
        "Discretization",
        "Fuzzy patterns",
        "Outcome patterns",
        "Compare",
        "What if",
        "Report",
    ):
        visitor.go(page)
    visitor.go("Data")
    expect(visitor.finding).to_contain_text("1 patient,")


def test_files_in_the_data_folder_are_read_in_part(browser, tmp_path):
    rows = [f"{p},{hours},{7.3 + p / 100},{80 + p}" for p in range(8) for hours in (1, 20, 30, 47)]
    (tmp_path / "unit.csv").write_text("\n".join(["patient,hours,pH,HR", *rows]))
    with dashboard("--data-dir", str(tmp_path)) as address:
        visitor = Visitor(browser, address)
        visitor.visit("data")
        visitor.choose("Open files and folders", "unit.csv")
        visitor.page.get_by_label("Only these variables", exact=True).fill("pH")
        visitor.page.get_by_label("Only the first hours of each stay").fill("24")
        visitor.click("Open")
        expect(visitor.finding).to_contain_text("8 patients, with 16 readings of 1 variable")
        visitor.sees("The window is the first day")
        visitor.page.context.close()


def test_settings_dropped_in_with_the_data_are_used(visitor, tmp_path):
    (tmp_path / "unit.csv").write_text("patient,day,pH\n1,1,7.3\n1,2,7.4\n2,1,7.2\n2,2,7.3\n")
    (tmp_path / "saved.toml").write_text("format_version = 1\nsearch.support = 0.45")
    visitor.visit("data")
    visitor.upload(tmp_path / "unit.csv", tmp_path / "saved.toml")
    visitor.sees("Opened saved.toml")
    visitor.go("Patterns")
    visitor.sees("45% of 2 patients")
