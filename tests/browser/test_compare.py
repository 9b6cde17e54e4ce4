import re

from playwright.sync_api import expect

from tests.cli.running import run_json


def ranking(visitor):
    """The rows that the table draws."""
    rows = visitor.page.get_by_role("table", name="Ranking by Q").locator("tbody tr")
    expect(rows.first).to_be_attached()
    return [row.locator("td").all_text_contents() for row in rows.all()]


def click_point(visitor, method, support):
    """Both are given by their place."""
    trace = visitor.page.locator(".scatterlayer .trace:has(.point)").nth(method)
    box = trace.locator(".point").nth(support).bounding_box()
    visitor.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(visitor.page.locator(".hovertext")).to_be_visible()
    visitor.page.mouse.down()
    visitor.page.mouse.up()


def expect_base(visitor, row):
    _, name, q, patterns = row
    visitor.sees(f"{patterns} maximal patterns occur in at least {name.split()[-1]}")
    visitor.sees(f"Q {q}")


def test_a_clinician_can_tell_whether_the_highest_q_is_clearly_the_highest(visitor):
    visitor.visit("compare")
    expect(visitor.finding).to_have_text(re.compile(r"\(highest Q, [\d.]+\)\.$"))
    expect(visitor.page.get_by_role("table", name="Ranking by Q")).to_be_in_viewport(ratio=1)
    labels = visitor.page.locator(".scatterlayer .textpoint").all_text_contents()
    assert labels == ["20%", "30%", "50%"] * 3
    visitor.click("More")
    resamples = visitor.page.get_by_role("spinbutton", name="Resamples")
    resamples.fill("40")
    resamples.press("Enter")
    visitor.settle()
    visitor.page.keyboard.press("Escape")
    visitor.click("How sure is the winner?")
    expect(visitor.finding).to_contain_text("of 40 resamples")
    visitor.settle()
    leader, *others = run_json("compare", "demo", "--resamples", 40)["bases"]
    wins = sum(b["wins"] for b in (leader, *others) if b["discretization"] == "mean-sd")
    verdict = "clearly so" if wins >= 0.95 else "too close to call"
    expect(visitor.finding).to_contain_text(f"{verdict}: Mean ± SD wins {100 * wins:g}%")
    assert ranking(visitor)[0][3] == f"{leader['Q_low']:.3f}–{leader['Q_high']:.3f}"

    visitor.choose("Supports", "40%")
    expect(visitor.finding).not_to_contain_text("resamples")
    visitor.click("How sure is the winner?")
    expect(visitor.finding).to_contain_text("of 40 resamples")
    visitor.settle()
    assert [len(row) for row in ranking(visitor)] == [5] * 12


def test_a_click_on_a_point_opens_exactly_that_base(visitor):
    visitor.visit("compare")
    visitor.sees("the Patterns page now hides them")
    rows = {row[1]: row for row in ranking(visitor)}
    click_point(visitor, 2, 1)
    expect_base(visitor, rows["Entropy at 30%"])

    visitor.go("Compare")
    click_point(visitor, 0, 0)  # Mean ± SD at 30% lies four pixels away
    visitor.sees("Which do you want to open?")
    visitor.click("Clinical ranges at 20%")
    expect_base(visitor, rows["Clinical ranges at 20%"])

    visitor.go("Compare")
    expect(visitor.page.get_by_text("Which do you want to open?")).to_have_count(0)
    visitor.page.get_by_role("table", name="Ranking by Q").locator("td").last.click()
    expect_base(visitor, list(rows.values())[-1])


def test_the_checks_on_the_leader(visitor):
    visitor.visit("compare")
    visitor.click("Overlay the published Table 1")
    visitor.sees("their patients are not these")
    visitor.click("Q against support")
    expect(visitor.page.get_by_role("figure")).to_have_count(2)
    visitor.click("Without each variable")
    visitor.click("Drop each variable in turn")
    without = visitor.page.get_by_role("table", name="The highest Q without each variable")
    expect(without.locator("tbody tr")).to_have_count(6)
    visitor.click("Further measures")
    visitor.sees("Dubois and Prade")
