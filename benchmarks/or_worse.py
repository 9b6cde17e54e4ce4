"""The crisp miner with "or worse" states, on all variables in 12 h slots."""

from functools import partial

from benchmarks.cohorts import loaded
from benchmarks.timing import SET_A, SET_B, report, seconds
from icu_patterns.study.cache import StudyData
from icu_patterns.study.defaults import in_clinical_order
from icu_patterns.study.patterns.crisp import coded
from icu_patterns.study.settings import Banding, Scope, Search
from mining.crisp.search import Rules, mine


def run():
    for name, path in (("Set A", SET_A), ("Set B", SET_B)):
        study = StudyData(loaded(path))
        scope = Scope(variables=in_clinical_order(study), slot_hours=12)
        database = coded(
            study, scope, Banding(), Search(abnormal_only=True, or_worse=True)
        ).database
        for support, goal in ((0.1, 0.5), (0.02, None)):
            for kind in ("timed", "order", "anchored"):
                work = partial(mine, database, support, Rules(kind=kind))
                what = f"{name}, {kind}, {support:.0%}: {work().frequent:,} frequent"
                report(what, seconds(work), "s", at_most=goal)
