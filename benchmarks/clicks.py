"""In the browser: the time from a click until the page has been drawn, and from launch."""

import os
import subprocess
import tempfile
import time
from functools import partial
from itertools import chain

from playwright.sync_api import expect

from benchmarks.cohorts import SIZES, dense_files, synthetic_files
from benchmarks.timing import OUTCOMES_A, OUTCOMES_B, SET_A, SET_B, SHARED, report
from tests.browser.driving import Visitor, chromium, dashboard

# Notes when the user last acted, the frame after the page last changed, and the first such frame
# that lists patterns.
STOPWATCH = """() => {
    for (const type of ['click', 'keydown'])
        addEventListener(type, e => { if (e.key != 'Escape') window.acted = e.timeStamp }, true)
    const main = () => document.querySelector('[data-testid=stMain]')
    const changed = () => requestAnimationFrame(() => {
        window.drawn = performance.now()
        if (!(window.listed > window.acted) && main().querySelector('.pattern'))
            window.listed = window.drawn
    })
    new MutationObserver(all => all.some(change => main().contains(change.target)) && changed())
        .observe(document.body, {childList: true, characterData: true, subtree: true})
}"""
PAGES = ("Discretization", "Compare", "Fuzzy patterns", "What if", "Data", "Outcome patterns")
GOAL = 0.3  # seconds, on up to 4,000 patients


def nudge(visitor, label, key):
    visitor.page.get_by_role("slider", name=label).first.press(key)
    visitor.settle()


def press(visitor, selector):
    visitor.page.get_by_test_id("stMain").locator(selector).last.click()
    visitor.settle()


def actions(visitor):
    """Each action is one that this browser has not done before, so nothing is remembered."""
    yield "page: Patterns", lambda: visitor.go("Patterns")
    yield "normal states shown", lambda: visitor.click("Hide normal states")
    for method in ("Mean ± SD", "Entropy", "Percentiles", "Clinical ranges"):
        yield f"discretization: {method}", lambda m=method: visitor.choose("Discretization", m)
    yield "support raised", lambda: nudge(visitor, "Support", "ArrowRight")
    yield "sort by risk ratio", lambda: visitor.choose("Sort", "Highest risk ratio")
    yield "search", lambda: visitor.choose("Search", "pH")
    for text in ("Open", "Patients", "Outcome", "Other discretizations", "Close", "Short list"):
        yield f"click: {text}", lambda t=text: visitor.click(t)
        if text == "Patients":
            yield "patients sorted", lambda: press(visitor, "th button")
            yield "a patient opened", lambda: press(visitor, "td button")
    yield "normal states hidden", lambda: visitor.click("Hide normal states")
    yield "support lowered", lambda: nudge(visitor, "Support", "ArrowLeft")
    yield "a pattern saved", lambda: visitor.click("☆ Save")
    yield "undo", lambda: visitor.click("Undo")
    for page in PAGES:
        yield f"page: {page}", lambda p=page: visitor.go(p)
        if page == "Data":
            visitor.page.locator("details[open] summary").evaluate_all("all => all[0]?.click()")
            visitor.settle()
            yield "how the files were read", lambda: press(visitor, "summary")
        if page == "Fuzzy patterns":
            yield "fuzziness moved", lambda: nudge(visitor, "Fuzziness", "ArrowRight")


def actions_on_results(visitor):
    """On the pages whose first result takes longer than a click, once it is there."""

    def open_first(label):
        box = visitor.page.get_by_role("combobox", name=label)
        box.scroll_into_view_if_needed()  # a scroll that ends later would close the list
        visitor.settle()
        box.click()
        visitor.page.get_by_role("option").first.click()
        visitor.settle()

    for page in ("Overview", "Risk score", "Report"):
        visitor.go(page)
        expect(visitor.page.get_by_role("button", name="Cancel")).to_have_count(0)
        visitor.settle()
    yield "page again: Risk score", lambda: visitor.go("Risk score")
    yield "page again: Overview", lambda: visitor.go("Overview")
    if visitor.page.get_by_text("In one model").count():  # a small cohort has no key findings
        yield "key findings: In one model", lambda: visitor.click("In one model")
        yield "a key finding opened", lambda: open_first("Open a finding")
        yield "key finding: Outcome over time", lambda: visitor.click("Outcome over time")
        yield "key finding: Close", lambda: visitor.click("Close")
    yield "a course opened", lambda: open_first("Open a course")
    for text in ("Table 1", "Patients", "Flow", "Outcome"):
        yield f"course: {text}", lambda t=text: visitor.click(t)
    yield "page again: Report", lambda: visitor.go("Report")


