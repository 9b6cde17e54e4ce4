"""A points score from cases and controls, and how it ranks those that it has not seen."""

from dataclasses import dataclass, replace

import numpy as np

from evaluation.matching import auroc_within
from evaluation.prediction import FOLDS, MIN_EVENTS, performance
from icu_patterns.features.score.analysis.learning import LearntScore, ScoreData, learn, score_data
from icu_patterns.features.score.analysis.measures import MeasureTable, values_like
from icu_patterns.features.score.analysis.rules import Item
from icu_patterns.features.score.analysis.spec import ScoreSpec
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.execution.executor import map_runs
from icu_patterns.study.slotting import last_measured, slot_table

from .samples import SPLITS, CaseControl, sample_of, second_sample
from .spec import EventSpec

SIRS, SIRS_CRITERIA = "sirs", 2
CONTROL_SHARES = (0.1, 0.05, 0.02)  # an alarm rings at a total that at most so many controls reach


@dataclass(frozen=True, eq=False)
class EventScore:
    """A card without risks, which a case–control sample cannot give."""

    items: tuple[Item, ...]
    points: np.ndarray
    table: MeasureTable  # of the items' measures, without patients
    alarm_totals: tuple[int, ...]  # for each of `CONTROL_SHARES`

    @classmethod
    def of(cls, learnt: LearntScore, case: np.ndarray) -> "EventScore":
        items, table = tuple(learnt.items), learnt.data.table
        measures = tuple(item.measure for item in items)
        origins = tuple(map(table.origin_of, measures))
        reached = learnt.card.totals(learnt.conditions)
        controls = np.sort(reached[~case])[::-1]
        # Controls who are about to be cases may share the top total, and then it still rings.
        top = max(1, int(reached.max()))
        totals = tuple(
            min(int(controls[int(own * len(controls))]) + 1, top) for own in CONTROL_SHARES
        )
        own = MeasureTable(measures, origins, np.empty((len(items), 0)), table.grid)
        return cls(items, learnt.card.points, own, totals)

    def variables(self, spec: EventSpec) -> list[str]:
        return [name for name in spec.variables if any(name == m.name for m in self.table.measures)]

    def totals(self, values: np.ndarray) -> np.ndarray:
        """From float[item, row]."""
        holds = [item.holds(own) for item, own in zip(self.items, values, strict=True)]
        return self.points @ np.reshape(holds, values.shape)

    def totals_in(self, data: StudyData, spec: EventSpec) -> np.ndarray:
        """For each row of a look-back that holds the card's variables."""
        cohort = data.cohort
        variables = tuple(cohort.series[name].variable for name in self.variables(spec))
        values = values_like(
            self.table, data, spec.settings.scope, variables, np.arange(len(cohort))
        )
        return self.totals(values.reshape(len(self.items), len(cohort)))


@dataclass(frozen=True, eq=False)
class Ranking:
    """AUROCs with their intervals, in unseen sets. NaN where those have too few cases."""

    sample: CaseControl
    score: tuple[float, ...]
    sirs: tuple[float, ...] | None  # None where the data cannot give it
    in_second_cohort: bool

    @property
    def is_measured(self) -> bool:
        return not np.isnan(self.score[0])

    @property
    def beats_chance(self) -> bool:
        return self.score[1] > 0.5


def _score_data(sample: CaseControl) -> ScoreData:
    spec = ScoreSpec(sample.spec.settings.scope, None, (), (), sample.spec.seed)
    return replace(score_data(sample.data(), spec), early_warning=True)


@step
def learnt_card(study: StudyData, spec: EventSpec) -> LearntScore:
    return learn(_score_data(sample_of(study, spec)), slice(None))


def event_score(study: StudyData, spec: EventSpec) -> EventScore:
    return EventScore.of(learnt_card(study, spec), sample_of(study, spec).case)


@step
def fold_scores(
    study: StudyData, spec: EventSpec, split: int
) -> tuple[list[EventScore], np.ndarray]:
    """The card that is learnt without each fold, and each row's total on the one for its fold."""
    sample = sample_of(study, spec, split)
    data, fold = _score_data(sample), sample.fold[sample.person]
    parts = [fold == number for number in range(FOLDS)]
    cards, totals = map_runs(_without, data, parts, "Cross-validating"), np.zeros(len(fold))
    for card, part in zip(cards, parts, strict=True):
        rows = [data.table.measures.index(item.measure) for item in card.items]
        totals[part] = card.totals(data.table.values[rows][:, part])
    return cards, totals


def _without(data: ScoreData, held_out: np.ndarray) -> EventScore:
    return EventScore.of(learn(data, ~held_out), data.event[~held_out])


def unseen_sample(study: StudyData, spec: EventSpec, test: StudyData | None) -> CaseControl:
    return second_sample(test, study, spec) if test else sample_of(study, spec, 1)


def ranking(study: StudyData, spec: EventSpec, test: StudyData | None = None) -> Ranking:
    """In a second cohort if there is one, and else cross-validated."""
    return _ranking(test or study, study, spec, test is not None)


@step
def _ranking(unseen: StudyData, study: StudyData, spec: EventSpec, is_second: bool) -> Ranking:
    splits = range(1, SPLITS + 1)
    samples = (
        [second_sample(unseen, study, spec)]
        if is_second
        else [sample_of(study, spec, n) for n in splits]
    )
    if not all(map(can_test, samples)):
        return Ranking(samples[0], (np.nan,) * 3, None, is_second)
    if is_second:
        totals = [event_score(study, spec).totals_in(samples[0].data(), spec)]
    else:
        totals = [fold_scores(study, spec, split)[1] for split in splits]
    sirs = None
    if has_sirs(samples[0]):
        counts = [sirs_in(replace(own, like=own.cohort).data(SIRS), spec) for own in samples]
        sirs = _mean_auroc(samples, counts)
    return Ranking(samples[0], _mean_auroc(samples, totals), sirs, is_second)


def _mean_auroc(samples: list[CaseControl], scores: list[np.ndarray]) -> tuple[float, ...]:
    return tuple(np.mean(list(map(_auroc, samples, scores)), axis=0).tolist())


def can_test(sample: CaseControl) -> bool:
    return min(sample.cases, sample.controls) >= MIN_EVENTS


def has_sirs(sample: CaseControl) -> bool:
    return SIRS in sample.cohort.series and len(sample.cohort.series[SIRS].value) > 0


def sirs_in(data: StudyData, spec: EventSpec) -> np.ndarray:
    """The latest count of criteria in each row's look-back, and 0 without one."""
    scope = spec.settings.scope.but(variables=(SIRS,), summary="last")
    return np.nan_to_num(last_measured(slot_table(data, scope).values[0]))


def _auroc(sample: CaseControl, score: np.ndarray) -> tuple[float, ...]:
    if sample.sets is not None:
        return auroc_within(score, sample.case, sample.sets)
    found = performance(score, sample.case, is_risk=False)
    return found.auroc, found.low, found.high
