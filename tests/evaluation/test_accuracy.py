import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.metrics import average_precision_score, brier_score_loss, roc_auc_score
from statsmodels.stats.proportion import proportion_confint

from evaluation.accuracy import accuracy, net_benefit
from evaluation.outcomes import rate_interval
from evaluation.prediction import auroc_gain


def drawn(seed):
    """Risks with ties that are too extreme and too low, and outcomes."""
    random = np.random.default_rng(seed)
    log_odds = random.normal(-1, 1, 300).round(1)
    return expit(1.5 * log_odds - 0.4), random.random(300) < expit(log_odds)


@pytest.mark.parametrize("seed", range(5))
def test_the_measures_equal_the_libraries(seed):
    risk, event = drawn(seed)
    found, ones = accuracy(risk, event), np.ones(len(risk))
    slope = sm.Logit(event, np.column_stack([ones, logit(risk)])).fit(disp=0).params[1]
    (intercept,) = sm.Logit(event, ones, offset=logit(risk)).fit(disp=0).params
    assert found.precision_recall_area == pytest.approx(average_precision_score(event, risk))
    assert found.brier == pytest.approx(brier_score_loss(event, risk))
    assert found.calibration_slope == pytest.approx(slope, abs=1e-4)
    assert found.calibration_intercept == pytest.approx(intercept, abs=1e-4)


def test_one_risk_for_everyone_has_no_slope():
    found = accuracy(np.full(40, 0.25), np.arange(40) < 10)
    assert np.isnan(found.calibration_slope) and found.precision_recall_area == 0.25
    assert found.calibration_intercept == pytest.approx(0)


def test_net_benefit_follows_its_definition():
    risk, event = drawn(0)
    thresholds = np.append(np.arange(1, 10) / 10, risk[:5])
    expected = [
        (event[risk >= at].sum() - (~event)[risk >= at].sum() * at / (1 - at)) / len(risk)
        for at in thresholds
    ]
    assert net_benefit(risk, event, thresholds) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_the_paired_interval_is_delongs(seed):
    risk, event = drawn(seed)
    other = (logit(risk) + np.random.default_rng(9).normal(size=len(risk))).round()
    first, second = (np.sign(own[event, None] - own[~event]) / 2 for own in (risk, other))
    pairs = first - second
    variance = sum(pairs.mean(axis).var(ddof=1) / pairs.shape[1 - axis] for axis in (0, 1))
    gain = roc_auc_score(event, risk) - roc_auc_score(event, other)
    expected = gain + 1.959964 * np.sqrt(variance) * np.array([0, -1, 1])
    assert auroc_gain(risk, other, event) == pytest.approx(expected)


def test_a_rates_interval_is_wilsons():
    events, patients = np.array([0, 3, 50]), np.array([20, 7, 50])
    expected = proportion_confint(events, patients, method="wilson")
    np.testing.assert_allclose(rate_interval(events, patients), expected, atol=1e-6)
