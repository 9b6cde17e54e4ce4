import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from evaluation import steadiness
from evaluation.resampling import resample
from evaluation.steadiness import steady_groups
from mining.grouping import GRID, _rows_of, _settle, kmeans, nearest
from tests.twins import courses as twin


def planted(random, sizes, columns=12, noise=0.2):
    """Rows of levels around a centre per group, and each row's group."""
    truth = np.repeat(np.arange(len(sizes)), sizes)
    centres = random.integers(-2, 3, (len(sizes), columns))
    slips = random.choice([-1, 0, 1], (len(truth), columns), p=[noise / 2, 1 - noise, noise / 2])
    return np.clip(centres[truth] + slips, -2, 2), truth


@pytest.mark.parametrize("seed", range(40))
def test_skipping_rows_ends_where_plain_rounds_do(seed):
    random = np.random.default_rng(seed)
    rows, columns, k = random.integers((1, 1, 1), (70, 20, 20))
    points = random.integers(-2, 3, (rows, columns)).astype(np.float32)
    weights = random.integers(1, 4, rows).astype(float)
    centres = points[random.integers(rows, size=k)]
    expected = twin.lloyd(points.astype(float), weights, centres.astype(float), GRID)
    squares = _settle(_rows_of(points, weights), centres)
    assert centres.tolist() == expected.tolist()
    labels = twin.nearest(points, expected)
    assert nearest(points, centres).tolist() == labels.tolist()
    assert squares == weights @ ((points - expected[labels]) ** 2).sum(axis=1)


@pytest.mark.parametrize("seed", range(4))
def test_the_sum_of_squares_is_as_low_as_scikit_learns(seed):
    random = np.random.default_rng(seed)
    points, _ = planted(random, [120, 80, 50, 30, 20], noise=0.6)
    weights = random.integers(0, 3, len(points))
    centres = kmeans(points, weights, 5, 20, random)
    squares = weights @ ((points - centres[nearest(points, centres)]) ** 2).sum(axis=1)
    peer = KMeans(5, n_init=20, random_state=seed).fit(points, sample_weight=weights)
    assert squares == pytest.approx(peer.inertia_, rel=1e-3)


@pytest.mark.parametrize("k", [2, 5, 8])
def test_planted_groups_are_found(k):
    points, truth = planted(np.random.default_rng(k), [60] * k)
    found = steady_groups(points, np.arange(len(points)), seed=0)
    assert adjusted_rand_score(truth, nearest(points, found.centres)) == 1


def test_noise_has_no_steady_groups():
    points = np.random.default_rng(0).integers(-1, 2, (300, 20))
    assert steady_groups(points, np.arange(300), seed=0) is None


def test_a_group_needs_three_per_cent_and_enough_people():
    points = np.repeat([[0, 0], [2, 2], [-2, 2]], [490, 490, 20], axis=0)
    assert len(steady_groups(points, np.arange(1000), 0).centres) == 2
    points = np.repeat([[0, 0], [2, 2]], [60, 40], axis=0)
    assert steady_groups(points, np.arange(100), 0, min_size=41) is None
    assert steady_groups(points, np.minimum(np.arange(100), 63), 0, min_size=5) is None


def test_stability_is_the_mean_jaccard_index_in_resamples():
    points, _ = planted(np.random.default_rng(1), [70, 60], columns=2, noise=0.7)
    people = np.arange(130) // 2
    found = steady_groups(points, people, seed=3, most=2)
    labels, indices = nearest(points, found.centres), []
    for number in range(steadiness.RESAMPLES):
        drawn = resample(people, 3, number)
        again = KMeans(2, n_init=10, random_state=0).fit_predict(points[drawn])
        sets = [[set(np.flatnonzero(own == g)) for g in (0, 1)] for own in (labels[drawn], again)]
        indices.append([twin.best_jaccard(own, sets[1]) for own in sets[0]])
    assert found.jaccard.max() < 1
    assert found.jaccard == pytest.approx(np.mean(indices, axis=0), abs=0.01)
