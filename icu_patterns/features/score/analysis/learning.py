"""Learning a score from some patients: its thresholds, its full model and its card."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from icu_patterns.errors import InputError
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.outcomes import usable_outcomes
from mining.score.card import PointsCard, fit_card, holds_among_measured
from mining.score.conditions import Conditions
from mining.score.full_model import FullModel, full_model
from mining.score.thresholds import round_thresholds

from .measures import Measure, MeasureTable, measure_table
from .rules import Item, ItemRule, measure_rule
from .sense import is_severity_score, sensible
from .spec import ScoreSpec, supported_items

# How much more the full model expects of a measure than of the others. These were set by
# cross-validation on PhysioNet 2012 set A.
_PRIOR_SCALES = {"trait": 3.0, "last": 1.5}
# With a weak signal the full model's risks lie so close that picking stops after a few items. A
# card that only ranks can spread them. This was set by cross-validation on PhysioNet 2019.
_RANKING_SPREAD = 3
_YES = np.array([1.0])


@dataclass(frozen=True, eq=False)
class ScoreData:
    """The patients who count, without ids, as the executor sends them."""

    table: MeasureTable
    event: np.ndarray
    size: int
    banned: tuple[ItemRule, ...]
    forced: tuple[ItemRule, ...]  # those whose item is still to be picked
    exact: tuple[Item, ...]  # forced as they stand
    early_warning: bool = False  # the card only ranks, and gives no risks

    def conditions(self, values: np.ndarray, thresholds: list[np.ndarray]) -> Conditions:
        """Each exact item is one more measure, of 0 or 1, after the table's."""
        if self.exact:
            row_of = self.table.measures.index
            values = np.vstack([values, *(i.holds(values[row_of(i.measure)]) for i in self.exact)])
        return Conditions.of(values, thresholds + [_YES] * len(self.exact))


@dataclass(frozen=True, eq=False)
class LearntScore:
    data: ScoreData
    thresholds: list[np.ndarray]
    conditions: Conditions  # of the patients that it was learnt from
    full: FullModel
    card: PointsCard

    @property
    def items(self) -> list[Item]:
        measures, own = self.data.table.measures, self.conditions
        return [
            Item(
                measures[own.measure[at]], ">=" if own.above[at] else "<", own.threshold[at].item()
            )
            if own.measure[at] < len(measures)
            else self.data.exact[own.measure[at] - len(measures)]
            for at in self.card.items
        ]

    def risks(self, values: np.ndarray) -> np.ndarray:
        """float[(card, full model), patient], from float[measure, patient]."""
        conditions = self.data.conditions(values, self.thresholds)
        by_card = self.card.risk(self.card.totals(conditions))
        return np.array([by_card, expit(self.full.log_odds(conditions))])


def score_data(study: StudyData, spec: ScoreSpec) -> ScoreData:
    table, outcomes = measure_table(study, spec.scope), usable_outcomes(study, spec.scope)
    exact, forced = [], []
    for rule in spec.forced:
        covered = [measure for measure in table.measures if rule.covers(measure)]
        if covered and rule.comparison:
            exact.append(Item(covered[0], rule.comparison, rule.threshold))
        elif covered:
            forced.append(rule)
    for rule in (*spec.banned, *spec.forced):
        _check(rule, table.measures)
    size = spec.items or supported_items(study, spec.scope)
    event = outcomes.had_event[outcomes.counted]
    return ScoreData(table, event, size, spec.banned, tuple(forced), tuple(dict.fromkeys(exact)))


def _check(rule: ItemRule, measures: tuple[Measure, ...]) -> None:
    own = [measure for measure in measures if measure.name == rule.name]
    if own and not any(map(rule.covers, own)):
        known = (measure_rule(one) + f" = {one.category}" * bool(one.category) for one in own)
        raise InputError(f"There is no such item of {rule.name}. Choose from: {', '.join(known)}.")


@step
def learnt_score(study: StudyData, spec: ScoreSpec) -> LearntScore:
    return learn(score_data(study, spec), slice(None))


def learn(data: ScoreData, training: np.ndarray | slice) -> LearntScore:
    table, event = data.table, data.event[training]
    values = np.ascontiguousarray(table.values[:, training])
    thresholds = [
        _YES if measure.category else round_thresholds(own)
        for measure, own in zip(table.measures, values, strict=True)
    ]
    conditions = data.conditions(values, thresholds)
    full = full_model(conditions, event, prior_scales(data)[conditions.measure])
    eligible, required = candidates(data, conditions, event)
    names = [own.name for own in (*table.measures, *(item.measure for item in data.exact))]
    variables = np.unique(names, return_inverse=True)[1][conditions.measure]
    log_odds = full.log_odds(conditions)
    if data.early_warning:
        log_odds += (_RANKING_SPREAD - 1) * (log_odds - log_odds.mean())
    card = fit_card(conditions, expit(log_odds), data.size, eligible, required, variables)
    return LearntScore(data, thresholds, conditions, full, card)


def prior_scales(data: ScoreData) -> np.ndarray:
    """Per measure. Severity scores are left out, since the score is measured against them."""
    scales = [
        0 if is_severity_score(origin) else _PRIOR_SCALES.get(measure.kind, 1.0)
        for measure, origin in zip(data.table.measures, data.table.origins, strict=True)
    ]
    return np.array(scales + [0] * len(data.exact))


def candidates(
    data: ScoreData, conditions: Conditions, event: np.ndarray
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The conditions that may be items, and the sets from which one must be."""
    measures = data.table.measures

    def covered(rule: ItemRule) -> np.ndarray:
        return np.isin(conditions.measure, np.flatnonzero(list(map(rule.covers, measures))))

    unbanned = np.ones(len(conditions), bool)
    for rule in data.banned:
        other_side = conditions.above != rule.comparison.startswith(">")
        unbanned &= ~covered(rule) | (other_side & bool(rule.comparison))
    makes_sense = sensible(conditions, measures, data.table.origins, data.early_warning)
    holds = holds_among_measured(conditions, event)
    required = [
        (conditions.measure == len(measures) + number) & conditions.above
        for number in range(len(data.exact))
    ]
    for rule in sorted(data.forced, key=lambda rule: rule.kind is None):
        own = covered(rule)
        for wish in (unbanned, makes_sense, holds):
            own = own & wish if (own & wish).any() else own
        if own.any() and not any((own & other).any() for other in required):
            required.append(own)
    return unbanned & makes_sense & holds, required