def time_clicks(browser, address, name, files, goal=GOAL):
    visitor = Visitor(browser, address)
    visitor.visit("data")
    visitor.upload(*files)
    visitor.sees("patients, with")
    visitor.page.get_by_text("Synthetic data: no real patients").wait_for(state="hidden")
    visitor.page.evaluate(STOPWATCH)
    for action, act in chain(actions(visitor), actions_on_results(visitor)):
        act()
        if action == "page: Outcome patterns":
            visitor.page.locator(".pattern").first.wait_for()
            visitor.settle()
        # Outcome patterns are listed first, and confirmed in the background while one reads.
        until = "listed" if action == "page: Outcome patterns" else "drawn"
        seconds = visitor.page.evaluate(f"(window.{until} - window.acted) / 1000")
        if name:
            report(f"{name}: {action}", seconds, "s", at_most=goal)
    visitor.page.context.close()


def time_large_base(browser, address):
    """Searching, sorting and opening among the 101,020 patterns of the largest SPMF file."""
    visitor = Visitor(browser, address)
    visitor.visit("data")
    visitor.upload(SHARED / "sequences/twelve-12h-clinical.timed.spmf")
    visitor.sees("3,996 patients")
    visitor.go("Patterns")
    nudge(visitor, "Support", "ArrowLeft")  # to 20%: so large a base opens one step higher
    visitor.page.evaluate(STOPWATCH)
    for action, act in {
        "mined and listed": lambda: visitor.choose("Timing", "In order, any gaps"),
        "search": lambda: visitor.choose("Search", "33"),
        "sort": lambda: visitor.choose("Sort", "Longest"),
        "open": lambda: visitor.click("Open"),
    }.items():
        act()
        seconds = visitor.page.evaluate("(window.drawn - window.acted) / 1000")
        report(f"101,020 patterns: {action}", seconds, "s", at_most=GOAL)
    visitor.click("Close")
    visitor.sees("101,020 maximal patterns")
    visitor.page.context.close()


def time_before_event(browser, address):
    """Sepsis in PhysioNet 2019. Each view is first opened once, which runs its search."""
    visitor = Visitor(browser, address)
    visitor.visit("data")
    visitor.upload(*sorted((SHARED / "physionet2019").glob("*.tar.gz")))
    visitor.sees("6,000 patients")
    visitor.go("Before an event")
    visitor.sees("odds ratio")
    views = {
        "Curves": "Cases and controls in",
        "Outcome patterns": "sepsis",
        "Score": "outscores",
        "As an alarm": "would have warned",
        "Key findings": "odds ratio",
    }

    def show(view):
        visitor.page.get_by_test_id("stMain").get_by_text(view, exact=True).first.click()
        visitor.settle()
        expect(visitor.finding).to_contain_text(views[view])
        visitor.settle()

    for view in views:
        show(view)
    visitor.page.evaluate(STOPWATCH)
    for action, act in {
        "a finding saved": lambda: visitor.click("☆ Save"),
        **{view: partial(show, view) for view in ("Curves", "Score", "As an alarm")},
        "another horizon": lambda: visitor.choose("True if the event follows within", "6 h"),
        "Key findings": partial(show, "Key findings"),
    }.items():
        act()
        seconds = visitor.page.evaluate("(window.drawn - window.acted) / 1000")
        report(f"Before an event: {action}", seconds, "s", at_most=GOAL)
    visitor.page.context.close()


def time_launch(browser, name, cache, goal):
    start, environment = time.perf_counter(), {**os.environ, "NUMBA_CACHE_DIR": cache}
    with dashboard(env=environment, stdout=subprocess.DEVNULL) as address:
        visitor = Visitor(browser, address)
        visitor.page.goto(address)
        visitor.page.locator(".heatmaplayer image").first.wait_for()
        report(f"launch to first results, {name}", time.perf_counter() - start, "s", at_most=goal)
        visitor.page.context.close()


def run():
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        time_launch(browser, "nothing compiled", folder, 25)
        time_launch(browser, "later", folder, 5)
        with dashboard(stdout=subprocess.DEVNULL) as address:
            time_clicks(browser, address, "", synthetic_files(100, folder))
            time_clicks(browser, address, "set A", (SET_A, OUTCOMES_A))
            time_clicks(browser, address, "set B", (SET_B, OUTCOMES_B))
            time_clicks(browser, address, "4,000 dense", dense_files(4_000, folder))
            time_large_base(browser, address)
            time_before_event(browser, address)
            for size in (SIZES[0], SIZES[-1]):
                name, files = f"{size:,} synthetic", synthetic_files(size, folder)
                time_clicks(browser, address, name, files, GOAL if size <= 4000 else None)
