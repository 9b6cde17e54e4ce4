"""The list of a pattern's patients, used as a clinician would."""

from playwright.sync_api import expect

IDS = ["<b>1</b>", *map(str, range(2, 21))]


def test_patients_are_sorted_found_and_opened(visitor, tmp_path):
    lines = [
        f"{id},{hours},7.3,{5 * number}\n" for number, id in enumerate(IDS, 1) for hours in (1, 23)
    ]
    lines += [f"{id},{hours},7.4,50\n" for id in range(100, 120) for hours in (1, 23)]
    (file := tmp_path / "ward.csv").write_text("patient,hours,pH,age\n" + "".join(lines))
    visitor.visit("data")
    visitor.upload(file)
    visitor.go("Patterns")
    visitor.click("Open")
    visitor.click("Patients")
    table = visitor.page.get_by_role("table", name="The patients who show the pattern")
    ids, opened = table.locator("td:first-child"), table.locator("[aria-current=true] button")

    visitor.click("Age")
    expect(ids).to_have_text(IDS[:8])
    visitor.sees("Patient <b>1</b>: pH low")
    visitor.click("Age")
    expect(ids).to_have_text(IDS[:-9:-1])

    table.get_by_role("button", name="17").press("Enter")
    visitor.sees("Patient 17: pH low")
    expect(opened).to_have_text("17")
    expect(opened).to_be_focused()

    box = visitor.page.get_by_role("searchbox", name="Find a patient among 20")
    box.fill("2")
    expect(ids).to_have_text(["2", "20", "12"])
    visitor.sees("Patient 2: pH low")
    place = box.bounding_box()
    box.fill("nobody")
    visitor.sees("None of them has an id with “nobody” in it.")
    visitor.settle()
    visitor.sees("Patient 2: pH low")
    assert box.bounding_box() == place
    box.fill("")
    visitor.sees("Patient 17: pH low")


def test_a_wide_list_stays_where_it_was_scrolled_to(visitor):
    visitor.visit("patterns")
    visitor.click("Open")
    visitor.click("Patients")
    visitor.page.add_style_tag(content=".rows table { min-width: 3000px }")
    heading = visitor.page.get_by_role("columnheader").last
    heading.get_by_role("button").click()
    expect(heading).to_have_attribute("aria-sort", "ascending")
    expect(heading).to_be_in_viewport()
