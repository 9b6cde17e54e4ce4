"""Adjusted risks, score tests, forward selection and families, against their twins."""

from dataclasses import astuple

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from evaluation import adjusted
from evaluation.adjusted import adjusted_risks, joint_risks
from evaluation.families import fold, packed, unpacked
from evaluation.selection import pick_forward, score_tests
from mining.control import Control
from tests.twins import findings as twin


def cohort(seed, patients=500, patterns=12, effects=()):
    """Patterns and the outcome both depend on the covariates."""
    random = np.random.default_rng(seed)
    covariates = np.c_[random.normal(60, 15, patients), random.random(patients) < 0.3]
    frailty = (covariates[:, 0] - 60) / 20 + covariates[:, 1]
    shown = random.logistic(size=(patterns, patients)) < 0.5 * frailty - 1
    logits = frailty - 2 + np.dot(effects, shown[: len(effects)])
    return shown, random.logistic(size=patients) < logits, covariates


def test_blas_adds_no_threads_to_ours_while_ratios_are_adjusted(monkeypatch):
    def blas_threads():
        return {own["num_threads"] for own in threadpool_info() if own["user_api"] == "blas"}

    seen = []
    monkeypatch.setattr(adjusted, "on_all_threads", lambda *_: seen.append(blas_threads()))
    shown, event, covariates = cohort(0, patterns=1000)
    with threadpool_limits(2, "blas"), Control(threads=2).active():
        before = blas_threads()
        adjusted_risks(shown, ~shown, event, covariates)
        assert seen == [{1}]
        assert blas_threads() == before


def picked(shown, event, covariates, **given):
    usual = {
        "handicaps": np.ones(len(shown)),
        "assessable": lambda _: np.ones(len(event), bool),
        "admits": lambda *_: True,
        "restating": lambda _: np.zeros(len(shown), bool),
    }
    return pick_forward(packed(shown), event, covariates, **usual | given)


@pytest.mark.parametrize("patterns", [2, 12])
@pytest.mark.parametrize("seed", range(3))
def test_adjusted_ratios_and_differences_are_those_of_statsmodels(seed, patterns):
    shown, event, covariates = cohort(seed, patterns=patterns, effects=[1.5, -1])
    compared = np.random.default_rng(seed).random(shown.shape) < 0.7
    found = adjusted_risks(shown & compared, ~shown & compared, event, covariates)
    names = "ratio", "low", "high", "difference", "difference_low", "difference_high"
    for at, rows in enumerate(compared):
        expected = twin.poisson(shown[at, rows], event[rows], covariates[rows])
        assert [getattr(found, name)[at] for name in names] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_patterns_in_one_model_are_those_of_statsmodels(seed):
    shown, event, covariates = cohort(seed, patterns=1 + 2 * seed, effects=[1.5])
    found = joint_risks(shown, event, covariates)
    names = "ratio", "low", "high", "difference", "difference_low", "difference_high"
    for at, own in enumerate(shown):
        expected = twin.poisson(own, event, np.c_[covariates, np.delete(shown, at, axis=0).T])
        assert [getattr(found, name)[at] for name in names] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(20))
def test_one_model_equals_a_fit_for_each_pattern_also_where_some_cannot_be_fitted(seed):
    shown, event, covariates = cohort(seed, patients=60 + 40 * seed, patterns=5, effects=[1.5])
    odd = np.zeros_like(event), np.ones_like(event), shown[1] & ~event, covariates[:, 1] > 0
    shown[0] = (*odd, shown[1])[seed % 5]
    covariates = np.c_[covariates, covariates[:, 0], (np.arange(len(event)) < 9) & ~event]
    found = np.transpose(astuple(joint_risks(shown, event, covariates)))
    for at, own in enumerate(shown[:, None]):
        others = np.c_[covariates, np.delete(shown, at, axis=0).T]
        alone = np.ravel(astuple(adjusted_risks(own, ~own, event, others)))
        assert found[at] == pytest.approx(alone, rel=1e-5, abs=1e-7, nan_ok=True)
    assert np.isnan(found[0]).all()
    assert np.isfinite(found[2:]).all()


