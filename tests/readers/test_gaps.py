"""The gap between the values of different kinds, beside its slow twin."""

from itertools import pairwise

import numpy as np

from icu_patterns.readers.checks.mixtures import _gap


def slow_gap(kind, numbers):
    groups = {code: numbers[kind == code] for code in set(kind.tolist())}
    varied = [code for code, own in groups.items() if len(own) >= 5 and len(set(own)) > 2]
    varied.sort(key=lambda code: np.median(groups[code]))
    for at, codes in enumerate(pairwise(varied), 1):
        low, high = (groups[code] for code in codes)
        top, bottom = np.quantile(low, 0.9), np.quantile(high, 0.1)
        spread = max(np.quantile(own, 0.75) - np.quantile(own, 0.25) for own in (low, high))
        between = sum(top < own < bottom for own in numbers)
        below = sum(len(groups[code]) for code in varied[:at]) / len(kind)
        is_gap = bottom - top > 1.5 * spread and between <= 0.2 * (len(low) + len(high))
        if is_gap and 0.05 <= below <= 0.95:
            return list(codes)
    return []


def test_the_gap_is_the_first_that_is_wide_and_nearly_empty():
    found = 0
    for random in map(np.random.default_rng, range(200)):
        kinds = random.integers(1, 9)
        kind = random.integers(0, kinds, random.integers(1, 120))
        numbers = random.normal(random.choice([0, 1, 9], kinds)[kind])
        expected = slow_gap(kind, numbers)
        assert [code for code, _ in _gap(kind, numbers)] == expected
        found += bool(expected)
    assert 40 < found < 160
