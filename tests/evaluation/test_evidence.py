import math
from dataclasses import replace

import numpy as np
import pytest

from evaluation.evidence import Evidence, evaluate, quality, ranks
from evaluation.published import GUIL_2010
from mining.crisp.search import Rules, mine
from mining.events import EventDatabase
from mining.patterns import PatternBase
from tests.making import KINDS, as_dict, database_of, random_flags
from tests.twins import evidence as twin

PUBLISHED_Q = {
    "clinical": (1.1255, 1.0366, 0.8479),
    "mean-sd": (1.1489, 1.1895, 1.1410),
    "entropy": (1.1612, 1.1480, 1.0303),
}


def assert_equals_twin(base):
    evidence = evaluate(base)
    for name, expected in twin.measures(as_dict(base)).items():
        assert getattr(evidence, name) == pytest.approx(expected, abs=1e-12), name


@pytest.mark.parametrize("kind", KINDS)
def test_every_measure_equals_its_definition(kind):
    random = np.random.default_rng(20)
    bases = [mine(database_of(random_flags(random)), 0.25, Rules(kind=kind)) for _ in range(60)]
    for base in filter(len, bases):
        assert_equals_twin(base)


def test_many_patterns_with_widely_spread_weights():
    random = np.random.default_rng(21)
    drawn = {tuple(sorted(random.choice(40, 3, replace=False).tolist())) for _ in range(1250)}
    base = PatternBase.of([tuple((0, item) for item in items) for items in drawn], "timed")
    assert len(base) > 1024
    assert_equals_twin(replace(base, weights=random.integers(1, 10**7, len(base), np.int32)))


@pytest.mark.parametrize("method", PUBLISHED_Q)
def test_the_published_q_follows_from_its_e_and_j(method):
    computed = [quality(*point) for point in GUIL_2010[method].values()]
    assert computed == pytest.approx(PUBLISHED_Q[method], abs=2e-4)


def test_almost_empty_bases_have_figures_but_no_rank():
    pair, single = (evaluate(PatternBase.of([p], "timed")) for p in (((0, 0), (1, 0)), ((0, 0),)))
    empty = evaluate(PatternBase.of([], "timed"))
    assert (2, math.inf) == (pair.Q, single.Q)
    assert math.isnan(empty.Q)
    low, high = Evidence(5, 0.5, 0.8), Evidence(9, 0.2, 0.8)
    assert ranks([pair, low, empty, high, None, high]) == [None, 3, None, 1, None, 1]


def test_a_base_scored_in_parts_has_the_same_measures(monkeypatch):
    flags = np.random.default_rng(0).random((8, 100, 6)) < 0.4
    base = mine(EventDatabase.from_flags(flags, 100, 6), 0.1)
    assert len(base) > 3000
    whole = evaluate(base)
    monkeypatch.setattr("evaluation._plausibility._MAX_BLOCKS", 1)
    assert evaluate(base) == whole
