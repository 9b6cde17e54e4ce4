"""The Data page in Chromium."""

from playwright.sync_api import expect


def enter(visitor, label, text, nth=0):
    box = visitor.page.get_by_label(label, exact=False).locator("visible=true").nth(nth)
    box.fill(text)
    box.press("Enter")
    visitor.settle()
    return box


def test_a_filter_narrows_every_page_unless_it_leaves_nobody(visitor):
    visitor.visit("data")
    visitor.click("Filters")
    visitor.choose("Add a filter", "Burned area")
    enter(visitor, "at least", "40")
    visitor.sees("258 do not meet “Burned area ≥ 40 %”")
    box = enter(visitor, "at least", "400")
    visitor.sees("No patient is left with Burned area ≥ 400 %")
    expect(box).to_have_value("40")
    visitor.click("Table 1")
    visitor.sees("All (n = 105)")
    visitor.go("Patterns")
    visitor.sees("of 105 patients")
    visitor.go("Data")
    visitor.click("Filters")
    visitor.click("Remove")
    visitor.sees("363 patients searched for patterns")


def test_edited_phases_show_on_the_timeline(visitor):
    visitor.visit("data")
    visitor.click("Phases")
    enter(visitor, "To hour", "24")
    expect(visitor.page.get_by_label("From hour").nth(1)).to_have_value("24")
    box = enter(visitor, "To hour", "12", nth=1)
    visitor.sees("must end after it starts. Nothing was changed.")
    expect(box).to_have_value("120")
    visitor.page.get_by_role("textbox", name="Name").nth(1).fill("<b>ebb</b>")
    visitor.page.keyboard.press("Enter")
    visitor.settle()
    visitor.click("When measured")
    visitor.sees("<b>ebb</b>")


def test_every_view_of_real_data(visitor):
    visitor.load_set_a()
    visitor.click("Left out")
    visitor.sees("Of 1,757,980 readings")
    visitor.click("Outcome and units")
    visitor.click("Fluids in mL/kg/h")
    visitor.click("Table 1")
    visitor.sees("Died (n = 554)")
    visitor.sees("Urine, 0–12 h (mL/kg/h)")
    visitor.click("When measured")
    visitor.click("Also the variables that are not mined")
    visitor.sees("creatinine")
