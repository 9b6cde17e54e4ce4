import numpy as np
import pytest
from scipy.stats import false_discovery_control

from mining.false_discovery import benjamini_hochberg


@pytest.mark.parametrize("unlisted", [0, 3, 5000])
@pytest.mark.parametrize("listed", [1, 7, 1000])
def test_equals_scipy_with_the_unlisted_tests_at_1(listed, unlisted):
    p = (np.random.default_rng(listed).random(listed) ** 4).round(4)  # with ties and zeros
    expected = np.atleast_1d(false_discovery_control(np.append(p, np.ones(unlisted))))
    assert benjamini_hochberg(p, listed + unlisted) == pytest.approx(expected[:listed])


def test_no_tests_give_no_p_values():
    assert benjamini_hochberg(np.zeros(0)).tolist() == []
