"""What a score shows, and how far it can be trusted, in words."""

from evaluation.prediction import FOLDS
from icu_patterns.display.sentences import capitalised
from icu_patterns.display.text import share
from icu_patterns.errors import Cure, Notice, warning
from icu_patterns.study.cache import StudyData
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.outcomes import Outcomes, usable_outcomes
from icu_patterns.study.units import counted, listed

from ..analysis.baselines import LARGE, SAMPLED, Baselines
from ..analysis.learning import LearntScore
from ..analysis.risk_table import row_starts, totals_table
from ..analysis.spec import NEEDED_EVENTS, ScoreSpec, supported_items
from ..analysis.testing import SCORE, ScoreTest
from ..settings import EVENTS_PER_ITEM, MAX_ITEMS
from .items import condition, labels_of

FOR_RESEARCH = "For research only. This score has not been validated for decisions about a patient."
TESTING = "It has not yet been tested on patients that it was not learnt from."
TOO_FEW = "There are too few outcomes for a risk score."
NO_ITEM = "No item goes with the outcome clearly enough for a score."
NO_ITEM_NOTE = (
    "An item must go with the outcome among the patients in whom it was measured. Add patients or "
    "variables, or ban fewer."
)
TERMS = (
    "AUROC is the chance that a patient with the outcome is ranked above one without: 0.5 is a "
    "coin toss, 1 is perfect. The precision–recall area is the average predictive value over all "
    "thresholds; chance gives the outcome's rate. The Brier score is the mean squared error of the "
    "risks, so lower is better. Risks that come true have a calibration slope of 1 and an "
    "intercept of 0. The full model weighs every condition that the items were picked from. A "
    "severity score is used as it stands, on those who have it."
)
TOTALS_NOTE = (
    "Sensitivity is the share of all outcomes that were in patients with at least that row's "
    "points. The predictive value is the share of those patients who had the outcome."
)
CALIBRATION_NOTE = (
    "Each point is the patients with similar totals, with a 95% interval. Points on the diagonal "
    "mean that the risks came true."
)
SLIDE_NOTE = (
    "An AUROC of 0.5 is a coin toss, and 1 is perfect. The full model weighs every condition that "
    f"the items were picked from. {CALIBRATION_NOTE}"
)
DECISION_NOTE = (
    "The decision curve shows the gain from acting on every patient whose risk reaches a "
    "threshold: outcomes caught per 100 patients, less the false alarms weighed by that threshold. "
    "The score helps where it lies above both acting on all and acting on none."
)
_STEADY_EVENTS = 100  # the usual least number for judging a prediction model
_SLOPES = 0.8, 1.25
_LARGE_INTERCEPT = 0.3


def too_few_note(outcomes: Outcomes, disclosure: Disclosure = EXACT) -> str:
    events, patients = int(outcomes.had_event.sum()), int(outcomes.counted.sum())
    rarer = "had" if 2 * events <= patients else "did not have"
    count, size = outcomes.rarer_count, ""
    if count and not (disclosure.rounded or disclosure.is_small(count)):
        size = f" At this rate that is about {-(-NEEDED_EVENTS * patients // count):,} patients."
    return (
        f"Of the {disclosure.total(patients, 'patient')} who count, {disclosure.total(count)} "
        f"{rarer} the outcome “{outcomes.event}”. It takes {NEEDED_EVENTS} for a score of "
        f"{NEEDED_EVENTS // EVENTS_PER_ITEM} items.{size} Each further item takes "
        f"{EVENTS_PER_ITEM} more. Add patients, or choose another outcome or a shorter window."
    )


def score_finding(
    score: LearntScore, test: ScoreTest | None, outcomes: Outcomes, disclosure: Disclosure = EXACT
) -> str:
    """From what unseen patients showed, once that is known."""
    if not len(score.card.items):
        return NO_ITEM
    items = counted(len(score.card.items), "item")
    subject = f"A score of {items}"
    if test is None or not test.models:
        low, high = map(share, score.card.risk(row_starts(score)[[0, -1]]))
        return f"{subject} puts the risk of {outcomes.risk_of} at {low} to {high}."
    ranking, table = test.models[SCORE].ranking, totals_table(score, test, disclosure)
    if ranking.low <= 0.5:
        return f"{subject} predicts {outcomes.risk_of} no better than chance might."
    lowest, highest = (table.events / table.patients)[[0, -1]]
    if lowest >= highest:
        return f"{subject} predicts {outcomes.risk_of} with an AUROC of {ranking.auroc:.2f}."
    rise = f"from {share(lowest)} to {share(highest)}"
    return f"On a score of {items}, the rate of {outcomes.risk_of} rises {rise}."


