import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import PoissonRegressor

from evaluation.outcomes import adjusted_risk_ratio, risks


@pytest.mark.parametrize("largest", [4, 12, 400, 5000])
def test_ratios_intervals_and_p_values_agree_with_scipy(largest):
    random = np.random.default_rng(largest)
    exposed, unexposed = random.integers(1, largest, (2, 150))
    unexposed[:30] = exposed[:30]  # symmetric tables tie with their mirror images
    a, c = random.binomial(exposed, 0.3), random.binomial(unexposed, random.uniform(0.1, 0.5, 150))
    found = risks(a, exposed, c, unexposed)
    for i in range(150):
        p = stats.fisher_exact([[a[i], exposed[i] - a[i]], [c[i], unexposed[i] - c[i]]]).pvalue
        assert found.p[i] == pytest.approx(p, rel=1e-8)
        expected = stats.contingency.relative_risk(a[i], exposed[i], c[i], unexposed[i])
        assert found.ratio[i] == pytest.approx(expected.relative_risk, nan_ok=True)
        interval = tuple(expected.confidence_interval()) if a[i] and c[i] else (np.nan, np.nan)
        assert (found.low[i], found.high[i]) == pytest.approx(interval, nan_ok=True)
    assert found.adjusted_p == pytest.approx(stats.false_discovery_control(found.p))


def test_an_empty_group_gives_no_ratio_and_no_evidence():
    found = risks([3, 0], [10, 0], [0, 0], [0, 0])
    assert np.isnan(found.ratio).all()
    assert np.isnan([found.p, found.adjusted_p]).all()


def confounded(patients=4000):
    random = np.random.default_rng(1)
    age = random.uniform(20, 90, patients)
    exposed = random.random(patients) < age / 100
    return exposed, random.random(patients) < np.exp(age / 25 - 4), age[:, None]


def test_without_covariates_the_adjusted_ratio_and_interval_are_the_plain_ones():
    exposed, event, age = confounded()
    counts = event[exposed].sum(), exposed.sum(), event[~exposed].sum(), (~exposed).sum()
    plain = stats.contingency.relative_risk(*counts)
    expected = plain.relative_risk, *plain.confidence_interval()
    assert adjusted_risk_ratio(exposed, event, np.ones_like(age)) == pytest.approx(expected)


def test_adjusting_removes_confounding_as_poisson_regression_does():
    exposed, event, age = confounded()
    ratio, low, high = adjusted_risk_ratio(exposed, event, age)
    model = PoissonRegressor(alpha=0, solver="newton-cholesky", tol=1e-12)
    assert ratio == pytest.approx(np.exp(model.fit(np.c_[exposed, age], event).coef_[0]))
    assert low < 1 < high < event[exposed].mean() / event[~exposed].mean()


def test_no_adjusted_ratio_where_a_covariate_is_the_pattern_or_a_group_has_no_event():
    exposed, event, age = confounded()
    assert adjusted_risk_ratio(exposed, event, exposed[:, None] * 1.0) is None
    assert adjusted_risk_ratio(exposed, event & exposed, age) is None


@pytest.mark.filterwarnings("error")
def test_a_repeated_covariate_changes_nothing():
    exposed, event, age = confounded()
    twice = adjusted_risk_ratio(exposed, event, np.c_[age, 12 * age])
    assert twice == pytest.approx(adjusted_risk_ratio(exposed, event, age))


@pytest.mark.filterwarnings("error")
def test_a_category_with_no_event_counts_as_left_out():
    exposed, event, age = confounded()
    rare = ~event & (np.arange(len(event)) < 40)
    expected = adjusted_risk_ratio(exposed[~rare], event[~rare], age[~rare])
    assert adjusted_risk_ratio(exposed, event, np.c_[age, rare]) == pytest.approx(expected)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("outlier", [-2000, -99999])
def test_a_far_outlier_with_no_risk_counts_as_left_out(outlier):
    exposed, event, age = confounded()
    expected = adjusted_risk_ratio(exposed[1:], event[1:], age[1:])
    event[0], age[0] = False, outlier
    assert adjusted_risk_ratio(exposed, event, age) == pytest.approx(expected)


@pytest.mark.filterwarnings("error")
def test_no_adjusted_ratio_where_it_would_be_infinite():
    # Only one unit has both groups, and there only the exposed have events.
    exposed, event, unit = np.repeat([[1, 1, 0], [1, 0, 0], [0, 0, 0], [0, 1, 1]], 10, axis=0).T
    assert adjusted_risk_ratio(exposed > 0, event > 0, unit[:, None] * 1.0) is None
