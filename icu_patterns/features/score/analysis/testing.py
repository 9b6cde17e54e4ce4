"""How the score and its baselines do on patients that nothing was learnt from."""

from dataclasses import dataclass, field, replace

import numpy as np

from evaluation.accuracy import Accuracy, accuracy
from evaluation.prediction import has_enough_events
from icu_patterns.cohort.model import Cohort
from icu_patterns.errors import Notice, warning
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.outcomes import usable_outcomes
from icu_patterns.study.slotting import slot_table
from icu_patterns.study.validation.folds import cross_validated, too_few
from icu_patterns.study.validation.second_cohort import second_cohort
from icu_patterns.study.validation.severity import known_severity

from .learning import ScoreData, learn, learnt_score
from .measures import second_values
from .rules import Item
from .spec import ScoreSpec

SCORE, FULL_MODEL = "Points score", "Full model"


@dataclass(frozen=True, eq=False)
class ScoreTest:
    event: np.ndarray  # per unseen patient
    risks: np.ndarray  # float[(card, full model), unseen patient]
    models: dict[str, Accuracy] = field(default_factory=dict)  # none with too few events
    severity: dict[str, Accuracy] = field(default_factory=dict)
    tested_on: str | None = None  # the second cohort's name; None where cross-validated
    notices: tuple[Notice | str, ...] = ()
    unmeasurable: tuple[Item, ...] = ()  # items that no patient of the second cohort has


def score_test(study: StudyData, spec: ScoreSpec, test: StudyData | None = None) -> ScoreTest:
    """Tested on a second cohort if there is one, and else cross-validated."""
    return _cross_validated(study, spec) if test is None else _tested(test, study, spec)


@step
def _cross_validated(study: StudyData, spec: ScoreSpec) -> ScoreTest:
    data = learnt_score(study, spec).data
    risks = cross_validated(_fold, data, data.event, spec.seed)
    patients = slot_table(study, spec.scope).patients[usable_outcomes(study, spec.scope).counted]
    return _measured(ScoreTest(data.event, risks), study.cohort, patients, spec)


def _fold(data: ScoreData, held_out: np.ndarray) -> np.ndarray:
    return learn(data, ~held_out).risks(data.table.values[:, held_out])


@step
def _tested(test: StudyData, study: StudyData, spec: ScoreSpec) -> ScoreTest:
    """Kept with the second cohort, so that it goes when that does."""
    score, second = learnt_score(study, spec), second_cohort(test, study, spec.scope)
    table, counted = score.data.table, second.outcomes.counted
    values = second_values(test, second, table)
    lacking = {m for m, own in zip(table.measures, values, strict=True) if np.isnan(own).all()}
    result = ScoreTest(
        second.outcomes.had_event[counted],
        score.risks(values),
        tested_on=test.cohort.name,
        notices=second.notices,
        unmeasurable=tuple(item for item in score.items if item.measure in lacking),
    )
    if not has_enough_events(result.event):
        notice = warning(too_few(test.cohort.name, second.outcomes.event, result.event))
        return replace(result, notices=(*result.notices, notice))
    return _measured(result, test.cohort, second.table.patients[counted], spec)


def _measured(result: ScoreTest, cohort: Cohort, rows: np.ndarray, spec: ScoreSpec) -> ScoreTest:
    event = result.event
    models = zip((SCORE, FULL_MODEL), (accuracy(own, event) for own in result.risks), strict=True)
    severity = {
        label: accuracy(score[known], event[known], is_risk=False)
        for label, score, known in known_severity(cohort, spec.scope, rows, event)
    }
    return replace(result, models=dict(models), severity=severity)
