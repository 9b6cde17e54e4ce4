"""How well outcome patterns predict for patients that nothing was learnt from."""

from dataclasses import dataclass, field, replace

import numpy as np

from evaluation.prediction import (
    PER_STATE,
    SELECTED_VARIANCE,
    UNSELECTED_VARIANCE,
    Performance,
    has_enough_events,
    max_features,
    performance,
    predicted_risk,
)
from icu_patterns.cohort.model import Cohort
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.outcomes import usable_outcomes
from icu_patterns.study.slotting import slot_table
from icu_patterns.study.validation.folds import cross_validated, too_few
from icu_patterns.study.validation.second_cohort import SecondCohort, recoded, second_cohort
from icu_patterns.study.validation.severity import known_severity
from mining.recent.intervals import Track
from mining.recent.patterns import distinct_findings, matches
from mining.recent.search import mine

from .spec import PredictionSpec, TrainingData, training_data, training_data_of, within_limits
from .stays import StayTracks, stays_of

PATTERNS, LAST_VALUES = "Outcome patterns", "Last-value states"


@dataclass(frozen=True, eq=False)
class Validation:
    models: dict[str, Performance]  # the patterns first, then the baselines; none if too few events
    tested_on: str | None = None  # the second cohort's name; None where cross-validated
    notices: tuple[str, ...] = ()
    risks: np.ndarray = field(default_factory=lambda: np.zeros((2, 0)))  # as `_risks` gives them

    @property
    def auroc(self) -> float | None:
        return self.models[PATTERNS].auroc if self.models else None


def validation(study: StudyData, spec: PredictionSpec, test: StudyData | None = None) -> Validation:
    """Tested on a second cohort if there is one, and else cross-validated."""
    return _cross_validated(study, spec) if test is None else _tested(test, study, spec)


@step
def _cross_validated(study: StudyData, spec: PredictionSpec) -> Validation:
    problem, outcomes = training_data(study, spec), usable_outcomes(study, spec.scope)
    event = problem.labels == problem.bad
    if not has_enough_events(event):
        return Validation({}, notices=(too_few(study.cohort.name, outcomes.event, event),))
    with within_limits():
        risks = cross_validated(_fold, problem, event, spec.seed)
    patients = slot_table(study, spec.scope).patients[outcomes.counted]
    return Validation(_compared(risks, event, study.cohort, patients, spec), risks=risks)


@step
def _tested(test: StudyData, study: StudyData, spec: PredictionSpec) -> Validation:
    """Kept with the second cohort, so that it goes when that does."""
    problem, second = training_data(study, spec), second_cohort(test, study, spec.scope)
    name, kept = test.cohort.name, second.outcomes.counted
    had_event = second.outcomes.had_event[kept]
    for cohort, event in ((study.cohort.name, problem.labels == problem.bad), (name, had_event)):
        if not has_enough_events(event):
            notice = too_few(cohort, usable_outcomes(study, spec.scope).event, event)
            return Validation({}, name, (*second.notices, notice))
    stays = second_stays(test, second, spec.prediction.raw_readings)
    with within_limits():
        risks = _risks(problem, np.ones(len(problem.labels), bool), stays)
    models = _compared(risks, had_event, test.cohort, second.table.patients[kept], spec)
    return Validation(models, name, second.notices, risks)


def sampled_risks(
    study: StudyData,
    spec: PredictionSpec,
    training: np.ndarray,
    held_out: np.ndarray,
    test: StudyData | None,
) -> np.ndarray:
    """Learn from some of the stays that count, and predict the second cohort, or else others."""
    table, raw = slot_table(study, spec.scope), spec.prediction.raw_readings
    counted = np.flatnonzero(usable_outcomes(study, spec.scope).counted)

    def stays(rows: np.ndarray) -> StayTracks:
        values = tuple(column[rows] for column in table.values)
        return stays_of(replace(table, values=values, patients=table.patients[rows]), raw)

    problem = training_data_of(study, spec, stays(counted[training]), counted[training])
    if test is None:
        unseen = stays(counted[held_out])
    else:
        unseen = second_stays(test, second_cohort(test, study, spec.scope), raw)
    with within_limits():
        return _risks(problem, np.ones(training.sum(), bool), unseen)


def second_stays(test: StudyData, second: SecondCohort, raw: bool) -> StayTracks:
    """The stays that count, with the first cohort's variables and codes for categories."""
    table = slot_table(test, second.scope)
    stays, tracks = stays_of(table, raw), []
    for variable in second.table.variables:
        track = Track.of_slots(table.values[0][:0])
        if variable.name in table.names:
            at = table.names.index(variable.name)
            track, own = stays.tracks[at], table.variables[at].categories
            track = track._replace(value=recoded(track.value, own, variable.categories))
        tracks.append(track.where(~np.isnan(track.value)))
    stays = replace(stays, values=second.table.values, tracks=tuple(tracks))
    return stays.where(second.outcomes.counted)


def _fold(problem: TrainingData, held_out: np.ndarray) -> np.ndarray:
    return _risks(problem, ~held_out, problem.stays.where(held_out))


def _risks(problem: TrainingData, training: np.ndarray, unseen: StayTracks) -> np.ndarray:
    """float[(patterns, last values), stay]. Cuts, patterns and weights come from `training`."""
    stays, labels, gap = problem.stays.where(training), problem.labels[training], problem.rules.gap
    abstraction, event = problem.abstractor.learn(stays, labels), labels == problem.bad
    known, new = abstraction.records(stays), abstraction.records(unseen)
    findings = mine(known, labels, problem.rules).findings
    places = distinct_findings(known, findings, gap)[: max_features(max(known.count, new.count))]
    patterns = [findings[place].pattern for place in places]
    train, test = (matches(records, patterns, gap).T for records in (known, new))
    scales = PER_STATE ** np.array([len(pattern) for pattern in patterns])
    by_patterns = predicted_risk(train, event, test, SELECTED_VARIANCE, scales)
    by_last_values = predicted_risk(
        known.last_states(), event, new.last_states(), UNSELECTED_VARIANCE
    )
    return np.array([by_patterns, by_last_values])


def _compared(
    risks: np.ndarray, event: np.ndarray, cohort: Cohort, patients: np.ndarray, spec: PredictionSpec
) -> dict[str, Performance]:
    models = {
        name: performance(risk, event)
        for name, risk in zip((PATTERNS, LAST_VALUES), risks, strict=True)
    }
    for label, score, known in known_severity(cohort, spec.scope, patients, event):
        models.setdefault(label, performance(score[known], event[known], is_risk=False))
    return models
