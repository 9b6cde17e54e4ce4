"""Definitions in Chromium."""

from playwright.sync_api import expect

from tests.browser.test_data import enter


def test_kidney_injury_is_defined_without_a_formula_and_then_studied(visitor):
    visitor.load_set_a()
    visitor.click("Definitions")
    visitor.choose("Condition 1", "creatinine")
    visitor.choose("Test", "rises by")
    enter(visitor, "Value (mg/dL)", "0.3")
    visitor.click("Add a condition")
    visitor.choose("Condition 2", "urine per kg")
    visitor.choose("Condition 2", "creatinine")
    visitor.page.get_by_role("combobox", name="Test").nth(1).click()
    visitor.page.get_by_role("option", name="rises by (%)").click()
    visitor.settle()
    enter(visitor, "Within (h)", "168", nth=1)
    visitor.sees("955 of 4,000 patients (24%) meet it.")
    expect(visitor.page.locator(".js-plotly-plot")).to_contain_text("Creatinine (mg/dL)")
    visitor.click("Save the definition")
    visitor.sees("Give the definition a name.")
    visitor.page.get_by_role("textbox", name="Name").fill("kidney <b>injury</b>")
    visitor.click("Save the definition")
    visitor.click("Study only these patients")
    visitor.sees("Filters keep 955: kidney <b>injury</b> in the first 2 days.")
    visitor.click("Undo")
    visitor.click("Make it the outcome after 1 day")
    visitor.sees("no search uses what defines it: creatinine")
    visitor.go("Risk score")
    expect(visitor.finding).to_contain_text("kidney <b>injury</b>")


def test_a_shipped_definition_is_changed_and_restored_and_a_mistake_is_pointed_to(visitor):
    visitor.visit("data")
    visitor.click("Definitions")
    visitor.choose("Definition", "KDIGO oliguria")
    visitor.sees("Kidney Int Suppl")
    box = enter(visitor, "Value (mL/kg/h)", "0.3")
    visitor.click("Save the definition")
    visitor.sees("the source no longer applies")
    visitor.click("Restore the original")
    expect(box).to_have_value("0.5")
    visitor.click("Formula")
    formula = visitor.page.get_by_role("textbox", name="Formula")
    expect(formula).to_have_value("mean(urine_output, 6h) < 0.5 mL/kg/h")
    formula.fill("pH < 7.2 and urinn < 30")
    formula.press("Enter")
    visitor.sees("mistake at character 14, “urinn”")
