"""A score's accuracy, as rows to read and as exact records."""

from typing import Any

import numpy as np

from evaluation.accuracy import Accuracy, net_benefit
from icu_patterns.display.spreadsheets import Rows
from icu_patterns.display.text import number, rate, share
from icu_patterns.study.disclosure import EXACT, Disclosure

from ..analysis.baselines import Baselines
from ..analysis.learning import LearntScore
from ..analysis.risk_table import totals_table
from ..analysis.testing import FULL_MODEL, SCORE, ScoreTest
from .items import card_lines, total_names

ALL, NOBODY = "Act on all", "Act on none"


def all_models(test: ScoreTest, others: Baselines | None) -> dict[str, Accuracy]:
    own = test.models | (others.models if others else {})
    return own | {name: model for name, model in test.severity.items() if name not in own}


def model_rows(models: dict[str, Accuracy], disclosure: Disclosure = EXACT) -> Rows:
    """A count is left out where it would tell of the few patients who lack a severity score."""
    everyone = models[SCORE].ranking.patients if models else 0
    return [
        {
            "Predictor": name,
            "AUROC (95% interval)": f"{own.auroc:.3f} ({own.low:.3f} to {own.high:.3f})",
            "Precision–recall area": number(model.precision_recall_area),
            "Brier score": number(model.brier),
            "Calibration slope": _signed(model.calibration_slope),
            "Intercept": _signed(model.calibration_intercept),
            "Patients": "nearly all"
            if disclosure.is_small(everyone - own.patients)
            else disclosure.total(own.patients),
        }
        for name, model in models.items()
        for own in [model.ranking]
    ]


def aurocs_only(rows: Rows) -> Rows:
    """Of `model_rows`, for a slide."""
    return [dict(list(row.items())[:2]) for row in rows]


def _signed(value: float) -> str:
    return number(round(value, 2) + 0.0, 2).replace("-", "−")


def totals_rows(score: LearntScore, test: ScoreTest, disclosure: Disclosure = EXACT) -> Rows:
    table = totals_table(score, test, disclosure)
    names, (reaching, caught) = total_names(table.starts), table.reaching
    return [
        {
            "Total": name,
            # Exact rows would add up to a total that is given only roughly.
            "Patients": rate(table.patients[at], reaching[0])
            if disclosure.rounded
            else f"{table.patients[at]:,}",
            "Predicted risk": share(table.predicted[at]),
            "Observed rate": rate(table.events[at], table.patients[at]),
            "Sensitivity": rate(caught[at], caught[0]),
            "Predictive value": rate(caught[at], reaching[at]),
        }
        for at, name in enumerate(names)
    ]


def decision_curves(
    score: LearntScore, test: ScoreTest, disclosure: Disclosure = EXACT
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The thresholds, and each way's net benefit at them."""
    event = test.event
    top = np.clip(np.quantile(test.risks[0], 0.98), 0.1, 0.9)
    thresholds = np.arange(1, int(100 * top) + 1) / 100
    risks = dict(zip((SCORE, FULL_MODEL), test.risks, strict=True))
    if disclosure.min_group > 1:  # each step of an exact curve is a few patients
        table = totals_table(score, test, disclosure)
        row = np.searchsorted(table.starts, score.card.nearest_totals(test.risks[0]), "right") - 1
        risks = {SCORE: table.predicted[row]}
    risks |= {ALL: np.ones(len(event)), NOBODY: np.zeros(len(event))}
    return thresholds, {name: net_benefit(own, event, thresholds) for name, own in risks.items()}


def item_records(score: LearntScore) -> Rows:
    table, event = score.data.table, score.data.event
    return [
        {"condition": line.condition, "points": line.points, "rule": line.item.rule}
        | {"patients": int(holds.sum()), "events": int(event[holds].sum())}
        for line in card_lines(score)
        for holds in [line.item.holds(table.values_of(line.item.measure))]
    ]


def risk_records(score: LearntScore) -> Rows:
    risks = score.card.risk(np.arange(score.card.points.sum() + 1)).tolist()
    return [{"total": total, "risk": risk} for total, risk in enumerate(risks)]


def accuracy_records(score: LearntScore, test: ScoreTest, others: Baselines) -> dict[str, Any]:
    """The JSON's figures from unseen patients."""
    own, (thresholds, curves) = test.models[SCORE], decision_curves(score, test)
    totals = score.card.nearest_totals(test.risks[0])
    patients, events = np.bincount(totals), np.bincount(totals, test.event).astype(int)
    gain = others.order_gain
    return {
        **_model_record(own),
        "full_auroc": test.models[FULL_MODEL].ranking.auroc,
        "order_gain": gain and dict(zip(("auroc", "low", "high"), gain, strict=True)),
        "models": [
            {"name": name, **_model_record(model)}
            | {"patients": model.ranking.patients, "events": model.ranking.events}
            for name, model in all_models(test, others).items()
        ],
        "by_total": [
            {"total": total, "patients": int(patients[total]), "events": int(events[total])}
            | {"sensitivity": float(events[total:].sum() / events.sum())}
            | {"predictive_value": float(events[total:].sum() / patients[total:].sum())}
            for total in np.flatnonzero(patients).tolist()
        ],
        "decision_curve": [
            {"threshold": threshold, "score": card, "full_model": full, "all": everyone}
            for threshold, card, full, everyone in np.column_stack(
                [thresholds, curves[SCORE], curves[FULL_MODEL], curves[ALL]]
            ).tolist()
        ],
    }


def _model_record(model: Accuracy) -> dict[str, float]:
    return {
        "auroc": model.ranking.auroc,
        "low": model.ranking.low,
        "high": model.ranking.high,
        "precision_recall_area": model.precision_recall_area,
        "brier": model.brier,
        "calibration_slope": model.calibration_slope,
        "calibration_intercept": model.calibration_intercept,
    }