def test_a_pattern_that_cannot_be_fitted_spoils_no_other():
    shown, event, covariates = cohort(0)
    before = adjusted_risks(shown, ~shown, event, covariates).ratio
    shown[:4] = np.zeros_like(event), np.ones_like(event), ~event, covariates[:, 1] > 0
    after = adjusted_risks(shown, ~shown, event, covariates).ratio
    assert np.isnan(after[:4]).all()
    assert after[4:] == pytest.approx(before[4:])


@pytest.mark.parametrize("seed", range(3))
def test_score_tests_are_those_of_statsmodels(seed):
    shown, event, covariates = cohort(seed, effects=[1.5, -1.5])
    z, fit = score_tests(packed(shown), event, covariates), twin.logistic(event, covariates)
    assert z**2 == pytest.approx([twin.chi_square(fit, own) for own in shown], rel=1e-3, abs=1e-4)
    assert z[0] > 0 > z[1]


def test_what_the_model_holds_already_scores_nothing():
    shown, event, covariates = cohort(0, effects=[2])
    assert score_tests(packed(shown), event, np.c_[covariates, ~shown[0]])[0] == 0


@pytest.mark.parametrize("seed", range(2))
def test_the_picks_are_those_of_fitting_every_model(seed):
    shown, event, covariates = cohort(seed, patterns=5, effects=[1.4, 1.6])
    handicaps = np.array([1, 3, 1, 1, 1])
    expected = twin.pick_forward(shown, event, covariates, handicaps, draws=40, seed=seed)
    assert picked(shown, event, covariates, handicaps=handicaps) == expected == [0, 1]


def test_an_outcome_of_the_covariates_alone_seldom_gives_a_pick():
    found = [bool(picked(*cohort(seed, 300, 100), seed=seed)) for seed in range(200)]
    assert 0.01 <= np.mean(found) <= 0.08


def test_a_pattern_that_only_says_who_was_measured_is_not_picked():
    (measured, other), event, covariates = cohort(0, 2000, 2, effects=[2.5])
    shown = (measured & other)[None]
    assert picked(shown, event, covariates) == [0]
    assert picked(shown, event, covariates, assessable=lambda _: measured) == []


def test_many_tests_that_are_ordered_in_the_sick_seldom_give_a_pick():
    def has_pick(seed):
        random = np.random.default_rng(seed)
        died = random.random(600) < 0.25
        measured = random.random((150, 600)) < np.where(died, 0.6, 0.15)
        shown = measured & (random.random(measured.shape) < 0.5)
        return bool(picked(shown, died, np.empty((600, 0)), assessable=measured.__getitem__))

    assert sum(map(has_pick, range(20))) <= 2


def test_picking_stops_at_the_most_and_skips_what_restates_or_is_turned_down():
    data = cohort(0, 3000, effects=[2, 1.5, 1])
    assert picked(*data)[:3] == [0, 1, 2]
    assert picked(*data, most=2) == [0, 1]
    assert picked(*data, most=2, restating=lambda _: np.arange(12) == 1) == [0, 2]
    assert picked(*data, most=2, admits=lambda at, _: at != 0) == [1, 2]


@pytest.mark.parametrize("seed", range(20))
def test_families_are_folded_as_defined(seed):
    random = np.random.default_rng(seed)
    patients = int(random.integers(3, 140))
    shown = (random.random((4, patients)) < 0.5)[random.integers(4, size=25)]
    shown ^= random.random(shown.shape) < 0.15
    may_lead = (random.random(25) < 0.6) & shown.any(axis=1)
    assert (unpacked(packed(shown), patients) == shown).all()
    sets = [set(np.flatnonzero(own)) for own in shown]
    assert fold(packed(shown), may_lead).tolist() == twin.fold(sets, may_lead)
