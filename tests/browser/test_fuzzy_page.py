import re

from playwright.sync_api import expect

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.features.fuzzy.analysis.results import fuzzy_result
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Settings


def test_drilling_from_an_organ_system_down_to_a_patient(visitor):
    result = fuzzy_result(StudyData(demo_cohort()), Settings())
    systems, groups, variables = result.levels
    top = int(systems.maximal.base.weights.argmax())
    pattern, cards = systems.maximal.base[top], visitor.page.locator(".pattern")

    visitor.visit("fuzzy")
    expect(cards.first).to_contain_text(systems.maximal.sentence(top))
    visitor.click("Open")
    for lower, first_card in (groups, 1), (variables, 3):
        rows = result.mined.refining(pattern, systems.level, lower.level)
        strongest = rows[lower.large.base.weights[rows].argmax()]
        visitor.sees(f"{len(rows)} patterns of {lower.name} with at least")
        expect(cards.nth(first_card)).to_contain_text(lower.large.sentence(strongest))

    visitor.click("Open", nth=2)
    expect(cards).to_have_count(1)
    expect(cards).to_contain_text(variables.large.sentence(strongest))
    visitor.click("Patients")
    visitor.sees(f"Find a patient among {variables.large.matches(strongest).groups.shown.sum()}")
    visitor.sees(re.compile(r"Patient S.*Degree: \d+%"))
    visitor.click("Degrees")
    visitor.sees("weakest event")

    visitor.click("Close")
    visitor.sees("patterns of groups with at least")
    visitor.click("Close")
    expect(cards).to_have_count(10)


def test_the_further_controls_show_the_settings_and_change_only_their_own(visitor):
    visitor.visit("fuzzy")
    counts = visitor.page.get_by_text("maximal fuzzy patterns of")
    before = counts.inner_text()
    visitor.click("Rules")
    lift = re.search(r"lift [\d.]+", visitor.page.locator(".rule").first.inner_text())[0]
    visitor.click("Open")
    visitor.sees(lift)
    visitor.click("Close")
    for _ in range(2):
        visitor.click("More")
        expect(visitor.page.get_by_label("Hide normal states")).to_be_checked()
        visitor.page.keyboard.press("Escape")
        visitor.settle()
        visitor.click("Groups")
        expect(counts).to_have_text(before)
    visitor.click("More")
    visitor.click("Hide normal states")
    expect(counts).not_to_have_text(before)


def test_loading_and_editing_a_hierarchy(visitor, tmp_path):
    good, bad = tmp_path / "own.csv", tmp_path / "loop.csv"
    good.write_text("child,parent\npH,<b>gas</b> *x*\nHCO3,<b>gas</b> *x*\nurine,kidney\n")
    bad.write_text("child,parent\npH,a\na,b\nb,a\n")
    visitor.visit("fuzzy")
    before = visitor.finding.inner_text()
    visitor.click("Hierarchy")
    visitor.page.get_by_test_id("stFileUploader").scroll_into_view_if_needed()
    (misspelt := tmp_path / "misspelt.csv").write_text("child,parent\nurine outptu,kidney\n")
    (japanese := tmp_path / "japanese.csv").write_text("child,parent\nurine,腎、尿\n", "cp932")
    for file, words in (misspelt, "mean urine?"), (japanese, "CSV UTF-8"), (bad, "loop.csv, row 4"):
        visitor.upload(file)
        expect(visitor.page.get_by_text(words)).to_be_in_viewport()
    expect(visitor.finding).to_have_text(before)

    visitor.upload(good)
    visitor.sees("✓ <b>gas</b> *x*")
    grid, keyboard = visitor.page.get_by_test_id("stDataFrame"), visitor.page.keyboard

    def enter(x, row, text):
        place = {"x": x, "y": 16 + 33 * row}
        for act in grid.hover, grid.click:
            act(position=place)
            visitor.settle()
        keyboard.press("Enter")
        visitor.page.locator("textarea").fill(text)
        visitor.settle()
        keyboard.press("Tab")
        visitor.settle()

    visitor.add_row()
    enter(300, 4, "kidney")
    visitor.click("Use this hierarchy")
    visitor.sees("row 4 (child “”, parent “kidney”): the child has no name")
    enter(130, 4, "balance")
    visitor.click("Use this hierarchy")
    visitor.sees("✓ fluid balance")
    visitor.click("Use the default hierarchy")
    expect(visitor.finding).to_have_text(before)
