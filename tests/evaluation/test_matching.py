"""Risk sets, the statistics within them, and alarms."""

from collections import Counter

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.discrete.conditional_models import ConditionalLogit

from evaluation.alarms import replay
from evaluation.confirmation import shuffled
from evaluation.families import packed
from evaluation.matching import auroc_within, odds_ratio, risk_sets
from evaluation.selection import pick_forward, score_tests
from tests.twins import matching as twin


def sample(seed, count=80):
    """Sets of two to five rows, in which a covariate and a pattern both go with being the case."""
    random = np.random.default_rng(seed)
    sets = np.repeat(np.arange(count), random.integers(2, 6, count))
    case = np.diff(sets, prepend=-1) > 0
    covariates = random.normal(size=(len(sets), 2)) + 0.5 * case[:, None]
    shown = random.random(len(sets)) < 0.1 + 0.25 * case + 0.5 * random.random(count)[sets]
    return shown, case, covariates, sets


@pytest.mark.parametrize("seed", range(10))
def test_controls_were_at_risk_at_the_onset_and_are_four_if_that_many_were(seed):
    random = np.random.default_rng(seed)
    until, since = random.integers(1, 40, 150).astype(float), random.integers(0, 60, 150)
    onset = np.where(random.random(150) < 0.3, until, np.nan)
    people, sets = risk_sets(onset, since, until, random)
    assert (np.diff(sets) >= 0).all()
    for case in np.flatnonzero(~np.isnan(onset)):
        possible, own = twin.possible_controls(case, onset, since, until), people[sets == case]
        assert own[:1].tolist() == [case] * bool(possible)
        assert set(own[1:]) <= possible and len(set(own[1:])) == min(4, len(possible))


def test_everyone_at_risk_is_equally_likely_to_be_a_control_later_cases_too():
    onset, until = np.r_[np.full(2000, 5.0), 9, np.full(49, np.nan)], np.r_[[5.0] * 2000, [9] * 50]
    people, sets = risk_sets(onset, np.zeros(2050), until, np.random.default_rng(0))
    drawn = Counter(people[people != sets].tolist())
    assert (
        set(drawn) == set(range(2000, 2050))
        and 115 < min(drawn.values()) < max(drawn.values()) < 205
    )


@pytest.mark.filterwarnings("ignore:Dropped")
@pytest.mark.parametrize("seed", range(3))
def test_odds_ratios_equal_those_of_statsmodels(seed):
    shown, case, covariates, sets = sample(seed)
    known = np.random.default_rng(seed).random(len(case)) < 0.85
    design, event = np.c_[shown, covariates][known], case[known].astype(int)
    fits = (
        (sets, ConditionalLogit(event, design, groups=sets[known]).fit(method="newton")),
        (None, sm.Logit(event, sm.add_constant(design, prepend=False)).fit(disp=False)),
    )
    for matched, fit in fits:
        found = odds_ratio(shown & known, ~shown & known, case, covariates, matched)
        assert found == pytest.approx(np.exp([fit.params[0], *fit.conf_int()[0]]), rel=1e-3)


def test_a_pattern_that_only_cases_have_gets_a_finite_ratio_and_one_that_all_share_gets_none():
    case, sets, nothing = np.arange(60) % 2 == 0, np.arange(60) // 2, np.empty((60, 0))
    assert odds_ratio(case, ~case, case, nothing, sets).ratio == pytest.approx(31, rel=1e-3)
    assert np.isnan(odds_ratio(sets < 9, sets >= 9, case, nothing, sets).ratio)


def test_the_score_test_within_sets_equals_that_of_statsmodels():
    shown, case, covariates, sets = sample(3)
    null = ConditionalLogit(case.astype(int), covariates, groups=sets).fit(method="newton")
    full = ConditionalLogit(case.astype(int), np.c_[covariates, shown], groups=sets)
    score, hessian = full.score(np.r_[null.params, 0]), full.hessian(np.r_[null.params, 0])
    (z,) = score_tests(packed(shown[None]), case, covariates, sets)
    assert z**2 == pytest.approx(score @ np.linalg.solve(-hessian, score), rel=1e-3)


def test_picking_within_sets_finds_what_the_differences_between_sets_hide():
    """Pattern 3 is in every row of half of the sets, and else in a few cases alone."""
    random, sets = np.random.default_rng(0), np.arange(500) // 5
    case, shown = np.arange(500) % 5 == 0, random.random((40, 500)) < 0.3
    shown[3] = (sets < 50) | (case & (sets < 58))
    rules = {
        "handicaps": np.ones(40),
        "assessable": lambda _: np.ones(500, bool),
        "admits": lambda *_: True,
        "restating": lambda pick: np.arange(40) == pick,
    }
    arguments = packed(shown), case, np.empty((500, 0))
    assert pick_forward(*arguments, **rules, matched=sets) == [3]
    assert pick_forward(*arguments, **rules) == []


def test_shuffles_keep_one_case_in_each_set_and_move_it():
    _, case, _, sets = sample(0)
    shuffles = shuffled(case.astype(np.int8), 0, sets)
    assert all((np.bincount(sets, own) == 1).all() for own in shuffles)
    assert shuffles.mean(axis=0) == pytest.approx(1 / np.bincount(sets)[sets], abs=0.2)


@pytest.mark.parametrize("seed", range(5))
def test_the_auroc_within_sets_equals_its_twin(seed):
    _, case, covariates, sets = sample(seed)
    score = covariates[:, 0].round()
    auroc, low, high = auroc_within(score, case, sets)
    assert low < auroc == pytest.approx(twin.auroc_within(score, case, sets)) and auroc < high


@pytest.mark.parametrize("seed", range(10))
def test_a_replay_equals_its_twin(seed):
    random = np.random.default_rng(seed)
    lengths, chance = random.integers(1, 50, 30), random.choice([0, 0.1, 0.7])
    onset = np.where(random.random(30) < 0.5, lengths + random.random(30), np.nan)
    stay, hours = (
        np.repeat(np.arange(30), lengths),
        np.concatenate([np.arange(n) + 1 for n in lengths]),
    )
    holds = random.random(len(stay)) < chance
    stays = [
        (None if np.isnan(at) else at, dict(zip(hours[stay == n], holds[stay == n], strict=True)))
        for n, at in enumerate(onset)
    ]
    found, expected = replay(stay, hours, holds, onset, step=1, horizon=9), twin.replay(stays, 9)
    assert found.lead_hours.tolist() == [max(true) for true, _ in expected if true]
    assert found.true_alarms == sum(len(true) for true, _ in expected)
    assert found.alarms - found.true_alarms == sum(false for _, false in expected)
    assert (found.events, found.patient_days) == ((~np.isnan(onset)).sum(), lengths.sum() / 24)
