"""Key findings: whether they replicate, how often chance gives one, and how long they take.

The small cohorts are drawn from PhysioNet 2012 set A. Set B is used only to test set A's findings.
"""

import time
import tracemalloc
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.cohorts import loaded
from benchmarks.timing import OUTCOMES_A, OUTCOMES_B, SET_A, SET_B, report, seconds
from icu_patterns.features.key_findings.analysis.replication import Verdict, replication
from icu_patterns.features.key_findings.analysis.search import (
    findings_context,
    key_findings,
    search,
)
from icu_patterns.study.cache import StudyData
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.patterns.meaning import meaning_of
from icu_patterns.study.patterns.pattern_set import HIGHEST_ADJUSTED
from icu_patterns.study.settings import Settings

SMALL, NULL_COHORTS, TRUE_COHORTS, LARGE = 363, 400, 200, 40_000
SEED = 2012  # no setting was chosen on these draws


def drawn(context, rows, died):
    """Some rows of a context, with outcomes of their own."""
    table, codes = context.table, died.astype(np.int8)
    values = tuple(own[rows] for own in table.values)
    return replace(
        context,
        table=replace(table, values=values, patients=table.patients[rows]),
        outcomes=replace(context.outcomes, recorded=codes, codes=codes, repeats=codes < 0),
        adjusters=replace(context.adjusters, columns=context.adjusters.columns[rows]),
    )


def regression(columns, died):
    return LogisticRegression(C=1e6, solver="newton-cholesky").fit(columns, died)


def replicated(first, second):
    found = key_findings(first, Settings())
    result = replication(second, first, found)
    for index, (ratio, own) in enumerate(
        zip(found.adjusted(range(len(found))).ratio, result.retests, strict=True)
    ):
        ratios = f"{ratio:.2f} in A, {own.estimate.ratio:.2f} in B"
        print(f"  {ratios}, {own.verdict}: {found.sentence(index)}")
    report("Key findings in set A", len(found), "", at_most=10)
    report("  that replicate in set B", result.count(Verdict.REPLICATED), "", at_least=8)
    there = findings_context(second, Settings())
    frozen = (
        meaning_of(found, at).measured(second, result.second.scope) for at in range(len(found))
    )
    in_a = found.groups(np.arange(len(found))).shown.T
    in_b = np.transpose([own.matches(0).groups.shown for own in frozen])
    for name, used in (("the adjusters", 0), ("the adjusters and the findings", len(found))):
        model = regression(
            np.c_[found.context.covariates, in_a[:, :used]], found.context.outcomes.had_event
        )
        risks = model.decision_function(np.c_[there.covariates, in_b[:, :used]])
        report(f"AUROC in set B of {name}", roc_auc_score(there.outcomes.had_event, risks), "")


def small_cohorts(context):
    random, died = np.random.default_rng(SEED), context.outcomes.had_event
    risks = regression(context.covariates, died).predict_proba(context.covariates)[:, 1]

    def share(cohorts, outcomes):
        samples = (random.choice(len(died), SMALL, replace=False) for _ in range(cohorts))
        found = (
            search(drawn(context, own, outcomes(own)), seed) for seed, own in enumerate(samples)
        )
        return 100 * np.mean([len(own) > 0 for own in found])

    null = share(NULL_COHORTS, lambda rows: random.random(SMALL) < risks[rows])
    what = f"cohorts of {SMALL} with a finding"
    report(f"Outcomes of the adjusters alone: {NULL_COHORTS} {what}", null, "%", at_most=8)
    true = share(TRUE_COHORTS, lambda rows: died[rows])
    report(f"True outcomes: {TRUE_COHORTS} {what}", true, "%", at_least=90)


def speed(cohort, context):
    alone = seconds(lambda: key_findings(StudyData(cohort), Settings()))
    report("Key findings of set A, from its readings", alone, "s")
    rows = np.random.default_rng(SEED).integers(len(cohort), size=LARGE)
    large = drawn(context, rows, context.outcomes.had_event[rows])
    report(
        f"The search in {LARGE:,} stays drawn from set A", seconds(lambda: search(large, 0), 1), "s"
    )
    tracemalloc.start()
    search(large, 0)
    report("  its peak memory", tracemalloc.get_traced_memory()[1] / 2**20, "MB")
    tracemalloc.stop()
    patterns = mined(StudyData(cohort), Settings(search={"support": 0.1})).patterns
    start = time.perf_counter()
    patterns.ordered(HIGHEST_ADJUSTED)
    what = f"Sorting {len(patterns):,} patterns of set A by their adjusted ratio"
    report(what, time.perf_counter() - start, "s")


def run():
    first = StudyData(loaded(SET_A, OUTCOMES_A))
    replicated(first, StudyData(loaded(SET_B, OUTCOMES_B)))
    small_cohorts(findings_context(first, Settings()))
    speed(first.cohort, findings_context(first, Settings()))
