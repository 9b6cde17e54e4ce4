import re

from playwright.sync_api import expect

from tests.cli.running import run_json


def ranking(visitor):
    rows = visitor.page.get_by_role("table", name="Ranking by Q").locator("tbody tr")
    return [[cell.strip() for cell in row.locator("td").all_inner_texts()] for row in rows.all()]


def test_a_clinician_can_tell_whether_the_highest_q_is_clearly_the_highest(visitor):
    visitor.visit("compare")
    expect(visitor.finding).to_have_text(re.compile(r"gives the highest Q, [\d.]+\.$"))
    expect(visitor.page.get_by_role("table", name="Ranking by Q")).to_be_in_viewport(ratio=1)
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
    visitor.sees("How sure is the winner?")


def test_a_click_on_a_point_opens_exactly_that_base(visitor):
    visitor.visit("compare")
    visitor.sees("the Patterns page now hides them")
    _, _, q, patterns = next(row for row in ranking(visitor) if row[1] == "Entropy at 30%")
    box = visitor.page.locator(".scatterlayer .trace").last.locator(".point").nth(1).bounding_box()
    visitor.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(visitor.page.locator(".hovertext")).to_contain_text("Entropy at 30%")
    visitor.page.mouse.down()
    visitor.page.mouse.up()
    expect(visitor.finding).to_contain_text(f"{patterns} maximal patterns occur in at least 30%")
    visitor.sees(f"Q {q}")


def test_the_checks_on_the_leader(visitor):
    visitor.visit("compare")
    visitor.click("Overlay the published Table 1")
    visitor.sees("their patients are not these")
    visitor.click("Q against support")
    expect(visitor.page.get_by_test_id("stPlotlyChart")).to_have_count(2)
    visitor.click("Without each variable")
    visitor.click("Drop each variable in turn")
    without = visitor.page.get_by_role("table", name="The highest Q without each variable")
    expect(without.locator("tbody tr")).to_have_count(6)
    visitor.click("Further measures")
    visitor.sees("Dubois and Prade")
