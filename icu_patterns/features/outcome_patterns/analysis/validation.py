"""How well outcome patterns predict for patients that nothing was learnt from."""

from dataclasses import dataclass

import numpy as np

from evaluation.prediction import (
    PER_STATE,
    PICKED,
    UNPICKED,
    Performance,
    enough,
    most_features,
    performance,
    predicted_risk,
)
from icu_patterns.cohort.model import Cohort
from icu_patterns.study.cache import Study, step
from icu_patterns.study.giveaways import severity_scores
from icu_patterns.study.slotting import slot_table
from mining.recent.patterns import matches, without_twins
from mining.recent.search import mine

from .folds import cross_validated, too_few
from .second_cohort import second_cohort
from .spec import Problem, Question, problem_of, usable_outcomes, within_limits
from .stays import Stays

PATTERNS, LAST_VALUES = "Outcome patterns", "Last-value states"


@dataclass(frozen=True, eq=False)
class Validation:
    models: dict[str, Performance]  # the patterns first, then the baselines; none if too few events
    tested_on: str | None = None  # the second cohort's name; None where cross-validated
    notices: tuple[str, ...] = ()

    @property
    def auroc(self) -> float | None:
        return self.models[PATTERNS].auroc if self.models else None


def validation(study: Study, question: Question, test: Study | None = None) -> Validation:
    """Tested on a second cohort if there is one, and else cross-validated."""
    return _cross_validated(study, question) if test is None else _tested(test, study, question)


@step
def _cross_validated(study: Study, question: Question) -> Validation:
    problem, outcomes = problem_of(study, question), usable_outcomes(study, question.scope)
    event = problem.labels == problem.bad
    if not enough(event):
        return Validation({}, notices=(too_few(study.cohort.name, outcomes.event, event),))
    with within_limits():
        risks = cross_validated(_fold, problem, event, question.seed)
    patients = slot_table(study, question.scope).patients[outcomes.counted]
    return Validation(_compared(risks, event, study.cohort, patients, question))


@step
def _tested(test: Study, study: Study, question: Question) -> Validation:
    """Kept with the second cohort, so that it goes when that does."""
    problem, second = problem_of(study, question), second_cohort(test, study, question)
    name = test.cohort.name
    for cohort, event in (
        (study.cohort.name, problem.labels == problem.bad),
        (name, second.event),
    ):
        if not enough(event):
            notice = too_few(cohort, usable_outcomes(study, question.scope).event, event)
            return Validation({}, name, (*second.notices, notice))
    with within_limits():
        risks = _risks(problem, np.ones(len(problem.labels), bool), second.stays)
    models = _compared(risks, second.event, test.cohort, second.patients, question)
    return Validation(models, name, second.notices)


def _fold(problem: Problem, held_out: np.ndarray) -> np.ndarray:
    return _risks(problem, ~held_out, problem.stays.where(held_out))


def _risks(problem: Problem, training: np.ndarray, unseen: Stays) -> np.ndarray:
    """float[(patterns, last values), stay]. Cuts, patterns and weights come from `training`."""
    stays, labels, gap = problem.stays.where(training), problem.labels[training], problem.rules.gap
    abstraction, event = problem.abstractor.learn(stays, labels), labels == problem.bad
    known, new = abstraction.records(stays), abstraction.records(unseen)
    findings = mine(known, labels, problem.rules).findings
    places = without_twins(known, findings, gap)[: most_features(max(known.count, new.count))]
    patterns = [findings[place].pattern for place in places]
    train, test = (matches(records, patterns, gap).T for records in (known, new))
    scales = PER_STATE ** np.array([len(pattern) for pattern in patterns])
    by_patterns = predicted_risk(train, event, test, PICKED, scales)
    by_last_values = predicted_risk(known.last_states(), event, new.last_states(), UNPICKED)
    return np.array([by_patterns, by_last_values])


def _compared(
    risks: np.ndarray, event: np.ndarray, cohort: Cohort, patients: np.ndarray, question: Question
) -> dict[str, Performance]:
    models = {
        name: performance(risk, event)
        for name, risk in zip((PATTERNS, LAST_VALUES), risks, strict=True)
    }
    for trait in severity_scores(cohort, question.scope):
        score = trait.values[patients]
        known = ~np.isnan(score)
        if enough(event[known]):
            scored = performance(score[known], event[known], is_risk=False)
            models.setdefault(trait.label, scored)
    return models
