"""The fuzzy miner beside the paper's algorithm, and the page and the command as a user waits."""

import statistics
import time

import numpy as np

from benchmarks.fuzzy_baseline import level_wise
from benchmarks.timing import COMMAND, OUTCOMES_A, SET_A, SET_B, process, report, seconds
from icu_patterns.features.fuzzy.analysis.memberships import graded
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Settings
from mining.control import Control
from mining.fuzzy.levels import Options, mine_levels
from mining.fuzzy.search import Thresholds
from tests.browser.driving import Visitor, chromium, dashboard

VARIABLES = "HR,MAP,urine,pH,HCO3,lactate,temperature,GCS,creatinine,BUN,glucose,platelets"
# Slot hours, abnormal labels only, Fminsup.
CASES = {"12 h, all labels, 30%": (12, False, 0.3), "8 h, abnormal only, 5%": (8, True, 0.05)}
_COUNTS = "[data-testid=stMain] [data-testid=stCaptionContainer]"  # the line under the headline
_REDRAWN = f"""before => document.querySelector('{_COUNTS}').innerText != before
    && document.querySelector('[data-testid=stApp]').dataset.testScriptState == 'notRunning'"""


def twelve_variables(study, **scope):
    settings = Settings().changed("scope", variables=tuple(VARIABLES.split(",")), **scope)
    return graded(study, settings)


def run() -> None:
    for name, path in ("A", SET_A), ("B", SET_B):
        study = StudyData(load([Source.from_path(path)]))
        for case, choices in CASES.items():
            _mining(f"set {name}, {case}", study, *choices)
    arguments = "fuzzy", SET_A, "--outcomes", OUTCOMES_A, "--variables", VARIABLES
    runs = [process(COMMAND, *arguments) for _ in range(3)]
    assert not any(status for _, _, status in runs)
    wall = statistics.median(wall for wall, _, _ in runs)
    report("the fuzzy command, set A, 12 variables", wall, "s", at_most=5)
    _sliders()


def _mining(what, study, slot_hours, abnormal_only, least):
    memberships = twelve_variables(study, slot_hours=slot_hours)
    inputs = memberships.outline.hierarchy, memberships.concepts, [Thresholds(least, least)] * 3
    options = Options(epsilon=0, abnormal_only=abnormal_only, max_length=None)

    def mine():
        levels = mine_levels(*inputs, options).levels
        return levels, [(len(level.large), len(level.maximal)) for level in levels]

    levels, counts = mine()
    own = seconds(mine)
    with Control(threads=1).active():
        single = seconds(mine)
    start = time.perf_counter()
    baseline = [_baseline(level) for level in levels]
    slow = time.perf_counter() - start
    assert [(len(large), len(maximal)) for large, maximal in baseline] == counts
    report(f"{what}: {sum(large for large, _ in counts):,} large patterns", own, "s", at_most=0.5)
    report("  on one thread", single, "s")
    report("  with all rules", seconds(lambda: [level.rules for level in mine()[0]]), "s")
    report("  level-wise with NumPy", slow, "s")
    report("  speed-up", slow / own, "×", at_least=50)


def _baseline(level):
    database = level.database
    grades = [database.grades(item).T for item in range(len(level.items))]
    return level_wise(
        np.array(grades, order="C"), database.concepts.tolist(), level.tree.min_weight
    )


def _sliders():
    with dashboard() as address, chromium() as browser:
        visitor = Visitor(browser, address)
        visitor.visit("fuzzy")
        for cohort in "demo", "set A":
            if cohort == "set A":
                visitor.load_set_a()
                visitor.go("Fuzzy patterns")
            for view in "Patterns", "Memberships":
                visitor.page.get_by_role("radio", name=view, exact=True).click()
                visitor.settle()
                # Each view gets values of its own, so that no result is remembered.
                shares = (
                    (0.1, 0.9, 0.2, 0.8, 0.3) if view == "Patterns" else (1, 0.15, 0.85, 0.25, 0.75)
                )
                wait = statistics.median(_moved(visitor, share) for share in shares)
                report(f"moving the fuzziness slider, {cohort}, {view}", wait, "s", at_most=0.5)


def _moved(visitor, share):
    """Seconds from a click on the slider's track until the page is redrawn."""
    box = visitor.page.get_by_test_id("stSlider").filter(has_text="Fuzziness").bounding_box()
    thumb = visitor.page.get_by_role("slider", name="Fuzziness").bounding_box()
    before = visitor.page.locator(_COUNTS).first.inner_text()
    visitor.page.mouse.move(
        box["x"] + 8 + share * (box["width"] - 16), thumb["y"] + thumb["height"] / 2
    )
    visitor.page.mouse.down()
    start = time.perf_counter()
    visitor.page.mouse.up()
    visitor.page.wait_for_function(_REDRAWN, arg=before, timeout=10_000)
    wait = time.perf_counter() - start
    visitor.settle()
    return wait
