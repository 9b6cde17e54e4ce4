"""The bootstrap of the nine bases, and a what-if comparison."""

from benchmarks.timing import OUTCOMES_A, OUTCOMES_B, SET_A, SET_B, report, seconds
from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.features.compare.analysis.robustness import bootstrap
from icu_patterns.features.compare.analysis.spec import comparison_spec
from icu_patterns.features.what_if.analysis.runs import difference, run_of
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load
from icu_patterns.server.warm_up import warm_up
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Settings

RESAMPLES = 200


def run() -> None:
    warm_up()
    measure("the demo", demo_cohort())
    for name, data, outcomes in (("set A", SET_A, OUTCOMES_A), ("set B", SET_B, OUTCOMES_B)):
        measure(name, load([Source.from_path(data)], Source.from_path(outcomes)))


def measure(name, cohort):
    study, settings = StudyData(cohort), Settings()
    spec = comparison_spec(study, settings)
    taken = seconds(lambda: bootstrap(study, spec, RESAMPLES), repeats=1, warm_up=False)
    report(f"{RESAMPLES} resamples of the nine bases, {name}", taken, "s", at_most=15)
    pinned = settings.changed("search", support=0.1)
    now = pinned.changed("banding", method="mean-sd")
    patterns = sum(len(run_of(study, own).patterns.base) for own in (pinned, now))
    taken = seconds(lambda: difference(study, pinned, now), repeats=1, warm_up=False)
    report(f"Kept, lost and gained between two runs of {patterns:,} patterns, {name}", taken, "s")
