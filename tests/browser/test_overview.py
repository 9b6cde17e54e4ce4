"""The Overview in Chromium."""

import pytest
from playwright.sync_api import expect

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.study.cache import StudyData
from icu_patterns.study.courses.typical import typical_courses
from icu_patterns.study.settings import Settings


@pytest.fixture(scope="module")
def worst():
    return typical_courses(StudyData(demo_cohort()), Settings()).courses[-1]


def test_a_course_is_opened_and_kept_as_a_filter(visitor, worst):
    visitor.visit("overview")
    expect(visitor.finding).to_contain_text(f"the worst is “{worst.name}”")
    visitor.sees("Adjusted risk ratio")
    expect(visitor.page.get_by_role("link", name="Highest Q")).to_be_in_viewport()
    maps = visitor.page.locator("[class*=offered-overview-maps]")
    box = maps.bounding_box()
    maps.click(position={"x": 0.9 * box["width"], "y": box["height"] / 2})
    expect(visitor.finding).to_contain_text(f"{worst.name}: {worst.patients} patients")
    for view, text in (
        ("Table 1", f"This course (n = {worst.patients})"),
        ("Patients", "Each row is a patient"),
        ("Flow", "A ribbon is as thick"),
        ("Outcome", "At risk"),
    ):
        visitor.click(view)
        visitor.sees(text)

    visitor.click("Study only these patients")
    visitor.choose("Slot", "12 h")
    visitor.go("Data")
    visitor.sees(f"{worst.patients} of 363 patients")
    visitor.click("Filters")
    visitor.click("Remove this filter")
    expect(visitor.page.get_by_text("of 363 patients")).to_have_count(0)


def test_a_course_is_a_subgroup(visitor, worst):
    visitor.visit("what_if")
    visitor.click("Compare two subgroups")
    visitor.choose("Split the patients by", "Typical course")
    visitor.sees(f"The subgroups have {worst.patients} and {363 - worst.patients} patients.")
    visitor.click("Outcome over time")
    visitor.sees("At risk")


def test_courses_of_one_variable_show_without_an_outcome(visitor, tmp_path):
    levels = {"lactate": lambda p: 1 + 4 * (p % 2), "<b>ICP</b>": lambda p: 10 + p % 3}
    rows = [
        f"p{p},{12 * slot + 6},{name},{level(p)}"
        for p in range(30)
        for slot in range(4)
        for name, level in levels.items()
    ]
    (own := tmp_path / "ward.csv").write_text("\n".join(["patient,hours,variable,value", *rows]))
    visitor.visit("data")
    visitor.upload(own)
    visitor.go("Overview")
    expect(visitor.page.locator(".ytick").get_by_text("<b>ICP</b>")).to_be_visible()
    visitor.choose("Courses of", "Courses of lactate")
    expect(visitor.finding).to_contain_text("Of 2 typical courses of lactate, the commonest is")
    visitor.choose("Open a course", "Very high lactate throughout")
    expect(visitor.finding).to_have_text("Very high lactate throughout: 15 patients (50%).")
