"""Charts follow the screen: its place on the page, its width and its theme."""

import re

from playwright.sync_api import expect


def test_a_chart_is_drawn_when_it_is_scrolled_to_or_printed(visitor):
    visitor.visit("report")
    expect(visitor.page.get_by_role("button", name="Cancel")).to_have_count(0)
    visitor.settle()
    charts = visitor.page.locator(".chart")
    expect(charts.last.locator("svg")).to_have_count(0)
    charts.last.scroll_into_view_if_needed()
    expect(charts.last.locator(".main-svg").first).to_be_visible()
    assert visitor.page.locator(".js-plotly-plot").count() < charts.count()
    visitor.page.pdf()
    expect(visitor.page.locator(".js-plotly-plot")).to_have_count(charts.count())


def test_a_chart_follows_the_width_and_the_theme(visitor):
    visitor.visit("compare")
    chart = visitor.page.get_by_role("figure").first
    drawing = chart.locator(".main-svg").first
    wide = drawing.bounding_box()["width"]
    visitor.page.set_viewport_size({"width": 1100, "height": 720})
    visitor.settle()
    assert drawing.bounding_box()["width"] == round(chart.bounding_box()["width"]) < wide
    expect(drawing).to_have_css("background-color", "rgb(255, 255, 255)")
    visitor.page.emulate_media(color_scheme="dark")
    for part in (visitor.page.get_by_test_id("stApp"), drawing):
        expect(part).to_have_css("background-color", "rgb(23, 22, 20)")


def test_charts_with_columns_of_words_shrink_to_a_narrow_screen_and_take_clicks(visitor):
    visitor.page.set_viewport_size({"width": 1024, "height": 1400})
    visitor.visit()
    expect(visitor.page.locator(".js-plotly-plot")).to_have_count(2)
    for chart in visitor.page.locator(".chart").all():
        drawing = chart.locator(".main-svg").first
        assert float(drawing.get_attribute("width")) >= 800
        assert round(drawing.bounding_box()["width"]) == round(chart.bounding_box()["width"]) < 800
        assert chart.evaluate("own => own.scrollWidth - own.clientWidth") <= 1
    worst = re.search("“(.*)”", visitor.finding.inner_text())[1]
    maps = visitor.page.locator(".chart").first
    maps.click(position={"x": maps.bounding_box()["width"] - 25, "y": 70})
    visitor.sees("Close")
    expect(visitor.finding).to_contain_text(worst)


def test_a_chart_that_is_come_back_to_is_not_drawn_again_and_still_takes_clicks(visitor):
    visitor.visit()
    maps = visitor.page.locator(".chart").first
    maps.locator(".js-plotly-plot").evaluate("own => own.dataset.seen = 'before'")
    visitor.go("Patterns")
    visitor.go("Overview")
    expect(maps.locator(".js-plotly-plot")).to_have_attribute("data-seen", "before")
    maps.click(position={"x": 150, "y": 70})
    visitor.click("Close")
    drawn = maps.inner_text()
    visitor.choose("Window", "1 day")
    expect(maps).not_to_have_text(drawn, use_inner_text=True)
    expect(maps).to_contain_text("0 → 1 day")
