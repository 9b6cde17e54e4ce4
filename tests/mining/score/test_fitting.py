import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import pearsonr
from sklearn.linear_model import LogisticRegression

from mining.score._selection import ItemSearch
from mining.score.card import fit_card, holds_among_measured
from mining.score.conditions import Conditions
from mining.score.full_model import full_model, ridge
from mining.score.logistic import fit_logistic, log_loss
from mining.score.thresholds import round_thresholds
from tests.twins import score as twin


def drawn(seed, patients=301, measures=5, strength=1.0):
    """Conditions, their matrix, true risks and outcomes."""
    random = np.random.default_rng(seed)
    values = (random.normal(size=(measures, patients)) + random.normal(size=patients) / 2).round(1)
    risk = expit(-1.5 + strength * (values[0] + values[1] / 2 - values[2] / 2))
    values[random.random(values.shape) < 0.2] = np.nan
    thresholds = [
        random.permutation([-1, -0.5, 0, 0.5, 1])[: random.integers(1, 4)] for _ in values
    ]
    thresholds = [*map(np.sort, thresholds[:-1]), np.zeros(0)]
    conditions = Conditions.of(values, thresholds)
    return conditions, twin.matrix(values, thresholds), risk, random.random(patients) < risk


@pytest.mark.parametrize("seed", range(8))
def test_conditions_are_their_matrix(seed):
    conditions, matrix, risk, event = drawn(seed, patients=40 + seed)
    weights = np.random.default_rng(seed).normal(size=len(conditions))
    assert (matrix == conditions.holds(range(len(conditions))).T).all()
    np.testing.assert_allclose(conditions.totals(weights), matrix @ weights, atol=1e-12)
    np.testing.assert_allclose(conditions.sums(risk), risk @ matrix, atol=1e-12)
    measured = (matrix[:, ::2] | matrix[:, 1::2]).repeat(2, axis=1)
    np.testing.assert_allclose(conditions.measured(risk), risk @ measured)
    for holds, known, z in zip(matrix.T, measured.T, conditions.z_scores(event), strict=True):
        r = pearsonr(1.0 * holds[known], 1.0 * event[known]).statistic
        assert z == pytest.approx(r * np.sqrt(known.sum()))
    np.testing.assert_allclose(conditions.among(event).sums(risk[event]), (risk * event) @ matrix)


@pytest.mark.parametrize(
    ("middle", "spread", "decimals"), [(7.4, 0.07, 2), (0, 3, 1), (250, 90, 0)]
)
def test_thresholds_are_round_and_split_the_values(middle, spread, decimals):
    values = np.random.default_rng(0).normal(middle, spread, 2000).round(decimals)
    thresholds = round_thresholds(np.append(values, np.nan))
    assert len(thresholds) >= 12 and (thresholds == thresholds.round(decimals)).all()
    assert all(0 < (values < cut).mean() < 1 for cut in thresholds)


def test_a_scale_of_whole_numbers_has_no_threshold_between_them():
    medians = np.append(np.arange(3, 16).repeat(30), np.arange(3.5, 15).repeat(6))
    assert set(round_thresholds(medians)) <= set(range(4, 16))
    assert not len(round_thresholds(np.full(50, 15.0))) and not len(
        round_thresholds(np.arange(9.0))
    )


@pytest.mark.parametrize("seed", range(4))
def test_logistic_regression_equals_statsmodels(seed):
    _, matrix, risk, event = drawn(seed)
    for outcome in (risk, event.astype(float)):
        weights, loss = fit_logistic(matrix[:, 1::4].T, outcome)
        expected, least = twin.fitted(matrix[:, 1::4], outcome)
        np.testing.assert_allclose(weights, expected, atol=1e-4)
        assert loss == pytest.approx(least)


def test_logistic_regression_stays_finite_where_a_column_separates_or_repeats():
    event = np.arange(40) < 10
    weights, loss = fit_logistic(np.array([event, event]), event)
    assert np.isfinite(weights).all() and loss < 0.01


@pytest.mark.parametrize("seed", range(4))
def test_ridge_equals_scikit_learn(seed):
    conditions, matrix, _, event = drawn(seed)
    scales = np.random.default_rng(seed).choice([0, 1.0, 3.0], len(conditions))
    design = matrix * scales / np.sqrt((matrix * scales).var(axis=0).sum())
    expected = LogisticRegression(C=2, tol=1e-9, max_iter=1000).fit(design, event)
    found = ridge(conditions, event, scales, 2).log_odds(conditions)
    np.testing.assert_allclose(found, expected.decision_function(design), atol=0.02)