def accuracy_sentence(test: ScoreTest, disclosure: Disclosure = EXACT) -> str:
    if not test.models:
        return "Its accuracy on unseen patients could not be measured."
    own = test.models[SCORE].ranking
    how = "In a second cohort of" if test.tested_on else "Cross-validated in"
    others = [f"{name} {model.ranking.auroc:.2f}" for name, model in test.severity.items()]
    return (
        f"{how} {disclosure.total(own.patients, 'patient')} ({disclosure.total(own.events)} with "
        f"the outcome), the AUROC is {own.auroc:.2f} (95% interval {own.low:.2f} to {own.high:.2f})"
        f"{f', against {listed(others)}' * bool(others)}."
    )


def method_note(test: ScoreTest) -> str:
    if test.tested_on:
        return "Thresholds, items and points were learnt from the first cohort only."
    return (
        f"The patients were split into {FOLDS} parts, and each part was scored with a card learnt "
        "from the others. Those cards differ a little from this one, so their patients are counted "
        "under the total that has the same risk."
    )


def order_sentence(others: Baselines) -> str:
    if others.order_gain is None:
        return ""
    gain, low, high = (f"{value:+.3f}".replace("-", "−") for value in others.order_gain)
    verdict = "The order of events adds nothing clear"
    if others.order_gain[1] > 0:
        verdict = "What happened earlier adds"
    return (
        f"{verdict} to the last values: outcome patterns differ from them by an "
        f"AUROC of {gain} (95% interval {low} to {high})."
    )


def baselines_note(others: Baselines | None) -> str:
    return bool(others and others.models) * (
        "Gradient boosting shows about the most that these data allow. Last-value states are the "
        "band that each variable was last in. They and the outcome patterns use no fixed traits."
    )


def large_note(others: Baselines, test: ScoreTest) -> str:
    part = f", and these three are tested on one of the {FOLDS} parts" * (not test.tested_on)
    return others.large * (
        f"With over {LARGE:,} patients, outcome patterns and last values are learnt from "
        f"{SAMPLED:,} of them and gradient boosting from all{part}."
    )


def card_notices(study: StudyData, spec: ScoreSpec, score: LearntScore) -> list[Notice]:
    found, size = [], len(score.card.items)
    if size > (supported := supported_items(study, spec.scope)):
        found.append(
            warning(
                f"These outcomes support about {counted(supported, 'item')}, one for every "
                f"{EVENTS_PER_ITEM}. With {size}, some items are likely to be chance."
            )
        )
    if 0 < size < min(spec.items or 0, MAX_ITEMS):
        found.append(Notice(f"After {counted(size, 'item')}, no other added enough."))
    for rule in spec.forced:
        if not any(rule.covers(item.measure) for item in score.items):
            label = capitalised(labels_of(study.cohort)[rule.name])
            found.append(warning(f"{label} is left out or hardly varies, so it cannot be forced."))
    event = score.data.event
    for item, holds in zip(score.items, score.conditions.holds(score.card.items), strict=True):
        if holds.all() or not holds.any() or event[holds].mean() <= event.mean():
            text = f"“{condition(item, score.data.table)}” does not go with a higher risk here."
            found.append(warning(f"{text} It is on the card only because it was forced."))
    if usable_outcomes(study, spec.scope).rarer_count < _STEADY_EVENTS:
        had = "had" if 2 * event.sum() <= len(event) else "did not have"
        text = f"Fewer than {_STEADY_EVENTS} patients {had} the outcome"
        found.append(Notice(f"{text}, so another sample would give a partly different card."))
    return found


def accuracy_notices(score: LearntScore, test: ScoreTest) -> list[Notice | str]:
    found: list[Notice | str] = list(test.notices)
    if test.unmeasurable:
        labels = (score.data.table.origin_of(own.measure).label for own in test.unmeasurable)
        lacking, items = (
            listed(list(dict.fromkeys(labels))),
            counted(len(test.unmeasurable), "item"),
        )
        cure = Cure("Learn again from what both cohorts have", "shared_only")
        found.append(
            warning(f"The second cohort lacks {lacking}, so it scores 0 on {items}.", cure)
        )
    if (own := test.models.get(SCORE)) and own.ranking.low > 0.5:
        if abs(own.calibration_intercept) > _LARGE_INTERCEPT:
            side = "low" if own.calibration_intercept > 0 else "high"
            found.append(warning(f"For unseen patients, the card's risks are too {side}."))
        elif not _SLOPES[0] <= own.calibration_slope <= _SLOPES[1]:
            fault = "too extreme" if own.calibration_slope < 1 else "too close together"
            found.append(Notice(f"For unseen patients, the card's risks look {fault}."))
    return found
