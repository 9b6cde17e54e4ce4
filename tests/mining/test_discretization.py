import math

import numpy as np
import pytest

from mining.bands import Bands, PhaseCuts
from mining.discretization import METHODS, Sample, edited, learn
from tests.twins import discretization as twin

SEEDS = range(40)
PH = Bands((7.25, 7.33, 7.49, 7.59), 2, "normal", "clinical")


def random_sample(seed, patients=50, decimals=1):
    """Ties, gaps, unknown outcomes, one to three classes, and any strength of association."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(3, patients), rng.integers(1, 5)
    outcome = rng.integers(0, rng.choice([1, 2, 2, 3]), shape[0]).astype(np.int8)
    level = (outcome + 2 * rng.integers(0, 2, shape[0])) * rng.choice([0, 1, 3])
    values = (level[:, None] + rng.normal(0, 0.6, shape)).round(rng.integers(0, decimals + 1))
    values[rng.random(shape) < 0.2] = np.nan
    values[:2, 0] = 0, 1
    outcome[rng.random(shape[0]) < 0.1] = -1
    return Sample(values, outcome)


def rows_of(sample):
    return [[None if math.isnan(v) else v for v in row] for row in sample.values.tolist()]


def column(values, outcome=None, clinical=None):
    codes = None if outcome is None else np.array(outcome, np.int8)
    return Sample(np.array(values, float)[:, None], codes, clinical)


@pytest.mark.parametrize(
    "method", ["mean-sd", "percentiles", "equal-width", "equal-frequency", "sax", "persist"]
)
def test_cuts_equal_their_twin(method):
    for seed in SEEDS:
        sample = random_sample(seed)
        expected = getattr(twin, method.replace("-", "_"))(rows_of(sample))
        assert learn(method, sample).cuts == pytest.approx(expected), seed


def test_entropy_equals_its_twin():
    seen = set()
    for seed in SEEDS:
        sample = random_sample(seed, patients=90)
        cuts, supported = twin.entropy(rows_of(sample), sample.outcome.tolist())
        bands = learn("entropy", sample)
        assert bands.cuts == pytest.approx(cuts), seed
        assert bands.note == ("" if supported else "not supported by the outcome"), seed
        seen.add((len(cuts), supported))
    assert {(1, False), (1, True), (3, True)} <= seen


@pytest.mark.parametrize("method", ["entropy", "td4c"])
def test_values_sorted_once_give_the_same_bands_under_any_outcome(method):
    for seed in SEEDS:
        sample = random_sample(seed)
        order = Sample(sample.values).ascending()
        for outcome in sample.outcome, sample.outcome[::-1]:
            expected = learn(method, Sample(sample.values, outcome))
            assert learn(method, Sample(sample.values, outcome, order=order)) == expected, seed


def test_td4c_equals_its_twin():
    for seed in SEEDS:
        sample = random_sample(seed)
        expected = twin.td4c(rows_of(sample), sample.outcome.tolist())
        assert learn("td4c", sample).cuts == pytest.approx(expected), seed


def test_k_means_has_the_least_spread_of_any_cuts():
    for seed in SEEDS:
        sample = random_sample(seed, patients=7)
        spread = twin.spread_within(rows_of(sample), learn("k-means", sample).cuts)
        assert spread == pytest.approx(twin.min_spread_within(rows_of(sample)), abs=1e-9), seed


def test_entropy_stops_at_four_cuts():
    values = np.arange(800)
    assert len(learn("entropy", column(values, values // 100 % 2)).cuts) <= 4
    assert len(learn("entropy", column(values, values // 100)).cuts) == 4


@pytest.mark.parametrize("method", METHODS)
def test_the_order_of_patients_changes_no_digit(method):
    for seed in range(10):
        sample = random_sample(seed, patients=400, decimals=6)
        order = np.random.default_rng(seed).permutation(len(sample.values))
        shuffled = Sample(np.asfortranarray(sample.values[order]), sample.outcome[order])
        assert learn(method, shuffled) == learn(method, sample)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("values", [[], [np.nan] * 3, [7.1], [7.1, np.nan, 7.1]])
def test_a_constant_or_empty_variable_has_no_cuts(method, values):
    assert learn(method, column(values, [0, 1, 1][: len(values)], PH)).cuts == ()


@pytest.mark.parametrize("method", METHODS)
def test_categories_stay_their_own_states(method):
    flag = Bands.of_categories(("no", "yes"), usual=0)
    assert learn(method, column([0, 1, 1], [0, 1, 0], flag)) == flag


@pytest.mark.parametrize("method", ["entropy", "td4c"])
def test_supervised_methods_need_known_outcomes(method):
    with pytest.raises(ValueError, match="needs an outcome"):
        learn(method, column([1, 2]))
    assert learn(method, column([1, 2], [-1, -1])).cuts == ()


def test_an_unknown_method_is_told_the_choices():
    with pytest.raises(ValueError, match="mean-sd"):
        learn("median", column([1, 2]))


def test_clinical_falls_back_to_mean_sd_and_says_so():
    assert learn("clinical", column([7.2, 7.4], clinical=PH)) == PH
    bands = learn("clinical", column([1, 2, 3]))
    assert (bands.cuts, bands.centre) == ((0, 1, 3, 4), "typical")
    assert "no clinical cuts" in bands.note


@pytest.mark.parametrize(("common", "others"), [(15, [3, 6, 9]), (0, [1, 2, 5]), (4, [1, 8, 9])])
def test_merged_percentiles_keep_the_commonest_value_typical(common, others):
    sample = column([common] * 17 + others)
    bands = learn("percentiles", sample)
    assert len(bands.cuts) < 4
    assert bands.apply(np.array([float(common)]))[0] == bands.usual
    assert len(set(bands.apply(sample.values).ravel())) > 1


@pytest.mark.parametrize(
    ("clinical", "usual"),
    [(None, 0), (PH, 1), (Bands((7.3,), 1, "normal", "clinical"), 1)],
    ids=["median", "midpoint of normal", "normal open at one end"],
)
def test_the_usual_band_of_a_method_without_a_middle(clinical, usual):
    bands = learn("entropy", column([7.1] * 30 + [7.4] * 10, [1] * 30 + [0] * 10, clinical))
    assert (len(bands), bands.usual) == (2, usual)


@pytest.mark.parametrize(
    ("cuts", "usual"),
    [
        ((7.2, 7.35, 7.45, 7.6), 2),
        ((7.25, 7.33, 7.36, 7.59), 2),
        ((7.1, 7.25, 7.35, 7.49), 3),
        ((7.35,), 1),
        ((7.1, 7.2, 7.3, 7.5, 7.6), 3),
    ],
)
def test_edits_keep_the_normal_band(cuts, usual):
    assert edited(PH, cuts) == Bands(cuts, usual, "normal", "custom")


def test_edits_keep_an_open_normal_end_and_phase_cuts_that_still_fit():
    phase = (PhaseCuts("early", 0, 2, (3.0, 5.0)),)
    lactate = Bands((2.0, 4.0), 0, "normal", "clinical", stretches=phase)
    assert edited(lactate, [2, 6]).stretches == phase
    assert edited(lactate, [4]) == Bands((4.0,), 0, "normal", "custom")
    assert edited(lactate, [1, 2, 4]).usual == 1
    assert edited(Bands((9.0, 14.0), 2, "normal", "clinical"), [13]).usual == 1


@pytest.mark.parametrize(
    ("cuts", "message"),
    [
        ((7.4, 7.3), "7.4 is followed by 7.3"),
        ((7.3, 7.3), "must rise"),
        ((7.3, math.nan), "number"),
        ((math.inf,), "number"),
        ((), "at least one"),
    ],
)
def test_bad_edits_are_refused(cuts, message):
    with pytest.raises(ValueError, match=message):
        edited(PH, cuts)
