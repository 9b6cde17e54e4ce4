from bisect import bisect_left
from dataclasses import replace

import numpy as np
import pytest

from mining.control import Cancelled, Control
from mining.crisp.search import Rules, frequent_counts, mine, search, try_search
from mining.patterns import support_count
from mining.tree import SearchTooLarge
from tests.making import KINDS, as_dict, database_of, random_flags, stays_of
from tests.twins import crisp as twin


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow
def test_equals_brute_force_at_every_threshold(kind):
    random = np.random.default_rng(KINDS.index(kind))
    for _ in range(150):
        flags = random_flags(random)
        maxspan, cap = random.choice([None, None, 0, 1, 2, 3]), random.choice([None, None, 1, 2, 4])
        support = int(random.integers(1, 60)) / 100
        tree = search(
            database_of(flags), support, Rules(kind=kind, maxspan=maxspan, max_length=cap)
        )
        for min_count in range(tree.min_weight, min(tree.min_weight + 3, flags.shape[1] + 1)):
            frequent = twin.frequent(stays_of(flags), min_count, kind, maxspan, cap)
            maximal = twin.maximal(frequent, kind)
            assert as_dict(tree.base(min_count, maximal=False)) == frequent
            assert as_dict(tree.base(min_count)) == maximal
            assert tree.base(min_count).frequent == len(frequent)


@pytest.mark.parametrize("kind", KINDS)
def test_order_of_results_depends_on_neither_rows_nor_threads(kind):
    random = np.random.default_rng(4)
    flags = random.random((7, 2500, 5)) < 0.5
    results = []
    for threads in (1, 2, 7):
        with Control(threads=threads).active():
            base = mine(database_of(flags[:, random.permutation(2500)]), 0.1, Rules(kind=kind))
        results.append(list(as_dict(base).items()))
    assert len(results[0]) > 1000
    assert results[0] == results[1] == results[2]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("patients", [511, 512, 513, 1025])
def test_the_last_patients_count_in_half_a_block_and_in_whole_ones(kind, patients):
    flags = np.random.default_rng(patients).random((3, 12, 4)) < 0.5
    padded = np.pad(flags, ((0, 0), (patients - 12, 0), (0, 0)))
    base = mine(database_of(padded), 3.5 / patients, Rules(kind=kind, maxspan=2))
    assert as_dict(base) == twin.maximal(twin.frequent(stays_of(flags), 4, kind, 2, None), kind)


def test_a_long_repeat_is_one_order_pattern():
    base = mine(database_of(np.ones((1, 3, 300), bool)), 1, Rules(kind="order"))
    assert as_dict(base) == {tuple((step, 0) for step in range(300)): 3}


@pytest.mark.parametrize(
    ("support", "patients", "min_count"), [(0.28, 25, 7), (0.07, 100, 7), (0.2, 3996, 800)]
)
def test_the_threshold_is_exact(support, patients, min_count):
    assert support_count(support, patients) == min_count


@pytest.mark.parametrize("kind", KINDS)
def test_the_limit_is_exact_and_the_refusal_names_a_support_that_fits(kind):
    database = database_of(np.random.default_rng(5).random((6, 200, 4)) < 0.6)
    found = mine(database, 0.1, Rules(kind=kind)).frequent
    assert mine(database, 0.1, Rules(kind=kind, limit=found)).frequent == found
    rules = Rules(kind=kind, limit=found - 1)
    with pytest.raises(SearchTooLarge) as refusal:
        mine(database, 0.1, rules)
    assert refusal.value.fits == 0.15
    assert dict(frequent_counts(database, rules))[0.15] == mine(database, 0.15, rules).frequent


@pytest.mark.parametrize("kind", KINDS)
def test_no_support_fits_where_everyone_has_everything(kind):
    with pytest.raises(SearchTooLarge) as refusal:
        mine(database_of(np.ones((30, 2, 40), bool)), 0.5, Rules(kind=kind))
    assert refusal.value.fits is None


def test_a_cancelled_search_gives_no_result():
    with Control().active() as control, pytest.raises(Cancelled):
        control.cancel()
        mine(database_of(np.ones((2, 2, 2), bool)), 0.5)


def test_a_database_without_items_has_no_patterns():
    assert len(mine(database_of(np.ones((0, 5, 3), bool)), 0.5)) == 0


@pytest.mark.parametrize("kind", KINDS)
def test_the_limit_on_effort_is_the_same_on_any_number_of_threads(kind, monkeypatch):
    database = database_of(np.random.default_rng(5).random((6, 200, 4)) < 0.6)
    monkeypatch.setattr("mining.tree._EFFORT_PER_PATTERN", 0)

    def fits(effort, threads):
        monkeypatch.setattr("mining.tree._MIN_EFFORT", effort)
        with Control(threads=threads).active():
            try:
                return bool(try_search(database, 0.2, Rules(kind=kind)))
            except SearchTooLarge as refusal:
                assert refusal.out_of_budget
                return False

    needed = bisect_left(range(10**7), True, key=lambda effort: fits(effort, 1))
    assert 0 < needed < 10**7
    assert fits(needed, 3) and not fits(needed - 1, 3)


def test_many_slots_are_refused_before_the_patterns_run_out():
    database = database_of(np.random.default_rng(0).random((12, 50, 300)) < 0.1)
    with pytest.raises(SearchTooLarge) as refusal:
        mine(database, 0.5, Rules(limit=200_000))
    assert refusal.value.out_of_budget
    assert mine(database, refusal.value.fits, Rules(limit=200_000)).frequent >= 12


def test_a_search_without_room_for_its_patterns_is_refused_and_not_cut_short(monkeypatch):
    monkeypatch.setattr("mining.tree._SCRATCH_BYTES", 5 * 11 * 10 * 128)
    database, rules = database_of(np.ones((1, 3, 20), bool)), Rules(kind="order", maxspan=9)
    with pytest.raises(SearchTooLarge) as refusal:
        mine(database, 1, rules)
    assert refusal.value.out_of_budget
    assert mine(database, 1, replace(rules, max_length=4)).frequent == 4
