"""Typical courses learnt on set A and tested on set B, and the speed of the Overview."""

import statistics
import subprocess
import tempfile
from dataclasses import replace

import numpy as np
from sklearn.metrics import adjusted_rand_score

from benchmarks.cohorts import SIZES, loaded, synthetic_files
from benchmarks.commands import time_command
from benchmarks.timing import OUTCOMES_A, OUTCOMES_B, SET_A, SET_B, report, seconds
from icu_patterns.cohort.model import Trait
from icu_patterns.study.cache import StudyData
from icu_patterns.study.courses.membership import follows
from icu_patterns.study.courses.typical import typical_courses
from icu_patterns.study.settings import Scope, Settings
from icu_patterns.study.settings.scope import Filter
from tests.browser.driving import Visitor, chromium, dashboard

SEEDS, SPLITS, VISITS = 10, 6, 3
# Notes the click, and the first frames that show the courses, and then everything else too.
STOPWATCH = """() => {
    addEventListener('click', event => { window.acted = event.timeStamp }, true)
    const has = selector => document.querySelector(`[data-testid=stMain] ${selector}`)
    const watch = () => {
        if (has('[class*=offered-overview-maps] .heatmaplayer image')) {
            window.courses ??= performance.now()
            if (has('[class*=offered-findings-forest] .point') && has('a[href$=compare]'))
                return window.complete = performance.now()
        }
        requestAnimationFrame(watch)
    }
    watch()
}"""


def carried(learnt, study):
    """Each patient's place among some courses, which may be another cohort's."""
    return np.argmax([follows(study, learnt.filter(own)) for own in learnt.courses], axis=0)


def agreement(first, second, study):
    return adjusted_rand_score(carried(first, study), carried(second, study))


def halves(cohort):
    """What the numbers of starts and resamples were chosen by. It uses one cohort alone."""
    indices = []
    for split in range(SPLITS):
        half = np.random.default_rng(split).permutation(len(cohort)) % 2.0
        study = StudyData(replace(cohort, traits={"half": Trait("half", "half", half)}))
        rules = Filter(trait="half", maximum=0), Filter(trait="half", minimum=1)
        found = [typical_courses(study, Settings(scope=Scope(filters=(own,)))) for own in rules]
        indices.append(agreement(*found, study))
    report(f"halves of set A: adjusted Rand index, lowest of {SPLITS} splits", min(indices), "")


def replication():
    a, b = StudyData(loaded(SET_A, OUTCOMES_A)), StudyData(loaded(SET_B, OUTCOMES_B))
    halves(a.cohort)
    pairs = [[typical_courses(own, Settings(seed=n)) for own in (a, b)] for n in range(SEEDS)]
    learnt, indices = pairs[0][0], [agreement(*pair, b) for pair in pairs]
    report("courses of set A", len(learnt.courses), "", at_least=4)
    report("courses of set B", len(pairs[0][1].courses), "", at_least=4)
    report("set A's courses against set B's own: adjusted Rand index", indices[0], "", at_least=0.8)
    report(f"the same, lowest of {SEEDS} seeds", min(indices), "")
    for at, course in enumerate(learnt.courses):
        print(f"    {course.name}: stability {course.stability:.2f}", end="")
        for name, study in (("A", a), ("B", b)):
            died = study.cohort.outcomes[0].events[carried(learnt, study) == at]
            print(f"; set {name} {len(died):,} patients, {died.mean():.0%} died", end="")
        print()
    elapsed = seconds(lambda: typical_courses(StudyData(a.cohort), Settings()))
    report("set A, from readings to courses", elapsed, "s")


def visit(browser, address):
    """In a new browser, so that nothing is remembered."""
    visitor = Visitor(browser, address)
    visitor.load_set_a()
    visitor.page.evaluate(STOPWATCH)
    visitor.go("Overview")
    visitor.page.wait_for_function("window.complete")
    times = visitor.page.evaluate("[courses, complete].map(at => (at - acted) / 1000)")
    visitor.page.context.close()
    return times


def in_the_browser():
    with chromium() as browser, dashboard(stdout=subprocess.DEVNULL) as address:
        visit(browser, address)  # compiles the kernels
        courses, complete = zip(*(visit(browser, address) for _ in range(VISITS)), strict=True)
    report("Overview on set A: courses drawn", statistics.median(courses), "s", at_most=1)
    report("Overview on set A: complete", statistics.median(complete), "s", at_most=3)


def whole_commands():
    time_command("overview, set A", "overview", SET_A, "--outcomes", OUTCOMES_A)
    with tempfile.TemporaryDirectory() as folder:
        files, name = synthetic_files(SIZES[-1], folder), f"overview, {SIZES[-1]:,} synthetic"
        time_command(name, "overview", *files, seconds=20, megabytes=2000)


def run():
    replication()
    in_the_browser()
    whole_commands()
