"""What TRIPOD asks of a score's methods, beyond how its items were picked."""

from icu_patterns.study.units import listed

from ..analysis.learning import LearntScore
from ..analysis.spec import ScoreSpec
from ..analysis.testing import ScoreTest
from ..settings import EVENTS_PER_ITEM


def validation_methods(score: LearntScore, spec: ScoreSpec, test: ScoreTest) -> str:
    card = score.card
    text = (
        f"One item was allowed for every {EVENTS_PER_ITEM} patients with the rarer outcome. "
        * (spec.items is None)
        + "A condition that was not measured scored 0, and nothing was imputed. The log-odds of "
        + f"the outcome are {card.intercept:.3f} + {card.per_point:.3f} × the total.".replace(
            " -", " −"
        )
    )
    if not test.models:
        return f"{text} Too few unseen patients had each outcome to measure its accuracy."
    how = "Every step was repeated in each fold of a stratified five-fold cross-validation."
    if test.tested_on:
        how = "The finished score was applied to the second cohort, without recalibration."
    others = listed(["the ridge regression", *test.severity])
    return (
        f"{text}\n{how} We measured the score's discrimination by the AUROC, with DeLong's 95% "
        "interval, and by the precision–recall area; its calibration by the slope, the intercept "
        "and the observed rates, with Wilson's 95% intervals; its overall error by the Brier "
        f"score; and its net benefit by a decision curve. It was compared with {others}. "
        "Neighbouring totals were pooled into risk groups until each held enough patients."
    )
