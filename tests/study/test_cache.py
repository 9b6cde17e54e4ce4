import numpy as np
import pytest

from icu_patterns.study import cache
from tests.making import study_of


def held_bytes(results):
    return sum({id(array): array.nbytes for own in results for array in own}.values())


@pytest.mark.parametrize("seed", range(5))
def test_the_newest_results_that_fit_are_kept_and_a_shared_array_counts_once(seed, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 2000)
    rng, study = np.random.default_rng(seed), study_of([[("HR", 0, 80)]])
    arrays = [np.zeros(size) for size in rng.integers(1, 80, size=12)]
    results = [[arrays[at] for at in rng.integers(12, size=3)] for _ in range(10)]
    kept, computed = [], []
    for key in rng.integers(10, size=200):
        computed.clear()
        study.remember(key, lambda key=key: computed.append(key) or results[key])
        assert computed == ([] if key in kept else [key])
        kept = [other for other in kept if other != key] + [key]
        while held_bytes(results[own] for own in kept) > 2000:
            kept.pop(0)
        assert study.result_bytes == held_bytes(results[own] for own in kept)
    study.forget()
    study.remember(0, lambda: results[0])
    assert study.result_bytes == held_bytes(results[:1])
