"""What a score is learnt from, with the defaults filled in."""

from dataclasses import dataclass

from evaluation.prediction import MIN_EVENTS
from icu_patterns.features.outcome_patterns.analysis.spec import PredictionSpec, prediction_spec
from icu_patterns.study.cache import StudyData
from icu_patterns.study.defaults import with_definitions
from icu_patterns.study.outcomes import usable_outcomes
from icu_patterns.study.settings import Scope, Settings
from icu_patterns.study.slotting import variables_of
from icu_patterns.study.validation.second_cohort import second_cohort

from ..settings import EVENTS_PER_ITEM, MAX_ITEMS, Scoring
from .rules import ItemRule, read_rule

NEEDED_EVENTS = max(2 * EVENTS_PER_ITEM, MIN_EVENTS)  # one item would be no score


@dataclass(frozen=True)
class ScoreSpec:
    scope: Scope
    items: int | None
    banned: tuple[ItemRule, ...]
    forced: tuple[ItemRule, ...]
    seed: int


def baseline_spec(
    study: StudyData, settings: Settings, test: StudyData | None = None
) -> PredictionSpec:
    """The score has the scope of the outcome patterns, so that both count the same patients."""
    spec, chosen = prediction_spec(study, settings), Scoring.of(settings)
    forced = [read_rule(text, study.cohort).name for text in chosen.forced]
    wanted = [*variables_of(study, spec.scope), *(n for n in forced if n in study.cohort.series)]
    scope = spec.scope.but(variables=tuple(dict.fromkeys(wanted)))
    if test is not None and chosen.shared_only:
        second = second_cohort(test, study, scope)
        lacking = [name for name, own in study.cohort.traits.items() if second.trait(own) is None]
        scope = scope.but(variables=second.scope.variables, excluded=(*scope.excluded, *lacking))
    return prediction_spec(study, settings.but(scope=scope))


def score_spec(study: StudyData, settings: Settings, test: StudyData | None = None) -> ScoreSpec:
    chosen = Scoring.of(settings)
    banned, forced = (
        tuple(dict.fromkeys(read_rule(text, study.cohort) for text in texts))
        for texts in (chosen.banned, chosen.forced)
    )
    banned += tuple(
        ItemRule(name)
        for name, own in study.cohort.series.items()
        if any(ItemRule(source) in banned for source in own.variable.inputs)
    )
    scope = settings.scope
    if scope.variables is None:
        scope = scope.but(variables=with_definitions(study, scope))
    scope = baseline_spec(study, settings.but(scope=scope), test).scope
    return ScoreSpec(scope, chosen.items, banned, forced, settings.seed)


def supported_items(study: StudyData, scope: Scope) -> int:
    return max(1, min(usable_outcomes(study, scope).rarer_count // EVENTS_PER_ITEM, MAX_ITEMS))
