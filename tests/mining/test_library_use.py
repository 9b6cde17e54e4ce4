"""The library as a notebook may use it."""

import multiprocessing

import numpy as np
import pytest

from mining.control import Control
from mining.crisp.matching import count_by_group, first_occurrence, patients_of
from mining.crisp.search import mine
from mining.patterns import PatternBase
from tests.making import database_of

DATABASE = database_of(np.random.default_rng(0).random((3, 40, 4)) < 0.5)


def test_a_base_is_indexed_as_a_list_is():
    base = mine(DATABASE, 0.3)
    assert base[-1] == base[len(base) - 1] == base.take(np.array([-1]))[0] != ()
    assert len(list(base)) == len(base)
    with pytest.raises(IndexError):
        base[-len(base) - 1]


@pytest.mark.parametrize(
    ("pattern", "kind", "problem"),
    [
        (((0, 3),), "timed", "items must be from 0 to 2"),
        (((0, -1),), "timed", "items must be from 0 to 2"),
        (((-1, 0),), "anchored", "must ascend"),
        (((9, 0), (0, 1)), "timed", "must ascend"),
        (((0, 0), (2, 1)), "order", "must be numbered"),
        ((), "timed", "at least one event"),
    ],
)
def test_a_pattern_that_does_not_fit_the_database_is_an_error(pattern, kind, problem):
    with pytest.raises(ValueError, match=problem):
        patients_of(DATABASE, PatternBase.of([pattern], kind))
    with pytest.raises(ValueError, match=problem):
        first_occurrence(DATABASE, pattern, kind)


def test_groups_of_other_patients_are_an_error():
    with pytest.raises(ValueError, match="must cover 40 patients"):
        count_by_group(DATABASE, mine(DATABASE, 0.3), np.ones((1, 7), bool))


def patterns_on_two_threads():
    with Control(threads=2).active():
        return len(mine(DATABASE, 0.3))


@pytest.mark.slow
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork here")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_can_mine_again():
    expected, context = patterns_on_two_threads(), multiprocessing.get_context("fork")
    answers = context.Queue()
    context.Process(target=lambda: answers.put(patterns_on_two_threads()), daemon=True).start()
    assert answers.get(timeout=60) == expected
