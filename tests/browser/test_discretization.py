from playwright.sync_api import expect


def cut(visitor, between, row=0):
    return visitor.page.get_by_role("spinbutton", name=between, exact=True).nth(row)


def enter(visitor, box, value):
    box.fill(value)
    box.press("Enter")
    visitor.settle()


def open_variable(visitor, label):
    visitor.visit("discretization")
    visitor.choose("Variable to show", label)


def test_a_moved_cut_holds_on_other_pages_until_it_is_reset(visitor):
    open_variable(visitor, "pH")
    visitor.sees("not reviewed by a clinician")
    before = visitor.finding.inner_text()

    enter(visitor, cut(visitor, "low / normal"), "7.6")
    visitor.sees("7.6 is followed by 7.49. Nothing was changed.")
    expect(cut(visitor, "low / normal")).to_have_value("7.33")
    expect(visitor.finding).to_have_text(before)

    enter(visitor, cut(visitor, "low / normal"), "7.35")
    visitor.sees("You have edited")
    visitor.go("Patterns")
    visitor.sees("under 7.35")

    visitor.go("Discretization")
    expect(cut(visitor, "low / normal")).to_have_value("7.35")
    visitor.click("Reset these cuts")
    expect(cut(visitor, "low / normal")).to_have_value("7.33")
    expect(visitor.finding).to_have_text(before)


def test_cuts_can_be_added_removed_and_set_by_phase(visitor):
    open_variable(visitor, "pH")
    visitor.click("Add or remove a cut")
    visitor.click("Remove high / very high")
    enter(visitor, cut(visitor, "New cut at"), "7.22")
    visitor.page.keyboard.press("Escape")
    expect(cut(visitor, "extremely low / very low")).to_have_value("7.22")
    expect(cut(visitor, "normal / high")).to_have_value("7.49")

    visitor.click("Cuts by phase")
    visitor.click("Own cuts in resuscitation")
    visitor.page.keyboard.press("Escape")
    enter(visitor, cut(visitor, "low / normal"), "7.3")
    expect(cut(visitor, "low / normal")).to_have_value("7.3")
    expect(cut(visitor, "low / normal", row=1)).to_have_value("7.33")

    visitor.click("Reset all variables")
    expect(cut(visitor, "high / very high")).to_have_value("7.59")


def test_every_view_draws_and_outcome_learnt_cuts_are_flagged(visitor):
    open_variable(visitor, "urine")
    visitor.sees("Urine was low in at least one slot in 111 of 363")
    visitor.click("Where the clinical cuts come from")
    visitor.sees("KDIGO clinical practice guideline")
    for view, text in {
        "Other methods": "TD4C *",
        "Over time": "stabilisation",
        "Slot to slot": "died: 69 patients",
        "All variables": "Only a clinical band is called normal",
    }.items():
        visitor.click(view)
        visitor.sees(text)
    visitor.choose("Discretization", "Entropy")
    visitor.sees("learnt from these same outcomes")
