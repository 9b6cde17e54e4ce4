import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, roc_curve

from evaluation.confirmation import SHUFFLES, confirmed, shuffled
from evaluation.prediction import FOLDS, folds, performance, predicted_risk
from mining.recent.search import Scores
from tests.twins import recent as twin


def random_scores(random, count, top):
    return Scores(random.integers(1, 4, count), random.geometric(1 / top, count).astype(float))


def test_confirmation_equals_the_twin():
    kinds = set()
    for seed in range(80):
        random = np.random.default_rng(seed)
        observed = random_scores(random, random.integers(0, 25), random.uniform(1.5, 7))
        shuffles = [random_scores(random, random.integers(0, 6), 2) for _ in range(SHUFFLES)]
        pairs = [
            list(zip(*(c.tolist() for c in one), strict=True)) for one in [observed, *shuffles]
        ]
        flags = confirmed(observed, shuffles, 3).tolist()
        assert flags == twin.confirmed(pairs[0], pairs[1:])
        kinds.add((any(flags), all(flags)))
    assert {(False, False), (True, False)} <= kinds


@pytest.mark.parametrize(("max_states", "beaten_by"), [(3, 2), (4, 1), (5, 0)])
def test_longer_patterns_take_their_share_of_the_level_from_single_states(max_states, beaten_by):
    single, nothing = Scores(np.ones(1), np.full(1, 9.0)), Scores(np.zeros(0), np.zeros(0))
    for rivals in range(4):
        shuffles = [single] * rivals + [nothing] * (SHUFFLES - rivals)
        assert confirmed(single, shuffles, max_states).tolist() == [rivals <= beaten_by]


def test_shuffles_keep_the_outcomes_and_follow_the_seed():
    labels = np.array([1, 0, 1, 0, 0])
    rows = shuffled(labels, seed=1)
    assert (rows.sum(axis=1) == 2).all()
    assert len(np.unique(rows, axis=0)) == 10
    assert (rows == shuffled(labels, seed=1)).all()


def test_folds_share_out_the_patients_and_the_events():
    event = np.arange(200) < 40
    fold = folds(event, seed=0)
    assert np.bincount(fold).tolist() == [200 / FOLDS] * FOLDS
    assert np.bincount(fold, event).tolist() == [40 / FOLDS] * FOLDS


def test_auroc_and_its_interval_follow_their_definitions():
    random = np.random.default_rng(0)
    event = random.random(200) < 0.3
    risk = np.round(expit(random.normal(event * 1.0)), 1)
    result = performance(risk, event)
    assert result.auroc == pytest.approx(roc_auc_score(event, risk))
    assert (
        pytest.approx(np.array(roc_curve(event, risk, drop_intermediate=False)[:2])) == result.roc.T
    )
    wins = (np.sign(risk[event, None] - risk[~event]) + 1) / 2
    variance = sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
    spread = 1.959964 * np.sqrt(variance) / (result.auroc * (1 - result.auroc))
    assert [result.low, result.high] == pytest.approx(
        expit(logit(result.auroc) + np.array([-spread, spread]))
    )
    predicted, observed, sizes = result.calibration.T
    assert [predicted @ sizes, observed @ sizes] == pytest.approx([risk.sum(), event.sum()])


def test_without_a_feature_that_varies_the_risk_is_the_base_rate():
    event = np.arange(20) < 5
    for train in np.zeros((20, 0), bool), np.ones((20, 2), bool):
        assert predicted_risk(train, event, train[:2], 1).tolist() == [0.25, 0.25]


@pytest.mark.parametrize("features", [1, 7, 64, 150])
def test_the_risks_equal_those_of_scikit_learn(features):
    random = np.random.default_rng(features)
    flags = random.random((400, features)) < random.uniform(0.1, 0.6, features)
    event = random.random(400) < expit(2 * flags[:, -1] - 1.5)
    train, scales = flags[:300], random.choice([1, 1 / 3], features)
    shares = train.mean(axis=0)
    design = (flags - shares) * scales / np.sqrt(shares * (1 - shares) @ scales**2)
    model = LogisticRegression(C=0.5, tol=1e-10).fit(design[:300], event[:300])
    risks = predicted_risk(train, event[:300], flags[300:], 0.5, scales)
    assert risks == pytest.approx(model.predict_proba(design[300:])[:, 1], abs=1e-4)
