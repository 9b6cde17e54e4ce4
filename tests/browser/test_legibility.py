"""All text can be read, in light and dark, and none of it is an internal name."""

import re
from pathlib import Path

from playwright.sync_api import expect

MEASURE = Path(__file__).with_name("contrast.js").read_text().rstrip(";\n")
AT_REST = "() => !document.getAnimations().some(own => own instanceof CSSTransition)"
VIEWS = {
    "Data": ["When measured"],
    "Discretization": [""],
    "Patterns": ["", "Open"],
    "Fuzzy patterns": ["Hierarchy"],
    "Compare": [""],
}


def test_text_has_a_contrast_of_4_5_and_no_internal_name(visitor):
    themes, seen = ["light", "dark"], set()

    def look(where):
        for theme in themes:
            visitor.page.emulate_media(color_scheme=theme)
            expect(visitor.page.get_by_test_id("stApp")).to_have_css("color-scheme", theme)
            visitor.settle()
            visitor.page.wait_for_function(AT_REST)
            seen.update((where, theme, *found) for found in visitor.page.evaluate(MEASURE))
        themes.reverse()

    visitor.visit("data")
    for title, views in VIEWS.items():
        visitor.go(title)
        for view in views:
            if view:
                visitor.click(view)
            look(f"{title} {view}")
    assert len(seen) > 800
    assert [found for found in seen if found[-1] < 4.5] == []
    assert [text for _, _, text, _ in seen if re.search(r"[a-z]_[a-z]|--[a-z]", text)] == []