@pytest.mark.parametrize("strength", [0.2, 4])
def test_the_full_model_is_calibrated_better_than_one_fixed_penalty(strength):
    errors = []
    for seed in range(5):
        conditions, _, risk, event = drawn(seed, 4000, 60, strength)
        known, scales = np.arange(4000) < 600, np.ones(len(conditions))
        models = (fit(conditions.among(known), event[known], scales) for fit in (full_model, ridge))
        # The loss that unseen patients would be spared if the risks were calibrated again.
        unseen = [own.log_odds(conditions)[~known] for own in models]
        truth = risk[~known]
        errors.append([log_loss(own, truth) - fit_logistic(own[None], truth)[1] for own in unseen])
    calibrated, fixed = np.mean(errors, axis=0)
    assert calibrated < 0.7 * fixed


@pytest.mark.parametrize("seed", range(6))
def test_the_search_is_as_good_as_fitting_every_candidate(seed):
    conditions, matrix, risk, event = drawn(seed)
    eligible = holds_among_measured(conditions, event)
    search = ItemSearch(conditions, risk, eligible, (), conditions.measure)
    found, slow = search.swapped(search.forward(2)), twin.forward(matrix, risk, 2, eligible)
    assert eligible[list(found.items)].all()
    assert found.loss == pytest.approx(twin.fitted(matrix[:, found.items], risk)[1])
    assert found.loss <= twin.fitted(matrix[:, slow], risk)[1] + 0.1


def flags(seed, count=8, patients=2000):
    values = (np.random.default_rng(seed).random((count, patients)) < 0.4).astype(float)
    return values, Conditions.of(values, [np.ones(1)] * count)


def test_a_swap_drops_the_stand_in_that_forward_picking_takes_first():
    values, _ = flags(0, 3)
    values[2] = np.maximum(values[0], values[1])
    conditions, risk = Conditions.of(values, [np.ones(1)] * 3), expit(-2 + values[0] + values[1])
    first = (
        ItemSearch(conditions, risk, conditions.above, (), conditions.measure).forward(2).items[0]
    )
    card = fit_card(conditions, risk, 2, conditions.above)
    assert conditions.measure[first] == 2 and set(conditions.measure[card.items]) == {0, 1}


@pytest.mark.parametrize("seed", range(5))
def test_a_planted_card_is_found_with_its_points_and_nothing_else(seed):
    values, conditions = flags(seed)
    points = np.random.default_rng(seed).permutation([5, 3, 2, 1, 0, 0, 0, 0])
    risk = expit(-4 + 0.5 * points @ values)
    card = fit_card(conditions, risk, 8, conditions.above)
    assert np.bincount(conditions.measure[card.items], card.points, 8).tolist() == points.tolist()
    np.testing.assert_allclose(card.risk(card.totals(conditions)), risk, atol=1e-4)
    assert (card.nearest_totals(risk) == card.totals(conditions)).all()


def test_a_required_item_is_worth_a_point_even_if_it_goes_with_less_risk():
    values, conditions = flags(0)
    risk, required = (
        expit(-2 + 2 * values[0] - values[1]),
        conditions.above & (conditions.measure == 1),
    )
    card = fit_card(conditions, risk, 2, conditions.above, [required])
    assert conditions.measure[card.items].tolist() == [1, 0] and card.points.tolist() == [1, 5]
    assert fit_card(conditions, risk, 1, conditions.above, [required]).per_point == 0


def test_no_variable_has_more_than_three_items():
    values, conditions = flags(0)
    risk, variables = expit(-5 + np.linspace(2, 1, 8) @ values), conditions.measure // 6
    card = fit_card(conditions, risk, 8, conditions.above, variables=variables)
    assert np.bincount(variables[card.items]).tolist() == [3, 2]


def test_without_a_candidate_the_card_is_empty():
    values, conditions = flags(0)
    card = fit_card(conditions, expit(values[0]), 5, np.zeros(len(conditions), bool))
    assert not len(card.items)
    assert card.risk(card.totals(conditions)) == pytest.approx(expit(values[0]).mean())
